"""Times rungs and peers on one problem, and checks the results of what it timed."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from course_lib.arrays.device_array import to_device
from course_lib.bench import peers
from course_lib.bench.data import LAYOUTS
from course_lib.bench.measurements import Measurement
from course_lib.bench.methods import Method, copies_needed, in_turn
from course_lib.bench.origins import measurement
from course_lib.bench.peers import Peer, Ready
from course_lib.bench.timing import blas_seconds, wall_seconds
from course_lib.errors import CourseError
from course_lib.ladders.calling import apply
from course_lib.ladders.operations.matmul import cpu_thread_count
from course_lib.ladders.problems import Problem

NUMPY, DEFAULT = "numpy", "default"
_NOT_THE_SAME_OPERATION = 1e-2  # an error that no rounding explains


def time_on_cpu(kernel: str, problem: Problem) -> Measurement:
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


class _Entry(NamedTuple):
    queue: Callable[[], object]
    error: Callable[[], float | None]  # asked for after the timing


class Race:
    """A problem's operands on the device, which every contender is given."""

    def __init__(self, problem: Problem, method: Method) -> None:
        self._problem, self._method = problem, method
        self._torch = peers.optional_library("torch") if method.on_tensors else None

    def _send(self, array: Any, *, transposed: bool = False) -> Any:
        if transposed:
            return self._send(array.T).T
        sent = to_device(array, array.dtype)
        return self._torch.from_dlpack(sent) if self._torch else sent

    def _operands_of(self, problem: Problem) -> list[list[Any]]:
        layout = LAYOUTS.get(problem.data)
        return [
            [self._send(x, transposed=at == layout) for at, x in enumerate(problem.operands)]
            for _ in range(copies_needed(problem) if self._method.evades_cache else 1)
        ]

    @cached_property
    def _operands(self) -> list[list[Any]]:
        return self._operands_of(self._problem)

    def _enter_rung(self, kernel: str) -> _Entry:
        problem, operation = self._problem, self._problem.operation
        rung, taken = operation.rungs.get(kernel), problem.as_taken_by(kernel)
        poison = taken.poisoned_output()
        call = operation.function or partial(apply, operation)

        def ready(operands: list[Any]) -> Ready:
            out = self._send(poison)
            queue = partial(call, *operands, kernel=rung and kernel, out=out)
            return Ready(queue, lambda: peers.on_host(out))

        operands = self._operands if taken is problem else self._operands_of(taken)
        copies = list(map(ready, operands))
        fetch, is_exact = copies[0].result, rung is None or rung.exact
        assert fetch
        return _Entry(
            in_turn([copy.queue for copy in copies]),
            lambda: problem.error_of(kernel, fetch(), must_be_accurate=is_exact),
        )

    def _enter_peer(self, name: str, peer: Peer) -> _Entry:
        """A peer need not keep our accuracy rule."""
        problem = self._problem
        copies = [peer.prepare(problem, operands) for operands in self._operands]
        # Before the timing, whose calls may go on changing an array in place.
        result = copies[0].result
        error = problem.error_of(name, result(), must_be_accurate=False) if result else None
        if error is not None and not error < _NOT_THE_SAME_OPERATION:
            sizes = problem.operation.describe(problem.sizes)
            raise CourseError(f"{name} is wrong at {sizes}: its relative error is {error:.2g}.")
        return _Entry(in_turn([copy.queue for copy in copies]), lambda: error)

    def time(self, names: Sequence[str], known_peers: Mapping[str, Peer]) -> list[Measurement]:
        """A name that is no peer's is a rung's, or the default."""
        entries = {
            name: self._enter_peer(name, known_peers[name])
            if name in known_peers
            else self._enter_rung(name)
            for name in names
        }
        problem, queues = self._problem, {name: entry.queue for name, entry in entries.items()}
        return [
            measurement("device", name, problem, seconds, on_gpu=True, error=entries[name].error())
            for name, seconds in self._method.seconds(queues, problem.sizes).items()
        ]
