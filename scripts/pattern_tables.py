"""The manual's tables for part two, from the recorded benchmark."""

from collections.abc import Iterator

from course_lib.bench.figures import as_ratio, as_text
from course_lib.bench.ladder import DEFAULT
from course_lib.bench.measurements import recorded_measurements
from course_lib.bench.peers import COPY, CUB, FP16_ATTENTION, TORCH, TORCH_FLASH
from course_lib.bench.results import Benchmark
from course_lib.bench.training_step import OURS
from course_lib.ladders.catalogue import find_operation
from course_lib.ladders.operation import Sizes
from scripts.markdown_tables import markdown

_MEMORY_BOUND = ("sum", "histogram", "cumsum", "conv2d", "softmax", "layer_norm")


def _recorded(name: str) -> Benchmark:
    return Benchmark(name, [row for row in recorded_measurements() if row.operation.name == name])


def _relative(result: Benchmark, kernel: str, peer: str, shape: Sizes) -> str:
    timed = {row.kernel for row in result.rows if row.shape == shape}
    return as_ratio(result.speedup(kernel, peer, shape)) if {kernel, peer} <= timed else "–"


def _memory_bound() -> str:
    def cells(name: str) -> list[str]:
        result, operation = _recorded(name), find_operation(name)
        shape = operation.as_sizes(operation.timed_sizes[-1])
        rates = {row.kernel: as_text(row.rate) for row in result.rows if row.shape == shape}
        rungs = (f"`{rung}` {rates.get(rung, '–')}" for rung in operation.rungs)
        ratios = (_relative(result, DEFAULT, peer, shape) for peer in (COPY, CUB, TORCH))
        return [f"`{name}`: {', '.join(rungs)}", *ratios]

    heading = ["Rungs, GB/s", "A copy", "CUB", "PyTorch"]
    return markdown(_recorded("sum"), heading, map(cells, _MEMORY_BOUND))


def _by_row_length() -> str:
    results = _recorded("softmax"), _recorded("layer_norm")
    columns = [(result, peer) for result in results for peer in (COPY, TORCH)]
    rows = (
        [f"{shape[1]:,}", *(_relative(result, DEFAULT, peer, shape) for result, peer in columns)]
        for shape in sorted(results[0].shapes, key=lambda shape: shape[1])
    )
    heading = ["Row length", *(f"`{result.title}` to `{peer}`" for result, peer in columns)]
    return markdown(results[0], heading, rows)


def _attention() -> str:
    result = _recorded("attention")

    def cells(kernel: str) -> Iterator[str]:
        yield f"`{kernel}`"
        peer = TORCH_FLASH if kernel in ("fp16", *FP16_ATTENTION) else TORCH
        rates = {row.shape: row.rate for row in result.rows if row.kernel == kernel}
        for shape in result.shapes:
            ratio = _relative(result, kernel, peer, shape)
            yield f"{rates[shape] / 1000:.1f} ({ratio})" if shape in rates else "–"
        yield f"{result.get(kernel).error:.1e}"

    shapes = (" × ".join(map(str, shape[:3])) for shape in result.shapes)
    heading = ["Batch × heads × length", *shapes, "Error"]
    return markdown(result, heading, (list(cells(kernel)) for kernel in result.kernels))


def _training_step() -> str:
    result = _recorded("gpt")

    def cells(shape: Sizes) -> list[str]:
        sides = [result.get(side, shape) for side in (OURS, TORCH) if side in result.kernels]
        times = [f"{side.seconds * 1000:.2f} ({side.error or 0:.0e})" for side in sides]
        return [
            ", ".join(map(str, shape)),
            *[*times, "–"][:2],
            _relative(result, OURS, TORCH, shape),
        ]

    heading = ["Layers, width, heads, length, batch", "Ours, ms", "PyTorch, ms", "Relative speed"]
    return markdown(result, heading, map(cells, result.shapes))


def tables() -> dict[str, str]:
    return {
        "memory_bound": _memory_bound(),
        "row_lengths": _by_row_length(),
        "attention": _attention(),
        "training_step": _training_step(),
    }
