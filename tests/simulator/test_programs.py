"""Correct programs run unchanged, and draw no report."""

from pathlib import Path

import pytest

from course_lib.errors import ProgramFailed
from course_lib.simulator.compiler import Detail

CASES = Path(__file__).parents[1] / "cases"
PROGRAMS = sorted(CASES.glob("programs/*.cu"))
CORRECT = PROGRAMS + sorted(CASES.glob("*/*_fixed.cu"))


def assert_clean_pass(outcome):
    assert outcome.output.endswith("PASS\n"), outcome.output
    assert "error:" not in outcome.output and "warning:" not in outcome.output, outcome.output
    assert outcome.status == 0


@pytest.mark.parametrize("program", CORRECT, ids=lambda path: path.stem)
def test_correct_program_passes(program, simulate, each_compiler):
    assert_clean_pass(simulate(program))


@pytest.mark.parametrize("name", ["idioms", "warps", "variables"])
def test_correct_program_passes_in_lockstep(name, simulate, tmp_path, each_compiler):
    program = CASES / "programs" / f"{name}.cu"
    assert_clean_pass(
        simulate(program, detail=Detail.STEPS, COURSE_SIM_TRACE=str(tmp_path / "trace"))
    )


@pytest.mark.gpu
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_a_gpu_agrees(program, command):
    done = command("run", program)
    assert done.returncode == 0 and done.stdout.endswith("PASS\n"), done.stdout + done.stderr


def test_device_output_appears_when_the_host_waits(simulate):
    outcome = simulate("""
        __global__ void speak() { printf("thread %d\\n", threadIdx.x); }
        int main() { speak<<<1, 2>>>(); puts("launched");
                     cudaDeviceSynchronize(); puts("done"); }""")
    assert outcome.output == "launched\nthread 0\nthread 1\ndone\n"


def test_a_program_that_times_itself_is_told_once(simulate):
    outcome = simulate(CASES / "logic" / "timing_without_sync_fixed.cu")
    assert outcome.output.count("say nothing about a GPU") == 1


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ('__global__ void k(int* p) {\n asm("mov.u32 %0, 1;" : "=r"(*p)); }', "inline PTX"),
        ("\n#include <thrust/device_vector.h>", "Thrust"),
        ("\n#include <curand_kernel.h>", "cuRAND"),
        ("\n__global__ void k(cudaTextureObject_t t) {}", "textures"),
        ("\ncudaGraph_t graph;", "graphs"),
        (
            "__global__ void a() {} __global__ void b() {\n a<<<1, 1>>>(); }",
            "launches from device code",
        ),
        ("void f() {\n cudaIpcCloseMemHandle(0); }", "cudaIpcCloseMemHandle"),
    ],
)
def test_what_is_missing_is_refused_by_name(source, named, simulate, each_compiler):
    with pytest.raises(
        ProgramFailed, match=rf"case.cu:2: error: the simulator does not support .*{named}"
    ):
        simulate(source + "\nint main() {}")
