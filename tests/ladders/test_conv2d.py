"""Every convolution rung, against sums over a padded image in float64."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import course_lib as cl
from course_lib import paths
from course_lib.errors import CourseError
from course_lib.ladders.operations.conv2d import OPERATION
from course_lib.ladders.problems import Problem

each_rung = pytest.mark.parametrize("rung", OPERATION.rungs)


def exact(image, weights):
    padded = np.pad(image.astype(float), [(side // 2, side // 2) for side in weights.shape])
    with np.errstate(invalid="ignore"):
        return (sliding_window_view(padded, weights.shape) * weights.astype(float)).sum((2, 3))


def assert_right(got, image, weights):
    got, expected = np.asarray(got), exact(image, weights)
    finite = np.isfinite(expected)
    np.testing.assert_array_equal(got[~finite], expected[~finite])
    allowed = weights.size * (2.0**-24 * exact(abs(image), abs(weights)) + 2.0**-149)
    assert (abs(got[finite] - expected[finite]) <= allowed[finite]).all()


def operands(random, rows, cols, height, width):
    return [random.standard_normal(shape, np.float32) for shape in [(rows, cols), (height, width)]]


def convolve(image, weights, rung):
    """Into an output that starts as NaN."""
    out = cl.to_device(np.full(image.shape, np.nan))
    return cl.conv2d(cl.to_device(image), cl.to_device(weights), kernel=rung, out=out)


@each_rung
def test_random_shapes(rung):
    random = np.random.default_rng(18)
    squares = [(side, side) for side in (1, 3, 5, 7, 9, 11)]
    for sides in [*squares, (1, 5), (5, 1), *(2 * random.integers(0, 6, (3, 2)) + 1)]:
        rows, cols = random.integers(1, 72, 2)
        for shape in [(1, 1), (rows, cols), (cols // 2 + 1, 4 * (rows // 2 + 1))]:
            image, weights = operands(random, *shape, *sides)
            assert_right(convolve(image, weights, rung), image, weights)


@each_rung
@pytest.mark.parametrize("sides", [(1, 4001), (401, 1), (41, 33)])
def test_weights_that_outgrow_the_image_constant_memory_or_a_tile(rung, sides):
    image, weights = operands(np.random.default_rng(1), 3, 4, *sides)
    assert_right(convolve(image, weights, rung), image, weights)


@each_rung
def test_the_weights_are_not_flipped(rung):
    weights, image = np.arange(15.0).reshape(3, 5), np.zeros((3, 5))
    image[1, 2] = 1
    assert np.array_equal(cl.conv2d(image, weights, kernel=rung), weights[::-1, ::-1])


@each_rung
@pytest.mark.parametrize("sides", [(3, 3), (5, 5), (3, 9)])
@pytest.mark.parametrize("value", [np.inf, np.nan])
def test_nan_and_infinity_reach_just_what_they_reach_on_a_padded_image(rung, sides, value):
    image, weights = operands(np.random.default_rng(2), 18, 20, *sides)
    spoiled = image.copy()
    spoiled[0, -1] = spoiled[9, 0] = spoiled[-1, 8] = value
    assert_right(convolve(spoiled, weights, rung), spoiled, weights)
    weights[0, -1] = value
    assert np.isnan(exact(image, weights)[0]).all()
    assert_right(convolve(image, weights, rung), image, weights)


@each_rung
@pytest.mark.parametrize("shifted", ["image", "out"])
def test_views_that_start_at_any_float(rung, shifted):
    image, weights = operands(np.random.default_rng(3), 9, 16, 5, 5)
    views = {}
    for name in ("image", "out"):
        margin = [np.nan] * (5 if name == shifted else 4)
        whole = cl.to_device([*margin, *image.flat, *margin])
        views[name] = whole[len(margin) : -len(margin)].reshape(9, 16)
    cl.conv2d(views["image"], cl.to_device(weights), kernel=rung, out=views["out"])
    assert_right(views["out"], image, weights)
    assert np.isnan(np.asarray(whole)).sum() == 2 * len(margin)


@pytest.mark.parametrize("place", [np.asarray, cl.to_device])
@pytest.mark.parametrize("shape", [(0, 3), (3, 0)])
def test_an_empty_image(shape, place):
    assert cl.conv2d(place(np.ones(shape)), place(np.ones((3, 3)))).shape == shape


@pytest.mark.parametrize(
    ("image", "weights", "message"),
    [
        ((5, 5), (4, 3), "4 x 3, and an even side"),
        ((5, 5), (3, 0), "3 x 0, and an even side"),
        ((5, 5, 3), (3, 3), r"image must have 2 dimensions, and its shape is \(5, 5, 3\)"),
        ((5, 5), (3,), "weights must have 2 dimensions"),
        ((2**30 + 1, 1), (3, 3), "at most 1,073,741,824 rows"),
    ],
)
def test_shapes_that_are_refused(image, weights, message):
    with pytest.raises(ValueError, match=message):
        cl.conv2d(*(np.broadcast_to(np.float32(0), shape) for shape in (image, weights)))


def test_one_size_is_the_side_of_the_image():
    assert OPERATION.as_sizes(64) == (64, 64, 5, 5)


@pytest.mark.parametrize("sizes", [(9, 11, 3, 5), (300, 2500, 5, 5)])
def test_the_accuracy_rule_refuses_half_precision_and_a_wrong_edge(sizes):
    problem = Problem(OPERATION, sizes)
    image, weights = problem.operands
    right = np.float32(exact(image, weights))
    assert problem.error_of("right", right) < 1e-7
    for wrong in (exact(image, np.float16(weights)), np.vstack([right[:-1], right[-2]])):
        with pytest.raises(CourseError, match="is wrong"):
            problem.error_of("wrong", np.float32(wrong))


TWO_STREAMS = """
#include "constant.cu"

void on_two_streams(const float* image, const float* weights, float* out, int side) {
  cudaStream_t streams[2];
  for (auto& stream : streams) CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CHECK(cudaDeviceSynchronize());
  for (int i = 0; i < 4; ++i, weights += 9, out += side * side)
    conv2d_constant(image, weights, out, side, side, 3, 3, streams[i % 2]);
  CHECK(cudaDeviceSynchronize());
}
"""


def test_streams_take_turns_with_the_constant_weights():
    """The simulator reports a missing wait. On a GPU, one would mix up the weights."""
    module = cl.compile(TWO_STREAMS, [f"-I{paths.LADDERS / 'conv2d'}"])
    random, side = np.random.default_rng(5), cl.pick(gpu=1024, simulator=8)
    image, weights = operands(random, side, side, 12, 3)
    out = np.full((4, side, side), np.nan, np.float32)
    module.on_two_streams(image, weights, out, side)
    for result, its_weights in zip(out, weights.reshape(4, 3, 3), strict=True):
        assert_right(result, image, its_weights)


@pytest.mark.gpu
@each_rung
@pytest.mark.parametrize("sizes", [(2_200_001, 4, 3, 3), (700, 1100, 5, 5)])
def test_many_blocks(rung, sizes):
    image, weights = operands(np.random.default_rng(4), *sizes)
    assert_right(convolve(image, weights, rung), image, weights)


@pytest.mark.gpu
@pytest.mark.parametrize("rung", ["direct", "halo", "unrolled", "patches"])
def test_more_pixels_than_an_int_can_count(rung):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available() or torch.cuda.mem_get_info()[0] < 20 << 30:
        pytest.skip("needs PyTorch, and 20 GB on the GPU")
    image = torch.zeros(2**15 + 8, 2**16, device="cuda")
    image[-12:].normal_()
    weights = torch.randn(3, 3, device="cuda")
    out = cl.conv2d(image, weights, kernel=rung, out=torch.full_like(image, torch.nan))
    assert_right(*(x.cpu().numpy() for x in (out[-16:], image[-16:], weights)))
