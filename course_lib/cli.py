"""The cuda-course command."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from course_lib import output
from course_lib.errors import CourseError
from course_lib.toolchain import compilers, programs
from course_lib.toolchain.doctor import diagnose

# The other subcommands import their own modules: NumPy alone would double the time of `run`.


def _doctor(options: argparse.Namespace) -> int:
    report, healthy = diagnose()
    print(report)
    return 0 if healthy else 1


def _print(text: str) -> None:
    print(text, end="", flush=True)


def _run(options: argparse.Namespace) -> int:
    compiler = compilers.simulator_compiler() if options.check else compilers.active_compiler()
    limits = programs.time_limit(options.timeout)
    flags = programs.split_words(options.compiler_args, "--compiler-args")
    with programs.temporary_program(compiler, options.files, flags, output.echo_errors) as program:
        programs.run_program(
            program, options.arguments, limits, on_output=_print, on_errors=output.echo_errors
        )
    return 0


def _trace(options: argparse.Namespace) -> int:
    from course_lib.traces import tracing

    if Path(options.target).suffix:
        traced = tracing.trace_sources(
            [Path(options.target)], options.arguments, on_output=output.echo_errors
        )
    else:
        traced = tracing.trace(options.target, shape=tuple(options.shape))
    print(json.dumps(traced.records(), indent=1) if options.json else traced)
    return 0


def _bench(options: argparse.Namespace) -> int:
    from course_lib.bench import measurements, suites

    results = suites.run_suites(options.suite, options.kernels, options.sizes)
    rows = [row for result in results for row in result.rows]
    print(measurements.to_json(rows) if options.json else "\n\n".join(map(repr, results)))
    return 0


def _grade(options: argparse.Namespace) -> int:
    from course_lib.classroom.gradebook import grade_class

    summary = grade_class(
        options.folder,
        options.csv,
        options.feedback,
        options.exercises,
        options.jobs,
        layout=options.layout,
        student=options.student,
        roster_path=options.roster,
        column_name=options.column,
        upload=options.upload,
    )
    encoding = sys.stdout.encoding or "utf-8"  # which may lack a letter of someone's name
    print(summary.encode(encoding, "backslashreplace").decode(encoding))
    return 0


def _autograder(options: argparse.Namespace) -> int:
    from course_lib.classroom.autograder import write_autograder

    print(write_autograder(options.zip, options.exercises, options.course))
    return 0


def _verify_exercise(options: argparse.Namespace) -> int:
    from course_lib.classroom.verifying import verify_exercise

    for proved in verify_exercise(options.folder):
        print(proved, flush=True)
    return 0


def _publish(options: argparse.Namespace) -> int:
    from course_lib.classroom.publishing import publish

    folder, solutions = options.folder, options.solutions
    print(publish(folder, options.repo, options.branch, options.course, solutions=solutions))
    return 0


def _name(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("the name is empty")
    return text.strip()


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="cuda-course", description="Tools of the CUDA course.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    doctor = commands.add_parser("doctor", help="what was found, what will be used, what to fix")
    doctor.set_defaults(handler=_doctor)

    run = commands.add_parser("run", help="build and run a program; its arguments follow --")
    run.add_argument("files", nargs="+", type=Path, metavar="FILE.cu")
    run.add_argument(
        "--check", action="store_true", help="use the simulator and its checks, even with a GPU"
    )
    run.add_argument("--timeout", type=programs.seconds, metavar="SECONDS")
    run.add_argument(
        "--compiler-args", default="", metavar="FLAGS", help='for nvcc, as --compiler-args="-DN=4"'
    )
    run.set_defaults(handler=_run)

    trace = commands.add_parser(
        "trace", help="count each line's memory requests; arguments follow --"
    )
    trace.add_argument("target", metavar="FILE.cu|RUNG")
    trace.add_argument(
        "--shape",
        nargs=3,
        type=_positive,
        default=(64, 64, 64),
        metavar=("M", "N", "K"),
        help="for a rung",
    )
    trace.add_argument("--json", action="store_true")
    trace.set_defaults(handler=_trace)

    bench = commands.add_parser("bench", help="the ladders beside cuBLAS, CUB, PyTorch and NumPy")
    bench.add_argument(
        "--suite",
        nargs="+",
        metavar="SUITE",
        help="ladder, cpu, shapes, host, or an operation such as softmax; default: all",
    )
    bench.add_argument("--kernels", nargs="+", metavar="RUNG")
    bench.add_argument("--sizes", nargs="+", type=_positive, metavar="N")
    bench.add_argument("--json", action="store_true")
    bench.set_defaults(handler=_bench)

    _add_classroom_commands(commands)
    return parser


def _add_classroom_commands(
    commands: "argparse._SubParsersAction[argparse.ArgumentParser]",
) -> None:
    grade = commands.add_parser("grade", help="grade submitted notebooks and .cu files")
    grade.add_argument("folder", type=Path, metavar="EXPORT", help="a folder or a zip")
    grade.add_argument("--csv", type=Path, default=Path("grades.csv"), metavar="FILE")
    grade.add_argument(
        "--feedback", type=Path, metavar="FOLDER", help="default: feedback, beside the CSV"
    )
    grade.add_argument(
        "--exercises", nargs="+", metavar="NAME", help="default: all that anyone attempted"
    )
    grade.add_argument("--jobs", type=_positive, metavar="N", help="default: one for each core")
    whose = grade.add_mutually_exclusive_group()
    whose.add_argument(
        "--from",
        dest="layout",
        choices=["canvas", "moodle", "blackboard", "gradescope", "folders"],
        help="default: the layout that the whole export fits",
    )
    whose.add_argument("--student", type=_name, metavar="NAME", help="everything is this person's")
    grade.add_argument("--roster", type=Path, metavar="FILE", help="the LMS's gradebook, as CSV")
    grade.add_argument("--column", type=_name, metavar="TITLE", help="of the roster, to fill in")
    grade.add_argument("--upload", type=Path, metavar="FILE", help="default: beside the CSV")
    grade.set_defaults(handler=_grade)

    autograder = commands.add_parser("autograder", help="write an autograder for Gradescope")
    autograder.add_argument("zip", type=Path, metavar="OUT.zip")
    autograder.add_argument("--exercises", nargs="+", required=True, metavar="NAME")
    autograder.set_defaults(handler=_autograder)

    verify = commands.add_parser("verify-exercise", help="prove a new exercise's folder")
    verify.add_argument("folder", type=Path, metavar="FOLDER", help="or an exercise's name")
    verify.set_defaults(handler=_verify_exercise)

    publish = commands.add_parser("publish", help="write the class's copy of the course")
    publish.add_argument("folder", type=Path, metavar="FOLDER")
    publish.add_argument(
        "--repo", required=True, metavar="URL", help="where the copy will be pushed"
    )
    publish.add_argument("--branch", default="main")
    solutions = publish.add_mutually_exclusive_group()
    solutions.add_argument("--no-solutions", dest="solutions", action="store_const", const=False)
    solutions.add_argument(
        "--with-solutions",
        dest="solutions",
        action="store_const",
        const=True,
        help="add them to a copy that had none",
    )
    publish.set_defaults(handler=_publish)
    for command in (autograder, publish):
        command.add_argument(
            "--course", type=Path, metavar="FOLDER", help="default: the surrounding checkout"
        )


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    split = words.index("--") if "--" in words else len(words)
    options = _parser().parse_args(words[:split], argparse.Namespace(arguments=words[split + 1 :]))
    try:
        return int(options.handler(options))
    except (CourseError, ValueError, OSError) as error:
        print(f"cuda-course: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
