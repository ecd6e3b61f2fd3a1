"""`%load_ext course_lib`."""

import re
from functools import partial
from typing import Any

import nvcc4jupyter
from IPython.display import display

from course_lib import output
from course_lib.notebook import notices
from course_lib.notebook.magics import StrictCudaMagics
from course_lib.notebook.shell_commands import run_strictly
from course_lib.toolchain import nvcc_wrapper

_CELL_MAGIC = re.compile(r"\s*%%(cuda|cu|cuda_group_save|writefile)\b")
_COMMENT_OR_BLANK = re.compile(r"\s*(#(?!\s*(include|define)).*|//.*)?\s*")


def lift_cell_magic(lines: list[str]) -> list[str]:
    """IPython needs a cell magic on the first line, and students put comments above it."""
    for position, line in enumerate(lines):
        if match := _CELL_MAGIC.match(line):
            keeps_line_numbers = match[1] != "writefile"
            return [line.lstrip(), *["\n"] * position * keeps_line_numbers, *lines[position + 1 :]]
        if not _COMMENT_OR_BLANK.fullmatch(line):
            break
    return lines


def load_ipython_extension(shell: Any) -> None:
    if getattr(shell, "kernel", None) is not None:
        output.handlers = output.Handlers(notices.show_notice, notices.show_progress, display)
    nvcc_wrapper.put_on_path()
    if lift_cell_magic in shell.input_transformers_cleanup:
        return
    shell.input_transformers_cleanup.insert(0, lift_cell_magic)
    shell.system = partial(run_strictly, shell)

    magics = StrictCudaMagics(shell)

    def register(*_: object) -> None:
        shell.register_magics(magics)
        shell.register_magic_function(magics.cuda, "cell", "cu")
        # Loading or reloading nvcc4jupyter later would bring back the magics that never fail.
        nvcc4jupyter.load_ipython_extension = register

    register()
    shell.events.register("pre_run_cell", register)
