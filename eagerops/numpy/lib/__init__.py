"""Of `numpy.lib`, only `stride_tricks`."""

from typing import TYPE_CHECKING

from eagerops._array.numpy_api.left_out import refusal_for
from eagerops.numpy.lib import stride_tricks

__all__ = ["stride_tricks"]

if not TYPE_CHECKING:
    __getattr__ = refusal_for("numpy.lib")
