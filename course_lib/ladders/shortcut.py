"""Repeats a rung's call on device arrays of the same kinds and shapes, in as few steps as Python
allows. A small product takes less time on the GPU than the full path takes to check it.

As for a module's functions, anything out of the ordinary is left to the full path.
"""

import math
from collections.abc import Hashable, Sequence
from typing import Any

from course_lib.arrays.device_array import DeviceArray
from course_lib.errors import CudaError
from course_lib.ladders.loading import LoadedRung
from course_lib.ladders.operation import Operation, Shape, Sizes
from course_lib.launch.shapes import NO_SHAPE
from course_lib.launch.shortcut import reader_for
from course_lib.toolchain import selection

_MOST_REMEMBERED = 1024


class _Plan:
    def __init__(
        self,
        operation: Operation,
        rung: LoadedRung,
        readers: Sequence[Any],
        shapes: Sequence[Shape],
        sizes: Sizes,
    ) -> None:
        """`readers` and `shapes` end with the result's."""
        self.runtime, self.entry, self.pack = rung.runtime, rung.entry, rung.signature.packer.pack
        self.takes_stream, self.sizes = rung.signature.takes_stream, operation.numbers(sizes)
        self.in_place_is_safe = operation.in_place_is_safe
        *self.inputs, self.output = (
            (read, p.dtype, math.prod(shape) * p.dtype.itemsize)
            for read, p, shape in zip(readers, operation.signature.parameters, shapes, strict=False)
        )
        self.shape = shapes[-1]

    def attempt(self, operands: Sequence[Any], out: Any) -> Any:
        runtime, addresses, stream = self.runtime, [], None
        read_out, out_dtype, out_bytes = self.output
        start = end = 0
        if out is not None:
            if (found := read_out(out, out_dtype, True, runtime)) is None:
                return None
            start, stream = found
            end = start + out_bytes
        for value, (read, dtype, size) in zip(operands, self.inputs):  # noqa: B905
            if (found := read(value, dtype, False, runtime)) is None:
                return None
            address, its_stream = found
            if stream is not None and its_stream != stream:
                return None
            overlaps = address < end and start < address + size
            if overlaps and not (self.in_place_is_safe and address == start and size == out_bytes):
                return None
            addresses.append(address)
            stream = its_stream
        if stream is None or (stream and not self.takes_stream):
            return None
        if out is not None:
            runtime.call(self.entry, self.pack(stream, *NO_SHAPE, *addresses, start, *self.sizes))
            return out
        out = DeviceArray(self.shape, stream, out_dtype)
        runtime.call(self.entry, self.pack(stream, *NO_SHAPE, *addresses, out.address, *self.sizes))
        out.note_use(stream)
        return out


_plans: dict[Hashable, _Plan] = {}
_first_types: set[type] = set()  # so that a call on host arrays need not ask about the back end


def _key(operation: Operation, operands: Sequence[Any], kernel: Any, out: Any) -> Hashable:
    key: list[Any] = [
        operation,
        kernel,
        selection.backend(),
        type(out),
        None if out is None else out.shape,
    ]
    for array in operands:
        key += type(array), array.shape
    return tuple(key)


def is_out_of_memory(error: CudaError) -> bool:
    return "cudaErrorMemoryAllocation" in str(error)


def attempt(operation: Operation, operands: Sequence[Any], kernel: Any, out: Any) -> Any:
    """The result, or None if the call needs the full path."""
    if type(operands[0]) not in _first_types:
        return None
    try:
        plan = _plans.get(_key(operation, operands, kernel, out))
    except (AttributeError, TypeError):  # not arrays, or not a kernel
        return None
    try:
        return plan and plan.attempt(operands, out)
    except CudaError as error:
        if not is_out_of_memory(error):  # for which the full path may have a cure
            raise
        return None


def remember(
    operation: Operation, operands: Sequence[Any], kernel: Any, out: Any, rung: LoadedRung
) -> None:
    """For a call that the full path has checked and made."""
    readers = [reader_for(type(x)) for x in operands]
    readers.append(reader_for(DeviceArray if out is None else type(out)))
    if None in readers:
        return
    shapes = [tuple(x.shape) for x in operands]
    sizes, shape = operation.measure(*shapes)
    if len(_plans) >= _MOST_REMEMBERED:
        _plans.clear()
    plan = _Plan(operation, rung, readers, [*shapes, shape], sizes)
    _plans[_key(operation, operands, kernel, out)] = plan
    _first_types.add(type(operands[0]))
