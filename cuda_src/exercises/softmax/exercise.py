import numpy as np

from course_lib.exercises.spec import Exercise

EXERCISE = Exercise(
    launcher="void softmax(const float* a, float* out, int rows, int cols)",
    sizes=[{"rows": rows, "cols": cols} for rows, cols in [(1, 1), (3, 5), (7, 100)]],
    inputs=lambda random, rows, cols: {
        "a": random.normal(size=(rows, cols)) + np.linspace(-1000, 1000, rows)[:, None]
    },
    reference=lambda a: {"out": np.exp(a - np.logaddexp.reduce(a, axis=1, keepdims=True))},
    hints=[
        "expf(1000) is infinite. Subtracting the row's maximum from every element changes "
        "nothing else.",
        "That makes three passes: the maximum, the sum and the division.",
        "With __shfl_xor_sync in place of __shfl_down_sync, every lane ends up with the total.",
    ],
)
