"""The methods of NumPy's generators that are made from those of `eo.random`."""

from __future__ import annotations

from collections.abc import MutableSequence
from typing import TYPE_CHECKING, Any, NoReturn, SupportsIndex

import numpy as np

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import tensor
from eagerops._array.numpy_api import linalg
from eagerops._array.numpy_api.argument_types import Destination
from eagerops._array.numpy_api.arguments import cast_to, into, positions, refuse_any
from eagerops._array.sizes import shape_from, shapes_fit
from eagerops._array.sizes import size as as_size
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidValueError, LeftOutError
from eagerops._random import generator
from eagerops._random.generator import Seed
from eagerops._typing import Axis, DTypeLike, Operand, ShapeLike, TensorLike

__all__ = ["Generator", "RandomState", "default_rng"]


# A try succeeds in over 95% of cases, so all fail in fewer than one of 10**15.
_GAMMA_TRIES = 12
# The counting distributions take memory in proportion to their parameter.
_MOST_TRIALS = 100_000


def _shape_for(size: Any, *parameters: Any) -> tuple[int, ...]:
    return xp.broadcast_arrays(0, *parameters)[0].shape if size is None else shape_from(size)


def _real(value: Any) -> Tensor:
    return xp.asarray(value, dt.float64)


def _scale(value: Any) -> Tensor:
    refuse_any((scale := _real(value)) < 0, "scale cannot be negative")
    return scale


def _bounded(trials: Any) -> int:
    if not shapes_fit(lambda n: 0 <= n <= _MOST_TRIALS, count := as_size(trials)):
        raise InvalidValueError(f"this needs from 0 to {_MOST_TRIALS} trials, not {count}")
    return count


class Generator(generator.Generator):
    """`eo.random.Generator`, with more of NumPy's methods. Make one with `default_rng`.

    The distributions are NumPy's, and the numbers are not. Parameters may be tensors, which
    broadcast together. Floats are drawn as float64 and counts as int64.
    """

    if not TYPE_CHECKING:  # A type checker would take any misspelt name for a method.

        def __getattr__(self, name: str) -> NoReturn:
            if hasattr(np.random.Generator, name) and not name.startswith("_"):
                raise LeftOutError(f"Generator.{name}")
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def shuffle(self, x: Destination | MutableSequence[Any], axis: Axis = 0) -> None:
        """Put a tensor's slices, or a list's items, in a random order, in place.

        Args:
            x: The tensor or list to change.
            axis: The axis of a tensor to shuffle along.

        Examples:
            >>> x = np.arange(5)
            >>> np.random.default_rng(0).shuffle(x)
            >>> x.tolist()
            [2, 0, 3, 1, 4]
        """
        if isinstance(x, Tensor | np.ndarray):
            x[...] = self.permutation(x, axis)
        else:
            x[:] = [x[at] for at in self.permutation(len(x)).tolist()]

    def permuted(
        self, x: TensorLike, *, axis: Axis | None = None, out: Destination | None = None
    ) -> Tensor:
        """A copy in which each vector along an axis has a random order of its own.

        Args:
            x: The tensor.
            axis: The axis to shuffle along. None shuffles all the elements together.
            out: A tensor to assign the result to, which is then returned.

        Examples:
            >>> np.random.default_rng(1).permuted([[1, 2, 3], [1, 2, 3]], axis=1).tolist()
            [[3, 1, 2], [2, 3, 1]]
        """
        x = tensor(x)
        if axis is None:
            return into(out, self.permutation(xp.ravel(x)).reshape(x.shape))
        return into(
            out, xp.take_along_axis(x, xp.argsort(self.random(x.shape), axis).to(x.device), axis)
        )

    def standard_exponential(
        self, size: ShapeLike | None = None, dtype: DTypeLike = dt.float64
    ) -> Tensor:
        """Draw from the exponential distribution with mean 1.

        Args:
            size: The shape of the result. None gives a 0-d tensor.
            dtype: float32 or float64.
        """
        return -xp.log1p(-self.random(size, dtype))

    def exponential(self, scale: Operand = 1.0, size: ShapeLike | None = None) -> Tensor:
        """Draw from an exponential distribution.

        Args:
            scale: The mean. For a rate, pass `1 / rate`.
            size: The shape of the result. None is that of the parameters, or a 0-d tensor if they
                are numbers.

        Examples:
            >>> np.random.default_rng(0).exponential(5.0, 10_000).mean().round().item()
            5.0
        """
        return _scale(scale) * self.standard_exponential(_shape_for(size, scale))

    def laplace(
        self, loc: Operand = 0.0, scale: Operand = 1.0, size: ShapeLike | None = None
    ) -> Tensor:
        """Draw from Laplace's distribution, which falls off exponentially on both sides.

        Args:
            loc: The mean.
            scale: The mean distance from `loc`.
            size: The shape of the result. None is that of the parameters, or a 0-d tensor if they
                are numbers.
        """
        shape = _shape_for(size, loc, scale)
        return _real(loc) + self.exponential(scale, shape) - self.exponential(scale, shape)

    def logistic(
        self, loc: Operand = 0.0, scale: Operand = 1.0, size: ShapeLike | None = None
    ) -> Tensor:
        """Draw from the logistic distribution, whose cumulative distribution is a sigmoid.

        Args:
            loc: The mean.
            scale: The spread, which cannot be negative.
            size: The shape of the result. None is that of the parameters, or a 0-d tensor if they
                are numbers.
        """
        shape = _shape_for(size, loc, scale)
        return self.gumbel(loc, scale, shape) - self.gumbel(0.0, scale, shape)

    def lognormal(
        self, mean: Operand = 0.0, sigma: Operand = 1.0, size: ShapeLike | None = None
    ) -> Tensor:
        """Draw values whose logarithm is normal.

        Args:
            mean: The mean of the logarithm.
            sigma: The standard deviation of the logarithm.
            size: The shape of the result. None is that of the parameters, or a 0-d tensor if they
                are numbers.
        """
        return xp.exp(self.normal(mean, sigma, size))

    def multivariate_normal(
        self, mean: Operand, cov: Operand, size: ShapeLike | None = None
    ) -> Tensor:
        """Draw normal vectors, which lie along the last axis of the result.

        Args:
            mean: The mean vector.
            cov: The covariance matrix. It may be singular. One that is not positive semidefinite is
                an error, where NumPy warns.
            size: The shape of the axes before the last. None draws one vector.

        Examples:
            >>> np.random.default_rng(0).multivariate_normal([0, 5], np.eye(2), size=3).shape
            (3, 2)
        """
        centre, (variances, axes) = _real(mean), linalg.eigh(_real(cov))
        refuse_any(variances < -1e-8 * xp.max(abs(variances)), "cov must be positive semidefinite")
        standard = self.standard_normal((*_shape_for(size), *centre.shape))
        return centre + standard * xp.sqrt(xp.maximum(variances, 0)) @ axes.T

    def geometric(self, p: Operand, size: ShapeLike | None = None) -> Tensor:
        """Draw the number of trials up to and including the first success.

        Args:
            p: The probability that a trial succeeds.
            size: The shape of the result. None is that of the parameters, or a 0-d tensor if they
                are numbers.
        """
        chance = _real(p)
        refuse_any(~((chance > 0) & (chance <= 1)), "p must be above 0 and at most 1")
        trials = self.standard_exponential(_shape_for(size, p)) / -xp.log1p(-chance)
        return cast_to(xp.floor(trials), dt.int64) + 1

    def standard_gamma(
        self, shape: Operand, size: ShapeLike | None = None, dtype: DTypeLike = dt.float64
    ) -> Tensor:
        """Draw from the gamma distribution with scale 1, by Marsaglia and Tsang's method.

        Args:
            shape: The distribution's shape parameter, which is also its mean.
            size: The shape of the result. None is that of the parameters, or a 0-d tensor if they
                are numbers.
            dtype: float32 or float64.
        """
        alpha, lengths = _real(shape), _shape_for(size, shape)
        refuse_any(~(alpha >= 0), "the shape parameter cannot be negative")
        d = alpha + 2 / 3  # For alpha + 1, since the method needs at least 1.
        x = self.standard_normal((_GAMMA_TRIES, *lengths))
        v = (1 + x / xp.sqrt(9 * d)) ** 3
        accepted = -self.standard_exponential(x.shape) < x * x / 2 + d * (1 - v + xp.log(v))
        drawn = d * xp.take_along_axis(v, xp.argmax(accepted, 0, keepdims=True), 0)[0]
        return cast_to(drawn * self.random(lengths) ** (1 / alpha), dtype)

    def gamma(self, shape: Operand, scale: Operand = 1.0, size: ShapeLike | None = None) -> Tensor:
        """Draw from a gamma distribution, whose mean is `shape * scale`.

        Args:
            shape: The distribution's shape parameter, which cannot be negative.
            scale: The factor that stretches the distribution.
            size: The shape of the result. None is that of the parameters, or a 0-d tensor if they
                are numbers.

        Examples:
            >>> np.random.default_rng(0).gamma(2.0, 3.0, 10_000).mean().round().item()
            6.0
        """
        return _scale(scale) * self.standard_gamma(shape, _shape_for(size, shape, scale))

    def chisquare(self, df: Operand, size: ShapeLike | None = None) -> Tensor:
        """Draw from the chi-squared distribution, that of a sum of `df` squared standard normals.

        Args:
            df: The degrees of freedom.
            size: The shape of the result. None is that of the parameters, or a 0-d tensor if they
                are numbers.
        """
        refuse_any(_real(df) <= 0, "df must be above 0")
        return self.gamma(_real(df) / 2, 2.0, size)

    def standard_t(self, df: Operand, size: ShapeLike | None = None) -> Tensor:
        """Draw from Student's t distribution.

        Args:
            df: The degrees of freedom.
            size: The shape of the result. None is that of the parameters, or a 0-d tensor if they
                are numbers.
        """
        return self.standard_normal(_shape_for(size, df)) / xp.sqrt(
            self.chisquare(df, size) / _real(df)
        )

    def beta(self, a: Operand, b: Operand, size: ShapeLike | None = None) -> Tensor:
        """Draw from the beta distribution on [0, 1], whose mean is `a / (a + b)`.

        Args:
            a: The first shape parameter, above 0.
            b: The second shape parameter, above 0.
            size: The shape of the result. None is that of the parameters, or a 0-d tensor if they
                are numbers.
        """
        shares = self.dirichlet(xp.stack(xp.broadcast_arrays(_real(a), _real(b)), -1), size)
        return xp.take(shares, 0, -1)

    def dirichlet(self, alpha: Operand, size: ShapeLike | None = None) -> Tensor:
        """Draw vectors of shares that add up to 1, which lie along the last axis of the result.

        Args:
            alpha: The concentration of each share, above 0.
            size: The shape of the axes before the last. None draws one vector.

        Examples:
            >>> np.random.default_rng(0).dirichlet([1, 2, 3]).sum().round(6).item()
            1.0
        """
        alpha = _real(alpha)
        refuse_any(~(alpha > 0), "the parameters must be above 0")
        shape = alpha.shape if size is None else (*shape_from(size), alpha.shape[-1])
        # In logarithms, since for small parameters every gamma may be rounded to 0.
        return xp.softmax(
            xp.log(self.standard_gamma(alpha + 1, shape)) - self.standard_exponential(shape) / alpha
        )

    def binomial(self, n: Operand, p: Operand, size: ShapeLike | None = None) -> Tensor:
        """Draw the number of successes in `n` trials.

        Args:
            n: The number of trials. Unlike in NumPy, memory grows with it, and it is at most
                100,000.
            p: The probability that a trial succeeds.
            size: The shape of the result. None is that of the parameters, or a 0-d tensor if they
                are numbers.

        Examples:
            >>> np.random.default_rng(0).binomial(10, [0.0, 0.5, 1.0]).tolist()
            [0, 5, 10]
        """
        trials, chance = tensor(n), _real(p)
        refuse_any(
            (trials < 0) | ~((chance >= 0) & (chance <= 1)),
            "n cannot be negative, and p is from 0 to 1",
        )
        draws = self.random((*_shape_for(size, n, p), _bounded(xp.max(trials))))
        return xp.count_nonzero(
            (draws < chance[..., None]) & (positions(draws, -1) < trials[..., None]), -1
        )

    def poisson(self, lam: Operand = 1.0, size: ShapeLike | None = None) -> Tensor:
        """Draw from Poisson's distribution, that of the number of arrivals in a stretch of time.

        Args:
            lam: The mean. Unlike in NumPy, memory grows with it, and it is at most about 97,000.
            size: The shape of the result. None is that of the parameters, or a 0-d tensor if they
                are numbers.
        """
        rate = _real(lam)
        refuse_any(~(rate >= 0), "lam cannot be negative")
        most = cast_to(xp.max(rate + 9 * xp.sqrt(rate) + 20), dt.int64)
        gaps = self.standard_exponential((*_shape_for(size, lam), _bounded(most)))
        return xp.count_nonzero(xp.cumsum(gaps, -1) < rate[..., None], -1)

    def multinomial(
        self, n: SupportsIndex, pvals: Operand, size: ShapeLike | None = None
    ) -> Tensor:
        """Draw how often each outcome comes up in `n` trials, along the last axis of the result.

        Args:
            n: The number of trials. Unlike in NumPy, it is a single number, and at most 100,000.
            pvals: The probability of each outcome. The last one gets what the others leave.
            size: The shape of the axes before the last. None draws one vector.

        Examples:
            >>> np.random.default_rng(0).multinomial(10, [0.5, 0.0, 0.5]).tolist()
            [4, 0, 6]
        """
        chances = _real(pvals)
        shape = chances.shape[:-1] if size is None else shape_from(size)
        bounds = xp.cumsum(chances[..., None, :-1], -1)
        refuse_any(~(chances >= 0), "probabilities cannot be negative or NaN")
        refuse_any(bounds > 1 + 1e-6, "the probabilities add up to more than 1")
        outcomes = xp.count_nonzero(
            self.random((*shape, _bounded(n), 1)) >= bounds, -1, keepdims=True
        )
        return xp.count_nonzero(outcomes == xp.arange(chances.shape[-1], device=chances.device), -2)


class RandomState(Generator):
    """A generator that also has the methods of NumPy's older one.

    The functions of this module, such as `np.random.rand`, are the methods of one shared instance.
    """

    def seed(self, seed: Seed | None = None) -> None:
        """Start the stream again from a seed.

        Args:
            seed: An integer from 0 up, a list of them, or an integer tensor with one element. None
                gives fresh numbers.

        Examples:
            >>> np.random.seed(3)
            >>> first = np.random.rand()
            >>> np.random.seed(3)
            >>> bool(np.random.rand() == first)
            True
        """
        self._about_to_use()
        self._restore(None, Generator(seed)._state())

    def rand(self, *args: SupportsIndex) -> Tensor:
        """Draw uniformly from [0, 1).

        Args:
            *args: The length of each axis of the result.

        Examples:
            >>> np.random.rand(2, 3).shape
            (2, 3)
        """
        return self.random(args)

    def randn(self, *args: SupportsIndex) -> Tensor:
        """Draw from the normal distribution with mean 0 and standard deviation 1.

        Args:
            *args: The length of each axis of the result.
        """
        return self.standard_normal(args)

    def randint(
        self,
        low: Operand,
        high: Operand | None = None,
        size: ShapeLike | None = None,
        dtype: DTypeLike = int,
    ) -> Tensor:
        """Draw integers uniformly from [low, high).

        Args:
            low: The least value. Without `high`, this is the upper bound and the least value is 0.
            high: The bound that values stay below.
            size: The shape of the result. None is that of the parameters, or a 0-d tensor if they
                are numbers.
            dtype: An integer dtype that holds the bounds, or bool.
        """
        return self.integers(low, high, size, dtype)

    def random_sample(self, size: ShapeLike | None = None) -> Tensor:
        """Draw uniformly from [0, 1).

        Args:
            size: The shape of the result. None gives a 0-d tensor.
        """
        return self.random(size)


def default_rng(seed: Seed | Generator | None = None) -> Generator:
    """A generator for a seed. It gives the numbers of `eo.random`, and not NumPy's.

    Args:
        seed: An integer from 0 up, a list of them, or an integer tensor with one element. None
            gives fresh numbers, and a generator is returned as it is.

    Examples:
        >>> np.random.default_rng(0).integers(10, size=4).tolist()
        [6, 7, 3, 6]
    """
    return seed if isinstance(seed, generator.Generator) else Generator(seed)
