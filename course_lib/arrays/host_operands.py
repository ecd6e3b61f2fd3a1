"""Turns what NumPy users pass into the dense float32 arrays that the kernels take."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Float32Array = NDArray[np.float32]


def real_array(value: Any, name: str) -> NDArray[Any]:
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        raise TypeError(f"{name} has masked entries; fill them first with {name}.filled(0)")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is not a rectangular array: {error}") from None
    if array.dtype.kind == "c":
        raise TypeError(f"{name} is complex ({array.dtype}); the kernels take real numbers")
    if array.dtype.kind not in "biuf":
        raise TypeError(
            f"{name} must hold real numbers, not {array.dtype} (it is a {type(value).__name__})"
        )
    return array


def dense_float32(array: NDArray[Any]) -> Float32Array:
    flags = array.flags
    if array.dtype == np.float32 and flags.c_contiguous and flags.aligned:
        return array
    return np.array(array, np.float32, order="C")


def address_of(array: Float32Array) -> int:
    return int(array.__array_interface__["data"][0])


def check_out(out: Any, shape: tuple[int, ...]) -> None:
    if not isinstance(out, np.ndarray):
        raise TypeError(
            f"out must be a NumPy array when the inputs are on the host, not {type(out).__name__}"
        )
    if out.dtype != np.float32:
        raise TypeError(f"out must be float32, not {out.dtype}")
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, and the result has shape {shape}")
    if not out.flags.writeable:
        raise ValueError("out is read-only")


def run_on_host_arrays(
    operation: Callable[[int, int, int], None],
    a: NDArray[Any],
    b: NDArray[Any],
    out: Any,
    shape: tuple[int, ...],
) -> Float32Array:
    """Calls `operation` with the addresses of a, b and the result."""
    if out is not None:
        check_out(out, shape)
    a, b = dense_float32(a), dense_float32(b)
    direct = out is not None and out.flags.c_contiguous and out.flags.aligned
    direct = direct and not (np.may_share_memory(out, a) or np.may_share_memory(out, b))
    result: Float32Array = out if direct else np.empty(shape, np.float32)
    if a.size and b.size:
        operation(address_of(a), address_of(b), address_of(result))
    else:
        result.fill(0)
    if out is not None and not direct:
        out[...] = result
        result = out
    return result
