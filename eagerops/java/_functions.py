"""What Java can call: the public functions of eagerops, and adapters around the rest."""

from __future__ import annotations

import ctypes
import pkgutil
import warnings
from collections.abc import Callable
from typing import Any

import eagerops as eo
from eagerops._array import assignment, indexing
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError, suggestion
from eagerops._runtime import lifecycle
from eagerops.java._terms import in_java_terms

_adapters: dict[str, Callable[..., Any]] = {}


def find(signature: str) -> Callable[..., Any]:
    """The function for "sum" or "linalg.det". In "sum:keepdims" the last argument is a keyword."""
    name, *keywords = signature.split(":")
    function: Callable[..., Any] = _adapters.get(name) or _public(name)
    count = len(keywords)
    if not count:
        return function
    return lambda *given: function(
        *given[:-count], **dict(zip(keywords, given[-count:], strict=True))
    )


def _public(name: str) -> Any:
    if "." in name:
        return pkgutil.resolve_name(f"eagerops.{name}")
    if name not in eo.__all__:
        raise InvalidValueError(f"there is no function {name!r}{suggestion(name, eo.__all__)}")
    return getattr(eo, name)


def adapter(function: Callable[..., Any]) -> Callable[..., Any]:
    assert function.__name__ not in _adapters
    _adapters[function.__name__] = function
    return function


_adapters.update(
    assigned=assignment.assigned,
    attribute=getattr,
    describe=describe,
    index=indexing.read,
    repr=repr,
    set_attribute=setattr,
    to=Tensor.to,
)


@adapter
def call_method(owner: Any, name: str, keywords: dict[str, Any], *arguments: Any) -> Any:
    return getattr(owner, name)(*arguments, **keywords)


@adapter
def nothing() -> None:
    """A call that only carries releases."""


@adapter
def keep_thread_state() -> None:
    """Python builds and destroys a state for each call from a Java thread, unless it is held."""
    ctypes.pythonapi.PyGILState_Ensure()


@adapter
def leave_ort() -> None:
    """Stop every run and keep other threads out, as Python's own exit would have."""
    lifecycle.stop_for_exit()


def warn_as_a_library() -> None:
    """In a Java program, the Python line that a warning came from means nothing."""
    warnings.formatwarning = lambda message, *_, **__: f"eagerops: {in_java_terms(str(message))}\n"
