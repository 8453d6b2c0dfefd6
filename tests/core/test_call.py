import inspect
import re

import numpy as np
import onnx
import onnxruntime as ort
import pytest

import eagerops as eo
from eagerops import ops
from tests.helpers import assert_same

x = np.float32([[1, 3, 2]])


def test_the_three_spellings():
    expected = np.float32([[3, 2]]), np.array([[1, 2]])
    assert_same(ops.TopK(x, 2, axis=-1), expected)
    assert_same(eo.call("TopK", x, 2), expected)
    assert_same(eo.op("TopK", axis=1)(eo.asarray(x), [2]), expected)


def test_other_domains():
    assert_same(
        eo.call("FastGelu", x, domain="com.microsoft"), ops.Gelu(x, approximate="tanh").numpy(), 16
    )
    assert_same(eo.call("QuickGelu", x, alpha=1, domain="com.microsoft"), x / (1 + np.exp(-x)), 16)
    assert ops.ml.Binarizer(x, threshold=1.5).tolist() == [[0, 1, 1]]


def test_python_values_take_the_schemas_dtype():
    assert_same(ops.Add(x.astype(np.float16), 1.5), x.astype(np.float16) + 1.5)
    assert_same(ops.Where([True, False, True], 0, x), np.float32([[0, 3, 0]]))
    assert_same(ops.Range(0, 1, 0.5), np.array([0, 0.5]))
    assert_same(ops.Add(np.uint64([1]), [2**63 + 1, 1]), np.uint64([2**63 + 2, 2]))
    assert ops.Resize(x[None, None], None, [1, 1, 1, 2]).shape == (1, 1, 1, 6)
    with pytest.raises(TypeError, match=r"cannot hold 1\.5"):
        ops.Add(np.int32([1]), 1.5)
    with pytest.raises(OverflowError, match="300 does not fit in uint8"):
        ops.Add(np.uint8([1]), 300)


def test_ort_values_and_dlpack_producers():
    class Producer:
        __dlpack__, __dlpack_device__ = x.__dlpack__, x.__dlpack_device__

    assert_same(ops.Add(ort.OrtValue.ortvalue_from_numpy(x * 1), Producer()), x + x)


def test_output_counts():
    assert isinstance(ops.Unique(x), eo.Tensor)
    assert len(ops.Unique(x, outputs=4)) == 4
    assert [len(parts) for parts in (ops.Split(x[0], [1, 2]), ops.Split(x[0], [1, 1, 1]))] == [2, 3]
    assert len(ops.Split(x[0], num_outputs=3)) == len(ops.Split(x[0], outputs=3)) == 3


def test_attribute_forms():
    for to in eo.int32, np.int32, "int32", onnx.TensorProto.INT32:
        assert ops.Cast(x, to=to).dtype == eo.int32
    assert ops.Transpose(x, perm=np.array([1, 0])).shape == (3, 1)
    assert ops.Pad(x, [0, 1, 0, 0], mode=b"edge").tolist() == [[1, 1, 3, 2]]
    for value in np.int8([7]), eo.asarray([7], eo.int8), onnx.numpy_helper.from_array(np.int8([7])):
        assert_same(ops.ConstantOfShape([1], value=value), np.int8([7]))


def test_attributes_that_compare_equal_but_differ():
    zeros = [ops.Constant(value_float=zero).item() for zero in (0.0, -0.0)]
    assert np.signbit(zeros).tolist() == [False, True]
    assert np.signbit(
        [ops.Constant(value_floats=[zero]).item() for zero in (0.0, -0.0)]
    ).tolist() == [False, True]
    values = 1, True, 1.0, np.int32(1), np.uint32(1)
    assert len({ops.Constant(value=value).dtype for value in values}) == len(values)


def test_a_constant_result_is_the_callers_own():
    ops.Constant(value=np.zeros(200)).numpy()[:] = 1
    assert not ops.Constant(value=np.zeros(200)).numpy().any()


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (
            lambda: ops.MatMul(np.ones((2, 3), "f"), np.ones((4, 5), "f")),
            ValueError,
            "MatMul(float32[2, 3], float32[4, 5]): inner dimensions differ (3 and 4)",
        ),
        (lambda: ops.Add(x, x[0, :2]), ValueError, "shapes do not broadcast (3 and 2)"),
        (lambda: ops.Add(x, np.ones(1)), TypeError, "one dtype, not float32 and float64"),
        (lambda: ops.Sqrt(np.int8([1])), TypeError, "cannot be int8; it takes bfloat16, float16"),
        (
            lambda: ops.Gather(x, [4], axis=1),
            IndexError,
            "index 4 is out of bounds for axis 1 with size 3",
        ),
        (lambda: ops.Reshape(x, [2, -1]), ValueError, "cannot put 3 elements"),
        (lambda: ops.Squeeze(x, [1]), ValueError, "Squeeze(float32[1, 3], int64[1]): "),
        (lambda: ops.Conv(x, x), ValueError, "Conv(float32[1, 3], float32[1, 3]): "),
        (lambda: eo.call("Sofmax", x), ValueError, "did you mean 'Softmax'?"),
        (lambda: eo.call("FastGelu", x), ValueError, "pass domain='com.microsoft'"),
        (lambda: eo.call("Gelu", x, opset=13), ValueError, "not in opset 13"),
        (lambda: eo.call("Softmax", x, axes=0), TypeError, "did you mean 'axis'?"),
        (lambda: eo.call("ReduceSum", x, axes=[0]), TypeError, "'axes' is an input"),
        (lambda: eo.call("Softmax", x, axis=0.5), TypeError, "must be an integer"),
        (lambda: eo.call("Concat", x), TypeError, "'axis' is required"),
        (lambda: eo.call("Add", x), TypeError, "takes the inputs (A, B), but was given 1"),
        (lambda: eo.call("Add", x, object()), TypeError, "found object"),
        (lambda: eo.call("Abs", x, outputs=2), ValueError, "not 2"),
        (lambda: ops.ImageDecoder(np.uint8([1])), NotImplementedError, "no kernel"),
    ],
)
def test_errors(call, kind, message, capfd):
    with pytest.raises(kind, match=re.escape(message)) as raised:
        call()
    assert isinstance(raised.value, eo.Error)
    assert not re.search(r"\.cc|\.h:|onnxruntime::|ONNXRuntimeError", str(raised.value))
    assert capfd.readouterr() == ("", "")
    assert ops.Neg(x).tolist() == (-x).tolist()


@pytest.mark.cpu_only
@pytest.mark.parametrize(
    "call",
    [
        lambda: eo.zeros((2**20, 2**20)),
        lambda: ops.Expand(x, [2**40, 2**40, 1]),
        lambda: ops.Add(np.ones((2**20, 1)), np.ones(2**20)),
        lambda: ops.RandomNormal(shape=[2**20, 2**20]),
        lambda: eo.arange(2**45),
    ],
)
def test_a_result_too_large_for_memory(call):
    with pytest.raises(MemoryError) as raised:
        call()
    assert isinstance(raised.value, eo.Error)
    assert eo.ones(1).item() == 1


def test_wrappers_are_real_typed_and_documented():
    for module, domain in (ops, ""), (ops.ml, "ai.onnx.ml"):
        names = {schema.name for schema in onnx.defs.get_all_schemas() if schema.domain == domain}
        assert names == set(module.__all__) - {"ml"}
        assert all(getattr(module, name).__doc__ for name in names)
    axis = inspect.signature(ops.TopK).parameters["axis"]
    assert (axis.annotation, axis.default, axis.kind) == (int, -1, axis.KEYWORD_ONLY)


def test_lists_of_tensors():
    with pytest.raises(TypeError, match=r"write \*tensors"):
        ops.Concat([eo.ones(2), eo.ones(2)], axis=0)
    assert ops.Neg([np.int8(1)]).dtype == eo.int8
