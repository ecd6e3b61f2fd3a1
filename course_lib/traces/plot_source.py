"""The source of a traced kernel, with each line's cost beside it."""

import textwrap
from collections import Counter
from pathlib import Path

from course_lib.plotting.style import (
    INK,
    PALE_BLUE,
    PALE_ORANGE,
    Picture,
    blank,
    box,
    literal,
    picture,
)
from course_lib.traces.records import LineCost

_COLUMNS, _CONTEXT = 100, 2


def _verdict(cost: LineCost) -> str:
    unit = "sectors" if cost.space == "global" else "wavefronts"
    waste = (
        f"{cost.transactions / cost.ideal:.1f}× the ideal"
        if cost.transactions > cost.ideal
        else "ideal"
    )
    requests = "1 request" if cost.requests == 1 else f"{cost.requests:,} requests"
    return (
        f"↳ {cost.space} {cost.op} of {cost.array or 'an array'}: {requests}, "
        f"{cost.per_request:.1f} {unit} each, {waste}"
    )


def _rows(costs: list[LineCost], sources: dict[str, str]) -> list[tuple[str, str | None]]:
    """Text, and a background for the rows that state a cost."""
    rows: list[tuple[str, str | None]] = []
    for file in Counter(cost.file for cost in costs):
        here = [cost for cost in costs if cost.file == file]
        lines = textwrap.dedent(sources.get(file, "").expandtabs(4)).splitlines()
        shown = sorted(
            {
                n
                for cost in here
                for n in range(max(1, cost.line - _CONTEXT), cost.line + _CONTEXT + 1)
            }
        )
        rows.append((f"{Path(file).name}", None))
        for number in shown:
            if number - 1 not in shown and number != shown[0]:
                rows.append(("   …", None))
            if number <= len(lines):
                rows.append((f"{number:4}  {lines[number - 1]}"[: _COLUMNS + 6], None))
            for cost in (cost for cost in here if cost.line == number):
                rows.append(
                    (
                        " " * 10 + _verdict(cost),
                        PALE_ORANGE if cost.transactions > cost.ideal else PALE_BLUE,
                    )
                )
    return rows


def annotated_source(costs: list[LineCost], sources: dict[str, str]) -> Picture:
    rows = _rows(costs, sources)
    figure = picture("source with each line's cost", 9, 0.2 + 0.2 * len(rows))
    axes = blank(figure.subplots(), 100, len(rows), square=False)
    for y, (text, background) in enumerate(rows):
        if background:
            box(axes, 7, y + 0.05, 93, 0.9, fill=background, linewidth=0)
        weight = "bold" if background == PALE_ORANGE else "normal"
        axes.text(
            0,
            y + 0.5,
            literal(text),
            family="monospace",
            size=9,
            va="center",
            color=INK,
            weight=weight,
            clip_on=True,
        )
    return figure
