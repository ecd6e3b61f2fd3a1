"""cl.check, hints, and exercises that an instructor adds."""

import re
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

import course_lib as cl
from course_lib.bench.measurements import Measurement
from course_lib.bench.results import Benchmark
from course_lib.errors import CourseError
from course_lib.exercises import harness
from course_lib.exercises.catalogue import all_exercises, find_exercise
from course_lib.exercises.judging import judge
from course_lib.exercises.ladder import about_medals, on_the_ladder
from course_lib.exercises.spec import Medal
from course_lib.exercises.verdict import Status, Verdict
from course_lib.toolchain.process import Limits, run_process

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


def test_a_misspelt_name_is_one_line():
    with pytest.raises(ValueError) as caught:
        cl.check("saxpi")
    [line] = caught.value._render_traceback_()
    assert "\n" not in line


def test_an_untouched_bug_shows_its_findings(capsys):
    Path("big_offsets.cu").write_text(find_exercise("big_offsets").starter)
    assert cl.check("big_offsets").status == "not started"
    assert "32 bits" in capsys.readouterr().out


def test_checking_an_unchanged_file_draws_a_note(capsys):
    noted = []
    for rewritten in (SAXPY.starter, None, SAXPY.starter + "\n"):
        if rewritten:
            Path("saxpy.cu").write_text(rewritten)
        cl.check("saxpy")
        noted.append("unchanged" in capsys.readouterr().err)
    assert noted == [False, True, False]


def test_headers_beside_the_answer_come_along():
    Path("week/parts").mkdir(parents=True)
    Path("common.h").write_text("#define TIMES *")
    Path("week/parts/sum.h").write_text('#include "../../common.h"\n#include "plus.h"')
    Path("week/parts/plus.h").write_text("#define PLUS +")
    answer = SAXPY.solution.replace("a * x[i] +", "a TIMES x[i] PLUS")
    Path("week/mine.cu").write_text(f'#include "parts/sum.h"\n#include "chores.h"\n{answer}')
    assert cl.check("saxpy", file="week/mine.cu")


def test_a_pass_ends_on_the_ladder(capsys):
    Path("grid_matmul.cu").write_text(cl.solution("grid_matmul").text)
    assert cl.check("grid_matmul")
    printed = capsys.readouterr().out
    assert "grid_matmul (yours)" in printed and "coalesced" in printed


def test_an_exercise_names_the_ladder_that_it_is_on():
    on_vector_add = {"operation": "vector_add", "rivals": ["by_fours"], "timed_sizes": {"n": 4096}}
    with pytest.raises(ValueError, match="vector_add ladder need sizes called count"):
        replace(SAXPY.spec, **on_vector_add)
    spec = replace(SAXPY.spec, **on_vector_add, ladder_sizes=lambda n: [n])
    counted = Verdict("saxpy", Status.PASSED, counts=(1, 2, 3, 4))
    timed = on_the_ladder(spec, replace(counted, seconds=4096e-9))
    assert timed.unit == "GB/s" and timed.get("saxpy (yours)").rate == pytest.approx(12)
    [own] = on_the_ladder(spec, counted).counts
    assert (own.kernel, own.sizes, own.sectors) == ("saxpy (yours)", "count = 5003", 2)


@pytest.mark.parametrize(
    "name", [name for name, folder in all_exercises().items() if folder.spec.medals]
)
def test_with_no_time_only_the_rungs_are_ranked_and_by_their_recording(name, monkeypatch):
    monkeypatch.setenv("COURSE_BACKEND", "simulator")
    spec = find_exercise(name).spec
    shown = []
    for count in (1, 10**9):
        figures = on_the_ladder(spec, Verdict(name, Status.PASSED, counts=(count,) * 4))
        [axes] = figures.plot().axes
        labels = [label.get_text() for label in axes.get_yticklabels()]
        bars = dict(zip(labels, (bar.get_width() for bar in axes.patches), strict=True))
        assert bars == {row.kernel: row.rate for row in figures.rows if row.recorded}
        assert [row.kernel for row in figures.counts] == [f"{name} (yours)"]
        shown.append((bars, about_medals(spec, figures)))
    assert shown[0] == shown[1]


def test_medals_go_by_measured_speed_alone():
    medals = [Medal("bronze", "naive"), Medal("silver", "tiled", 0.5), Medal("gold", "tiled")]
    spec = replace(find_exercise("grid_matmul").spec, medals=medals)

    def awarded(seconds):
        times = {"naive": 8, "tiled": 2, "mine": seconds}
        rows = [Measurement("device", k, (9, 9, 9), s, "", "") for k, s in times.items() if s]
        return about_medals(spec, Benchmark("", rows, yours=["mine"]))

    assert [awarded(s).split()[0] for s in (9, 8, 3, 2)] == ["No", "Bronze!", "Silver!", "Gold!"]
    assert "!" not in awarded(None)


def test_waiting_for_a_processor_is_not_charged(monkeypatch):
    """Two seconds pass for a process that is always ready to run, and never does."""
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    limits = Limits(seconds=0.5, ignores_load=True)
    assert run_process(["sleep", "2"], limits=limits).exceeded is None
    monkeypatch.undo()
    assert run_process(["sleep", "60"], limits=limits).exceeded == "timeout"


def test_an_answer_that_ends_only_on_its_first_call_fails(monkeypatch):
    monkeypatch.setattr(harness, "STEP_BUDGET", 1_000_000)
    verdict = judge(
        SAXPY,
        """__global__ void k(int n, float a, const float* x, float* y, int step) {
          for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += step) y[i] += a * x[i];
        }
        void saxpy(int n, float a, const float* x, float* y) {
          static int step = 1 << 30;
          k<<<(n + 255) / 256, 256>>>(n, a, x, y, step);
          step = 0;
        }""",
    )
    assert verdict.status is Status.FAILED and "still running" in verdict.explanation, verdict
    assert "left over from an earlier call" in verdict.explanation


def test_each_case_has_a_step_budget_of_its_own(monkeypatch):
    monkeypatch.setattr(harness, "STEP_BUDGET", 100_000)
    spec = replace(SAXPY.spec, sizes=[{"n": 5003}] * 12)
    monkeypatch.setitem(vars(SAXPY), "spec", spec)
    assert judge(SAXPY, SAXPY.solution).passed
