"""Mistakes that the rewriter or the host compiler helps to find."""

import re

from course_lib.toolchain.process import run_process

# name: the body of a kernel, and how its report begins. Each is one line of one program.
ERRORS = {
    "local_index": ("int a[8]; a[n] = 1; *out = a[0];", "index 8 is out of bounds .* of 8"),
    "negative_index": ("int a[8] = {}; *out = a[threadIdx.x - 1];", "index -1 is out of bounds"),
    "member_index": ("Row r{}; r.cells[n] = 1; *out = r.after;", "index 8 is out of bounds"),
    "local_row": ("int a[4][8] = {}; *out = a[0][n];", "index 8 is out of bounds .* of 8"),
    "local_by_reference": ("int a[8]; clear(a[n]); *out = a[0];", "index 8 is out of bounds"),
    "local_alias": ("int a[2][8]; int& last = a[0][n]; last = 1;", "index 8 is out of bounds"),
    "local_fragment": ("Sums s[2][8]; fill_fragment(s[0][n], 0);", "index 8 is out of bounds"),
    "shared_row": ("__shared__ int s[4][8]; s[0][n] = 1;", "index 8 is out of bounds .* of 8"),
    "constant_row": ("*out = table[0][n];", "index 8 is out of bounds .* of 8"),
    "global_row": ("((int(*)[8])out)[0][n] = 1;", "index 8 is out of bounds .* of 8"),
    "shared_first_index": ("__shared__ int s[8][2]; s[n][0] = 1;", r".* write of s\[8\]\[0\]"),
    "constant_first_index": ("*out = table[n / 4][0];", r".* read of table\[2\]\[0\]"),
    "local_pointer": ("int a[8], b[8]; int* p = n ? a : b; p[n] = 1;", ".* element 8 .* array a"),
    "before_local": ("int a[8] = {}; int* p = &a[2]; *out = p[5 - n];", ".* read of element -1"),
    "local_memset": ("int a[8]; memset(a, 0, 5 * n); *out = a[1];", ".* element 8 .* array a"),
    "ldmatrix_past_end": ("TILE; LOAD(SHARED(tile + 8 * n * n));", r".* read of tile\[512\]"),
    "ldmatrix_misaligned": ("TILE; LOAD(SHARED(tile + 4));", "misaligned 16-byte read"),
    "ldmatrix_of_pointer": ("TILE; LOAD((size_t)tile);", "ldmatrix is given an address outside"),
    "ldmatrix_of_global": ("LOAD(SHARED(out));", "ldmatrix is given an address outside"),
    "ldmatrix_unset": ("TILE; LOAD(SHARED(tile));", r"tile\[0\] is read before anything wrote"),
    "ldmatrix_part_of_warp": ("TILE; if (threadIdx.x > n) return; LOAD(SHARED(tile));", ".* 32"),
    "copy_past_end": ("TILE; COPY(SHARED(tile + 8 * threadIdx.x), out + 128);", r".* out\[128\]"),
    "copy_backwards": ("TILE; COPY(SHARED(out), tile);", ".* from global into shared memory"),
    "copy_not_awaited": (
        "TILE; COPY(SHARED(tile + 8 * threadIdx.x), out); __syncthreads(); LOAD(SHARED(tile));",
        r".*tile\[0\].*\[race\]",
    ),
    "wmma_past_end": ("Sums s; load_matrix_sync(s, (float*)out, 16, mem_row_major);", ".* out.128"),
    "wmma_tile_by_lane": (
        "Sums s; load_matrix_sync(s, (float*)out + threadIdx.x * 8, 16, mem_row_major);",
        "the lanes of a warp give wmma different tiles",
    ),
    "local_memory": ("volatile int a[150 << 10]; a[n] = 1;", ".* take 614400 bytes"),
}
WARNINGS = {
    "sum_after_return": (
        "if (threadIdx.x >= 20) return; for (int d = 16; d; d /= 2) n += DOWN(~0u, n, d);",
        "lane 4 uses a value shuffled from lane 20, which is not running",
    ),
    "stored_neighbour": (
        "if (threadIdx.x < 8) { int next = DOWN(0xff, n, 1); out[threadIdx.x] = next; }",
        "lane 7 uses a value shuffled from lane 8, which is not in the mask",
    ),
    "wide_shift": ("out[threadIdx.x] = (1u << 4 * n) - 1;", "a 32-bit value is shifted by 32"),
    "huge_cast": ("out[threadIdx.x] = n * 1e9f;", "a floating-point value does not fit in 'int'"),
}
CLEAN = {
    "half_warp_sum": "if (threadIdx.x < 16) for (int d = 8; d; d /= 2) n += DOWN(0xffff, n, d);",
    "guarded_neighbour": "if (threadIdx.x < 8) { int next = DOWN(0xff, n, 1); "
    "if (threadIdx.x < 7) out[threadIdx.x] = next; }",
    "address_of_end": "int a[8] = {}; for (int* p = a; p < &a[n]; ++p) out[threadIdx.x] = *p;",
    "end_of_halves": "half h[8] = {}; out[threadIdx.x] = &(h[n]) - &h[0];",
    "unused_row": "__shared__ int s[4][2]; int* row = s[n]; if (n < 4) *row = 1;",
}
BODIES = {name: case[0] for name, case in (ERRORS | WARNINGS).items()} | CLEAN
PREAMBLE = r"""#include <mma.h>
using namespace nvcuda::wmma;
using Sums = fragment<accumulator, 16, 16, 16, float>;
struct Row { int cells[8], after; };
__constant__ int table[2][8];
__device__ void clear(int& value) { value = 0; }
#define DOWN __shfl_down_sync
#define TILE __shared__ half tile[512]
#define SHARED(pointer) unsigned(__cvta_generic_to_shared(pointer))
#define LOAD(at) asm("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(n) : "r"(at))
#define COPY(to, from) asm("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from))
"""
PROGRAM = PREAMBLE + "".join(
    f"__global__ void {name}(int* out, int n) {{ {body} }} "
    f"void run_{name}(int* out) {{ {name}<<<1, 32>>>(out, 8); }}\n"
    for name, body in BODIES.items()
)
PROGRAM += "int main(int, char** names) { int* out; cudaMalloc(&out, 512); cudaMemset(out, 0, 512);"
PROGRAM += "".join(f'if (!strcmp(names[1], "{name}")) run_{name}(out);' for name in BODIES)
PROGRAM += "cudaDeviceSynchronize(); }"


def test_each_is_reported_at_its_line(simulate, tmp_path, each_compiler):
    assert simulate(PROGRAM, "none").output == ""
    misjudged = {}
    for line, name in enumerate(BODIES, PREAMBLE.count("\n") + 1):
        outcome = run_process([tmp_path / "case", name])
        severity, cases = ("error", ERRORS) if name in ERRORS else ("warning", WARNINGS)
        wanted = rf"case.cu:{line}: {severity}: {cases[name][1]}" if name in cases else r"\Z"
        if not re.match(wanted, outcome.output) or bool(outcome.status) != (name in ERRORS):
            misjudged[name] = outcome.output
    assert not misjudged, "\n".join(f"{name}: {text}" for name, text in misjudged.items())
