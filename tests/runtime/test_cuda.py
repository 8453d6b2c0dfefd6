"""Run by `pytest --device cuda`, with PyTorch and CuPy installed."""

import numpy as np
import onnxruntime as ort
import pytest

import eagerops as eo
from eagerops import ops
from tests.helpers import DTYPES, assert_same, model_from, run_python

pytestmark = pytest.mark.cuda

NEGATE = "m (float[2] x) => (float[2] y) {y = Neg(x)}"


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_float32_means_float32_unless_tf32_is_asked_for(device):
    x = np.random.default_rng(0).standard_normal((512, 512), np.float32)

    def error(on):
        return np.abs(ops.MatMul(x, x, device=on).numpy() - x.astype(float) @ x).max()

    assert error(device) < 1e-3 < error(eo.device(device, use_tf32=True))


def test_provider_options(device):
    limited = eo.device(device, gpu_mem_limit=2**26)
    with pytest.raises(MemoryError):
        eo.zeros(2**26, eo.float32, device=limited)
    assert eo.ones(2**26, eo.float32).sum().item() == 2**26
    assert (eo.ones(1, eo.float32, device=limited) + eo.ones(1, eo.float32)).item() == 2
    with pytest.raises(eo.DeviceError, match="no_such_option"):
        eo.device(device, no_such_option=1)
    with pytest.raises(MemoryError):
        eo.zeros(2**40, eo.float32)


def test_sessions_take_little_gpu_memory(torch):
    x = eo.ones(4, eo.float32)
    ops.Neg(x)
    free = torch.cuda.mem_get_info()[0]
    for slope in range(100):
        ops.LeakyRelu(x, alpha=float(slope))
    assert free - torch.cuda.mem_get_info()[0] < 400e6


@pytest.mark.parametrize("dtype", DTYPES)
def test_dlpack_shares_memory_both_ways(torch, dtype):
    x = eo.asarray([[0, 1, 1]], dtype)
    shared = torch.from_dlpack(x)
    back = eo.from_dlpack(shared)
    assert shared.data_ptr() == torch.from_dlpack(back).data_ptr()
    assert_same(back, x.numpy())


def test_dlpack_orders_streams_both_ways(torch):
    size, side = 4096, torch.cuda.Stream()
    for _ in range(3):
        with torch.cuda.stream(side):
            made = torch.full((size, size), 1 / size, device="cuda")
            for _ in range(8):
                made = made @ made
            ours = eo.from_dlpack(made * size)
        for _ in range(8):
            ours = ours @ ours / size
        with torch.cuda.stream(side):
            assert torch.from_dlpack(ours).mean().item() == 1


def test_cupy_and_ort_values():
    cupy = pytest.importorskip("cupy")
    value = ort.OrtValue.ortvalue_from_numpy(np.float32([1, 2]), "cuda", 0)
    assert cupy.from_dlpack(ops.Add(value, cupy.float32(1) + cupy.ones(2, "f"))).tolist() == [3, 4]
    with pytest.raises(BufferError, match="contiguous"):
        eo.asarray(cupy.ones((2, 3)).T)


def test_it_needs_no_library_path_and_prints_nothing():
    code = "print((eo.ones((2, 2), eo.float32, device='cuda') @ np.ones(2, 'f')).tolist())"
    child = run_python(code, LD_LIBRARY_PATH=None)
    assert (child.returncode, child.stdout, child.stderr) == (0, "[2.0, 2.0]\n", "")


def test_a_kept_output_does_not_keep_its_siblings(torch):
    model = eo.load(
        model_from(
            "m (float[N] x) => (float[1] small, float[N] large) {large = Neg(x) small = ReduceMax(large)}"
        )
    )
    x = eo.ones(2**24, eo.float32)
    kept = [model(x)[0] for _ in range(2)]
    free = torch.cuda.mem_get_info()[0]
    kept += [model(x)[0] for _ in range(20)]
    assert free - torch.cuda.mem_get_info()[0] < 200e6
    assert {each.item() for each in kept} == {-1}


def test_a_pinned_buffer_may_be_reused_at_once(torch, device):
    pinned = torch.ones(2**26).pin_memory().numpy()
    x = eo.asarray(pinned, device=device)
    pinned[-1000:] = 0
    assert x.min().item() == 1


def test_one_devices_limit_does_not_bind_anothers_uploads(device):
    limited, large = eo.device(device, gpu_mem_limit=2**26), np.ones(2**25, np.float32)
    eo.load(model_from(NEGATE), limited)
    assert eo.asarray(large, device=device)[-1].item() == 1
    with pytest.raises(MemoryError):
        eo.asarray(large, device=limited)


def test_dlpack_from_each_gpu_leaves_the_current_one(torch):
    for index in range(torch.cuda.device_count()):
        gpu = eo.device(f"cuda:{index}")
        torch.cuda.set_device(0)
        x = eo.from_dlpack(torch.ones(2, device=str(gpu)))
        assert (x.device, torch.cuda.current_device(), x.tolist()) == (gpu, 0, [1, 1])


def test_a_session_with_a_cuda_graph_is_refused():
    providers = [("CUDAExecutionProvider", {"enable_cuda_graph": "1"})]
    session = ort.InferenceSession(model_from(NEGATE).SerializeToString(), providers=providers)
    with pytest.raises(eo.UnsupportedError, match="enable_cuda_graph"):
        eo.load(session)


def test_a_session_may_go_straight_after_its_run():
    code = """
        x = eo.ones((64, 12), eo.float32, device="cuda")
        for _ in range(100):
            eo.fuse(lambda x: ops.Split(x, [1] * 5 + [7], axis=1))(x)
    """
    child = run_python(code)
    assert (child.returncode, child.stderr) == (0, "")


@pytest.mark.parametrize("k", [1, 7, 4096, 4097, 20_000])
@pytest.mark.parametrize("dtype", [np.float32, np.int64])
def test_equal_values_keep_their_order(k, dtype):
    x = np.random.default_rng(0).integers(0, 9, (2, 20_000)).astype(dtype)
    assert_same(eo.topk(eo.asarray(x), k).indices, np.argsort(-x, stable=True)[:, :k])
