"""Calls that stock ORT answers wrongly, without a word."""

import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.function import compile_for
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.target import Target
from eagerops._compiler.types import Type
from tests.helpers import assert_same


def test_integer_arithmetic_is_exact():
    assert ops.ReduceSum([2**53 + 1, 1]).item() == 2**53 + 2
    assert ops.ReduceSum(np.int32([2**31 - 1, 1])).item() == -(2**31)
    assert eo.call("ReduceSum", [2**53 + 1, 1], axes=[0], opset=11).item() == 2**53 + 2
    assert ops.ReduceProd(np.zeros((0, 2), int), [0]).tolist() == [[1, 1]]


LONG = 2_000_000
LONG_SUMS = {
    "ReduceSum": 0.1 * LONG,
    "ReduceMean": 0.1,
    "ReduceL1": 0.1 * LONG,
    "ReduceL2": (0.01 * LONG) ** 0.5,
    "ReduceSumSquare": 0.01 * LONG,
    "ReduceLogSum": np.log(0.1 * LONG),
    "ReduceLogSumExp": 0.1 + np.log(LONG),
}


@pytest.mark.parametrize("name", LONG_SUMS)
@pytest.mark.parametrize(
    ("shape", "axes"), [((LONG,), []), ((LONG, 2), [0]), ((1000, 2, 2000), [0, 2])]
)
def test_long_float32_reductions(name, shape, axes):
    result = eo.call(name, np.full(shape, 0.1, np.float32), axes)
    np.testing.assert_allclose(result.numpy(), LONG_SUMS[name], rtol=1e-5)


@pytest.mark.cpu_only
@pytest.mark.parametrize("length", [512, 513, 4096, 4097])
@pytest.mark.parametrize("name", ["ReduceSum", "ReduceL1"])
def test_sums_around_the_size_class_boundaries(name, length):
    for value in np.random.default_rng(0).random(10, np.float32):
        for shape, axis in ((3, length), 1), ((length, 3), 0):
            result = eo.call(name, np.full(shape, value), [axis]).numpy()
            np.testing.assert_allclose(result, float(value) * length, rtol=1e-5)


@pytest.mark.cpu_only
def test_other_long_sums():
    x = np.full(LONG, 0.1, np.float32)
    assert ops.GlobalAveragePool(x[None, None]).item() == pytest.approx(0.1, rel=1e-6)
    assert ops.MatMul(x, x).item() == pytest.approx(0.01 * LONG, rel=1e-6)
    assert ops.Einsum(x, equation="i->").item() == pytest.approx(0.1 * LONG, rel=1e-6)
    assert ops.CumSum(x, 0)[-1].item() == pytest.approx(0.1 * LONG, rel=1e-6)
    assert ops.LpNormalization(x, p=1)[0].item() == pytest.approx(1 / LONG, rel=1e-6)
    x[0] = 2.3
    assert ops.Softmax(x).numpy().sum(dtype=float) == pytest.approx(1, rel=1e-6)
    wide = x.astype(float)
    np.testing.assert_allclose(
        ops.LayerNormalization(x, np.ones_like(x))[0].item(),
        (2.3 - wide.mean()) / (wide.var() + 1e-5) ** 0.5,
        rtol=1e-5,
    )
    np.testing.assert_allclose(
        ops.RMSNormalization(x, np.ones_like(x))[0].item(),
        2.3 / ((wide**2).mean() + 1e-5) ** 0.5,
        rtol=1e-5,
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda: ops.Concat(np.ones((2, 0)), np.ones((2, 2)), axis=0),
        lambda: ops.Concat(np.ones((2, 2)), np.ones((0, 3)), axis=-2),
        lambda: ops.TopK(np.ones(3), 2**32 + 1),
        lambda: ops.ScatterND(np.ones(2), [[0]], [1.0], reduction="sum"),
        lambda: ops.Softmax(np.float32([1]), axis=2**32),
        lambda: ops.Flatten(np.float32([1]), axis=2**32),
        lambda: ops.CumSum(np.float32([1]), 2**32),
        lambda: ops.ReduceMax(np.float32([1]), [2**32]),
        lambda: ops.Gather(np.float32([1]), [2**32]),
        lambda: ops.Unsqueeze(np.float32([1]), [2**32]),
    ],
)
def test_invalid_calls_are_errors(call):
    with pytest.raises(eo.Error):
        call()


def awkward_copies(x):
    yield np.repeat(x, 2, axis=1)[:, ::2]
    yield np.asfortranarray(x)
    yield x[::-1].copy()[::-1]
    yield np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape)
    yield np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)
    if x.dtype != eo.bfloat16:
        yield x.astype(x.dtype.newbyteorder(">"))


@pytest.mark.parametrize("dtype", [eo.float32, eo.int64, eo.bfloat16])
def test_memory_layout_does_not_matter(dtype):
    x = np.arange(6).reshape(2, 3).astype(dtype)
    for given in awkward_copies(x):
        assert_same(ops.Add(given, eo.asarray(given)), x + x)
        if dtype != eo.bfloat16:
            assert_same(ops.SequenceAt([given], 0), x)
            assert_same(ops.Constant(value=given), x)


def test_an_opset_keeps_its_own_meaning():
    x = np.zeros((2, 2, 2), np.float32)
    assert eo.call("Softmax", x, axis=1).tolist()[0][0][0] == 0.5
    assert eo.call("Softmax", x, axis=1, opset=11).tolist()[0][0][0] == 0.25
    assert eo.call("Unsqueeze", x.astype(np.int16), axes=[0], opset=11).shape == (1, 2, 2, 2)
    assert eo.call("Relu", x - 1, opset=1).tolist() == x.tolist()
    assert ops.ScatterND([1.0, 2.0], [[0], [0]], [2.0, 6.0], reduction="mean").tolist() == [3, 2]


@pytest.mark.parametrize(
    ("name", "dtypes"),
    [
        ("Add", "ff"),
        ("Div", "ff"),
        ("Pow", "ff"),
        ("Where", "?ii"),
        ("Softmax", "f"),
        ("ReduceSum", "f"),
        ("Sign", "f"),
        ("Max", "ii"),
    ],
)
def test_what_ort_gets_right_stays_one_node(name, dtypes):
    types = [Type(np.dtype(code), 2) for code in dtypes]
    model = compile_for(Target(eo.device("cpu")), eo.op(name)._function, types, SHORT)
    assert [node.op_type for node in model.graph.node] == [name]
