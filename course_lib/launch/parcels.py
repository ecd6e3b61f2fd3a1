"""Packs a call's arrays into the memory that is shared with a worker, and unpacks the results."""

import mmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from course_lib.arrays.dtypes import POISON
from course_lib.launch.jobs import Buffer, address_of_map
from course_lib.launch.transfers import Span, Transfer

# A GPU or the host lets a small overrun pass, so arrays lie between margins that are checked.
_MARGIN = 4096
_SECTOR = 32
_POISON_BYTES = POISON.to_bytes(4, "little")


class _Slot(NamedTuple):
    span: Span
    start: int  # of its buffer, in the shared memory
    lead: int
    margin: int

    @property
    def size(self) -> int:
        return self.lead + self.span.size + self.margin

    @property
    def data(self) -> slice:
        return slice(self.start + self.lead, self.start + self.lead + self.span.size)


def _set_ranges(words: NDArray[Any], size: int) -> list[tuple[int, int]]:
    """Where a buffer of `size` bytes does not hold the poison."""
    is_set = np.concatenate([[False], words != POISON, [size % 4 != 0, False]])
    edges = np.minimum(4 * np.flatnonzero(np.diff(is_set)), size).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


class Parcel:
    def __init__(self, transfer: Transfer, *, with_margins: bool, padding: int = 0) -> None:
        """`padding` takes the margins' place. It holds zeros, and may be written."""
        self._transfer, self._slots, self._is_padded = transfer, [], bool(padding)
        self.size = mmap.PAGESIZE
        margin = padding or (_MARGIN if with_margins else 0)
        for span in transfer.spans:
            # A view of device memory keeps its alignment, or it might pass here and fail there.
            lead = margin + (span.address % _SECTOR if span.runtime else 0)
            self._slots.append(slot := _Slot(span, self.size, lead, margin))
            self.size += -(-slot.size // 64) * 64
        self.pointers = {
            piece.position: (index, slot.lead + piece.address - slot.span.address)
            for index, slot in enumerate(self._slots)
            for piece in slot.span.pieces
        }

    def pack(self, shared: mmap.mmap) -> list[Buffer]:
        buffers = []
        for slot in self._slots:
            span, ranges = slot.span, [(0, slot.size)] if slot.size else []
            if slot.margin:
                shared[slot.start : slot.start + slot.margin] = self._margin(slot)
                shared[slot.data.stop : slot.data.stop + slot.margin] = self._margin(slot)
            if span.has_input:
                span.copy(address_of_map(shared) + slot.data.start, span.address, span.size)
                if any(piece.may_be_unset for piece in span.pieces):
                    words = np.frombuffer(
                        shared[slot.start : slot.start + slot.size // 4 * 4], "u4"
                    )
                    ranges = _set_ranges(words, slot.size)
            elif slot.margin:
                shared[slot.data] = (_POISON_BYTES * (span.size // 4 + 1))[: span.size]
            else:
                ranges = []
            returned, first = bool(span.outputs and slot.size), span.pieces[0].parameter
            described = slot.margin, first.name, first.dtype.itemsize
            buffers.append(Buffer(slot.start, slot.size, ranges, returned, *described))
        return buffers

    def _margin(self, slot: _Slot) -> bytes:
        return bytes(slot.margin) if self._is_padded else _POISON_BYTES * (slot.margin // 4)

    def overrun(self, shared: mmap.mmap) -> str:
        """What was written outside an array, if anything was."""
        for slot in () if self._is_padded else self._slots:
            for where, start in (
                ("before the start", slot.start),
                ("past the end", slot.data.stop),
            ):
                if shared[start : start + slot.margin] != self._margin(slot):
                    return f"it wrote {where} of {slot.span.outputs[0].parameter.name}"
        return ""

    def unpack(self, shared: mmap.mmap) -> None:
        for slot in self._slots:
            data = address_of_map(shared) + slot.data.start
            for piece in slot.span.outputs:
                slot.span.copy(piece.address, data + piece.address - slot.span.address, piece.size)
        self._transfer.finish()
