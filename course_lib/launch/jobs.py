"""What a worker is sent, and sends back. Arrays travel beside these, in shared memory."""

import ctypes
import mmap
import struct
from typing import Any, NamedTuple

FAILURE_PREFIX = "CUDA error: "


class Buffer(NamedTuple):
    """One device allocation, and where its contents lie in the shared memory."""

    offset: int
    size: int
    set_ranges: list[tuple[int, int]]  # the simulator must see the rest as never written
    returned: bool
    margin: int  # at each end
    name: str  # of the first array in it
    element_bytes: int


class Job(NamedTuple):
    library: bytes
    symbol: str
    format: str
    shape: tuple[int, ...]
    values: list[Any]
    pointers: dict[int, tuple[int, int]]  # an argument's position: its buffer, and offset there
    buffers: list[Buffer]
    folder: str
    managed: bool
    timed: bool
    on_host: bool  # the function gets plain host memory
    captured: bool  # its work is only recorded, to see whether a graph can hold it
    max_steps: int | None  # on the simulator


class Reply(NamedTuple):
    result: bytes
    seconds: float
    nodes: int  # of a captured call

    # Not pickled, since it comes from a process that has run a student's code.
    def encode(self) -> bytes:
        return struct.pack("dq", self.seconds, self.nodes) + self.result

    @classmethod
    def decode(cls, message: bytes) -> "Reply":
        return cls(message[16:], *struct.unpack_from("dq", message))


def address_of_map(shared: mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(shared))
