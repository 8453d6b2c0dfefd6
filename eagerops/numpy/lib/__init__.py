"""Of `numpy.lib`, only `stride_tricks`."""

from eagerops._array.numpy_api.left_out import refusal_for
from eagerops.numpy.lib import stride_tricks

__all__ = ["stride_tricks"]
__getattr__ = refusal_for("numpy.lib")
