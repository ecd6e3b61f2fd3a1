"""How calls on the GPU are timed: briefly for a lesson, or at length for `cuda-course bench`."""

import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle

from course_lib.arrays.libraries import device_library
from course_lib.ladders.problems import Problem
from course_lib.ladders.workload import Sizes
from course_lib.launch.timing import device_seconds, sustained_seconds

SECONDS = 0.25  # long enough for a GPU to meet its power limit
BRIEF_SECONDS = 0.04
_SWING_SECONDS = 1.0  # the period of the clock's swings at the power limit
_BEYOND_THE_CACHE, _MOST_COPIES = 200 << 20, 64
_MEMORY_BOUND_BELOW = 40  # FLOPs for each byte
Queues = Mapping[str, Callable[[], object]]


def copies_needed(problem: Problem) -> int:
    """Calls take turns among copies of a memory-bound problem, or they would time the cache."""
    if problem.operation.work(*problem.sizes) >= _MEMORY_BOUND_BELOW * problem.least_bytes:
        return 1
    return min(_MOST_COPIES, math.ceil(_BEYOND_THE_CACHE / problem.least_bytes))


def in_turn(calls: Sequence[Callable[[], object]]) -> Callable[[], object]:
    turns = cycle(calls)
    return calls[0] if len(calls) == 1 else lambda: next(turns)()


@dataclass(frozen=True)
class Method:
    # For how long to queue calls of a kernel at a size, where 0 leaves it out. By default, a few.
    duration: Callable[[str, Sizes], float] | None = None
    skips_slow_rungs: bool = False
    evades_cache: bool = False
    on_tensors: bool = False  # PyTorch's if it is installed, so that all sides read the same

    def includes(self, kernel: str, sizes: Sizes) -> bool:
        return self.duration is None or self.duration(kernel, sizes) > 0

    def heats(self, kernels: Sequence[str]) -> list[Sequence[str]]:
        """The groups that are timed together. A group's arrays must all fit on the GPU at once."""
        return [[kernel] for kernel in kernels]

    def seconds(self, queues: Queues, sizes: Sizes) -> dict[str, float]:
        return {
            kernel: sustained_seconds(device_library(), queue, self.duration(kernel, sizes))
            if self.duration
            else device_seconds(device_library(), queue)
            for kernel, queue in queues.items()
        }


class CloseRace(Method):
    """For kernels that meet the power limit, where a GPU's clock both swings and drifts.

    The mean over a whole swing does not depend on where in the swing it starts. Each kernel has two
    such turns, in opposite orders, so that the drift cancels too.
    """

    def heats(self, kernels: Sequence[str]) -> list[Sequence[str]]:
        return [kernels] if kernels else []

    def seconds(self, queues: Queues, sizes: Sizes) -> dict[str, float]:
        def turn(queue: Callable[[], object]) -> float:
            return sustained_seconds(device_library(), queue, _SWING_SECONDS, statistics.fmean)

        if not queues:
            return {}
        for queue in queues.values():  # a rung's first call builds it, which lets the GPU rest
            queue()
        turn(next(iter(queues.values())))  # a rested GPU is faster, so this turn does not count
        there = {kernel: turn(queues[kernel]) for kernel in queues}
        back = {kernel: turn(queues[kernel]) for kernel in reversed(there)}
        return {kernel: (there[kernel] + back[kernel]) / 2 for kernel in queues}
