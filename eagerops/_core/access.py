"""What the layers above may ask of a tensor's storage. None of it is noted by a trace."""

from __future__ import annotations

import operator
from collections.abc import Callable

import numpy as np

from eagerops._core import views
from eagerops._core.signature import TensorSignature
from eagerops._core.storage import Data, Traced
from eagerops._core.tensor import Tensor, new_object
from eagerops._dtypes import Array

# These are on hot paths, and an attrgetter costs a third of a Python call.
signature_of: Callable[[Tensor], TensorSignature] = operator.attrgetter("_signature")
element_count: Callable[[Tensor], int] = operator.attrgetter("_size")
# The shape, for messages and for checks that ORT makes too.
lengths_of: Callable[[Tensor], tuple[int, ...]] = operator.attrgetter("_storage.shape")


def array_of(x: Tensor) -> Array | None:
    """The host array that holds `x`, if one does. NumPy's views of it move no data."""
    storage = x._storage
    return storage if type(storage) is np.ndarray else None


def is_on_host(x: Tensor) -> bool:
    return type(x._storage) is np.ndarray


def data_of(x: Tensor) -> Data:
    """What a session is fed for `x`."""
    if x._signature.is_watched:
        views.note_read(x)
    storage = x._storage
    return storage.refuse() if isinstance(storage, Traced) else storage


def traced_of(x: object) -> Traced | None:
    storage = x._storage if type(x) is Tensor else None
    return storage if isinstance(storage, Traced) else None


def is_traced(x: object) -> bool:
    return type(x) is Tensor and x._signature.traced


def alias(x: Tensor) -> Tensor:
    """Another handle on the same storage. Assigning to one leaves the other as it is."""
    views.note_read(x)
    return _handle_on(x)


def unwatched(x: Tensor) -> Tensor:
    """`x` or an alias, for a use that does not read all of it, and so shows no lost write."""
    return _handle_on(x) if x._signature.is_watched else x


def _handle_on(x: Tensor) -> Tensor:
    other: Tensor = new_object(Tensor)
    other._storage, other._signature = x._storage, x._signature.plain
    other._size, other._family = x._size, None
    return other


def is_scalar(x: Tensor) -> bool:
    """Whether NumPy would have a scalar here, and not an array."""
    return x._family is None and not x._signature.rank


def is_alias(x: Tensor, other: Tensor) -> bool:
    return x._storage is other._storage and x._signature.plain is other._signature.plain


def become(x: Tensor, value: Tensor) -> None:
    """Make `x` hold what `value` holds. The caller notes which part of it was written."""
    x._become(value)


def rebind(x: Tensor, value: Tensor) -> None:
    """Make `x` hold what `value` holds, as an assignment does."""
    x._become(value)
    views.note_write(x)


def restore(x: Tensor, earlier: Tensor) -> None:
    """`rebind`, unseen by any trace."""
    x._storage, x._signature, x._size = earlier._storage, earlier._signature, earlier._size
