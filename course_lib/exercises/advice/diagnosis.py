"""Says why an answer failed: a fix if it is known to work, and otherwise the evidence."""

from collections.abc import Sequence

from course_lib.exercises.advice.edits import WARP_OPERATIONS, small_edit
from course_lib.exercises.advice.fault_advice import about_early_exits, about_fault
from course_lib.exercises.advice.launch_shapes import about_launch_shape
from course_lib.exercises.advice.patterns import (
    common_pattern,
    confused_sizes,
    foreseen_mistake,
    looks_unset,
    where_wrong,
)
from course_lib.exercises.advice.product_patterns import product_mistake
from course_lib.exercises.advice.trials import grid_fix, host_local_fix, zeroing_fix
from course_lib.exercises.advice.writers import Writers
from course_lib.exercises.attempts import Attempt, passes
from course_lib.exercises.cases import RETURNED, Case
from course_lib.exercises.comparing import Mismatch
from course_lib.exercises.evidence import Evidence
from course_lib.exercises.harness import RUN_LIMITS, Harness
from course_lib.exercises.requirements import counted, launch_text
from course_lib.exercises.verdict import Cause, Rejection
from course_lib.reports import Report


def _first_reports(reports: Sequence[Report], *, with_fix: bool) -> str:
    """A second of another kind may only follow from the first, and would mislead."""
    if not reports:
        return ""
    first, *others = reports
    second = "".join(report.message for report in others[:1] if report.kind == first.kind)
    return (first.text if with_fix else first.message) + second


def plain_rejection(one: Attempt, where: str = "", *, with_fix: bool = True) -> Rejection:
    """What went wrong, with no word on why."""
    cause, text = Cause.WRONG_RESULT, f"It changes {one.changed_input}, which it should only read."
    if one.mismatch:
        text = one.mismatch.example
    elif one.fault:
        cause = Cause.FAULT
        text = _first_reports(one.fault.reports, with_fix=with_fix) or str(one.fault)
        if "timeout" in one.fault.kinds:
            seconds = RUN_LIMITS.seconds
            text = f"It was still running after {seconds:g} s. Look for an endless loop."
        # An earlier fault, such as an unset loop counter, may be why it ran for so long.
        first_kinds = {report.kind for report in one.fault.reports[:1]} or one.fault.kinds
        if "timeout" in one.fault.kinds or first_kinds & {"step-budget", "too-large"}:
            cause = Cause.TIME_OUT
        elif one.fault.kinds == {"unsupported"}:
            cause = Cause.UNSUPPORTED
    explanation = f"Smallest failing size{where}: {one.case.label}.\n{text.rstrip()}"
    return Rejection(cause, text.strip().partition("\n")[0], explanation, one.mismatch)


def explained_rejection(
    harness: Harness, attempts: Sequence[Attempt], cases: Sequence[Case]
) -> Rejection:
    first = next(one for one in attempts if not one.is_right)
    plain = plain_rejection(first)
    is_fault = plain.cause in (Cause.FAULT, Cause.TIME_OUT)
    advice = about_launch_shape(harness, first.case)
    if is_fault and not advice:
        advice = _about_leftovers(harness, attempts, first) or about_fault(harness, first, cases)
    elif first.mismatch and not advice:
        advice = _about_result(harness, attempts, first, cases)
    text = f"{plain_rejection(first, with_fix=not advice)}\n"
    return Rejection(plain.cause, plain.summary, (text + (advice or "")).rstrip(), plain.mismatch)


def lane_order_rejection(one: Attempt) -> Rejection:
    """For an answer that fails only in a trace, where the lanes of a warp run in step."""
    plain = plain_rejection(one, " with each warp's lanes in step")
    mistakes = dict(one.case.spec.mistakes)
    advice = one.mismatch and foreseen_mistake(mistakes, [one], one.mismatch.array)
    return Rejection(plain.cause, plain.summary, f"{plain}\n{advice or ''}".rstrip(), one.mismatch)


def block_order_rejection(one: Attempt) -> Rejection:
    """For an answer that fails only when the last block runs first."""
    summary = "It works only if the blocks start in the order of blockIdx, which no GPU promises."
    if one.fault and one.fault.kinds & {"deadlock", "step-budget", "timeout"}:
        advice = (
            "A block waits for another that may not have started, and that cannot start while "
            "waiting blocks fill the GPU. Let each block take a ticket with atomicAdd, and use it "
            "in place of blockIdx. Then a block waits only for blocks that have started."
        )
    else:
        advice = (
            "Atomics take effect in whatever order the blocks arrive, so a result must not depend "
            "on that order. If one step must follow another, give it a launch of its own."
        )
    plain = plain_rejection(one, " with the last block first", with_fix=False)
    cause = Cause.WRONG_RESULT if one.mismatch else Cause.FAULT
    return Rejection(cause, summary, f"{summary}\n{plain}\n{advice}", one.mismatch)


def _about_leftovers(harness: Harness, attempts: Sequence[Attempt], first: Attempt) -> str | None:
    is_too_slow_to_repeat = first.fault and "timeout" in first.fault.kinds
    if first is attempts[0] or is_too_slow_to_repeat or not passes(harness, [first.case]):
        return None
    return (
        "It is right at this size when that is its first call, so something is left over from an "
        "earlier call. A __device__ or static variable keeps its value, so set it for each call."
    )


def _about_result(
    harness: Harness, attempts: Sequence[Attempt], first: Attempt, cases: Sequence[Case]
) -> str:
    assert first.mismatch
    name, finished = first.mismatch.array, [one for one in attempts if not one.fault]
    if first.warnings:
        return first.warnings[0].text
    if advice := _about_leftovers(harness, attempts, first):
        return advice
    if looks_unset(first) and (advice := host_local_fix(harness, cases)):
        return advice
    if advice := foreseen_mistake(dict(first.case.spec.mistakes), finished, name):
        return advice
    if first.mismatch.unwritten.any() or first.case.spec.runs_in == "program":
        advice = _about_unwritten(harness, first, cases)
    advice = advice or common_pattern(finished, name) or product_mistake(finished)
    edit = small_edit(harness.answer, cases, WARP_OPERATIONS)
    if advice := edit or advice or confused_sizes(attempts):
        return advice
    evidence = where_wrong(first)
    if right := [one.case.label for one in finished if one.is_right]:
        evidence += f" It is right at {'; '.join(right)}."
    if attempts[-1].fault and (reports := attempts[-1].fault.reports):
        evidence += f"\nAt {attempts[-1].case.label} there is a fault too:\n"
        evidence += reports[0].message
    return evidence.strip()


def _about_unwritten(harness: Harness, one: Attempt, cases: Sequence[Case]) -> str | None:
    assert one.mismatch
    name, place = one.mismatch.array, one.case.spec.runs_in
    if place == "host":
        return zeroing_fix(harness, cases)
    if not (trace := harness.watch_stores(one.case)):
        return None
    if not any(entry.kind in ("kernel", "library") for entry in trace.queue):
        return f"No {'library call was made' if place == 'library' else 'kernel was launched'}."
    if place == "program":
        return _about_copies(trace, one.case, one.mismatch)
    writers = Writers(trace, one.case, name)
    if not trace.launches or not writers.is_complete:
        return None
    if writers.written[one.mismatch.unwritten].all():
        return "A kernel did store there, but the value that it stored is the old one."
    if not writers.launch:
        launch = trace.launches[-1]
        return f"{launch.kernel}{launch_text(launch)} ran, and no thread wrote to {name}."
    if writers.ignored_coordinates():
        return writers.about_collisions()
    if fix := grid_fix(harness, cases):
        return f"The launch was {launch_text(writers.launch)}. {fix}"
    gaps = writers.about_gaps(one.mismatch.unwritten)
    facts = [gaps, writers.about_collisions(), about_early_exits(trace)]
    return " ".join(filter(None, facts))


def _about_copies(trace: Evidence, case: Case, mismatch: Mismatch) -> str | None:
    if (name := mismatch.array) == RETURNED:
        return None
    copied = [entry.bytes for entry in trace.queue if entry.name == "copy to the host"]
    if not copied:
        untouched = mismatch.unwritten.all()
        return "A kernel ran, and nothing was copied back to the host." if untouched else None
    if sum(copied) < (size := case.before()[name].nbytes):
        return f"Only {counted(sum(copied), 'byte')} came back to the host, and {name} has {size}."
    return None
