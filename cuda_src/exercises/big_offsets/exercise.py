import numpy as np

from course_lib.exercises.spec import Exercise

EXERCISE = Exercise(
    launcher="void big_offsets(long long* offsets, int rows, int width)",
    sizes=[{"rows": 4, "width": 10}, {"rows": 100, "width": 100_000_000}],
    inputs=lambda random, rows, width: {},
    reference=lambda rows, width: {"offsets": np.arange(rows) * width},
    mistakes={
        "The product is computed in 32 bits, and overflows.": lambda rows, width: {
            "offsets": (np.arange(rows) * width).astype(np.int32)
        },
        "Unsigned has 32 bits too.": lambda rows, width: {
            "offsets": np.arange(rows) * width % 2**32
        },
    },
    hints=[
        "What is the type of int times int?",
        "Widen an operand. Widening the result is too late.",
    ],
)
