"""Windows over a tensor."""

from eagerops._array.numpy_api.stride_tricks import as_strided, sliding_window_view

__all__ = ["as_strided", "sliding_window_view"]
