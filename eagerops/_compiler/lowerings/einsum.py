"""Einsum over nothing. This comes before its other mends."""

from __future__ import annotations

import functools
from dataclasses import replace

from eagerops import _dtypes as dt
from eagerops._compiler import equations, variants
from eagerops._compiler.graph import Graph
from eagerops._compiler.lowerings.registry import mends
from eagerops._compiler.node import Node
from eagerops._compiler.value import Value


@mends("Einsum", cpu_only=True)
def _empty_einsum(g: Graph, node: Node) -> Value | None:
    # The kernel divides by an empty operand's length, which kills the process.
    operands = node.present
    if node.variant not in (None, variants.EMPTY) or any(x.type.rank is None for x in operands):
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

    if node.variant:
        return zeros(g)
    # Inside a larger graph, the lengths are known only when it runs.
    empty = functools.reduce(g.Or, (g.Size(x).equals(0) for x in operands))
    return g.branch(empty, zeros, lambda g: g.emit(replace(node, variant=False))[0])
