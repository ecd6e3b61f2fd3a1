"""Uses CuPy, PyTorch and our own device arrays in place, on the streams that they are on."""

import math
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from course_lib._native import Event
from course_lib.arrays.device_array import DEFAULT_STREAM, DeviceArray
from course_lib.arrays.libraries import device_library
from course_lib.errors import BackendError
from course_lib.toolchain import selection

_LEGACY_STREAM = 1


class DeviceView(NamedTuple):
    """Dense float32 memory on the device."""

    owner: Any
    address: int
    shape: tuple[int, ...]
    stream: int | None  # None for our own arrays, which remember their last use


def device_view(value: Any, name: str) -> DeviceView | None:
    """None for a host array. Other layouts and dtypes are converted by their own library."""
    if isinstance(value, np.ndarray | list):
        return None
    if isinstance(value, DeviceArray):
        return DeviceView(value, value.address, value.shape, None)
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        view = _view_tensor(torch, value, name) if value.is_cuda else None
    else:
        interface = getattr(value, "__cuda_array_interface__", None)
        view = None if interface is None else _view_interface(value, interface, name)
    if view is not None and selection.backend() != "gpu":
        raise BackendError(
            f"{name} is on a GPU, but the course is on the simulator: {selection.choice().reason}."
        )
    return view


def _require_convertible(
    name: str, *, is_complex: bool, is_float32: bool, can_convert: bool = True
) -> None:
    if is_complex:
        raise TypeError(f"{name} is complex; the kernels take real numbers")
    if name == "out" or not can_convert:
        raise (
            ValueError(f"{name} must be C-contiguous")
            if is_float32
            else TypeError(f"{name} must be float32")
        )


def _view_tensor(torch: Any, tensor: Any, name: str) -> DeviceView:
    if tensor.requires_grad:
        raise ValueError(
            f"{name} requires gradients, which these kernels do not record; pass {name}.detach()"
        )
    if tensor.dtype is not torch.float32 or not tensor.is_contiguous():
        _require_convertible(
            name, is_complex=tensor.is_complex(), is_float32=tensor.dtype is torch.float32
        )
        tensor = tensor.float().contiguous()
    # PyTorch's __cuda_array_interface__ is slow, and leaves the stream out.
    return DeviceView(
        tensor, tensor.data_ptr(), tuple(tensor.shape), torch.cuda.current_stream(0).cuda_stream
    )


def _view_interface(value: Any, interface: dict[str, Any], name: str) -> DeviceView:
    shape, strides, typestr = (
        tuple(interface["shape"]),
        interface.get("strides"),
        interface["typestr"],
    )
    dense = strides is None or all(
        size <= 1 or stride == 4 * math.prod(shape[axis + 1 :])
        for axis, (size, stride) in enumerate(zip(shape, strides, strict=True))
    )
    if typestr != "<f4" or not dense:
        _require_convertible(
            name,
            is_complex=typestr[1] == "c",
            is_float32=typestr == "<f4",
            can_convert=hasattr(value, "astype"),
        )
        value = value.astype(np.float32, order="C")
        interface = value.__cuda_array_interface__
    address, read_only = interface["data"]
    if read_only and name == "out":
        raise ValueError("out is read-only")
    stream = interface.get("stream") or DEFAULT_STREAM
    return DeviceView(value, address, shape, DEFAULT_STREAM if stream == _LEGACY_STREAM else stream)


def _overlap(first: DeviceView, second: DeviceView) -> bool:
    lower, upper = (first, second) if first.address <= second.address else (second, first)
    return upper.address < lower.address + 4 * math.prod(lower.shape) and 0 not in upper.shape


def _view_out(
    out: Any, shape: tuple[int, ...], inputs: list[DeviceView], *, in_place_is_safe: bool
) -> DeviceView:
    view = device_view(out, "out")
    if view is None:
        raise TypeError(f"out must be a device array when the inputs are, not {type(out).__name__}")
    if view.shape != shape:
        raise ValueError(f"out has shape {view.shape}, and the result has shape {shape}")
    for other in inputs:
        if _overlap(view, other) and not (in_place_is_safe and view.address == other.address):
            raise ValueError("out overlaps an input, which would be overwritten while it is read")
    return view


def run_on_device_arrays(
    operation: Callable[[int, int, int, int], None],
    a: DeviceView,
    b: DeviceView,
    out: Any,
    shape: tuple[int, ...],
    *,
    in_place_is_safe: bool = False,
) -> Any:
    """Queues `operation(a, b, result, stream)` between the operands' earlier and later work."""
    views = [a, b]
    if out is not None:
        views.append(_view_out(out, shape, views, in_place_is_safe=in_place_is_safe))
    others = {view.stream for view in views if view.stream is not None}
    stream = others.pop() if others else DEFAULT_STREAM
    if out is None:
        out = DeviceArray(shape, stream)
        views.append(DeviceView(out, out.address, shape, None))
    ours = [view.owner for view in views if view.stream is None]

    for other in others:
        Event(device_library(), other).hold_back(stream)
    for array in ours:
        array.make_ready_for(stream)
    if 0 not in shape:
        operation(a.address, b.address, views[2].address, stream)
    for array in ours:
        array.note_use(stream)
    for other in others:
        Event(device_library(), stream).hold_back(other)
    return out
