"""Loads the compiled libraries."""

import os
from functools import cache

from course_lib import paths
from course_lib._native import Library
from course_lib.toolchain import selection


@cache
def _load(name: str) -> Library:
    return Library(os.fsencode(paths.compiled_folder() / f"libcourse_{name}.so"))


def cpu_library() -> Library:
    return _load("cpu")


def device_library() -> Library:
    return _load(selection.pick(gpu="gpu", simulator="simulated"))


def release_memory() -> int:
    """Give back the device and pinned memory kept for reuse. Returns the device bytes freed."""
    library = device_library()
    before = library.pooled_bytes()
    library.release_memory()
    return max(0, before - library.pooled_bytes())
