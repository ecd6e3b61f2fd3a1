import json
import subprocess
import sys
from itertools import groupby
from types import SimpleNamespace

import numpy as np
import pytest

import course_lib as cl
from course_lib.bench import contenders, ladder, methods, plots, round_trips, timing
from course_lib.bench.figures import Figures
from course_lib.bench.measurements import Counts, read_measurements, recorded_measurements, to_json
from course_lib.errors import CourseError
from course_lib.ladders.operations import matmul as matmul_module
from course_lib.ladders.operations.matmul import OPERATION as MATMUL
from course_lib.ladders.problems import Problem
from scripts import publish_figures


@pytest.fixture
def no_gpu(monkeypatch):
    monkeypatch.setenv("COURSE_BACKEND", "simulator")


def test_without_a_gpu_its_figures_say_that_they_are_recorded(no_gpu):
    result = cl.benchmark(["cpu_ikj", "tiled"], sizes=[256])
    assert [row.recorded for row in result.rows] == [False, True]
    origin = result.get("tiled").origin
    assert origin.startswith("recorded on NVIDIA") and origin in repr(result)
    assert origin in result.plot().get_supxlabel()


def test_a_long_title_fits_the_chart_of_counts():
    sizes = "batch = 1, heads = 2, length = 128, width = 64, causal = False, keys = 128"
    counts = [Counts("mine", sizes, 1, 2, 3, 4)]
    result = SimpleNamespace(title="Attention, in FP32", counts=counts, yours=[], label=str)
    figure = plots.counted(result)
    figure.draw_without_rendering()
    assert all(text.get_window_extent().x0 >= 0 for text in figure.texts)


@pytest.mark.parametrize(
    ("shared", "last_heading", "last_count"),
    [((0, 0), "sectors", "2"), ((3, 3), "shared requests", "3"), ((3, 4), "wavefronts", "4")],
)
def test_the_counts_leave_out_columns_that_add_nothing(shared, last_heading, last_count):
    figures = Figures("Matmul", [], counts=[Counts("mine", "n = 1", 1, 2, *shared)])
    *_, heading, row, _ = repr(figures).splitlines()
    assert heading.endswith(last_heading) and row.endswith(last_count)


def test_a_size_that_was_not_recorded_is_not_invented(no_gpu):
    result = cl.benchmark(["tiled"], sizes=[1000])
    assert result.shapes == [(1024,) * 3] and "Nothing was recorded at 1000" in repr(result)


def test_nor_is_a_table_left_empty(no_gpu):
    for result in (cl.benchmark_vector_add([1000]), cl.benchmark_host(sizes=[1000])):
        assert result.shapes[0][0] == 1024 and "Nothing was recorded at 1000" in repr(result)


def test_a_file_that_names_no_operation_opens_whole(tmp_path):
    row = {"kernel": "k", "seconds": 1e-9, "hardware": "h", "date": "d", "error": None}
    rows = [
        row | {"suite": "device", "shape": [2, 3, 4]},
        row | {"suite": "vector_add", "shape": [5]},
    ]
    (path := tmp_path / "old.json").write_text(json.dumps({"format": 1, "measurements": rows}))
    read = read_measurements(path)
    assert [round(row.rate) for row in read] == [48, 60]
    path.write_text(to_json(read))
    assert read_measurements(path) == read


@pytest.fixture
def calls_of_matmul(monkeypatch):
    """Times on the simulator's device, and gives the operands and the rung of each call."""
    calls, matmul = [], cl.matmul

    def logged(a, b, kernel, out):
        calls.append((a, b, kernel))
        return matmul(a, b, kernel, out)

    monkeypatch.setattr(methods, "_MOST_COPIES", 3)
    monkeypatch.setattr(matmul_module, "matmul", logged)
    return calls


def race(sizes, data="normal"):
    method = methods.Method(lambda *_: 0.01, evades_cache=True)
    return contenders.Race(Problem(MATMUL, sizes, data=data), method)


def test_a_memory_bound_problem_is_timed_on_copies_in_turn(calls_of_matmul):
    race((1, 8, 8)).time(["naive"], {})
    addresses = [b.address for _, b, _ in calls_of_matmul]
    assert len(set(addresses[:3])) == 3 and addresses[3] == addresses[0]


def test_a_transposed_operand_is_timed_as_a_view(calls_of_matmul):
    [row] = race((8, 9, 10), "A transposed").time(["default"], {})
    assert row.data == "A transposed" and 0 < row.error < 1e-6
    assert all(not isinstance(a, cl.DeviceArray) for a, _, _ in calls_of_matmul)


def test_a_rung_that_writes_nothing_is_refused_after_its_timing(monkeypatch):
    monkeypatch.setattr(matmul_module, "matmul", lambda *_: None)
    with pytest.raises(CourseError, match="default is wrong"):
        race((512, 512, 512)).time(["default"], {})


def test_a_function_that_calls_a_library_is_not_counted_as_free(no_gpu):
    module = cl.compile(
        """#include <cublas_v2.h>
        void mine(const float* a, const float* b, float* c, int m, int n, int k) {
          cublasHandle_t handle;
          cublasCreate(&handle);
          float one = 1, zero = 0;
          cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &zero, c, n);
          cublasDestroy(handle);
        }"""
    )
    result = cl.benchmark([module.mine], sizes=[256])
    assert not result.counts and "mine is not counted" in repr(result)


def test_the_recording_has_every_rung():
    assert MATMUL.rungs.keys() <= {row.kernel for row in recorded_measurements()}


def test_chosen_rows_of_the_recording_need_no_slow_import():
    program = """
import sys
from course_lib.bench.measurements import recorded_measurements
rows = recorded_measurements(kernel=["naive", "cublas"], data=["normal"])
print(*sorted({row.kernel for row in rows}), "ml_dtypes" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program]) == b"cublas naive False\n"


def test_the_manual_quotes_the_recording():
    assert publish_figures.PAGE.read_text() == publish_figures.refreshed_page()


@pytest.mark.parametrize(("kernel", "module"), [("cpu_ikj", contenders), ("tiled", ladder)])
def test_a_wrong_rung_gets_no_figure(kernel, module, monkeypatch, no_gpu):
    monkeypatch.setattr(module, "apply", lambda _, a, b, **__: np.zeros((a.shape[0], b.shape[1])))
    with pytest.raises(CourseError, match=f"{kernel} is wrong"):
        cl.benchmark([kernel], sizes=[32])


def test_a_pause_parts_numpy_from_the_next_round_trip(monkeypatch):
    calls = []

    def logged(name):
        return lambda a, b: calls.append(name) or a @ b

    timed = {"first": logged("first"), "numpy": logged("numpy")}
    monkeypatch.setattr(round_trips, "selection", SimpleNamespace(backend=lambda: "gpu"))
    monkeypatch.setattr(round_trips, "_host_contenders", lambda **_: timed)
    monkeypatch.setattr(timing.time, "sleep", lambda _: calls.append("pause"))
    cl.benchmark_host(sizes=[8, 16])
    assert [name for name, _ in groupby(calls)] == ["first", "numpy", "pause"] * 2


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda a, b: 2 * a @ b, "mine is wrong.*should be"),
        (lambda a, b: None, "mine returned None"),
        (lambda a, b: (a @ b).ravel(), "mine is wrong.*has shape"),
    ],
)
def test_a_wrong_function_gets_no_figure(function, reason):
    with pytest.raises(CourseError, match=reason):
        cl.benchmark_host({"mine": function}, sizes=[32])


@pytest.mark.parametrize(
    ("kernels", "sizes", "message"),
    [(["tield"], [8], "tiled"), (["tiled"], [0], "positive"), ([], [8], "at least one")],
)
def test_bad_input_is_named(kernels, sizes, message):
    with pytest.raises(ValueError, match=message):
        cl.benchmark(kernels, sizes)


def test_json_is_alone_on_standard_output(command):
    done = command("bench", "--json", "--kernels", "cpu_ikj", "tiled", "--sizes", "256")
    rows = json.loads(done.stdout)["measurements"]
    timed = [(row["kernel"], row["shape"]) for row in rows]
    baselines = [(name, [256] * 3) for name in ("torch", "cublas")]
    assert [row for row in timed if row not in baselines] == [
        ("cpu_ikj", [256] * 3),
        ("tiled", [256] * 3),
    ]
