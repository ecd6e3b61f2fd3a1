"""The suites of the ladders after matmul: every rung, and the default beside its peers."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from course_lib.arrays.libraries import device_library
from course_lib.bench.ladder import DEFAULT, time_rungs
from course_lib.bench.peers import peers_of
from course_lib.bench.results import Benchmark
from course_lib.bench.sustained import BRIEF_SECONDS, SECONDS
from course_lib.ladders.catalogue import operation_names
from course_lib.ladders.operation import Operation
from course_lib.launch.timing import sustained_seconds

PATTERNS = tuple(name for name in operation_names() if name not in ("matmul", "vector_add"))
# Short, odd and very long rows, in 256 MB.
OTHER_ROWS = [
    (2**26 // cols, cols)
    for cols in (1, 3, 17, 100, 129, 1000, 1025, 4099, 16384, 50257, 2**18, 2**24)
]


def _seconds(brief: Collection[str], kernel: str, queue: Callable[[], object]) -> float:
    return sustained_seconds(device_library(), queue, BRIEF_SECONDS if kernel in brief else SECONDS)


def benchmark_pattern(
    operation: Operation, kernels: Sequence[str] | None, sizes: Sequence[int] | None
) -> Iterator[Benchmark]:
    contenders = [DEFAULT, *peers_of(operation)]
    # The default is one of the exact rungs, so these are in no close race.
    brief = [] if kernels else [rung.name for rung in operation.rungs.values() if rung.exact]
    yield time_rungs(
        operation,
        operation.title,
        kernels or [*operation.rungs, *contenders],
        list(map(operation.as_sizes, sizes or operation.timed_sizes)),
        skip_slow=not kernels,
        timer=partial(_seconds, brief),
    )
    if operation.size_names == ("rows", "cols") and not (kernels or sizes):
        title, timer = f"{operation.title} on other rows", partial(_seconds, contenders)
        yield time_rungs(operation, title, contenders, OTHER_ROWS, skip_slow=False, timer=timer)
