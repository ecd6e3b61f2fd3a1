"""A profile, with ways to ask about it and draw it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from course_lib.bench.profiles.records import KernelProfile
from course_lib.errors import did_you_mean
from course_lib.tables import text_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_UNITS = {"compute": "compute", "l1": "L1", "l2": "L2", "dram": "DRAM"}


@dataclass(frozen=True, repr=False)
class Profile:
    """Shows as a table. The plot methods draw it."""

    kernels: Sequence[KernelProfile]
    hardware: str
    date: str
    is_recorded: bool = False

    @property
    def origin(self) -> str:
        return f"{'recorded' if self.is_recorded else 'measured'} on {self.hardware}, {self.date}"

    def __iter__(self) -> Iterator[KernelProfile]:
        return iter(self.kernels)

    def __getitem__(self, name: str) -> KernelProfile:
        by_name = {kernel.name: kernel for kernel in self}
        if name not in by_name:
            raise ValueError(
                f"the profile has no kernel {name!r}.{did_you_mean(str(name), by_name)} It has: "
                f"{', '.join(by_name)}."
            )
        return by_name[name]

    def only(self, name: str, *others: str) -> "Profile":
        """The profile of just these kernels."""
        return replace(self, kernels=[self[each] for each in (name, *others)])

    def __repr__(self) -> str:
        rows = [
            (
                kernel.name,
                f"{1000 * kernel.seconds:.3f}",
                *(f"{kernel.busy[unit]:.0f}%" for unit in _UNITS),
                f"{kernel.occupancy:.0f}%",
                next(iter(kernel.stalls), ""),
            )
            for kernel in self
        ]
        header = ("kernel", "ms", *_UNITS.values(), "occupancy", "longest stall")
        return f"{text_table(header, rows, left=(0, len(header) - 1))}\n{self.origin}"

    def report(self, section: str = "") -> None:
        """Prints ncu's own tables for each kernel: those with `section` in their title."""
        titles = list(self.kernels[0].sections)
        wanted = [title for title in titles if section.lower() in title.lower()]
        if not wanted:
            raise ValueError(
                f"the profile has no section {section!r}. It has: {', '.join(titles)}."
            )
        for kernel in self:
            for title in wanted:
                print(f"{kernel.name}: {title}\n{kernel.sections[title]}")
        print(self.origin)

    def plot_roofline(self) -> "Figure":
        """Each kernel at its FLOPs for each byte that moved in device memory."""
        from course_lib.bench.profiles import plots

        return plots.roofline(self.kernels, self.origin)

    def plot_traffic(self) -> "Figure":
        """The bytes that each kernel moved at each level of memory."""
        from course_lib.bench.profiles import plots

        return plots.traffic(self.kernels, self.origin)

    def plot_stalls(self) -> "Figure":
        """What each kernel's warps waited for."""
        from course_lib.bench.profiles import plots

        return plots.stalls(self.kernels, self.origin)
