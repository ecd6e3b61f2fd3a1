from course_lib.exercises.spec import Exercise

EXERCISE = Exercise(
    launcher="void matvec(const float* a, const float* x, float* y, int rows, int cols)",
    sizes=[{"rows": rows, "cols": cols} for rows, cols in [(1, 1), (3, 3), (3, 7), (40, 33)]],
    inputs=lambda random, rows, cols: {
        "a": random.normal(size=(rows, cols)),
        "x": random.normal(size=cols),
    },
    reference=lambda a, x: {"y": a @ x},
    mistakes={
        "A is read as if it were column-major.": lambda a, x: {"y": a.reshape(a.shape[::-1]).T @ x}
    },
    runs_in="host",
    hints=[
        "Row r starts after r whole rows. How long is a row?",
        "Add up in a local variable that starts at zero, then store it once.",
    ],
)
