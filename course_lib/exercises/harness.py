"""Builds an answer as a module in a folder of its own, and calls its launcher within limits.

The expected results never enter the process that runs it.
"""

import copy
import os
import pickle
import re
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from course_lib.errors import CallFailed, CourseError
from course_lib.exercises.cases import RETURNED, Case
from course_lib.exercises.compile_errors import compile_rejection
from course_lib.exercises.definition import Exercise
from course_lib.exercises.evidence import Evidence
from course_lib.exercises.headers import lay_out
from course_lib.exercises.verdict import Cause, Rejection
from course_lib.launch import building
from course_lib.launch.arguments import Binder
from course_lib.launch.libraries import BuiltLibrary, Entry
from course_lib.launch.shapes import NO_SHAPE
from course_lib.launch.signature import Form
from course_lib.launch.worker import Conditions, Worker
from course_lib.reports import Report
from course_lib.simulator.compiler import Detail, find_compiler
from course_lib.toolchain.answer_compiler import NOT_FOUND, AnswerCompiler
from course_lib.toolchain.compilers import Compiler, SimulatorCompiler, program_environment
from course_lib.toolchain.process import Limits, Outcome, Spawner, python_command, run_process
from course_lib.toolchain.sandbox.confinement import Sandbox
from course_lib.traces.trace import Trace
from course_lib.traces.tracing import record

BUILD_LIMITS = Limits(seconds=90, output_bytes=1 << 20, memory_bytes=2 << 30, ignores_load=True)
RUN_LIMITS = Limits(seconds=20, output_bytes=1 << 20, memory_bytes=2 << 30, ignores_load=True)
_PADDING = 1 << 20
STEP_BUDGET = 50_000_000
_ELEMENTS_IN_A_BUDGET = 250_000  # so that a thread for each element may take 200 steps
_MAY_BE_BLOCKED = re.compile("Permission denied|incbin|file not found")
_TRACE_FILE = "COURSE_SIM_TRACE"


@dataclass(frozen=True)
class Answer:
    spec: Exercise
    name: str
    source: str
    headers: Mapping[str, str]
    scratch: Path
    sandbox: Sandbox | None = None
    # For a learner's own operation, which is not graded, and so may include the course's kernels.
    own_flags: Sequence[str] | None = None


class Run(NamedTuple):
    outputs: dict[str, NDArray[Any]]  # the arguments as the launcher left them, and its value
    seconds: float  # if it was timed
    warnings: list[Report]


@cache
def locals_start_as(contents: str) -> tuple[str, ...]:
    """Flags for "pattern" or "zero", if the compiler has them: g++ does from version 12."""
    flag = f"-ftrivial-auto-var-init={contents}"
    refused = run_process([find_compiler(), flag, "-fsyntax-only", "-x", "c++", os.devnull]).status
    return () if refused else ("-Xcompiler", flag)


class Harness:
    def __init__(
        self,
        answer: Answer,
        compiler: Compiler,
        flags: Sequence[str] = (),
        helpers: Sequence[str] = (),
    ) -> None:
        """Builds, or raises Rejection. `helpers` are among its headers, and are compiled apart."""
        self.answer, spec = answer, answer.spec
        self._root = Path(tempfile.mkdtemp(dir=answer.scratch))
        self._folder = folder = lay_out(answer.headers, self._root / "build")
        self._has_nvcc = compiler.nvcc is not None
        if isinstance(compiler, SimulatorCompiler):
            kind = AnswerCompiler if answer.own_flags is None else SimulatorCompiler
            compiler = kind(compiler.nvcc, Detail.STEPS, has_cache=answer.sandbox is None)
            # Otherwise a sum that is never set to zero would pass or fail by luck.
            flags = [*locals_start_as("pattern"), *flags]
        if spec.for_hopper:
            flags = [*flags, "-gencode=arch=compute_90a,code=sm_90a"]
        flags = ("-w", *flags, *(answer.own_flags or ()), *["-I."] * bool(answer.headers))
        sources = tuple(folder / name for name in helpers)
        recipe = building.Recipe(
            answer.source, f"{answer.name}.cu", compiler, flags, sources, spec.function
        )
        self._library = self._build(recipe, folder)
        self._launcher = self._find_launcher(spec)
        # A GPU's driver and libraries are large, and are not the student's doing.
        limits = RUN_LIMITS._replace(memory_bytes=None) if compiler.backend == "gpu" else RUN_LIMITS
        self._conditions = Conditions(
            limits, None, folder, spec.runs_in == "host", spec.runs_in == "program"
        )

    @property
    def folder(self) -> Path:
        """Where the answer runs, and so where the simulator can read a file."""
        return self._folder

    @property
    def _env(self) -> dict[str, str]:
        """The user's own simulator settings must not change a grade."""
        sandbox = self.answer.sandbox
        env = sandbox.environment(self._root) if sandbox else program_environment()
        kept = {k: v for k, v in env.items() if not k.startswith("COURSE_SIM_")}
        return (
            kept | {"TMPDIR": str(self._folder)} | ({} if self._has_nvcc else {"CUDACXX": "none"})
        )

    def _spawner(self, *, watch_reads: bool = True) -> Spawner | None:
        sandbox = self.answer.sandbox
        return sandbox.spawner(self._root, watch_reads=watch_reads) if sandbox else None

    def _run_tool(self, command: Sequence[str], *, watch_reads: bool = False) -> Outcome:
        env, spawn = self._env, self._spawner(watch_reads=watch_reads)
        return run_process(command, limits=BUILD_LIMITS, cwd=self._folder, env=env, spawn=spawn)

    def _build(self, recipe: building.Recipe, folder: Path) -> BuiltLibrary:
        (folder / building.RECIPE).write_bytes(pickle.dumps(recipe))
        command = python_command(building.__name__)
        built = self._run_tool(command)
        if not (built.status or built.exceeded):
            return BuiltLibrary(folder, recipe.compiler.backend)
        if self.answer.sandbox and not built.exceeded and _MAY_BE_BLOCKED.search(built.output):
            self._run_tool(command, watch_reads=True)  # slower, and it reports what was blocked
            said = re.sub(r"(?m)(error: .*: )Permission denied$", rf"\1{NOT_FOUND}", built.output)
            built = built._replace(output=said)
        raise compile_rejection(built, folder, [recipe.file_name, *self.answer.headers])

    def _find_launcher(self, spec: Exercise) -> Entry:
        found = self._library.overloads.get(spec.function, [])
        for entry in found:
            returns = entry.signature.result.form is Form.VALUE
            fits = entry.signature.can_stand_for(spec.signature) and returns >= spec.returns_value
            if fits and not entry.signature.is_kernel:
                if self._keeps_c_linkage(spec):
                    return entry
                why = f'{spec.function} is not extern "C", so C++ has mangled its name'
                break
        else:
            why = f"{spec.function} has other parameters or another result"
            if all(entry.signature.is_kernel for entry in found):
                why = f"no host function is called {spec.function}"
        summary = f"The launcher is missing: {why}."
        explanation = f"{summary} Declare it just so:\n    {spec.launcher}"
        raise Rejection(Cause.MISSING_LAUNCHER, summary, explanation)

    def _keeps_c_linkage(self, spec: Exercise) -> bool:
        """Where the exercise asks for it, the launcher's symbol must be its plain name."""
        if not re.search(r'extern\s*"C"', spec.launcher):
            return True
        return spec.function in self._run_tool(["nm", str(self._library.path)]).output.split()

    def _under(self, **conditions: Any) -> "Harness":
        twin = copy.copy(self)
        twin._conditions = replace(self._conditions, **conditions)
        return twin

    def padded(self) -> "Harness":
        """The same build, with zeros round each array, so that straying is no fault."""
        return self._under(padding=_PADDING)

    def stopped_after(self, steps: int) -> "Harness":
        return self._under(max_steps=steps)

    def start(self, settings: Mapping[str, str] | None = None) -> Worker:
        return Worker(self._library.backend, {**self._env, **(settings or {})}, self._spawner())

    def run(self, worker: Worker, case: Case, *, timed: bool = False) -> Run:
        """Raises CallFailed, and `worker` is then gone."""
        values, signature = _in_one_block(case.before()), self._launcher.signature
        # The simulator marks the device's outputs as unset. The host's just hold the poison.
        unset = Form.WRITES if self._conditions.arrays_on_host else Form.FILLS
        parameters = tuple(
            p if name in case.inputs else replace(p, form=unset)
            for name, p in zip(values, signature.parameters, strict=True)
        )
        entry = Entry(self._launcher.symbol, replace(signature, parameters=parameters))
        arguments = Binder(entry.signature).bind(list(values.values()), {})
        steps = self._conditions.max_steps or _steps_allowed(case)
        conditions = replace(self._conditions, max_steps=steps)
        try:
            reply = worker.call(self._library, entry, NO_SHAPE, arguments, conditions, timed=timed)
        finally:
            if self.answer.sandbox:
                self.answer.sandbox.measure(self._root)
        if case.spec.returns_value:
            returned = np.atleast_1d(signature.unpack_result(reply.result))
            values[RETURNED] = returned.astype(case.spec.signature.result.dtype)
        return Run(
            values, reply.seconds, [one for one in worker.reports if one.severity == "warning"]
        )

    def trace(self, case: Case, more: Mapping[str, str] | None = None) -> tuple[Evidence, Run]:
        """`more` are further settings for the simulator. Raises CallFailed."""
        runs = []

        def run(settings: dict[str, str]) -> None:
            with self.start({**settings, **(more or {})}) as worker:
                runs.append(self.run(worker, case))

        trace = self._record(run)
        returned = runs[0].outputs[RETURNED][0].item() if case.spec.returns_value else None
        return Evidence.of(trace, self._allocations(), returned), runs[0]

    def watch_stores(self, case: Case) -> Evidence | None:
        """With every store, even if the call fails."""

        def run(settings: dict[str, str]) -> None:
            watching = settings | {"COURSE_SIM_STORES": "1"}
            with self.start(watching) as worker, suppress(CallFailed):
                self.run(worker, case)

        try:
            return Evidence.of(self._record(run), self._allocations(), None)
        except CourseError:
            return None  # it crashed before the trace was written

    def _record(self, run: Callable[[dict[str, str]], None]) -> Trace:
        """The trace is written in the answer's folder, as a sandbox can write nowhere else."""

        def run_here(settings: dict[str, str]) -> None:
            written = self._root / "trace.json"
            written.unlink(missing_ok=True)
            run(settings | {_TRACE_FILE: str(written)})
            if written.is_file():
                shutil.move(written, settings[_TRACE_FILE])

        return record(run_here)

    def _allocations(self) -> list[str]:
        arrays = [p.name for p in self.answer.spec.parameters if p.is_array]
        return [] if self._conditions.arrays_on_host else arrays


def _steps_allowed(case: Case) -> int:
    largest = max(map(np.size, case.inputs.values()), default=0)
    return int(STEP_BUDGET * max(1, largest / _ELEMENTS_IN_A_BUDGET))


def _in_one_block(values: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Copies, in order of address, which is the order in which the worker allocates them."""
    starts = np.cumsum([0, *(value.nbytes // 64 * 64 + 64 for value in values.values())])
    block, copies = np.empty(starts[-1], np.uint8), {}
    for (name, value), start in zip(values.items(), starts, strict=False):
        copies[name] = np.ndarray(value.shape, value.dtype, block, start)
        copies[name][...] = value
    return copies
