"""Every rung of cumsum."""

import numpy as np
import pytest

import course_lib as cl
from course_lib.errors import CourseError
from tests.ladders.summands import ON_GPU, assert_right, lengths, rungs_of, view_of

RUNGS = rungs_of("cumsum")


@pytest.mark.parametrize("rung", RUNGS)
def test_whole_numbers_add_up_exactly_at_any_length_and_alignment(rung):
    random = np.random.default_rng(1)
    for n in [*lengths(random, 128, 256, 8192), 66_001]:
        x = random.integers(1, 99, n).astype(np.float32)
        frame, at = cl.to_device(np.full(n + 8, -1)), random.choice([0, 1, 4])
        cl.cumsum(view_of(x, random.choice([0, 0, 3]), np.nan), kernel=rung, out=frame[at : at + n])
        assert np.array_equal(frame, np.pad(x.cumsum(), (at, 8 - at), constant_values=-1))


@ON_GPU
@pytest.mark.parametrize("rung", RUNGS)
def test_thousands_of_tiles_at_once(rung):
    x = np.random.default_rng(4).integers(-9, 10, (1 << 26) + 8193, np.int8).astype(np.float32)
    on_device, expected = cl.to_device(x), x.cumsum()
    for _ in range(3):
        assert np.array_equal(cl.cumsum(on_device, kernel=rung), expected)


@pytest.mark.parametrize("rung", RUNGS)
@pytest.mark.parametrize("n", [20_001, pytest.param(1 << 23, marks=ON_GPU)])
def test_a_large_mean_and_constant_data(rung, n):
    for x in np.random.default_rng(2).standard_normal(n, np.float32) + 1000, np.full(n, 0.1, "f4"):
        assert_right("cumsum", cl.cumsum(x, kernel=rung), x)


def test_the_rule_catches_one_long_chain():
    x = np.full(100_000, 0.1, np.float32)
    with pytest.raises(CourseError, match="cumsum is wrong"):
        assert_right("cumsum", x.cumsum(), x)


@pytest.mark.parametrize("rung", RUNGS)
@pytest.mark.parametrize("value", [np.nan, np.inf, -(2.0**100)])
def test_a_value_reaches_all_later_sums_and_no_earlier_one(rung, value):
    for at in 1030, 8191:
        x = np.ones(17_000, np.float32)
        x[at] = value
        assert np.array_equal(cl.cumsum(x, kernel=rung), x.cumsum(), equal_nan=True)


@ON_GPU
def test_sum_first_repeats_bit_for_bit():
    x = cl.to_device(np.random.default_rng(3).standard_normal(1 << 23, np.float32))
    assert len({cl.cumsum(x, kernel="sum_first").numpy().tobytes() for _ in range(5)}) == 1


def test_shapes():
    assert cl.cumsum([]).shape == cl.cumsum(cl.empty(0)).shape == (0,)
    with pytest.raises(ValueError, match=r"1 dimension, and its shape is \(2, 2\)"):
        cl.cumsum(np.eye(2))
