"""The llama suite: the time to decode one token, beside PyTorch and the memory's own limit."""

import datetime
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from course_lib import llama
from course_lib.arrays.device_array import empty
from course_lib.arrays.libraries import device_library, release_memory
from course_lib.bench.measurements import LLAMA_TOKEN, Measurement, recorded_measurements
from course_lib.bench.peers import optional_library
from course_lib.bench.results import Benchmark
from course_lib.bench.torch_llama import TorchLlama
from course_lib.errors import OUT_OF_MEMORY, CourseError, CudaError
from course_lib.ladders.workload import Sizes
from course_lib.launch.timing import sustained_seconds
from course_lib.llama.kernels import GREEDY
from course_lib.llama.weights import RandomTensors
from course_lib.toolchain import selection

FLOOR, OURS, COMPILED = "floor", "course", "torch_compiled"
POSITION, FAR_POSITION = 200, 4096
_TORCH_CACHE_LENGTH, _SECONDS, _COPIED_BYTES = 256, 0.2, 1 << 30
_MOST_ERROR = 0.2  # of the logits; PyTorch's bfloat16 activations cost about 0.05
_LEGEND = (
    f"The floor is the time to read the bfloat16 weights at a copy's speed. Weights are random, "
    f"and the position is {POSITION}."
)


def sizes_of(config: llama.Config) -> Sizes:
    return tuple(getattr(config, name) for name in LLAMA_TOKEN.size_names)


def _seconds_to_move_a_byte() -> float:
    source, to = RandomTensors(0).fill(empty(_COPIED_BYTES, "uint8")), empty(_COPIED_BYTES, "uint8")
    copy = partial(to.__setitem__, ..., source)
    return sustained_seconds(device_library(), copy, _SECONDS) / (2 * _COPIED_BYTES)


def _time_torch(torch: Any, model: llama.Llama) -> Iterator[tuple[str, float]]:
    """Each way must first give our logits, from the same weights, cache and token."""
    theirs = TorchLlama(torch, model, POSITION, _TORCH_CACHE_LENGTH)
    model.token[...] = 0
    expected = model.stepper(POSITION, GREEDY)().numpy()
    steps: dict[str, Callable[[], Any]] = {
        "torch_eager": partial(theirs.step, theirs.layer),
        "torch_graph": theirs.captured(theirs.layer),
        COMPILED: theirs.captured(torch.compile(theirs.layer, dynamic=False, fullgraph=True)),
    }
    for name, step in steps.items():
        theirs.token.zero_()
        error = np.linalg.norm(step().float().cpu().numpy() - expected) / np.linalg.norm(expected)
        if not error < _MOST_ERROR:
            raise CourseError(f"{name}'s logits are off ours by {error:.2g}, for {model.config}")
        yield name, sustained_seconds(device_library(), step, _SECONDS)


def _time_format(
    config: llama.Config, quantize: str | None, torch: Any
) -> Iterator[tuple[str, float]]:
    model = llama.random_model(replace(config, context=FAR_POSITION + 1), quantize)
    if quantize:
        yield f"{OURS}_{quantize}", model.seconds_per_token(POSITION, _SECONDS)
        return
    for kind, name in ("plain", f"{OURS}_plain"), ("fused", f"{OURS}_fused"), ("graph", OURS):
        model.step_kind = kind
        yield name, model.seconds_per_token(POSITION, _SECONDS)
    yield f"{OURS}_at_{FAR_POSITION}", model.seconds_per_token(FAR_POSITION, _SECONDS)
    if torch:
        yield from _time_torch(torch, model)


def time_tokens(shapes: dict[str, llama.Config]) -> tuple[list[Measurement], list[str]]:
    """The rows, and a note on whatever this GPU cannot run."""
    gpu, torch, rows, notes = selection.active_gpu(), optional_library("torch"), [], []
    assert gpu
    if not torch or gpu.architecture < 80:
        torch = None
        notes.append("The baseline needs PyTorch, and a GPU with bfloat16 arithmetic.")
    per_byte, today = _seconds_to_move_a_byte(), str(datetime.date.today())
    for shape, config in shapes.items():
        times = {FLOOR: 2 * config.matrix_weights * per_byte}
        for quantize in (None, "int8", "int4"):
            try:
                times.update(_time_format(config, quantize, torch))
            except CudaError as error:
                if error.code != OUT_OF_MEMORY:
                    raise
                notes.append(f"{shape} in {quantize or 'bfloat16'} does not fit this GPU's memory.")
            release_memory()
        rows += [
            Measurement(
                "llama", name, sizes_of(config), time, gpu.name, today, operation=LLAMA_TOKEN
            )
            for name, time in times.items()
        ]
    return rows, notes


def benchmark_decoding() -> Benchmark:
    if selection.backend() == "gpu":
        rows, notes = time_tokens(llama.SHAPES)
    else:
        rows = recorded_measurements(suite=["llama"])
        notes = ["There is no GPU here, so these are recorded."]
    return Benchmark(
        LLAMA_TOKEN.title,
        rows,
        COMPILED,
        in_milliseconds=True,
        notes=[_LEGEND, *notes],
        shape_names={sizes_of(config): name for name, config in llama.SHAPES.items()},
    )
