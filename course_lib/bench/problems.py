"""Inputs to time a product on, and the labels that say where a time came from."""

import contextlib
import datetime
import platform
import re
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from course_lib.arrays.accuracy import error_ratio
from course_lib.arrays.device_array import DeviceArray, to_device
from course_lib.arrays.libraries import cpu_library
from course_lib.bench.results import Measurement, Shape
from course_lib.errors import CourseError
from course_lib.toolchain import selection

_CHECKED_ROWS = 64


class Product:
    """Normal random operands. Results are checked on the first, the last and some other rows."""

    def __init__(self, shape: Shape) -> None:
        m, n, k = self.shape = shape
        random = np.random.default_rng(0)
        self.a = random.standard_normal((m, k), np.float32)
        self.b = random.standard_normal((k, n), np.float32)
        self._rows = np.unique(np.linspace(0, m - 1, _CHECKED_ROWS).astype(int))

    @cached_property
    def on_device(self) -> tuple[DeviceArray, DeviceArray]:
        return to_device(self.a), to_device(self.b)

    def poisoned_output(self) -> Any:
        return np.full(self.shape[:2], np.nan, np.float32)

    def error_of(self, kernel: str, c: Any, *, must_be_accurate: bool = True) -> float:
        sample, a, b = (
            np.asarray(c)[self._rows],
            self.a[self._rows].astype(np.float64),
            self.b.astype(np.float64),
        )
        # One thread, because BLAS's idle threads spin for a while and would slow the next timing.
        with threadpool_limits(1):
            if must_be_accurate and (ratio := error_ratio(sample, a, b)) > 1:
                raise CourseError(
                    f"{kernel} is wrong at {self.shape}: its error is {ratio:.3g} times the bound."
                )
            reference = a @ b
            return float(np.linalg.norm(sample - reference) / np.linalg.norm(reference))


@cache
def _cpu_name() -> str:
    model = None
    with contextlib.suppress(OSError):
        model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{model[1] if model else platform.machine()} ({cpu_library().thread_count()} threads)"


def measurement(
    suite: str,
    kernel: str,
    shape: Shape,
    seconds: float,
    *,
    on_gpu: bool,
    error: float | None = None,
) -> Measurement:
    gpu = selection.active_gpu() if on_gpu else None
    return Measurement(
        suite,
        kernel,
        shape,
        seconds,
        gpu.name if gpu else _cpu_name(),
        str(datetime.date.today()),
        error,
    )
