"""Median times, after a warm-up."""

import statistics
import time
from collections.abc import Callable
from itertools import pairwise

from course_lib._native import Event
from course_lib.arrays.device_array import DEFAULT_STREAM
from course_lib.arrays.libraries import device_library

_BUDGET_SECONDS = 0.3


def _repeats(one_run: float, most: int) -> int:
    return max(3 if one_run < 1 else 1, min(most, int(_BUDGET_SECONDS / max(one_run, 1e-6))))


def wall_seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    once()
    second = once()
    return (
        second
        if second > 1
        else statistics.median(once() for _ in range(max(5, _repeats(second, 200))))
    )


def blas_seconds(work: Callable[[], object]) -> float:
    """Wall time, then a pause: BLAS's threads spin for 0.1 s and would slow the next timing."""
    seconds = wall_seconds(work)
    time.sleep(0.2)
    return seconds


def device_seconds(queue_work: Callable[[], object]) -> float:
    """Between events on the default stream, with the calls queued back to back."""

    def run(count: int) -> list[float]:
        events = [Event(device_library(), DEFAULT_STREAM)]
        for _ in range(count):
            queue_work()
            events.append(Event(device_library(), DEFAULT_STREAM))
        return [stop.seconds_since(start) for start, stop in pairwise(events)]

    return statistics.median(run(_repeats(run(2)[-1], 30)))
