"""What `cuda-course bench` runs."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from course_lib import output
from course_lib.bench.data import KINDS, LAYOUTS, NORMAL
from course_lib.bench.ladder import DEFAULT, NUMPY, fits, runs_on_cpu, time_rungs
from course_lib.bench.measurements import recorded_measurements
from course_lib.bench.patterns import PATTERNS, benchmark_pattern
from course_lib.bench.peers import optional_library
from course_lib.bench.results import Benchmark
from course_lib.bench.round_trips import (
    HOST_SIZES,
    VECTOR_SIZES,
    benchmark_host,
    benchmark_vector_add,
)
from course_lib.bench.sustained import (
    BRIEF_SECONDS,
    SECONDS,
    TORCH,
    TORCH_FP16,
    Workload,
)
from course_lib.bench.training_step import benchmark_steps
from course_lib.errors import did_you_mean
from course_lib.ladders.catalogue import find_operation
from course_lib.ladders.loading import why_unavailable
from course_lib.ladders.operation import Sizes
from course_lib.ladders.operations.matmul import OPERATION as MATMUL
from course_lib.ladders.problems import Problem
from course_lib.toolchain import selection

SUITES = ("cpu", "ladder", "shapes", "host", "vector_add", *PATTERNS, "gpt")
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
_NO_TORCH = "PyTorch is not installed, so the baseline is cuBLAS, called as our own rungs are."
_EARLY_RUNGS = list(MATMUL.rungs)[: list(MATMUL.rungs).index("pipelined")]
_CLOSE_RACE = (DEFAULT, "split_k", TORCH)


def _seconds_in_the_ladder(name: str, size: int) -> float:
    """To keep the whole run short, what is in no close race is timed briefly, or not at all."""
    if name in _EARLY_RUNGS:
        return BRIEF_SECONDS if size <= 4096 else 0
    return SECONDS if size >= (256 if name in _CLOSE_RACE else 2048) else BRIEF_SECONDS


def _time_on_gpu(
    title: str, names: Sequence[str], problems: Iterable[Problem], *, skip_slow: bool = False
) -> Benchmark:
    has_torch = optional_library("torch") is not None
    baseline, notes = (TORCH, []) if has_torch else ("cublas", [_NO_TORCH])
    names = [n for n in dict.fromkeys([*names, baseline]) if has_torch or not n.startswith(TORCH)]
    reasons = {n: why_unavailable(MATMUL, MATMUL.rungs[n]) for n in names if n in MATMUL.rungs}
    notes += [f"{name} is left out: {reason}." for name, reason in reasons.items() if reason]
    rows = []
    for problem in problems:
        workload = Workload(problem)
        chosen = [n for n in names if not reasons.get(n) and fits(n, problem, skip_slow=skip_slow)]
        for name in output.progress(chosen, "Benchmarking"):
            if seconds := _seconds_in_the_ladder(name, problem.sizes[0]) if skip_slow else SECONDS:
                rows.append(workload.time(name, seconds))
    return Benchmark(
        title, sorted(rows, key=lambda r: names.index(r.kernel)), baseline, notes=notes
    )


def _by_shape(
    title: str, names: Sequence[str], shapes: Sequence[Sizes], *, skip_slow: bool = False
) -> Benchmark:
    if selection.backend() != "gpu":
        ours = [name for name in names if not name.startswith(TORCH)]
        return time_rungs(MATMUL, title, ours, shapes, skip_slow=skip_slow)
    problems = (Problem(MATMUL, shape) for shape in shapes)
    return _time_on_gpu(title, names, problems, skip_slow=skip_slow)


def _problems_by_data() -> Iterator[Problem]:
    sizes, random = MATMUL.as_sizes(DATA_SIZE), np.random.default_rng(0)
    normal = MATMUL.inputs(random, *sizes)
    for name, make in KINDS.items():
        yield Problem(MATMUL, sizes, make(random, *normal), name)
    for name in LAYOUTS:
        yield Problem(MATMUL, sizes, normal, name)


def _by_data() -> Benchmark:
    title = f"The default choice at {DATA_SIZE}, by data"
    if selection.backend() == "gpu":
        return _time_on_gpu(title, [DEFAULT], _problems_by_data())
    rows = [row for row in recorded_measurements() if row.data != NORMAL]
    return Benchmark(title, rows, TORCH, notes=["There is no GPU here, so these are recorded."])


def _run_suite(
    suite: str, kernels: Sequence[str] | None, sizes: Sequence[int] | None
) -> Iterator[Benchmark]:
    if suite in {"cpu", "ladder"}:
        on_cpu = suite == "cpu"
        names = [
            n
            for n in kernels or [*MATMUL.rungs, NUMPY, DEFAULT]
            if runs_on_cpu(MATMUL, n) == on_cpu
        ]
        shapes = list(map(MATMUL.as_sizes, sizes or (_CPU_SIZES if on_cpu else _LADDER_SIZES)))
        if names and on_cpu:
            yield time_rungs(MATMUL, "CPU rungs", names, shapes, skip_slow=not kernels)
        elif names:
            names += [] if kernels else [TORCH, TORCH_FP16]
            yield _by_shape("GPU rungs", names, shapes, skip_slow=not kernels)
    elif suite == "shapes":
        skinny = [DEFAULT, "pipelined", "split_k", "cublas"]
        yield _by_shape("Skinny products, by m x n x k", skinny, SKINNY_SHAPES)
        yield _by_shape("The default choice, by m x n x k", [DEFAULT], OTHER_SHAPES)
        yield _by_data()
    elif suite == "host":
        yield benchmark_host(sizes=sizes or HOST_SIZES, other_libraries=True)
    elif suite == "vector_add":
        yield benchmark_vector_add(sizes or VECTOR_SIZES, other_libraries=True)
    elif suite == "gpt":
        yield benchmark_steps()
    else:
        yield from benchmark_pattern(find_operation(suite), kernels, sizes)


def run_suites(
    suites: Sequence[str] | None, kernels: Sequence[str] | None, sizes: Sequence[int] | None
) -> list[Benchmark]:
    """`kernels` and `sizes` replace a suite's own. Either implies the two suites of rungs."""
    chosen = suites or (SUITES[:2] if kernels or sizes else SUITES)
    if unknown := next((suite for suite in chosen if suite not in SUITES), None):
        raise ValueError(
            f"unknown suite {unknown!r}.{did_you_mean(unknown, SUITES)} The suites are: "
            f"{', '.join(SUITES)}."
        )
    return [result for suite in chosen for result in _run_suite(suite, kernels, sizes)]
