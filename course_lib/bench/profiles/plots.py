"""Plots of a profile. Each says where its figures came from."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from course_lib.bench.profiles.records import KernelProfile
from course_lib.plotting.style import (
    BLUE,
    GREEN,
    INK,
    MARKERS,
    ORANGE,
    SERIES,
    Picture,
    literal,
    picture,
)

_PLAIN_NUMBERS = FuncFormatter(lambda value, _: f"{value:,.0f}" if value >= 100 else f"{value:g}")
_STALLS_SHOWN = 4


def _panels(
    origin: str, description: str, height: float, count: int = 1
) -> tuple[Picture, list[Axes]]:
    figure = picture(description, 8, height)
    panels = list(figure.subplots(count, squeeze=False, sharex=True)[:, 0])
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel(f"ncu, {origin}", size=8, color="#555555", x=0.99, ha="right")
    return figure, panels


def roofline(kernels: Sequence[KernelProfile], origin: str) -> Picture:
    kernels = [kernel for kernel in kernels if kernel.flops and kernel.dram_bytes]
    if not kernels:
        raise ValueError("no kernel of this profile does FP32 arithmetic on data in device memory")
    figure, [axes] = _panels(origin, "roofline, on measured traffic", 4.6)
    rate = max(kernel.peak_rate for kernel in kernels) / 1e9
    bandwidth = max(kernel.peak_bandwidth for kernel in kernels) / 1e9
    intensities = [kernel.flops / kernel.dram_bytes for kernel in kernels]
    ridge = rate / bandwidth
    low, high = min(*intensities, ridge) / 2, max(*intensities, ridge) * 2
    axes.plot([low, ridge], [low * bandwidth, rate], color=INK, label=f"{bandwidth:,.0f} GB/s")
    axes.plot([ridge, high], [rate, rate], "--", color=INK, label=f"{rate:,.0f} GFLOP/s")
    for index, (kernel, intensity) in enumerate(zip(kernels, intensities, strict=True)):
        axes.plot(
            intensity,
            kernel.flops / kernel.seconds / 1e9,
            MARKERS[index % len(MARKERS)],
            color=SERIES[index % len(SERIES)],
            markersize=9,
            label=literal(kernel.name),
        )
    axes.set(
        xscale="log",
        yscale="log",
        title="Roofline",
        xlabel="arithmetic intensity (FLOPs for each byte moved in DRAM)",
        ylabel="speed (GFLOP/s)",
    )
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(_PLAIN_NUMBERS)
    axes.grid(color="#E5E5E5")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def traffic(kernels: Sequence[KernelProfile], origin: str) -> Picture:
    count = len(kernels)
    figure, panels = _panels(origin, "bytes moved at each level", 0.8 + 1.15 * count, count)
    for axes, kernel in zip(panels, kernels, strict=True):
        levels = {
            "asked of L1": kernel.requested_bytes / 1e6,
            "through L2": kernel.l2_bytes / 1e6,
            "in DRAM": kernel.dram_bytes / 1e6,
        }
        bars = axes.barh(list(levels), list(levels.values()), color=[ORANGE, GREEN, BLUE], log=True)
        axes.bar_label(bars, [f"{size:,.{int(size < 10)}f}" for size in levels.values()], padding=4)
        axes.invert_yaxis()
        axes.set_title(literal(kernel.name), loc="left", size=10)
    sizes = [size / 1e6 for k in kernels for size in (k.requested_bytes, k.l2_bytes, k.dram_bytes)]
    limits = min(filter(None, sizes), default=1) / 3, 3 * max(*sizes, 1e-6)
    panels[-1].set(xlabel="megabytes, logarithmic scale", xlim=limits)
    panels[-1].xaxis.set_major_formatter(_PLAIN_NUMBERS)
    return figure


def stalls(kernels: Sequence[KernelProfile], origin: str) -> Picture:
    count = len(kernels)
    figure, panels = _panels(origin, "what the warps wait for", 0.8 + 1.35 * count, count)
    for axes, kernel in zip(panels, kernels, strict=True):
        longest = dict(list(kernel.stalls.items())[:_STALLS_SHOWN])
        bars = axes.barh(list(longest), list(longest.values()), color=BLUE)
        axes.bar_label(bars, fmt="%.1f", padding=4)
        axes.invert_yaxis()
        axes.margins(x=0.1)
        axes.set_title(literal(kernel.name), loc="left", size=10)
    panels[-1].set_xlabel("cycles that a warp waits, for each instruction that it runs")
    return figure
