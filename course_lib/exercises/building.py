"""Links an answer to the harness. Run as a command, so that limits cover the compiler too.

python -m course_lib.exercises.building FILE.cu PROGRAM NVCC ARCHITECTURE
"""

import sys
from pathlib import Path

from course_lib import paths
from course_lib.simulator.compiler import CompileError, Detail
from course_lib.toolchain.compilers import Compiler, GpuCompiler, SimulatorCompiler
from course_lib.toolchain.programs import libraries_for


def main(source: str, program: str, nvcc: str, architecture: str) -> None:
    compiler: Compiler = (
        GpuCompiler(nvcc, int(architecture))
        if architecture
        else SimulatorCompiler(nvcc or None, Detail.STEPS)
    )
    harness = paths.CUDA_SRC / "exercises" / "harness.cpp"
    libraries = libraries_for(Path(source).read_text("utf-8", "replace"))
    try:
        compiler.compile(
            [
                "-O2",
                "-w",
                "-Dmain=students_main",
                "-I.",
                source,
                str(harness),
                "-o",
                program,
                *libraries,
            ],
            Path.cwd(),
        )
    except CompileError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
