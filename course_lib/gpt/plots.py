"""The loss curve, and a step's time by kernel."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from course_lib.gpt.config import VOCABULARY
from course_lib.plotting.style import BLUE, GREY, ORANGE, RED, Picture, literal, picture


class Curve(NamedTuple):
    title: str
    losses: Sequence[float]
    tested: Mapping[int, float]


class Bar(NamedTuple):
    label: str
    calls: int
    seconds: float
    is_replaced: bool


def losses(curves: Sequence[Curve]) -> Picture:
    figure = picture("the loss at each step", 3 + 3 * len(curves), 3.8)
    panels = figure.subplots(1, len(curves), sharey=True, squeeze=False)[0]
    for axes, curve in zip(panels, curves, strict=True):
        axes.plot(curve.losses, color=BLUE, lw=0.8, label="training text")
        axes.plot(*zip(*curve.tested.items(), strict=True), "o--", color=RED, label="unseen text")
        axes.axhline(math.log(VOCABULARY), color=GREY, ls=":", label="a blind guess")
        axes.set_title(curve.title, size=10)
        axes.set(xlabel="step")
        axes.grid(alpha=0.3)
    panels[0].set(ylabel="loss: mean of -ln(probability)", ylim=(0, None))
    panels[-1].legend(loc="upper right", bbox_to_anchor=(1, 0.92))
    return figure


def costs(title: str, bars: Sequence[Bar]) -> Picture:
    figure = picture("a step's time, by kernel", 8, 1.3 + 0.24 * len(bars))
    axes, total = figure.subplots(), sum(bar.seconds for bar in bars)
    drawn = axes.barh(
        [literal(bar.label) for bar in bars],
        [1e3 * bar.seconds for bar in bars],
        color=[ORANGE if bar.is_replaced else BLUE for bar in bars],
    )
    notes = [f"{b.seconds / total:.0%}, in {b.calls} call{'s' * (b.calls > 1)}" for b in bars]
    axes.bar_label(drawn, notes, padding=3, size=8)
    axes.set_title(title, size=10)
    axes.set(xlabel="milliseconds in one step")
    axes.margins(x=0.25, y=0.02)
    axes.invert_yaxis()
    return figure
