"""Where text and notices go. A notebook puts its own handlers in place of the terminal's."""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

NOTICE_PREFIX = "simulator: note: "
T = TypeVar("T")


def _print_notice(text: str) -> None:
    print(f"note: {text}", file=sys.stderr, flush=True)


def _progress_bar(items: Sequence[Any], label: str) -> Iterable[Any]:
    from tqdm import tqdm

    return tqdm(items, label, leave=False, delay=1, mininterval=0.2 if sys.stderr.isatty() else 10)


class Handlers:  # no dataclass, because every worker would pay for importing that module
    def __init__(
        self,
        notice: Callable[[str], None] = _print_notice,
        progress: Callable[[Sequence[Any], str], Iterable[Any]] = _progress_bar,
        display: Callable[[Any], object] | None = None,
    ) -> None:
        self.notice, self.progress, self.display = notice, progress, display


handlers = Handlers()


def progress(items: Sequence[T], label: str) -> Iterable[T]:
    """Iterate, showing how far it has got if it takes a while."""
    return handlers.progress(items, label)


def notice(text: str) -> None:
    """Tell the user something that is true of this machine and not part of a result."""
    handlers.notice(text)


def show(draw: Callable[[], object]) -> None:
    """Draw and display a picture, where pictures can be shown."""
    if handlers.display:
        handlers.display(draw())


def echo(text: str) -> None:
    """Show a program's output as it arrives, lifting out the simulator's notices."""
    for line in text.splitlines(keepends=True):
        before, marker, message = line.partition(NOTICE_PREFIX)
        sys.stdout.write(before)
        if marker:
            sys.stdout.flush()
            notice(message.strip())
    sys.stdout.flush()


def echo_errors(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)
