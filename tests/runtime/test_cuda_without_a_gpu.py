"""The CUDA code, with host memory for the GPU's and a record of calls for the CUDA runtime."""

import ctypes
import gc
import threading
import tomllib
import types
import warnings
import weakref

import numpy as np
import onnxruntime as ort
import pytest
from packaging.requirements import Requirement

import eagerops as eo
from eagerops._core.fallback import report_fallback
from eagerops._runtime import binding, cuda, host, lifecycle, providers
from eagerops._runtime.memory import Buffer, Memory
from eagerops._runtime.session import Session
from tests.helpers import ROOT, model_from, run_python

pytestmark = pytest.mark.cpu_only


class Runtime:
    """Copies wait for the stream to be synchronized, as those from pinned memory may."""

    def __init__(self):
        self.current, self.queued, self.arenas, self.allocated_from = 0, [], [], []

    def __call__(self, function, *arguments):
        if function == "cudaGetDevice":
            arguments[0]._obj.value = self.current
        elif function == "cudaSetDevice":
            self.current = getattr(arguments[0], "value", arguments[0])
        elif function == "cudaMemcpyAsync":
            self.queued.append((*arguments[:2], arguments[2].value))
        elif function == "cudaStreamSynchronize":
            while self.queued:
                ctypes.memmove(*self.queued.pop(0))

    def allocate(self, shape, onnx_type, info):
        self.allocated_from.append(self.arenas[-1])
        return binding.allocate_on_host(shape, onnx_type)


@pytest.fixture
def runtime(monkeypatch):
    runtime = Runtime()
    eo.ones(1) + 1  # The host's arena is made by the real class.
    monkeypatch.setattr(ort, "OrtArenaCfg", dict)
    monkeypatch.setattr(cuda, "_call", runtime)
    monkeypatch.setattr(binding, "allocate_value", runtime.allocate)
    monkeypatch.setattr(
        ort, "create_and_register_allocator_v2", lambda *given: runtime.arenas.append(given[-1])
    )
    return runtime


@pytest.fixture
def memory(runtime):
    return cuda.CudaMemory(1)


class Producer:
    def __init__(self, export):
        self.export = export

    def __dlpack__(self, **request):
        return self.export()

    def __dlpack_device__(self):
        return 1, 0


def test_an_upload_has_read_its_source_when_it_returns(memory):
    source = np.float32([1, 2])
    buffer = memory.upload(source, {})
    source[:] = 0
    assert memory.download(buffer).tolist() == [1, 2]


def test_an_upload_is_bound_by_its_own_devices_limit(memory, runtime):
    limited, x = {"gpu_mem_limit": "1024"}, np.float32([1])
    memory.use_arena(limited)
    for options in {}, {}, limited:
        memory.upload(x, options)
    assert runtime.allocated_from == [{}, {}, {"max_mem": 1024}]
    assert len(runtime.arenas) == 3


@pytest.mark.parametrize("kind", [cuda.CudaMemory, Memory])
def test_one_output_does_not_keep_the_others(memory, kind):
    # An output that is also an input shares its memory, whose release NumPy lets us see.
    model = model_from(
        "m (float[N] x, float[N] large) => (float[N] y, float[N] large) {y = Neg(x)}"
    )
    session = binding.raw_session(eo.load(model).session)
    arrays = {name: np.float32([1]) for name in ("x", "large")}
    large = weakref.ref(arrays["large"])
    inputs = {name: binding.value_from_dlpack(x.__dlpack__()) for name, x in arrays.items()}
    places = [binding.HOST] * 2
    y, other = kind.run(memory, session, inputs, ["y", "large"], places, lifecycle.RUN_OPTIONS)
    del arrays, inputs
    assert large() is not None
    del other
    gc.collect()
    assert (large(), host.from_value(y).tolist()) == (None, [-1])


def test_a_long_run_can_be_stopped(memory):
    body = "b (int64 i, bool c, float x) => (bool d, float y) {d = Identity(c) y = Neg(x)}"
    text = f"m (int64 n, bool c, float x) => (float y) {{y = Loop(n, c, x) <body = {body}>}}"
    session, options = binding.raw_session(eo.load(model_from(text)).session), ort.RunOptions()
    arrays = {"n": np.array(10**8), "c": np.array(True), "x": np.ones((), np.float32)}
    inputs = {name: host.to_value(x, []) for name, x in arrays.items()}
    threading.Timer(0.1, setattr, [options, "terminate", True]).start()
    with pytest.raises(Exception, match="terminate"):
        memory.run(session, inputs, ["y"], [binding.HOST], options)


def test_the_stream_is_waited_for_before_a_session_goes(memory, monkeypatch):
    model = model_from("m (float[N] x) => (float[N] y) {y = Neg(x)}").SerializeToString()
    session = Session(ort.InferenceSession(model, providers=["CPUExecutionProvider"]), memory)
    raw, was_alive = weakref.ref(binding.raw_session(session.ort_session)), []
    monkeypatch.setattr(memory, "synchronize", lambda: was_alive.append(raw() is not None))
    del session
    gc.collect()
    assert (was_alive, raw()) == ([True], None)


@pytest.mark.parametrize("dtype", [eo.bool, eo.uint8, eo.float16])
def test_dlpack_keeps_the_dtype_both_ways(memory, dtype):
    array = np.array([1, 0], dtype)
    buffer = memory.from_dlpack(Producer(array.__dlpack__))
    back = np.from_dlpack(Producer(lambda: binding.value_to_dlpack(buffer.value)))
    assert (buffer.dtype, back.dtype, back.ctypes.data) == (dtype, dtype, array.ctypes.data)


def test_export_needs_only_the_standard_method_of_an_ort_value(memory):
    value = types.SimpleNamespace(
        element_type=lambda: 1,
        shape=lambda: [2],
        data_type=lambda: "tensor(float)",
        __dlpack__=lambda stream: ("capsule", stream),
    )
    assert memory.to_dlpack(Buffer(value, memory), None) == ("capsule", -1)


def test_a_producer_exports_with_its_own_gpu_current(memory, runtime):
    current = []
    memory.from_dlpack(Producer(lambda: current.append(runtime.current) or np.ones(1).__dlpack__()))
    assert (current, runtime.current) == ([1], 0)


def test_a_session_that_captures_a_graph_is_refused(monkeypatch):
    model = model_from("m (float x) => (float y) {y = Neg(x)}").SerializeToString()
    options = ort.SessionOptions()
    options.add_session_config_entry("ep.webgpuexecutionprovider.enableGraphCapture", "1")
    with pytest.raises(eo.UnsupportedError, match="enableGraphCapture"):
        eo.load(ort.InferenceSession(model, options, ["CPUExecutionProvider"]))
    session = ort.InferenceSession(model, providers=["CPUExecutionProvider"])
    given = {"CUDAExecutionProvider": {"enable_cuda_graph": "1"}}
    monkeypatch.setattr(session, "get_provider_options", lambda: given)
    with pytest.raises(eo.UnsupportedError, match="enable_cuda_graph"):
        eo.load(session)
    given["CUDAExecutionProvider"]["enable_cuda_graph"] = "0"
    assert eo.load(session)(1)[0].item() == -1


@pytest.mark.parametrize("installed", [False, True])
def test_a_fallback_says_if_cudnn_is_missing(installed, monkeypatch):
    def load(name):
        if not installed:
            raise OSError(name)

    monkeypatch.setattr(cuda, "_runtime", lambda: None)
    monkeypatch.setattr(cuda, "has_cudnn", cuda.has_cudnn.__wrapped__)
    monkeypatch.setattr(ctypes, "CDLL", load)
    provider = providers.CudaProvider(providers.CUDA_PROVIDER)
    gpu = types.SimpleNamespace(_provider=provider, _reported_fallbacks=set())
    with warnings.catch_warnings(record=True, action="always") as caught:
        report_fallback(gpu, "Conv")
    assert ("cuDNN 9 is missing" in str(caught[0].message)) != installed


def test_bfloat16_goes_through_dlpack_before_any_op_has_run():
    child = run_python(
        """
        class Consumer:
            __dlpack__ = eo.asarray(np.array([1, 2], eo.bfloat16)).__dlpack__
            __dlpack_device__ = lambda self: (1, 0)
        back = eo.from_dlpack(Consumer())
        print(back.dtype, back.tolist())
        """
    )
    assert (child.stdout, child.stderr) == ("bfloat16 [1.0, 2.0]\n", "")


@pytest.mark.parametrize(
    ("system", "machine", "expected"),
    [
        ("linux", "x86_64", True),
        ("linux", "aarch64", True),
        ("win32", "AMD64", True),
        ("darwin", "arm64", False),
    ],
)
def test_the_cuda_extra_covers_the_platforms_with_wheels(system, machine, expected):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    (requirement,) = map(Requirement, project["optional-dependencies"]["cuda"])
    assert (
        requirement.marker.evaluate({"sys_platform": system, "platform_machine": machine})
        == expected
    )
