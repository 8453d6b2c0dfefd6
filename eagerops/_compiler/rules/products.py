"""Matrix products."""

from __future__ import annotations

import functools
import math

from eagerops import _dtypes as dt
from eagerops._compiler import equations, widening
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import EMPTY, LONG, SHORT, InputClass
from eagerops._compiler.node import Node
from eagerops._compiler.rules import accumulation, explanations, vector_products
from eagerops._compiler.rules.inputs import shape_at, shapes_fit
from eagerops._compiler.rules.rule import FLOATS, Inputs, Rule, Shapes, fallback, rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening
from eagerops._errors import InvalidValueError
from eagerops._runtime.pool import LARGE

# float64 would cost many times the speed, so products keep float32 over lengths that models use.
_LONGEST_IN_FLOAT32 = 2**16


def product_class(inputs: Inputs, transposed: int = 0) -> InputClass:
    shape = shape_at(inputs, 0)
    return contraction_class(shape[-2 if transposed and len(shape) > 1 else -1] if shape else 0)


def contraction_class(inner: int) -> InputClass:
    return LONG if inner > _LONGEST_IN_FLOAT32 else SHORT


def einsum_class(inputs: Inputs, equation: str) -> InputClass:
    shapes = [shape_at(inputs, position) for position in range(len(inputs))]
    if any(0 in shape for shape in shapes):
        return EMPTY
    try:
        terms, result = equations.spelt_out(equation, *map(len, shapes))
    except InvalidValueError:
        return SHORT  # Compiling says what is wrong.
    pairs = {pair for each in zip(terms, shapes, strict=True) for pair in zip(*each, strict=True)}
    summed = math.prod(length for letter, length in pairs if letter not in result)
    broadcasts = len(dict(pairs)) < len(pairs)
    long = summed > _longest_einsum(len(inputs))
    large = math.prod(length for _, length in pairs) >= LARGE
    return InputClass(long=long, empty=False, large=large, broadcasts=broadcasts)


def _longest_einsum(operands: int) -> int:
    return accumulation.LONG_SUM if operands == 1 else _LONGEST_IN_FLOAT32


def _is_long_product(g: Graph, node: Node) -> Value | bool:
    a, b = node.present[:2]
    if not a.type.rank:
        return False
    own = -2 if node["transA"] and a.rank > 1 else -1
    other = -1 if node["transB"] or b.type.rank == 1 else -2
    for length in (a.static_shape[own], *b.static_shape[other:][:1]):
        if length is not None:
            return length > _LONGEST_IN_FLOAT32
    return g.Squeeze(g.size_of(a, own)) > _LONGEST_IN_FLOAT32


_long_product = accumulation.long_contraction(_is_long_product)


@rewrite(dtypes=[dt.float32, dt.float64], on=Providers.CPU, fault=False)
def _long_product_with_a_vector(g: Graph, node: Node) -> Value | None:
    # A column counts as a vector where the product is known to be long.
    a, b = node.present
    if not a.type.rank or b.type.rank not in ((1, 2) if node.input_class.long else (1,)):
        return None
    if a.dtype == dt.float64 and a.rank > 1:
        return None  # It is accurate, and slow only for a single row.
    known = node.input_class.long
    long = _is_long_product(g, node) if known is None and node.strict else bool(known)

    def with_many_terms(g: Graph) -> Value:
        if b.rank == 1:
            return vector_products.as_long_sum(g, a, b)
        return g.branch(
            g.size_of(b, -1).equals(1),
            lambda g: g.Unsqueeze(vector_products.as_long_sum(g, a, g.Squeeze(b, [1])), [-1]),
            lambda g: g.emit(node.knowing(long=True))[0],
        )

    if isinstance(long, bool):
        return with_many_terms(g) if long else None
    return g.branch(long, with_many_terms, lambda g: g.emit(node.knowing(long=False))[0])


@accumulation.long_contraction
def _long_einsum(g: Graph, node: Node) -> Value | bool:
    if (equation := _equation_of(node)) is None:
        return False
    summed = sorted({*"".join(equation.terms)} - {*equation.result})
    if not summed:
        return False
    count = functools.reduce(g.Mul, (_length_of(g, node, equation, letter) for letter in summed))
    return g.Squeeze(count) > _longest_einsum(len(node.present))


def _equation_of(node: Node) -> equations.Equation | None:
    if any(x.type.rank is None for x in node.present):
        return None
    return equations.spelt_out(node["equation"], *(x.rank for x in node.present))


def _length_of(g: Graph, node: Node, equation: equations.Equation, letter: str) -> Value:
    """Once the operands are broadcast."""
    given = [
        g.size_of(x, term.index(letter))
        for x, term in zip(node.present, equation.terms, strict=True)
        if letter in term
    ]
    return functools.reduce(lambda one, other: g.Where(one.equals(1), other, one), given)


@rewrite(dtypes=[dt.float16], on=Providers.WEBGPU)
def _half_product(g: Graph, node: Node) -> list[Value]:
    # The kernels add up in float16, where a sum stops growing after some thousands of terms.
    return widening.cast_around(g, node, {dt.float16: dt.float32})


@rewrite(dtypes=[dt.uint32, dt.uint64], on=Providers.CPU)
def _unsigned_matmul(g: Graph, node: Node) -> Value:
    # The unsigned kernels fail when the inner dimension is empty.
    signed = dt.int32 if node.dtype == dt.uint32 else dt.int64
    return g.MatMul(*(x.astype(signed) for x in node.present)).astype(node.dtype)


@rewrite(on=Providers.CPU, before=(1, 32))
def _product_with_a_vector(g: Graph, node: Node) -> Value | None:
    # If the vector is empty, the kernel leaves a part of its result unwritten.
    applies = vector_products.is_matrix_times_vector(node)
    return vector_products.with_a_column(g, node) if applies else None


@rewrite(on=Providers.WEBGPU)
def _scalar_addend(g: Graph, node: Node) -> list[Value] | None:
    # Over a long inner axis, a C of rank 0 kills the process.
    a, b, c = *node.present[:2], node.optional(2)
    return g.emit(node.on(a, b, g.Unsqueeze(c, [0]))) if c and c.type.rank == 0 else None


@fallback(dtypes=[dt.int32, dt.int64, dt.uint32, dt.uint64])
def _integer_gemm(g: Graph, node: Node) -> Value:
    a, b, c = node.present[0], node.present[1], node.optional(2)
    if node["transA"] and a.rank > 1:
        a = g.Transpose(a, perm=[*range(a.rank - 2), a.rank - 1, a.rank - 2])
    terms = [(g.MatMul(a, g.Transpose(b) if node["transB"] else b), node["alpha"])]
    if c:
        terms.append((c, node["beta"]))
    if all(float(scale).is_integer() and (scale >= 0 or a.dtype.kind == "i") for _, scale in terms):
        scaled = [term * int(scale) for term, scale in terms]
    else:
        scaled = [term.astype(dt.float64) * scale for term, scale in terms]
    return sum(scaled[1:], scaled[0]).astype(a.dtype)


@rewrite(dtypes=FLOATS, on=Providers.CUDA, strict_only=True)
def _product_times_zero(g: Graph, node: Node) -> Value | None:
    # With an alpha of 0, cuBLAS does not read the factors, and so meets no NaN.
    if node["alpha"]:
        return None
    return g.emit(node.on(node.present[0] * 0, *node.inputs[1:], alpha=None))[0]


@rewrite(on=Providers.CPU)
def _empty_einsum(g: Graph, node: Node) -> Value | None:
    # The kernel divides by an empty operand's length, which kills the process.
    operands = node.present
    if node.input_class.empty is False or (equation := _equation_of(node)) is None:
        return None

    def zeros(g: Graph) -> Value:
        lengths = [_length_of(g, node, equation, letter) for letter in equation.result]
        shape = g.Concat(*lengths, axis=0) if lengths else g.constant([], dt.int64)
        filled = g.Expand(g.constant(0, node.dtype), shape)
        return filled.known_as(filled.type._replace(rank=len(equation.result)))

    if node.input_class.empty:
        return zeros(g)
    # Inside a larger graph, the lengths are known only when it runs.
    empty = functools.reduce(g.Or, (g.Size(x).equals(0) for x in operands))
    return g.branch(empty, zeros, lambda g: g.emit(node.knowing(empty=False))[0])


@rewrite()
def _spelt_out_einsum(g: Graph, node: Node) -> list[Value] | None:
    # ORT wants each ellipsis to stand for as many axes, and loses capitals in an implicit result.
    equation = _equation_of(node)
    if equation is None or ("->" in node["equation"] and "..." not in node["equation"]):
        return None
    return g.emit(node.on(*node.inputs, equation=str(equation)))


@rewrite(on=Providers.WEBGPU)
def _broadcast_einsum(g: Graph, node: Node) -> list[Value] | None:
    # The kernel reads on past an axis of length 1.
    if node.input_class.broadcasts is False or (equation := _equation_of(node)) is None:
        return None
    operands = []
    for x, term in zip(node.present, equation.terms, strict=True):
        lengths = [_length_of(g, node, equation, letter) for letter in term]
        shares = any(sum(letter in each for each in equation.terms) > 1 for letter in term)
        operands.append(g.Expand(x, g.Concat(*lengths, axis=0)).known_as(x.type) if shares else x)
    return g.emit(node.on(*operands))


@rewrite(dtypes=dt.INTEGERS)
def _integer_einsum(g: Graph, node: Node) -> Value:
    # An axis that only one operand has is summed by ReduceSum's kernel, in float64.
    inputs, arrow, result = node["equation"].replace(" ", "").partition("->")
    terms, operands = inputs.split(","), node.present
    letters = {letter for letter in inputs if letter.isalpha()}
    if not arrow:
        result = "..." * ("..." in inputs) + "".join(
            sorted(c for c in letters if inputs.count(c) == 1)
        )
    for position, term in enumerate(terms if len(terms) == len(operands) else ()):
        own = sorted(c for c in letters if inputs.count(c) == term.count(c) and c not in result)
        if own:
            kept = "".join(dict.fromkeys(c for c in term if c.isalpha() and c not in own))
            terms[position] = "..." * ("..." in term) + kept
            reordering = f"{term}->{terms[position]}{''.join(own)}"
            spread = g.Einsum(operands[position], equation=reordering, input_class=SHORT)
            rank = operands[position].rank - sum(map(str.isalpha, term)) + len(kept) + len(own)
            spread = spread.known_as(spread.type._replace(rank=rank))
            operands[position] = g.ReduceSum(spread, list(range(-len(own), 0)), keepdims=0)
    if len(operands) == 1 and terms[0] == result:
        return operands[0]
    return g.Einsum(*operands, equation=f"{','.join(terms)}->{result}", input_class=SHORT)


def _einsum_misfit(node: Node, shapes: Shapes) -> str:
    # WebGPU does not compare the lengths.
    return equations.spelt_out(node["equation"], *map(len, shapes)).misfit(*shapes)


def _gemm_misfit(node: Node, shapes: Shapes) -> str:
    # Neither WebGPU nor the function body holds C to the shape of the product.
    a, b, c = (*shapes, ())[:3]
    if not c or not a or len(b) != 2:
        return ""
    rows = (*a[:-2], *a[-1:]) if node["transA"] and len(a) > 1 else a[:-1]
    result = (*rows, b[0] if node["transB"] else b[1])
    pairs = zip(c[::-1], result[::-1], strict=False)
    fits = len(c) <= len(result) and all(own in (1, length) for own, length in pairs)
    return "" if fits else f"C does not broadcast to the product's shape {list(result)}"


def _grouped_misfit(node: Node, shapes: Shapes) -> str:
    # The function body gathers from the bias and broadcasts, so it takes other shapes too.
    x, weights, groups, bias = (*shapes, ())[:4]
    if x[:1] != groups[:1]:
        return "there must be as many rows of group indices as of input"
    wanted = (*weights[:1], *(weights[1:2] if node["transB"] else weights[2:]))
    return "" if bias in ((), wanted) else f"the bias must have the shape {list(wanted)}"


RULES = {
    "Einsum": Rule(
        classify=lambda node, inputs: einsum_class(inputs, node["equation"]),
        rewrites=[
            _spelt_out_einsum,
            vector_products.elementwise_einsum,
            _empty_einsum,
            _integer_einsum,
            _long_einsum,
            _half_product,
            _broadcast_einsum,
        ],
        widening=Widening.MODULAR,
        multiplies=True,
        checks=[shapes_fit(_einsum_misfit)],
        shape_misfit=_einsum_misfit,
    ),
    "Gemm": Rule(
        classify=lambda node, inputs: product_class(inputs, node["transA"]),
        rewrites=[_long_product, _half_product, _scalar_addend, _product_times_zero],
        changed_in={29: lambda node: node.present[0].type.rank != 2},
        fallbacks=[_integer_gemm],
        multiplies=True,
        checks=[shapes_fit(_gemm_misfit)],
        shape_misfit=_gemm_misfit,
    ),
    "GroupedMatMul": Rule(
        multiplies=True, checks=[shapes_fit(_grouped_misfit)], shape_misfit=_grouped_misfit
    ),
    "MatMul": Rule(
        classify=lambda node, inputs: product_class(inputs),
        rewrites=[
            _unsigned_matmul,
            _long_product_with_a_vector,
            _long_product,
            _half_product,
            _product_with_a_vector,
            vector_products.vector_as_column,
        ],
        widening=Widening.MODULAR,
        multiplies=True,
        explain=lambda node, inputs: explanations.matrix_product(*(x.shape for x in inputs)),
    ),
}
