"""Matrix products."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

from eagerops import _dtypes as dt
from eagerops._compiler import equations
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import EMPTY, LONG, SHORT, InputClass
from eagerops._compiler.node import Node
from eagerops._compiler.rules import accumulation, explanations
from eagerops._compiler.rules.inputs import require, shape_at
from eagerops._compiler.rules.rule import (
    Inputs,
    Rule,
    check,
    fallback,
    rewrite,
)
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening

# float64 would cost many times the speed, so products keep float32 over lengths that models use.
_LONGEST_IN_FLOAT32 = 2**16


def product_class(inputs: Inputs, transposed: int = 0) -> InputClass:
    shape = shape_at(inputs, 0)
    inner = shape[-2 if transposed and len(shape) > 1 else -1] if shape else 0
    return LONG if inner > _LONGEST_IN_FLOAT32 else SHORT


def einsum_class(inputs: Inputs, equation: str) -> InputClass:
    if any(0 in shape_at(inputs, position) for position in range(len(inputs))):
        return EMPTY
    terms, arrow, result = equation.replace(" ", "").partition("->")
    lengths: dict[str, int] = {}
    for position, term in enumerate(terms.split(",")):
        shape, (head, _, tail) = shape_at(inputs, position), term.partition("...")
        lengths.update(zip(head, shape, strict=False))
        lengths.update(zip(tail[::-1], shape[::-1], strict=False))
    kept = result if arrow else [letter for letter in lengths if terms.count(letter) == 1]
    summed = math.prod(length for letter, length in lengths.items() if letter not in kept)
    longest = accumulation.LONG_SUM if len(inputs) == 1 else _LONGEST_IN_FLOAT32
    return LONG if summed > longest else SHORT


@rewrite(dtypes=[dt.uint32, dt.uint64], on=Providers.CPU)
def _unsigned_matmul(g: Graph, node: Node) -> Value:
    # The unsigned kernels fail when the inner dimension is empty.
    signed = dt.int32 if node.dtype == dt.uint32 else dt.int64
    return g.MatMul(*(x.astype(signed) for x in node.present)).astype(node.dtype)


@fallback(dtypes=[dt.int32, dt.int64, dt.uint32, dt.uint64])
def _integer_gemm(g: Graph, node: Node) -> Value:
    a, b, c = node.present[0], node.present[1], node.optional(2)
    if node["transA"] and a.rank > 1:
        a = g.Transpose(a, perm=[*range(a.rank - 2), a.rank - 1, a.rank - 2])
    terms = [(g.MatMul(a, g.Transpose(b) if node["transB"] else b), node["alpha"])]
    if c:
        terms.append((c, node["beta"]))
    if all(float(scale).is_integer() and scale >= 0 for _, scale in terms):
        scaled = [term * int(scale) for term, scale in terms]
    else:
        scaled = [term.astype(dt.float64) * scale for term, scale in terms]
    return sum(scaled[1:], scaled[0]).astype(a.dtype)


@rewrite(on=Providers.CPU)
def _empty_einsum(g: Graph, node: Node) -> Value | None:
    # The kernel divides by an empty operand's length, which kills the process.
    operands = node.present
    if node.input_class.empty is False or any(x.type.rank is None for x in operands):
        return None
    equation = equations.spelt_out(node["equation"], *(x.rank for x in operands))

    def zeros(g: Graph) -> Value:
        def length(letter: str) -> Value:
            given = [
                g.size_of(x, term.index(letter))
                for x, term in zip(operands, equation.terms, strict=True)
                if letter in term
            ]
            return functools.reduce(lambda one, other: g.Where(one.equals(1), other, one), given)

        lengths = [*map(length, equation.result)] or [g.constant([], dt.int64)]
        filled = g.Expand(g.constant(0, node.dtype), g.Concat(*lengths, axis=0))
        return filled.known_as(filled.type._replace(rank=len(equation.result)))

    if node.input_class.empty:
        return zeros(g)
    # Inside a larger graph, the lengths are known only when it runs.
    empty = functools.reduce(g.Or, (g.Size(x).equals(0) for x in operands))
    return g.branch(empty, zeros, lambda g: g.emit(node.knowing(empty=False))[0])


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


@check()
def _letters_agree(node: Node, *inputs: Any) -> None:
    # WebGPU does not compare the lengths.
    cause = _einsum_misfit(node, [x.shape for x in inputs])
    require(not cause, cause)


def _einsum_misfit(node: Node, shapes: Sequence[tuple[int, ...]]) -> str:
    return equations.spelt_out(node["equation"], *map(len, shapes)).misfit(*shapes)


RULES = {
    "Einsum": Rule(
        classify=lambda node, inputs: einsum_class(inputs, node["equation"]),
        rewrites=[_empty_einsum, _integer_einsum, accumulation.long_contraction],
        widening=Widening.MODULAR,
        multiplies=True,
        checks=[_letters_agree],
        shape_misfit=_einsum_misfit,
    ),
    "Gemm": Rule(
        classify=lambda node, inputs: product_class(inputs, node["transA"]),
        rewrites=[accumulation.long_contraction],
        changed_in={29: lambda node: node.present[0].type.rank != 2},
        fallbacks=[_integer_gemm],
        multiplies=True,
    ),
    "GroupedMatMul": Rule(multiplies=True),
    "MatMul": Rule(
        classify=lambda node, inputs: product_class(inputs),
        rewrites=[_unsigned_matmul, accumulation.long_contraction],
        widening=Widening.MODULAR,
        multiplies=True,
        explain=lambda node, inputs: explanations.matrix_product(*(x.shape for x in inputs)),
    ),
}
