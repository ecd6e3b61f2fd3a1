"""A cell fails when its program does."""

import time

import psutil
import pytest
from jupyter_client.manager import start_new_kernel
from nbformat.v4 import new_code_cell, new_notebook

FAILURES = {
    "%%cuda\nint main() { return missing; }": "compile error",
    '%%cuda\n#include <cstdio>\nint main() { puts("so far"); abort(); }': "crashed",
    "%%cuda\nint main() { return 3; }": "exited with status 3",
    "%%cuda\n__global__ void k() {}\nint main() { k<<<1, 2000>>>(); }": "launch",
    "%%cuda --timeout 1\nint main() { for (volatile int i = 0;;) i = 1; }": "time-out",
    "%%cuda --no-such-flag\nint main() {}": "no-such-flag",
    "%%cuda --expect crash\nint main() {}": "ran cleanly",
    "%%cuda --expect race\nint main() { return 1; }": "expected race",
    "!echo 'int main() { oops }' > bad.cu && nvcc bad.cu": "compile error",
    "!echo 'int main() { return 4; }' > four.cu && nvcc four.cu -o four\n!./four": "status 4",
}


def notebook_of(*sources):
    return new_notebook(cells=[new_code_cell(source) for source in sources])


def test_each_failure_fails_under_nbval(nbval):
    healthy = "%%cuda\nint main() {}"
    loaded, passed, *failures = nbval(notebook_of("%load_ext course_lib", healthy, *FAILURES))
    assert loaded == passed == ""
    for failure, (source, cause) in zip(failures, FAILURES.items(), strict=True):
        assert cause in failure.rpartition("Traceback:")[2] + failure[:200], (source, failure)


@pytest.mark.parametrize("order", [("course_lib", "nvcc4jupyter"), ("nvcc4jupyter", "course_lib")])
def test_either_load_order_is_strict(order, nbval, monkeypatch):
    monkeypatch.setenv("NVCC4JUPYTER_NO_SETUP", "1")
    loads = [f"%load_ext {name}" for name in order]
    *loaded, failure = nbval(notebook_of(*loads, "%%cuda\nint main() { return 3; }"))
    assert loaded == ["", ""] and "status 3" in failure


def test_output_streams_and_an_interrupt_kills_the_program(tmp_path):
    manager, client = start_new_kernel(cwd=tmp_path)
    try:
        client.execute_interactive("%load_ext course_lib", output_hook=lambda message: None)
        client.execute(
            "%%cuda\n#include <cstdio>\n#include <unistd.h>\n"
            'int main() { printf("%d\\n", getpid()); sleep(200); }'
        )
        while (message := client.get_iopub_msg(timeout=100))["msg_type"] != "stream":
            pass
        program = psutil.Process(int(message["content"]["text"]))
        manager.interrupt_kernel()
        assert client.get_shell_msg(timeout=100)["content"]["ename"] == "KeyboardInterrupt"
        time.sleep(0.2)
        assert not program.is_running()
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
