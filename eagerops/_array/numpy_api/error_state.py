"""`errstate`. ORT reports no floating-point errors, so they can only be ignored."""

from __future__ import annotations

from typing import Any

import numpy as np

from eagerops._errors import UnsupportedError

__all__ = ["errstate", "geterr", "seterr"]


def _checked(modes: dict[str, Any]) -> dict[str, Any]:
    for name, mode in modes.items():
        if mode in ("raise", "call", "log", "print"):
            raise UnsupportedError(
                f"{name}={mode!r} cannot be honoured, since ORT reports no floating-point "
                "errors; test the result with isfinite"
            )
    return modes


def errstate(**kwargs: Any) -> Any:
    """NumPy's context, for the arrays beside the tensors. Tensors never warn or raise."""
    return np.errstate(**_checked(kwargs))


def seterr(
    all: Any = None, divide: Any = None, over: Any = None, under: Any = None, invalid: Any = None
) -> Any:
    """`errstate` for the rest of the program."""
    return np.seterr(
        **_checked({"all": all, "divide": divide, "over": over, "under": under, "invalid": invalid})
    )


geterr = np.geterr
