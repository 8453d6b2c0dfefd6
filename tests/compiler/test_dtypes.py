"""The everyday ops, in every dtype that their schemas allow."""

import numpy as np
import onnx
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler import schemas
from tests.array.strategies import special_values
from tests.helpers import DTYPES, FLOATS, assert_same, model_from

MASK = np.array([True, False, True])
ROWS = np.array([[1, 0, 1], [0, 2, 3]])


def scattered(x, combine):
    result = x.copy()
    for row, column in np.ndindex(ROWS.shape):
        result[ROWS[row, column], column] = combine(
            result[ROWS[row, column], column], x[row, column]
        )
    return result


def scatter(reduction):
    return lambda x: ops.ScatterElements(x, ROWS, x[:2], reduction=reduction)


def in_dtype(function):
    return lambda x: function(x, axis=0, dtype=x.dtype)


# By op: the call, and NumPy's answer, for a matrix of three columns.
EVERYDAY = {
    "Abs": (ops.Abs, np.abs),
    "Add": (lambda x: ops.Add(x, x[1]), lambda x: x + x[1]),
    "ArgMax": (lambda x: ops.ArgMax(x, keepdims=0), lambda x: x.argmax(0)),
    "ArgMin": (lambda x: ops.ArgMin(x, keepdims=0), lambda x: x.argmin(0)),
    "BitShift": (lambda x: ops.BitShift(x, x[0], direction="RIGHT"), lambda x: x >> x[0]),
    "BitwiseXor": (lambda x: ops.BitwiseXor(x, x[1]), lambda x: x ^ x[1]),
    "Clip": (lambda x: ops.Clip(x, 1, 100), lambda x: np.clip(x, 1, 100).astype(x.dtype)),
    "Compress": (lambda x: ops.Compress(x, MASK, axis=1), lambda x: x[:, MASK]),
    "Concat": (lambda x: ops.Concat(x, x, axis=1), lambda x: np.hstack([x, x])),
    "CumProd": (lambda x: ops.CumProd(x, 0), in_dtype(np.cumprod)),
    "CumSum": (lambda x: ops.CumSum(x, 0), in_dtype(np.cumsum)),
    "Div": (
        lambda x: ops.Div(abs(x[x >= 0]), 2),
        lambda x: x[x >= 0] / 2 if x.dtype in FLOATS else x[x >= 0] // 2,
    ),
    "Einsum": (lambda x: ops.Einsum(x, equation="ij->j"), in_dtype(np.sum)),
    "Equal": (lambda x: ops.Equal(x, x[1]), lambda x: x == x[1]),
    "Expand": (lambda x: ops.Expand(x, [2, 1, 1]), lambda x: np.stack([x, x])),
    "Gather": (lambda x: ops.Gather(x, [-1, 0]), lambda x: x[[-1, 0]]),
    "GatherElements": (
        lambda x: ops.GatherElements(x, ROWS),
        lambda x: np.take_along_axis(x, ROWS, 0),
    ),
    "GatherND": (lambda x: ops.GatherND(x, np.int32([[1, 2]])), lambda x: x[[1], [2]]),
    "Gemm": (lambda x: ops.Gemm(x, x, transA=1), lambda x: (x.T @ x).astype(x.dtype)),
    "GreaterOrEqual": (lambda x: ops.GreaterOrEqual(x, x[1]), lambda x: x >= x[1]),
    "Less": (lambda x: ops.Less(x, x[1]), lambda x: x < x[1]),
    "MatMul": (lambda x: ops.MatMul(x, x.T), lambda x: (x @ x.T).astype(x.dtype)),
    "Max": (lambda x: ops.Max(x, x[1], x[2]), lambda x: np.maximum(x, x[1:3].max(0))),
    "Min": (lambda x: ops.Min(x, x[1]), lambda x: np.minimum(x, x[1])),
    "Mod": (lambda x: ops.Mod(x, 7, fmod=1), lambda x: np.fmod(x, np.array(7, x.dtype))),
    "Mul": (lambda x: ops.Mul(x, x), lambda x: x * x),
    "Neg": (ops.Neg, np.negative),
    "NonZero": (ops.NonZero, lambda x: np.stack(x.nonzero())),
    "Pad": (lambda x: ops.Pad(x, [1, 0, 0, 2]), lambda x: np.pad(x, [(1, 0), (0, 2)])),
    "Pow": (lambda x: ops.Pow(x, np.array(3)), lambda x: x * x * x),
    "ReduceL1": (lambda x: ops.ReduceL1(x, [0], keepdims=0), lambda x: abs(x).sum(0, x.dtype)),
    "ReduceMax": (lambda x: ops.ReduceMax(x, [0], keepdims=0), lambda x: x.max(0)),
    "ReduceMin": (lambda x: ops.ReduceMin(x), lambda x: x.min(keepdims=True)),
    "ReduceProd": (lambda x: ops.ReduceProd(x, [0], keepdims=0), in_dtype(np.prod)),
    "ReduceSum": (lambda x: ops.ReduceSum(x, [-2], keepdims=0), in_dtype(np.sum)),
    "ReduceSumSquare": (
        lambda x: ops.ReduceSumSquare(x, [0], keepdims=0),
        lambda x: (x * x).sum(0, x.dtype),
    ),
    "Relu": (ops.Relu, lambda x: np.maximum(x, np.zeros_like(x))),
    "Reshape": (lambda x: ops.Reshape(x, [-1]), np.ravel),
    "ScatterElements": (scatter("none"), lambda x: scattered(x, lambda old, new: new)),
    "ScatterElements add": (scatter("add"), lambda x: scattered(x, np.add)),
    "ScatterElements max": (scatter("max"), lambda x: scattered(x, np.maximum)),
    "ScatterND mul": (
        lambda x: ops.ScatterND(x, [[0]], x[1:2], reduction="mul"),
        lambda x: np.vstack([x[0] * x[1], x[1:]]),
    ),
    "Sign": (ops.Sign, np.sign),
    "Slice": (lambda x: ops.Slice(x, -1, 0, 1, -1), lambda x: x[:, :0:-1]),
    "Split": (lambda x: ops.Split(x, [1, 2], axis=1), lambda x: np.split(x, [1], 1)),
    "Sub": (lambda x: ops.Sub(x, x[1]), lambda x: x - x[1]),
    "Sum": (lambda x: ops.Sum(x, x, x), lambda x: x + x + x),
    "Tile": (lambda x: ops.Tile(x, [1, 2]), lambda x: np.tile(x, 2)),
    "TopK": (lambda x: ops.TopK(x, 2, axis=0)[0], lambda x: np.sort(x, 0)[:-3:-1]),
    "Transpose": (ops.Transpose, np.transpose),
    "Trilu": (ops.Trilu, np.triu),
    "Unique": (ops.Unique, np.unique),
    "Where": (lambda x: ops.Where(MASK, x, x[1]), lambda x: np.where(MASK, x, x[1])),
}


@pytest.mark.parametrize("name", EVERYDAY)
def test_every_allowed_dtype(name):
    ours, numpy = EVERYDAY[name]
    allowed = schemas.find(name.split()[0]).input(1 if name == "Where" else 0).dtypes
    for dtype in (dtype for dtype in DTYPES if dtype in allowed):
        pool = np.array([0, 1, -2, 0.5, 2], dtype) if dtype in FLOATS else special_values(dtype)
        if dtype == eo.bool and " " in name:
            continue
        x = np.random.default_rng(0).choice(pool, (8, 3))
        with np.errstate(over="ignore"):
            assert_same(ours(x), numpy(x))


@pytest.mark.parametrize("dtype", [eo.int32, eo.int64, eo.uint32, eo.uint64])
def test_integer_means_are_exact(dtype):
    x = np.random.default_rng(0).choice(special_values(dtype), (5, 40))
    totals = [sum(column) for column in x.T.tolist()]
    truncated = [abs(total) // 5 * (1 if total > 0 else -1) for total in totals]
    assert ops.ReduceMean(x, [0], keepdims=0).tolist() == truncated


@pytest.mark.parametrize("dtype", DTYPES[1:])
def test_range_and_one_hot(dtype):
    values = np.array([1, 3], dtype)
    assert_same(ops.OneHot([0, -1], 2, values), np.array([[3, 1], [1, 3]], dtype))
    assert_same(ops.ConstantOfShape([2], value=values[1]), np.array([3, 3], dtype))
    assert_same(ops.EyeLike(np.zeros((2, 3), dtype), k=1), np.eye(2, 3, 1, dtype))


def test_int64_range_is_exact():
    assert ops.Range(2**62, 2**62 + 3, 1).tolist() == [2**62, 2**62 + 1, 2**62 + 2]


def test_sequences_and_optionals():
    first, second = np.arange(4)[::2], eo.asarray([5, 6, 7])
    sequence = ops.SequenceInsert(
        ops.SequenceInsert(ops.SequenceEmpty(dtype=eo.int64), first), second
    )
    assert_same(sequence, [first, second.numpy()])
    assert ops.ConcatFromSequence([first, second], axis=0).tolist() == [0, 2, 5, 6, 7]
    assert ops.SequenceLength([]).item() == 0
    assert ops.Optional(type=onnx.helper.make_tensor_type_proto(1, None)) is None
    assert [ops.OptionalHasElement(x).item() for x in (None, ops.Optional(first))] == [False, True]
    assert_same(ops.OptionalGetElement(ops.Optional(first)), first)
    with pytest.raises(eo.Error):
        ops.OptionalGetElement(None)


def test_control_flow_with_rewritten_bodies():
    graph = onnx.parser.parse_graph
    body = graph(
        "b (int64 i, bool go, int64[N] x) => (bool on, int64[N] y) { on = Identity(go) y = Pow(x, x) }"
    )
    assert ops.Loop(2, True, [3], body=body).tolist() == [np.power(27, 27).item()]
    scan = graph("s (float s, float x) => (float t, float y) { t = Add(s, x) y = Log1p(t) }")
    total, steps = ops.Scan(0.0, np.float32([1, 2]), body=scan, num_scan_inputs=1)
    assert_same((total, steps), (np.float32(3), np.log(np.float32([2, 4]))), ulps=4)
    branches = {
        name: model_from(f"g () => (int64 y) {{ y = Constant <value_int = {number}> () }}").graph
        for number, name in enumerate(["else_branch", "then_branch"])
    }
    assert [ops.If(flag, **branches).item() for flag in (False, True)] == [0, 1]
