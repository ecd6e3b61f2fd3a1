"""A ladder's rungs, as the rungs.json in its folder lists them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Rung(NamedTuple):
    """`source` defines OPERATION_NAME. Paths start from the ladder's folder."""

    name: str
    source: Path
    idea: str
    helpers: Sequence[Path] = ()  # other sources that it calls into
    on_cpu: bool = False
    joined: bool = False  # at install, it is compiled in one file with the others that are
    simulated: bool = True  # whether the simulator can run it
    architecture: str | None = None  # the only one that it builds for, such as "90a"
    oldest_architecture: int = 0  # the first on which it does what it says, such as 80
    strided: bool = False  # it also takes transposed operands and stacks, as matmul/strided.h says
    library: str | None = None  # of the toolkit's, such as "cublas"
    exact: bool = True  # if not, it fails the accuracy rule and is there for comparison
    grouped: bool = False  # attention's k and v may have their own number of heads and length
    dtypes: Sequence[str] = ()  # the operand types that it is built for; others become the first
    dtype: str | None = None  # of all its arrays, unless `out` is of another of its `dtypes`
    oldest_for_bfloat16: int = 0  # the first architecture on which it takes that type
    max_outputs: int | None = None
    max_timed_size: int | None = None  # beyond this, benchmarks skip it unless asked by name

    @property
    def is_traceable(self) -> bool:
        return self.simulated and not (self.on_cpu or self.library)


def read_rungs(folder: Path) -> tuple[Rung, ...]:
    rungs = (Rung(**entry) for entry in json.loads((folder / "rungs.json").read_bytes()))
    return tuple(
        rung._replace(
            source=folder / rung.source,
            dtypes=tuple(rung.dtypes),
            helpers=tuple((folder / helper).resolve() for helper in rung.helpers),
        )
        for rung in rungs
    )
