"""A float32 array in device memory, which CuPy and PyTorch can take without a copy."""

import contextlib
import math
from typing import Any

import numpy as np

from course_lib._native import Event, dlpack_capsule
from course_lib.arrays.host_operands import Float32Array, address_of, dense_float32, real_array
from course_lib.arrays.libraries import device_library
from course_lib.errors import BackendError, CudaError
from course_lib.toolchain import selection

DEFAULT_STREAM = 0
_DLPACK_CUDA = (2, 0)


class DeviceArray:
    """What `to_device` returns, and `matmul` and `vector_add` on device arrays."""

    dtype = np.dtype(np.float32)
    address = 0

    def __init__(self, shape: tuple[int, ...], stream: int = DEFAULT_STREAM) -> None:
        """Allocates, in the order of `stream`. The contents are unset."""
        self.shape = shape
        self._library = device_library()
        self._exported = False
        # Its last use. None means on the default stream, which needs no event to be found again.
        self._last_use: Event | None = None
        self.address = self._library.allocate(4 * math.prod(shape), stream)
        self.note_use(stream)

    def __del__(self) -> None:
        if self.address:
            with contextlib.suppress(CudaError):  # a failed device has nothing left to free
                if self._exported:
                    self._library.wait_for_device()  # another library may use it on any stream
                self.make_ready_for(DEFAULT_STREAM)
                self._library.free(self.address, DEFAULT_STREAM)

    def __reduce__(self) -> tuple[Any, ...]:
        return to_device, (self.numpy(),)

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype=float32)"

    def make_ready_for(self, stream: int) -> None:
        """Later work on `stream` waits for the work so far on this array."""
        if self._last_use is not None or stream != DEFAULT_STREAM:
            self._finished().hold_back(stream)

    def note_use(self, stream: int) -> None:
        self._last_use = None if stream == DEFAULT_STREAM else Event(self._library, stream)

    def wait(self) -> None:
        """Block until the work queued on this array is done."""
        self._finished().wait()

    def _finished(self) -> Event:
        return self._last_use or Event(self._library, DEFAULT_STREAM)

    def numpy(self) -> Float32Array:
        """A copy on the host."""
        result = np.empty(self.shape, np.float32)
        self._library.wait_for_device() if self._exported else self.wait()
        self._library.download(address_of(result), self.address, result.nbytes)
        return result

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("a DeviceArray cannot become a NumPy array without a copy")
        return np.asarray(self.numpy(), dtype)

    def _export(self) -> None:
        if selection.backend() != "gpu":
            raise BackendError(
                "This array is in the simulator's memory, which other libraries cannot use."
            )
        self._exported = True

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if selection.backend() != "gpu":
            raise AttributeError(
                "an array in the simulator's memory has no __cuda_array_interface__"
            )
        self._export()
        self.wait()  # PyTorch ignores the interface's stream field
        return {
            "shape": self.shape,
            "typestr": "<f4",
            "data": (self.address, False),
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
        self._export()
        if stream != -1:  # the consumer's way of saying that it needs no ordering
            self.make_ready_for(stream or DEFAULT_STREAM)
        return dlpack_capsule(self, self.address, self.shape)


def to_device(array: Any) -> DeviceArray:
    """Copy a host array to the device as float32, to keep it there between calls."""
    dense = dense_float32(real_array(array, "the array"))
    result = DeviceArray(dense.shape)
    result.wait()
    device_library().upload(result.address, address_of(dense), dense.nbytes)
    return result
