"""Products in which an operand is a vector, or a stack of them, as the CPU does them quickest."""

from __future__ import annotations

from eagerops import _dtypes as dt
from eagerops._compiler import equations, pieces
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.node import Node
from eagerops._compiler.rules.rule import rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value

_DTYPES = (dt.float32, dt.float64, dt.int32, dt.int64)


def is_matrix_times_vector(node: Node) -> bool:
    a, b = node.present
    return b.type.rank == 1 and (a.type.rank or 0) > 1


def with_a_column(g: Graph, node: Node) -> Value:
    a, b = node.present
    return g.Squeeze(g.emit(node.on(a, g.Unsqueeze(b, [1])))[0], [-1])


@rewrite(dtypes=_DTYPES, on=Providers.CPU, fault=False)
def vector_as_column(g: Graph, node: Node) -> Value | None:
    # Given a vector, the kernel makes a matrix product of each row.
    return with_a_column(g, node) if is_matrix_times_vector(node) else None


def as_long_sum(g: Graph, a: Value, b: Value) -> Value:
    """Rows times a vector, accurately and without a float64 copy."""
    vector = g.Reshape(b, g.size_of(a, -1), allowzero=1).known_as(b.type)  # It may not broadcast.
    cut = pieces.Cut(0, -1, is_huge=True)
    return _sum_of_products(g, a, vector, [a.rank - 1], InputClass(long=True), cut)


def _sum_of_products(
    g: Graph, a: Value, b: Value, axes: list[int], known: InputClass, cut: pieces.Cut | None
) -> Value:
    def total(g: Graph, terms: Value, keepdims: bool) -> Value:
        return g.ReduceSum(terms, axes, keepdims=keepdims, input_class=known, strict=True)

    return pieces.reduced(g, total, lambda g, a, b: a * b, [a, b], axes, False, cut)


@rewrite(dtypes=_DTYPES, on=Providers.CPU, fault=False)
def elementwise_einsum(g: Graph, node: Node) -> Value | None:
    # The kernel makes a matrix product for each element of such a result.
    operands = node.present
    if len(operands) != 2 or any(x.type.rank is None for x in operands):
        return None
    terms, result = equations.spelt_out(node["equation"], *(x.rank for x in operands))
    summed = {*"".join(terms)} - {*result}
    if any(len({*term}) < len(term) for term in terms) or (summed and {*terms[0]} != {*terms[1]}):
        return None
    order = terms[0] if summed else result
    left, right = (_aligned(g, x, term, order) for x, term in zip(operands, terms, strict=True))
    if not summed:
        return left * right
    # Up to this size, Einsum keeps float32 too.
    known = InputClass(long=False, large=False) if node.input_class.large is False else InputClass()
    axes = [at for at, letter in enumerate(order) if letter in summed]
    cut = pieces.Cut(0, -left.rank, is_huge=True) if node.input_class.large else None
    total = _sum_of_products(g, left, right, axes, known, cut)
    return _aligned(g, total, "".join(letter for letter in order if letter in result), result)


def _aligned(g: Graph, x: Value, term: str, order: str) -> Value:
    """With an axis for each letter of `order`."""
    moves = [term.index(letter) for letter in order if letter in term]
    missing = [at for at, letter in enumerate(order) if letter not in term]
    moved = x if moves == sorted(moves) else g.Transpose(x, perm=moves)
    return g.Unsqueeze(moved, missing) if missing else moved
