"""`Generator`, with the methods of NumPy's."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops import ops
from eagerops._array import sizes
from eagerops._array.composite import Family, axis_in
from eagerops._array.numpy_api.arguments import refuse_any
from eagerops._core import placement
from eagerops._core.stateful import Stateful
from eagerops._core.symbolic import has_symbols, tensor_from
from eagerops._core.tensor import Tensor, describe
from eagerops._dtypes import DType
from eagerops._errors import InvalidTypeError, InvalidValueError
from eagerops._random import bits
from eagerops._runtime.device import CPU
from eagerops._typing import Axis, DTypeLike, Operand, ShapeLike, TensorLike

Seed: TypeAlias = SupportsIndex | Sequence[SupportsIndex]


class Generator(Stateful):
    """A stream of random numbers. Make one with `default_rng`.

    The methods draw from the same distributions as NumPy's, but give other numbers, and a 0-d
    tensor in place of a scalar. Values are computed on the host, to be the same everywhere, and
    then go to the arguments' device or the default one.

    Threads may share a generator. The stream is SplitMix64, which is not for cryptography.

    Args:
        seed: An integer from 0 up, a list of them, or an integer tensor with one element, which may
            be an input of a fused or exported function. None gives fresh numbers.
    """

    def __init__(self, seed: Seed | None = None) -> None:
        position = sizes.integers(0, CPU)
        for word in _words_of(seed):
            position = bits.seeded(position, word)
        self._position = position
        self._created()

    def random(self, size: ShapeLike | None = None, dtype: DTypeLike = dt.float64) -> Tensor:
        """Draw uniformly from [0, 1).

        Args:
            size: The shape of the result. None gives a 0-d tensor.
            dtype: float32 or float64.

        Examples:
            >>> eo.random.default_rng(0).random(3, eo.float32).round(2)
            Tensor([0.65, 0.7 , 0.39], dtype=float32)
        """
        return _placed(self._draw(bits.fractions, _shape(size), dtype=_float_dtype(dtype)))

    def standard_normal(
        self, size: ShapeLike | None = None, dtype: DTypeLike = dt.float64
    ) -> Tensor:
        """Draw from the normal distribution with mean 0 and standard deviation 1.

        Args:
            size: The shape of the result. None gives a 0-d tensor.
            dtype: float32 or float64.

        Examples:
            >>> noise = eo.random.default_rng(0).standard_normal((2, 3), eo.float32)
            >>> noise.shape, noise.dtype
            ((2, 3), dtype('float32'))
        """
        return _placed(self._draw(bits.normals, _shape(size), dtype=_float_dtype(dtype)))

    def uniform(
        self, low: Operand = 0.0, high: Operand = 1.0, size: ShapeLike | None = None
    ) -> Tensor:
        """Draw float64 values uniformly from [low, high).

        Args:
            low: The least value. It broadcasts against `high`.
            high: The bound that values stay below.
            size: The shape of the result. None is that of the parameters, or a 0-d tensor if they
                are numbers.

        Examples:
            >>> eo.random.default_rng(0).uniform([0, 100], [1, 200]).round(2)
            Tensor([  0.65, 170.12], dtype=float64)
        """
        start, end = (_on_host(x, dt.float64) for x in (low, high))
        fractions = self._draw(bits.fractions, _shape(size, start, end), dtype=dt.float64)
        return _placed(start + (end - start) * fractions, low, high)

    def normal(
        self, loc: Operand = 0.0, scale: Operand = 1.0, size: ShapeLike | None = None
    ) -> Tensor:
        """Draw float64 values from a normal distribution.

        Args:
            loc: The mean. It broadcasts against `scale`.
            scale: The standard deviation, which cannot be negative.
            size: The shape of the result. None is that of the parameters, or a 0-d tensor if they
                are numbers.

        Examples:
            >>> eo.random.default_rng(0).normal(10, 0.1, size=3).round(2)
            Tensor([10.07, 10.08, 10.04], dtype=float64)
        """
        return self._scaled(bits.normals, loc, scale, size, dtype=dt.float64)

    def gumbel(
        self, loc: Operand = 0.0, scale: Operand = 1.0, size: ShapeLike | None = None
    ) -> Tensor:
        """Draw float64 values from Gumbel's distribution.

        The `argmax` of logits plus this noise is a sample of their softmax.

        Args:
            loc: The mode. It broadcasts against `scale`.
            scale: The spread, which cannot be negative.
            size: The shape of the result. None is that of the parameters, or a 0-d tensor if they
                are numbers.

        Examples:
            >>> logits = eo.asarray([0.0, 20.0, 0.0])
            >>> (logits + eo.random.default_rng(0).gumbel(size=3)).argmax().item()
            1
        """
        return self._scaled(bits.gumbels, loc, scale, size)

    def integers(
        self,
        low: Operand,
        high: Operand | None = None,
        size: ShapeLike | None = None,
        dtype: DTypeLike = dt.int64,
        endpoint: bool = False,
    ) -> Tensor:
        """Draw integers uniformly from [low, high).

        Args:
            low: The least value. Without `high`, this is the upper bound and the least value is 0.
            high: The upper bound.
            size: The shape of the result. None is that of the parameters, or a 0-d tensor if they
                are numbers.
            dtype: An integer dtype that holds the bounds, or bool.
            endpoint: Whether the upper bound can be drawn too.

        Examples:
            >>> eo.random.default_rng(0).integers(1, 6, size=5, endpoint=True).tolist()
            [4, 5, 3, 4, 5]
        """
        return _placed(self._integers(low, high, size, dt.as_dtype(dtype), endpoint), low, high)

    def permutation(self, x: TensorLike, axis: Axis = 0) -> Tensor:
        """A copy of a tensor with its slices in a random order.

        Args:
            x: The tensor, or a count, which stands for the numbers below it.
            axis: The axis to shuffle along.

        Examples:
            >>> eo.random.default_rng(0).permutation(5).tolist()
            [2, 0, 3, 1, 4]
        """
        items, count = _population(x, axis)
        order = xp.argsort(self._draw(bits.fractions, (count,), dtype=dt.float64))
        return _chosen(items, order, axis)

    def choice(
        self,
        a: TensorLike,
        size: ShapeLike | None = None,
        replace: bool = True,
        p: Operand | None = None,
        axis: Axis = 0,
        shuffle: bool = True,
    ) -> Tensor:
        """Draw items from a tensor.

        Args:
            a: The items, or a count, which stands for the numbers below it.
            size: The shape of the sample. None draws one item.
            replace: Whether an item can be drawn more than once.
            p: Each item's probability. They must add up to 1. None makes all equally likely.
            axis: The axis of `a` that the items lie along.
            shuffle: Has no effect, since the sample is always in a random order.

        Examples:
            >>> eo.random.default_rng(0).choice([10, 20, 30], 4, p=[0.5, 0, 0.5]).tolist()
            [30, 30, 10, 30]
        """
        (items, count), shape = _population(a, axis), _shape(size)
        wanted = math.prod(shape)
        if not sizes.shapes_hold(lambda n, k: k <= n or (replace and n), count, wanted):
            raise InvalidValueError(f"cannot choose {wanted} of {count} items")
        weights = None if p is None else _probabilities(p, count, 0 if replace else wanted)
        if not replace:  # The greatest of these keys are a sample without replacement.
            keys = self._draw(bits.gumbels, (count,))
            keys = keys if weights is None else keys + xp.log(weights)
            places = xp.reshape(xp.topk(keys, wanted).indices, shape)
        elif weights is None:
            places = self._draw(bits.integers, shape, *_bounds(0, count - 1), dtype=dt.int64)
        else:
            running = xp.cumsum(weights)
            targets = self._draw(bits.fractions, shape, dtype=dt.float64)
            places = xp.searchsorted(running / running[-1], targets, side="right")
        return _chosen(items, places, axis, p)

    def __repr__(self) -> str:
        return "Generator(SplitMix64)"

    def _state(self) -> Tensor:
        return self._position

    def _restore(self, facts: None, state: Tensor) -> None:
        self._position = state

    def _draw(
        self, function: Family, shape: tuple[int, ...], *others: Tensor, **settings: DType
    ) -> Tensor:
        lengths = sizes.integers(shape, CPU)
        with self._in_use(lengths, *others):
            values, self._position = function.several(
                self._position, lengths, *others, rank=len(shape), **settings
            )
        return values

    def _scaled(
        self, function: Family, loc: Any, scale: Any, size: Any, **settings: DType
    ) -> Tensor:
        centre, spread = (_on_host(x, dt.float64) for x in (loc, scale))
        refuse_any(spread < 0, "scale cannot be negative")
        standard = self._draw(function, _shape(size, centre, spread), **settings)
        return _placed(centre + spread * standard, loc, scale)

    def _integers(self, low: Any, high: Any, size: Any, dtype: DType, endpoint: bool) -> Tensor:
        if dtype not in dt.INTEGERS and dtype != dt.bool_:
            raise InvalidTypeError(f"integers cannot be {dt.name_of(dtype)}")
        low, high = (0, low) if high is None else (low, high)
        high = high if isinstance(high, int) else _on_host(high)
        least, greatest = _bounds(low, high if endpoint else high - 1)
        if {least.dtype, greatest.dtype} - dt.INTEGERS:
            raise InvalidTypeError("low and high must be integers")
        lowest, highest = (0, 1) if dtype == dt.bool_ else dt.limits(dtype)
        refuse_any(least > greatest, "high must be above low")
        refuse_any((least < lowest) | (greatest > highest), f"the bounds do not fit in {dtype}")
        return self._draw(
            bits.integers, _shape(size, least, greatest), least, greatest, dtype=dtype
        )


def default_rng(seed: Seed | Generator | None = None) -> Generator:
    """A generator for a seed.

    One seed gives the same numbers eagerly, fused, exported and on any device. They are not the
    numbers that NumPy gives for it.

    Args:
        seed: An integer from 0 up, a list of them, or an integer tensor with one element, which may
            be an input of a fused or exported function. None gives fresh numbers, and a generator
            is returned as it is.

    Examples:
        >>> first, second = eo.random.default_rng(7), eo.random.default_rng(7)
        >>> first.random(4).tolist() == second.random(4).tolist()
        True
    """
    return seed if isinstance(seed, Generator) else Generator(seed)


def _words_of(seed: Any) -> list[Tensor]:
    if seed is None:  # An op, so that a fused or exported function is fresh in every call too.
        fractions = ops.RandomUniform(shape=[3], dtype=dt.float64, device=CPU)
        return [(fractions[at] * 2.0**53).astype(dt.int64) for at in range(3)]
    if isinstance(seed, list | tuple):
        return [word for each in seed for word in _words_of(each)]
    if isinstance(seed, int | np.integer) and not has_symbols(seed):
        if (whole := int(seed)) < 0:
            raise InvalidValueError(f"a seed cannot be negative, as {whole} is")
        places = range(0, whole.bit_length() or 1, 64)
        return [tensor_from((whole >> at) % 2**64, dt.uint64, CPU) for at in places]
    word = _on_host(seed)
    if word.dtype not in dt.INTEGERS or not sizes.shapes_fit(lambda x: set(x) <= {1}, word):
        raise InvalidTypeError(f"a seed is one integer, not {describe(word)}")
    return [word]


def _on_host(value: Any, dtype: DType | None = None) -> Tensor:
    return xp.asarray(xp.asarray(value, device=CPU), dtype)


def _placed(values: Tensor, *arguments: Any) -> Tensor:
    return values.to(placement.common_device(arguments))


def _bounds(least: Any, greatest: Any) -> tuple[Tensor, Tensor]:
    return _on_host(least), _on_host(greatest)


def _float_dtype(dtype: Any) -> DType:
    if (wanted := dt.as_dtype(dtype)) not in (dt.float32, dt.float64):
        raise InvalidTypeError(f"dtype is float32 or float64, not {dt.name_of(wanted)}")
    return wanted


def _shape(size: Any, *parameters: Tensor) -> tuple[int, ...]:
    arrays = [x for x in parameters if x.ndim]
    if size is None:
        return xp.broadcast_arrays(*arrays)[0].shape if arrays else ()
    shape = sizes.shape_from(size)
    for x in arrays:
        xp.broadcast_to(x, shape)  # It refuses parameters that would make the result larger.
    return shape


def _population(given: Any, axis: Axis) -> tuple[Tensor | None, int]:
    """The items, or None for the numbers below a count, and the count."""
    if not isinstance(given, int | np.integer) and (items := xp.asarray(given)).ndim:
        return items, items.shape[axis_in(axis, items.ndim)]
    return None, sizes.shape_from(given)[0]


def _chosen(items: Tensor | None, places: Tensor, axis: Axis, *arguments: Any) -> Tensor:
    if items is None:
        return _placed(places, *arguments)
    return xp.take(items, placement.moved(places, items.device), axis)


def _probabilities(p: Any, count: int, least_positive: int) -> Tensor:
    given = _on_host(p)
    if not sizes.shapes_hold(lambda shape, n: shape == (n,), given, count):
        raise InvalidValueError(f"p must have one entry for each of {count} items")
    weights = given.astype(dt.float64)
    slack = math.sqrt(xp.finfo(given.dtype if given.dtype in dt.FLOATS else dt.float64).eps)
    refuse_any(~(weights >= 0), "probabilities cannot be negative or NaN")
    refuse_any(abs(weights.sum() - 1) > slack, "the probabilities do not add up to 1")
    refuse_any((weights > 0).sum() < least_positive, "too few of the probabilities are above 0")
    return weights
