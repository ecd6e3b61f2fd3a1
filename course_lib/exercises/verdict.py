"""What became of one answer, as data."""

from dataclasses import dataclass
from enum import Enum

from course_lib.exercises.comparing import Mismatch


class Status(Enum):
    PASSED = "passed"
    OVER_BUDGET = "right, but over budget"
    FAILED = "failed"
    NOT_STARTED = "not started"


class Cause(Enum):
    NONE = "none"
    NOT_STARTED = "not started"
    COMPILE_ERROR = "compile error"
    MISSING_LAUNCHER = "missing launcher"
    WRONG_RESULT = "wrong result"
    WRONG_METHOD = "wrong method"  # right results, but not in the way that the task states
    FAULT = "fault"
    TIME_OUT = "time-out"
    OVER_BUDGET = "over budget"
    UNSUPPORTED = "a feature that the simulator lacks"
    OUR_FAULT = "a fault of the checker or the exercise"


@dataclass(frozen=True)
class Verdict:
    exercise: str
    status: Status
    explanation: str = ""
    mismatch: Mismatch | None = None
    speed: str = ""  # measured, and never simulated; no part of the grade
    cause: Cause = Cause.NONE
    summary: str = ""  # one line
    seconds: float | None = None  # at the timed sizes
    counts: tuple[int, ...] = ()  # global requests, sectors, shared requests and wavefronts

    @property
    def passed(self) -> bool:
        return self.status is Status.PASSED

    @property
    def needs_review(self) -> bool:
        """The answer may be right: it was not judged."""
        return self.cause in (Cause.UNSUPPORTED, Cause.OUR_FAULT)

    def __str__(self) -> str:
        return f"{self.exercise}: {self.status.value}\n{self.explanation}".strip()


class Rejection(Exception):
    """Ends the judging of an answer."""

    def __init__(
        self, cause: Cause, summary: str, explanation: str = "", mismatch: Mismatch | None = None
    ) -> None:
        super().__init__(explanation or summary)
        self.cause, self.summary, self.mismatch = cause, summary, mismatch

    def verdict(self, exercise: str) -> Verdict:
        summary = " ".join(self.summary.split()).rstrip(".:")[:200]
        return Verdict(
            exercise, Status.FAILED, str(self), self.mismatch, cause=self.cause, summary=summary
        )
