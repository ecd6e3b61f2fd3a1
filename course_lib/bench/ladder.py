"""Times rungs and students' functions on arrays that are already where they run."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from threadpoolctl import threadpool_limits

from course_lib import output
from course_lib.arrays.device_array import to_device
from course_lib.arrays.libraries import device_library
from course_lib.bench import peers, students
from course_lib.bench.measurements import Counts, Measurement, recorded, shape_label
from course_lib.bench.origins import measurement
from course_lib.bench.results import Benchmark
from course_lib.bench.timing import blas_seconds, wall_seconds
from course_lib.errors import CourseError
from course_lib.ladders.calling import apply
from course_lib.ladders.catalogue import find_operation
from course_lib.ladders.loading import traceable_rung, why_unavailable
from course_lib.ladders.operation import Operation, Sizes
from course_lib.ladders.operations.matmul import cpu_thread_count
from course_lib.ladders.problems import Problem
from course_lib.launch.functions import Function
from course_lib.launch.timing import device_seconds
from course_lib.toolchain import selection

NUMPY, DEFAULT = "numpy", "default"
_NOT_THE_SAME_OPERATION = 1e-2  # an error that no rounding explains

Timer = Callable[[str, Callable[[], object]], float]  # from a kernel's name, and what queues it


def _briefly(kernel: str, queue: Callable[[], object]) -> float:
    return device_seconds(device_library(), queue)


def runs_on_cpu(operation: Operation, kernel: str) -> bool:
    if kernel in (NUMPY, DEFAULT, *peers.peers_of(operation)):
        return kernel == NUMPY
    return operation.find_rung(kernel).on_cpu


def _why_left_out(operation: Operation, kernel: str) -> str:
    rung = operation.rungs.get(kernel)
    return why_unavailable(operation, rung) if rung else peers.why_unavailable(kernel)


def fits(kernel: str, problem: Problem, *, skip_slow: bool) -> bool:
    if (rung := problem.operation.rungs.get(kernel)) is None:
        return True
    too_slow = skip_slow and max(problem.sizes) > (rung.max_timed_size or math.inf)
    return not too_slow and math.prod(problem.result_shape) <= (rung.max_outputs or math.inf)


def _time_on_cpu(kernel: str, problem: Problem) -> Measurement:
    operation, out = problem.operation, problem.poisoned_output()
    if kernel != NUMPY:
        seconds = wall_seconds(partial(apply, operation, *problem.operands, kernel=kernel, out=out))
    elif operation.numpy:
        with threadpool_limits(cpu_thread_count()):
            seconds = blas_seconds(partial(operation.numpy, *problem.operands, out=out))
    else:
        raise ValueError(f"{operation.name} has no NumPy version to time")
    error = problem.error_of(kernel, out)
    return measurement("cpu", kernel, problem, seconds, on_gpu=False, error=error)


def _time_peer(name: str, problem: Problem, timer: Timer) -> Measurement:
    """A peer need not keep our accuracy rule."""
    peer = peers.prepare(name, problem)
    seconds = timer(name, peer.queue)
    error = problem.error_of(name, peer.result(), must_be_accurate=False) if peer.result else None
    if error is not None and not error < _NOT_THE_SAME_OPERATION:
        sizes = problem.operation.describe(problem.sizes)
        raise CourseError(f"{name} is wrong at {sizes}: its relative error is {error:.2g}.")
    return measurement("device", name, problem, seconds, on_gpu=True, error=error)


def _time_on_gpu(kernel: str, problem: Problem, timer: Timer) -> Measurement:
    operation, rung = problem.operation, problem.operation.rungs.get(kernel)
    if kernel in peers.peers_of(operation):
        return _time_peer(kernel, problem, timer)
    taken = problem.as_taken_by(kernel)
    out = to_device(taken.poisoned_output(), taken.operation.result.dtype)
    run = partial(apply, operation, *taken.on_device, kernel=rung and kernel, out=out)
    seconds = timer(kernel, run)
    error = problem.error_of(kernel, out, must_be_accurate=rung is None or rung.exact)
    return measurement("device", kernel, problem, seconds, on_gpu=True, error=error)


def _check_on_simulator(operation: Operation, names: Sequence[str]) -> str:
    problem = Problem(operation, operation.awkward_sizes[0])
    rungs = [operation.rungs[name] for name in names if name in operation.rungs]
    checked = [rung for rung in rungs if not why_unavailable(operation, rung)]
    for rung in checked:
        result = apply(operation, *problem.operands, kernel=rung.name)
        problem.error_of(rung.name, result, must_be_accurate=rung.exact)
    listed = ", ".join(rung.name for rung in checked)
    return f" Checked on the simulator at {shape_label(problem.sizes)}: {listed}." if listed else ""


def _count(
    operation: Operation, names: Sequence[str], yours: Mapping[str, Function]
) -> tuple[list[Counts], list[str]]:
    """The counts, and notes."""
    problem = Problem(operation, operation.traced_sizes)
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


def time_rungs(
    operation: Operation,
    title: str,
    names: Sequence[str],
    shapes: Sequence[Sizes],
    *,
    skip_slow: bool,
    yours: Mapping[str, Function] | None = None,
    timer: Timer = _briefly,
) -> Benchmark:
    """`names` includes those in `yours`."""
    yours = yours or {}
    on_gpu = [name for name in names if name not in yours and not runs_on_cpu(operation, name)]
    for name, function in yours.items():
        students.require_right(name, function, operation, operation.awkward_sizes)
    rows: list[Measurement] = []
    notes: list[str] = []
    counts: list[Counts] = []
    if selection.backend() == "gpu":
        reasons = {name: _why_left_out(operation, name) for name in on_gpu}
        skipped = {name for name, reason in reasons.items() if reason}
        notes = [f"{name} is left out: {reasons[name]}." for name in on_gpu if name in skipped]
    else:
        skipped = {*on_gpu, *yours}
        rows, notes = recorded(operation, "device", on_gpu, shapes)
        checked = _check_on_simulator(operation, on_gpu)
        if rows:
            notes.insert(0, f"There is no GPU here, so GPU figures are recorded ones.{checked}")
        if untimed := [name for name in names if name in skipped - {row.kernel for row in rows}]:
            notes.append(
                f"With no GPU here and no recording, there is no time for: {', '.join(untimed)}."
            )
        if yours or (untimed and not rows):
            counts, uncounted = _count(operation, names, yours)
            notes += uncounted

    problem_for = lru_cache(maxsize=1)(partial(Problem, operation))
    jobs = [(name, shape) for shape in shapes for name in names if name not in skipped]
    for name, shape in output.progress(jobs, "Benchmarking"):
        problem = problem_for(shape)
        if name in yours:
            rows.append(students.time_function(name, yours[name], problem))
        elif not fits(name, problem, skip_slow=skip_slow):
            continue
        elif name in on_gpu:
            rows.append(_time_on_gpu(name, problem, timer))
        else:
            rows.append(_time_on_cpu(name, problem))
    rows.sort(key=lambda row: names.index(row.kernel))
    baseline = operation.baseline if operation.baseline in names else NUMPY
    return Benchmark(title, rows, baseline, notes=notes, yours=list(yours), counts=counts)


def _named(operation: Operation, kernels: Iterable[Any]) -> dict[str, Any]:
    """A student's function keeps its name, unless a rung or another function has it."""
    named: dict[str, Any] = {}
    for kernel in kernels:
        if not isinstance(kernel, Function):
            named[getattr(kernel, "name", kernel)] = None
        elif kernel not in named.values():
            taken = {NUMPY, DEFAULT, *operation.rungs, *peers.peers_of(operation), *named}
            marks = ["", " (yours)", *(f" (yours, {n})" for n in range(2, len(taken) + 2))]
            named[next(kernel.name + m for m in marks if kernel.name + m not in taken)] = kernel
    return named


def benchmark(
    kernels: str | Function | Iterable[str | Function] | None = None,
    sizes: int | Iterable[int | Sequence[int]] | None = None,
    operation: str | Operation = "matmul",
) -> Benchmark:
    """Check and time rungs, and functions from `cl.compile`. A size is a side, or (m, n, k).

    Besides the rungs, `kernels` may name "numpy", "default", and the inexact "mma", "cublas_tf32"
    and "cublas_fp16". Where the operation has them, its peers are "copy", "cub" and "torch".
    With no GPU, rungs' figures are recorded ones, and your functions are counted and not timed.
    """
    ladder = find_operation(operation)
    sizes = ladder.timed_sizes if sizes is None else sizes
    shapes = [ladder.as_sizes(size) for size in (sizes if isinstance(sizes, Iterable) else [sizes])]
    if kernels is None:
        everything = [rung.name for rung in ladder.rungs.values() if rung.exact]
        everything += [name for name in peers.peers_of(ladder) if name == ladder.baseline]
        named = _named(ladder, everything + ([NUMPY] if ladder.numpy else []))
    else:
        named = _named(ladder, [kernels] if isinstance(kernels, str | Function) else kernels)
    if not named or not shapes:
        raise ValueError("a benchmark needs at least one kernel and one size")
    yours = {name: function for name, function in named.items() if function is not None}
    return time_rungs(
        ladder, ladder.title, list(named), shapes, skip_slow=kernels is None, yours=yours
    )
