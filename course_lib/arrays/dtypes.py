"""NumPy's dtypes name every element type, with bfloat16 from ml_dtypes."""

from functools import cache
from typing import Any

import numpy as np

DType = np.dtype[Any]
FLOAT32 = np.dtype(np.float32)
SIXTEEN_BIT_NAMES = ("float16", "bfloat16")
# Unset memory holds this word, a NaN, on the simulator. The course puts it in outputs elsewhere.
POISON = 0x7FF5A5A5


def as_dtype(spelling: Any) -> DType:
    """From a name, a NumPy type or a PyTorch dtype, in this machine's byte order."""
    name = str(spelling).removeprefix("torch.")
    if name == "bfloat16":
        import ml_dtypes

        bfloat16: DType = np.dtype(ml_dtypes.bfloat16)
        return bfloat16
    dtype: DType = np.dtype(name if type(spelling).__module__ == "torch" else spelling)
    if dtype.hasobject or not (is_real(dtype) or dtype.kind == "c" or dtype.names):
        raise TypeError(f"a device array holds numbers, or structs of them, and not {dtype}")
    return dtype if is_native(dtype) else dtype.newbyteorder("=")


@cache
def name_of(dtype: DType) -> str:
    """NumPy works out a `name` each time, which takes as long as a kernel's launch."""
    return dtype.name


@cache
def dtype_of_tensor(torch_dtype: Any) -> DType:
    return as_dtype(torch_dtype)


def is_native(dtype: DType) -> bool:
    """NumPy's own `isnative` overlooks a field that is an array."""
    return dtype.isnative and (dtype.names is None or dtype == dtype.newbyteorder("="))


def is_real(dtype: DType) -> bool:
    return dtype.kind in "biuf" or name_of(dtype) == "bfloat16"


def sixteen_bit_type(array: Any) -> DType | None:
    """The type of any library's array, if it is float16 or bfloat16."""
    dtype = getattr(array, "dtype", None)
    return _if_sixteen_bit(dtype) if getattr(dtype, "itemsize", 0) == 2 else None


@cache
def _if_sixteen_bit(dtype: Any) -> DType | None:
    name = getattr(dtype, "name", None) or str(dtype).removeprefix("torch.")
    return as_dtype(name) if name in SIXTEEN_BIT_NAMES else None


def poisoned(shape: tuple[int, ...], dtype: DType) -> Any:
    count = int(np.prod(shape))
    words = np.full(count * dtype.itemsize // 4 + 1, POISON, np.uint32)
    return words.view(np.uint8)[: count * dtype.itemsize].view(dtype).reshape(shape)
