import ml_dtypes
import numpy as np
import onnx
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import casts as rules
from tests.compiler.rules.faults import assert_corrects, fault, witness
from tests.compiler.sweep.case import Case
from tests.helpers import assert_same


def test_narrowing_casts_round_once():
    halves = np.arange(0x7BFF, dtype=np.uint16).view(np.float16).astype(float)
    ties = np.append((halves[:-1] + halves[1:]) / 2, 65520)
    x = np.concatenate(
        [ties, np.nextafter(ties, 0), -np.nextafter(ties, np.inf), [np.inf, np.nan, 1e300]]
    )
    with np.errstate(over="ignore"):
        assert_same(ops.Cast(x, to=eo.float16), x.astype(np.float16))
    assert ops.Cast(65519.999, to=eo.float16).item() == 65504
    assert ops.Cast(1 + 2**-8 + 2**-40, to=eo.bfloat16).item() == 1 + 2**-7
    assert ops.Cast(2**30 + 2**22 + 1, to=eo.bfloat16).item() == 2**30 + 2**23


@pytest.mark.parametrize(
    "name", "float8_e4m3fn float8_e5m2 float8_e4m3fnuz int4 uint4 int2".split()
)
def test_narrow_dtypes_keep_their_dtype_and_values(name):
    x = np.array([[0, 1, 1], [1, 0, 0], [0, 0, 1]], getattr(ml_dtypes, name))
    casts = ops.Cast(x.astype(np.float32), to=x.dtype), ops.Cast(x, to=x.dtype), ops.CastLike(x, x)
    for result in *casts, ops.Transpose(x.T), ops.Identity(x):
        assert result.dtype == x.dtype
        assert result.numpy().astype(int).tolist() == x.astype(int).tolist()


def test_strings_meet_other_dtypes():
    assert_same(ops.Cast(["1.5"], to=eo.bfloat16), np.array([1.5], eo.bfloat16))
    with pytest.raises(ValueError, match="UTF-8"):
        ops.Identity([b"\xff"])


def stock_result(graph, x):
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 21]> {graph}')
    return eo.load(model).run({"x": x})["y"].tolist()


@witness(rules._casts_apart)
def test_a_cast_keeps_the_rounding_of_the_one_before():
    x = np.array([3 - 1e-9])
    fused = eo.fuse(lambda x: ops.Cast(ops.Cast(x, to=eo.float32), to=eo.int8))
    assert fused(x).tolist() == fused(x).tolist() == [3]
    graph = "g (double[N] x) => (int8[N] y) { a = Cast<to=1>(x)  y = Cast<to=3>(a) }"
    assert stock_result(graph, x) == [2]


@witness(rules._no_round_trips)
def test_a_branch_uses_a_value_that_was_cast_there_and_back():
    graph = """g (float[N] x) => (float[N] y) {
        wide = Cast<to=11>(x)
        back = Cast<to=1>(wide)
        total = ReduceSum<keepdims=0>(x)
        taken = Cast<to=9>(total)
        y = If(taken) <
            then_branch = a () => (float[N] p) { p = Neg(back) },
            else_branch = b () => (float[N] q) { q = Abs(back) }
        >
    }"""

    @eo.fuse
    def fused(x):
        back = ops.Cast(ops.Cast(x, to=eo.float64), to=eo.float32)
        return eo.cond(x.sum() != 0, lambda: -back, lambda: abs(back))

    x = np.float32([1, 2])
    assert fused(x).tolist() == fused(x).tolist() == [-1, -2]
    with pytest.raises(eo.Error):
        stock_result(graph, x)


FAULTS = [
    fault(
        rules._float8_by_float32,
        "Cast",
        Case(
            [np.array([1.5, 40960], ml_dtypes.float8_e5m2)], {"to": eo.bfloat16}, keeps_dtypes=True
        ),
        on="cuda",
    ),
    # Just below the tie between the largest float16 and infinity.
    fault(rules._round_once, "Cast", Case([np.array([65519.999])], {"to": eo.float16})),
    fault(
        rules._to_packed_integer,
        "Cast",
        Case([np.float32([1.75, -2.75])], {"to": np.dtype(ml_dtypes.int4)}),
    ),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_of_stock_ort_is_corrected(row):
    assert_corrects(*row)
