"""All that the course needs to know of an operation, to call, check, trace and time its rungs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from course_lib.errors import did_you_mean
from course_lib.ladders.table import Rung, read_rungs
from course_lib.launch.signature import Form, Parameter, Signature

Shape = tuple[int, ...]
Sizes = tuple[int, ...]  # the signature's numbers, such as (m, n, k)
Arrays = Sequence[NDArray[Any]]


@dataclass(frozen=True, eq=False, repr=False)
class Operation:
    """docs/contributing.md describes each field."""

    title: str
    signature: Signature
    folder: Path
    measure: Callable[..., tuple[Sizes, Shape]]
    inputs: Callable[..., Arrays]
    reference: Callable[..., NDArray[Any]]
    tolerance: Callable[..., Any]
    work: Callable[..., float]
    unit: str
    size_label: str
    awkward_sizes: Sequence[Sizes]
    traced_sizes: Sizes
    timed_sizes: Sequence[int | Sizes]
    in_place_is_safe: bool = False
    numpy: Callable[..., object] | None = None
    baseline: str = "numpy"
    sample: Callable[..., Arrays] | None = None
    default_rung: Callable[..., str] | None = None
    lean_rung: Callable[[], str] | None = None
    built_at_install: bool = False
    run_on_host: Callable[..., None] | None = None
    run: Callable[..., Any] | None = None
    from_one_size: Callable[[int], Sizes] | None = None

    @property
    def name(self) -> str:
        return self.signature.name

    def __repr__(self) -> str:
        return f"<Operation {self.name}>"

    @cached_property
    def operands(self) -> tuple[Parameter, ...]:
        return tuple(p for p in self.signature.parameters if p.form is Form.READS)

    @cached_property
    def result(self) -> Parameter:
        return self.signature.parameters[len(self.operands)]

    @cached_property
    def size_names(self) -> tuple[str, ...]:
        return tuple(p.name for p in self.signature.parameters if not p.is_array)

    @cached_property
    def rungs(self) -> dict[str, Rung]:
        return {rung.name: rung for rung in read_rungs(self.folder)}

    def find_rung(self, name: str) -> Rung:
        if not isinstance(name, str):
            raise TypeError(
                "a kernel is a rung's name, such as 'tiled', or a function from cl.compile, not "
                f"{type(name).__name__}"
            )
        if name not in self.rungs:
            raise ValueError(
                f"unknown kernel {name!r}.{did_you_mean(name, self.rungs)} The rungs are: "
                f"{', '.join(self.rungs)}."
            )
        return self.rungs[name]

    def as_sizes(self, size: int | Sequence[int]) -> Sizes:
        """One number stands for every size, unless the operation says what it stands for."""
        count = len(self.size_names)
        if self.from_one_size and hasattr(size, "__index__") and (side := size.__index__()) > 0:
            size = self.from_one_size(side)
        sizes = tuple(size) if isinstance(size, Sequence) else (size,) * count
        if len(sizes) != count or not all(hasattr(n, "__index__") and n > 0 for n in sizes):
            or_each = f", or {count} of them ({', '.join(self.size_names)})" if count > 1 else ""
            raise ValueError(f"a size is a positive whole number{or_each}, not {size!r}")
        return tuple(map(int, sizes))

    def describe(self, sizes: Sizes) -> str:
        return ", ".join(f"{name} = {n}" for name, n in zip(self.size_names, sizes, strict=True))
