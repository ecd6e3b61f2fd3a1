"""The full benchmark's method: long queues of calls, beside PyTorch's on the same tensors."""

import math
from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any

from course_lib.arrays.device_array import to_device
from course_lib.arrays.libraries import device_library
from course_lib.bench.data import LAYOUTS
from course_lib.bench.measurements import Measurement
from course_lib.bench.origins import measurement
from course_lib.bench.peers import optional_library
from course_lib.ladders.operations.matmul import OPERATION as MATMUL
from course_lib.ladders.operations.matmul import matmul
from course_lib.ladders.problems import Problem
from course_lib.launch.timing import sustained_seconds

TORCH, TORCH_FP16 = "torch.mm", "torch.mm_fp16"
SECONDS = 0.25  # long enough for a card to meet its power limit
BRIEF_SECONDS = 0.04
_BEYOND_THE_CACHE, _MOST_COPIES = 200 << 20, 64
_MEMORY_BOUND_BELOW = 40  # operations for each byte


def copies_needed(problem: Problem) -> int:
    """Calls take turns among copies of a memory-bound problem, or they would time the cache."""
    size = sum(array.nbytes for array in problem.operands)
    size += math.prod(problem.result_shape) * problem.operation.result.dtype.itemsize
    if problem.operation.work(*problem.sizes) >= _MEMORY_BOUND_BELOW * size:
        return 1
    return min(_MOST_COPIES, math.ceil(_BEYOND_THE_CACHE / size))


def in_turn(
    function: Callable[..., object], copies: Sequence[Sequence[Any]]
) -> Callable[[], object]:
    """Calls function(a, b, out=c) on each copy in turn."""
    turns = cycle(copies)

    def call() -> object:
        a, b, c = next(turns)
        return function(a, b, out=c)

    return call


class Workload:
    """A product's arrays on the device: PyTorch's tensors, if it is installed."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.torch = problem, optional_library("torch")
        self.poison, self.fetched = problem.poisoned_output(), problem.poisoned_output()
        arrays = [*problem.operands, self.poison]
        transposed = LAYOUTS.get(problem.data)
        self.copies = [
            [
                self._send(x.T).T if at == transposed else self._send(x)
                for at, x in enumerate(arrays)
            ]
            for _ in range(copies_needed(problem))
        ]

    def _send(self, array: Any) -> Any:
        return self.torch.from_dlpack(to_device(array)) if self.torch else to_device(array)

    def _fetch(self, array: Any) -> Any:
        if not self.torch:
            return array.numpy()
        self.torch.from_numpy(self.fetched).copy_(array.float())
        return self.fetched

    def time(self, kernel: str, seconds: float = SECONDS) -> Measurement:
        rung, copies = MATMUL.rungs.get(kernel), self.copies
        copies[0][2] = self._send(self.poison)
        if kernel == TORCH_FP16:
            copies = [[tensor.half() for tensor in copy] for copy in copies]

        def by_rung(a: Any, b: Any, out: Any) -> object:
            return matmul(a, b, kernel, out)

        function = self.torch.mm if kernel.startswith(TORCH) else by_rung if rung else matmul
        taken = sustained_seconds(device_library(), in_turn(function, copies), seconds)
        result = self._fetch(copies[0][2])
        exact = rung.exact if rung else kernel != TORCH_FP16
        error = self.problem.error_of(kernel, result, must_be_accurate=exact)
        return measurement("device", kernel, self.problem, taken, on_gpu=True, error=error)
