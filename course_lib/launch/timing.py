"""Times work on the device, in whichever process queues it."""

import math
import statistics
import time
from collections.abc import Callable, Iterable
from itertools import pairwise

from course_lib._native import Event, Library

_BUDGET_SECONDS = 0.3
_BATCHES = 25
_IDLE_WAIT_SECONDS = 1e-4  # more than waiting for a device that has nothing to do


def repeats_for(one_run: float, most: int) -> int:
    return max(3 if one_run < 1 else 1, min(most, int(_BUDGET_SECONDS / max(one_run, 1e-6))))


def device_seconds(runtime: Library, queue_work: Callable[[], object]) -> float:
    """The median between events on the default stream, with the calls queued back to back."""

    def run(count: int) -> float:
        events = [Event(runtime, 0)]
        for _ in range(count):
            queue_work()
            events.append(Event(runtime, 0))
        times = [stop.seconds_since(start) for start, stop in pairwise(events)]
        # Work on a stream of the function's own escapes the events, and still has to be paid for.
        started = time.perf_counter()
        runtime.wait_for_device()
        escaped = time.perf_counter() - started
        return statistics.median(times) + (escaped / count if escaped > _IDLE_WAIT_SECONDS else 0)

    run(1)
    return run(repeats_for(run(1), 30))


def sustained_seconds(
    runtime: Library,
    queue_work: Callable[[], object],
    seconds: float,
    average: Callable[[Iterable[float]], float] = statistics.median,
) -> float:
    """Queues calls for about `seconds`, in batches between events. Their average, per call."""

    def run(batches: int, calls: int) -> float:
        events = [Event(runtime, 0)]
        for _ in range(batches):
            for _ in range(calls):
                queue_work()
            events.append(Event(runtime, 0))
        return average(b.seconds_since(a) for a, b in pairwise(events)) / calls

    run(1, 1)
    if (one_call := run(1, 1)) > seconds:
        return one_call
    calls = max(1, int(seconds / _BATCHES / max(one_call, 1e-6)))
    if calls > 1:  # a call alone waits for its launch, and so overstates the time
        one_call = run(1, calls)
        calls = max(1, int(seconds / _BATCHES / max(one_call, 1e-6)))
    return run(math.ceil(seconds / (calls * max(one_call, 1e-6))), calls)
