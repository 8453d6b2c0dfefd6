"""Streams that let go of their request as soon as they are closed."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import Any, TypeVar

Item = TypeVar("Item")


def closable(items: Iterator[Item]) -> Iterator[Item]:
    """Early releases of Python 3.12 free a generator's variables on `close` only inside a `try`."""
    stream = _inside_try(items)
    next(stream)
    return stream


def _inside_try(items: Iterator[Any]) -> Generator[Any, None, None]:
    try:
        yield None
        yield from items
    finally:
        del items
