"""Matrix products."""

import numpy as np

import eagerops as eo
from eagerops._runtime.binding import RELEASE
from tests.compiler.sweep.case import Case


def product_case(formula, *inputs, **attributes):
    """Its error is measured against the same product of magnitudes."""

    def magnitude(*inputs, **attributes):
        scales = {name: abs(x) for name, x in attributes.items() if name in ("alpha", "beta")}
        sizes = [x if x is None or x.dtype.kind != "f" else abs(x) for x in inputs]
        return formula(*sizes, **attributes | scales)

    return Case(list(inputs), attributes, formula=formula, magnitude=magnitude)


def operand(draw, shape, dtype):
    """An overflow on the way depends on the order of the sum, so the terms stay finite."""
    x = draw.values(shape, dtype)
    if draw.regime == "extreme" and dtype.kind not in "iu" and dtype != eo.float16:
        return np.asarray(np.cbrt(np.cbrt(x.astype(float)))).astype(dtype)
    return x


def matrix_shapes(draw, least_rank=1):
    *batch, rows, inner, columns = draw.shape(3, 5, size=20_000)
    left = [*draw.choice(batch, batch, [1] * len(batch)), rows, inner]
    if draw.regime == "misfit":
        left[:-2] = batch
    right = [*draw.broadcastable(batch), draw.tied(inner), columns]
    if least_rank == 1:
        vectors = draw.choice("", "", "left", "right", "left right") * (not batch)
        return left[-1:] if "left" in vectors else left, right[:1] if "right" in vectors else right
    return left, right


def mat_mul(draw):
    dtype = draw.dtype()
    case = product_case(np.matmul, *(operand(draw, each, dtype) for each in matrix_shapes(draw)))
    if RELEASE < (1, 32) and any(0 in x.shape[:-2] for x in case.inputs):
        case.may_refuse = "operand cannot broadcast"
    return case


def gemm_formula(a, b, c=None, alpha=1.0, beta=1.0, **flags):
    product = (a.mT if flags.get("transA") and a.ndim > 1 else a) @ (
        b.T if flags.get("transB") else b
    )
    alpha, beta = (np.array(x).astype(a.dtype) for x in (alpha, beta))
    return alpha * product + (beta * c if c is not None and beta else 0)


def gemm(draw):
    dtype = draw.dtype()
    *rows, inner, columns = draw.shape(*draw.choice((3, 3), (3, 3), (2, 4)), size=20_000)
    scales = (1.0, 1.0, 0.0, 2.0, *[-0.5] * (dtype.kind not in "iu"), *[-3.0] * (dtype.kind == "i"))
    attributes = {"alpha": draw.choice(*scales), "beta": draw.choice(*scales)}
    attributes |= {"transA": draw.flag(), "transB": draw.flag()}
    a, b = operand(draw, [*rows, inner], dtype), operand(draw, [draw.tied(inner), columns], dtype)
    a = a.mT if attributes["transA"] and rows else a
    inputs = [a, b.T if attributes["transB"] else b]
    if draw.flag():
        inputs.append(operand(draw, draw.broadcastable([*rows, columns]), dtype))
    return product_case(gemm_formula, *inputs, **attributes)


EQUATIONS = (
    *("ij,jk->ik", "bij,bjk->bik", "ij,kj", "i,i", "i,j->ji", "ij,ij->ij", "ij->", "ij->j", "ji"),
    *("ii", "ii->i", "iji->j", "kii,ij->jk", "ijk,jl,kl->il", "ij,k->i", "aB,Bc", "bA", "i,->i"),
    *("...ij,...jk", "...ii->...i", "i...,...->...i", "b...j, ...j -> b...", "bhqd,bhkd->bhqk"),
)


def einsum_formula(*operands, equation):
    return np.einsum(equation, *operands)


def einsum(draw):
    equation, dtype = draw.choice(*EQUATIONS), draw.dtype()
    terms = equation.replace(" ", "").partition("->")[0].replace("...", "yz").split(",")
    letters = sorted({*"".join(terms)})
    lengths = dict(zip(letters, draw.shape(len(letters), len(letters), size=1500), strict=True))
    if "..." in equation and draw.flag():
        terms[-1] = terms[-1].replace("y", "")
    operands, seen = [], set()
    for term in terms:
        shape = []
        for at, letter in enumerate(term):
            is_diagonal = term.count(letter) > 1
            if letter in seen and draw.regime != "misfit" and not is_diagonal:
                shape.append(draw.choice(lengths[letter], lengths[letter], 1))
            else:
                is_tied = letter in seen or letter in term[:at]
                shape.append(draw.tied(lengths[letter]) if is_tied else lengths[letter])
        seen.update(term)
        operands.append(operand(draw, shape, dtype))
    return product_case(einsum_formula, *operands, equation=equation)


def det(draw):
    *batch, side = draw.shape(1, 3, size=12)
    x = draw.ordinary([*batch, side, draw.tied(side)], draw.dtype())
    # Hadamard's bound.
    bound = np.linalg.norm(x.astype(float), axis=-1).prod(-1)
    return Case(
        [x], formula=np.linalg.det, magnitude=bound, may_refuse=r"no kernel for Det\(float64"
    )


def grouped_formula(x, weights, groups, bias=None, **flags):
    chosen = (weights.mT if flags["transB"] else weights)[groups]
    return np.einsum("mk,mskn->msn", x, chosen) + (0 if bias is None else bias[groups])


def grouped_mat_mul(draw):
    dtype, count, transposed = draw.dtype(), draw.integer(2, 4), draw.flag()
    rows, picks, inner, columns = draw.shape(4, 4, size=20_000)
    weights = operand(draw, [count, draw.tied(inner), columns], dtype)
    groups = draw.rng.integers(0, count, [draw.tied(rows), picks]).astype(draw.dtype(2))
    inputs = [operand(draw, [rows, inner], dtype), weights.mT if transposed else weights, groups]
    if draw.flag():
        inputs.append(operand(draw, [draw.tied(count), draw.tied(columns)], dtype))
    return product_case(grouped_formula, *inputs, transB=transposed)


def codes(draw, shape, dtype):
    info = np.iinfo(dtype)
    if draw.regime == "extreme":
        return np.asarray(draw.rng.choice([info.min, info.max], shape), dtype)
    return np.asarray(draw.rng.integers(info.min, info.max + 1, shape), dtype)


def parameter_shapes(draw, left, right):
    """Of the zero points and scales: for the tensor, or for each row and each column."""
    per_row = [draw.tied(left[0])] if len(left) == 2 else [*left[:-1], 1]
    per_column = [draw.tied(right[1])] if len(right) == 2 else [*right[:-2], 1, right[-1]]
    if draw.regime == "misfit":
        return per_row, per_column
    return draw.choice([], [1], per_row), draw.choice([], [1], per_column)


def as_column(x):
    return x[:, None] if np.ndim(x) == 1 else x


def mat_mul_integer_formula(a, b, a_zero=None, b_zero=None):
    a = a.astype(np.int32) - (0 if a_zero is None else as_column(a_zero))
    return a @ (b.astype(np.int32) - (0 if b_zero is None else b_zero))


def mat_mul_integer(draw):
    shapes = matrix_shapes(draw, least_rank=2)
    dtypes = draw.dtype(0), draw.dtype(1)
    operands = [codes(draw, *each) for each in zip(shapes, dtypes, strict=True)]
    zeros = [
        codes(draw, *each) for each in zip(parameter_shapes(draw, *shapes), dtypes, strict=True)
    ]
    if draw.regime != "misfit":
        zeros = draw.choice(zeros, zeros, [], zeros[:1], [None, zeros[1]])
    return Case([*operands, *zeros], formula=mat_mul_integer_formula)


def q_linear_formula(a, a_scale, a_zero, b, b_scale, b_zero, scale, zero):
    total = mat_mul_integer_formula(a, b, a_zero, b_zero)
    rounded = np.rint(total * as_column(a_scale) * b_scale / scale) + zero
    return rounded.clip(np.iinfo(zero.dtype).min, np.iinfo(zero.dtype).max).astype(zero.dtype)


def q_linear_mat_mul(draw):
    shapes, inputs, real = matrix_shapes(draw, least_rank=2), [], draw.dtype(1)
    for shape, each in zip(shapes, parameter_shapes(draw, *shapes), strict=True):
        # Scales that are powers of two leave no doubt about the rounding.
        dtype, scale = draw.choice(eo.int8, eo.uint8), 2.0 ** draw.rng.integers(-5, -2, each)
        inputs += [codes(draw, shape, dtype), np.asarray(scale, real), codes(draw, each, dtype)]
    zero = codes(draw, [], draw.choice(inputs[0].dtype, eo.int8, eo.uint8))
    return Case([*inputs, np.asarray(draw.choice(0.5, 4.0), real), zero], formula=q_linear_formula)


GENERATORS = {
    "Det": det,
    "Einsum": einsum,
    "Gemm": gemm,
    "GroupedMatMul": grouped_mat_mul,
    "MatMul": mat_mul,
    "MatMulInteger": mat_mul_integer,
    "QLinearMatMul": q_linear_mat_mul,
}
