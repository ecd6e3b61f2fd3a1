from course_lib.exercises.spec import Exercise, no_bank_conflicts, sectors_per_request

EXERCISE = Exercise(
    launcher="void transpose(const float* a, float* out, int rows, int cols)",
    sizes=[{"rows": rows, "cols": cols} for rows, cols in [(1, 1), (2, 3), (33, 70), (64, 96)]],
    inputs=lambda random, rows, cols: {"a": random.normal(size=(rows, cols))},
    reference=lambda a: {"out": a.T},
    budgets=[sectors_per_request(4), no_bank_conflicts()],
    timed_sizes={"rows": 4096, "cols": 4096},
    hints=[
        "Read a with x along its rows, and write out with x along its rows. The tile does the "
        "turning.",
        "The load and the store need different guards.",
        "Thread (y, x) writes row col0 + y, column row0 + x of out.",
    ],
)
