"""Keeps builds between runs. Each has a folder of its own, so an edit is loaded afresh."""

import atexit
import contextlib
import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import platformdirs

from course_lib import atomic

_MANIFEST = "headers.json"  # written last, with a digest of each file that was read or made
_KEPT_SECONDS = 14 * 24 * 3600


@cache
def _usable(wanted: Path) -> Path:
    with contextlib.suppress(OSError):
        wanted.mkdir(parents=True, exist_ok=True)
    if os.access(wanted, os.W_OK):
        return wanted
    stand_in = tempfile.mkdtemp(prefix="cuda-course-")  # a grader's home may be read-only
    atexit.register(shutil.rmtree, stand_in, ignore_errors=True)
    return Path(stand_in)


def _root() -> Path:
    chosen = os.environ.get("COURSE_CACHE") or platformdirs.user_cache_dir("cuda-course")
    return _usable(Path(chosen).absolute() / "builds")


@cache  # once in a process, and only in one that adds a build
def _forget_old_builds(root: Path) -> None:
    for folder in root.glob("[0-9a-f]" * 32):
        with contextlib.suppress(OSError):
            if time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(folder)


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def file_stamp(path: Path | str) -> tuple[str, int]:
    """Enough to tell that a tool has been replaced."""
    return str(path), Path(path).stat().st_mtime_ns


def _is_sound(manifest: Path) -> bool:
    """False if a header has changed, or a file of the build is damaged, as by a power cut."""
    try:
        digests = json.loads(manifest.read_bytes())
        return bool(digests) and all(_digest(manifest.parent / f) == digests[f] for f in digests)
    except (OSError, ValueError, TypeError):
        return False


def cached_build(key: object, build: Callable[[Path], Iterable[Path]]) -> Path:
    """The folder that `build` filled. It returns the headers that it read, which may change.

    `key` holds all else that matters, and its repr must say so.
    """
    builds = _root() / hashlib.sha256(ascii(key).encode()).hexdigest()[:32]
    builds.mkdir(parents=True, exist_ok=True)
    os.utime(builds)
    for manifest in builds.glob(f"*/{_MANIFEST}"):
        if _is_sound(manifest):
            return manifest.parent
    _forget_old_builds(builds.parent)
    folder = Path(tempfile.mkdtemp(prefix="", dir=builds))
    try:
        files = [*build(folder), *(made.relative_to(folder) for made in folder.iterdir())]
        digests = {str(file): _digest(folder / file) for file in files}
        atomic.write(folder / _MANIFEST, json.dumps(digests).encode())
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return folder
