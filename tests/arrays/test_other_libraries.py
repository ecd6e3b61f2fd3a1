"""CuPy and PyTorch arrays are used in place, in the order of their streams."""

import numpy as np
import pytest

import course_lib as cl

pytestmark = pytest.mark.gpu
A, B = np.random.default_rng(0).standard_normal((2, 300, 300), np.float32)
GPU_RUNGS = [
    "naive",
    "coalesced",
    "tiled_16",
    "tiled",
    "register_tiled",
    "warp_tiled",
    "pipelined",
    "tensor_core",
    "hopper",
    "cublas",
]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


def available(names):
    return [kernel.name for kernel in cl.kernels() if kernel.available and kernel.name in names]


def test_a_result_converts_without_a_copy(torch, cupy):
    c = cl.matmul(torch.from_numpy(A).cuda(), cupy.asarray(B))
    views = [torch.as_tensor(c, device="cuda"), torch.from_dlpack(c)]
    assert (
        {view.data_ptr() for view in views}
        == {cupy.asarray(c).data.ptr, cupy.from_dlpack(c).data.ptr}
        == {c.address}
    )
    del c
    cl.to_device(np.zeros_like(A))
    cl.assert_accurate(views[1].cpu(), A, B)


def test_other_layouts_and_dtypes(torch, cupy):
    cl.assert_accurate(
        cl.matmul(torch.from_numpy(A).cuda().T, cupy.asarray(B, np.float64)[::-1]), A.T, B[::-1]
    )
    with pytest.raises(ValueError, match="C-contiguous"):
        cl.matmul(cupy.asarray(A), cupy.asarray(B), out=cupy.empty_like(cupy.asarray(A)).T)


def test_arrays_that_start_at_any_float(cupy):
    def shifted(array):
        return cupy.concatenate([cupy.zeros(1, np.float32), cupy.asarray(array).ravel()])[
            1:
        ].reshape(array.shape)

    for kernel in available(GPU_RUNGS):
        cl.assert_accurate(
            cl.matmul(shifted(A), shifted(B), kernel, shifted(A * np.nan)).get(), A, B
        )
    assert np.array_equal(cl.vector_add(shifted(A), shifted(B)), A + B)


def test_streams_are_respected(torch, cupy):
    source, b = torch.from_numpy(A).cuda(), cupy.asarray(B)
    a, out = torch.zeros_like(source), torch.zeros_like(source)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        torch.cuda._sleep(200_000_000)
        a.copy_(source)
        assert cl.matmul(a, b, out=out) is out
        total = cl.vector_add(a, b)
        cl.assert_accurate(out.cpu(), A, B)
    assert np.array_equal(total, A + B)


def test_offsets_past_two_to_the_31(torch):
    if torch.cuda.mem_get_info()[0] < 40 << 30:
        pytest.skip("needs 40 GiB of free GPU memory")
    for m, n, k in [(70_000, 33, 32_768), (33, 70_000, 32_768), (50_000, 50_000, 9)]:
        a, b, c = (
            torch.randn(m, k, device="cuda"),
            torch.randn(k, n, device="cuda"),
            torch.empty(m, n, device="cuda"),
        )
        for kernel in available(GPU_RUNGS):
            cl.matmul(a, b, kernel, c.fill_(np.nan))
            cl.assert_accurate(c[-9:, -9:].cpu(), a[-9:].cpu(), b[:, -9:].cpu())
        del a, b, c
        torch.cuda.empty_cache()
    assert cl.release_memory() <= 4 << 30
