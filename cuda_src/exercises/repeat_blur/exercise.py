import numpy as np

from course_lib.exercises.spec import Exercise


def blurred(x: np.ndarray, steps: int) -> np.ndarray:
    for _ in range(steps):
        padded = np.pad(x, 1, "edge")
        x = (padded[:-2] + padded[2:]) / 2
    return x


EXERCISE = Exercise(
    launcher="void repeat_blur(float* x, int n, int steps)",
    sizes=[{"n": n, "steps": steps} for n, steps in [(5, 2), (5, 3), (700, 5)]],
    inputs=lambda random, n, steps: {"x": random.normal(size=n)},
    reference=lambda x, steps: {"x": blurred(x, steps)},
    mistakes={
        "x is one step short: the last result is in the other array.": lambda x, steps: {
            "x": blurred(x, steps - 1)
        }
    },
    hints=[
        "A thread reads its neighbours while they are being overwritten.",
        "Use a second array, and swap their roles at each step.",
        "After an odd number of steps, where is the result?",
    ],
)
