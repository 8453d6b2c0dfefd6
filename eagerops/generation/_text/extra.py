"""The libraries that `pip install eagerops[text]` brings."""

from __future__ import annotations

import importlib
from typing import Any

from eagerops._errors import MissingPackageError


def library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise missing(name.partition(".")[0]) from error


def missing(requirement: str) -> MissingPackageError:
    return MissingPackageError(f'text needs {requirement}; run: pip install "eagerops[text]"')
