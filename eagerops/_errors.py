"""Every error is an `Error`, and also the built-in that NumPy would raise."""

from __future__ import annotations

import difflib
import queue
from collections.abc import Iterable
from typing import Self

import numpy as np


class Error(Exception):
    """The base class of everything that eagerops raises."""

    def _within(self, context: str) -> Self:
        """The same error, with the call that it arose in put first."""
        return type(self)(f"{context}: {self}")


class DeviceError(Error, RuntimeError, ValueError):
    """A device does not work, or tensors on two devices met in one call."""


class UnsupportedError(Error, NotImplementedError, TypeError):
    """The call is valid ONNX, but eagerops has no right way to run it."""


class LeftOutError(Error, AttributeError):
    """An `AttributeError`, so that `hasattr` can ask."""

    def __str__(self) -> str:
        return (
            f"{self.args[0]} is left out of eagerops; docs/numpy.md lists what is. NumPy itself "
            "can work on tensor.numpy(), outside a fused or exported function"
        )


class TraceError(Error, TypeError):
    """A function does something that cannot be recorded as a graph."""


class FallbackWarning(UserWarning):
    """Work that was meant for a device ran on the CPU."""


class ExportWarning(UserWarning):
    """An exported model is less general than its function, or gives something else."""


class LostWriteWarning(UserWarning):
    """In NumPy, an assignment would also have changed another tensor that is used later."""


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
