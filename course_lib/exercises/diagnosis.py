"""Compares outputs with the reference, and names the likely mistake from the pattern of errors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from course_lib.exercises.cases import Case, call_with

Mask = NDArray[np.bool_]
_RELATIVE_TOLERANCE = 2e-5


@dataclass(frozen=True)
class Mismatch:
    array: str
    wrong: Mask
    unwritten: Mask
    example: str
    explanation: str


def _agrees(case: Case, actual: NDArray[Any], expected: Any) -> Mask:
    """False for NaN."""
    if actual.dtype.kind != "f":
        allowed = 0.0
    elif case.spec.tolerance:
        allowed = call_with(case.spec.tolerance, case.inputs)
    else:
        allowed = _RELATIVE_TOLERANCE * max(1.0, float(np.abs(expected).max()))
    with np.errstate(invalid="ignore"):
        return np.asarray(np.abs(actual.astype(np.float64) - expected) <= allowed)


def _only_at_far_edges(mask: Mask) -> bool:
    """Whether `mask` lies within the last rows and columns, and leaves a clean corner block."""
    edges = np.zeros_like(mask)
    for axis in range(mask.ndim):
        along = np.moveaxis(mask, axis, 0).reshape(mask.shape[axis], -1).all(axis=1)
        last_clean = np.flatnonzero(~along).max(initial=-1)
        np.moveaxis(edges, axis, 0)[last_clean + 1 :] = True
    return bool(np.array_equal(edges, mask) and mask.any() and not mask.all())


def _explain(case: Case, name: str, actual: NDArray[Any], wrong: Mask, unwritten: Mask) -> str:
    expected = case.expected[name]
    for explanation, mistaken in case.spec.mistakes.items():
        with np.errstate(all="ignore"):
            if (guess := call_with(mistaken, case.inputs).get(name)) is not None and _agrees(
                case, actual, guess
            ).all():
                return explanation
    if unwritten.all():
        return (
            f"{name} was never written, or only added to. Check that the work is launched, that "
            "it stores its result, and that no sum starts from unset memory."
        )
    if actual.ndim == 2 and _agrees(case, actual.reshape(actual.shape[::-1]).T, expected).all():
        return "The result is transposed: rows and columns have changed places."
    if _only_at_far_edges(unwritten & wrong):
        return (
            "The edge is missed: the last outputs were never written. Round the grid up, and "
            "check each bound."
        )
    if (unwritten & wrong).any():
        return "Some outputs were never written, so the indices do not reach every element."
    if actual.dtype.kind == "f" and not np.isfinite(actual).all():
        return (
            "Some outputs are NaN or infinite. Look for a sum that starts from unset memory, or "
            "an overflow."
        )
    if _only_at_far_edges(wrong) and wrong.mean() <= 0.7:
        return "Only the last outputs are wrong, so look at how the edge is handled."
    if (
        actual.size > 2
        and _agrees(
            case,
            np.sort(actual, None).reshape(actual.shape),
            np.sort(expected, None).reshape(actual.shape),
        ).all()
    ):
        return "The right values are in the wrong places, so check the indices."
    return "Every output was written, so check the arithmetic and the indices of the inputs."


def find_mismatch(case: Case, after: dict[str, NDArray[Any]]) -> Mismatch | None:
    before = case.before()
    for name, expected in case.expected.items():
        actual = after[name]
        wrong = ~_agrees(case, actual, expected)
        if not wrong.any():
            continue
        bits = f"u{actual.itemsize}"
        unwritten = actual.view(bits) == before[name].view(bits)
        first = tuple(np.argwhere(wrong)[0])
        got = "was not written" if unwritten[first] else f"is {actual[first]:.7g}"
        example = (
            f"{wrong.sum()} of the {wrong.size} values in {name} "
            f"{'is' if wrong.sum() == 1 else 'are'} wrong: "
            f"{name}{''.join(f'[{i}]' for i in first)} {got}, and should be {expected[first]:.7g}."
        )
        return Mismatch(
            name, wrong, unwritten & wrong, example, _explain(case, name, actual, wrong, unwritten)
        )
    return None
