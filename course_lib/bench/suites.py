"""What `cuda-course bench` runs."""

from collections.abc import Iterator, Sequence

from course_lib.bench.contenders import DEFAULT, NUMPY
from course_lib.bench.data import KINDS, LAYOUTS, NORMAL
from course_lib.bench.decoding import benchmark_decoding
from course_lib.bench.ladder import compare, runs_on_cpu
from course_lib.bench.methods import BRIEF_SECONDS, SECONDS, CloseRace, Method
from course_lib.bench.peers import TORCH, optional_library, peers_of
from course_lib.bench.results import Benchmark
from course_lib.bench.round_trips import (
    HOST_SIZES,
    VECTOR_SIZES,
    benchmark_host,
    benchmark_vector_add,
)
from course_lib.bench.sixteen_bit import benchmark_sixteen_bits
from course_lib.bench.training_step import benchmark_steps
from course_lib.errors import did_you_mean
from course_lib.ladders.catalogue import find_operation, operation_names, operation_of
from course_lib.ladders.operation import Operation, Sizes
from course_lib.ladders.operations.matmul import OPERATION as MATMUL
from course_lib.toolchain import selection

# The suites `cpu`, `ladder` and `shapes` are parts of matmul's.
SUITES = (
    "cpu",
    "ladder",
    "shapes",
    "host",
    *(n for n in operation_names() if n != "matmul"),
    "16bit",
    "gpt",
    "llama",
)
_CPU_SIZES = (256, 512, 2048)
_LADDER_SIZES = (32, 256, 512, 1024, 2048, 4093, 4096, 8192)
# Few outputs and a long k, as in a network's layers with a small batch, or its weights' gradients.
SKINNY_SHAPES = (
    (1, 4096, 4096),
    (32, 4096, 4096),
    (4096, 1, 4096),
    (128, 768, 3072),
    (128, 128, 65536),
)
OTHER_SHAPES = (
    (768, 768, 768),
    (1024, 2304, 768),
    (4096, 4096, 64),
    (4096, 4096, 256),
    (32768, 512, 512),
)
DATA_SIZE = 4096
# Short, odd and very long rows, in 256 MB.
OTHER_ROWS = [
    (2**26 // cols, cols)
    for cols in (1, 3, 17, 100, 129, 1000, 1025, 4099, 16384, 50257, 2**18, 2**24)
]
_EARLY_RUNGS = list(MATMUL.rungs)[: list(MATMUL.rungs).index("pipelined")]
_CLOSE_RACE = (DEFAULT, "split_k", TORCH)
Names = Sequence[str] | None
Sides = Sequence[int] | None


def _seconds_in_the_ladder(name: str, sizes: Sizes) -> float:
    """To keep the whole run short, what is in no close race is timed briefly, or not at all."""
    if name in _EARLY_RUNGS:
        return BRIEF_SECONDS if sizes[0] <= 4096 else 0
    return SECONDS if sizes[0] >= (256 if name in _CLOSE_RACE else 2048) else BRIEF_SECONDS


def _beside_torch(
    title: str,
    names: Sequence[str],
    shapes: Sequence[Sizes],
    *,
    quick: bool = False,
    kinds: Sequence[str] = (NORMAL,),
) -> Benchmark:
    """Without PyTorch the baseline is cuBLAS, called as our own rungs are."""
    duration = _seconds_in_the_ladder if quick else lambda *_: SECONDS
    method = Method(duration, skips_slow_rungs=quick, evades_cache=True, on_tensors=True)
    lacks_torch = selection.backend() == "gpu" and optional_library("torch") is None
    names = list(dict.fromkeys([*names, "cublas" if lacks_torch else TORCH]))
    return compare(MATMUL, title, names, shapes, method, baseline=TORCH, kinds=kinds)


def _matmul_rungs(kernels: Names, sizes: Sides, *, on_cpu: bool) -> Iterator[Benchmark]:
    everything = kernels or [*MATMUL.rungs, NUMPY, DEFAULT, *peers_of(MATMUL)]
    names = [name for name in everything if runs_on_cpu(MATMUL, name) == on_cpu]
    shapes = list(map(MATMUL.as_sizes, sizes or (_CPU_SIZES if on_cpu else _LADDER_SIZES)))
    if names and on_cpu:
        yield compare(MATMUL, "CPU rungs", names, shapes, Method(skips_slow_rungs=not kernels))
    elif names:
        yield _beside_torch("GPU rungs", names, shapes, quick=not kernels)


def _matmul_shapes() -> Iterator[Benchmark]:
    skinny = [DEFAULT, "pipelined", "split_k", "cublas"]
    yield _beside_torch("Skinny matmuls, by m x n x k", skinny, SKINNY_SHAPES)
    yield _beside_torch("The default choice, by m x n x k", [DEFAULT], OTHER_SHAPES)
    title, shape = f"The default choice at {DATA_SIZE}, by data", MATMUL.as_sizes(DATA_SIZE)
    yield _beside_torch(title, [DEFAULT], [shape], kinds=[*KINDS, *LAYOUTS])


def _method_for(operation: Operation, *, is_whole_ladder: bool) -> Method:
    if operation.name == "hgemm":  # a rung that is timed briefly would escape the power limit
        return CloseRace(skips_slow_rungs=is_whole_ladder)
    # The default is one of the exact rungs, so these are in no close race.
    brief = [rung.name for rung in operation.rungs.values() if rung.exact and is_whole_ladder]
    return Method(lambda name, _: BRIEF_SECONDS if name in brief else SECONDS, is_whole_ladder)


def _rungs(operation: Operation, kernels: Names, sizes: Sides) -> Iterator[Benchmark]:
    contenders = [DEFAULT, *peers_of(operation)]
    method = _method_for(operation, is_whole_ladder=not kernels)
    shapes = list(map(operation.as_sizes, sizes or operation.timed_sizes))
    yield compare(
        operation, operation.title, kernels or [*operation.rungs, *contenders], shapes, method
    )
    if operation.name in ("softmax", "layer_norm") and not (kernels or sizes):
        title = f"{operation.title} on other rows"
        yield compare(operation, title, contenders, OTHER_ROWS, Method(lambda *_: BRIEF_SECONDS))


def _run_suite(suite: str, kernels: Names, sizes: Sides) -> Iterator[Benchmark]:
    if suite in {"cpu", "ladder"}:
        yield from _matmul_rungs(kernels, sizes, on_cpu=suite == "cpu")
    elif suite == "shapes":
        yield from _matmul_shapes()
    elif suite == "host":
        yield benchmark_host(sizes=sizes or HOST_SIZES, other_libraries=True)
    elif suite == "vector_add" and not kernels:
        yield benchmark_vector_add(sizes or VECTOR_SIZES, other_libraries=True)
    elif suite == "16bit":
        yield from benchmark_sixteen_bits()
    elif suite == "gpt":
        yield benchmark_steps()
    elif suite == "llama":
        yield benchmark_decoding()
    else:
        yield from _rungs(find_operation(suite), kernels, sizes)


def run_suites(
    suites: Sequence[str] | None, kernels: Sequence[str] | None, sizes: Sequence[int] | None
) -> list[Benchmark]:
    """`kernels` and `sizes` replace a suite's own. With no suite, the rungs' names choose it."""
    asked = suites or ([operation_of(kernels or ())] if kernels or sizes else SUITES)
    chosen = [part for suite in asked for part in (SUITES[:2] if suite == "matmul" else [suite])]
    prefixes = {"matmul" if suite in SUITES[:3] else suite for suite in chosen}
    kernels = [
        name.partition("/")[2] if name.partition("/")[0] in prefixes and "/" in name else name
        for name in kernels or ()
    ]
    if unknown := next((suite for suite in chosen if suite not in SUITES), None):
        raise ValueError(
            f"unknown suite {unknown!r}.{did_you_mean(unknown, SUITES)} The suites are: "
            f"{', '.join(SUITES)}."
        )
    return [result for suite in chosen for result in _run_suite(suite, kernels, sizes)]
