"""One time or one set of counts, and the JSON that times are stored in."""

import json
from collections.abc import Container, Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from course_lib import paths
from course_lib.bench.data import NORMAL, for_data
from course_lib.gpt.config import Config
from course_lib.ladders.catalogue import find_operation
from course_lib.ladders.operation import Operation
from course_lib.ladders.operations import matmul
from course_lib.ladders.workload import Sizes, Workload
from course_lib.llama.config import Config as LlamaConfig

FORMAT_VERSION = 2  # 1 has no field for the kind of data
RECORDING = Path(__file__).with_name("recorded.json")


def shape_label(shape: Sizes) -> str:
    return str(shape[0]) if len(set(shape)) == 1 else "x".join(map(str, shape))


GPT_STEP = Workload(
    name="gpt",
    title="A GPT's training step, by layers x width x heads x length x batch",
    size_names=tuple(field.name for field in fields(Config)),
    work=lambda *sizes: Config(*sizes).flops,
    unit="GFLOP/s",
    size_label="model",
)
LLAMA_TOKEN = Workload(
    name="llama",
    title="Decoding one token, by the size of the model",
    size_names=("layers", "width", "heads", "kv_heads", "head_dim", "mlp_width", "vocabulary"),
    work=lambda *sizes: 2 * LlamaConfig(*sizes).matrix_weights,
    unit="GB/s",
    size_label="model",
)


@dataclass(frozen=True)
class Measurement:
    suite: str
    kernel: str
    shape: Sizes
    seconds: float
    hardware: str
    date: str
    error: float | None = None  # relative, in the Frobenius norm, against float64
    recorded: bool = False
    operation: Workload = matmul.OPERATION
    data: str = NORMAL

    @property
    def rate(self) -> float:
        """In the operation's unit."""
        return self.operation.work(*self.shape) / self.seconds / 1e9

    @property
    def origin(self) -> str:
        return f"{'recorded' if self.recorded else 'measured'} on {self.hardware}, {self.date}"


class Counts(NamedTuple):
    """What a trace counted, which is the same on any machine."""

    kernel: str
    sizes: str
    global_requests: int
    sectors: int
    shared_requests: int
    wavefronts: int


def to_json(rows: Sequence[Measurement]) -> str:
    """One measurement a line, so that a new recording reads well as a diff."""
    lines = ",\n".join(json.dumps(vars(row) | {"operation": row.operation.name}) for row in rows)
    cuda = json.dumps(paths.build_info().cuda_version)
    return f'{{"format": {FORMAT_VERSION}, "cuda": {cuda}, "measurements": [\n{lines}\n]}}'


def _as_recorded(row: dict[str, Any]) -> Measurement:
    # Format 1 may name no operation. Its only suite that is not about matmul is vector_add.
    name = row.get("operation", "vector_add" if row["suite"] == "vector_add" else "matmul")
    models = {workload.name: workload for workload in (GPT_STEP, LLAMA_TOKEN)}
    operation = models.get(name) or for_data(find_operation(name), row.get("data", NORMAL))
    known: dict[str, Any] = {"shape": tuple(row["shape"]), "recorded": True, "operation": operation}
    return Measurement(**row | known)


def _stored_rows(path: Path) -> list[dict[str, Any]]:
    stored = json.loads(path.read_bytes())
    if stored["format"] not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"{path} has format {stored['format']}, and this version reads 1 to {FORMAT_VERSION}"
        )
    return list(stored["measurements"])


def read_measurements(path: Path) -> list[Measurement]:
    return list(map(_as_recorded, _stored_rows(path)))


@cache
def _recording() -> list[dict[str, Any]]:
    return _stored_rows(RECORDING)


def recorded_measurements(**wanted: Container[str]) -> list[Measurement]:
    """The course's own rows, or those whose named fields have one of the given values.

    Rows are chosen first because one in bfloat16 imports ml_dtypes, which takes most of a second.
    """
    return [
        _as_recorded(row)
        for row in _recording()
        if all(row[field] in values for field, values in wanted.items())
    ]


def recorded(
    operation: Workload,
    suite: str,
    kernels: Sequence[str],
    shapes: Sequence[Sizes],
    kinds: Sequence[str] = (NORMAL,),
) -> tuple[list[Measurement], list[str]]:
    """The rows, with a note if the nearest sizes have to stand in."""
    rows = [
        row
        for kernel in kernels
        for row in recorded_measurements(suite=[suite], kernel=[kernel], data=kinds)
        if row.operation
        is (for_data(operation, row.data) if isinstance(operation, Operation) else operation)
    ]
    known, notes = sorted({row.shape for row in rows}), []
    if known and (missing := [shape for shape in shapes if shape not in known]):
        nearest = [
            min(known, key=lambda other: np.abs(np.log(np.divide(other, shape))).sum())
            for shape in missing
        ]
        notes.append(
            f"Nothing was recorded at {', '.join(map(shape_label, missing))}; the nearest sizes "
            "are shown."
        )
        shapes = [*shapes, *nearest]
    return [row for row in rows if row.shape in shapes], notes
