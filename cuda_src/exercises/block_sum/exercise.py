from course_lib.exercises.spec import Budget, Exercise

EXERCISE = Exercise(
    launcher="void block_sum(const float* x, float* total, int n)",
    sizes=[{"n": n} for n in (1, 256, 257, 3000)],
    inputs=lambda random, n: {"x": random.integers(1, 99, n) * random.choice([-1, 1], n) / 4},
    reference=lambda x: {"total": x.sum()},
    tolerance=lambda: 0,  # quarters add up exactly, in any order
    budgets=[
        Budget(
            "atomic operations",
            lambda trace: sum(launch.atomics for launch in trace.launches),
            96,
            "add up within the block first, so that few threads touch the total",
            singular="atomic operation",
        )
    ],
    hints=[
        "Which threads reach the barrier inside the loop?",
        "Every block updates the same total.",
    ],
)
