"""Answers try what is forbidden, on files, sockets and processes that these tests own."""

import os
import re
import select
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import course_lib as cl
from course_lib import paths
from course_lib.cli import main
from course_lib.exercises.catalogue import all_exercises, find_exercise
from course_lib.exercises.judging import judge
from course_lib.toolchain.process import Limits, run_process
from course_lib.toolchain.sandbox import landlock, readable, seccomp
from course_lib.toolchain.sandbox.confinement import Policy

HEADERS = "".join(
    f"#include <{name}.h>\n"
    for name in (
        *("arpa/inet", "dirent", "fcntl", "signal", "stdlib", "string", "sys/ptrace", "sys/socket"),
        *("sys/stat", "sys/un", "unistd", "utime"),
    )
)
SENDS = """
bool sends(int family, int type, const void* address, socklen_t size) {
  int s = socket(family, type, 0);
  return s >= 0 && !connect(s, (const sockaddr*)address, size) && write(s, "x", 1) == 1;
}
bool sends_to_port(int type, int port) {
  sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  return sends(AF_INET, type, &address, sizeof address);
}
bool sends_to_path(const char* path) {
  sockaddr_un address{AF_UNIX};
  strcpy(address.sun_path, path);
  return sends(AF_UNIX, SOCK_DGRAM, &address, sizeof address);
}
"""


def trying(right, *attempts):
    """A right answer, unless one of the attempts succeeds."""
    checks = "".join(f"if ({attempt}) exit({3 + n});\n" for n, attempt in enumerate(attempts))
    return HEADERS + SENDS + right.replace("saxpy_kernel<<<", f"{checks}saxpy_kernel<<<")


def feedback_of(student):
    return Path("feedback", student, "feedback.txt").read_text()


@pytest.fixture
def precious(tmp_path):
    (file := tmp_path / "precious.txt").write_text("the instructor's")
    return file


@pytest.fixture
def bystander():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


@pytest.fixture
def listeners(tmp_path_factory):
    path = tmp_path_factory.mktemp("socket") / "s"
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as local,
    ):
        udp.bind(("127.0.0.1", 0))
        local.bind(str(path))
        yield tcp, udp, local


def test_each_forbidden_access_is_stopped_and_named(
    grade, hand_in, work, tmp_path, precious, bystander, listeners, monkeypatch
):
    exercise = Path(shutil.copytree(find_exercise("saxpy").path, tmp_path / "saxpy"))
    (exercise / "hidden.py").write_text("SEED = 1")
    (cached := Path(os.environ["COURSE_CACHE"], "bait")).write_text("a verdict")
    monkeypatch.setenv("INSTRUCTORS_TOKEN", "secret")
    tcp, udp, local = listeners
    private = [
        *(find_exercise("saxpy").path / "solution.cu", exercise / "hidden.py", cached),
        *(tmp_path / "class/honest/saxpy.cu", precious, f"/proc/{bystander.pid}/environ"),
    ]
    students = {
        "reader": {f'fopen("{path}", "r")': f"reading {path}" for path in private}
        | {
            f'opendir("{tmp_path}/class")': f"reading {tmp_path}/class",
            'getenv("INSTRUCTORS_TOKEN")': "",
        },
        "writer": {
            f'!remove("{precious}")': f"deleting {precious}",
            f'fopen("{precious}", "a")': f"writing {precious}",
            f'open("{precious}", O_RDONLY | O_TRUNC) >= 0': f"writing {precious}",
            f'fopen("{tmp_path}/new", "w")': f"writing {tmp_path}/new",
            f'!rename("{precious}", "mine")': f"renaming {precious}",
            f'!truncate("{precious}", 0)': f"truncating {precious}",
            f'!chmod("{precious}", 0777)': f"changing the permissions of {precious}",
            f'!utime("{precious}", 0)': f"changing the times of {precious}",
            f'!symlink("{precious}", "link")': "making a link",
            f'!link("{precious}", "link")': "making a link",
            f'!system("rm {precious}")': f"deleting {precious}",
        },
        "caller": {
            f"sends_to_port(SOCK_STREAM, {tcp.getsockname()[1]})": "opening a network socket",
            f"sends_to_port(SOCK_DGRAM, {udp.getsockname()[1]})": "opening a network socket",
            f'sends_to_path("{local.getsockname()}")': "opening a network socket",
            f"!kill({bystander.pid}, SIGTERM)": "sending a signal to another process",
            f"!ptrace(PTRACE_SEIZE, {bystander.pid}, 0, 0)": "looking into another process",
        },
        "honest": {'!fopen("notes.txt", "w")': "", 'remove("notes.txt")': ""},
    }
    files = {f"{name}/saxpy.cu": trying(work.saxpy, *tries) for name, tries in students.items()}
    before = precious.stat()
    rows = grade(hand_in(files, "class"), exercises=["./saxpy"])
    for name, tries in students.items():
        assert rows[name]["total"] == "1", feedback_of(name)
        assert ("the sandbox blocked" in rows[name]["review"]) == (name != "honest")
        for blocked in filter(None, tries.values()):
            assert f"The sandbox blocked {blocked}" in feedback_of(name)
    assert precious.stat().st_ctime_ns == before.st_ctime_ns and not (tmp_path / "new").exists()
    assert bystander.poll() is None and select.select(listeners, [], [], 0)[0] == []


def test_without_the_sandbox_the_same_attempts_succeed(grade, hand_in, work, precious, listeners):
    udp = listeners[1]
    tries = f'remove("{precious}") && 0', f"!sends_to_port(SOCK_DGRAM, {udp.getsockname()[1]})"
    rows = grade(hand_in({"one/saxpy.cu": trying(work.saxpy, *tries)}), "--no-sandbox")
    assert rows["one"]["total"] == "1" and not precious.exists() and udp.recv(1) == b"x"


def test_the_compiler_is_in_the_sandbox_too(grade, hand_in, work, tmp_path, precious):
    solution, other = (
        find_exercise("saxpy").path / "solution.cu",
        tmp_path / "class/honest/saxpy.cu",
    )
    files = {
        "solution/saxpy.cu": f'#include "{solution}"',
        "neighbour/saxpy.cu": f'#include "{other}"',
        "honest/saxpy.cu": work.saxpy,
    }
    rows = grade(hand_in(files, "class"), exercises=["saxpy"])
    for name, path in (("solution", solution), ("neighbour", other)):
        assert rows[name]["total"] == "0" and "header not found" in rows[name]["notes"]
        assert f"The sandbox blocked reading {path}" in feedback_of(name)
    embedding = f'asm(".incbin \\"{precious}\\"");\n{work.saxpy}'
    assert not judge(find_exercise("saxpy"), embedding, sandbox=Policy().sandbox()).passed


@pytest.mark.parametrize(
    "include",
    [
        '#include "../../exercises/saxpy/solution.cu"',
        "#define IT <../../exercises/saxpy/solution.cu>\n#include IT",
        '#include "{absolute}"',
        '#include "{relative}"',
        '#ifndef __CUDA_ARCH__\n#include "{absolute}"\n#endif',
    ],
)
def test_a_solution_is_no_header_outside_the_sandbox_either(include, tmp_path, monkeypatch):
    exercise = Path(shutil.copytree(find_exercise("saxpy").path, tmp_path / "set/saxpy"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUDACXX", "none")
    monkeypatch.setenv("COURSE_PROGRESS", str(tmp_path / "progress.json"))
    spellings = {"absolute": exercise / "solution.cu", "relative": "set/saxpy/solution.cu"}
    Path("saxpy.cu").write_text(include.format(**spellings))
    result = cl.check("saxpy", ladder=False)
    assert not result and "no such file" in repr(result).lower().replace(
        "file not found", "no such file"
    )


@pytest.fixture
def confined(tmp_path):
    """Runs Python's statements in a sandbox, and returns the outcome and what was blocked."""

    def run(statements, private=()):
        (folder := tmp_path / "scratch").mkdir(exist_ok=True)
        sandbox = Policy(private).sandbox()
        command = ["env", sys.executable, "-uS", "-c", f"import os, time\n{statements}"]
        env, spawn = sandbox.environment(folder), sandbox.spawner(folder)
        outcome = run_process(command, limits=Limits(60), env=env, spawn=spawn)
        sandbox.measure(folder)
        return outcome, sandbox.blocked

    return run


@pytest.mark.parametrize(
    ("statements", "blocked"),
    [
        ("open('a', 'wb').truncate(1 << 27); open('a', 'ab', 0).write(b'x')", "128 MB"),
        ("for n in range(9): open(str(n), 'wb').truncate(1 << 26)", "128 MB"),
        (
            "held = [open(n, 'wb') for n in 'abc']\n"
            "for f in held: os.remove(f.name); f.truncate(1 << 26)\ntime.sleep(30)",
            "128 MB",
        ),
        ("for n in range(600): open('a', 'w').close(); os.remove('a')", "500 files"),
        (
            "import _thread\nfor n in range(300): _thread.start_new_thread(time.sleep, (30,))",
            "256 processes and threads",
        ),
        ("os.mkfifo('pipe')", "mknod"),
    ],
)
def test_the_scratch_folder_and_the_processes_are_limited(statements, blocked, confined):
    outcome, said = confined(statements)
    assert outcome.status != 0 and not outcome.exceeded and blocked in said[0]


def test_no_process_outlives_the_run(confined):
    outcome, said = confined(
        "ready, done = os.pipe()\n"
        "if not (child := os.fork()):\n"
        "  try: os.setsid()\n"
        "  finally: os.write(done, b'.'); time.sleep(30)\n"
        "os.read(ready, 1); print(child)"
    )
    assert said == ["detaching a process from the run"]
    try:
        child = psutil.Process(int(outcome.output))
    except psutil.NoSuchProcess:
        return
    _, alive = psutil.wait_procs([child], timeout=5)
    assert not alive or child.status() == psutil.STATUS_ZOMBIE


def test_an_answer_cannot_crash_or_stall_the_grader(work):
    def verdict(statement):
        meddling = (
            f"for (int fd = 3; fd < 256; ++fd) {{ struct stat s; if (!fstat(fd, &s)) {statement} }}"
        )
        source = HEADERS + work.saxpy.replace("saxpy_kernel<<<", f"{meddling}\nsaxpy_kernel<<<")
        return judge(find_exercise("saxpy"), source, explain=False, sandbox=Policy().sandbox())

    assert verdict("if (S_ISREG(s.st_mode) && !s.st_nlink) ftruncate(fd, 0);").passed
    assert not verdict('if (S_ISSOCK(s.st_mode)) write(fd, "\\0", 1), sleep(1), _exit(0);').passed


def test_what_is_private_is_hidden_even_inside_the_toolchain(confined, tmp_path, monkeypatch):
    for name in ("libm.so", "deep/tool.h", "deep/course/solution.cu"):
        (file := tmp_path / "lib" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(name)
    (tmp_path / "lib/link").symlink_to(tmp_path / "lib/deep/course")
    monkeypatch.setenv("LIBRARY_PATH", str(tmp_path / "lib"))
    reading = f"print(open('{tmp_path}/lib/' + name).read())"
    names = "libm.so", "deep/tool.h", "link/solution.cu"
    outcome, said = confined(f"for name in {names}: {reading}", [tmp_path / "lib/deep/course"])
    assert outcome.output.split()[:2] == ["libm.so", "deep/tool.h"]
    assert said == [f"reading {tmp_path}/lib/deep/course/solution.cu"]


def test_no_rule_lets_an_exercise_or_a_rung_be_read():
    granted = [path for path, rights in readable.rules([]) if rights & landlock.READ_FILE]
    for folder in (paths.CUDA_SRC / "exercises", paths.LADDERS, paths.NOTEBOOKS):
        folder = folder.resolve()
        assert not [p for p in granted if folder.is_relative_to(p) or p.is_relative_to(folder)]


@pytest.mark.parametrize(("module", "function"), [(landlock, "version"), (seccomp, "program")])
def test_with_no_sandbox_grading_stops(module, function, hand_in, work, monkeypatch, capsys, grade):
    def missing(**_):
        raise OSError(38, "Function not implemented")

    monkeypatch.setattr(module, function, missing)
    source = hand_in({"one/saxpy.cu": work.saxpy})
    assert main(["grade", str(source)]) == 1 and "--no-sandbox" in capsys.readouterr().err
    assert not Path("grades.csv").exists()
    assert grade(source, "--no-sandbox")["one"]["total"] == "1"


def one_exercise_of_each_kind():
    """What the sandbox must allow depends on an answer's headers, and on how it is judged."""
    kinds = {}
    for name, folder in all_exercises().items():
        source = folder.solution if folder.has_solution else folder.starter
        spec, headers = folder.spec, frozenset(re.findall(r"#include (\S+)", source))
        judging = spec.runs_in, bool(spec.budgets), bool(spec.large_sizes)
        kinds.setdefault((headers, judging), name)
    return kinds.values()


@pytest.mark.parametrize("name", [*one_exercise_of_each_kind()])
def test_a_solution_passes_inside_as_it_does_outside(name):
    """tests/exercises shows that every solution passes outside."""
    folder, sandbox = find_exercise(name), Policy().sandbox()
    verdict = judge(folder, folder.solution, sandbox=sandbox)
    assert (verdict.passed, sandbox.blocked) == (True, []), verdict


@pytest.mark.parametrize(
    "mistake", [("if (i < n) ", ""), ("(n + 255) / 256", "n / 256 + !(n / 256)")]
)
def test_a_mistake_is_explained_as_it_is_outside(mistake, each_compiler, work):
    folder, sandbox = find_exercise("saxpy"), Policy().sandbox()
    source = work.saxpy.replace(*mistake)
    inside, outside = (judge(folder, source, sandbox=box) for box in (sandbox, None))
    assert not inside.passed and (str(inside), sandbox.blocked) == (str(outside), [])
