"""An error's kind follows what went wrong, and never a name that the user chose."""

import numpy as np
import onnx
import pytest

import eagerops as eo
from eagerops._runtime.messages import translated
from tests.helpers import model_from

pytestmark = pytest.mark.cpu_only

NAMES = [
    "a/max_size/Add",
    "external",
    "protobuf",
    "unsupported",
    "bad_alloc",
    "index_out_of_range",
    "it's out of memory",
    "CUDA error",
    "pthread_create failed",
]
FAULTS = {
    "broadcast": "(float[N] x, float[K] z) => (float[N] y) {[NAME] y = Add(x, z)}",
    "rank": "(float[N, K] NAME) => (float[N, K] y) {y = Neg(NAME)}",
    "length": "(float[7] NAME) => (float[7] y) {y = Neg(NAME)}",
    "index": "(float[N] x) => (float y) {i = Constant<value_int = 9>() [NAME] y = Gather(x, i)}",
    "unknown op": "(float[N] x) => (float[N] y) {[NAME] y = Nope(x)}",
    "no kernel": "(double[1, 1, 1] x) => (double[1, 1, 1] y) {[NAME] y = Conv(x, x)}",
    "inference": "(float[2] x, float[3] z) => (float[N] y) {[NAME] y = Add(x, z)}",
    "types": "(float[2] x, int32[2] z) => (float[N] y) {[NAME] y = Add(x, z)}",
    "undefined": "(float[2] x) => (float[N] y) {y = Add(x, NAME)}",
    "defined twice": "(float[2] x) => (float[N] y) {NAME = Neg(x) NAME = Abs(x) y = Neg(NAME)}",
}


def error_of(graph, name, folder):
    path = folder / name / "m.onnx"
    path.parent.mkdir(parents=True)
    onnx.save(model_from("m " + graph.replace("NAME", f'"{name}"')), path)
    with pytest.raises(eo.Error) as raised:
        model = eo.load(path, threads=1)
        model(*(np.ones(2 + position, np.float32) for position in range(len(model.inputs))))
    return type(raised.value), str(raised.value).replace(name, "NAME").replace('"', "'")


@pytest.mark.parametrize("fault", FAULTS)
def test_names_do_not_change_an_error(fault, tmp_path):
    expected = error_of(FAULTS[fault], "plain", tmp_path)
    assert not issubclass(expected[0], MemoryError)
    assert [error_of(FAULTS[fault], name, tmp_path) for name in NAMES] == [expected] * len(NAMES)


@pytest.mark.parametrize("shape", [[2**58], [2**40, 2**40]])
def test_a_real_lack_of_memory_in_a_named_node(shape):
    model = eo.load(model_from('m (int64[N] x) => (float[K] y) {["n"] y = ConstantOfShape(x)}'))
    with pytest.raises(MemoryError):
        model(shape)


@pytest.mark.cpu_only
@pytest.mark.parametrize("kind", [IndexError, ValueError])
def test_a_bad_index_of_gather_elements_is_both_kinds_of_error(kind):
    model = model_from("m (float[N] x, int64[M] i) => (float[M] y) {y = GatherElements(x, i)}")
    with pytest.raises(kind):
        eo.load(model)([1.0, 2.0], [2])


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("CUDNN failure 3000: CUDNN_STATUS_NOT_SUPPORTED ; GPU=0", eo.UnsupportedError),
        ("CUBLAS failure 15: the requested functionality is not supported", eo.UnsupportedError),
        ("CUBLAS failure 3: the resource allocation failed ; GPU=0", MemoryError),
        ("CUDA failure 700: an illegal memory access was encountered", eo.DeviceError),
    ],
)
def test_a_refusal_by_nvidias_libraries_is_no_fault_of_the_gpu(text, kind):
    assert isinstance(translated(RuntimeError(text)), kind)
