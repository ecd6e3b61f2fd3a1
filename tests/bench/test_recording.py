"""Recording the benchmark keeps what has been measured, whenever it stops."""

from dataclasses import replace

import pytest

from course_lib.bench import suites
from course_lib.bench.measurements import Measurement, read_measurements, to_json
from course_lib.bench.results import Benchmark
from scripts.record_figures import record_suites

OLD = [Measurement("device", name, (8, 8, 8), 2.0, "a GPU", "2026-01-01") for name in "abc"]


@pytest.fixture
def path(tmp_path, monkeypatch):
    def run_suites(names, *_):
        [name] = names
        if name == "broken":
            raise KeyboardInterrupt
        return [Benchmark(name, [replace(OLD[0], kernel=name, seconds=1.0)], name)]

    monkeypatch.setattr(suites, "run_suites", run_suites)
    monkeypatch.setattr(suites, "SUITES", ("a", "b"))
    (path := tmp_path / "recorded.json").write_text(to_json(OLD))
    return path


def times(path):
    return {row.kernel: row.seconds for row in read_measurements(path)}


def test_an_interruption_keeps_the_finished_suites_and_the_other_rows(path):
    with pytest.raises(KeyboardInterrupt):
        record_suites(["b", "broken", "a"], path)
    assert times(path) == {"a": 2, "b": 1, "c": 2}
    assert '"recorded": true' not in path.read_text()


def test_a_whole_run_drops_the_rows_that_nothing_times(path):
    record_suites(["a", "b"], path)
    assert times(path) == {"a": 1, "b": 1}
