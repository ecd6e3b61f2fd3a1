from course_lib.exercises.spec import Exercise

EXERCISE = Exercise(
    launcher="void double_buffer(const float* x, float* out, int runs)",
    sizes=[{"runs": runs} for runs in (1, 2, 7)],
    inputs=lambda random, runs: {"x": random.normal(size=(runs, 64))},
    reference=lambda x: {"out": x[:, ::-1]},
    must_use=["__pipeline_memcpy_async"],
    hints=[
        "Whose copies does __pipeline_wait_prior wait for?",
        "Each thread reads a value that another thread copied.",
    ],
)
