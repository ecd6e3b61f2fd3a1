"""An array in device memory, which CuPy and PyTorch can take without a copy."""

import math
import operator
from collections.abc import Callable, Iterable
from types import EllipsisType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from course_lib._native import dlpack_capsule
from course_lib.arrays.allocation import Allocation
from course_lib.arrays.dtypes import FLOAT32, DType, as_dtype, is_real
from course_lib.arrays.host_operands import address_of, as_float32, dense, host_array, real_array
from course_lib.arrays.libraries import DEFAULT_STREAM
from course_lib.arrays.recording import capturing, refuse_in_capture
from course_lib.errors import BackendError
from course_lib.toolchain.selection import Backend

_DLPACK_CUDA = (2, 0)
_DLPACK_TYPES = {"int": 0, "uint": 1, "float": 2, "bfloat": 4, "complex": 5, "bool": 6}


def _on_host(compare: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda array, other: compare(array.numpy(), other)


class _ComparedByValue:
    """A comparison copies the array to the host, and gives what NumPy does."""

    __eq__, __ne__ = _on_host(operator.eq), _on_host(operator.ne)
    __lt__, __le__ = _on_host(operator.lt), _on_host(operator.le)
    __gt__, __ge__ = _on_host(operator.gt), _on_host(operator.ge)
    __hash__ = object.__hash__


class DeviceArray(_ComparedByValue):
    """Dense and row-major. `to_device`, `zeros`, `empty` and calls on device arrays make one."""

    def __init__(
        self,
        shape: tuple[int, ...],
        stream: int = DEFAULT_STREAM,
        dtype: DType = FLOAT32,
        backend: Backend | None = None,
    ) -> None:
        """Allocates, in the order of `stream`. The contents are unset.

        A caller that already knows the back end gives it, since looking it up takes a microsecond.
        """
        self.shape, self.dtype = shape, dtype
        self.allocation = Allocation(math.prod(shape) * dtype.itemsize, stream, backend)
        self.address = self.allocation.address

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a DeviceArray with no dimensions has no length")
        return self.shape[0]

    def __bool__(self) -> bool:
        return bool(self.item())

    def item(self) -> Any:
        """The one element, as a Python number. It waits for the work on it."""
        if self.size != 1:
            raise TypeError(
                f"a DeviceArray of shape {self.shape} is not one number; copy it with .numpy()"
            )
        return self.numpy().item()

    def __float__(self) -> float:
        return float(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec else repr(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return to_device, (self.numpy(), self.dtype)

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype})"

    def _view(self, shape: tuple[int, ...], first_element: int = 0) -> "DeviceArray":
        view = object.__new__(DeviceArray)
        view.shape, view.dtype, view.allocation = shape, self.dtype, self.allocation
        view.address = self.address + first_element * self.dtype.itemsize
        return view

    def reshape(self, *shape: Any) -> "DeviceArray":
        """The same memory in another shape. As in NumPy, one side may be -1."""
        return self._view(np.broadcast_to(False, self.shape).reshape(*shape).shape)

    @property
    def T(self) -> "Transposed":  # noqa: N802
        """A matrix's transpose, as a view."""
        if self.ndim > 2:
            raise ValueError(f"T is for a matrix, not shape {self.shape}; mT transposes a stack's")
        return self.mT

    @property
    def mT(self) -> "Transposed":  # noqa: N802
        """A view with the last two axes swapped."""
        if self.ndim < 2:
            raise ValueError(f"a transpose needs two dimensions, and the shape is {self.shape}")
        return Transposed(self)

    def __getitem__(self, rows: int | slice | EllipsisType) -> "DeviceArray":
        """A view of one row, of neighbouring rows, or of everything."""
        if isinstance(rows, EllipsisType):
            return self._view(self.shape)
        if not (isinstance(rows, slice) or hasattr(type(rows), "__index__")):
            raise TypeError(
                "a DeviceArray takes one index or slice, along its first axis; for more, copy it "
                "with .numpy()"
            )
        row_size = math.prod(self.shape[1:])
        if isinstance(rows, slice):
            chosen = range(len(self))[rows]
            if chosen.step != 1:
                raise ValueError("a DeviceArray is dense, so a slice's step must be 1")
            return self._view((len(chosen), *self.shape[1:]), chosen.start * row_size)
        if not -len(self) <= operator.index(rows) < len(self):
            raise IndexError(f"index {rows} is outside an array of shape {self.shape}")
        return self._view(self.shape[1:], range(len(self))[rows] * row_size)

    def __setitem__(self, rows: int | slice | EllipsisType, values: Any) -> None:
        """Copies in another DeviceArray, or host values, which are broadcast as NumPy does."""
        target = self[rows]
        if isinstance(values, DeviceArray) and target._can_copy_from(values):
            target._copy_from(values)
            return
        given = dense(_host_values(values, "the value", self.dtype), self.dtype)
        try:
            spread = np.broadcast_to(given, target.shape)
        except ValueError:
            raise ValueError(
                f"values of shape {given.shape} cannot fill an array of shape {target.shape}"
            ) from None
        target._upload(dense(spread, self.dtype))

    def _can_copy_from(self, source: "DeviceArray") -> bool:
        alike = (source.shape, source.dtype) == (self.shape, self.dtype)
        apart = abs(source.address - self.address) >= self.nbytes > 0
        return alike and apart and source.allocation.library is self.allocation.library

    def _copy_from(self, source: "DeviceArray") -> None:
        """It waits only if another library may be using one of them, on a stream of its own."""
        to, library = self.allocation, self.allocation.library
        is_shared = (to.exported or source.allocation.exported) and not capturing.get()
        if is_shared:
            library.wait_for_device()
        source.allocation.use_on_default_stream()
        to.use_on_default_stream()
        library.copy_on_device(self.address, source.address, self.nbytes)
        to.may_be_unset |= source.allocation.may_be_unset
        if is_shared:
            self.wait()

    def _upload(self, values: NDArray[Any]) -> None:
        refuse_in_capture(
            "a copy from the host",
            "Make the device array before the capture, and fill it between replays.",
        )
        self.allocation.wait_for_all_users()
        self.allocation.library.upload(self.address, address_of(values), values.nbytes)

    def make_ready_for(self, stream: int) -> None:
        """Later work on `stream` waits for the work so far on this array."""
        self.allocation.make_ready_for(stream)

    def note_use(self, stream: int) -> None:
        self.allocation.note_use(stream)

    def wait(self) -> None:
        """Block until the work queued on this array is done."""
        self.allocation.wait()

    def numpy(self) -> NDArray[Any]:
        """A copy on the host."""
        refuse_in_capture(
            "a copy to the host", "Return the device array, and read it after a replay."
        )
        result = np.empty(self.shape, self.dtype)
        self.allocation.wait_for_all_users()
        self.allocation.library.download(address_of(result), self.address, result.nbytes)
        return result

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("a DeviceArray cannot become a NumPy array without a copy")
        return np.asarray(self.numpy(), dtype)

    def _export(self) -> None:
        refuse_in_capture(
            "another library's use of a DeviceArray", "Hand it over before or after the capture."
        )
        self.allocation.exported = True

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self.allocation.backend != "gpu":
            raise AttributeError(
                "an array in the simulator's memory has no __cuda_array_interface__"
            )
        self._export()
        self.wait()  # PyTorch ignores the interface's stream field
        return {
            "shape": self.shape,
            "typestr": self.dtype.str,
            "descr": self.dtype.descr,
            "data": (self.address if self.size else 0, False),
            "strides": None,
            "version": 3,
        }

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CUDA

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: Any = None,
        dl_device: Any = None,
        copy: bool | None = None,
    ) -> object:
        if copy or (dl_device is not None and tuple(dl_device) != _DLPACK_CUDA):
            raise BufferError("a DeviceArray exports only its own memory; use .numpy() for a copy")
        if (code := _DLPACK_TYPES.get(self.dtype.name.rstrip("0123456789"))) is None:
            raise BufferError(f"DLPack has no type for {self.dtype}")
        if self.allocation.backend != "gpu":
            raise BackendError(
                "This array is in the simulator's memory, which other libraries cannot use."
            )
        self._export()
        if stream != -1:  # the consumer's way of saying that it needs no ordering
            self.make_ready_for(stream or DEFAULT_STREAM)
        return dlpack_capsule(self, self.address, self.shape, code, 8 * self.dtype.itemsize)


class Transposed(_ComparedByValue):
    """A view that `matmul` reads where it lies. Anything else gets a copy, by way of the host."""

    def __init__(self, stored: DeviceArray) -> None:
        self.mT = stored
        *stack, rows, columns = stored.shape
        self.shape, self.dtype, self.ndim = (*stack, columns, rows), stored.dtype, stored.ndim

    @property
    def T(self) -> DeviceArray:  # noqa: N802
        return self.mT.T.mT  # which refuses a stack

    def __repr__(self) -> str:
        return f"{self.mT!r}.mT"

    def numpy(self) -> NDArray[Any]:
        """A copy on the host."""
        return self.mT.numpy().swapaxes(-1, -2)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.mT.__array__(dtype, copy).swapaxes(-1, -2)


def empty(shape: int | Iterable[int], dtype: Any = "float32") -> DeviceArray:
    """An array on the device whose contents are unset."""
    sides = tuple(shape) if isinstance(shape, Iterable) else (shape,)
    if not all(hasattr(type(side), "__index__") and side >= 0 for side in sides):
        raise ValueError(f"a shape is whole numbers from 0 up, not {shape!r}")
    sides, dtype = tuple(map(int, sides)), as_dtype(dtype)
    if math.prod(sides) * dtype.itemsize >= 1 << 63:
        raise ValueError(f"an array of shape {sides} is too large for any memory")
    return DeviceArray(sides, dtype=dtype)


def zeros(shape: int | Iterable[int], dtype: Any = "float32") -> DeviceArray:
    """An array of zeros on the device."""
    result = empty(shape, dtype)
    if result.nbytes:
        result.allocation.library.fill_with_zeros(result.address, result.nbytes, DEFAULT_STREAM)
    result.allocation.may_be_unset = False
    return result


def _host_values(values: Any, name: str, dtype: DType) -> NDArray[Any]:
    return (real_array if is_real(dtype) else host_array)(values, name)


def to_device(array: Any, dtype: Any = None) -> DeviceArray:
    """Copy a host array to the device, as `dtype` or else float32, to keep it there."""
    chosen = FLOAT32 if dtype is None else as_dtype(dtype)
    given = _host_values(array, "the array", chosen)
    values = as_float32(given) if dtype is None else dense(given, chosen)
    result = DeviceArray(values.shape, dtype=chosen)
    result._upload(values)
    result.allocation.may_be_unset = False
    return result
