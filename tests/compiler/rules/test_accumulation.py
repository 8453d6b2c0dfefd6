import numpy as np
import onnx
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import accumulation, products, reductions, scans
from tests.compiler.rules.faults import assert_corrects, fault
from tests.compiler.sweep.products import einsum_formula, product_case
from tests.compiler.sweep.reductions import reduction_case
from tests.compiler.sweep.scans import cum_sum_case
from tests.helpers import assert_same
from tests.trace.ways import stock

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


def tenths(*shape, dtype=np.float32):
    return np.full(shape, 0.1, dtype)


# Each with the power of 0.1 that it adds up.
CONTRACTIONS = {
    "matmul": (lambda x: x @ x, 2),
    "dot": (lambda x: eo.dot(x, x), 2),
    "einsum": (lambda x: eo.einsum("i,i", x, x), 2),
    "einsum of one": (lambda x: eo.einsum("i->", x), 1),
    "MatMul": (lambda x: ops.MatMul(x, x), 2),
    "Gemm": (lambda x: ops.Gemm(x[:, None], x[:, None], transA=1), 2),
    "CumSum": (lambda x: ops.CumSum(x, 0)[-1], 1),
}


@pytest.mark.cpu_only
@pytest.mark.parametrize("name", CONTRACTIONS)
def test_a_fused_contraction_is_the_same_on_every_call(name):
    function, power = CONTRACTIONS[name]
    fused = eo.fuse(function)
    for length in 5_000_000, 5_000_000, 100, 5_000_000:
        x = eo.asarray(tenths(length))
        assert fused(x).item() == function(x).item() == pytest.approx(0.1**power * length, rel=1e-5)


@pytest.mark.cpu_only
def test_fused_cumsum_is_numpys_on_every_call():
    x, fused = tenths(5_000_000), eo.fuse(eo.cumsum)
    for _ in range(2):
        assert_same(fused(x), x.cumsum())


def op_types(model):
    return [node.op_type for node in model.graph.node if node.op_type != "Constant"]


def casts_to_float64(model):
    return [
        node
        for node in model.graph.node
        if node.op_type == "Cast" and node.attribute[-1].i == onnx.TensorProto.DOUBLE
    ]


@pytest.mark.cpu_only
@pytest.mark.parametrize("name", CONTRACTIONS)
def test_an_export_widens_the_contractions_that_were_long(name):
    function, power = CONTRACTIONS[name]
    short, long = (eo.export(function, eo.asarray(tenths(length))) for length in (100, LONG))
    assert not casts_to_float64(short)
    # Einsum has one, for the empty operands that its kernel dies of.
    assert op_types(short).count("If") == op_types(long).count("If") == ("einsum" in name)
    assert stock(long, tenths(LONG))[0].item() == pytest.approx(0.1**power * LONG, rel=1e-5)


@pytest.mark.cpu_only
def test_an_exported_reduction_is_right_at_any_length():
    model = eo.export(lambda x: x.sum(0), eo.asarray(tenths(3, 2)))
    assert "If" not in op_types(model)
    np.testing.assert_allclose(stock(model, tenths(LONG, 2))[0], 0.1 * LONG, rtol=1e-6)


@pytest.mark.cpu_only
def test_an_export_leaves_a_sum_of_a_fixed_short_length_alone():
    model = eo.export(lambda x: (x[:, None] * tenths(8)).sum(1), eo.asarray(tenths(3)))
    assert not casts_to_float64(model)


@pytest.mark.cpu_only
def test_an_exported_softmax_does_not_branch():
    assert op_types(eo.export(eo.softmax, eo.asarray(tenths(2, 3)))).count("If") == 0


@pytest.mark.cpu_only
@pytest.mark.parametrize("mask_dtype", [eo.int64, eo.float32])
def test_exported_masked_mean_pooling_is_small(mask_dtype):
    def pool(hidden, mask):
        weights = mask.astype(hidden.dtype)
        return (hidden * weights[..., None]).sum(1) / weights.sum(1, keepdims=True).clip(min=1e-9)

    def inputs(batch, length):
        rng = np.random.default_rng(length)
        return rng.random((batch, length, 4), np.float32), rng.integers(
            0, 2, (batch, length)
        ).astype(mask_dtype)

    model = eo.export(pool, *map(eo.asarray, inputs(2, 5)))
    assert len(op_types(model)) <= 12
    assert "If" not in op_types(model)
    hidden, mask = inputs(3, 5000)
    np.testing.assert_allclose(
        stock(model, hidden, mask)[0], pool(hidden.astype(float), mask), 1e-6
    )


@pytest.mark.parametrize(
    "total",
    [
        lambda x: ops.MatMul(x, np.ones_like(x)),
        lambda x: ops.Gemm(x[None], np.ones_like(x)[:, None]),
        lambda x: ops.Einsum(x, np.ones_like(x), equation="i,i"),
        lambda x: ops.CumSum(x, 0)[-1],
        lambda x: eo.matmul(x, np.ones_like(x)),
        ops.ReduceSum,
    ],
)
def test_float16_is_added_up_in_float32(total):
    assert total(tenths(4096, dtype=np.float16)).item() == 409.5


_LONG, _HALVES = tenths(LONG), tenths(4096, dtype=np.float16)

FAULTS = [
    fault(
        reductions.SUMS_IN_LANES.rewrite,
        "ReduceSum",
        reduction_case("ReduceSum", tenths(30_000, 2), [0]),
    ),
    fault(reductions._SUMS.rewrite, "ReduceL1", reduction_case("ReduceL1", _LONG)),
    fault(scans._long_cum_sum, "CumSum", cum_sum_case(tenths(5000), 0)),
    fault(
        products._long_product,
        "MatMul",
        product_case(np.matmul, _LONG[None], np.stack([_LONG, _LONG], 1)),
    ),
    fault(
        products._long_einsum,
        "Einsum",
        product_case(einsum_formula, _LONG[None], _LONG, equation="ij,j->i"),
    ),
    fault(accumulation.halves_in_float32, "CumSum", cum_sum_case(_HALVES, 0), on="webgpu"),
    fault(products._half_product, "MatMul", product_case(np.matmul, _HALVES, _HALVES), on="webgpu"),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_of_stock_ort_is_corrected(row):
    assert_corrects(*row)
