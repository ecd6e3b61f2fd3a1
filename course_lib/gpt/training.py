"""The training loop."""

import time

import numpy as np

from course_lib import output
from course_lib.gpt.model import GPT
from course_lib.gpt.records import Run, measured_here
from course_lib.gpt.text import batches, encode, hold_out

_TESTS = 10


def rate_at(step: int, steps: int, peak: float) -> float:
    """Up from zero, since AdamW's first estimates are poor, and then straight back down."""
    rising = min(100, steps / 4)
    return peak * min((step + 1) / rising, 1, (steps - step) / (steps - rising))


def train(model: GPT, text: str, steps: int, rate: float = 3e-3) -> Run:
    """Trains on nine tenths of the text, and now and then tests on the rest."""
    if not hasattr(steps, "__index__") or steps < 1 or not 0 < rate < np.inf:
        raise ValueError(f"steps must be a whole number and rate above 0, not {steps!r}, {rate!r}")
    seen, unseen = hold_out(encode(text), model.config)
    test = next(batches(unseen, model.config, 1))
    feed = batches(seen, model.config, steps, seed=model.steps)
    losses, tested = [], {0: float(model.loss(*test))}

    started = time.perf_counter()
    for step in output.progress(range(steps), "Training"):
        tokens, targets = next(feed)
        losses.append(model.step(tokens, targets, rate_at(step, steps, rate)))
        if (steps - 1 - step) % max(1, steps // _TESTS) == 0:
            tested[step + 1] = float(model.loss(*test))  # float() waits for the GPU
    seconds = time.perf_counter() - started
    return Run(model.config, list(map(float, losses)), tested, seconds, measured_here())
