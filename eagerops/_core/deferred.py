"""The one import that points up the layers: from `Tensor`'s methods to the array functions."""

from __future__ import annotations

import importlib
from typing import Any


class DeferredModule:
    """A module that is imported when one of its names is first used."""

    def __init__(self, module_name: str) -> None:
        self._module_name = module_name

    def __getattr__(self, name: str) -> Any:
        value = getattr(importlib.import_module(self._module_name), name)
        setattr(self, name, value)
        return value
