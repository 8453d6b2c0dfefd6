"""Graphs that turn a position in a stream into random values.

The stream is SplitMix64's: its nth word is a hash of `start + n * step`. Every value takes one
word, so the values do not depend on how they are split into draws. Positions are int64 bit
patterns, since Java and JavaScript have no unsigned tensors to pass.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from eagerops import _dtypes as dt
from eagerops._array.composite import Family, composite, reshaped, scalar
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._dtypes import DType

_STEP = 0x9E3779B97F4A7C15
_MANTISSA_BITS = {dt.float32: 24, dt.float64: 53}


def _shifted(g: Graph, word: Value, places: int) -> Value:
    return g.BitShift(word, places, direction="RIGHT")


def _hashed(g: Graph, word: Value) -> Value:
    for places, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        word = (word ^ _shifted(g, word, places)) * factor
    return word ^ _shifted(g, word, 31)


@composite("random.seed")
def seeded(g: Graph, position: Value, seed: Value) -> Value:
    """Hashed, so that the streams of neighbouring seeds start far apart."""
    start = position.astype(dt.uint64) + scalar(g, seed).astype(dt.uint64) + _STEP
    return _hashed(g, start).astype(dt.int64)


def _drawing(name: str) -> Callable[[Callable[..., Value]], Family]:
    """From values for random words, to a function `(position, shape) -> (values, position)`."""

    def decorate(from_words: Callable[..., Value]) -> Family:
        def build(
            g: Graph, position: Value, shape: Value, *others: Value, rank: int, **settings: DType
        ) -> list[Value]:
            count = g.constant(1)
            for axis in range(rank):
                count = g.Gather(shape, axis) * count if axis else g.Gather(shape, axis)
            start = position.astype(dt.uint64)
            counters = g.index_range(1, count + 1).astype(dt.uint64) * _STEP + start
            words = reshaped(g, _hashed(g, counters), shape).known_as(
                start.type._replace(rank=rank)
            )
            end = start + count.astype(dt.uint64) * _STEP
            return [from_words(g, words, *others, **settings), end.astype(dt.int64)]

        return composite(f"random.{name}")(build)

    return decorate


def _fraction(g: Graph, words: Value, dtype: DType) -> Value:
    """In [0, 1), with every bit of the mantissa random."""
    bits = _MANTISSA_BITS[dtype]
    return _shifted(g, words, 64 - bits).astype(dt.int64).astype(dtype) * 2.0**-bits


def _open_fraction(g: Graph, words: Value) -> Value:
    """In (0, 1), so that it has a logarithm, and that has one too."""
    return (_shifted(g, words, 12).astype(dt.int64).astype(dt.float64) + 0.5) * 2.0**-52


@_drawing("random")
def fractions(g: Graph, words: Value, *, dtype: DType) -> Value:
    return _fraction(g, words, dtype)


@composite("random.fractions_between")
def fractions_between(g: Graph, position: Value, start: Value, stop: Value) -> Value:
    """Values `start` to `stop` of the stream at `position`, as a float64 column."""
    counters = g.Unsqueeze(g.Range(start, stop, 1), [1]).astype(dt.uint64) * _STEP
    return _fraction(g, _hashed(g, counters + position.astype(dt.uint64)), dt.float64)


@_drawing("standard_normal")
def normals(g: Graph, words: Value, *, dtype: DType) -> Value:
    # Box and Muller's method. In float64, so that runtimes agree on the float32 results.
    radius = g.Sqrt(g.Log(_open_fraction(g, words)) * -2)
    turns = _fraction(g, _hashed(g, words + _STEP), dt.float64)
    return (radius * g.Sin(turns * (2 * math.pi))).astype(dtype)


@_drawing("gumbel")
def gumbels(g: Graph, words: Value) -> Value:
    return -g.Log(-g.Log(_open_fraction(g, words)))


@_drawing("integers")
def integers(g: Graph, words: Value, least: Value, greatest: Value, *, dtype: DType) -> Value:
    # The high half of word * (greatest - least + 1). A remainder would favour the low values.
    least = least.astype(dt.uint64)
    reach = greatest.astype(dt.uint64) - least
    low, high = words & 0xFFFFFFFF, _shifted(g, words, 32)
    few, many = (reach & 0xFFFFFFFF) + 1, _shifted(g, reach, 32)
    middle = high * few + _shifted(g, low * few, 32)
    carried = (middle & 0xFFFFFFFF) + low * many
    return (least + high * many + _shifted(g, middle, 32) + _shifted(g, carried, 32)).astype(dtype)
