import numpy as np

from course_lib.exercises.spec import Budget, Exercise

EXERCISE = Exercise(
    launcher="void grid_stride(float* x, int n)",
    sizes=[{"n": n} for n in (1, 256, 257, 3001)],
    inputs=lambda random, n: {"x": random.normal(size=n)},
    reference=lambda x: {"x": 2 * x},
    budgets=[
        Budget(
            "threads launched",
            lambda trace: sum(int(np.prod(x.grid + x.block)) * x.count for x in trace.launches),
            256,
            "keep the launch, and loop inside the kernel",
        )
    ],
    hints=[
        "The grid has gridDim.x * blockDim.x threads, so that is how far each thread jumps.",
        "The loop's condition is the bounds guard.",
    ],
)
