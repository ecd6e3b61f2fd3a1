"""Which elements of each array one block, and one of its threads, touch."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from course_lib.plotting.style import GREY, INK, PALE_GREY, SKY, Picture, literal, picture
from course_lib.traces.records import Launch, Touches

_MOST_OBLONG = 2  # a longer, thinner array is stretched


def _levels(name: str, touches: list[Touches], shape: int | tuple[int, ...] | None) -> NDArray[Any]:
    """0 where untouched, 1 for the block, 2 for the thread. Leading axes stack up as rows."""
    needed = max(max(touch.by_block) for touch in touches) + 1
    sides = np.atleast_1d(needed if shape is None else shape or 1)
    levels = np.zeros(sides.prod(), np.uint8)
    if levels.size < needed:
        raise ValueError(
            f"{name} is given as {' x '.join(map(str, sides))}, but element {needed - 1} is touched"
        )
    for touch in touches:
        levels[touch.by_block] = 1
    for touch in touches:
        levels[touch.by_thread] = 2
    return levels.reshape(-1, sides[-1])


def _tallness(rows: int, columns: int) -> float:
    return float(np.clip(rows / columns, 1 / _MOST_OBLONG, _MOST_OBLONG)) if rows > 1 else 1 / 8


def _draw(axes: Axes, levels: NDArray[Any], height_pixels: float) -> None:
    rows, columns = levels.shape
    tallness = _tallness(rows, columns)
    # Elements that share a pixel or two show as their highest level, so that none vanishes.
    for axis, pixels in enumerate((height_pixels, height_pixels / tallness)):
        step = max(1, math.ceil(1.5 * levels.shape[axis] / pixels))
        levels = np.maximum.reduceat(levels, np.arange(0, levels.shape[axis], step), axis)
    axes.imshow(
        levels,
        cmap=ListedColormap([PALE_GREY, SKY, INK]),
        vmin=0,
        vmax=2,
        interpolation="nearest",
        extent=(-0.5, columns - 0.5, rows - 0.5, -0.5),
        aspect=tallness * columns / rows,
    )
    axes.spines[:].set(position=("outward", 2), color=GREY)  # or they would hide the edge
    for ticks in (axes.xaxis, axes.yaxis):
        ticks.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))


def touched_elements(launch: Launch, shapes: dict[str, tuple[int, ...]]) -> Picture:
    names = list(dict.fromkeys(touches.array for touches in launch.touches))
    if not names:
        raise ValueError(
            f"the watched block of {launch.kernel} touched no global array; is it inside the grid?"
        )
    if shapes and shapes.keys().isdisjoint(names):
        raise ValueError(
            f"{launch.kernel} has no array named {min(shapes)}; it touches {', '.join(names)}"
        )
    names = [name for name in shapes if name in names] or names
    touches = {name: [each for each in launch.touches if each.array == name] for name in names}
    levels = {name: _levels(name, touches[name], shapes.get(name)) for name in names}
    width = max(30, 900 / len(names) - 90)  # in pixels, at 100 to an inch
    heights = {name: min(width * _tallness(*levels[name].shape), 260) for name in names}
    figure = picture(
        "elements that a block and a thread touch", 9, 1.7 + max(heights.values()) / 100
    )
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        _draw(axes, levels[name], heights[name])
        verbs = " and ".join("read" if each.op == "load" else "written" for each in touches[name])
        axes.set(
            title=literal(f"{name} ({verbs})"),
            xlabel="column",
            ylabel="row, with the planes stacked" if np.size(shapes.get(name, 0)) > 2 else "row",
        )
    legend = [
        Patch(facecolor=colour, edgecolor=GREY, label=text)
        for colour, text in (
            (INK, "one thread"),
            (SKY, "the rest of its block"),
            (PALE_GREY, "untouched by this block"),
        )
    ]
    figure.legend(handles=legend, loc="outside lower center", ncols=3, frameon=False)
    figure.suptitle(literal(launch.kernel))
    return figure
