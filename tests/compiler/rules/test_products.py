import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import products
from tests.compiler.rules.faults import (
    assert_corrects,
    assert_makes_it_load,
    fault,
    stock_model,
    witness,
)
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.products import einsum_formula, gemm_formula, product_case


def ramp(*shape, dtype=np.float32):
    return np.arange(1, np.prod(shape) + 1).reshape(shape).astype(dtype)


def einsum_case(equation, *operands):
    return product_case(einsum_formula, *operands, equation=equation)


def test_ellipses_broadcast():
    case = einsum_case("...i,...i->...", ramp(2, 2, 3), ramp(2, 3))
    assert_makes_it_load(products._spelt_out_einsum, "Einsum", case)


@witness(products._product_with_a_vector)
def test_stock_ort_leaves_a_product_with_an_empty_vector_unwritten():
    a, b = ramp(64, 0), ramp(0)
    assert not ops.MatMul(a, b).numpy().any()
    model, feeds = stock_model("MatMul", Case([a, b]))
    stock, seen = eo.load(model), []
    for _ in range(20):  # Each result takes the place of an earlier one, which was not zero.
        stock.run(dict(zip(feeds, (ramp(64, 1), ramp(1)), strict=True)))
        seen.append(stock.run(feeds)["y0"].numpy().any())
    assert any(seen)


def test_integer_gemm_with_a_negative_scale_is_exact():
    assert ops.Gemm([[2**53 + 1]], [[1]], alpha=-3.0).item() == -3 * (2**53 + 1)


FAULTS = [
    fault(
        products._product_times_zero,
        "Gemm",
        Case([np.float32([[np.nan, 1], [2, 3]]), ramp(2, 2, dtype=np.float32)], {"alpha": 0.0}),
        on="cuda",
    ),
    fault(
        products._unsigned_matmul,
        "MatMul",
        product_case(np.matmul, ramp(2, 0, dtype=np.uint32), ramp(0, 3, dtype=np.uint32)),
    ),
    fault(
        products._scalar_addend,
        "Gemm",
        product_case(gemm_formula, ramp(5, 800), ramp(800, 5), np.array(1, np.float32)),
        on="webgpu",
        dies=True,
    ),
    fault(
        products._empty_einsum,
        "Einsum",
        einsum_case("ij,kj->ik", ramp(2, 0), ramp(3, 0)),
        dies=True,
    ),
    fault(products._spelt_out_einsum, "Einsum", einsum_case("bA", ramp(2, 3))),
    fault(
        products._broadcast_einsum,
        "Einsum",
        einsum_case("ij,ij->ij", ramp(2, 3), ramp(2, 1)),
        on="webgpu",
    ),
    fault(products._integer_einsum, "Einsum", einsum_case("i->", np.int64([2**53 + 1, 2]))),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_of_stock_ort_is_corrected(row):
    assert_corrects(*row)
