"""Times rungs and students' functions on arrays that are already where they run."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import Any

from course_lib import output
from course_lib.bench import students
from course_lib.bench.contenders import DEFAULT, NUMPY, Race, time_on_cpu
from course_lib.bench.data import NORMAL, problem_with
from course_lib.bench.measurements import Counts, Measurement, recorded, shape_label
from course_lib.bench.methods import Method
from course_lib.bench.peers import COPY, Peer, peers_of, torch_peer
from course_lib.bench.results import Benchmark
from course_lib.bench.roofs import about_floor
from course_lib.ladders.calling import apply
from course_lib.ladders.catalogue import find_operation, operation_of
from course_lib.ladders.loading import traceable_rung, why_unavailable
from course_lib.ladders.operation import Operation, Sizes
from course_lib.ladders.problems import Problem, pose
from course_lib.launch.functions import Function
from course_lib.toolchain import selection

Contender = str | Function | Callable[..., Any]


def runs_on_cpu(operation: Operation, kernel: str) -> bool:
    if kernel in (NUMPY, *[DEFAULT] * bool(operation.rungs), *peers_of(operation)):
        return kernel == NUMPY
    return operation.find_rung(kernel).on_cpu


def fits(kernel: str, problem: Problem, *, skip_slow: bool) -> bool:
    if (rung := problem.operation.rungs.get(kernel)) is None:
        return True
    too_slow = skip_slow and max(problem.sizes) > (rung.max_timed_size or math.inf)
    return not too_slow and math.prod(problem.result_shape) <= (rung.max_outputs or math.inf)


def _check_on_simulator(operation: Operation, names: Sequence[str]) -> str:
    problem = pose(operation, operation.awkward_sizes[0])
    rungs = [operation.rungs[name] for name in names if name in operation.rungs]
    # A Hopper rung takes several seconds to build, which a table of recordings should not cost.
    checked = [
        rung for rung in rungs if not (rung.architecture or why_unavailable(operation, rung))
    ]
    for rung in checked:
        result = apply(operation, *problem.operands, kernel=rung.name)
        problem.error_of(rung.name, result, must_be_accurate=rung.exact)
    listed = ", ".join(rung.name for rung in checked)
    return f" Checked on the simulator at {shape_label(problem.sizes)}: {listed}." if listed else ""


def _count(
    operation: Operation, names: Sequence[str], yours: Mapping[str, Function]
) -> tuple[list[Counts], list[str]]:
    """The counts, and notes."""
    problem = pose(operation, operation.traced_sizes)
    rungs = {name for name, rung in operation.rungs.items() if rung.is_traceable and rung.exact}
    countable = [
        name
        for name in names
        if name in yours or name in rungs and fits(name, problem, skip_slow=False)
    ]
    found = {
        name: students.count_function(
            name, yours.get(name) or traceable_rung(operation, name), problem
        )
        for name in output.progress(countable, "Tracing")
    }
    notes = [
        f"{name} is not counted: it calls a library, whose accesses the simulator does not see."
        for name, counts in found.items()
        if counts is None
    ]
    return [counts for counts in found.values() if counts], notes


def compare(
    operation: Operation,
    title: str,
    names: Sequence[str],
    shapes: Sequence[Sizes],
    method: Method,
    *,
    baseline: str | None = None,
    kinds: Sequence[str] = (NORMAL,),
    given: Mapping[str, Function | Peer] | None = None,
) -> Benchmark:
    """Every benchmark of an operation's kernels. `given` has those names that the caller brings."""
    yours = {name: one for name, one in (given or {}).items() if isinstance(one, Function)}
    peers = peers_of(operation)
    peers |= {name: one for name, one in (given or {}).items() if isinstance(one, Peer)}
    on_gpu = [n for n in names if n in peers or not (n in yours or runs_on_cpu(operation, n))]
    for name, function in yours.items():
        students.require_right(name, function, operation, operation.awkward_sizes)
    rows: list[Measurement] = []
    counts: list[Counts] = []
    if selection.backend() == "gpu":
        reasons = {n: why_unavailable(operation, rung) for n, rung in operation.rungs.items()}
        reasons |= {name: peers[name].why_unavailable() for name in on_gpu if name in peers}
        skipped = {name for name in on_gpu if reasons.get(name)}
        notes = [f"{name} is left out: {reasons[name]}." for name in on_gpu if name in skipped]
    else:
        skipped = {*on_gpu, *yours}
        rows, notes = recorded(operation, "device", on_gpu, shapes, kinds)
        checked = _check_on_simulator(operation, on_gpu)
        if rows:
            notes.insert(0, f"There is no GPU here, so GPU figures are recorded ones.{checked}")
        if untimed := [name for name in names if name in skipped - {row.kernel for row in rows}]:
            notes.append(
                f"With no GPU here and no recording, there is no time for: {', '.join(untimed)}."
            )
        if COPY in untimed:
            notes.append(about_floor(pose(operation, shapes[-1])))
        if yours or (untimed and not rows):
            counts, uncounted = _count(operation, names, yours)
            notes += uncounted

    @lru_cache(maxsize=1)
    def set_up(shape: Sizes, kind: str) -> tuple[Problem, Race]:
        return (problem := problem_with(kind, operation, shape)), Race(problem, method)

    heats = method.heats([name for name in names if name not in skipped])
    for shape, kind, heat in output.progress(list(product(shapes, kinds, heats)), "Benchmarking"):
        problem, race = set_up(shape, kind)
        racing = []
        for name in heat:
            if name in yours:
                rows.append(students.time_function(name, yours[name], problem))
            elif not fits(name, problem, skip_slow=method.skips_slow_rungs):
                continue
            elif name not in on_gpu:
                rows.append(time_on_cpu(name, problem))
            elif method.includes(name, shape):
                racing.append(name)
        rows += race.time(racing, peers)
    rows.sort(key=lambda row: names.index(row.kernel))
    timed = {row.kernel for row in rows}
    baseline = next((name for name in (baseline, operation.baseline) if name in timed), NUMPY)
    return Benchmark(
        title,
        rows,
        baseline,
        notes=notes,
        yours=list(yours),
        counts=counts,
        asked=(operation, shapes[-1]),
    )


def _named(operation: Operation, kernels: Iterable[Any]) -> dict[str, Any]:
    """A student's function keeps its name, unless a rung or another function has it."""
    named: dict[str, Any] = {}
    for kernel in dict.fromkeys(kernels):
        if not callable(kernel):
            name = getattr(kernel, "name", kernel)
            is_text = isinstance(name, str)
            named[name.removeprefix(f"{operation.name}/") if is_text else name] = None
            continue
        is_cuda = isinstance(kernel, Function)
        name = kernel.name if is_cuda else getattr(kernel, "__name__", "function").strip("<>")
        taken = {NUMPY, DEFAULT, *operation.rungs, *peers_of(operation), *named}
        marks = ["", " (yours)", *(f" (yours, {n})" for n in range(2, len(taken) + 2))]
        free = next(name + mark for mark in marks if name + mark not in taken)
        named[free] = kernel if is_cuda else torch_peer(kernel)
    return named


def benchmark(
    kernels: Contender | Iterable[Contender] | None = None,
    sizes: int | Iterable[int | Sequence[int]] | None = None,
    operation: str | Operation | None = None,
) -> Benchmark:
    """Check and time rungs, and functions from `cl.compile`. A size is a side, or (m, n, k).

    `kernels` may also hold "numpy", "default", the operation's peers such as "copy", "cub" and
    "torch", and Python functions that take the inputs by name, as PyTorch's tensors.
    The operation is matmul, unless it is given or the rungs' names settle it.
    With no GPU, rungs' figures are recorded ones, and your functions are counted and not timed.
    """
    listed = [kernels] if isinstance(kernels, str) or callable(kernels) else list(kernels or ())
    ladder = find_operation(operation or operation_of(k for k in listed if isinstance(k, str)))
    sizes = ladder.timed_sizes if sizes is None else sizes
    shapes = [ladder.as_sizes(size) for size in (sizes if isinstance(sizes, Iterable) else [sizes])]
    if kernels is None:
        listed += [rung.name for rung in ladder.rungs.values() if rung.exact]
        listed += [name for name in peers_of(ladder) if name == ladder.baseline]
        listed += [NUMPY] * bool(ladder.numpy)
    if not (named := _named(ladder, listed)) or not shapes:
        raise ValueError("a benchmark needs at least one kernel and one size")
    given = {name: one for name, one in named.items() if one is not None}
    method = Method(skips_slow_rungs=kernels is None)
    return compare(ladder, ladder.title, list(named), shapes, method, given=given)
