"""`Generator`, with the methods of NumPy's."""

from __future__ import annotations

import math
from typing import Any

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


class Generator(Stateful):
    """A stream of random numbers. Make one with `default_rng`.

    The methods mean what NumPy's do, but give other numbers. Values are computed on the host, to
    be the same everywhere, and then go to the arguments' device or the default one.
    """

    def __init__(self, seed: Any = None) -> None:
        position = sizes.integers(0, CPU)
        for word in _words_of(seed):
            position = bits.seeded(position, word)
        self._position = position
        self._created()

    def random(self, size: Any = None, dtype: Any = dt.float64) -> Tensor:
        """Uniform in [0, 1), as float32 or float64."""
        return _placed(self._draw(bits.fractions, _shape(size), dtype=_float_dtype(dtype)))

    def standard_normal(self, size: Any = None, dtype: Any = dt.float64) -> Tensor:
        """Normal with mean 0 and standard deviation 1, as float32 or float64."""
        return _placed(self._draw(bits.normals, _shape(size), dtype=_float_dtype(dtype)))

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Tensor:
        """Uniform in [low, high), as float64."""
        start, end = (_on_host(x, dt.float64) for x in (low, high))
        fractions = self._draw(bits.fractions, _shape(size, start, end), dtype=dt.float64)
        return _placed(start + (end - start) * fractions, low, high)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Tensor:
        """Normal with mean `loc` and standard deviation `scale`, as float64."""
        return self._scaled(bits.normals, loc, scale, size, dtype=dt.float64)

    def gumbel(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Tensor:
        """Gumbel's distribution, as float64. `argmax(logits + gumbel)` samples their softmax."""
        return self._scaled(bits.gumbels, loc, scale, size)

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Any = None,
        dtype: Any = dt.int64,
        endpoint: bool = False,
    ) -> Tensor:
        """Uniform in [low, high), or in [0, low). With `endpoint`, `high` is included."""
        return _placed(self._integers(low, high, size, dt.as_dtype(dtype), endpoint), low, high)

    def permutation(self, x: Any, axis: int = 0) -> Tensor:
        """`x` shuffled along an axis, or the numbers below `x` in a random order."""
        items, count = _population(x, axis)
        order = xp.argsort(self._draw(bits.fractions, (count,), dtype=dt.float64))
        return _chosen(items, order, axis)

    def choice(
        self,
        a: Any,
        size: Any = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Tensor:
        """A sample of `a` along an axis, or of the numbers below `a`, with the probabilities `p`.

        The sample is in a random order, whatever `shuffle` allows.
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


def default_rng(seed: Any = None) -> Generator:
    """A generator for a seed: an integer, a list of them, or a tensor of one. None is fresh.

    A tensor may be an input of a fused or exported function.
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


def _population(given: Any, axis: int) -> tuple[Tensor | None, int]:
    """The items, or None for the numbers below a count, and the count."""
    if not isinstance(given, int | np.integer) and (items := xp.asarray(given)).ndim:
        return items, items.shape[axis_in(axis, items.ndim)]
    return None, sizes.shape_from(given)[0]


def _chosen(items: Tensor | None, places: Tensor, axis: int, *arguments: Any) -> Tensor:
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
