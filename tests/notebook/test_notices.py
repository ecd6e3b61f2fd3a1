from jupyter_client.manager import run_kernel

from course_lib.toolchain.selection import ALREADY_TOLD


def test_a_notice_is_shown_once_in_each_cell(tmp_path):
    shown = []

    def note(message):
        if message["msg_type"] == "display_data":
            shown.append(message["content"]["data"]["text/markdown"])

    loop = "for text in 'aba': output.notice(text)"
    with run_kernel(cwd=tmp_path) as client:
        client.execute_interactive("%load_ext course_lib\nfrom course_lib import output")
        for _ in range(2):
            client.execute_interactive(loop, output_hook=note)
    assert shown == ["> Note: a", "> Note: b"] * 2


def test_the_notice_about_the_back_end_is_not_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDACXX", "none")  # so that even a machine with a GPU has one to give
    for name in ("COURSE_BACKEND", ALREADY_TOLD):
        monkeypatch.delenv(name, raising=False)
    messages = []
    with run_kernel(cwd=tmp_path) as client:
        client.execute_interactive("%load_ext course_lib", output_hook=messages.append)
    [told] = [message for message in messages if "CPU simulator" in str(message["content"])]
    assert told["msg_type"] == "display_data"
