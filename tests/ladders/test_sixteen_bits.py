"""The operations on float16 and bfloat16 arrays, and with a 16-bit `out`."""

import numpy as np
import pytest

import course_lib as cl
from course_lib import paths
from course_lib.arrays.dtypes import as_dtype
from course_lib.ladders import calling, loading
from course_lib.ladders.catalogue import find_operation
from course_lib.ladders.loading import why_unavailable
from course_lib.ladders.operations import attention, hgemm
from course_lib.ladders.problems import Problem
from course_lib.toolchain import machine, selection

F16, BF16, F32 = map(as_dtype, ("float16", "bfloat16", "float32"))


def normal(seed, dtype, *shape):
    return np.random.default_rng(seed).standard_normal(shape, np.float32).astype(dtype)


def send(array):
    return cl.to_device(array, array.dtype)


def nans(shape, dtype):
    return send(np.full(shape, np.nan, dtype))


def require(operation, rung):
    if reason := why_unavailable(operation, operation.rungs[rung]):
        pytest.skip(reason)


def assert_within_rule(operation, result, *operands):
    typed = operation.typed(operands[0].dtype, result.dtype)
    wide = [np.asarray(x).astype(np.float64) for x in (result, *operands)]
    assert (np.abs(wide[0] - typed.reference(*wide[1:])) <= typed.tolerance(*wide[1:])).all()


def check_gemm(rung, a, b, result, transposed=(False, False)):
    operands = [
        send(x.mT.copy()).mT if flipped else send(x)
        for x, flipped in zip((a, b), transposed, strict=True)
    ]
    out = nans((*np.broadcast_shapes(a.shape[:-2], b.shape[:-2]), a.shape[-2], b.shape[-1]), result)
    c = cl.matmul(*operands, kernel=rung, out=out).numpy()
    for index in np.ndindex(c.shape[:-2]):
        assert_within_rule(
            hgemm.OPERATION, c[index], *(x[index] if x.ndim > 2 else x for x in (a, b))
        )


@pytest.mark.parametrize("rung", hgemm.OPERATION.rungs)
def test_each_gemm_rung_on_awkward_shapes(rung):
    require(hgemm.OPERATION, rung)
    for m, n, k in [(1, 1, 1), (31, 33, 37), (130, 264, 328)]:
        check_gemm(rung, normal(1, F16, m, k), normal(2, F16, k, n), F16)


def test_tiles_that_are_walked_backwards():
    """It has two groups of rows, several tiles for each simulated SM, and a partial last stage."""
    require(hgemm.OPERATION, "wgmma")
    check_gemm("wgmma", normal(1, F16, 2050, 72), normal(2, F16, 72, 264), F16)


def test_clusters_that_take_tile_after_tile():
    """Each simulated SM gets two large tiles, whose sums are long enough to be split."""
    require(hgemm.OPERATION, "wgmma")
    check_gemm("wgmma", normal(1, F16, 1000, 600), normal(2, F16, 600, 248), F16)


@pytest.mark.parametrize("rung", ["mma_sync", "wgmma"])
def test_transposed_operands_and_stacks_in_bfloat16(rung):
    require(hgemm.OPERATION.typed(BF16, F32), rung)
    a, b = normal(1, BF16, 2, 24, 70), normal(2, BF16, 2, 70, 40)
    for transposed in [(False, True), (True, False), (True, True)]:
        check_gemm(rung, a[0], b[0], F32, transposed)
    check_gemm(rung, a, b, F32)
    check_gemm(rung, a[0], b, F32, (False, True))


@pytest.mark.gpu
@pytest.mark.parametrize("rung", ["mma_sync", "wgmma"])
@pytest.mark.parametrize(("dtype", "result"), [(F16, F16), (BF16, BF16), (BF16, F32)])
def test_random_gemms(rung, dtype, result):
    require(hgemm.OPERATION.typed(dtype, result), rung)
    random = np.random.default_rng(3)
    shapes = [(2100, 4200, 520), (1500, 1400, 300), (64, 72, 20_000), (1, 14336, 512)]
    shapes += [
        (2 ** random.uniform(0, 10, 3)).astype(int) * random.choice([1, 2]) for _ in range(24)
    ]
    for seed, (m, n, k) in enumerate(shapes):
        a, b = normal(seed, dtype, m, k), normal(seed + 99, dtype, k, n)
        check_gemm(rung, a, b, result, (seed % 2 == 1, seed % 4 >= 2))


@pytest.mark.gpu
@pytest.mark.parametrize("shape", [(2048, 2048, 4096), (128, 128, 65536)])
def test_long_sums_of_one_sign_keep_the_rule(shape):
    """Tensor cores round towards zero, and left to themselves would break it."""
    m, n, k = shape
    a, b = np.abs(normal(1, F16, m, k)), np.abs(normal(2, F16, k, n))
    c = cl.matmul(send(a), send(b)).numpy()
    assert c.dtype == F32
    cl.assert_accurate(c[::16], a[::16], b)


@pytest.mark.gpu
@pytest.mark.parametrize("result", [F16, F32])
def test_equal_terms_keep_the_rule(result):
    """Every term of a sum loses the same bits, which is the largest bias that was found."""
    require(hgemm.OPERATION, "wgmma")
    rows, cols = np.random.default_rng(4).uniform(1, 2, (2, 2048)).astype(F16)
    check_gemm("wgmma", np.tile(rows[:, None], 4096), np.tile(cols, (4096, 1)), result)


@pytest.mark.gpu
@pytest.mark.parametrize("captured", [False, True])
def test_a_gemm_waits_for_the_one_whose_result_it_reads(captured):
    """Each may start before the previous one ends, and overwrites what that one reads."""
    a = normal(1, F16, 1536, 1536)
    x, y, shift = send(a), nans(a.shape, F16), send(np.roll(np.eye(1536, dtype=F16), 300, 0))

    def shift_rows_twenty_times():
        for _ in range(10):
            cl.matmul(shift, x, out=y)
            cl.matmul(shift, y, out=x)

    run = cl.capture(shift_rows_twenty_times) if captured else shift_rows_twenty_times
    x[...] = a
    run()
    np.testing.assert_array_equal(x.numpy(), np.roll(a, 20 * 300, 0))


@pytest.mark.parametrize("rung", ["mma_sync", "wgmma"])
def test_infinity_and_nan_reach_only_their_rows(rung):
    require(hgemm.OPERATION, rung)
    a, b = np.ones((3, 600), F16), np.ones((600, 8), F16)
    a[0, 1], a[1, 2] = np.inf, np.nan
    c = cl.matmul(a, b, kernel=rung, out=np.empty((3, 8), F16))
    np.testing.assert_array_equal(c[:, 0], [np.inf, np.nan, 600])


def test_a_16_bit_rung_refuses_to_round_its_operands():
    a = np.ones((2, 2), F32)
    with pytest.raises(TypeError, match="two float16 or two bfloat16 .* float32 and float16"):
        cl.matmul(a, a.astype(F16), kernel="wgmma")


@pytest.mark.parametrize(
    ("architecture", "dtype", "gemm", "attends"),
    [
        (75, F16, "mma_sync", "fp16"),
        (75, BF16, None, None),
        (80, BF16, "mma_sync", "fp16"),
        (90, BF16, "wgmma", "hopper"),
        (120, F16, "mma_sync", "fp16"),
    ],
)
def test_the_default_on_each_gpu(architecture, dtype, gemm, attends, monkeypatch):
    built = paths.build_info()._replace(gpu_rungs=["hopper"])
    monkeypatch.setattr(paths, "build_info", lambda: built)
    monkeypatch.setattr(selection, "active_gpu", lambda: machine.Gpu("GPU", architecture, (13, 0)))
    monkeypatch.setattr(selection, "backend", lambda: "gpu")
    uncached = loading.is_available.__wrapped__
    for module in loading, hgemm, attention:
        monkeypatch.setattr(module, "is_available", uncached)
    default = hgemm.OPERATION.default_rung(8, 8, 8, on_device=True)
    assert (default if hgemm.has_default_for(dtype) else None) == gemm
    assert attention.default_for_16_bits.__wrapped__(dtype, "gpu") == attends


@pytest.mark.parametrize("name", ["softmax", "layer_norm"])
def test_rows_are_read_and_written_as_they_are(name, monkeypatch):
    monkeypatch.setattr(calling, "cast", None)
    operation = find_operation(name)
    types = cl.pick(gpu=[(BF16, BF16), (F16, F16), (BF16, F32)], simulator=[(BF16, BF16)])
    lengths = [1, 7, 64, 131, 1000, 1032, 8200, 33_000, 33_001]
    for (dtype, result), cols in [(pair, cols) for pair in types for cols in lengths]:
        problem = Problem(operation.typed(dtype, result), (3, cols))
        out = getattr(cl, name)(*problem.on_device, out=nans((3, cols), result))
        problem.error_of("the default", out)


@pytest.mark.parametrize("place", [np.asarray, send])
def test_a_float32_rung_takes_and_gives_16_bits_too(place):
    a, b = normal(1, BF16, 5, 9), normal(2, BF16, 9, 4)
    wide = np.asarray(cl.matmul(place(a), place(b), "naive"))
    assert wide.dtype == F32
    cl.assert_accurate(wide, a, b)
    for _ in range(2):
        out = place(np.full((5, 4), np.nan, BF16))
        assert cl.matmul(place(a), place(b), "naive", out) is out
        np.testing.assert_array_equal(np.asarray(out), wide.astype(BF16))


def check_attention(rung, dtype, shape, causal, result=None):
    batch, heads, length, width, kv_heads, kv_length = shape
    q = normal(1, dtype, batch, heads, length, width) * dtype.type(2)
    k, v = normal(2, dtype, 2, batch, kv_heads, kv_length, width)
    out = nans(q.shape, result or dtype)
    cl.attention(send(q), send(k), send(v), causal, rung, out)
    shared = (np.repeat(x, heads // kv_heads, axis=1) for x in (k, v))
    assert_within_rule(attention.OPERATION.given(causal=causal), out.numpy(), q, *shared)


GROUPED = [("online", F32), ("tensor_core", F32), ("fp16", BF16), ("hopper", BF16)]


@pytest.mark.parametrize(("rung", "dtype"), GROUPED)
def test_wide_and_grouped_heads_with_fewer_queries(rung, dtype):
    require(attention.OPERATION.typed(dtype, dtype), rung)
    check_attention(rung, dtype, (1, 2, 20, 128, 1, 150), True)
    check_attention(rung, dtype, (2, 4, 1, 8, 2, 66), True)
    check_attention(rung, dtype, (1, 1, 9, 72, 1, 3), False)


@pytest.mark.gpu
@pytest.mark.parametrize(("rung", "dtype"), [*GROUPED, ("fp16", F16), ("hopper", F16)])
def test_random_grouped_shapes(rung, dtype):
    require(attention.OPERATION.typed(dtype, dtype), rung)
    random = np.random.default_rng(4)
    shapes = [(3, 16, 390, 128, 4, 400), (3, 16, 390, 64, 16, 390)]
    for _ in range(16):
        batch, kv_heads, group = random.integers(1, 4, 3)
        length, width = (
            random.integers(1, 300),
            random.choice([64, 128, 8 * random.integers(1, 18)]),
        )
        shapes.append(
            (batch, kv_heads * group, length, width, kv_heads, length + random.integers(200))
        )
    for seed, shape in enumerate(shapes):
        check_attention(rung, dtype, shape, causal=seed % 3 != 2)


def test_bfloat16_attention_is_exact_unless_a_16_bit_result_is_asked_for():
    q, k, v = normal(1, BF16, 3, 1, 1, 40, 16)
    out = cl.attention(q, k, v, True)
    assert out.dtype == F32
    assert_within_rule(attention.OPERATION, out, q, k, v)
    check_attention(None, BF16, (1, 1, 40, 16, 1, 40), True)


def test_shapes_that_cannot_be_grouped_are_named():
    q, k = np.zeros((1, 4, 5, 8)), np.zeros((1, 2, 3, 8))
    with pytest.raises(ValueError, match="first query would see no key"):
        cl.attention(q, k, k, causal=True)
    with pytest.raises(ValueError, match="a multiple of k's"):
        cl.attention(q[:, :3], k, k)
    with pytest.raises(ValueError, match="must have the same shape"):
        cl.attention(q, k, k, kernel="three_kernels")
