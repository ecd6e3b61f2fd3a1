"""One view of a device array, whether it is ours, CuPy's, PyTorch's or another library's."""

import math
import sys
from typing import Any, NamedTuple

import numpy as np

from course_lib.arrays import tensors
from course_lib.arrays.allocation import Allocation
from course_lib.arrays.device_array import DeviceArray, Transposed, to_device
from course_lib.arrays.dtypes import DType, is_real, name_of
from course_lib.arrays.readers import READERS, read_interface, refuse_layout
from course_lib.arrays.recording import refuse_in_capture
from course_lib.errors import BackendError
from course_lib.toolchain import selection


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
            raise refuse_layout(name)
        refuse_in_capture(f"the copy that transposes {name}", "Only matmul reads such a view.")
        return device_view(to_device(value.numpy(), value.dtype), name)
    if read := READERS[type(value)]:
        if (memory := read(value, name, writes)) is None:
            return None
        shape = tuple(value.shape)
    elif found := read_interface(value, name, writes):
        memory, shape = found
    else:
        return None
    owner, address, dtype, stream = memory
    return DeviceView(owner, address, shape, dtype, stream)


def stored_transpose(value: Any) -> Any:
    """For a device array whose last two axes are swapped in memory, the dense one. Else None."""
    kind = type(value)
    if kind is DeviceArray or kind is np.ndarray:
        return None
    if kind is Transposed:
        return value.mT
    if (torch := sys.modules.get("torch")) is not None and isinstance(value, torch.Tensor):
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
    wanted = name_of(dtype)
    refuse_in_capture(f"the conversion of {name} to {wanted}", "Convert it before the capture.")
    owner = view.owner
    if isinstance(owner, DeviceArray):
        owner = to_device(owner.numpy(), dtype)
    elif tensors.is_tensor(owner):
        owner = owner.to(getattr(sys.modules["torch"], wanted))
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
