from typing import Any

import numpy as np

from course_lib.exercises.spec import Exercise, global_requests, sectors_per_request

ROWS, COLS = 130, 64


def inputs(random: np.random.Generator, rows: int, cols: int) -> dict[str, Any]:
    """Every other row is so small that eps matters."""
    x = random.normal(size=(rows, cols)) * np.resize([1, 0.01], (rows, 1))
    return {"x": x, "gain": random.uniform(0.5, 1.5, cols), "eps": 1e-3}


def normalized(x: np.ndarray, gain: np.ndarray, eps: float, sums: Any = None) -> dict[str, Any]:
    sums = (x * x).sum(1, keepdims=True) if sums is None else sums
    return {"y": x / np.sqrt(sums / x.shape[1] + eps) * gain}


def with_each_lanes_sum(x: np.ndarray, gain: np.ndarray, eps: float, cols: int) -> dict[str, Any]:
    lanes = np.arange(cols) % 32
    return normalized(x, gain, eps, (x * x) @ (lanes[:, None] == lanes))


EXERCISE = Exercise(
    launcher="void qk_norm(const float* x, const float* gain, float* y, int rows, int cols, "
    "float eps)",
    sizes=[{"rows": r, "cols": c} for r, c in [(1, 1), (3, 5), (9, 40), (5, 256), (ROWS, COLS)]],
    inputs=inputs,
    reference=normalized,
    mistakes={
        "Each lane uses only the squares of its own columns. Add up the lanes' sums with "
        "__shfl_xor_sync, so that every lane has the row's.": with_each_lanes_sum,
    },
    budgets=[
        sectors_per_request(4),
        global_requests(
            "store",
            2 * ROWS * COLS // 32,
            "let a whole warp store neighbouring columns of a row in each request",
        ),
        global_requests(
            "load",
            6 * ROWS * COLS // 32,
            "let the lanes of a warp share a row's sum, so that none of them reads the whole row",
        ),
    ],
    hints=[
        "In the trace, look at the sectors for each request. How far apart are the addresses "
        "that neighbouring lanes read?",
        "Give each row a warp. The launch then needs 32 threads for each row.",
    ],
)
