"""Every error is an `Error`, and also the built-in that NumPy would raise."""

from __future__ import annotations

import difflib
import queue
from collections.abc import Iterable
from typing import Self

import numpy as np

_MOST_LISTED = 12


class Error(Exception):
    """The base class of everything that eagerops raises.

    Each error is also the built-in one that NumPy would raise, so `except ValueError` still works.

    Examples:
        >>> try:
        ...     eo.ones(2) + eo.ones(3)
        ... except eo.Error as error:
        ...     print(isinstance(error, ValueError))
        True
    """

    def _within(self, context: str) -> Self:
        """The same error, with the call that it arose in put first."""
        return type(self)(f"{context}: {self}")


class DeviceError(Error, RuntimeError, ValueError):
    """A device does not work, or tensors on two devices met in one call.

    It is also a `RuntimeError` and a `ValueError`. `eagerops doctor` says why a device does not
    work, and `Tensor.to` moves a tensor.
    """


class UnsupportedError(Error, NotImplementedError, TypeError):
    """The call is valid, but eagerops has no right way to run it.

    It is also a `NotImplementedError` and a `TypeError`.
    """


class LeftOutError(Error, AttributeError):
    """An `AttributeError`, so that `hasattr` can ask."""

    def __str__(self) -> str:
        return (
            f"{self.args[0]} is left out of eagerops; docs/numpy.md lists what is. NumPy itself "
            "can work on tensor.numpy(), outside a fused or exported function"
        )


class TraceError(Error, TypeError):
    """A fused or exported function does something that cannot be recorded as a graph.

    The usual cause is that Python reads a tensor's value, as in `if x > 0`, where `where` or `cond`
    is needed. The message names the line. It is also a `TypeError`.
    """


class FallbackWarning(UserWarning):
    """Work that was meant for a device ran on the CPU, since the device lacks the op or dtype."""


class ExportWarning(UserWarning):
    """An exported model is less general than its function, or gives something else.

    For example, it may take only the lengths that the example arguments had.
    """


class LostWriteWarning(UserWarning):
    """In NumPy, an assignment would also have changed another tensor that is used later.

    `x[0][1] = 5` changes only a temporary tensor, so write `x[0, 1] = 5`.
    """


class HabitWarning(UserWarning):
    """A line that is right in another library runs here too, but does something else.

    `a, b = model(x)` is one, since it gives the names of the outputs. The message says what to
    write.
    """


class InvalidValueError(Error, ValueError):
    pass


class InvalidTypeError(Error, TypeError):
    pass


class InvalidIndexError(Error, IndexError):
    pass


class IndexValueError(InvalidIndexError, ValueError):
    """A bad index of GatherElements, which programs catch as a ValueError."""


class AxisError(Error, np.exceptions.AxisError):
    pass


class LinAlgError(Error, np.linalg.LinAlgError):
    """A matrix is singular, or is otherwise not what a function of `linalg` needs."""


class DivisionByZeroError(Error, ZeroDivisionError, ValueError):
    pass


class InvalidKeyError(Error, KeyError):
    __str__ = Exception.__str__  # KeyError would put the message in quotes.


class IntegerOverflowError(Error, OverflowError, ValueError):
    pass


class OutOfMemoryError(Error, MemoryError):
    pass


class MissingFileError(Error, FileNotFoundError):
    pass


class MissingPackageError(Error, ImportError):
    pass


class ExchangeError(Error, BufferError):
    pass


class QueueFullError(Error, queue.Full):
    """As many requests are waiting for a batcher as it allows."""


class ClosedError(Error, RuntimeError):
    """A batcher was closed before a request had ended, or before it was made."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about a misspelt name; empty when nothing is near."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    return f"; did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""


def listed(names: Iterable[str]) -> str:
    """Names for a message, of which a long list shows only the first."""
    names = list(names)
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return (", ".join(names[:_MOST_LISTED]) or "none") + more
