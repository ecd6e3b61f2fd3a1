"""The kernels that no ladder tests, at sizes that cross their tiles' edges."""

import numpy as np
import pytest

import course_lib as cl
from course_lib.gpt.own_kernels import own_function
from course_lib.gpt.reference import FUNCTIONS


def assert_matches(name, inputs, output_shapes, sizes, share=2e-5):
    inputs = [x.astype(np.float32 if x.dtype.kind == "f" else np.int32) for x in inputs]
    expected = [np.empty(shape) for shape in output_shapes]
    FUNCTIONS[name](
        *(x.astype(float) if x.dtype.kind == "f" else x for x in inputs), *expected, *sizes
    )
    got = [cl.to_device(np.full(shape, np.nan)) for shape in output_shapes]
    own_function(name)(*(cl.to_device(x, x.dtype) for x in inputs), *got, *sizes)
    for ours, right in zip(got, expected, strict=True):
        np.testing.assert_allclose(ours.numpy(), right, 0, share * max(np.abs(right).max(), 0.1))


@pytest.mark.parametrize(
    ("shape", "spread"),
    [
        ((1, 1, 1, 4), 1),
        ((2, 2, 17, 12), 1),
        ((1, 1, 33, 32), 5),
        ((1, 2, 65, 36), 1),
        ((1, 1, 131, 64), 2),
        pytest.param((3, 5, 1000, 64), 2, marks=pytest.mark.gpu),
        pytest.param((9000, 8, 5, 8), 1, marks=pytest.mark.gpu),
    ],
    ids=str,
)
def test_attention_backward(shape, spread):
    """At a spread of 5, some scores would overflow exp."""
    q, k, v, d_out, out = np.random.default_rng(0).standard_normal((5, *shape), np.float32)
    q, k = spread * q, spread * k
    FUNCTIONS["attention"](q.astype(float), k, v, out)
    assert_matches("attention_backward", [q, k, v, out, d_out], [shape] * 3, shape, 5e-5)


@pytest.mark.parametrize(
    "shape",
    [
        (1, 1),
        (17, 33),
        (530, 5),
        (3, 300),
        (2, 1023),
        pytest.param((70001, 130), marks=pytest.mark.gpu),
    ],
    ids=str,
)
def test_layer_norm_backward_with_a_large_mean(shape):
    x, dy = np.random.default_rng(0).normal(size=(2, *shape))
    inputs, row = [x + 100, dy[0] + 1, dy], shape[1:]
    assert_matches("layer_norm_backward", inputs, [shape, row, row], shape, 2e-4)


@pytest.mark.parametrize("count", [1, 1023, 2051])
def test_gelu_far_from_zero(count):
    x = np.random.default_rng(0).normal(size=count) * np.resize([1, 3, 30], count)
    assert_matches("gelu", [x], [count], [count], 1e-6)
    assert_matches("gelu_backward", [x, np.ones(count)], [count], [count])


@pytest.mark.parametrize("symbols", [1, 128])
def test_embed_backward_adds_every_use_of_a_symbol(symbols):
    random = np.random.default_rng(0)
    inputs = random.integers(symbols, size=(5, 9)), random.normal(size=(45, 37))
    assert_matches("embed_backward", inputs, [(128, 37), (9, 37)], (5, 9, 37, 128))
