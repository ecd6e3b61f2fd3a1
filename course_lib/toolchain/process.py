"""Runs a child process within limits, streaming its output, and leaves nothing of it behind."""

import codecs
import contextlib
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

Listener = Callable[[str], None]
_KEPT_CHARACTERS = 1 << 20  # at each end of the output


class Limits(NamedTuple):
    seconds: float | None = None
    output_bytes: int | None = None
    memory_bytes: int | None = None


class Outcome(NamedTuple):
    status: int
    output: str
    exceeded: str | None  # "timeout", "output" or "memory"


class _Transcript:
    """Keeps and shows the start of the output, then holds only its end."""

    def __init__(self) -> None:
        self.head, self.tail, self.size = "", "", 0

    def add(self, text: str, listener: Listener | None, *, shorten: bool) -> None:
        self.size += len(text)
        overflowing = len(self.head) >= _KEPT_CHARACTERS
        if overflowing:
            self.tail = (self.tail + text)[-_KEPT_CHARACTERS:]
        else:
            self.head += text
        if listener and not (overflowing and shorten):
            listener(text)


def _resident_bytes(pid: int) -> int:
    try:
        root = psutil.Process(pid)
        return sum(member.memory_info().rss for member in [root, *root.children(recursive=True)])
    except psutil.Error:
        return 0


def _exceeded(limits: Limits, started: float, output_size: int, pid: int) -> str | None:
    if limits.seconds is not None and time.monotonic() - started > limits.seconds:
        return "timeout"
    if limits.output_bytes is not None and output_size > limits.output_bytes:
        return "output"
    if limits.memory_bytes is not None and _resident_bytes(pid) > limits.memory_bytes:
        return "memory"
    return None


def run_process(
    command: Sequence[str | Path],
    *,
    on_output: Listener | None = None,
    on_errors: Listener | None = None,
    limits: Limits = Limits(),
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Outcome:
    """With `on_errors` it acts for a terminal: streams stay apart and whole, stdin is kept."""
    terminal = on_errors is not None
    child = subprocess.Popen(
        command,
        cwd=cwd,
        env=env,
        start_new_session=True,
        stdin=None if terminal else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE if terminal else subprocess.STDOUT,
    )
    transcript, started, exceeded = _Transcript(), time.monotonic(), None
    with child, selectors.DefaultSelector() as selector:
        try:
            for pipe, listener in ((child.stdout, on_output), (child.stderr, on_errors)):
                if pipe:
                    selector.register(
                        pipe,
                        selectors.EVENT_READ,
                        (codecs.getincrementaldecoder("utf-8")("replace"), listener),
                    )
            while not exceeded:
                finished = child.poll() is not None
                ready = selector.select(0 if finished else 0.05 if selector.get_map() else 0.002)
                for key, _ in ready:
                    decoder, listener = key.data
                    chunk = os.read(key.fd, 1 << 16)
                    transcript.add(
                        decoder.decode(chunk, final=not chunk), listener, shorten=not terminal
                    )
                    if not chunk:
                        selector.unregister(key.fileobj)
                if finished and not ready:
                    break
                exceeded = _exceeded(limits, started, transcript.size, child.pid)
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
    if transcript.tail and on_output and not terminal:
        shown = transcript.tail[-4000:]
        if hidden := transcript.size - len(transcript.head) - len(shown):
            on_output(f"\n[{hidden} characters of output are not shown]\n")
        on_output(shown)
    return Outcome(child.returncode, transcript.head + transcript.tail, exceeded)
