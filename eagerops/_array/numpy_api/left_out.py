"""Saying so when a name of NumPy's is left out."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import NoReturn

from eagerops._errors import LeftOutError


def refusal_for(module: str) -> Callable[[str], NoReturn]:
    """The `__getattr__` of the module that stands for NumPy's `module`."""

    def refuse(name: str) -> NoReturn:
        if name in importlib.import_module(module).__all__ and not name.startswith("_"):
            raise LeftOutError(f"{module}.{name}")
        raise AttributeError(f"module 'eagerops.{module}' has no attribute {name!r}")

    return refuse
