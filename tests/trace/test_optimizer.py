"""Exports that ORT's default optimizer would get wrong in their plain form."""

import warnings
from typing import NamedTuple

import ml_dtypes
import numpy as np
import onnx
import onnxruntime as ort
import pytest
from onnxruntime.capi import onnxruntime_pybind11_state as state

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules.rule import Rewrite
from eagerops._runtime.binding import RELEASE
from eagerops._trace import optimizer_hazards
from tests.helpers import assert_same, model_from, run_python
from tests.trace.ways import leaves_of, run, stock

pytestmark = pytest.mark.cpu_only

ORT_ERRORS = state.Fail, state.InvalidArgument, state.InvalidGraph, state.RuntimeException
RNG = np.random.default_rng(0)
INT4, FLOAT8 = np.zeros((), ml_dtypes.int4), np.zeros((), ml_dtypes.float8_e4m3fn)


def normal(*shape, dtype=np.float32):
    return (RNG.standard_normal(shape) * 2).astype(dtype)


MATRIX, VECTOR, IMAGE, KERNEL = normal(3, 3), normal(3), normal(1, 2, 4, 4), normal(2, 2, 2, 2)
DOUBLES, BYTES = normal(3, 3, dtype=np.float64), np.arange(9, dtype=np.uint8).reshape(3, 3)
NEGATIVE_ZEROS = np.float32([-0.0, -0.0])


class Case(NamedTuple):
    transformer: str
    function: object
    inputs: tuple
    # The releases of ORT in which the plain form was seen to go wrong.
    since: tuple
    until: tuple


def case(transformer, function, *inputs, since=(1, 30), until=(2, 0)):
    return Case(transformer, function, tuple(map(np.asarray, inputs)), since, until)


def rounded(x, scale, zero=None):
    scale, zero = np.float32(scale), np.int8(0) if zero is None else zero
    return ops.DequantizeLinear(ops.QuantizeLinear(x, scale, zero), scale, zero)


def layer_norm(x, exponent=2, keepdims=1, epsilon=1e-5):
    centred = x - ops.ReduceMean(x, [-1], keepdims=keepdims)
    variance = ops.ReduceMean(ops.Pow(centred, exponent), [-1], keepdims=keepdims)
    return centred / ops.Sqrt(variance + epsilon) * VECTOR + VECTOR


def rms_norm(x, keepdims=1, epsilon=1e-5):
    mean = ops.ReduceMean(ops.Pow(x, 2), [-1], keepdims=keepdims)
    return x / ops.Sqrt(mean + epsilon) * VECTOR.astype(x.dtype)


def skip_norm(x, scale, axis):
    x = x.reshape(2, 3, 3)
    return ops.LayerNormalization(x + abs(x), scale, axis=axis)


def relu6(x):
    return ops.Clip(ops.Relu(x), -1, 6)


def padded(x):
    return eo.pad(x, ((0, 0), (0, 0), (1, 1), (1, 1)))


def channels_first(x, function):
    return function(x.transpose(0, 3, 1, 2)).transpose(0, 2, 3, 1)


def integer_product(a, s, t):
    return ops.MatMulInteger(a, BYTES).astype(s.dtype) * (s * t) + VECTOR


def model(text):
    """Loaded when it is called, so that collecting the tests starts no session."""
    return lambda *inputs: eo.load(model_from(text))(*inputs)[0]


relu_model = model("m (double[N] x) => (double[N] y) { y = Relu(x) }")
clip_model = model(
    """m (double[N] x) => (double[N] y) <double low = {-1}, double high = {6}> {
        same = Identity(x)
        y = Clip(same, low, high)
    }"""
)
product_model = model("m (float[M, N] a, float[N] v) => (float[M] y) { y = MatMul(a, v) }")
transpose_model = model("m (float[M, N] a) => (float[N, M] y) { y = Transpose(a) }")
not_model = model("m (bool[N] x) => (bool[N] y) { y = Not(x) }")

CASES = {
    "matrix times vector": case(
        "MatmulTransposeFusion",
        lambda a, v: a.T @ v,
        np.arange(6.0).reshape(3, 2),
        [1.0, 10, 100],
    ),
    "batch times vector": case(
        "MatmulTransposeFusion", lambda a, v: a.mT @ v, normal(2, 3, 3), VECTOR
    ),
    "halves times vector": case(
        "MatmulTransposeFusion",
        lambda a, v: a.T @ v,
        MATRIX.astype(np.float16),
        VECTOR.astype(np.float16),
    ),
    "scaled matrix times vector": case(
        "MatmulTransposeFusion", lambda a, v: (a.T * 2) @ v, MATRIX, VECTOR
    ),
    "sum of transposes times vector": case(
        "MatmulTransposeFusion", lambda a, b, v: (a.T + b.T) @ v, MATRIX, normal(3, 3), VECTOR
    ),
    "product in a loop": case(
        "MatmulTransposeFusion",
        lambda a, v: eo.fori_loop(0, 2, lambda i, v: a.T @ v, v),
        MATRIX,
        VECTOR,
    ),
    "product in a model": case(
        "MatmulTransposeFusion", lambda a, v: product_model(a.T, v), MATRIX, VECTOR
    ),
    "transpose in a model": case(
        "MatmulTransposeFusion", lambda a, v: transpose_model(a) @ v, MATRIX, VECTOR
    ),
    "two models": case(
        "MatmulTransposeFusion", lambda a, v: product_model(transpose_model(a), v), MATRIX, VECTOR
    ),
    "product over zero": case("MatMulScaleFusion", lambda a: a @ a / 0, DOUBLES),
    "tiny scales": case("MatMulScaleFusion", lambda a: (a * 1e-30) @ (a * 1e-30), MATRIX * 1e30),
    "scale in float64": case(
        "MatMulScaleFusion", lambda a: a @ a * 2 * 0.1, DOUBLES, until=(1, 30)
    ),
    "divisor in float64": case("MatMulScaleFusion", lambda a: (a / 3) @ a, DOUBLES, until=(1, 30)),
    "empty product": case(
        "MatMulAddFusion", lambda a: a.reshape(2, 0, 3) @ MATRIX + VECTOR, normal(0), until=(1, 30)
    ),
    "transposed channels": case(
        "MatmulBNFusion",
        lambda x: ops.BatchNormalization((x @ MATRIX).T, VECTOR, VECTOR, VECTOR, abs(VECTOR)),
        normal(3, 3),
        until=(1, 30),
    ),
    "infinite factor": case("ConvMulFusion", lambda x: ops.Conv(x, KERNEL) * np.inf, IMAGE),
    "factor near 1": case(
        "NoopElimination", lambda x: (abs(abs(x) * (1 + 1e-9)) - abs(x)) * 1e9, DOUBLES
    ),
    "divisor near 1": case(
        "NoopElimination", lambda x: (abs(abs(x) / (1 - 1e-9)) - abs(x)) * 1e9, DOUBLES
    ),
    "tiny term added": case("NoopElimination", lambda x: eo.log(1e-50 + x * 0), DOUBLES),
    "tiny term taken away": case("NoopElimination", lambda x: eo.log(abs(x * 0 - 1e-300)), DOUBLES),
    "one with axes": case(
        "DivMulFusion", lambda x, y: np.ones((1, 1), np.float32) / x * y, VECTOR, VECTOR
    ),
    "factor that is removed": case(
        "DivMulFusion", lambda x, y: ops.Identity(y + 1) * (1 / (x + 1)), VECTOR, VECTOR
    ),
    "negative range": case(
        "GatherToSliceFusion",
        lambda x, n: ops.Gather(x, ops.Range(0, n, -1)),
        VECTOR,
        -2,
        since=(1, 32),
    ),
    "falling range": case(
        "GatherToSliceFusion",
        lambda x, n: ops.Gather(x, ops.Range(n, -1, -1)),
        VECTOR,
        np.int32(2),
        since=(1, 32),
    ),
    "empty range": case(
        "GatherToSliceFusion",
        lambda x, n: ops.Gather(x, ops.Range(0, n, 1)),
        VECTOR,
        -1,
        since=(1, 32),
    ),
    **{
        f"relu6 in {dtype}": case("FuseReluClip", relu6, np.array([-3, 1, 9], dtype))
        for dtype in ("float64", "int32", "int8")
    },
    "relu as a bound": case("FuseReluClip", lambda x: ops.Clip(x, -9, ops.Relu(x.min())), -MATRIX),
    "no-ops after relu": case(
        "FuseReluClip", lambda x: ops.Clip(ops.Identity(ops.Relu(x) * 1 + 0).T.T, -1, 6), DOUBLES
    ),
    "relu6 in a branch": case(
        "FuseReluClip", lambda x: eo.cond(x.size > 1, lambda: relu6(x), lambda: x), DOUBLES
    ),
    "relu in a folded branch": case(
        "FuseReluClip",
        lambda x: ops.Clip(
            eo.cond(ops.Shape(x.reshape(9))[0] > 1, lambda: ops.Relu(x), lambda: x), -1, 6
        ),
        DOUBLES,
    ),
    "relu in a model": case("FuseReluClip", lambda x: ops.Clip(relu_model(x), -1, 6), DOUBLES[0]),
    "clip in a model": case("FuseReluClip", lambda x: clip_model(ops.Relu(x)), DOUBLES[0]),
    "zeros before MaxPool": case(
        "PadFusion",
        lambda x: ops.MaxPool(padded(x), kernel_shape=[2, 2]),
        -abs(IMAGE).astype(np.int8),
        until=(1, 30),
    ),
    "zeros before a small kernel": case(
        "PadFusion",
        lambda x: ops.AveragePool(padded(x).astype(eo.float32), kernel_shape=[1, 1]),
        IMAGE.astype(np.float64),
        until=(1, 30),
    ),
    "pads for one axis": case(
        "TransposeOptimizer", lambda x: ops.Pad(x.T, [1, 0], None, [0]).T, MATRIX
    ),
    "pads for axes out of order": case(
        "TransposeOptimizer",
        lambda x: ops.Pad(-x.T, [1, 0, 0, 0, 0, 0], None, [1, 0, 2]).T,
        normal(2, 2, 2),
    ),
    "scales for two axes": case(
        "TransposeOptimizer",
        lambda x: channels_first(x, lambda x: ops.Resize(x, None, np.float32([2, 3]), axes=[2, 3])),
        IMAGE,
    ),
    "resizing the last axes": case(
        "TransposeOptimizer",
        lambda x: ops.Resize(
            x.transpose(0, 2, 3, 1), None, np.float32([1, 1, 2, 2]), mode="linear"
        ).transpose(0, 3, 1, 2),
        IMAGE,
    ),
    "blocks of a transpose": case(
        "TransposeOptimizer",
        lambda x: ops.QuantizeLinear(x.T, abs(MATRIX[:2]), block_size=2, axis=0).T,
        normal(3, 4),
    ),
    "fourth power": case("LayerNormFusion", lambda x: layer_norm(x.reshape(3, 3), 4), MATRIX),
    "means without axes": case(
        "LayerNormFusion", lambda x: layer_norm(x.reshape(3, 3), keepdims=0), MATRIX
    ),
    "wider scale": case("LayerNormFusion", lambda x: rms_norm(x.reshape(3, 1)), VECTOR),
    "epsilon as an input": case(
        "LayerNormFusion",
        lambda x, epsilon: layer_norm(x.reshape(3, 3), epsilon=epsilon),
        MATRIX,
        np.float32(2),
        until=(1, 30),
    ),
    "epsilon in float64": case(
        "LayerNormFusion", lambda x: rms_norm(x, epsilon=0.1), DOUBLES, until=(1, 30)
    ),
    "two normalized axes": case(
        "SkipLayerNormFusion", lambda x: skip_norm(x, VECTOR, 1), normal(18)
    ),
    "one scale for all": case(
        "SkipLayerNormFusion", lambda x: skip_norm(x, VECTOR[:1], -1), normal(18)
    ),
    "a scale for each row": case(
        "MatMulIntegerToFloatFusion", integer_product, BYTES, normal(3, 1), np.float32(2)
    ),
    "two scales for each column": case(
        "MatMulIntegerToFloatFusion", integer_product, BYTES, VECTOR, normal(3)
    ),
    "scales in float64": case("MatMulIntegerToFloatFusion", integer_product, BYTES, 2.0, 3.0),
    "two roundings": case(
        "DoubleQDQPairsRemover",
        lambda x: rounded(rounded(x, 0.5), 0.01),
        np.float32([-0.7, -0.2, 0.3]),
    ),
    "two roundings in int16": case(
        "DoubleQDQPairsRemover",
        lambda x: rounded(rounded(x, 0.5, np.int16(3)) * 1, 0.01, np.int16(0)),
        VECTOR,
    ),
    "int8 reshaped": case(
        "QDQPropagationTransformer", lambda x: rounded(x, 0.1).reshape(-1) + 1, IMAGE
    ),
    "float8 sliced": case(
        "QDQPropagationTransformer",
        lambda x: rounded(x, 0.1, FLOAT8)[:, 1:] + 1,
        IMAGE,
        until=(1, 30),
    ),
    "relu to int4": case(
        "QDQSelectorActionTransformer", lambda x: rounded(ops.Relu(x), 0.1, INT4), IMAGE
    ),
    "clip to float8": case(
        "QDQSelectorActionTransformer",
        lambda x: rounded(ops.Clip(rounded(x, 0.5, FLOAT8), -0.3, 0.4), 0.1, FLOAT8),
        IMAGE,
    ),
    "float kernel": case(
        "WeightBiasQuantization", lambda x: rounded(ops.Conv(rounded(x, 0.5), KERNEL), 0.1), IMAGE
    ),
    "float matrix": case(
        "WeightBiasQuantization",
        lambda x: rounded(rounded(x, 0.5) @ MATRIX + VECTOR, 0.1),
        normal(9, 3),
    ),
    "copysign": case("NotWhereFusion", lambda x, y: 1 / eo.copysign(x, y), [0.0], [-1.0]),
    "where": case(
        "NotWhereFusion", lambda m, x: 1 / eo.where(m, x, 1), [True, False], NEGATIVE_ZEROS
    ),
    "negation in a model": case(
        "NotWhereFusion",
        lambda m, x: 1 / eo.where(not_model(m), 1, x),
        [True, False],
        NEGATIVE_ZEROS,
    ),
    "broadcast to nothing": case(
        "ExpandElimination", lambda x: -ops.Expand(x.reshape(1, 3), [0, 3]), VECTOR
    ),
}


def exported(function, inputs, **options):
    with warnings.catch_warnings(action="error", category=eo.ExportWarning):
        return eo.export(function, *inputs, verify=False, **options)


def assert_eager_results(results, function, inputs):
    expected = leaves_of(function(*map(eo.asarray, inputs)))
    for result, y in zip(results, expected, strict=True):
        assert_same(y, result, ulps=64)


def unoptimized(model, inputs):
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    providers = ["CPUExecutionProvider"]
    return run(ort.InferenceSession(model.SerializeToString(), options, providers), *inputs)


def op_types(model):
    return [node.op_type for node in model.graph.node if node.op_type != "Constant"]


def keep_ops_as_written(transformer, monkeypatch):
    """Our rewrites for kernels' faults hide some patterns by chance, and make one of them."""
    applies = Rewrite.applies

    def is_needed(rewrite, graph, node):
        return applies(rewrite, graph, node) and not (rewrite.fault and graph.target.is_portable)

    if transformer != "NotWhereFusion":
        monkeypatch.setattr(Rewrite, "applies", is_needed)


@pytest.mark.parametrize("as_written", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_the_export_is_right_in_a_stock_session(name, as_written, monkeypatch):
    transformer, function, inputs, *_ = CASES[name]
    if as_written:
        keep_ops_as_written(transformer, monkeypatch)
    assert_eager_results(stock(exported(function, inputs), *inputs), function, inputs)


@pytest.mark.parametrize(
    "name", [name for name, each in CASES.items() if each.since <= RELEASE <= each.until]
)
def test_the_plain_form_is_still_wrong(name, monkeypatch):
    """When this fails for a new release of ORT, give the case its `until`."""
    transformer, function, inputs, *_ = CASES[name]
    others = [each for each in optimizer_hazards._HAZARDS if each[0] != transformer]
    monkeypatch.setattr(optimizer_hazards, "_HAZARDS", others)
    keep_ops_as_written(transformer, monkeypatch)
    plain = exported(function, inputs)
    assert_eager_results(unoptimized(plain, inputs), function, inputs)
    with pytest.raises((AssertionError, *ORT_ERRORS)):
        assert_eager_results(stock(plain, *inputs), function, inputs)


@pytest.mark.parametrize("bounds", [(-2, 0, 1), (-2, 2, 1), (2, -1, -1), (0, -1, 1), (1, 3, 1)])
def test_any_range_serves_as_indices(bounds):
    inputs = [VECTOR, *map(np.array, bounds)]
    model = exported(lambda x, *bounds: ops.Gather(x, ops.Range(*bounds)), inputs)
    np.testing.assert_array_equal(stock(model, *inputs)[0], VECTOR[np.arange(*bounds)], strict=True)


def branching_on_moved_values(x):
    moved = rounded(x, 0.1, np.uint8(128)).reshape(-1)
    return eo.cond(x.max() > 0, lambda: moved + 1, lambda: -moved)


def looping_on_moved_values(x):
    moved = rounded(x, 0.1, np.uint8(128))[1:][None] * 1
    return eo.fori_loop(0, 2, lambda i, total: total + moved.sum(), x)


def branching_on_a_quantized_model(x):
    moved = model(
        """m (float[M, N] x) => (float[N, M] y) <float scale = {0.1}, uint8 zero = {128}> {
            steps = QuantizeLinear(x, scale, zero)
            rounded = DequantizeLinear(steps, scale, zero)
            y = Transpose(rounded)
        }"""
    )(x)
    return eo.cond(x.max() > 0, lambda: moved + 1, lambda: -moved)


@pytest.mark.parametrize(
    "function", [branching_on_moved_values, looping_on_moved_values, branching_on_a_quantized_model]
)
def test_a_subgraph_can_use_dequantized_values_that_were_moved(function):
    assert_eager_results(stock(exported(function, [MATRIX]), MATRIX), function, [MATRIX])


def test_the_plain_form_of_that_still_ends_the_process():
    child = run_python(
        """
        from tests.trace.test_optimizer import *

        optimizer_hazards._HAZARDS.clear()
        plain = exported(branching_on_moved_values, [MATRIX])
        print("exported", flush=True)
        stock(plain, MATRIX)
        """
    )
    assert child.stdout == "exported\n"
    assert child.returncode != 0


def test_every_hazard_has_a_case():
    listed = {transformer for transformer, _, _ in optimizer_hazards._HAZARDS}
    assert listed == {each.transformer for each in CASES.values()}


@pytest.mark.parametrize("opset", [13, 17, 23])
@pytest.mark.parametrize(
    "name", ["matrix times vector", "copysign", "two roundings", "broadcast to nothing"]
)
def test_the_edits_suit_other_opsets(name, opset):
    _, function, inputs, *_ = CASES[name]
    assert_eager_results(stock(exported(function, inputs, opset=opset), *inputs), function, inputs)


@pytest.mark.parametrize("shape", [(), (1,), (0, 3), (2, 0)])
def test_a_barrier_keeps_any_shape(shape):
    x = np.full(shape, -2.0)
    model = exported(relu6, [x])
    assert op_types(model) == ["Relu", "Expand", "Clip"]
    assert model.graph.node[1].name.startswith("barrier to FuseReluClip")
    assert_eager_results(stock(model, x), relu6, [x])


@pytest.mark.parametrize(
    "function",
    [
        lambda x, v: (x.T @ x * 0.125 + v, v @ x.T, x @ v),
        lambda x, v: relu6(x) * (1 / eo.sqrt(abs(v))),
        lambda x, v: (x * v[:, None]).sum(1) / eo.maximum(v.sum(), 1e-9),
        lambda x, v: rounded(x, 0.1, np.uint8(9)).T,
        lambda x, v: ops.LayerNormalization(x + v, VECTOR, VECTOR),
        lambda x, v: eo.where(~(x > 0), x > v, v > 0),
    ],
)
def test_a_graph_without_a_hazard_is_left_as_it_is(function, monkeypatch):
    model = exported(function, [MATRIX, VECTOR])
    monkeypatch.setattr(optimizer_hazards, "_HAZARDS", [])
    assert model == exported(function, [MATRIX, VECTOR])


def test_the_inside_of_a_model_is_left_as_it_is():
    inner = model(
        """m (float[N] x, int64 n) => (float[M] y) <int64 one = {1}> {
            indices = Range(one, n, one)
            part = Gather(x, indices)
            small = IsNaN(part)
            large = Not(small)
            y = Where(large, part, part)
        }"""
    )
    result = exported(lambda x, n: inner(x, n), [VECTOR, np.array(3)])
    assert op_types(result) == ["Range", "Gather", "IsNaN", "Not", "Where"]


def test_a_transpose_before_a_model_with_a_matrix_of_weights_needs_no_barrier():
    layer = model_from("m (float[N, 32] x) => (float[N, 32] y) { y = MatMul(x, w) }")
    layer.graph.initializer.append(onnx.numpy_helper.from_array(normal(32, 32), "w"))
    loaded = eo.load(layer)
    assert op_types(exported(lambda x: loaded(x.T), [normal(32, 2)])) == ["Transpose", "MatMul"]
