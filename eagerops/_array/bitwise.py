"""Elementwise operations on the bits of integers."""

from __future__ import annotations

from eagerops._array.broadcasting import binary, bits, counted, implemented_by, unary
from eagerops._array.words import by_words, shift_by_words
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor
from eagerops._dtypes import DType
from eagerops._typing import TensorLike


@by_words
@binary(bits)
def _bitwise_and(g: Graph, x: Value, y: Value) -> Value:
    return x & y


@implemented_by(_bitwise_and)
def bitwise_and(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 & x2`, for each pair of integers or bools.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.

    Examples:
        >>> eo.bitwise_and([12], 10)
        Tensor([8], dtype=int64)
    """


@by_words
@binary(bits)
def _bitwise_or(g: Graph, x: Value, y: Value) -> Value:
    return x | y


@implemented_by(_bitwise_or)
def bitwise_or(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 | x2`, for each pair of integers or bools.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.

    Examples:
        >>> eo.bitwise_or([12], 10)
        Tensor([14], dtype=int64)
    """


@by_words
@binary(bits)
def _bitwise_xor(g: Graph, x: Value, y: Value) -> Value:
    return x ^ y


@implemented_by(_bitwise_xor)
def bitwise_xor(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 ^ x2`, for each pair of integers or bools.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.

    Examples:
        >>> eo.bitwise_xor([12], 10)
        Tensor([6], dtype=int64)
    """


@unary(bits)
def _bitwise_invert(g: Graph, x: Value) -> Value:
    return ~x


@implemented_by(_bitwise_invert)
def bitwise_invert(x: TensorLike, /) -> Tensor:
    """`~x`: each integer with all of its bits flipped, or each bool negated.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.bitwise_invert([0, 1])
        Tensor([-1, -2], dtype=int64)
        >>> eo.bitwise_invert([False, True])
        Tensor([ True, False], dtype=bool)
    """


def _shiftable(dtype: DType) -> DType:
    return counted(bits(dtype))


@binary(_shiftable)
def _bitwise_left_shift(g: Graph, x: Value, y: Value) -> Value:
    return g.BitShift(x, y, direction="LEFT")


@implemented_by(_bitwise_left_shift)
def bitwise_left_shift(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 << x2`, for each pair of integers.

    Args:
        x1: The integers to shift.
        x2: The numbers of bits, which are broadcast with `x1`.

    Examples:
        >>> eo.bitwise_left_shift(1, [0, 4])
        Tensor([ 1, 16], dtype=int64)
    """


@shift_by_words(bitwise_and)
@binary(_shiftable)
def _bitwise_right_shift(g: Graph, x: Value, y: Value) -> Value:
    return g.BitShift(x, y, direction="RIGHT")


@implemented_by(_bitwise_right_shift)
def bitwise_right_shift(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 >> x2`, for each pair of integers. The sign is kept.

    Args:
        x1: The integers to shift.
        x2: The numbers of bits, which are broadcast with `x1`.

    Examples:
        >>> eo.bitwise_right_shift([16, -16], 2)
        Tensor([ 4, -4], dtype=int64)
    """
