"""On a real second device: that of `--device`, or else WebGPU, which runs without a GPU."""

import asyncio
import gc
import importlib.metadata
import itertools
import os
import re
import shutil
import threading
import warnings

import numpy as np
import onnxruntime as ort
import psutil
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.function import new_graph
from eagerops._compiler.target import Target
from eagerops._compiler.types import Type
from eagerops._core.access import data_of
from eagerops._runtime import providers
from eagerops._runtime.memory import Buffer
from tests.helpers import assert_same, model_from, run_python

X = np.float32([[1, 3, 2], [6, 5, 4]])
NEGATE = model_from("m (float[N, M] x) => (float[N, M] y) {y = Neg(x)}")


@pytest.fixture
def other(device):
    if str(device) != "cpu":
        return device
    try:
        return eo.device("webgpu")
    except eo.DeviceError as error:
        pytest.skip(f"no second device (see docs/development.md): {error}")


@pytest.fixture
def strict():
    with warnings.catch_warnings(action="error", category=eo.FallbackWarning):
        yield


def copied(report):
    return sum(row.bytes_to_device for row in report.rows), sum(
        row.bytes_to_host for row in report.rows
    )


def test_tensors_stay_on_the_device_between_ops_and_models(other, strict):
    model, x = eo.load(NEGATE, other), eo.asarray(X, device=other)
    with eo.profile() as report:
        y = model(ops.Reshape(ops.Exp(model(x)[0]), [3, 2]).T)[0][:, 1:]
        z = eo.softmax(eo.concat([y, y]) @ y.T)
    assert copied(report) == (0, 0)
    assert (z.device, type(data_of(z))) == (other, Buffer)
    with eo.profile() as report:
        values = y.numpy()
        y.to("cpu").to(other)
    assert copied(report) == (16, 32)
    np.testing.assert_allclose(values, -np.exp(-X).reshape(3, 2).T[:, 1:], rtol=1e-6)
    with pytest.raises(eo.DeviceError, match=r"\.numpy\(\)"):
        np.asarray(y)


@pytest.mark.parametrize(
    "function",
    [
        lambda xp, x, n: xp.linspace(x.min(), x.max(), n),
        lambda xp, x, n: xp.roll(xp.roll(x, n), (n, 1), (1, 0)),
        lambda xp, x, n: xp.pad(x, (n, 1), constant_values=x.max()),
        lambda xp, x, n: xp.repeat(x, [n, 1], axis=0),
        lambda xp, x, n: xp.split(x, [n], axis=1)[1],
        lambda xp, x, n: xp.var(x, ddof=n),
        lambda xp, x, n: x[:, [n, 0]] + [x.min(), x.max()],
        lambda xp, x, n: xp.asarray([[1, 2], [3, n]]),
    ],
)
def test_a_device_tensor_can_stand_for_a_number(other, function):
    x, n = eo.asarray(X, device=other), eo.asarray(2, device=other)
    assert_same(function(eo, x, n), function(np, X, np.int64(2)))


def test_a_list_of_device_tensors_is_not_copied_to_the_host(other):
    x = eo.asarray(X, device=other)
    assert eo.asarray([x, X]).device is other
    with eo.profile() as report:
        total = eo.sum([x, x], 0)
    assert not any(row.bytes_to_host for row in report.rows)
    assert_same(total, X + X)
    with pytest.raises(eo.DeviceError, match=r"eo\.stack"):
        ops.Relu([x, x])


@pytest.mark.parametrize(
    ("op", "oracle"),
    [
        (ops.And, np.logical_and),
        (ops.Or, np.logical_or),
        (ops.Xor, np.logical_xor),
        (ops.Equal, np.equal),
    ],
)
def test_bools_broadcast_the_same_whatever_ran_before(other, op, oracle):
    generator = np.random.default_rng(0)
    for shapes in itertools.product([(8, 4), (8, 1), (1, 4), (4,), (1,), ()], repeat=2):
        x, y = (np.asarray(generator.random(shape) < 0.5) for shape in shapes)
        assert_same(op(x, y, device=other), oracle(x, y))


def test_everyday_glue_needs_no_fallback(other, strict):
    logits = eo.asarray(X, device=other) * 0.5 + X
    logits[:, [1]] = -eo.inf
    assert logits.argmax(-1).tolist() == [2, 0]
    assert eo.topk(eo.log_softmax(logits), 1).indices.tolist() == [[2], [0]]
    assert eo.where(logits > 0, logits, 0).mean(1).tolist() == [1.5, 5]


def test_a_value_that_is_both_data_and_shape_gets_a_name_for_each(other):
    g = new_graph(Target(other), 21)
    zero, shape = g.constant([0]), g.Shape(g.input(Type(eo.float32, 1)))
    graph = g.finish([g.Squeeze(zero, zero), g.Reshape(shape, shape)])
    assert [len({*node.input}) for node in graph.node if len(node.input) == 2] == [2, 2]

    @eo.fuse
    def both(x):
        return ops.Squeeze([0], [0], device=other) + ops.Expand(*[ops.Shape(x)] * 2)

    x = eo.ones(2, eo.float32, device=other)
    assert both(x).tolist() == both(x).tolist() == [2, 2]


def test_shape_like_inputs_may_be_on_the_host(other):
    x, shape = eo.asarray(X, device=other), eo.asarray([3, 2], device="cpu")
    assert ops.Reshape(x, shape).device is other
    with eo.profile() as report:
        assert ops.Reshape(x, ops.Shape(x)).shape == (2, 3)
    assert copied(report) == (0, 0)


def test_two_devices_are_an_error_that_names_both(other):
    x, y = eo.asarray(X, device="cpu"), eo.asarray(X, device=other)
    for call in lambda: x + y, lambda: ops.Add(y, x), lambda: eo.load(NEGATE, "cpu")(y):
        with pytest.raises(eo.DeviceError, match=f"cpu.*{other}|{other}.*cpu"):
            call()
    assert ops.Neg(x, device=other).device is other


def test_results_are_never_overwritten_and_outlive_their_sessions(other):
    x = eo.asarray(X, device=other)
    results = [x + number for number in range(20)]
    results.append(eo.load(NEGATE, other)(x)[0])
    eo.clear_cache()
    gc.collect()
    assert_same([x * 100 for _ in range(20)][-1], X * 100)
    assert_same(results, [*(X + number for number in range(20)), -X])


def test_freed_device_memory_is_used_again(other):
    x, sizes = eo.ones(4, eo.float32, device=other), []
    for _ in range(5):
        assert ops.Expand(x, [2_000_000, 4])[-1].tolist() == [1] * 4
        eo.clear_cache()
        sizes.append(psutil.Process().memory_info().rss)
    assert sizes[-1] - sizes[0] < 32e6


def test_an_op_without_a_kernel_warns_once_and_returns_to_the_device(other):
    eo.clear_cache()
    x = eo.asarray(X[:, :2], device=other)
    with pytest.warns(eo.FallbackWarning, match=rf"{other} cannot run Det\(float32\)") as caught:
        results = [ops.Det(x), ops.Det(x), ops.Det(x[None])]
    assert [warning.filename for warning in caught] == [__file__]
    assert (results[0].device, type(data_of(results[0]))) == (other, Buffer)
    assert results[0].item() == pytest.approx(-13)
    with warnings.catch_warnings(action="error"), pytest.raises(eo.FallbackWarning):
        ops.Det(x)
    with eo.profile() as report:
        ops.Det(x)
    assert [(row.device, row.bytes_to_host, row.bytes_to_device) for row in report.rows] == [
        ("cpu", 16, 4)
    ]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: ops.Det(x[:, :2]), r"no kernel for Det\(float32\)"),
        (lambda x: ops.MatMul(x, np.ones((3, 0), "f")), "cannot take an empty input"),
    ],
)
def test_a_fallback_carries_its_cause(other, strict, call, cause):
    with pytest.raises(eo.FallbackWarning) as raised:
        call(eo.asarray(X, device=other))
    assert re.search(cause, str(raised.value.__cause__))


def test_only_the_missing_op_of_a_fused_function_falls_back(other):
    fused, x = eo.fuse(lambda x: eo.exp(ops.Det(x * 2) + 52)), eo.asarray(X[:, :2], device=other)
    fused(x)
    with eo.profile() as report:
        y = fused(x)
    assert y.item() == pytest.approx(1, abs=1e-4)
    assert sorted((row.name, row.device) for row in report.rows) == [
        ("<lambda>", str(other)),
        ("Det", "cpu"),
    ]


def test_wide_values_are_not_cut_short(other):
    big = eo.asarray([2**40 + 1], device=other)
    assert ((big + 1).item(), big.astype(eo.float64).item()) == (2**40 + 2, 2**40 + 1)
    assert (big.astype(eo.float32).item(), (big == 1).item()) == (2**40, False)
    assert (eo.asarray(1 + 2**-40, device=other) * 2).item() == 2 + 2**-39


def test_a_model_says_which_nodes_are_on_the_cpu(other):
    mixed = model_from('m (float[N, N] x) => (float y) { a = Neg(x) ["slow"] y = Det(a) }')
    assert eo.load(mixed, other).cpu_nodes() == [("slow", "Det")]
    assert eo.load(NEGATE, other).cpu_nodes() == []
    with pytest.warns(eo.FallbackWarning, match="took no node"):
        eo.load(model_from("m (float[N, N] x) => (float y) { y = Det(x) }"), other)


def test_a_users_session_brings_its_device(other, strict):
    options, listed = ort.SessionOptions(), None
    if str(other).startswith("cuda"):
        listed = [(other.provider, {"cudnn_conv_algo_search": "HEURISTIC"})]
    else:
        options.add_provider_for_devices(
            [d for d in ort.get_ep_devices() if d.ep_name == other.provider][:1], {}
        )
    model = eo.load(ort.InferenceSession(NEGATE.SerializeToString(), options, listed))
    assert str(model.device) == str(other)
    assert not listed or model.device.options["cudnn_conv_algo_search"] == "HEURISTIC"
    y = eo.op("Abs", device=model.device)(model(eo.asarray(X, device=other) * 2)[0])
    assert type(data_of(y)) is Buffer
    assert_same(y, X * 2)


def test_the_default_device_is_per_thread_and_per_task(other):
    seen = []

    async def task(name):
        with eo.default_device(name):
            await asyncio.sleep(0)
            seen.append(eo.ones(1, eo.float32).device)

    async def both():
        await asyncio.gather(task(other), task("cpu"))

    asyncio.run(both())
    with eo.default_device(other):
        thread = threading.Thread(target=lambda: seen.append(ops.Neg(X).device))
        thread.start()
        thread.join()
    assert list(map(str, seen)) == [str(other), "cpu", "cpu"]


def test_many_threads(other):
    x, results = eo.asarray(X, device=other), {}

    def work(number):
        total = x
        for _ in range(40):
            total = total + x * number
        results[number] = total.numpy()

    threads = [threading.Thread(target=work, args=(number,)) for number in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert all(np.array_equal(results[number], X * (1 + 40 * number)) for number in range(6))


def test_discovery(other):
    assert str(eo.devices()[0]) == "cpu"
    assert other in eo.devices()
    assert eo.device(str(other).split(":")[0]) is other
    real = [each for each in eo.devices() if each._provider.is_accelerator(each._index)]
    assert eo.device("auto") is (real or eo.devices())[0]
    with pytest.raises(eo.DeviceError, match="only"):
        eo.device(f"{str(other).split(':')[0]}:99")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("cdua", {}, "did you mean 'cuda'"),
        ("abacus", {}, "register_provider"),
        ("cpu", {"a": 1}, "ignored"),
        ("a b", {}, "not a device"),
    ],
)
def test_devices_that_do_not_exist(name, options, message):
    with pytest.raises(eo.DeviceError, match=message):
        eo.device(name, **options)


def test_cuda_without_a_gpu_is_an_error_with_the_fix():
    child = run_python(
        """
        assert not any(str(each).startswith("cuda") for each in eo.devices())
        try:
            eo.ones(1, device="cuda")
        except eo.DeviceError as error:
            print(error)
        """,
        CUDA_VISIBLE_DEVICES="",
    )
    assert "cuda:0 is not available" in child.stdout
    assert "nvidia-smi" in child.stdout or "pip " in child.stdout
    assert "cuda" not in child.stderr.lower()


def test_a_hook_reaches_every_session_of_its_device_and_no_other(other, monkeypatch):
    name, hooked = str(other).split(":")[0], []

    def configure(options):
        hooked.append(options)
        options.logid = "hooked"
        options.add_session_config_entry("session.intra_op.allow_spinning", "1")

    required = providers.REQUIRED_SESSION_OPTIONS["DmlExecutionProvider"]
    monkeypatch.setitem(providers.REQUIRED_SESSION_OPTIONS, other.provider, required)
    eo.register_provider(name, configure=configure)
    try:
        ops.Neg(X, device=other)
        (plan,) = other._pool.entries.values()
        sessions = plan.session._session.ort_session, eo.load(NEGATE, other).session
        for options in *(each.get_session_options() for each in sessions), other.session_options():
            assert (options.logid, options.enable_mem_pattern) == ("hooked", False)
            assert options.get_session_config_entry("session.intra_op.allow_spinning") == "1"
        count, on_cpu = len(hooked), eo.load(NEGATE, "cpu").session.get_session_options()
        assert (on_cpu.logid, on_cpu.enable_mem_pattern, len(hooked)) == ("", True, count)
    finally:
        eo.register_provider(name)


@pytest.mark.cpu_only
def test_any_provider_library_can_be_registered(other):
    plugin = pytest.importorskip("onnxruntime_ep_webgpu")
    child = run_python(
        """
        import sys
        eo.register_provider("mine", sys.argv[1], configure=lambda options: setattr(options, "logid", "m"))
        x = eo.ones(2, eo.float32, device="mine") + 1
        print(x, x.device.session_options().logid, eo.device("webgpu").session_options().logid == "")
        """,
        plugin.get_library_path(),
    )
    assert child.stdout == "Tensor([2., 2.], dtype=float32, device='mine:0') m True\n"


@pytest.mark.cpu_only
@pytest.mark.only_on("cpu", "webgpu")
def test_an_op_that_a_release_of_a_plugin_gets_wrong_is_warned_of(other, monkeypatch):
    version = importlib.metadata.version("onnxruntime-ep-webgpu")
    monkeypatch.setitem(providers._FAULTS_OF_WEBGPU, version, {"Neg": "it is wrong here"})
    models = {
        op: model_from(f"g (float[N] x) => (float[N] y) {{y = {op}(x)}}") for op in ("Neg", "Abs")
    }
    with pytest.warns(RuntimeWarning, match="it is wrong here"):
        eo.load(models["Neg"], other)
    with warnings.catch_warnings(action="error"):
        eo.load(models["Abs"], other)
        eo.load(models["Neg"], "cpu")


def test_a_provider_library_whose_name_is_not_utf_8(other, tmp_path):
    plugin = pytest.importorskip("onnxruntime_ep_webgpu")
    child = run_python(
        """
        import sys
        eo.register_provider("mine", sys.argv[1])
        print((eo.ones(2, eo.float32, device="mine") + 1).tolist())
        """,
        shutil.copy(plugin.get_library_path(), tmp_path / os.fsdecode(b"caf\xe9.so")),
    )
    assert child.stdout == "[2.0, 2.0]\n"


def test_a_wrong_provider_library(tmp_path):
    with pytest.raises(eo.DeviceError, match="no provider library"):
        eo.register_provider("missing", tmp_path / "ep.so")
    (tmp_path / "ep.so").write_text("text")
    with pytest.raises(eo.DeviceError, match="not an execution provider library"):
        eo.register_provider("wrong", tmp_path / "ep.so")


def test_dlpack_from_a_device(other):
    x = eo.asarray(X, device=other)
    assert np.array_equal(np.from_dlpack(x, device="cpu"), X)
    assert_same(eo.from_dlpack(X, device=other), X)


def test_tensors_and_models_may_be_freed_beside_another_threads_run(other):
    code = """
        import sys, threading, time
        from tests.helpers import model_from

        def negating(times):
            nodes = " ".join(f"x{at + 1} = Neg(x{at})" for at in range(times))
            text = f"m (float[4] x0) => (float[4] x{times}) {{{nodes}}}"
            return eo.load(model_from(text), sys.argv[1])

        def drop(held):
            while held:
                del held[-50:]
                time.sleep(0)

        model, x = negating(150), eo.ones(4, eo.float32, device=sys.argv[1])
        for _ in range(6):
            held = [negating(1)]
            held += [eo.asarray(np.zeros(4, "f"), device=x.device) for _ in range(6000)]
            (thread := threading.Thread(target=drop, args=[held])).start()
            while thread.is_alive():
                assert model(x)[0].tolist() == [1] * 4
        results = [x + number for number in range(300)]
        assert [y.tolist()[0] for y in results] == [*range(1, 301)]
    """
    child = run_python(code, other)
    assert child.returncode == 0, child.stderr
