from course_lib.arrays.accuracy import error_bound
from course_lib.exercises.spec import Exercise

EXERCISE = Exercise(
    launcher="void grid_matmul(const float* a, const float* b, float* c, int m, int n, int k)",
    sizes=[
        {"m": m, "n": n, "k": k} for m, n, k in [(1, 1, 1), (2, 3, 4), (5, 40, 7), (37, 35, 50)]
    ],
    inputs=lambda random, m, n, k: {
        "a": random.normal(size=(m, k)),
        "b": random.normal(size=(k, n)),
    },
    reference=lambda a, b: {"c": a @ b},
    tolerance=lambda a, b: error_bound(a, b),
    hints=[
        "One thread for each element of C, in 2D blocks.",
        "A row of A is k long. Rows of B and C are n long.",
        "If x is the column in the kernel, the grid's first number must cover n.",
    ],
)
