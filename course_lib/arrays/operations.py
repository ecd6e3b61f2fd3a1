"""matmul and vector_add."""

import math
from typing import Any

from course_lib.arrays.device_operands import DeviceView, device_view, run_on_device_arrays
from course_lib.arrays.host_operands import real_array, run_on_host_arrays
from course_lib.arrays.libraries import device_library
from course_lib.arrays.rungs import LoadedRung, default_rung, load_rung

MAX_ROW_LENGTH = 2**31 - 2**16  # kernels index along a row with an int, and step a tile past it


def _device_views(a: Any, b: Any) -> tuple[DeviceView, DeviceView] | None:
    view_a, view_b = device_view(a, "a"), device_view(b, "b")
    if view_a is not None and view_b is not None:
        return view_a, view_b
    if view_a is not None or view_b is not None:
        on_device, on_host = "ab" if view_b is None else "ba"
        raise TypeError(
            f"{on_device} is on the device and {on_host} is on the host; move it with "
            f"cl.to_device({on_host})"
        )
    return None


def _product_shape(a: tuple[int, ...], b: tuple[int, ...]) -> tuple[int, int, int]:
    if len(a) != 2 or len(b) != 2:
        name, shape = ("a", a) if len(a) != 2 else ("b", b)
        raise ValueError(
            f"{name} must have 2 dimensions, and it has {len(shape)}: its shape is {shape}"
        )
    if a[1] != b[0]:
        raise ValueError(
            f"shapes {a} and {b} do not match: a has {a[1]} columns and b has {b[0]} rows"
        )
    if max(b) > MAX_ROW_LENGTH:
        raise ValueError(
            f"b has shape {b}, and neither of its dimensions may exceed {MAX_ROW_LENGTH}"
        )
    return a[0], b[1], a[1]


def _choose_rung(kernel: str | None, m: int, n: int, k: int, *, on_device: bool) -> LoadedRung:
    loaded = load_rung(default_rung(m, n, k, on_device=on_device) if kernel is None else kernel)
    rung = loaded.rung
    if rung.max_outputs is not None and m * n > rung.max_outputs:
        raise ValueError(
            f"{rung.name} gives each output a thread of one block, and a block holds at most "
            f"{rung.max_outputs} "
            f"threads; a {m} x {n} result needs {m * n}. Use kernel='naive', which launches a grid."
        )
    if on_device and rung.needs == "cpu":
        raise ValueError(f"{rung.name} runs on the CPU, and these arrays are on the device")
    return loaded


def matmul(a: Any, b: Any, kernel: str | None = None, out: Any = None) -> Any:
    """The float32 product of two matrices, by the rung `kernel` or else the fastest one here.

    Host arrays of any real dtype and layout are converted to float32, and give a NumPy array.
    Device arrays give a DeviceArray, without waiting. With `out`, that is filled and returned.
    """
    if views := _device_views(a, b):
        m, n, k = _product_shape(views[0].shape, views[1].shape)
        _, library, rung = _choose_rung(kernel, m, n, k, on_device=True)
        return run_on_device_arrays(
            lambda a, b, c, stream: library.matmul_device(rung, a, b, c, m, n, k, stream),
            *views,
            out,
            (m, n),
        )
    a, b = real_array(a, "a"), real_array(b, "b")
    m, n, k = _product_shape(a.shape, b.shape)
    _, library, rung = _choose_rung(kernel, m, n, k, on_device=False)
    return run_on_host_arrays(
        lambda a, b, c: library.matmul_host(rung, a, b, c, m, n, k), a, b, out, (m, n)
    )


def _sum_size(a: tuple[int, ...], b: tuple[int, ...]) -> int:
    if a != b:
        raise ValueError(f"shapes {a} and {b} do not match; vector_add does not broadcast")
    return math.prod(a)


def vector_add(a: Any, b: Any, out: Any = None) -> Any:
    """a + b in float32, on the GPU or the simulator. Takes the same kinds of array as `matmul`."""
    library = device_library()
    if views := _device_views(a, b):
        count = _sum_size(views[0].shape, views[1].shape)
        return run_on_device_arrays(
            lambda a, b, c, stream: library.vector_add_device(a, b, c, count, stream),
            *views,
            out,
            views[0].shape,
            in_place_is_safe=True,
        )
    a, b = real_array(a, "a"), real_array(b, "b")
    count = _sum_size(a.shape, b.shape)
    return run_on_host_arrays(
        lambda a, b, c: library.vector_add_host(a, b, c, count), a, b, out, a.shape
    )
