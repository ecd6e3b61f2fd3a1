from course_lib.exercises.spec import Exercise

EXERCISE = Exercise(
    launcher="void packed_arguments(float* x, float factor, int n)",
    sizes=[{"n": n} for n in (1, 128, 300)],
    inputs=lambda random, n: {"x": random.normal(size=n), "factor": 1.5},
    reference=lambda x, factor: {"x": x * factor},
    mistakes={"The factor is not where the kernel looks for it.": lambda x: {"x": 0 * x}},
    must_use=["CU_LAUNCH_PARAM_BUFFER_POINTER"],
    hints=[
        "The buffer is laid out like a struct of the kernel's parameters.",
        "An 8-byte pointer must start at a multiple of 8.",
    ],
)
