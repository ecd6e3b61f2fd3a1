"""All that the course needs to know of an operation, to call, check, trace and time its rungs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from course_lib.arrays.accuracy import rounding_error
from course_lib.arrays.dtypes import FLOAT32, DType, as_dtype, name_of
from course_lib.errors import did_you_mean
from course_lib.ladders.table import Rung, read_rungs
from course_lib.ladders.workload import Sizes as Sizes
from course_lib.ladders.workload import Workload
from course_lib.launch.signature import Form, Parameter, Signature, parameter

Shape = tuple[int, ...]
Arrays = Sequence[NDArray[Any]]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Operation(Workload):
    """docs/contributing.md describes each field."""

    signature: Signature
    name: str = field(init=False)
    size_names: tuple[str, ...] = field(init=False)
    folder: Path | None
    measure: Callable[..., tuple[Sizes, Shape]]
    inputs: Callable[..., Arrays]
    reference: Callable[..., NDArray[Any]]
    tolerance: Callable[..., Any]
    awkward_sizes: Sequence[Sizes]
    traced_sizes: Sizes
    timed_sizes: Sequence[int | Sizes]
    in_place_is_safe: bool = False
    numpy: Callable[..., object] | None = None
    baseline: str = "numpy"
    rounded_terms: Callable[..., Any] | None = None
    sample: Callable[..., Arrays] | None = None
    default_rung: Callable[..., str] | None = None
    lean_rung: Callable[[], str] | None = None
    built_at_install: bool = False
    run_on_host: Callable[..., None] | None = None
    run: Callable[..., Any] | None = None
    function: Callable[..., Any] | None = None
    flops: Callable[..., float] | None = None
    peers: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    problem_type: Callable[..., Any] | None = None
    options: Mapping[str, bool] = field(default_factory=dict)  # set by `given`
    origin: "Operation | None" = None  # before any option was given
    untyped: "Operation | None" = None  # before `typed` changed its arrays' types

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.signature.name)
        object.__setattr__(self, "size_names", self._size_names())

    def _size_names(self) -> tuple[str, ...]:
        numbers = (p.name for p in self.signature.parameters if not p.is_array)
        return tuple(name for name in numbers if name not in self.options)

    @cached_property
    def operands(self) -> tuple[Parameter, ...]:
        return tuple(p for p in self.signature.parameters if p.form is Form.READS)

    @cached_property
    def result(self) -> Parameter:
        return self.signature.parameters[len(self.operands)]

    def given(self, **options: bool) -> "Operation":
        """With values for the switches that end its signature, such as `causal`."""
        return _with_options(self.origin or self, tuple({**self.options, **options}.items()))

    def with_each_switched(self) -> list["Operation"]:
        return [self.given(**{name: not value}) for name, value in self.options.items()]

    def numbers(self, sizes: Sizes) -> Sizes:
        """What a rung takes after its arrays."""
        return (*sizes, *self.options.values())

    def typed(self, operands: DType, result: DType) -> "Operation":
        """The same, on arrays of other types. A 16-bit result may also lose its rounding."""
        if (self.operands[0].dtype, self.result.dtype) == (operands, result):
            return self
        if self.origin:
            return self.origin.typed(operands, result).given(**self.options)
        return (
            self.untyped.typed(operands, result) if self.untyped else _typed(self, operands, result)
        )

    def as_taken_by(
        self, kernel: object, operands: DType | None = None, out: DType | None = None
    ) -> "Operation":
        """In the types for which the rung named `kernel` is built, given those of the arrays."""
        rung = self.rungs.get(kernel) if isinstance(kernel, str) else None
        if rung is None:
            return self
        if not rung.dtypes:
            return self.typed(FLOAT32, FLOAT32) if self.untyped else self
        operands = self.operands[0].dtype if operands is None else operands
        out = self.result.dtype if out is None else out
        if rung.dtype:
            operands = out = out if name_of(out) in rung.dtypes else as_dtype(rung.dtype)
        return self.typed(
            operands if name_of(operands) in rung.dtypes else as_dtype(rung.dtypes[0]), out
        )

    @cached_property
    def rungs(self) -> dict[str, Rung]:
        return {rung.name: rung for rung in read_rungs(self.folder)} if self.folder else {}

    def find_rung(self, name: str) -> Rung:
        if not isinstance(name, str):
            raise TypeError(
                "a kernel is a rung's name, such as 'tiled', or a function from cl.compile, not "
                f"{type(name).__name__}"
            )
        if not self.rungs:
            raise ValueError(f"unknown kernel {name!r}. {self.name} is your own, and has no rungs.")
        if name not in self.rungs:
            raise ValueError(
                f"unknown kernel {name!r}.{did_you_mean(name, self.rungs)} The rungs are: "
                f"{', '.join(self.rungs)}."
            )
        return self.rungs[name]

    def describe(self, sizes: Sizes) -> str:
        values = [*zip(self.size_names, sizes, strict=True), *self.options.items()]
        return ", ".join(f"{name} = {value}" for name, value in values)


# Both are cached, because an operation's identity keys its loaded rungs and its recorded times.
@cache
def _with_options(origin: Operation, options: tuple[tuple[str, bool], ...]) -> Operation:
    names, values = [p.name for p in origin.signature.parameters], dict(options)
    if list(values) != names[len(names) - len(values) :]:
        raise ValueError(f"{origin.signature} does not end with {', '.join(values)}")
    return replace(
        origin,
        title=", ".join([origin.title, *(name for name in values if values[name])]),
        reference=partial(origin.reference, **values),
        tolerance=partial(origin.tolerance, **values),
        work=partial(origin.work, **values),
        function=origin.function and partial(origin.function, **values),
        options=values,
        origin=origin,
    )


@cache
def _typed(untyped: Operation, operands: DType, result: DType) -> Operation:
    parameters = tuple(
        parameter(p.name, p.form, result if p.writes else operands) if p.is_array else p
        for p in untyped.signature.parameters
    )
    # Work in bytes is that of float32 arrays, with as many outputs as inputs.
    share = (operands.itemsize + result.itemsize) / 8 if untyped.unit == "GB/s" else 1

    def tolerance(*arrays: Any, **options: bool) -> Any:
        allowed = untyped.tolerance(*arrays, **options)
        if result == FLOAT32:
            return allowed
        magnitude = abs(untyped.reference(*arrays, **options)) + allowed
        if untyped.rounded_terms and operands == result:
            magnitude += untyped.rounded_terms(*arrays, **options)
        return allowed + rounding_error(magnitude, result)

    return replace(
        untyped,
        signature=replace(untyped.signature, parameters=parameters),
        tolerance=tolerance,
        work=lambda *sizes, **options: share * untyped.work(*sizes, **options),
        untyped=untyped,
    )
