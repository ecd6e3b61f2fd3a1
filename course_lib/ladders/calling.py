"""Computes an operation on any kind of array, by one of its rungs or by a student's function."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from course_lib import output
from course_lib.arrays.allocation import Allocation
from course_lib.arrays.device_array import DeviceArray
from course_lib.arrays.device_operands import (
    DeviceView,
    converted,
    device_view,
    require_same_backend,
)
from course_lib.arrays.dtypes import FLOAT32, SIXTEEN_BIT_NAMES, DType, name_of, sixteen_bit_type
from course_lib.arrays.host_operands import check_out, dense, is_dense, real_array
from course_lib.arrays.libraries import device_library
from course_lib.arrays.recording import capturing
from course_lib.errors import OUT_OF_MEMORY, CudaError
from course_lib.ladders import shortcut
from course_lib.ladders.casting import cast, new_view
from course_lib.ladders.loading import (
    LoadedRung,
    last_exact_rung,
    load_rung,
    require_available,
    traceable_rung,
)
from course_lib.ladders.operation import Operation, Shape, Sizes
from course_lib.ladders.table import Rung
from course_lib.launch.functions import Function
from course_lib.launch.in_process import (
    host_array_in_capture,
    keep_view,
    queue_call,
    working_stream,
)
from course_lib.launch.observing import observer
from course_lib.launch.shapes import NO_SHAPE
from course_lib.toolchain import selection

Kernel = str | Function | None
_CASTABLE = {"float32", *SIXTEEN_BIT_NAMES}


def apply(operation: Operation, *operands: Any, kernel: Kernel = None, out: Any = None) -> Any:
    """Host arrays give a NumPy array, and device arrays a DeviceArray. Or else `out` is filled."""
    result = shortcut.attempt(operation, operands, kernel, out)
    return apply_with_checks(operation, operands, kernel, out) if result is None else result


def apply_with_checks(asked: Operation, operands: Sequence[Any], kernel: Kernel, out: Any) -> Any:
    """The full path, for a call that the shortcut has declined."""
    operation = _for_these_arrays(asked, operands, kernel, out)
    names = [parameter.name for parameter in operation.operands]
    views = [view for view in map(device_view, operands, names) if view is not None]
    if not views and capturing.get():
        raise host_array_in_capture(f"{operation.name}'s {names[0]}")
    if not views:
        return _on_host(operation, list(map(real_array, operands, names)), kernel, out)
    if len(views) < len(operands):
        places = {device_view(value, name) is None: name for value, name in zip(operands, names)}  # noqa: B905
        raise TypeError(
            f"{places[False]} is on the device and {places[True]} is on the host; move it with "
            f"cl.to_device({places[True]})"
        )
    result, rung = _on_device(operation, views, kernel, out)
    if rung:
        shortcut.remember(asked, operation, operands, kernel, out, rung)
    return result


def _for_these_arrays(
    asked: Operation, operands: Sequence[Any], kernel: Kernel, out: Any
) -> Operation:
    """A rung that is built for 16-bit arrays takes them as they are."""
    if kernel is None and asked.rungs and not asked.default_rung:
        kernel = last_exact_rung(asked)
    first, *others = map(sixteen_bit_type, operands)
    shared = first if all(other is first for other in others) else None
    return asked.as_taken_by(
        kernel, shared or FLOAT32, None if out is None else sixteen_bit_type(out) or FLOAT32
    )


def _type_of_out(operation: Operation, out: Any) -> DType:
    """A 16-bit `out` asks for a 16-bit result, even of a rung that computes a float32 one."""
    narrow = sixteen_bit_type(out) if operation.result.dtype == FLOAT32 else None
    return narrow or operation.result.dtype


def _choose(
    operation: Operation, kernel: Kernel, sizes: Sizes, shape: Shape, *, on_device: bool
) -> Rung | Function:
    if isinstance(kernel, Function):
        return kernel
    if kernel is None and operation.default_rung:
        kernel = operation.default_rung(*sizes, on_device=on_device)
    elif kernel is None:
        kernel = last_exact_rung(operation)
    rung = operation.find_rung(kernel)
    if rung.max_outputs is not None and math.prod(shape) > rung.max_outputs:
        raise ValueError(
            f"{rung.name} gives each output a thread of one block, and a block holds at most "
            f"{rung.max_outputs} threads; a {' x '.join(map(str, shape))} result needs "
            f"{math.prod(shape)}. Use the next rung, which launches a grid."
        )
    if on_device and rung.on_cpu:
        raise ValueError(f"{rung.name} runs on the CPU, and these arrays are on the device")
    return rung


def run(
    operation: Operation, chosen: Rung | Function, arguments: Sequence[Any]
) -> LoadedRung | None:
    """Takes dense arrays of the right types, then the sizes. Returns the rung, if it queued one."""
    if isinstance(chosen, Function):
        chosen.unit.run(chosen.prepare_as(operation.signature, arguments))
        return None
    if (observe := observer.get()) and chosen.is_traceable:
        traceable = traceable_rung(operation, chosen.name)
        observe(traceable.unit, traceable.prepare_as(operation.signature, arguments))
    elif observe:
        output.notice(
            f"The trace leaves out {chosen.name}, whose accesses the simulator cannot see. Name "
            'another rung to have it counted, as in kernel="tiled".'
        )
    if operation.run_on_host and not isinstance(arguments[0], DeviceView):
        operation.run_on_host(chosen, *arguments)
        return None
    rung = load_rung(operation, chosen.name, selection.backend())
    queue_call(*rung, NO_SHAPE, arguments)
    return rung


def _run_or_fall_back(
    operation: Operation, kernel: Kernel, chosen: Rung | Function, arguments: Sequence[Any]
) -> LoadedRung | None:
    """If the default's workspace does not fit, a rung that needs none takes over, for this call."""
    run_rung = operation.run or run
    try:
        return run_rung(operation, chosen, arguments)
    except CudaError as error:
        lean = kernel is None and operation.lean_rung and operation.lean_rung()
        if not lean or lean == chosen.name or error.code != OUT_OF_MEMORY:
            raise
    run_rung(operation, operation.rungs[lean], arguments)
    return None


def _on_host(operation: Operation, arrays: list[Any], kernel: Kernel, out: Any) -> Any:
    sizes, shape = operation.measure(*(array.shape for array in arrays))
    chosen = _choose(operation, kernel, sizes, shape, on_device=False)
    if isinstance(chosen, Rung):
        require_available(operation, chosen)
    if out is not None:
        check_out(out, shape, _type_of_out(operation, out))
    arrays = [dense(array, p.dtype) for array, p in zip(arrays, operation.operands, strict=True)]
    # A student's function may fail, and `out` must then be as it was.
    direct = out is not None and isinstance(chosen, Rung) and is_dense(out)
    direct = direct and out.dtype == operation.result.dtype
    direct = direct and not any(np.may_share_memory(out, array) for array in arrays)
    result = np.asarray(out) if direct else np.empty(shape, operation.result.dtype)
    if not all(array.size for array in arrays):
        result.fill(0)
    else:
        _run_or_fall_back(operation, kernel, chosen, [*arrays, result, *operation.numbers(sizes)])
    if out is None:
        return result if shape else result[()]  # a scalar, as from NumPy
    if not direct:
        out[...] = result
    return out


def _view_out(operation: Operation, out: Any, shape: Shape, inputs: list[DeviceView]) -> DeviceView:
    view = device_view(out, "out", writes=True)
    if view is None:
        raise TypeError(f"out must be a device array when the inputs are, not {type(out).__name__}")
    if view.dtype != (dtype := _type_of_out(operation, out)):
        raise TypeError(f"out must be {dtype}, not {view.dtype}")
    if view.shape != shape:
        raise ValueError(f"out has shape {view.shape}, and the result has shape {shape}")
    for other in inputs:
        same = (view.address, view.nbytes) == (other.address, other.nbytes)
        in_place = operation.in_place_is_safe and same
        if not in_place and view.overlaps(other):
            raise ValueError("out overlaps an input, which would be overwritten while it is read")
    return view


def _fill_with_zeros(view: DeviceView) -> None:
    if recording := capturing.get():
        keep_view(recording, view, writes=True)
    elif isinstance(view.stream, Allocation):
        view.stream.use_on_default_stream()
    device_library().fill_with_zeros(view.address, view.nbytes, working_stream([view]))


def _as_type(view: DeviceView, name: str, dtype: DType) -> DeviceView:
    if view.dtype == dtype:
        return view
    if type(view.owner) is DeviceArray and {name_of(view.dtype), name_of(dtype)} <= _CASTABLE:
        return cast(view, new_view(view.shape, dtype, [view]))
    return converted(view, name, dtype)


def _on_device(
    operation: Operation, views: list[DeviceView], kernel: Kernel, out: Any
) -> tuple[Any, LoadedRung | None]:
    backend = selection.backend()
    for index, parameter in enumerate(operation.operands):
        require_same_backend(views[index], parameter.name, backend)
        views[index] = _as_type(views[index], parameter.name, parameter.dtype)
    shapes = [view.shape for view in views]
    sizes, shape = operation.measure(*shapes)
    chosen = _choose(operation, kernel, sizes, shape, on_device=True)
    if out is None:
        result = new_view(shape, operation.result.dtype, views)
        out = result.owner
    else:
        result = _view_out(operation, out, shape, views)
        require_same_backend(result, "out", backend)
    if not all(map(all, shapes)):
        if all(shape):
            _fill_with_zeros(result)
        return out, None
    numbers = operation.numbers(sizes)
    if result.dtype == operation.result.dtype:
        return out, _run_or_fall_back(operation, kernel, chosen, [*views, result, *numbers])
    wide = new_view(shape, operation.result.dtype, views)
    _run_or_fall_back(operation, kernel, chosen, [*views, wide, *numbers])
    cast(wide, result)
    return out, None
