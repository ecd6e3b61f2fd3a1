"""Every rung of sum, and results that have no dimensions."""

import numpy as np
import pytest

import course_lib as cl
from course_lib.errors import CourseError
from tests.ladders.summands import ON_GPU, assert_right, lengths, rungs_of, view_of

RUNGS = rungs_of("sum")


@pytest.mark.parametrize("rung", [*RUNGS, "atomic"])
def test_whole_numbers_add_up_exactly_at_any_length_and_alignment(rung):
    random = np.random.default_rng(1)
    for n in [*lengths(random, 32, 256, 8192), 65_537]:
        x = random.integers(1, 99, n).astype(np.float32)
        assert float(cl.sum(view_of(x, random.integers(4), np.nan), kernel=rung)) == x.sum()


@pytest.mark.parametrize("rung", RUNGS)
@pytest.mark.parametrize("n", [20_001, pytest.param((1 << 26) + 5, marks=ON_GPU)])
def test_a_large_mean_and_constant_data(rung, n):
    for x in np.random.default_rng(2).standard_normal(n, np.float32) + 1000, np.full(n, 0.1, "f4"):
        assert_right("sum", cl.sum(x, kernel=rung), x)


def test_the_rule_catches_one_long_chain():
    x = np.full(100_000, 0.1, np.float32)
    with pytest.raises(CourseError, match="should be 10000"):
        assert_right("sum", cl.sum(x, kernel="atomic"), x)


@pytest.mark.parametrize("rung", RUNGS)
@pytest.mark.parametrize("n", [9001, pytest.param(10_000_019, marks=ON_GPU)])
def test_the_bits_repeat_wherever_the_array_lies(rung, n):
    x = np.random.default_rng(3).standard_normal(n, np.float32)
    assert len({float(cl.sum(view_of(x, at, np.nan), kernel=rung)) for at in (0, 0, 1, 2, 4)}) == 1


@pytest.mark.parametrize("rung", RUNGS)
def test_nan_and_infinity(rung):
    def with_ends(first, last):
        return cl.sum([first, *[1] * 300, last], kernel=rung)

    assert np.isnan(with_ends(1, np.nan)) and np.isnan(with_ends(np.inf, -np.inf))
    assert with_ends(-np.inf, 1) == -np.inf and with_ends(3e38, 3e38) == np.inf


def test_host_arrays_give_a_scalar():
    for x, total in ([[1, 2], [3, 4]], 10), ([], 0), (7, 7), (np.arange(9)[::-2], 20):
        assert type(cl.sum(x)) is np.float32 and cl.sum(x) == total
    out = np.zeros(3, np.float32)
    cl.sum([1, 2], out=out[1, ...])
    assert out.tolist() == [0, 3, 0]
    with pytest.raises(ValueError, match=r"out has shape \(1,\), and the result has shape \(\)"):
        cl.sum([1, 2], out=out[:1])


def test_device_arrays_give_one_with_no_dimensions():
    x, totals = cl.to_device([1.5, 2]), cl.to_device([9, 9, 9, 9])
    for at in 0, 1:  # the second time by the shortcut
        total = cl.sum(x)
        assert total.shape == () and (float(total), int(total), total.item()) == (3.5, 3, 3.5)
        cl.sum(x, out=totals[at])
    assert cl.sum(x) and not cl.sum(x[:0], out=totals[2])
    assert totals.numpy().tolist() == [3.5, 3.5, 0, 9]
    with pytest.raises(TypeError, match=r"shape \(2,\) is not one number"):
        float(x)


@ON_GPU
def test_other_libraries_take_and_give_no_dimensions():
    cupy, torch = pytest.importorskip("cupy"), pytest.importorskip("torch")
    for _ in range(2):
        assert cupy.asarray(cl.sum(cupy.arange(9)[::2])).tolist() == 20
        assert torch.from_dlpack(cl.sum(torch.ones(5, device="cuda"))).tolist() == 5
        assert cl.sum(cupy.ones(3, "f4"), out=cupy.empty((), "f4")).tolist() == 3
        out = torch.zeros(2, device="cuda")
        cl.sum(torch.ones(4, device="cuda"), out=out[1])
        assert out.tolist() == [0, 4]


@ON_GPU
def test_more_elements_than_an_int_counts():
    cupy = pytest.importorskip("cupy")
    if cupy.cuda.Device().mem_info[0] < 18 << 30:
        pytest.skip("needs 18 GB")
    x = cupy.zeros((1 << 31) + 5, "f4")
    x[3], x[-2] = 1, 2
    assert [float(cl.sum(x, kernel=rung)) for rung in RUNGS] == [3] * len(RUNGS)
    for rung in rungs_of("cumsum"):
        assert cl.cumsum(x, kernel=rung)[-3:].numpy().tolist() == [1, 3, 3]


def test_importing_everything_leaves_the_builtin_alone():
    names = {}
    exec("from course_lib import *", names)
    assert "cumsum" in names and "sum" not in names and "sum" in dir(cl)
