"""Remembers what the full path worked out for a rung's call: the rung, the sizes and the result.

A small matmul takes less time on the GPU than the full path takes to check it. The next call with
arrays of the same shapes goes through `launch.shortcut` instead.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from course_lib.arrays.device_array import DeviceArray
from course_lib.arrays.readers import READERS
from course_lib.arrays.recording import capturing
from course_lib.errors import OUT_OF_MEMORY, CudaError
from course_lib.ladders.loading import LoadedRung
from course_lib.ladders.operation import Operation, Shape
from course_lib.launch.observing import observer
from course_lib.launch.shapes import NO_SHAPE
from course_lib.launch.shortcut import Shortcut
from course_lib.toolchain import selection

_MOST_REMEMBERED = 1024


class _Plan:
    def __init__(
        self, operation: Operation, rung: LoadedRung, shapes: Sequence[Shape], has_out: bool
    ) -> None:
        sizes, self.shape = operation.measure(*shapes)
        self.numbers, self.dtype = operation.numbers(sizes), operation.result.dtype
        self.in_place_is_safe, self.backend = operation.in_place_is_safe, selection.backend()
        self.out_bytes = math.prod(self.shape) * self.dtype.itemsize
        self.operand_bytes = [
            (at, math.prod(shapes[at]) * operand.dtype.itemsize)
            for at, operand in enumerate(operation.operands)
        ]
        # Mistakes are reported under the names that the caller knows.
        given = (*operation.operands, *[replace(operation.result, name="out")] * has_out)
        self.locate = Shortcut(*rung[:2], replace(rung.signature, parameters=given)).locate
        self.call, self.entry, self.pack = rung.runtime.call, rung.entry, rung.signature.packer.pack

    def attempt(self, operands: Sequence[Any], out: Any) -> Any:
        addresses = [*operands] if out is None else [*operands, out]
        copies: list[Any] = []
        if (stream := self.locate(addresses, copies)) is None:
            return None
        if out is None:
            out = DeviceArray(self.shape, stream, self.dtype, self.backend)
            addresses.append(out.address)
            self.call(self.entry, self.pack(stream, *NO_SHAPE, *addresses, *self.numbers))
            out.note_use(stream)
            return out
        start, out_bytes = addresses[-1], self.out_bytes
        for at, size in self.operand_bytes:
            overlaps = -size < (offset := addresses[at] - start) < out_bytes
            if overlaps and not (self.in_place_is_safe and offset == 0 and size == out_bytes):
                return None
        self.call(self.entry, self.pack(stream, *NO_SHAPE, *addresses, *self.numbers))
        return out


_plans: dict[Hashable, _Plan] = {}
_first_types: set[type] = set()  # so that a call on host arrays need not ask about the back end


def _key(operation: Operation, operands: Sequence[Any], kernel: Any, out: Any) -> Hashable:
    key: list[Any] = [operation, kernel, selection.backend(), None if out is None else out.shape]
    for array in operands:
        key.append(array.shape)
    return tuple(key)


def attempt(operation: Operation, operands: Sequence[Any], kernel: Any, out: Any) -> Any:
    """The result, or None if the call needs the full path."""
    if type(operands[0]) not in _first_types or observer.get() or capturing.get():
        return None
    try:
        plan = _plans.get(_key(operation, operands, kernel, out))
    except (AttributeError, TypeError):  # not arrays, or not a kernel
        return None
    try:
        return plan and plan.attempt(operands, out)
    except CudaError as error:
        if error.code != OUT_OF_MEMORY:  # for which the full path has a leaner rung
            raise
        return None


def remember(
    operation: Operation,
    typed: Operation,
    operands: Sequence[Any],
    kernel: Any,
    out: Any,
    rung: LoadedRung,
) -> None:
    """For a call that the full path has checked and made. `typed` has the rung's types."""
    kinds = {*map(type, operands), DeviceArray if out is None else type(out)} - {DeviceArray}
    if not all(READERS[kind] for kind in kinds):
        return
    key = _key(operation, operands, kernel, out)
    if (known := _plans.get(key)) and known.entry == rung.entry:
        return  # operands that need converting come this way on every call
    if len(_plans) >= _MOST_REMEMBERED:
        _plans.clear()
    shapes = [tuple(array.shape) for array in operands]
    _plans[key] = _Plan(typed, rung, shapes, out is not None)
    _first_types.add(type(operands[0]))
