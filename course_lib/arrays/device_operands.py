"""Finds the memory of CuPy's, PyTorch's and our own device arrays, and the stream it is used on."""

import math
import sys
from typing import Any, NamedTuple

import numpy as np

from course_lib.arrays import tensors
from course_lib.arrays.allocation import Allocation
from course_lib.arrays.device_array import DeviceArray, Transposed, to_device
from course_lib.arrays.dtypes import DType, dtype_of_tensor, is_real
from course_lib.arrays.libraries import DEFAULT_STREAM, device_library
from course_lib.errors import BackendError
from course_lib.toolchain import selection

_LEGACY_STREAM = 1


class DeviceView(NamedTuple):
    """Dense memory on the device."""

    owner: Any
    address: int
    shape: tuple[int, ...]
    dtype: DType
    stream: int | Allocation  # our own memory remembers its last use

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def overlaps(self, other: "DeviceView") -> bool:
        lower, upper = (self, other) if self.address <= other.address else (other, self)
        return upper.address < lower.address + lower.nbytes and 0 not in upper.shape


def device_view(value: Any, name: str, *, writes: bool = False) -> DeviceView | None:
    """None for a host array. One that is only read is made dense by its own library."""
    if isinstance(value, DeviceArray):
        return DeviceView(value, value.address, value.shape, value.dtype, value.allocation)
    if isinstance(value, np.ndarray):
        return None
    if isinstance(value, Transposed):
        if writes:
            raise _refuse_layout(name)
        return device_view(to_device(value.numpy(), value.dtype), name)
    if tensors.is_tensor(value):
        return _view_tensor(value, name, writes) if value.is_cuda else None
    if (cupy := sys.modules.get("cupy")) is not None and isinstance(value, cupy.ndarray):
        return _view_cupy(cupy, value, name, writes)
    interface = getattr(value, "__cuda_array_interface__", None)
    return None if interface is None else _view_interface(value, interface, name, writes)


def stored_transpose(value: Any) -> Any:
    """For a device array whose last two axes are swapped in memory, the dense one. Else None."""
    kind = type(value)
    if kind is DeviceArray or kind is np.ndarray:
        return None
    if kind is Transposed:
        return value.mT
    if tensors.is_tensor(value):
        if value.is_contiguous() or not value.is_cuda or value.ndim < 2:
            return None
        return stored if (stored := value.mT).is_contiguous() else None
    if (cupy := sys.modules.get("cupy")) is not None and isinstance(value, cupy.ndarray):
        if value.flags.c_contiguous or value.ndim < 2:
            return None
        return stored if (stored := value.swapaxes(-1, -2)).flags.c_contiguous else None
    return None


def converted(view: DeviceView, name: str, dtype: DType) -> DeviceView:
    if not is_real(view.dtype):
        kind = "complex" if view.dtype.kind == "c" else view.dtype
        raise TypeError(f"{name} is {kind}; the kernels take real numbers")
    # Whether each value fits could be known only by waiting, and a cast would wrap round.
    if dtype.kind in "biu" and not np.can_cast(view.dtype, dtype):
        raise TypeError(
            f"{name} is {view.dtype}, and not every such value fits in {dtype}; convert it first, "
            f'or move it with cl.to_device({name}, "{dtype}")'
        )
    owner = view.owner
    if isinstance(owner, DeviceArray):
        owner = to_device(owner.numpy(), dtype)
    elif tensors.is_tensor(owner):
        owner = owner.to(getattr(sys.modules["torch"], dtype.name))
    elif hasattr(owner, "astype"):
        owner = owner.astype(dtype, order="C")
    else:
        raise TypeError(f"{name} must be {dtype}, not {view.dtype}")
    result = device_view(owner, name)
    assert result is not None
    return result


def require_same_backend(view: DeviceView, name: str, backend: selection.Backend) -> None:
    held_by = view.stream.backend if isinstance(view.stream, Allocation) else "gpu"
    if held_by == backend:
        return
    if held_by == "gpu":
        raise BackendError(
            f"{name} is on a GPU, but the course is on the simulator: {selection.choice().reason}."
        )
    raise BackendError(f"{name} is in the simulator's memory, and this code runs on the GPU.")


def _refuse_layout(name: str) -> ValueError:
    return ValueError(f"{name} must be C-contiguous, since it is written on the device")


def _refuse_device(name: str, index: int) -> ValueError:
    return ValueError(f"{name} is on GPU {index}, and the course uses only the first")


def _view_tensor(tensor: Any, name: str, writes: bool) -> DeviceView:
    if index := tensor.get_device():
        raise _refuse_device(name, index)
    if not tensor.is_contiguous():
        if writes:
            raise _refuse_layout(name)
        tensor = tensor.contiguous()
    tensor = tensors.plain_tensor(tensor, name, writes=writes)
    # PyTorch's __cuda_array_interface__ leaves the stream out, and its public way to ask is slow.
    stream = sys.modules["torch"]._C._cuda_getCurrentRawStream(0)
    return DeviceView(
        tensor, tensor.data_ptr(), tuple(tensor.shape), dtype_of_tensor(tensor.dtype), stream
    )


def _view_cupy(cupy: Any, array: Any, name: str, writes: bool) -> DeviceView:
    if not array.flags.c_contiguous:
        if writes:
            raise _refuse_layout(name)
        array = array.copy(order="C")
    memory = array.data
    if memory.device_id > 0:
        raise _refuse_device(name, memory.device_id)
    stream = cupy.cuda.get_current_stream().ptr
    return DeviceView(array, memory.ptr, array.shape, array.dtype, stream)


def _view_interface(value: Any, interface: dict[str, Any], name: str, writes: bool) -> DeviceView:
    shape, strides = tuple(interface["shape"]), interface.get("strides")
    dtype = np.dtype(interface["typestr"])
    address, read_only = interface["data"]
    if writes and read_only:
        raise ValueError(f"{name} is read-only")
    if strides is not None and any(
        size > 1 and stride != dtype.itemsize * math.prod(shape[axis + 1 :])
        for axis, (size, stride) in enumerate(zip(shape, strides, strict=True))
    ):
        if writes or not hasattr(value, "astype"):
            raise ValueError(f"{name} must be C-contiguous")
        value = value.astype(dtype, order="C")
        return _view_interface(value, value.__cuda_array_interface__, name, writes)
    if address and selection.backend() == "gpu":
        device_library().require_device_memory(address)
    stream = interface.get("stream") or DEFAULT_STREAM
    return DeviceView(
        value, address, shape, dtype, DEFAULT_STREAM if stream == _LEGACY_STREAM else stream
    )
