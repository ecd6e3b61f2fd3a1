"""Runs one lesson under Colab's conditions: its Python and packages, and an empty folder."""

import itertools
import os
import shutil
import tempfile
from datetime import datetime
from pathlib import Path

import nbformat

from course_lib.classroom.publishing import ARCHIVE
from course_lib.toolchain import machine
from scripts.environments import ROOT, Environment, publish_repository, run

# Those that the course needs, from the list at github.com/googlecolab/backend-info.
PREINSTALLED = (
    "ipython==7.34.0",
    "ipykernel==6.17.1",
    "numpy==2.1.3",
    "matplotlib==3.10.0",
    "Cython==3.0.12",
    "beautifulsoup4==4.13.5",
    "charset-normalizer==3.4.9",
    "ml_dtypes==0.6.0",
    "psutil==5.9.5",
    "PyYAML==6.0.3",
    "safetensors==0.8.0",
    "threadpoolctl==3.7.0",
    "tqdm==4.67.3",
    "nbclient",
    "setuptools",
)
LESSON = "notebooks/08_python_extension.ipynb"  # it leans hardest on what is preinstalled
_EXECUTE = """
import nbclient, nbformat
lesson = nbformat.read("lesson.ipynb", 4)
nbformat.write(nbclient.execute(lesson), "lesson.ipynb")
"""


def set_up_seconds(executed: Path) -> float:
    lesson = nbformat.read(executed, as_version=4)
    cell = next(cell for cell in lesson.cells if cell.cell_type == "code")
    if not any("Installing from" in output.get("text", "") for output in cell.outputs):
        raise SystemExit("The set-up cell installed nothing.")
    start, end = (
        datetime.fromisoformat(cell.metadata.execution[moment].removesuffix("Z"))
        for moment in ("iopub.execute_input", "shell.execute_reply")
    )
    return (end - start).total_seconds()


def try_lesson(python: str, published: Path, source: str, *, with_nvcc: bool) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        colab = Environment.create(python, Path(scratch, "environment"), *PREINSTALLED)
        (content := Path(scratch, "content")).mkdir()
        shutil.copy((published if source == "git URL" else ROOT) / LESSON, content / "lesson.ipynb")
        if source == "archive":
            shutil.copy(published / ARCHIVE, content)
        before = colab.versions()
        variables = colab.variables(with_nvcc=with_nvcc) | {"PIP_NO_CACHE_DIR": "1"}
        run(colab.python, "-c", _EXECUTE, cwd=content, env=variables)
        if changed := before - colab.versions():
            raise SystemExit(f"The set-up cell replaced {', '.join(sorted(changed))}.")
        return set_up_seconds(content / "lesson.ipynb")


def main() -> None:
    python = shutil.which(os.environ.get("COLAB_PYTHON", "python3.13"))
    if python is None:
        raise SystemExit("Colab has Python 3.13. Install it, or set COLAB_PYTHON to its path.")
    toolkits = [False, True] if machine.find_nvcc() else [False]
    if len(toolkits) == 1:
        print("There is no nvcc here, so only Colab's CPU runtime is reproduced.")
    with tempfile.TemporaryDirectory() as published:
        publish_repository(Path(published))
        for with_nvcc, source in itertools.product(toolkits, ["archive", "git URL"]):
            seconds = try_lesson(python, Path(published), source, with_nvcc=with_nvcc)
            toolkit = "with nvcc" if with_nvcc else "without nvcc"
            print(f"{source}, {toolkit}: passed; set-up took {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    main()
