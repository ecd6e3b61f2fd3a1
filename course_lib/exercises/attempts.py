"""Runs an answer on its cases, and keeps what happened."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from course_lib.errors import CallFailed
from course_lib.exercises.cases import Case
from course_lib.exercises.comparing import Arrays, Mismatch, changed_input, find_mismatch
from course_lib.exercises.harness import Harness, Run
from course_lib.reports import Report


class Attempt(NamedTuple):
    case: Case
    outputs: Arrays
    mismatch: Mismatch | None = None
    fault: CallFailed | None = None
    changed_input: str | None = None
    warnings: Sequence[Report] = ()

    @classmethod
    def of(cls, case: Case, run: Run) -> "Attempt":
        mismatch, changed = find_mismatch(case, run.outputs), changed_input(case, run.outputs)
        return cls(case, run.outputs, mismatch, None, changed, run.warnings)

    @property
    def is_right(self) -> bool:
        return not (self.mismatch or self.fault or self.changed_input)


def attempt(
    harness: Harness, cases: Sequence[Case], settings: Mapping[str, str] | None = None
) -> Iterator[Attempt]:
    """A fault ends them. A wrong result does not, as the other cases help to explain it."""
    if not cases:
        return
    with harness.start(settings) as worker:
        for case in cases:
            try:
                run = harness.run(worker, case)
            except CallFailed as fault:
                yield Attempt(case, {}, fault=fault)
                return
            yield Attempt.of(case, run)


def passes(
    harness: Harness, cases: Sequence[Case], settings: Mapping[str, str] | None = None
) -> bool:
    return all(one.is_right for one in attempt(harness, cases, settings))


def illegal_launch(harness: Harness) -> Attempt | None:
    """At the exercise's large sizes, where it is stopped soon after its first launch begins."""
    spec = harness.answer.spec
    if spec.large_sizes is None:
        return None
    [one] = attempt(harness.stopped_after(10_000), [Case.make(spec, spec.large_sizes)])
    if one.fault:
        was_stopped = "step-budget" in one.fault.kinds
        return one if "launch-error" in one.fault.kinds and not was_stopped else None
    was_refused = any(warning.kind == "launch-error" for warning in one.warnings)
    return one if one.mismatch and was_refused else None
