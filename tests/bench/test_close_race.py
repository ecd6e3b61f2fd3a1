"""A close race is fair on a model of a GPU at its power limit."""

import math
from types import SimpleNamespace

import pytest

from course_lib.bench import contenders, methods, suites
from course_lib.ladders.catalogue import find_operation
from course_lib.ladders.problems import Problem
from course_lib.launch import timing


class ThrottledGpu:
    """After a rest it is briefly fast. Then it slows once a second, by less and less, and warms."""

    def __init__(self, phase):
        self.phase, self.now, self.rested_at = phase, 0.0, 0.0

    def slowdown(self):
        busy = self.now - self.rested_at
        swing = math.exp(-busy / 5) * (2 * math.sin(math.pi * (busy + self.phase)) ** 6 - 0.625)
        return 0.8 if busy < 0.2 else 1 + 0.05 * swing + 0.01 * self.now

    def kernel(self, seconds):
        is_built = False

        def queue():
            nonlocal is_built
            if not is_built:
                is_built, self.rested_at = True, self.now
            self.now += seconds * self.slowdown()

        return queue

    def event(self, *_):
        now = self.now
        return SimpleNamespace(at=now, seconds_since=lambda start: now - start.at)


@pytest.mark.parametrize("phase", [eighth / 8 for eighth in range(8)])
@pytest.mark.parametrize("times", [(2e-4, 2e-4), (2e-4, 6e-4, 2.1e-4)])
def test_the_ratios_are_true_wherever_the_swings_fall(times, phase, monkeypatch):
    gpu = ThrottledGpu(phase)
    monkeypatch.setattr(timing, "Event", gpu.event)
    queues = {str(place): gpu.kernel(seconds) for place, seconds in enumerate(times)}
    first, *others = methods.CloseRace().seconds(queues, (8, 8, 8)).values()
    expected = [seconds / times[0] for seconds in times[1:]]
    assert [seconds / first for seconds in others] == pytest.approx(expected, rel=0.005)
    halfway = (1 + gpu.now) / 2  # through the turns that follow the warm-up
    assert first == pytest.approx(times[0] * (1 + 0.01 * halfway), rel=0.005)


def test_the_16_bit_gemms_are_timed_together_and_checked(monkeypatch):
    monkeypatch.setattr(methods, "_SWING_SECONDS", 0.01)
    method = suites._method_for(find_operation("hgemm"), is_whole_ladder=True)
    [heat] = method.heats(["naive", "default"])
    race = contenders.Race(Problem(find_operation("matmul"), (8, 8, 8)), method)
    rows = race.time(heat, {})
    assert [row.kernel for row in rows] == heat and all(row.error < 1e-6 for row in rows)
    assert race.time([], {}) == []
