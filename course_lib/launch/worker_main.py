"""The worker process. It serves calls until one fails, and then ends as a failed program does.

A check starts several of these, so it imports as little as it can.
"""

import ctypes
import mmap
import os
import pickle
import signal
import struct
import sys
import threading
import time
from functools import cache
from typing import Any

from course_lib._native import Library, SharedObject
from course_lib.errors import CourseError
from course_lib.launch.jobs import FAILURE_PREFIX, Buffer, Job, Reply, address_of_map

_load = cache(SharedObject)


def _end_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.1)
    os.killpg(0, signal.SIGKILL)


def _lend(simulator: Any, arrays: list[int], buffers: list[Buffer]) -> None:
    """So that it reports host code and copies that stray into the margins."""
    for array, buffer in zip(arrays, buffers, strict=True):
        margin = buffer.margin
        numbers = array + margin, buffer.size - 2 * margin, buffer.element_bytes, margin
        simulator.cudasim_lend_array(buffer.name.encode(), *map(ctypes.c_size_t, numbers))


def _capture(runtime: Library, entry: int, packed: bytes) -> tuple[bytes, int]:
    runtime.begin_capture()
    result = runtime.call(entry, packed)
    executable, nodes = runtime.end_capture()
    if executable:
        runtime.destroy_graph(executable)
    for block in iter(runtime.take_captured_block, 0):
        runtime.free(block, 0)
    return result, nodes


def _serve(job: Job, runtime: Library, simulator: Any, shared: int) -> Reply:
    os.chdir(job.folder)
    entry = _load(job.library).address_of(job.symbol)
    on_host = [mmap.mmap(-1, max(buffer.size, 1)) for buffer in job.buffers if job.on_host]
    on_device = [
        runtime.plain_malloc(max(buffer.size, 1), job.managed)
        for buffer in job.buffers
        if not job.on_host
    ]
    arrays = on_device or list(map(address_of_map, on_host))
    copy = ctypes.memmove if job.on_host else runtime.plain_copy
    for array, buffer in zip(arrays, job.buffers, strict=True):
        for start, stop in buffer.set_ranges:
            copy(array + start, shared + buffer.offset + start, stop - start)
    values = list(job.values)
    for position, (index, offset) in job.pointers.items():
        values[position] = arrays[index] + offset
    packed = struct.pack(job.format, 0, *job.shape, *values)

    if simulator and job.on_host:
        _lend(simulator, arrays, job.buffers)
    if simulator and job.max_steps:
        simulator.cudasim_allow_steps(ctypes.c_uint64(job.max_steps))
    runtime.wait_for_device()
    if job.captured:
        result, nodes = _capture(runtime, entry, packed)
    else:
        result, nodes = runtime.call(entry, packed), 0
    runtime.wait_for_device()
    if simulator and job.on_host:
        simulator.cudasim_take_back_arrays()
    if simulator and simulator.cudasim_end_call():
        sys.exit(1)
    for array, buffer in zip(arrays, job.buffers, strict=True):
        if buffer.returned:
            copy(shared + buffer.offset, array, buffer.size)
    seconds = 0.0
    if job.timed:
        from course_lib.launch.timing import device_seconds

        seconds = device_seconds(runtime, lambda: runtime.call(entry, packed))
    for array in on_device:
        runtime.plain_free(array)
    return Reply(result, seconds, nodes)


def main() -> None:
    parent, channel, memory = map(int, sys.argv[1:4])
    threading.Thread(target=_end_with_parent, args=[parent], daemon=True).start()
    runtime, simulator = Library(os.fsencode(sys.argv[4])), None
    if sys.argv[5:]:
        simulator = ctypes.CDLL(sys.argv[5])
        simulator.cudasim_end_call.restype = ctypes.c_bool
        simulator.cudasim_begin_calls()
    jobs, libc = os.fdopen(channel, "rb"), ctypes.CDLL(None)
    while True:
        try:
            job = pickle.load(jobs)
        except EOFError:
            return
        try:
            with mmap.mmap(memory, 0) as shared:
                reply = _serve(job, runtime, simulator, address_of_map(shared))
        except (CourseError, MemoryError) as error:
            sys.exit(FAILURE_PREFIX + str(error).partition("\n")[0])
        libc.fflush(None)
        os.write(channel, reply.encode())
