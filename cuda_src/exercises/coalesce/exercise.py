from course_lib.exercises.spec import Exercise, sectors_per_request

EXERCISE = Exercise(
    launcher="void coalesce(const float* a, float* out, int rows, int cols)",
    sizes=[{"rows": rows, "cols": cols} for rows, cols in [(1, 1), (3, 40), (45, 33), (64, 64)]],
    inputs=lambda random, rows, cols: {"a": random.normal(size=(rows, cols))},
    reference=lambda a: {"out": a / 2},
    budgets=[sectors_per_request(4)],
    timed_sizes={"rows": 4096, "cols": 4096},
    hints=[
        "The lanes of a warp differ in threadIdx.x.",
        "Which of row and col must differ by one, for two elements to be neighbours in memory?",
    ],
)
