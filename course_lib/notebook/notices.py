"""Notices and progress as Markdown, which the notebook tests leave out of their comparison."""

import re
import time
from collections.abc import Iterator, Sequence
from typing import Any

from IPython.display import display

_shown_in_this_cell: set[str] = set()


def _markdown(text: str) -> dict[str, str]:
    return {
        "text/markdown": "> " + re.sub(r"[\\`*_\[\]<>&$~|#!]", r"\\\g<0>", " ".join(text.split()))
    }


def start_cell(*_: object) -> None:
    _shown_in_this_cell.clear()


def show_notice(text: str) -> None:
    """Once in a cell, since a loop may give the same notice many times."""
    if text not in _shown_in_this_cell:
        _shown_in_this_cell.add(text)
        display(_markdown(f"Note: {text}"), raw=True)


def show_progress(items: Sequence[Any], label: str) -> Iterator[Any]:
    started, handle = time.monotonic(), None
    try:
        for done, item in enumerate(items):
            if time.monotonic() - started > 1:
                message = _markdown(f"{label}: {done} of {len(items)}")
                if handle is None:
                    handle = display(message, raw=True, display_id=True)
                else:
                    handle.update(message, raw=True)
            yield item
    finally:  # a loop may end early
        if handle is not None:
            handle.update({"text/markdown": ""}, raw=True)
