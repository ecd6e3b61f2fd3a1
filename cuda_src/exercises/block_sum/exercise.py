from course_lib.exercises.spec import Exercise

EXERCISE = Exercise(
    launcher="void block_sum(const float* x, float* total, int n)",
    sizes=[{"n": n} for n in (1, 256, 257, 3000)],
    inputs=lambda random, n: {"x": random.integers(1, 99, n)},
    reference=lambda x: {"total": x.sum()},
    hints=[
        "Which threads reach the barrier inside the loop?",
        "Every block updates the same total.",
    ],
)
