"""The lessons' timing programs: run on a GPU, and elsewhere shown as they were recorded on one."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from course_lib import output
from course_lib.bench.recordings import read_entries, write_entries
from course_lib.toolchain import selection
from course_lib.toolchain.tools import tool

RECORDING = Path(__file__).with_name("recorded_sweep.json")


class Sweep(NamedTuple):
    hardware: str
    date: str
    lines: list[str]


def read_sweeps() -> dict[str, Sweep]:
    return {name: Sweep(**sweep) for name, sweep in read_entries(RECORDING, "sweeps").items()}


def write_sweeps(sweeps: Mapping[str, Sweep]) -> None:
    write_entries(RECORDING, "sweeps", {name: sweep._asdict() for name, sweep in sweeps.items()})


def run_or_replay(name: str) -> None:
    """Run the program `./name` on the GPU. With none, show what the lesson's version printed."""
    if selection.backend() == "gpu":
        tool(f"./{name}")
    elif sweep := read_sweeps().get(name):
        print(*sweep.lines, f"recorded on {sweep.hardware}, {sweep.date}", sep="\n")
        output.notice(
            f"There is no GPU here, so {name} was not run. This is a recording of the lesson's own "
            "version, and your edits do not change it."
        )
    else:
        output.notice(f"{name} needs a GPU, so it was not run, and there is no recording of it.")
