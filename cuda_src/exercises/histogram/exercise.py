import numpy as np

from course_lib.exercises.spec import Exercise, global_requests

EXERCISE = Exercise(
    launcher="void histogram(const unsigned char* data, int* counts, int n)",
    sizes=[{"n": n} for n in (1, 300, 12001)],
    inputs=lambda random, n: {"data": random.integers(0, 256, n)},
    reference=lambda data: {"counts": np.bincount(data, minlength=256)},
    budgets=[
        global_requests("store", 24, "count in shared memory, and add each bin to counts once")
    ],
    timed_sizes={"n": 1 << 24},
    hints=[
        "There are three phases, so there are two barriers.",
        "Two threads may meet the same byte value, and two blocks the same bin: both additions "
        "must be atomic.",
    ],
)
