"""Polynomials as vectors of coefficients, the highest power first."""

from __future__ import annotations

from typing import Any

from eagerops import _array as xp
from eagerops._array.composite import composite, tensor, tensors
from eagerops._array.data_types import in_common
from eagerops._array.numpy_api import linalg
from eagerops._array.numpy_api.averages import weights_for
from eagerops._array.numpy_api.creation import vander
from eagerops._array.numpy_api.joining import trim_zeros
from eagerops._array.numpy_api.signals import convolve
from eagerops._array.sizes import shape_from, shapes_hold
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.symbolic import larger
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidTypeError, InvalidValueError

__all__ = ["polyadd", "polyder", "polyfit", "polyint", "polymul", "polysub", "polyval"]


@composite("polyval")
def _horner(g: Graph, coefficients: Value, x: Value) -> Value:
    coefficients, x = in_common(coefficients, x)
    # A leading zero, so that a polynomial with no coefficients has a turn too.
    padded = g.Pad(coefficients, [1, 0])

    def step(g: Graph, total: Value, at: Value) -> list[Value]:
        term = g.Gather(padded, at)
        return [at + 1 < g.Size(padded), g.Where(at > 0, total * x + term, total), at + 1]

    return g.repeat(step, g.full_like(x, 0), g.constant(0))[0]


def _coefficients(p: Any) -> Tensor:
    if (x := xp.atleast_1d(tensor(p))).ndim != 1:
        raise InvalidValueError(f"coefficients are a vector, not {describe(x)}")
    return x


def polyval(p: Any, x: Any) -> Tensor:
    """The polynomial's value at each `x`."""
    return _horner(*tensors(_coefficients(p), x))


def _aligned(*polynomials: Any) -> list[Tensor]:
    x, y = map(_coefficients, tensors(*polynomials))
    return [xp.pad(each, (larger(x.size, y.size) - each.size, 0)) for each in (x, y)]


def polyadd(a1: Any, a2: Any) -> Tensor:
    """The sum of two polynomials."""
    return xp.add(*_aligned(a1, a2))


def polysub(a1: Any, a2: Any) -> Tensor:
    """The difference of two polynomials."""
    return xp.subtract(*_aligned(a1, a2))


def polymul(a1: Any, a2: Any) -> Tensor:
    """The product of two polynomials."""
    x, y = (xp.pad(_coefficients(each), (1, 0)) for each in tensors(a1, a2))
    return convolve(*(xp.concat([trim_zeros(each[:-1], "f"), each[-1:]]) for each in (x, y)))


def polyder(p: Any, m: Any = 1) -> Tensor:
    """The `m`th derivative."""
    x = _coefficients(p)
    for _ in range(shape_from(m)[0]):
        x = x[:-1] * xp.arange(x.size - 1, 0, -1, device=x.device)
    return x


def polyint(p: Any, m: Any = 1, k: Any = None) -> Tensor:
    """The `m`th integral, with the constants `k`."""
    x, times = _coefficients(p), shape_from(m)[0]
    for constant in xp.broadcast_to(tensors(x, 0.0 if k is None else k)[1], (times,)):
        x = xp.append(x / xp.arange(x.size, 0, -1, device=x.device), constant)
    return x


def polyfit(
    x: Any,
    y: Any,
    deg: Any,
    rcond: Any = None,
    full: bool = False,
    w: Any = None,
    cov: Any = False,
) -> Any:
    """The polynomial of degree `deg` that fits the points best, by least squares."""
    places, values = (each + 0.0 for each in tensors(x, y))
    if values.ndim not in (1, 2) or not shapes_hold(
        lambda a, b: a == b[:1] != (0,), places, values
    ):
        raise InvalidTypeError(f"cannot fit {describe(values)} over {describe(places)}")
    terms = shape_from(deg)[0] + 1
    powers = vander(places, terms)
    if w is not None:
        weights = weights_for(places, w, 0)
        powers, values = powers * weights[:, None], (values.T * weights).T
    # Columns of one length make a far better conditioned system.
    scale = linalg.norm(powers, axis=0)
    rcond = places.size * float(xp.finfo(places.dtype).eps) if rcond is None else rcond
    scaled, residuals, rank, singular_values = linalg.lstsq(powers / scale, values, rcond)
    coefficients = (scaled.T / scale).T
    if full or not cov:
        return (coefficients, residuals, rank, singular_values, rcond) if full else coefficients
    unscaled = linalg.inv((powers / scale).T @ (powers / scale)) / xp.outer(scale, scale)
    noise = 1 if cov == "unscaled" else residuals / (places.size - terms)
    return coefficients, (unscaled if values.ndim == 1 else unscaled[..., None]) * noise
