"""`%load_ext course_lib`."""

import dis
import sys
import types
from collections.abc import Callable
from typing import Any

import nvcc4jupyter
from IPython.display import display

from course_lib import output, paths
from course_lib.exercises import student
from course_lib.notebook import notices
from course_lib.notebook.cell_text import lift_cell_magic
from course_lib.notebook.magics import StrictCudaMagics
from course_lib.notebook.screen import Screen
from course_lib.notebook.shell_commands import strict_script, strict_system
from course_lib.toolchain import nvcc_wrapper

_MISTAKES = TypeError, ValueError, LookupError, AttributeError, OSError


def _one_line(error: BaseException) -> str | None:
    """What to show in place of a traceback through the course's code, which tells students nothing.

    An error that the course did not raise on purpose keeps its traceback.
    """
    steps = [error.__traceback__] if error.__traceback__ else []
    while steps and steps[-1].tb_next:
        steps.append(steps[-1].tb_next)
    is_ours = [step.tb_frame.f_code.co_filename.startswith(str(paths.PACKAGE)) for step in steps]
    if isinstance(error, KeyboardInterrupt):
        return "KeyboardInterrupt: stopped" if any(is_ours) else None
    if not (isinstance(error, _MISTAKES) and is_ours and is_ours[-1]):
        return None
    instruction = steps[-1].tb_frame.f_code.co_code[steps[-1].tb_lasti]
    is_deliberate = dis.opname[instruction] == "RAISE_VARARGS"
    return f"{type(error).__name__}: {error}" if is_deliberate else None


def _with_brief_errors(show: Callable[..., None]) -> Callable[..., None]:
    def show_traceback(*arguments: Any, **options: Any) -> None:
        if (error := sys.exc_info()[1]) and (line := _one_line(error)):
            vars(error)["_render_traceback_"] = lambda: [line]
        show(*arguments, **options)

    return show_traceback


def _answer_to_the_old_name() -> None:
    old = sys.modules["nvcc_plugin"] = types.ModuleType("nvcc_plugin")
    vars(old)["load_ipython_extension"] = lambda shell: output.notice(
        "nvcc_plugin is the old name of nvcc4jupyter, whose magics the course has already loaded."
    )


def load_ipython_extension(shell: Any) -> None:
    # First, because choosing the back end gives a notice.
    if in_notebook := getattr(shell, "kernel", None) is not None:
        output.handlers = output.Handlers(notices.show_notice, notices.show_progress, display)
    nvcc_wrapper.put_on_path()
    if lift_cell_magic in shell.input_transformers_cleanup:
        return
    shell.input_transformers_cleanup.insert(0, lift_cell_magic)
    shell.system = strict_system(shell)
    shell.showtraceback = _with_brief_errors(shell.showtraceback)
    for name in ("bash", "shell"):
        shell.register_magic_function(
            strict_script(shell, shell.find_cell_magic(name)), "cell", name
        )
    _answer_to_the_old_name()
    if in_notebook:
        shell.events.register("pre_run_cell", notices.start_cell)
        screen = Screen(shell)
        shell.events.register("pre_run_cell", screen.read)
        student.file_checks.append(screen.confirm)

    magics = StrictCudaMagics(shell)

    def register(*_: object) -> None:
        shell.register_magics(magics)
        shell.register_magic_function(magics.cuda, "cell", "cu")
        # Loading or reloading nvcc4jupyter later would bring back the magics that never fail.
        nvcc4jupyter.load_ipython_extension = register

    register()
    shell.events.register("pre_run_cell", register)
