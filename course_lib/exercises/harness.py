"""Builds an answer in a folder of its own, and runs it on cases within limits."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from course_lib import paths
from course_lib.errors import ProgramFailed
from course_lib.exercises.cases import Case
from course_lib.exercises.spec import Exercise
from course_lib.toolchain.compilers import Compiler, GpuCompiler, program_environment
from course_lib.toolchain.process import Limits, Outcome, run_process

BUILD_LIMITS = Limits(seconds=90, output_bytes=1 << 20, memory_bytes=2 << 30)
RUN_LIMITS = Limits(seconds=20, output_bytes=1 << 20, memory_bytes=2 << 30)
STEP_BUDGET = 50_000_000
_MOST_MESSAGE_LINES = 25


def _launcher_header(spec: Exercise) -> str:
    parameters = spec.parameters
    arguments = [
        f"static_cast<{p.c_type}*>(arguments[{i}].array)"
        if p.is_array
        else f"arguments[{i}].value<{p.c_type}>()"
        for i, p in enumerate(parameters)
    ]
    return (
        f"{spec.launcher};\n"
        "static const bool is_array[] = "
        f"{{{', '.join(str(int(p.is_array)) for p in parameters)}}};\n"
        f"static const bool for_host_code = {int(spec.runs_in == 'host')};\n"
        "static void call_launcher(Argument* arguments) "
        f"{{ {spec.function}({', '.join(arguments)}); }}\n"
    )


@dataclass(frozen=True)
class Run:
    outcome: Outcome
    results: list[dict[str, NDArray[Any]]]  # of the cases that finished

    def output_of(self, case_number: int) -> str:
        sections = re.split(r"\n@@case \d+\n", self.outcome.output)
        return sections[case_number + 1] if case_number + 1 < len(sections) else sections[-1]


class Harness:
    def __init__(
        self, spec: Exercise, name: str, source: str, compiler: Compiler, folder: Path
    ) -> None:
        """Builds, or raises ProgramFailed."""
        self._folder, self._on_gpu = folder, isinstance(compiler, GpuCompiler)
        # The user's own simulator settings must not change a grade.
        self._env = {
            key: value
            for key, value in program_environment().items()
            if not key.startswith("COURSE_SIM_")
        }
        search_path = [str(paths.PACKAGE.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
        self._env |= {"PYTHONPATH": os.pathsep.join(search_path), "TMPDIR": str(folder)}
        folder.mkdir()
        (folder / f"{name}.cu").write_text(source, "utf-8", "replace")
        (folder / "launcher.h").write_text(_launcher_header(spec))
        architecture = str(compiler.architecture) if isinstance(compiler, GpuCompiler) else ""
        command = [
            sys.executable,
            "-m",
            "course_lib.exercises.building",
            f"{name}.cu",
            "harness",
            compiler.nvcc or "",
            architecture,
        ]
        built = run_process(command, limits=BUILD_LIMITS, cwd=folder, env=self._env)
        if re.search(rf"undefined (reference|symbol).*\b{spec.function}\b", built.output):
            raise ProgramFailed(
                "The launcher is missing. Keep its name and parameters exactly:\n    "
                f"{spec.launcher}"
            )
        if built.status:
            messages = "\n".join(built.output.splitlines()[:_MOST_MESSAGE_LINES])[:4000]
            reason = (
                f" (the compiler was stopped at its {built.exceeded} limit)"
                if built.exceeded
                else ""
            )
            raise ProgramFailed(f"It does not compile{reason}:\n{messages}")

    def run(
        self, cases: Sequence[Case], *, trace_to: Path | None = None, timed: bool = False
    ) -> Run:
        (self._folder / "cases").write_bytes(b"".join(case.encode() for case in cases))
        results_file = self._folder / "results"
        results_file.write_bytes(b"")
        env = (
            self._env
            | {"COURSE_SIM_MAX_STEPS": str(STEP_BUDGET)}
            | ({"COURSE_SIM_TRACE": str(trace_to)} if trace_to else {})
        )
        mode = "timed" if timed else "gpu" if self._on_gpu else "simulator"
        # A GPU's driver and libraries are large, and are not the student's doing.
        limits = RUN_LIMITS._replace(memory_bytes=None) if self._on_gpu else RUN_LIMITS
        outcome = run_process(
            ["./harness", "cases", "results", mode], limits=limits, cwd=self._folder, env=env
        )

        results = []
        with results_file.open("rb") as file:
            remaining = memoryview(file.read(sum(len(case.encode()) for case in cases)))
        for case in cases:
            if (decoded := case.decode(remaining)) is None:
                break
            results.append(decoded[0])
            remaining = decoded[1]
        return Run(outcome, results)
