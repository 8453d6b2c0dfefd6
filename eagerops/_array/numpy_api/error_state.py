"""`errstate`. ORT reports no floating-point errors, so they can only be ignored."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

import numpy as np

from eagerops._errors import UnsupportedError

__all__ = ["errstate", "geterr", "seterr"]


Mode: TypeAlias = Literal["ignore", "warn"] | None


class Modes(TypedDict, total=False):
    all: Mode
    divide: Mode
    over: Mode
    under: Mode
    invalid: Mode


def _checked(modes: Mapping[str, Any]) -> Mapping[str, Any]:
    for name, mode in modes.items():
        if mode in ("raise", "call", "log", "print"):
            raise UnsupportedError(
                f"{name}={mode!r} cannot be honoured, since ORT reports no floating-point "
                "errors; test the result with isfinite"
            )
    return modes


def errstate(**kwargs: Unpack[Modes]) -> np.errstate:
    """A context in which NumPy's own arrays treat floating-point errors in a given way.

    Tensors never warn of such errors. "raise", "call", "log" and "print" are refused, since they
    could not be honoured. Test a result with `isfinite` instead.

    Args:
        **kwargs: "ignore" or "warn", for each of `all`, `divide`, `over`, `under` and `invalid`.

    Examples:
        >>> with np.errstate(divide="ignore"):
        ...     np.log(np.zeros(1))
        Tensor([-inf], dtype=float64)
    """
    return np.errstate(**_checked(kwargs))


def seterr(
    all: Mode = None,
    divide: Mode = None,
    over: Mode = None,
    under: Mode = None,
    invalid: Mode = None,
) -> Mapping[str, object]:
    """Like `errstate`, but for the rest of the program. It gives the earlier settings.

    Args:
        all: "ignore" or "warn", for every kind of error that is not given by name.
        divide: The same for division by zero.
        over: The same for overflow.
        under: The same for underflow.
        invalid: The same for a result of NaN.
    """
    return np.seterr(
        **_checked({"all": all, "divide": divide, "over": over, "under": under, "invalid": invalid})
    )


geterr = np.geterr
"""NumPy's own function, which gives the settings that `seterr` and `errstate` change."""
