"""Refreshes, on a GPU, everything that the course shows to readers who have none."""

import argparse
import importlib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from traitlets.config import Config

import course_lib as cl
from course_lib.errors import BackendError
from scripts import record_figures, record_sweep, record_training
from scripts.environments import ROOT, run
from scripts.turns import Turns

NOTEBOOKS = ROOT / "notebooks"
SAVED_ON = "saved_on"  # in the metadata of a cell whose output is not from a GPU


def save_ptx() -> None:
    """The copy that lesson 09 reads where there is no NVRTC."""
    if not (path := NOTEBOOKS / "09_driver_api.ipynb").is_file():  # a fork may have deleted it
        return
    lesson = nbformat.read(path, as_version=4)
    magic = "%%writefile kernels.cu\n"
    cell = next(cell for cell in lesson.cells if cell.source.startswith(magic))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernels.cu").write_text(cell.source.removeprefix(magic))
        run("nvcc", "-ptx", "-arch=compute_75", "kernels.cu", cwd=Path(folder))
        ptx = Path(folder, "kernels.ptx").read_text()
    label = "// A saved copy: nvcc compiled the lesson's kernels.cu to this on another machine.\n"
    (ROOT / "cuda_src/lesson_files/saved_kernels.ptx").write_text(label + ptx)


def record(paths: Sequence[Path], with_figures: bool) -> list[Path]:
    """What lessons read where there is no GPU. Returns the lessons whose recording failed."""
    save_ptx()
    if with_figures:
        record_figures.record()
    if record_training.LESSON in (path.stem for path in paths):
        record_training.record()
    return record_sweep.record(paths)


def _code_cells(lesson: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in lesson.cells if cell.cell_type == "code"]


def _depends_on_the_machine(cell: NotebookNode) -> bool:
    return "nbval-ignore-output" in cell.metadata.get("tags", [])


def _committed_cells(path: Path) -> list[NotebookNode]:
    """From git, since running the lesson in an editor replaces the outputs in the file."""
    command = ["git", "show", f"HEAD:./{path.name}"]
    shown = subprocess.run(command, cwd=path.parent, capture_output=True, encoding="utf-8")
    return [] if shown.returncode else _code_cells(nbformat.reads(shown.stdout, as_version=4))


def keep_gpu_outputs(cells: Sequence[NotebookNode], earlier: Sequence[NotebookNode]) -> None:
    """Gives unchanged cells that depend on the machine their GPU's output, and marks the rest."""
    unused = [cell for cell in earlier if cell.outputs and SAVED_ON not in cell.metadata]
    for cell in cells:
        same = next((old for old in unused if old.source == cell.source), None)
        if same is None or not _depends_on_the_machine(cell):
            cell.metadata[SAVED_ON] = "simulator"
            continue
        unused.remove(same)
        cell.outputs = same.outputs
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = cell.execution_count


def run_lesson(path: Path, on_simulator: bool, turns_folder: Path) -> str:
    """Saves the lesson's outputs. If a cell fails, it saves nothing and returns the reason."""
    try:
        lesson = nbformat.read(path, as_version=4)
        metadata, turns = dict(lesson.metadata), Turns(turns_folder)
        may_time = list(filter(_depends_on_the_machine, _code_cells(lesson)[1:]))  # not the set-up
        client = NotebookClient(
            lesson,
            record_timing=False,
            coalesce_streams=True,
            startup_timeout=180,
            resources={"metadata": {"path": NOTEBOOKS}},
            on_cell_execute=lambda cell, **_: turns.begin(alone=cell in may_time),
            on_cell_executed=lambda **_: turns.end(),
        )
        # Not in the files and progress of whoever works in this checkout.
        with (
            tempfile.TemporaryDirectory() as work,
            tempfile.TemporaryDirectory() as sockets,
            closing(turns),
        ):
            # Kernels that start together can pick the same TCP port, and get each other's messages.
            client.config = Config(KernelManager={"transport": "ipc", "ip": f"{sockets}/kernel"})
            apart = {"COURSE_WORK": work, "COURSE_PROGRESS": f"{work}/progress.json"}
            client.execute(env=os.environ | apart)
    except Exception as error:  # whatever it is, the other lessons go on
        return re.sub(r"\x1b\[[\d;]*m", "", f"{type(error).__name__}: {error}")
    lesson.metadata = metadata
    for cell in _code_cells(lesson):
        cell.metadata.pop(SAVED_ON, None)
        # A finished progress line leaves an empty output.
        cell.outputs = [out for out in cell.outputs if out.get("data") != {"text/markdown": ""}]
    if on_simulator:
        keep_gpu_outputs(_code_cells(lesson), _committed_cells(path))
    nbformat.write(lesson, path)
    return ""


def run_lessons(paths: Sequence[Path], jobs: int, on_simulator: bool) -> Iterator[Path]:
    """Reports each lesson as it ends, and yields those that failed."""
    # On a new machine this builds a cache and says so, which must not land in a lesson's output.
    importlib.import_module("matplotlib.font_manager")
    with (
        tempfile.TemporaryDirectory() as turns,
        ProcessPoolExecutor(jobs, get_context("spawn")) as pool,
    ):
        running = {pool.submit(run_lesson, path, on_simulator, Path(turns)): path for path in paths}
        for done in as_completed(running):
            path, failure = running[done], done.result()
            print(f"{path.name}: " + (f"FAILED\n{failure}" if failure else "saved"), flush=True)
            if failure:
                yield path


def in_batches(paths: Sequence[Path]) -> list[list[Path]]:
    """nvidia-smi prints the path of each process on the GPU, so a lesson with it runs alone."""
    alone = [path for path in paths if b"nvidia-smi" in path.read_bytes()]
    return [*([path] for path in alone), [path for path in paths if path not in alone]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", type=Path, help="refresh only these")
    parser.add_argument(
        "--jobs", type=int, default=1, help="lessons at once; a tagged cell still runs alone"
    )
    parser.add_argument("--simulator", action="store_true", help="for edited lessons, with no GPU")
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs takes a positive number")
    if options.simulator and not options.lessons:
        parser.error("--simulator needs the lessons that you edited")
    if missing := [path for path in options.lessons if not path.is_file()]:
        parser.error(f"there is no lesson at {missing[0]}")
    os.environ["COURSE_BACKEND"] = "simulator" if options.simulator else "gpu"
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    try:
        cl.backend()
    except BackendError as error:
        raise SystemExit(f"{error}\nWith no GPU, name the lessons and add --simulator.") from None
    paths = options.lessons or sorted(NOTEBOOKS.glob("*.ipynb"))
    failed: set[Path] = set()
    if not options.simulator:
        # A process keeps its hold on the GPU until it ends, and lessons should find the GPU free.
        with ProcessPoolExecutor(1, get_context("spawn")) as apart:
            failed.update(apart.submit(record, paths, not options.lessons).result())
    for batch in in_batches(paths):
        failed.update(run_lessons(batch, options.jobs, options.simulator))
    if failed:
        names = " ".join(sorted(path.name for path in failed))
        raise SystemExit(f"Failed, and left unchanged: {names}")


if __name__ == "__main__":
    main()
