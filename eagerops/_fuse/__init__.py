"""Tracing functions of tensors, to run them as one graph or to export them."""

from eagerops._fuse.export import export
from eagerops._fuse.fused import fuse

__all__ = ["export", "fuse"]
