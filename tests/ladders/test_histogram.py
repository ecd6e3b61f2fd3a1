"""Every rung of histogram, and operands and results that are integers."""

import numpy as np
import pytest

import course_lib as cl
from tests.ladders.summands import ON_GPU, lengths, rungs_of, view_of

RUNGS = rungs_of("histogram")


def counted(x):
    return np.bincount(np.ravel(x), minlength=256)


@pytest.mark.parametrize("rung", RUNGS)
def test_any_length_and_alignment(rung):
    random, out = np.random.default_rng(1), cl.empty(256, "int32")
    for n in [*lengths(random, 16, 32, 16_384), 70_001]:
        x = random.integers(0, 256, n, np.uint8)
        cl.histogram(view_of(x, random.integers(16), 7), kernel=rung, out=out)
        assert np.array_equal(out, counted(x))


@pytest.mark.parametrize("rung", RUNGS)
@pytest.mark.parametrize("n", [66_000, pytest.param((1 << 24) + 1, marks=ON_GPU)])
def test_all_values_in_one_bin(rung, n):
    assert cl.histogram(np.full(n, 255, np.uint8), kernel=rung).tolist() == [0] * 255 + [n]


def test_whatever_holds_bytes():
    image = np.arange(12, dtype=np.uint8).reshape(3, 4)
    for x in image.T[::2], image.tolist(), image > 4, image.astype(float), image[:0]:
        counts = cl.histogram(x)
        assert counts.dtype == np.int32 and np.array_equal(counts, counted(np.uint8(x)))
    assert cl.histogram(b"banana")[ord("a")] == 3
    assert cl.histogram(cl.to_device(image > 4, bool)).numpy()[:2].tolist() == [5, 7]
    assert not cl.histogram(cl.empty(0, "uint8")).numpy().any()


@pytest.mark.parametrize("value", [256, -1, 0.5, np.nan])
def test_a_value_that_is_no_byte_is_refused(value):
    with pytest.raises(ValueError, match=f"holds {value}, which uint8 cannot"):
        cl.histogram([3, value])


def test_what_else_is_refused():
    with pytest.raises(TypeError, match=r'x is float32.*cl.to_device\(x, "uint8"\)'):
        cl.histogram(cl.to_device([1, 2]))
    with pytest.raises(TypeError, match="out must be int32, not int64"):
        cl.histogram([1], out=np.zeros(256, np.int64))
    with pytest.raises(ValueError, match="2,147,483,648 elements, and an int32 count"):
        cl.histogram(np.broadcast_to(np.uint8(1), 1 << 31))


@ON_GPU
def test_other_libraries_bytes():
    cupy, torch = pytest.importorskip("cupy"), pytest.importorskip("torch")
    x = np.random.default_rng(2).integers(0, 256, 1001, np.uint8)
    for move, take in (cupy.asarray,) * 2, (lambda x: torch.tensor(x).cuda(), torch.from_dlpack):
        for _ in range(2):
            assert take(cl.histogram(move(x)[1:])).tolist() == counted(x[1:]).tolist()
            out = move(np.ones(256, np.int32))
            assert cl.histogram(move(x)[::2], out=out).tolist() == counted(x[::2]).tolist()
        with pytest.raises(TypeError, match="x is int64, and not every such value fits in uint8"):
            cl.histogram(move(np.full(1001, 300)))
