"""The gpt suite: one step of training, beside PyTorch in FP32 and in bfloat16."""

import contextlib
import datetime
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple
from functools import partial
from typing import Any

import numpy as np

from course_lib import gpt
from course_lib.arrays.libraries import device_library
from course_lib.bench.measurements import GPT_STEP, Measurement, recorded_measurements
from course_lib.bench.peers import TORCH, optional_library
from course_lib.bench.results import Benchmark
from course_lib.bench.torch_gpt import GraphedTorchGPT, TorchGPT
from course_lib.errors import CourseError
from course_lib.gpt.model import GPT
from course_lib.launch.timing import sustained_seconds
from course_lib.toolchain import selection

OURS, TORCH_GRAPH, TORCH_COMPILED = "course", "torch_graph", "torch_compiled_bf16"
_SECONDS, _BATCHES, _RATE = 0.5, 16, 3e-4
_MOST_ERROR = 1e-5  # of the whole gradient; TF32 would give about 1e-3
_MOST_BFLOAT16_ERROR = 3e-2
_SEQUENCES_AT_ONCE = 8  # in float64, to bound its memory


@contextlib.contextmanager
def _without_tf32(torch: Any) -> Iterator[None]:
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("highest")
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(before)


def _exact_gradients(torch: Any, config: gpt.Config, flat: Any, tokens: Any, targets: Any) -> Any:
    model = TorchGPT(torch, config, flat.astype(np.float64))
    for part in zip(*(x.split(_SEQUENCES_AT_ONCE) for x in (tokens, targets)), strict=True):
        (model.loss(*part) * len(part[0]) / len(tokens)).backward()
    return model.flat_gradients()


def _time(step: Callable[..., object], feed: Sequence[Any]) -> float:
    turns = itertools.cycle(feed)
    step(*feed[0], _RATE)  # our model captures its graph at the second step
    return sustained_seconds(device_library(), lambda: step(*next(turns), _RATE), _SECONDS)


def _gradients(model: GPT | TorchGPT, batch: Sequence[Any]) -> Any:
    """From a step as it is timed, graph and all, at a rate that leaves the weights as they are."""
    for _ in range(2):
        model.step(batch[0], batch[1], 0.0)
    return model.gradients.flat.numpy() if isinstance(model, GPT) else model.flat_gradients()


def _peers(torch: Any, config: gpt.Config, flat: Any) -> dict[str, Callable[[], TorchGPT]]:
    peers: dict[str, Callable[[], TorchGPT]] = {
        TORCH: partial(TorchGPT, torch, config, flat),
        TORCH_GRAPH: partial(GraphedTorchGPT, torch, config, flat),
    }
    if torch.cuda.is_bf16_supported(including_emulation=False):
        peers[TORCH_COMPILED] = partial(
            GraphedTorchGPT, torch, config, flat, compiled_bfloat16=True
        )
    return peers


def time_steps(config: gpt.Config, torch: Any) -> Iterator[Measurement]:
    """Every side starts from the same weights, and trains on the same batches of real text."""
    gpu, ours, exact = selection.active_gpu(), gpt.GPT(config), None
    assert gpu
    feed = list(gpt.batches(gpt.encode(gpt.course_text()), config, _BATCHES))

    def measure(name: str, model: GPT | TorchGPT, batches: Sequence[Any]) -> Measurement:
        error = None
        if exact is not None:
            difference = _gradients(model, batches[0]) - exact
            error = float(np.linalg.norm(difference) / np.linalg.norm(exact))
            if not error <= (_MOST_BFLOAT16_ERROR if name == TORCH_COMPILED else _MOST_ERROR):
                raise CourseError(f"{name}'s gradient is off by {error:.2g}, for {config}")
        seconds, today = _time(model.step, batches), str(datetime.date.today())
        shape = astuple(config)
        return Measurement("gpt", name, shape, seconds, gpu.name, today, error, operation=GPT_STEP)

    if not torch:
        yield measure(OURS, ours, feed)
        return
    tensors = [[torch.tensor(x.numpy(), device="cuda").long() for x in pair] for pair in feed]
    flat = ours.weights.flat.numpy()
    exact = _exact_gradients(torch, config, flat, *tensors[0])
    yield measure(OURS, ours, feed)
    for name, make in _peers(torch, config, flat).items():
        yield measure(name, make(), tensors)


def benchmark_steps() -> Benchmark:
    if selection.backend() != "gpu":
        rows = recorded_measurements(suite=["gpt"])
        notes = ["There is no GPU here, so these are recorded."]
    else:
        torch = optional_library("torch")
        with _without_tf32(torch) if torch else contextlib.nullcontext():
            rows = [row for size in (gpt.SMALL, gpt.LARGE) for row in time_steps(size, torch)]
        notes = [] if torch else ["PyTorch is not installed, so there is no baseline or check."]
    baseline = TORCH_GRAPH if any(row.kernel == TORCH_GRAPH for row in rows) else TORCH
    return Benchmark(GPT_STEP.title, rows, baseline, in_milliseconds=True, notes=notes)
