"""A working folder for the files that a lesson writes."""

import atexit
import os
import shutil
import tempfile
from functools import cache


@cache
def _folder() -> str:
    folder = tempfile.mkdtemp(prefix="cuda-lesson-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def use_scratch_folder() -> None:
    """Move to a temporary folder, which lasts until the notebook's kernel stops."""
    os.chdir(_folder())
