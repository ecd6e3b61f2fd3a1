"""Records, on a GPU, the programs that lessons pass to `cl.run_or_replay` and `cl.profile`."""

import datetime
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import nbformat

from course_lib.bench.profiles.replaying import measure_profile, read_profiles, write_profiles
from course_lib.bench.sweeps import Sweep, read_sweeps, write_sweeps
from course_lib.errors import CourseError
from course_lib.paths import CUDA_SRC
from course_lib.toolchain import selection


def programs_of(lesson: Path, call: str = "run_or_replay") -> Iterator[tuple[str, dict[str, str]]]:
    """Each program that is passed to `call`, with the files that the lesson has written by then."""
    files: dict[str, str] = {}
    for cell in nbformat.read(lesson, as_version=4).cells:
        if written := re.match(r"%%writefile (\S+)\n", cell.source):
            files[written[1]] = cell.source[written.end() :]
        elif cell.cell_type == "code":
            for name in re.findall(rf'cl\.{call}\("(\w+)"\)', cell.source):
                yield name, dict(files)


@contextmanager
def _built(name: str, files: dict[str, str]) -> Iterator[Path]:
    flags = ["-O2", "-std=c++17", "-arch=native", f"-I{CUDA_SRC}", f"-I{CUDA_SRC / 'lesson_files'}"]
    with tempfile.TemporaryDirectory() as folder:
        for file, text in files.items():
            Path(folder, file).write_text(text)
        subprocess.run(["nvcc", *flags, f"{name}.cu", "-o", name], cwd=folder, check=True)
        yield Path(folder, name)


def _record_run(program: Path, hardware: str) -> None:
    lines = subprocess.check_output([program], text=True).splitlines()
    write_sweeps(read_sweeps() | {program.name: Sweep(hardware, str(datetime.date.today()), lines)})


def _record_profile(program: Path) -> None:
    write_profiles(read_profiles() | {program.name: measure_profile(program)})


def record(lessons: Iterable[Path]) -> list[Path]:
    """Returns the lessons with a program that failed, whose earlier recording is kept."""
    gpu = selection.active_gpu()
    if gpu is None:
        raise SystemExit("A recording needs a GPU.")
    failed = []
    for lesson in lessons:
        for call in ("run_or_replay", "profile"):
            for name, files in programs_of(lesson, call):
                try:
                    with _built(name, files) as program:
                        if call == "profile":
                            _record_profile(program)
                        else:
                            _record_run(program, gpu.name)
                except (subprocess.CalledProcessError, CourseError) as error:
                    reason = getattr(error, "output", None) or error
                    print(f"{lesson.name}: FAILED to record {name}\n{reason}", flush=True)
                    failed.append(lesson)
    return failed
