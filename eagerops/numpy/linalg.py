"""`numpy.linalg`."""

from eagerops._array.numpy_api import linalg as _functions
from eagerops._array.numpy_api.linalg import *  # noqa: F403

__all__: list[str] = []
__all__ += _functions.__all__
