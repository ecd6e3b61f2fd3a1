"""Times an answer that has passed. Its speed is no part of the grade."""

from dataclasses import replace

from course_lib.errors import CallFailed
from course_lib.exercises.attempts import Attempt
from course_lib.exercises.cases import Case
from course_lib.exercises.harness import Answer, Harness
from course_lib.exercises.verdict import Rejection, Verdict
from course_lib.toolchain.compilers import SimulatorCompiler

_PLAIN = "course_plain"
_AS_THE_RUNGS_ARE = ("-Xcompiler", "-ftree-vectorize,-fno-wrapv")  # loops may use SIMD


def with_time(harness: Harness, verdict: Verdict, place: str = "GPU") -> Verdict:
    if (sizes := harness.answer.spec.sizes_to_time) is None:
        return verdict
    case = Case.make(harness.answer.spec, sizes)
    try:
        with harness.start() as worker:
            run = harness.run(worker, case, timed=True)
    except CallFailed as fault:
        return replace(verdict, speed=f"It was not timed, as it fails at {case.label}: {fault}")
    if mismatch := Attempt.of(case, run).mismatch:
        return replace(verdict, speed=f"It was not timed. At {case.label}, {mismatch.example}")
    speed = f"{1000 * run.seconds:.3g} ms on this {place} at {case.label}"
    return replace(verdict, speed=speed, seconds=run.seconds)


def with_time_on_cpu(answer: Answer, verdict: Verdict) -> Verdict:
    """A module's own file is always instrumented, so the answer is built as another beside it."""
    spec, file = answer.spec, f"{_PLAIN}.cu"
    plain = f"#define COURSE_TIMED\n#define {spec.function} {_PLAIN}\n{answer.source}"
    launcher, arguments = spec.launcher.rstrip(";"), ", ".join(p.name for p in spec.parameters)
    caller = f"{launcher.replace(f'{spec.function}(', f'{_PLAIN}(')};\n"
    caller += f"{launcher} {{ return {_PLAIN}({arguments}); }}\n"
    beside = replace(answer, source=caller, headers={**answer.headers, file: plain})
    try:
        harness = Harness(beside, SimulatorCompiler(), _AS_THE_RUNGS_ARE, [file])
    except Rejection:
        return replace(verdict, speed="It was not timed, as it does not build as plain C++.")
    return with_time(harness, verdict, "CPU")
