"""cl.check, hints, and exercises that an instructor adds."""

import re
from pathlib import Path

import pytest

import course_lib as cl
from course_lib.errors import CourseError
from course_lib.exercises.catalogue import find_exercise

SAXPY = find_exercise("saxpy")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_starter_is_not_started_unless_strict():
    Path("saxpy.cu").write_text(SAXPY.starter + "// thinking\n")
    assert cl.check("saxpy").status == "not started"
    with pytest.raises(AssertionError, match="not started"):
        cl.check("saxpy", strict=True)


def test_a_failure_gives_the_smallest_size_and_a_picture(capsys):
    Path("saxpy.cu").write_text(SAXPY.solution.replace("(n + 255) / 256", "max(1, n / 256)"))
    result = cl.check("saxpy")
    assert not result and "n = 257" in capsys.readouterr().out
    assert result.plot()._repr_png_().startswith(b"\x89PNG")


def test_mistakes_in_the_call_are_named():
    with pytest.raises(CourseError, match="%%writefile saxpy.cu"):
        cl.check("saxpy")
    with pytest.raises(ValueError, match="Did you mean 'saxpy'"):
        cl.check("saxpi")


def test_hints_come_one_at_a_time(capsys):
    for hint in SAXPY.spec.hints:
        cl.hint("saxpy")
        printed = capsys.readouterr().out
        assert [other for other in SAXPY.spec.hints if other in printed] == [hint]


def test_the_manuals_example_is_a_working_exercise(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/teaching.md").read_text()
    (folder := tmp_path / "mine/negate").mkdir(parents=True)
    for name, text in re.findall(r"`negate/([\w.]+)`:\n\n```\w+\n(.*?)```", manual, re.S):
        (folder / name).write_text(text)
    monkeypatch.setenv("COURSE_EXERCISES", str(folder.parent))

    Path("negate.cu").write_text(find_exercise("negate").starter)
    assert cl.check("negate").status == "not started"
    Path("negate.cu").write_text(cl.solution("negate").text.replace("-x[i]", "x[i]"))
    assert "sign is unchanged" in repr(cl.check("negate"))
    Path("negate.cu").write_text(cl.solution("negate").text)
    assert cl.check("negate")
