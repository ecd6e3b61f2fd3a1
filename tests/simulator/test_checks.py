"""Each kind of fault is reported once, at its line, and fails the run."""

import re
from pathlib import Path

import pytest

from course_lib import paths
from course_lib.reports import errors_among
from course_lib.simulator.compiler import Detail

CASES = Path(__file__).parents[1] / "cases"
KINDS = {
    "accumulates_into_garbage": "uninitialized-read",
    "atomic_block_scope": "race",
    "barrier_in_uneven_loop": "divergent-barrier",
    "block_too_large": "launch-error",
    "capture_allocates": "bad-capture",
    "capture_copies_synchronously": "bad-capture",
    "capture_never_joins": "bad-capture",
    "capture_of_default_stream": "bad-capture",
    "capture_waits": "bad-capture",
    "cublas_leading_dimension": "bad-argument",
    "deep_recursion": "stack-overflow",
    "device_pointer_on_host": "device-pointer",
    "divergent_barrier": "divergent-barrier",
    "global_counter_race": "race",
    "graph_outlives_buffer": "use-after-free",
    "host_const_in_struct": "host-pointer",
    "host_function_pointer": "host-pointer",
    "host_pointer_to_kernel": "host-pointer",
    "inner_index_past_row": "out-of-bounds",
    "local_array_overrun": "out-of-bounds",
    "managed_read_before_sync": "missing-wait",
    "misaligned_float4": "misaligned",
    "missing_second_barrier": "race",
    "missing_syncthreads": "race",
    "nonblocking_stream_copy": "missing-wait",
    "pinned_read_before_sync": "missing-wait",
    "shared_halo_overrun": "out-of-bounds",
    "shared_pointer_escapes": "stale-pointer",
    "static_plus_dynamic_shared": "launch-error",
    "struct_holds_host_pointer": "host-pointer",
    "tail_unguarded": "out-of-bounds",
    "width_for_pitch": "uninitialized-read",
    "write_to_constant": "read-only",
}
WARNINGS = {
    "cuda_arch_on_host": "cuda-arch",
    "memset_with_float": "bad-argument",
    "printf_without_sync": "missing-wait",
    "shuffle_from_absent_lane": "undefined-value",
}


def marked_line(source):
    return next(number for number, line in enumerate(source.splitlines(), 1) if "<- fault" in line)


def assert_reported(outcome, source, kind):
    found = [(report.kind, report.line) for report in errors_among(outcome.reports)]
    assert found == [(kind, marked_line(source))], outcome.output
    assert outcome.status != 0


def assert_twin_follows_advice(outcome, path):
    advice = re.findall(r"// <- fix: (.*)", path.read_text())
    assert advice and all(any(words in r.fix for r in outcome.reports) for words in advice), (
        outcome.output
    )


@pytest.mark.parametrize("name", KINDS)
def test_case_is_reported_at_its_marked_line(name, simulate, each_compiler):
    path = CASES / "faults" / f"{name}.cu"
    assert_reported(outcome := simulate(path), path.read_text(), KINDS[name])
    assert_twin_follows_advice(outcome, path)


@pytest.mark.parametrize("name", WARNINGS)
def test_case_draws_a_warning_at_its_marked_line(name, simulate, each_compiler):
    path = CASES / "warnings" / f"{name}.cu"
    outcome = simulate(path)
    found = [(r.line, r.severity, r.kind) for r in outcome.reports if r.severity != "note"]
    assert found == [(marked_line(path.read_text()), "warning", WARNINGS[name])], outcome.output
    assert_twin_follows_advice(outcome, path)


def program(kernel="", host="k<<<2, 64, 256>>>(set, unset);"):
    """`set` and `unset` are device arrays of 128 ints. A ! marks the faulty line."""
    return f"""
        #include <cuda_pipeline.h>
        __constant__ int table[4];
        __device__ int variable;
        int on_host[128];
        __global__ void k(int* set, int* unset) {{
          __shared__ int s[64]; __shared__ char bytes[64]; extern __shared__ int dynamic[];
          int t = threadIdx.x, i = blockIdx.x * 64 + t;
          {kernel}
        }}
        int main() {{
          int *set, *unset;
          cudaMalloc(&set, 512); cudaMalloc(&unset, 512); cudaMemset(set, 0, 512);
          {host}
          cudaDeviceSynchronize();
        }}""".replace(";!", "; // <- fault\n").replace(";|", ";\n")


IN_KERNELS = {
    "before the start": ("out-of-bounds", "set[i - 1] = 1;!"),
    "far past the end": ("out-of-bounds", "set[i + 100000000] = 1;!"),
    "unsigned index wraps": ("out-of-bounds", "set[i] = s[threadIdx.x - 1 - t];!"),
    "far before shared memory": ("out-of-bounds", "set[i] = s[t - 1000000];!"),
    "past dynamic shared memory": ("out-of-bounds", "dynamic[t + 1] = 1;!"),
    "past constant memory": ("out-of-bounds", "set[i] = table[t];!"),
    "memset past the end": ("out-of-bounds", "if (i == 0) memset(set, 0, 516);!"),
    "null": ("null-pointer", "int* p = t > 64 ? set : nullptr;| p[t] = 1;!"),
    "unset shared": (
        "uninitialized-read",
        "if (t < 32) s[t] = 1;| __syncthreads();| set[i] = s[t];!",
    ),
    "left by another block": ("uninitialized-read", "if (i < 64) s[t] = 1;| set[i] = s[t];!"),
    "atomic on unset": ("uninitialized-read", "atomicAdd(unset, 1);!"),
    "zeroed without a barrier": ("race", "if (t == 0) s[0] = 0;| atomicAdd(s, 1);!"),
    "zeroed by one block": ("race", "if (i == 0) *set = 0;| __syncthreads();| atomicAdd(set, 1);!"),
    "slot read before counting": ("race", "unset[*set] = 1;| atomicAdd(set, 1);!"),
    "volatile is not atomic": ("race", "volatile int* v = set;| *v = *v + 1;!"),
    "two writers": ("race", "set[0] = i;!"),
    "between blocks": ("race", "set[i] = i + 1;| __syncthreads();| unset[i] = set[127 - i];!"),
    "reduction in place": ("race", "s[t] = 1;| __syncthreads();| if (t < 63) s[t] += s[t + 1];!"),
    "one byte": ("race", "bytes[t] = t;| set[i] = bytes[t ^ 1];!"),
    "syncwarp across warps": ("race", "s[t] = t;| __syncwarp();| set[i] = s[63 - t];!"),
    "syncwarp of other lanes": (
        "race",
        "s[t] = t;| __syncwarp(t % 32 < 16 ? 0xffff : 0xffff0000);| set[i] = s[t ^ 16];!",
    ),
    "read of a running total": (
        "race",
        "s[t] = 0;| __syncthreads();| atomicAdd(&s[63 - t], 1);| set[i] = s[t];!",
    ),
    "no fence": (
        "race",
        "if (t) return;| unset[blockIdx.x] = 1;| if (atomicAdd(set, 1) == 1) set[1] = unset[0];!",
    ),
    "copy not awaited": (
        "race",
        "__pipeline_memcpy_async(s + t, set + i, 4);| __pipeline_commit();| __syncthreads();| "
        "unset[i] = s[t];!",
    ),
    "two barriers": ("divergent-barrier", "if (t < 32) __syncthreads();! else __syncthreads();"),
    "skipped, then returned": (
        "divergent-barrier",
        "if (t < 32) __syncthreads();! if (t) return;| set[i] = 1;",
    ),
    "uneven loop": ("divergent-barrier", "for (int j = t; j < 100; j += 64) __syncthreads();!"),
    "lock never released": ("deadlock", "while (atomicCAS(set, 0, 1)) ;!"),
    "waits for a later block": (
        "deadlock",
        "if (i == 64) atomicExch(set, 1);| while (!*(volatile int*)set) ;!",
    ),
    "lanes missing": ("deadlock", "if (t < 16) __syncwarp();! __syncthreads();"),
    "lane outside its mask": ("warp-mask", "set[i] = __shfl_sync(1, t, 0);!"),
    "assertion": ("assert", "assert(i < 100);!"),
    "division by zero": ("crash", "unset[i] = i / set[i];!"),
}
ON_THE_HOST = {
    "freed": ("use-after-free", "set[i] = 1;!", "cudaFree(set); k<<<1, 1>>>(set, unset);"),
    "freed twice": ("use-after-free", "", "cudaFree(set);| cudaFree(set);!"),
    "host array": ("host-pointer", "set[i] = 1;", "k<<<1, 1>>>(on_host, unset);!"),
    "heap array": ("host-pointer", "set[i] = 1;", "k<<<1, 1>>>((int*)malloc(1 << 24), unset);!"),
    "unset managed": (
        "uninitialized-read",
        "set[i] += 1;!",
        "cudaMallocManaged(&set, 512); k<<<1, 1>>>(set, unset);",
    ),
    "memcpy of device memory": ("device-pointer", "", "memcpy(on_host, set, 512);!"),
    "device variable": ("device-pointer", "", "variable = 1;!"),
    "wrong direction": ("bad-copy", "", "cudaMemcpy(on_host, set, 512, cudaMemcpyHostToDevice);!"),
    "too many bytes": (
        "bad-copy",
        "",
        "cudaMemcpy(set + 1, on_host, 512, cudaMemcpyHostToDevice);!",
    ),
    "small heap buffer": (
        "bad-copy",
        "",
        "cudaMemcpy(new int[rand() % 2 + 1], set, 512, cudaMemcpyDeviceToHost);!",
    ),
    "variable as an argument": ("host-pointer", "", "k<<<1, 1>>>(&variable, unset);!"),
    "plain copy to a symbol": (
        "bad-copy",
        "",
        "cudaMemcpy(table, on_host, 16, cudaMemcpyHostToDevice);!",
    ),
    "const host array": (
        "host-pointer",
        "unset[i] = set[i];",
        'k<<<1, 1>>>((int*)"a long string", unset);!',
    ),
    "freed managed memory": (
        "use-after-free",
        "",
        "cudaMallocManaged(&set, 4); cudaFree(set);| *set = 1;!",
    ),
    "past managed memory": ("out-of-bounds", "", "cudaMallocManaged(&set, 4);| set[1] = 1;!"),
    "freed host memory": ("bad-free", "", "cudaFree(on_host);!"),
    "empty grid": ("launch-error", "", "k<<<0, 64>>>(set, unset);!"),
    "tall grid": ("launch-error", "", "k<<<dim3(1, 65536), 1>>>(set, unset);!"),
    "too much shared memory": ("launch-error", "", "k<<<1, 1, 50000>>>(set, unset);!"),
    "huge launch": ("too-large", "", "k<<<1 << 30, 1024>>>(set, unset);!"),
}
# Words of each report's advice, then the kernel and the host code of a twin that follows them.
TWINS = {
    "before the start": ("guard the access", "if (i > 0) set[i - 1] = 1;"),
    "far past the end": ("check the index", "set[i] = 1;"),
    "unsigned index wraps": (
        "guard the first elements",
        "if (threadIdx.x > t) set[i] = s[threadIdx.x - 1 - t];",
    ),
    "far before shared memory": ("check the index", "s[t] = 1; set[i] = s[t];"),
    "past dynamic shared memory": (
        "the launch's third argument",
        "dynamic[t + 1] = 1;",
        "k<<<2, 64, 260>>>(set, unset);",
    ),
    "past constant memory": ("guard the access", "if (t < 4) set[i] = table[t];"),
    "memset past the end": ("the number of bytes", "if (i == 0) memset(set, 0, 512);"),
    "null": ("allocate the array with cudaMalloc", "int* p = set; p[i] = 1;"),
    "unset shared": ("write each element", "s[t] = 1; __syncthreads(); set[i] = s[t];"),
    "left by another block": ("unset in every block", "s[t] = 1; set[i] = s[t];"),
    "atomic on unset": (
        "fill it with cudaMemset",
        "atomicAdd(unset, 1);",
        "cudaMemset(unset, 0, 4); k<<<2, 64, 256>>>(set, unset);",
    ),
    "zeroed without a barrier": (
        "put __syncthreads() between",
        "if (t == 0) s[0] = 0; __syncthreads(); atomicAdd(s, 1);",
    ),
    "zeroed by one block": ("set the value before the launch", "atomicAdd(set, 1);"),
    "slot read before counting": (
        "the value that the atomic returns",
        "unset[atomicAdd(set, 1)] = 1;",
    ),
    "volatile is not atomic": ("such as atomicAdd", "atomicAdd(set, 1);"),
    "two writers": ("combine the values with an atomic", "atomicMax(set, i);"),
    "between blocks": (
        "a second launch",
        "if (unset) unset[i] = set[127 - i]; else set[i] = i + 1;",
        "k<<<2, 64>>>(set, nullptr); k<<<2, 64, 256>>>(set, unset);",
    ),
    "reduction in place": (
        "read into a variable",
        "s[t] = 1; __syncthreads(); int x = t < 63 ? s[t + 1] : 0; __syncthreads(); s[t] += x;",
    ),
    "one byte": (
        "put __syncthreads() between",
        "bytes[t] = t; __syncthreads(); set[i] = bytes[t ^ 1];",
    ),
    "syncwarp across warps": (
        "put __syncthreads() between",
        "s[t] = t; __syncthreads(); set[i] = s[63 - t];",
    ),
    "syncwarp of other lanes": (
        "put __syncthreads() between",
        "s[t] = t; __syncthreads(); set[i] = s[t ^ 16];",
    ),
    "read of a running total": (
        "put __syncthreads() between",
        "s[t] = 0; __syncthreads(); atomicAdd(&s[63 - t], 1); __syncthreads(); set[i] = s[t];",
    ),
    "no fence": (
        "put __threadfence()",
        "if (t) return; unset[blockIdx.x] = 1; __threadfence(); "
        "if (atomicAdd(set, 1) == 1) set[1] = unset[0];",
    ),
    "copy not awaited": (
        "__pipeline_wait_prior",
        "__pipeline_memcpy_async(s + t, set + i, 4); __pipeline_commit(); "
        "__pipeline_wait_prior(0); __syncthreads(); unset[i] = s[t];",
    ),
    "two barriers": ("out of the branch", "__syncthreads();"),
    "skipped, then returned": ("out of the branch", "__syncthreads(); if (t) return; set[i] = 1;"),
    "uneven loop": ("every thread meets the", "for (int j = 0; j < 100; j += 64) __syncthreads();"),
    "lock never released": (
        "release every lock",
        "for (bool done = false; !done;) if (!atomicCAS(set, 0, 1)) done = atomicExch(set, 0);",
    ),
    "waits for a later block": (
        "launch a second kernel",
        "if (!unset && i == 64) atomicExch(set, 1); if (unset) while (!*(volatile int*)set) ;",
        "k<<<2, 64>>>(set, nullptr); k<<<2, 64, 256>>>(set, unset);",
    ),
    "lanes missing": (
        "name only the lanes that do",
        "if (t < 16) __syncwarp(0xffff); __syncthreads();",
    ),
    "lane outside its mask": (
        "only from the lanes in the mask",
        "if (t % 32 == 0) set[i] = __shfl_sync(1, t, 0);",
    ),
    "division by zero": ("test the divisor first", "if (set[i]) unset[i] = i / set[i];"),
    "freed": (
        "only after the last kernel",
        "set[i] = 1;",
        "k<<<1, 1>>>(set, unset); cudaFree(set);",
    ),
    "freed twice": ("each allocation once", "", "cudaFree(set);"),
    "host array": ("pass the pointer from cudaMalloc", "set[i] = 1;"),
    "heap array": ("pass the pointer from cudaMalloc", "set[i] = 1;"),
    "unset managed": (
        "fill it with cudaMemset",
        "set[i] += 1;",
        "cudaMallocManaged(&set, 512); cudaMemset(set, 0, 512); k<<<2, 64, 256>>>(set, unset);",
    ),
    "memcpy of device memory": (
        "copy it with cudaMemcpy",
        "",
        "cudaMemcpy(on_host, set, 512, cudaMemcpyDeviceToHost);",
    ),
    "device variable": ("use cudaMemcpyToSymbol", "", "cudaMemcpyToSymbol(variable, on_host, 4);"),
    "wrong direction": (
        "make the direction match",
        "",
        "cudaMemcpy(on_host, set, 512, cudaMemcpyDeviceToHost);",
    ),
    "too many bytes": (
        "cut the last piece short",
        "",
        "cudaMemcpy(set + 1, on_host, 508, cudaMemcpyHostToDevice);",
    ),
    "small heap buffer": (
        "allocate and copy n * sizeof(element)",
        "",
        "cudaMemcpy(new int[128], set, 512, cudaMemcpyDeviceToHost);",
    ),
    "variable as an argument": (
        "use the variable by name",
        "variable = 1;",
        "k<<<1, 1>>>(set, unset);",
    ),
    "plain copy to a symbol": (
        "use cudaMemcpyToSymbol",
        "",
        "cudaMemcpyToSymbol(table, on_host, 16);",
    ),
    "const host array": ("pass the pointer from cudaMalloc", "unset[i] = set[i];"),
    "freed managed memory": (
        "after the last use",
        "",
        "cudaMallocManaged(&set, 4); *set = 1; cudaFree(set);",
    ),
    "past managed memory": (
        "n * sizeof(element)",
        "",
        "cudaMallocManaged(&set, 2 * sizeof(int)); set[1] = 1;",
    ),
    "freed host memory": ("malloc with free", "", "free(malloc(512));"),
    "empty grid": ("round the grid up", "", "k<<<(10 + 63) / 64, 64>>>(set, unset);"),
    "tall grid": ("the long dimension in x", "", "k<<<65536, 1>>>(set, unset);"),
    "too much shared memory": (
        "raise the limit with cudaFuncSetAttribute",
        "",
        "cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 50000); "
        "k<<<1, 1, 50000>>>(set, unset);",
    ),
    "huge launch": ("use a smaller size", "", "k<<<4, 1024>>>(set, unset);"),
    "assertion": ("", "assert(i < 128);"),  # only the author knows what an assertion means
}


def test_the_twins_draw_no_report(simulate):
    """They share one program, which saves a compile for each."""
    twins = [program(*twin).replace("int main", "void run") for _, *twin in TWINS.values()]
    source = "#include <cuda_pipeline.h>\n"
    source += "".join(f"namespace n{i} {{ {twin} }}\n" for i, twin in enumerate(twins))
    source += f"int main() {{ {''.join(f'n{i}::run();' for i in range(len(twins)))} }}"
    outcome = simulate(source)
    assert (outcome.status, outcome.reports) == (0, ()), outcome.output


@pytest.mark.parametrize("name", IN_KERNELS)
def test_fault_in_a_kernel(name, simulate, each_compiler):
    kind, kernel = IN_KERNELS[name]
    assert_reported(outcome := simulate(program(kernel)), program(kernel), kind)
    assert TWINS[name][0] in errors_among(outcome.reports)[0].fix


@pytest.mark.parametrize("name", ON_THE_HOST)
def test_fault_on_the_host(name, simulate, each_compiler):
    kind, kernel, host = ON_THE_HOST[name]
    assert_reported(outcome := simulate(program(kernel, host)), program(kernel, host), kind)
    assert TWINS[name][0] in errors_among(outcome.reports)[0].fix


def test_a_barrier_in_a_helper_that_is_called_from_two_branches(simulate, each_compiler):
    source = """
        static inline __device__ void meet() { __syncthreads(); } // <- fault
        __global__ void k() { if (threadIdx.x % 2) meet();
                              else meet(); }
        int main() { k<<<1, 64>>>(); cudaDeviceSynchronize(); }"""
    assert_reported(simulate(source), source, "divergent-barrier")


def test_race_is_found_in_lockstep_too(simulate, tmp_path):
    source = program(
        "if (t >= 32) return;| s[t] = 0;| __syncwarp();| set[i] = s[0];| if (t == 0) s[0] = 1;!"
    )
    assert_reported(
        simulate(source, detail=Detail.STEPS, COURSE_SIM_TRACE=str(tmp_path / "t")), source, "race"
    )


def test_endless_kernel_meets_the_step_budget(simulate):
    source = 'extern "C" void cudasim_allow_steps(unsigned long);' + program(
        "for (int j = 0; j < 10; j += set[i]) ;!",
        "cudasim_allow_steps(100000); k<<<2, 64, 256>>>(set, unset);",
    )
    assert_reported(simulate(source, detail=Detail.STEPS), source, "step-budget")


def test_volatile_warp_reduction_works_with_a_warning(simulate, each_compiler):
    outcome = simulate(
        program("""
            volatile int* v = s; s[t] = t; __syncthreads();
            if (t < 32) for (int d = 32; d > 0; d /= 2) v[t] += v[t + d];
            if (i == 0) printf("%d\\n", s[0]);""")
    )
    assert outcome.status == 0 and outcome.output.endswith("2016\n")
    assert outcome.output.count("warning:") == 1 and "__syncwarp" in outcome.output


def test_a_handled_launch_error_does_not_fail_the_run(simulate):
    outcome = simulate(
        program(host="k<<<1, 2000>>>(set, unset); puts(cudaGetErrorString(cudaGetLastError()));")
    )
    assert outcome.status == 0 and "invalid argument" in outcome.output


TILED = (paths.LADDERS / "matmul" / "tiled.cu").read_text()
SAFEGUARDS = list(re.finditer(r"__syncthreads\(\);|row < m|col < n|k0 \+ [xy] < k", TILED))


@pytest.mark.parametrize("safeguard", SAFEGUARDS, ids=lambda match: f"{match[0]}@{match.start()}")
def test_deleting_a_safeguard_from_tiled_is_caught(safeguard, simulate):
    broken = (
        TILED[: safeguard.start()]
        + (";" if "sync" in safeguard[0] else "true")
        + TILED[safeguard.end() :]
    )
    broken = broken.replace('#include "', f'#include "{paths.LADDERS}/matmul/')
    outcome = simulate(f"""{broken}
        int main() {{
          float *a, *b, *c;
          cudaMalloc(&a, 4 * 33 * 37); cudaMalloc(&b, 4 * 37 * 35); cudaMalloc(&c, 4 * 33 * 35);
          cudaMemset(a, 0, 4 * 33 * 37); cudaMemset(b, 0, 4 * 37 * 35);
          matmul_tiled(a, b, c, 33, 35, 37, 0);
        }}""")
    assert len(SAFEGUARDS) == 8
    assert {report.kind for report in errors_among(outcome.reports)} & {"race", "out-of-bounds"}


def test_a_timer_that_does_not_wait_draws_a_note(simulate, fixed_twin):
    faulty = CASES / "logic" / "timing_without_sync.cu"
    for program, notes in ((faulty, 1), (fixed_twin(faulty), 0)):
        output = simulate(program).output
        assert output.count("reads the clock without waiting for kernel") == notes, output
