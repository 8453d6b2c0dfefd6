"""Polynomials as vectors of coefficients, the highest power first."""

from __future__ import annotations

from typing import Any, Literal, SupportsIndex, overload

from eagerops import _array as xp
from eagerops._array.composite import composite, tensor, tensors
from eagerops._array.data_types import in_common
from eagerops._array.numpy_api import linalg
from eagerops._array.numpy_api.averages import weights_for
from eagerops._array.numpy_api.joining import trim_zeros
from eagerops._array.numpy_api.matrices import vander
from eagerops._array.numpy_api.signals import convolve
from eagerops._array.sizes import shape_from, shapes_hold
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.symbolic import larger
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidTypeError, InvalidValueError
from eagerops._typing import Operand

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


def polyval(p: Operand, x: Operand) -> Tensor:
    """The value of a polynomial at some points.

    Args:
        p: The coefficients, the highest power first.
        x: The points, in any shape.

    Examples:
        >>> np.polyval([2, 0, 1], [0, 1, 2])
        Tensor([1, 3, 9], dtype=int64)
    """
    return _horner(*tensors(_coefficients(p), x))


def _aligned(*polynomials: Any) -> list[Tensor]:
    x, y = map(_coefficients, tensors(*polynomials))
    return [xp.pad(each, (larger(x.size, y.size) - each.size, 0)) for each in (x, y)]


def polyadd(a1: Operand, a2: Operand) -> Tensor:
    """The sum of two polynomials.

    Args:
        a1: The coefficients of one polynomial, the highest power first.
        a2: Those of the other.

    Examples:
        >>> np.polyadd([1, 0, 0], [2, 3])
        Tensor([1, 2, 3], dtype=int64)
    """
    return xp.add(*_aligned(a1, a2))


def polysub(a1: Operand, a2: Operand) -> Tensor:
    """The difference of two polynomials.

    Args:
        a1: The coefficients of one polynomial, the highest power first.
        a2: Those of the other.

    Examples:
        >>> np.polysub([1, 0, 0], [2, 3])
        Tensor([ 1, -2, -3], dtype=int64)
    """
    return xp.subtract(*_aligned(a1, a2))


def polymul(a1: Operand, a2: Operand) -> Tensor:
    """The product of two polynomials.

    Args:
        a1: The coefficients of one polynomial, the highest power first.
        a2: Those of the other.

    Examples:
        >>> np.polymul([1, 1], [1, -1])
        Tensor([ 1,  0, -1], dtype=int64)
    """
    x, y = (xp.pad(_coefficients(each), (1, 0)) for each in tensors(a1, a2))
    x, y = (xp.concat([trim_zeros(each[:-1], "f"), each[-1:]]) for each in (x, y))
    return convolve(x, y)


def polyder(p: Operand, m: SupportsIndex = 1) -> Tensor:
    """The coefficients of a polynomial's derivative.

    Args:
        p: The coefficients, the highest power first.
        m: How many times to differentiate.

    Examples:
        >>> np.polyder([1, 0, 2, 5])
        Tensor([3, 0, 2], dtype=int64)
    """
    x = _coefficients(p)
    for _ in range(shape_from(m)[0]):
        x = x[:-1] * xp.arange(x.size - 1, 0, -1, device=x.device)
    return x


def polyint(p: Operand, m: SupportsIndex = 1, k: Operand | None = None) -> Tensor:
    """The coefficients of a polynomial's integral.

    Args:
        p: The coefficients, the highest power first.
        m: How many times to integrate.
        k: The constant that each integration adds, or one for all. None is 0.

    Examples:
        >>> np.polyint([3, 0, 2], k=5)
        Tensor([1., 0., 2., 5.], dtype=float64)
    """
    x, times = _coefficients(p), shape_from(m)[0]
    for constant in xp.broadcast_to(tensors(x, 0.0 if k is None else k)[1], (times,)):
        x = xp.append(x / xp.arange(x.size, 0, -1, device=x.device), constant)
    return x


@overload
def polyfit(
    x: Operand,
    y: Operand,
    deg: SupportsIndex,
    rcond: float | None = None,
    full: Literal[False] = False,
    w: Operand | None = None,
    cov: Literal[False] = False,
) -> Tensor: ...


@overload
def polyfit(
    x: Operand,
    y: Operand,
    deg: SupportsIndex,
    rcond: float | None = None,
    full: bool = False,
    w: Operand | None = None,
    cov: bool | Literal["unscaled"] = False,
) -> tuple[Any, ...]: ...


def polyfit(
    x: Operand,
    y: Operand,
    deg: SupportsIndex,
    rcond: float | None = None,
    full: bool = False,
    w: Operand | None = None,
    cov: bool | Literal["unscaled"] = False,
) -> Any:
    """The polynomial that fits some points best, by least squares.

    Unlike in NumPy, a poorly conditioned fit gives no warning.

    Args:
        x: The points' positions, as a vector.
        y: Their values, or a matrix with a column for each of several fits.
        deg: The degree of the polynomial.
        rcond: Singular values up to this many times the greatest count as zero. None is `len(x)`
            times the machine epsilon.
        full: Whether to give the residuals, the rank, the singular values and `rcond` too.
        w: A factor for each point's error, before that is squared.
        cov: Whether to give the coefficients' covariance too. "unscaled" takes the weights for the
            inverse of the noise, instead of estimating that from the residuals.

    Returns:
        The coefficients, the highest power first, or a tuple that starts with them.

    Examples:
        >>> np.polyfit([0, 1, 2], [1, 3, 5], 1).round(6)
        Tensor([2., 1.], dtype=float64)
    """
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
