from course_lib.exercises.spec import Exercise, driver_launch

FIRST_POWER = 3

EXERCISE = Exercise(
    launcher="void run_time_power(float* x, int power, int n)",
    sizes=[
        {"n": n, "power": power} for n, power in [(5, FIRST_POWER), (129, 2), (130, 0), (1100, 6)]
    ],
    inputs=lambda random, n, power: {"x": random.uniform(0.7, 1.3, n) * random.choice([-1, 1], n)},
    reference=lambda x, power: {"x": x**power},
    mistakes={
        "The power is one too high. The product of no factors is 1.": lambda x, power: {
            "x": x ** (power + 1)
        },
        f"Every call computes the power {FIRST_POWER}. Compile the kernel for this call's power.": (
            lambda x: {"x": x**FIRST_POWER}
        ),
    },
    requires=[driver_launch()],
    hints=[
        'The kernel must be extern "C", or cuModuleGetFunction will not find its name.',
        "Let the kernel loop to POWER, and define that in one of nvrtcCompileProgram's options. If "
        "it does not compile, print the log.",
        "Create the program, compile it and get its PTX. Then call cuInit, get the context, load "
        "the module, find the function and launch it.",
    ],
)
