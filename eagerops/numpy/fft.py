"""`numpy.fft`."""

from eagerops._array.numpy_api import fft as _functions
from eagerops._array.numpy_api.fft import *  # noqa: F403

__all__: list[str] = []
__all__ += _functions.__all__
