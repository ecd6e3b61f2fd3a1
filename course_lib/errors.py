"""The exceptions that the course raises."""


class CourseError(RuntimeError):
    """A failure whose message says all that the user needs."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback through our own code.
        return [f"{type(self).__name__}: {self}"]


class BackendError(CourseError):
    """The back end, rung or tool that was asked for cannot run here."""


class CudaError(CourseError):
    """A CUDA call failed, or the simulator found a fault in a library."""


class ProgramFailed(CourseError):
    """A program did not build, or did not run cleanly."""

    def __init__(self, message: str, kinds: frozenset[str] = frozenset()) -> None:
        super().__init__(message)
        self.kinds = kinds
