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
TURNS = 6  # even, so that each contender is early as often as it is late
_BEYOND_THE_CACHE, _MOST_COPIES = 200 << 20, 64
_MEMORY_BOUND_BELOW = 40  # FLOPs for each byte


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
    # At the power limit a GPU's speed drifts, so a close race is timed in turns.
    turns: int = 1

    def includes(self, kernel: str, sizes: Sizes) -> bool:
        return self.duration is None or self.duration(kernel, sizes) > 0

    def heats(self, kernels: Sequence[str]) -> list[Sequence[str]]:
        """The groups that are timed together. A group's arrays must all fit on the GPU at once."""
        return [kernels] if kernels and self.turns > 1 else [[kernel] for kernel in kernels]

    def seconds(self, queues: Mapping[str, Callable[[], object]], sizes: Sizes) -> dict[str, float]:
        """Each kernel's median turn. The order is reversed after each round."""
        times: dict[str, list[float]] = {kernel: [] for kernel in queues}
        for turn in range(self.turns):
            for kernel in reversed(times) if turn % 2 else times:
                times[kernel].append(self._one_turn(kernel, sizes, queues[kernel]))
        return {kernel: statistics.median(turns) for kernel, turns in times.items()}

    def _one_turn(self, kernel: str, sizes: Sizes, queue: Callable[[], object]) -> float:
        if self.duration is None:
            return device_seconds(device_library(), queue)
        return sustained_seconds(device_library(), queue, self.duration(kernel, sizes))
