"""A GPU's two speed limits: measured on the one here, or else recorded."""

from functools import cache

from course_lib.bench.contenders import Race
from course_lib.bench.measurements import Measurement, recorded
from course_lib.bench.methods import Method
from course_lib.bench.peers import COPY, COPY_PEER
from course_lib.ladders.catalogue import find_operation
from course_lib.ladders.loading import is_available
from course_lib.ladders.problems import Problem
from course_lib.toolchain import selection


@cache
def _roof(name: str, kernel: str, size: int, backend: selection.Backend) -> Measurement:
    operation = find_operation(name)
    sizes = operation.as_sizes(size)
    if backend != "gpu":
        return recorded(operation, "device", [kernel], [sizes])[0][0]
    return Race(Problem(operation, sizes), Method()).time([kernel], {COPY: COPY_PEER})[0]


def memory_roof() -> Measurement:
    """A device copy that is too large for the cache."""
    return _roof("cumsum", COPY, 1 << 26, selection.backend())


def arithmetic_roof() -> Measurement:
    """A large FP32 matmul, with no tensor cores."""
    backend = selection.backend()
    has_cublas = is_available(find_operation("matmul"), "cublas", backend)
    return _roof("matmul", "cublas" if has_cublas else "pipelined", 4096, backend)


def about_floor(problem: Problem) -> str:
    roof, size = memory_roof(), problem.least_bytes
    return (
        f"At {problem.operation.describe(problem.sizes)} it must read and write {size:,} bytes. "
        f"That takes {size / roof.rate / 1e3:.3g} µs at {roof.rate:,.0f} GB/s, the speed of a "
        f"large copy {roof.origin}."
    )
