import numpy as np

from course_lib.exercises.spec import Exercise, Values


def inputs(random: np.random.Generator, rows: int, cols: int) -> Values:
    """Each row has a size of its own, and one value that sets its scale, of either sign."""
    a = random.uniform(-1, 1, (rows, cols))
    row = np.arange(rows)
    a[row, (cols - 1 - 13 * row) % cols] = random.uniform(4, 16, rows) * (-1.0) ** row
    a[2::4] /= np.abs(a[2::4]).max(axis=1, keepdims=True)  # a power of two, at the range's edge
    return {
        "a": a * np.where(row % 4 == 2, 2.0, 10.0)[:, None] ** random.integers(-9, 9, (rows, 1))
    }


def split(a: np.ndarray, largest: np.ndarray, exponent: int = 14) -> Values:
    scales = 2.0 ** (exponent - np.floor(np.log2(largest)))
    scaled = a * scales[:, None]
    with np.errstate(over="ignore", invalid="ignore"):
        high = scaled.astype(np.float16)
        return {"scales": scales, "high": high, "low": (scaled - high).astype(np.float16)}


EXERCISE = Exercise(
    launcher=(
        "void split_rows(const float* a, float* scales, half* high, half* low, int rows, int cols)"
    ),
    sizes=[{"rows": rows, "cols": cols} for rows, cols in [(1, 1), (4, 9), (37, 70), (3, 1100)]],
    inputs=inputs,
    reference=lambda a: split(a, np.abs(a).max(axis=1)),
    tolerance=lambda: 0,
    mistakes={
        "Every scale is twice too large: the largest magnitude belongs below 2^15.": lambda a: (
            split(a, np.abs(a).max(axis=1), 15)
        ),
        "The scale comes from the largest value, and not the largest magnitude.": lambda a: {
            "scales": split(a, np.abs(a.max(axis=1)))["scales"]
        },
        "`low` is zero: subtract the rounded value from the scaled one in float.": lambda a: {
            "low": 0 * a
        },
    },
    hints=[
        "Give each row a warp. Walk along it to find the largest magnitude, and again to split.",
        "Every lane needs the row's largest magnitude, which __shfl_xor_sync can give it.",
        "The scale is ldexpf(1.0f, 14 - ilogbf(largest)).",
    ],
)
