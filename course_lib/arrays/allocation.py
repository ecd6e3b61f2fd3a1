"""The memory behind a DeviceArray and its views, and the order of the work on it."""

from course_lib._native import Event
from course_lib.arrays.libraries import DEFAULT_STREAM, runtime_for
from course_lib.arrays.recording import capturing, refuse_in_capture, release_outside_capture
from course_lib.toolchain import selection

_WAIT_FIX = "Captured work runs only when the graph is called, so do that after a replay."


class Allocation:
    address = 0

    def __init__(self, size: int, stream: int, backend: selection.Backend | None = None) -> None:
        self.backend = backend or selection.backend()
        self.library = runtime_for(self.backend)
        self.exported = False  # then another library may use it, on any stream
        self.may_be_unset = True
        # None means on the default stream, which needs no event to be found again.
        self.last_use: Event | None = None
        self.made_in = capturing.get()  # until that capture ends
        self.address = self.library.allocate(size, stream)
        if self.made_in:
            self.made_in.temporaries.add(self)
        elif stream != DEFAULT_STREAM:
            self.note_use(stream)

    def __del__(self) -> None:
        if not self.address:
            return
        if self.made_in:
            self.made_in.recycle(self.address)
        else:
            release_outside_capture(self._free)

    def _free(self) -> None:
        if self.exported:
            self.library.free_after_all_work(self.address)
        else:
            self.make_ready_for(DEFAULT_STREAM)
            self.library.free(self.address, DEFAULT_STREAM)

    def use_on_default_stream(self) -> None:
        """Before work there. In a capture, the graph does the ordering at each replay."""
        if recording := capturing.get():
            recording.keep(self)
        else:
            self.make_ready_for(DEFAULT_STREAM)
            self.note_use(DEFAULT_STREAM)

    def make_ready_for(self, stream: int) -> None:
        """Later work on `stream` waits for the work so far on this memory."""
        if self.last_use is not None or stream != DEFAULT_STREAM:
            self._finished().hold_back(stream)

    def note_use(self, stream: int) -> None:
        self.last_use = None if stream == DEFAULT_STREAM else Event(self.library, stream)

    def wait(self) -> None:
        refuse_in_capture("a wait for the GPU", _WAIT_FIX)
        self._finished().wait()

    def wait_for_all_users(self) -> None:
        if self.exported and not capturing.get():
            self.library.wait_for_device()
        else:
            self.wait()

    def _finished(self) -> Event:
        return self.last_use or Event(self.library, DEFAULT_STREAM)
