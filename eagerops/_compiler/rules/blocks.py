"""What the faster graphs for large reductions share: when to use them, and their layout."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.value import Value
from eagerops._runtime.pool import LARGE

# The sum of this many 16-bit integers is exact in float32.
LONGEST_BLOCK = 256
_BLOCK_LENGTHS = np.arange(LONGEST_BLOCK, 31, -1, dtype=np.int64)


def may_be_large(node: Node) -> bool:
    """A rewrite's own node counts only if it says so, since a branch for each would add up."""
    x, large = node.present[0], node.input_class.large
    return bool(x.type.rank) and not x.on_host and (node.strict if large is None else large)


def if_large(
    g: Graph, node: Node, build: Callable[[Graph], Value], narrow: Value | None = None
) -> Value:
    """`build` may rely on an input that is not empty.

    If it reads `narrow`, which the input was widened from, only a small input is widened.
    """
    if node.input_class.large:
        return build(g)
    x, *others = node.inputs
    assert x is not None
    source = narrow or x

    def small(g: Graph) -> Value:
        return g.emit(node.on(source.astype(x.dtype), *others).knowing(large=False))[0]

    return g.branch(g.Size(source) < LARGE, small, build)


@dataclass(frozen=True)
class Span:
    """Neighbouring axes that are reduced, from `start` up to `stop`."""

    # Only its shape is used.
    x: Value
    start: int
    stop: int
    keepdims: bool

    @classmethod
    def of(cls, x: Value, axes: Sequence[int], keepdims: int) -> Span | None:
        """`axes` rise, and count from the front."""
        if not axes or axes[-1] - axes[0] >= len(axes):
            return None
        return cls(x.widened_from or x, axes[0], axes[-1] + 1, bool(keepdims))

    @property
    def is_last(self) -> bool:
        return self.stop == self.x.rank

    def count(self, g: Graph) -> Value:
        return self._product(g, self.start, self.stop)

    def merged(self, g: Graph, x: Value) -> Value:
        """`x` with the span as axis 1 of three, or of two if no axis follows it."""
        inner = [] if self.is_last else [self._product(g, self.stop, self.x.rank)]
        return shaped(g, x, [-1], self.count(g), *inner)

    def result(self, g: Graph, y: Value) -> Value:
        """The reduction of `merged`, in the shape that the node gives."""
        kept = [1] * (self.stop - self.start) * self.keepdims
        before = [g.Shape(self.x, end=self.start)] if self.start else []
        after = [] if self.is_last else [g.Shape(self.x, start=self.stop)]
        shape = g.Concat(*before, g.constant(kept, dt.int64), *after, axis=0)
        rank = self.x.rank - (self.stop - self.start) + len(kept)
        return g.Reshape(y, shape).known_as(y.type._replace(rank=rank))

    def _product(self, g: Graph, start: int, stop: int) -> Value:
        total = g.size_of(self.x, start)
        for axis in range(start + 1, stop):
            total = total * g.size_of(self.x, axis)
        return total


def shaped(g: Graph, x: Value, *lengths: Value | list[int]) -> Value:
    """Each of `lengths` is a vector of one element."""
    return g.Reshape(x, g.Concat(*lengths, axis=0)).known_as(x.type._replace(rank=len(lengths)))


def in_blocks(g: Graph, x: Value, fill: float, use: Callable[[Graph, Value], Value]) -> Value:
    """`use` of a merged `x`, whose axis 1 is split into a number of blocks and their length."""
    count = g.size_of(x, 1)
    # A length that divides the axis saves the copy that padding makes.
    length = g.Gather(_BLOCK_LENGTHS, g.ArgMin(g.Mod(count, _BLOCK_LENGTHS)))
    missing = g.Mod(-count, length)

    def split(g: Graph, whole: Value) -> Value:
        inner = [g.size_of(x, 2)] if x.rank == 3 else []
        return use(g, shaped(g, whole, g.size_of(x, 0), [-1], length, *inner))

    def padded(g: Graph) -> Value:
        widths = g.Concat([0], missing, axis=0)
        return split(g, g.Pad(x, widths, g.constant(fill, x.dtype), [1]).known_as(x.type))

    return g.branch(missing.equals(0), lambda g: split(g, x), padded)
