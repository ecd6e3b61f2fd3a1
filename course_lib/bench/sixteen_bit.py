"""The defaults on the types and shapes of today's models, beside PyTorch on the same tensors."""

from collections.abc import Iterator, Sequence

from course_lib.arrays.dtypes import SIXTEEN_BIT_NAMES
from course_lib.bench.contenders import DEFAULT
from course_lib.bench.data import NORMAL, UNMASKED
from course_lib.bench.ladder import compare
from course_lib.bench.methods import SECONDS, CloseRace, Method
from course_lib.bench.peers import TORCH, TORCH_CUDNN
from course_lib.bench.results import Benchmark
from course_lib.ladders.catalogue import find_operation
from course_lib.ladders.operation import Sizes

GEMMS = ((4096,) * 3, (8192,) * 3, (2048, 14336, 4096), (1, 14336, 4096))
NARROW_HEADS, WIDE_HEADS = [(4, 16, 2048, 64)], [(4, 16, 2048, 128), (1, 16, 8192, 128)]
ROWS = ((65536, 1024), (8192, 4096), (512, 128256))


def _race(
    name: str, shapes: Sequence[Sizes], kinds: Sequence[str], peer: str = TORCH
) -> Iterator[Benchmark]:
    operation = find_operation(name)
    if operation.unit == "GFLOP/s":
        method: Method = CloseRace(evades_cache=name == "hgemm", on_tensors=True)
    else:
        method = Method(lambda *_: SECONDS, on_tensors=True)
    for kind in kinds:
        title = f"{operation.title}, {'float32' if kind == NORMAL else kind}"
        yield compare(
            operation, title, [DEFAULT, peer], shapes, method, baseline=peer, kinds=[kind]
        )


def benchmark_sixteen_bits() -> Iterator[Benchmark]:
    yield from _race("hgemm", GEMMS, SIXTEEN_BIT_NAMES)
    yield from _race("attention", NARROW_HEADS + WIDE_HEADS, SIXTEEN_BIT_NAMES, TORCH_CUDNN)
    unmasked = [name + UNMASKED for name in SIXTEEN_BIT_NAMES]
    yield from _race("attention", NARROW_HEADS, unmasked, TORCH_CUDNN)
    yield from _race("attention", WIDE_HEADS, [NORMAL])
    for name in ("softmax", "layer_norm"):
        yield from _race(name, ROWS, SIXTEEN_BIT_NAMES)
