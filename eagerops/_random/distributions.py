"""The methods of NumPy's generators that are made from those of `eo.random`."""

from __future__ import annotations

from typing import Any, NoReturn

import numpy as np

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import tensor
from eagerops._array.numpy_api import linalg
from eagerops._array.numpy_api.arguments import cast_to, into, positions, refuse_any
from eagerops._array.sizes import shape_from, shapes_fit
from eagerops._array.sizes import size as as_size
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidValueError, LeftOutError
from eagerops._random import generator

__all__ = ["Generator", "RandomState", "default_rng"]


# A try succeeds in over 95% of cases, so all fail in fewer than one of 10**15.
_GAMMA_TRIES = 12
# The counting distributions take memory in proportion to their parameter.
_MOST_TRIALS = 100_000


def _shape_for(size: Any, *parameters: Any) -> tuple[int, ...]:
    return xp.broadcast_arrays(0, *parameters)[0].shape if size is None else shape_from(size)


def _real(value: Any) -> Tensor:
    return xp.asarray(value, dt.float64)


def _bounded(trials: Any) -> int:
    if not shapes_fit(lambda n: 0 <= n <= _MOST_TRIALS, count := as_size(trials)):
        raise InvalidValueError(f"this needs from 0 to {_MOST_TRIALS} trials, not {count}")
    return count


class Generator(generator.Generator):
    """`eo.random.Generator`, with more of NumPy's methods."""

    def __getattr__(self, name: str) -> NoReturn:
        if hasattr(np.random.Generator, name) and not name.startswith("_"):
            raise LeftOutError(f"Generator.{name}")
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def shuffle(self, x: Any, axis: Any = 0) -> None:
        """Put a tensor's slices, or a list's items, in a random order."""
        if isinstance(x, Tensor | np.ndarray):
            x[...] = self.permutation(x, axis)
        else:
            x[:] = [x[at] for at in self.permutation(len(x)).tolist()]

    def permuted(self, x: Any, *, axis: Any = None, out: Any = None) -> Tensor:
        """With each vector along an axis in a random order of its own."""
        x = tensor(x)
        if axis is None:
            return into(out, self.permutation(xp.ravel(x)).reshape(x.shape))
        return into(
            out, xp.take_along_axis(x, xp.argsort(self.random(x.shape), axis).to(x.device), axis)
        )

    def standard_exponential(self, size: Any = None, dtype: Any = dt.float64) -> Tensor:
        """Exponential with mean 1."""
        return -xp.log1p(-self.random(size, dtype))

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Tensor:
        """Exponential with mean `scale`."""
        return _real(scale) * self.standard_exponential(_shape_for(size, scale))

    def laplace(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Tensor:
        """Laplace's distribution."""
        shape = _shape_for(size, loc, scale)
        return _real(loc) + self.exponential(scale, shape) - self.exponential(scale, shape)

    def logistic(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Tensor:
        """The logistic distribution."""
        shape = _shape_for(size, loc, scale)
        return self.gumbel(loc, scale, shape) - self.gumbel(0.0, scale, shape)

    def lognormal(self, mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> Tensor:
        """The exponential of a normal."""
        return xp.exp(self.normal(mean, sigma, size))

    def multivariate_normal(self, mean: Any, cov: Any, size: Any = None) -> Tensor:
        """Normal vectors with this mean and this covariance, which may be singular."""
        centre, (variances, axes) = _real(mean), linalg.eigh(_real(cov))
        refuse_any(variances < -1e-8 * xp.max(abs(variances)), "cov must be positive semidefinite")
        standard = self.standard_normal((*_shape_for(size), *centre.shape))
        return centre + standard * xp.sqrt(xp.maximum(variances, 0)) @ axes.T

    def geometric(self, p: Any, size: Any = None) -> Tensor:
        """The number of trials up to the first success."""
        trials = self.standard_exponential(_shape_for(size, p)) / -xp.log1p(-_real(p))
        return cast_to(xp.floor(trials), dt.int64) + 1

    def standard_gamma(self, shape: Any, size: Any = None, dtype: Any = dt.float64) -> Tensor:
        """The gamma distribution with scale 1, by Marsaglia and Tsang's method."""
        alpha, lengths = _real(shape), _shape_for(size, shape)
        refuse_any(~(alpha >= 0), "the shape parameter cannot be negative")
        d = alpha + 2 / 3  # For alpha + 1, since the method needs at least 1.
        x = self.standard_normal((_GAMMA_TRIES, *lengths))
        v = (1 + x / xp.sqrt(9 * d)) ** 3
        accepted = -self.standard_exponential(x.shape) < x * x / 2 + d * (1 - v + xp.log(v))
        drawn = d * xp.take_along_axis(v, xp.argmax(accepted, 0, keepdims=True), 0)[0]
        return cast_to(drawn * self.random(lengths) ** (1 / alpha), dtype)

    def gamma(self, shape: Any, scale: Any = 1.0, size: Any = None) -> Tensor:
        """The gamma distribution."""
        return _real(scale) * self.standard_gamma(shape, _shape_for(size, shape, scale))

    def chisquare(self, df: Any, size: Any = None) -> Tensor:
        """The chi-squared distribution."""
        return self.gamma(_real(df) / 2, 2.0, size)

    def standard_t(self, df: Any, size: Any = None) -> Tensor:
        """Student's t distribution."""
        return self.standard_normal(_shape_for(size, df)) / xp.sqrt(
            self.chisquare(df, size) / _real(df)
        )

    def beta(self, a: Any, b: Any, size: Any = None) -> Tensor:
        """The beta distribution."""
        shares = self.dirichlet(xp.stack(xp.broadcast_arrays(_real(a), _real(b)), -1), size)
        return xp.take(shares, 0, -1)

    def dirichlet(self, alpha: Any, size: Any = None) -> Tensor:
        """Shares that add up to 1."""
        alpha = _real(alpha)
        refuse_any(~(alpha > 0), "the parameters must be above 0")
        shape = alpha.shape if size is None else (*shape_from(size), alpha.shape[-1])
        # In logarithms, since for small parameters every gamma may be rounded to 0.
        return xp.softmax(
            xp.log(self.standard_gamma(alpha + 1, shape)) - self.standard_exponential(shape) / alpha
        )

    def binomial(self, n: Any, p: Any, size: Any = None) -> Tensor:
        """The number of successes in `n` trials."""
        trials, chance = tensor(n), _real(p)
        refuse_any(
            (trials < 0) | ~((chance >= 0) & (chance <= 1)),
            "n cannot be negative, and p is from 0 to 1",
        )
        draws = self.random((*_shape_for(size, n, p), _bounded(xp.max(trials))))
        return xp.count_nonzero(
            (draws < chance[..., None]) & (positions(draws, -1) < trials[..., None]), -1
        )

    def poisson(self, lam: Any = 1.0, size: Any = None) -> Tensor:
        """Poisson's distribution, as the arrivals within a time of `lam`."""
        rate = _real(lam)
        refuse_any(~(rate >= 0), "lam cannot be negative")
        most = cast_to(xp.max(rate + 9 * xp.sqrt(rate) + 20), dt.int64)
        gaps = self.standard_exponential((*_shape_for(size, lam), _bounded(most)))
        return xp.count_nonzero(xp.cumsum(gaps, -1) < rate[..., None], -1)

    def multinomial(self, n: Any, pvals: Any, size: Any = None) -> Tensor:
        """How often each outcome comes up in `n` trials."""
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
    """A generator with the methods of NumPy's older one."""

    def seed(self, seed: Any = None) -> None:
        """Start again from this seed."""
        self._about_to_use()
        self._restore(None, Generator(seed)._state())

    def rand(self, *args: Any) -> Tensor:
        """Uniform in [0, 1), with these lengths."""
        return self.random(args)

    def randn(self, *args: Any) -> Tensor:
        """Standard normal, with these lengths."""
        return self.standard_normal(args)

    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Tensor:
        """Uniform integers in [low, high), or in [0, low)."""
        return self.integers(low, high, size, dtype)

    def random_sample(self, size: Any = None) -> Tensor:
        """Uniform in [0, 1)."""
        return self.random(size)


def default_rng(seed: Any = None) -> Any:
    """A generator for a seed: an integer, a list of them, or a tensor of one. None is fresh."""
    return seed if isinstance(seed, generator.Generator) else Generator(seed)
