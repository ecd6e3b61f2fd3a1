import numpy as np

from course_lib.exercises.spec import Exercise, global_requests

EXERCISE = Exercise(
    launcher="void stencil(const float* x, float* out, int n)",
    sizes=[{"n": n} for n in (1, 5, 129, 1024)],
    inputs=lambda random, n: {"x": random.normal(size=n)},
    reference=lambda x: {"out": np.convolve(x, np.ones(5))[2:-2]},
    budgets=[
        global_requests("load", 56, "load each element into the tile once, and sum from there")
    ],
    timed_sizes={"n": 1 << 24},
    hints=[
        "The tile has four more slots than the block has threads, so some threads load twice.",
        "Slot j holds x[start + j - HALO], or zero if there is no such element.",
    ],
)
