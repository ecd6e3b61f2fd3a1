"""Advice on a fault that the simulator reported, in the task's own terms."""

import math
import re
from collections.abc import Sequence

from course_lib.exercises.attempts import Attempt
from course_lib.exercises.cases import Case
from course_lib.exercises.evidence import Evidence
from course_lib.exercises.harness import Harness
from course_lib.exercises.requirements import counted
from course_lib.exercises.trials import exchanging_cure, zeroing_cure
from course_lib.exercises.writers import Writers
from course_lib.simulator.reports import find_reports
from course_lib.traces.records import Store

_OWN_ALLOCATION = re.compile(r"(?P<bytes>\d+) bytes?\)?, allocated at (?P<place>\S+:\d+)")


def about_early_exits(trace: Evidence) -> str | None:
    if not (count := sum(launch.early_exits for launch in trace.launches)):
        return None
    return (
        f"{counted(count, 'thread')} returned early, before a barrier that the rest of the block "
        "passed. Such a thread makes none of its later loads or stores, which may be needed."
    )


def about_fault(harness: Harness, one: Attempt, cases: Sequence[Case]) -> str | None:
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
        return about_early_exits(trace) or (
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
