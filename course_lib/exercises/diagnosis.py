"""Says why an answer failed: a cure if it is known to work, and otherwise the evidence."""

import math
import re
from collections.abc import Sequence

from course_lib.exercises.attempts import Attempt
from course_lib.exercises.cases import RETURNED, Case
from course_lib.exercises.comparing import Mismatch
from course_lib.exercises.evidence import Evidence
from course_lib.exercises.harness import RUN_LIMITS, Harness
from course_lib.exercises.patterns import common_pattern, foreseen_mistake, looks_unset, where_wrong
from course_lib.exercises.product_patterns import product_mistake
from course_lib.exercises.requirements import counted, launch_text
from course_lib.exercises.trials import exchanging_cure, grid_cure, unset_local_cure, zeroing_cure
from course_lib.exercises.verdict import Cause, Rejection
from course_lib.exercises.writers import Writers
from course_lib.simulator.reports import find_reports
from course_lib.traces.records import Store

_OWN_ALLOCATION = re.compile(r"(?P<bytes>\d+) bytes?\)?, allocated at (?P<place>\S+:\d+)")
_CURE = re.compile(r"(?m)^  cure: .*\n")


def plain_rejection(one: Attempt, where: str = "") -> Rejection:
    """What went wrong, with no word on why."""
    cause, text = Cause.WRONG_RESULT, f"It changes {one.changed_input}, which it should only read."
    if one.mismatch:
        text = one.mismatch.example
    elif one.fault:
        first, second, *_ = [report.text for report in find_reports(f"{one.fault}\n")] + ["", ""]
        # The second may only follow from the first, and then its cure would mislead.
        cause, text = Cause.FAULT, first + _CURE.sub("", second) or str(one.fault)
        if "timeout" in one.fault.kinds:
            seconds = RUN_LIMITS.seconds
            text = f"It was still running after {seconds:g} s. Look for an endless loop."
        if one.fault.kinds & {"timeout", "step-budget", "too-large"}:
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
    text, advice = f"{plain}\n", None
    if plain.cause is Cause.FAULT:
        advice = _about_fault(harness, first, cases)
        text = _CURE.sub("", text) if advice else text
    elif first.mismatch:
        advice = _about_result(harness, attempts, first, cases)
    return Rejection(plain.cause, plain.summary, (text + (advice or "")).rstrip(), plain.mismatch)


def _about_result(
    harness: Harness, attempts: Sequence[Attempt], first: Attempt, cases: Sequence[Case]
) -> str:
    assert first.mismatch
    name, finished = first.mismatch.array, [one for one in attempts if not one.fault]
    if first.warnings:
        return first.warnings[0]
    if looks_unset(first) and (advice := unset_local_cure(harness, cases)):
        return advice
    if advice := foreseen_mistake(dict(first.case.spec.mistakes), finished, name):
        return advice
    if first.mismatch.unwritten.any() or first.case.spec.runs_in == "program":
        advice = _about_unwritten(harness, first, cases)
    advice = advice or common_pattern(finished, name) or product_mistake(finished)
    if advice:
        return advice
    evidence = where_wrong(first)
    if right := [one.case.label for one in finished if one.is_right]:
        evidence += f" It is right at {'; '.join(right)}."
    if attempts[-1].fault and (reports := find_reports(f"{attempts[-1].fault}\n")):
        evidence += f"\nAt {attempts[-1].case.label} there is a fault too:\n"
        evidence += _CURE.sub("", reports[0].text)
    return evidence.strip()


def _about_unwritten(harness: Harness, one: Attempt, cases: Sequence[Case]) -> str | None:
    assert one.mismatch
    name, place = one.mismatch.array, one.case.spec.runs_in
    if place == "host":
        return zeroing_cure(harness, cases)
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
    if cure := grid_cure(harness, cases):
        return f"The launch was {launch_text(writers.launch)}. {cure}"
    facts = [writers.about_gaps(), writers.about_collisions(), _about_early_exits(trace)]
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


def _about_early_exits(trace: Evidence) -> str | None:
    if not (count := sum(launch.early_exits for launch in trace.launches)):
        return None
    return (
        f"{counted(count, 'thread')} returned early, before a barrier that the rest of the block "
        "passed. Such a thread makes none of its later loads or stores, which may be needed."
    )


def _about_fault(harness: Harness, one: Attempt, cases: Sequence[Case]) -> str | None:
    """Advice to take the place of the simulator's, which does not know what the task is."""
    assert one.fault
    if not (reports := find_reports(f"{one.fault}\n")):
        return None
    kind, _, text = reports[0]
    if kind == "launch-error" and "threads in a block" in text:
        return exchanging_cure(harness, cases)
    if kind == "uninitialized-read" and (cure := zeroing_cure(harness, cases)):
        return cure
    if kind == "out-of-bounds" and (own := _OWN_ALLOCATION.search(text)):
        return _about_allocation(int(own["bytes"]), own["place"], one.case)
    if kind not in {"race", "out-of-bounds", "uninitialized-read"}:
        return None
    if not (trace := harness.watch_stores(one.case)):
        return None
    outputs = [Writers(trace, one.case, name) for name in one.case.expected if name in trace.arrays]
    outputs = [writers for writers in outputs if writers.is_complete]
    if kind == "uninitialized-read" and "shared memory starts unset" in text:
        return _about_early_exits(trace) or (
            "Shared memory starts unset, and no thread of this block had written that element. "
            "Either the stores to it miss some, or this read should not be made."
        )
    if "global-memory race" in text:
        return _about_race(trace, outputs, text)
    if "out-of-bounds global" in text and outputs:
        return _about_straying(trace, outputs)
    return None


def _about_allocation(size: int, place: str, case: Case) -> str:
    for name, array in case.before().items():
        if array.ndim and array.size == size < array.nbytes:
            return (
                f"The allocation at {place} has {counted(size, 'byte')}, which is how many "
                f"elements {name} has. cudaMalloc counts bytes, and {name} takes {array.nbytes}."
            )
    return f"Compare the bytes allocated at {place} with that index, and see what lets it through."


def _about_race(trace: Evidence, outputs: Sequence[Writers], report: str) -> str | None:
    for writers in outputs:
        # Where there are more writers than outputs, as in a sum, an atomic may be the cure.
        is_shared = writers.written.all() and writers.thread_count > writers.written.size
        if is_shared and "blocks cannot wait" in report and (collision := writers.collision()):
            return f"{collision} Blocks cannot wait for each other, so an element needs one owner."
        if not is_shared and (collisions := writers.about_collisions()):
            return collisions
    if "use an atomic" in report and not any(_has_collision(x.stores) for x in trace.launches):
        return (
            "No element has two writers, so an atomic would not help: one thread reads what "
            "another overwrites."
        )
    return None


def _about_straying(trace: Evidence, outputs: Sequence[Writers]) -> str:
    """A fault ends only its own thread, but no later launch runs."""
    if [entry.kind for entry in trace.queue].count("kernel") != 1 or not trace.launches:
        return "Check the index, its guard, and the pointers and sizes that this launch is given."
    for writers in outputs:
        if not writers.written.all():
            return (
                f"{writers.first_gap} was never stored, so leaving out the threads that stray "
                "would not be enough. Either this one access needs a guard, or its index is wrong."
            )
    return (
        f"Every output was stored, so the threads that stray may be spare ones: the launch has "
        f"{math.prod(trace.launches[0].grid + trace.launches[0].block)}, and {outputs[0].name} has "
        f"{counted(outputs[0].written.size, 'element')}. If so, a guard must stop them, or the "
        "launch must leave them out."
    )


def _has_collision(stores: Sequence[Store]) -> bool:
    writers = {(s.allocation, s.offset, s.block, s.thread) for s in stores}
    return len(writers) > len({(s.allocation, s.offset) for s in stores})
