"""The one import that points up the layers: from `Tensor`'s methods to the array functions."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

__all__ = [
    "DeferredModule",
    "arguments",
    "assignment",
    "bits",
    "indexing",
    "np",
    "protocols",
    "sizes",
    "xp",
]


class DeferredModule:
    """A module that is imported when one of its names is first used."""

    def __init__(self, module_name: str) -> None:
        self._module_name = module_name

    def __getattr__(self, name: str) -> Any:
        value = getattr(importlib.import_module(self._module_name), name)
        setattr(self, name, value)
        return value


if TYPE_CHECKING:
    from eagerops import _array as xp
    from eagerops._array import assignment, indexing, sizes
    from eagerops._array.numpy_api import arguments, bits, protocols
    from eagerops._array.numpy_api import namespace as np
else:
    xp = DeferredModule("eagerops._array")
    assignment = DeferredModule("eagerops._array.assignment")
    indexing = DeferredModule("eagerops._array.indexing")
    sizes = DeferredModule("eagerops._array.sizes")
    arguments = DeferredModule("eagerops._array.numpy_api.arguments")
    bits = DeferredModule("eagerops._array.numpy_api.bits")
    np = DeferredModule("eagerops._array.numpy_api.namespace")
    protocols = DeferredModule("eagerops._array.numpy_api.protocols")
