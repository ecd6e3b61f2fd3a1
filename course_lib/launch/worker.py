"""A process that runs students' code, so that a fault or an endless loop costs only itself."""

import contextlib
import ctypes
import fcntl
import mmap
import os
import pickle
import socket
import struct
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course_lib import output, paths
from course_lib.arrays.libraries import runtime_path
from course_lib.errors import CallFailed
from course_lib.launch.failures import call_failure
from course_lib.launch.jobs import Job, Reply
from course_lib.launch.libraries import BuiltLibrary, Entry
from course_lib.launch.parcels import Parcel
from course_lib.launch.shapes import LaunchShape
from course_lib.launch.transfers import Transfer
from course_lib.reports import Report
from course_lib.toolchain.compilers import program_environment
from course_lib.toolchain.process import Child, Limits, Listener, Spawner, python_command
from course_lib.toolchain.programs import time_limit
from course_lib.toolchain.selection import Backend

_MOST_STALE_LIBRARIES = 8  # a worker unloads nothing, so it is replaced instead
_ADD_SEALS, _SEAL_SHRINK = 1033, 2
_MOST_REPLY_BYTES = 4096  # a reply is far shorter, so it arrives in one piece


@dataclass(frozen=True)
class Conditions:
    limits: Limits | None = None  # by default, COURSE_TIMEOUT
    on_output: Listener | None = output.echo
    folder: Path | None = None
    host_may_touch_arrays: bool = False
    arrays_on_host: bool = False  # out of any kernel's reach
    padding: int = 0  # bytes of zeros round each array, into which code may stray
    captured: bool = False
    max_steps: int | None = None  # after which the simulator stops this call


def _new_shared_memory() -> int:
    """Through the C library, because conda's Python has no os.memfd_create."""
    create, close_on_exec, allow_sealing = ctypes.CDLL(None, use_errno=True).memfd_create, 1, 2
    if (descriptor := int(create(b"cuda-course-arrays", close_on_exec | allow_sealing))) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


class Worker:
    def __init__(
        self, backend: Backend, env: Mapping[str, str] | None = None, spawn: Spawner | None = None
    ) -> None:
        self.reports: Sequence[Report] = ()  # the warnings and notes of its last call
        self._on_gpu = backend == "gpu"
        self._libraries: dict[Path, weakref.ref[BuiltLibrary]] = {}
        self._shared_objects: dict[Path, object] = {}
        self._memory = os.fdopen(_new_shared_memory(), "r+b", buffering=0)
        self._connection, theirs = socket.socketpair()
        self._is_sandboxed = spawn is not None
        if self._is_sandboxed:  # it must not crash us by shrinking the memory, or stall us
            fcntl.fcntl(self._memory, _ADD_SEALS, _SEAL_SHRINK)
        self._connection.setblocking(not self._is_sandboxed)
        with theirs:
            descriptors = [theirs.fileno(), self._memory.fileno()]
            command = [*python_command("course_lib.launch.worker_main"), str(os.getpid())]
            command += [*map(str, descriptors), str(runtime_path(backend))]
            command += [] if self._on_gpu else [str(paths.compiled_folder() / "libcudasim.so")]
            env = env or program_environment()
            self._child = Child(
                command, env=env, errors_apart=True, pass_fds=descriptors, spawn=spawn
            )
        self.stop = weakref.finalize(
            self, _stop, os.getpid(), self._child, [self._connection, self._memory]
        )

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def can_serve(self, wanted: BuiltLibrary) -> bool:
        if wanted.rebuilt_since(self._shared_objects):
            return False
        stale = sum(library() is None for library in self._libraries.values())
        return self.stop.alive and self._child.is_running and stale < _MOST_STALE_LIBRARIES

    def call(
        self,
        library: BuiltLibrary,
        entry: Entry,
        shape: LaunchShape,
        arguments: Sequence[Any],
        conditions: Conditions = Conditions(),
        *,
        timed: bool = False,
    ) -> Reply:
        """The arrays change only if it returns. If it raises, the worker is gone."""
        signature = entry.signature
        transfer = Transfer(signature, arguments, host_only=False)
        is_unwatched = self._on_gpu or conditions.arrays_on_host
        parcel = Parcel(transfer, with_margins=is_unwatched, padding=conditions.padding)
        self._libraries[library.path] = weakref.ref(library)
        self._shared_objects |= library.shared_objects
        try:
            self._memory.truncate(max(parcel.size, os.fstat(self._memory.fileno()).st_size))
            with mmap.mmap(self._memory.fileno(), parcel.size) as shared:
                job = Job(
                    os.fsencode(library.path),
                    entry.symbol,
                    signature.packer.format,
                    shape,
                    [0 if at in parcel.pointers else value for at, value in enumerate(arguments)],
                    parcel.pointers,
                    parcel.pack(shared),
                    str(conditions.folder or Path.cwd()),
                    conditions.host_may_touch_arrays,
                    timed,
                    conditions.arrays_on_host,
                    conditions.captured,
                    conditions.max_steps,
                )
                reply = self._exchange(job, signature.name, conditions)
                if overrun := parcel.overrun(shared):
                    kinds = frozenset({"out-of-bounds"})
                    raise CallFailed(f"{signature.name} failed: {overrun}", kinds)
                parcel.unpack(shared)
            if not self._is_sandboxed:
                self._memory.truncate(0)
        except BaseException:
            self.stop()
            raise
        return reply

    def _exchange(self, job: Job, name: str, conditions: Conditions) -> Reply:
        limits, errors = conditions.limits or time_limit(), list[str]()
        with contextlib.suppress(OSError):  # if it has died, its output says why
            self._connection.sendall(pickle.dumps(job))
        outcome = self._child.follow(
            limits, conditions.on_output, errors.append, self._connection.fileno()
        )
        if not outcome.exceeded:
            with contextlib.suppress(OSError, struct.error):  # it has ended with no reply
                reply = Reply.decode(self._connection.recv(_MOST_REPLY_BYTES, socket.MSG_DONTWAIT))
                if errors and conditions.on_output:
                    conditions.on_output("".join(errors))
                self.reports = outcome.reports
                return reply
            ending = self._child.follow(limits, conditions.on_output, errors.append)
            outcome = ending._replace(
                output=outcome.output + ending.output, reports=outcome.reports + ending.reports
            )
        raise call_failure(name, outcome, "".join(errors), limits)


def _stop(owner: int, child: Child, files: Sequence[Any]) -> None:
    if os.getpid() == owner:  # a forked copy leaves its parent's worker alone
        child.stop()
    for file in files:
        file.close()


class _SharedWorkers:
    """One for each back end, serving one call at a time."""

    def __init__(self) -> None:
        self.forget()
        os.register_at_fork(after_in_child=self.forget)

    def forget(self) -> None:
        self._turn = threading.RLock()
        self._workers: dict[Backend, tuple[Worker, list[str]]] = {}

    @contextlib.contextmanager
    def lend(self, library: BuiltLibrary) -> Iterator[Worker]:
        backend = library.backend
        settings = [
            f"{key}={os.environ[key]}" for key in os.environ if key.startswith("COURSE_SIM")
        ]
        with self._turn:
            worker, its_settings = self._workers.get(backend, (None, None))
            if not (worker and worker.can_serve(library) and its_settings == settings):
                if worker:
                    worker.stop()
                self._workers[backend] = (worker := Worker(backend), settings)
            yield worker


shared_worker = _SharedWorkers().lend
