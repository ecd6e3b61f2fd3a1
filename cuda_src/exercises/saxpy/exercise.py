from course_lib.exercises.spec import Exercise

EXERCISE = Exercise(
    launcher="void saxpy(int n, float a, const float* x, float* y)",
    sizes=[{"n": n} for n in (1, 256, 257, 1000, 5003)],
    inputs=lambda random, n: {"a": 2.5, "x": random.normal(size=n), "y": random.normal(size=n)},
    reference=lambda a, x, y: {"y": a * x + y},
    mistakes={"The old value of y is not added in.": lambda a, x: {"y": a * x}},
    hints=[
        "It has the same three parts as vector add: an index, a guard and one line of arithmetic.",
        "n / 256 rounds down. Add 255 first.",
    ],
)
