"""Bit operations on narrow integers, eight bytes at a time.

The CPU's kernels for these take as long for a byte as for a word. Only a view of host memory can
make words of bytes, so a trace does without.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array.broadcasting import Binary
from eagerops._core import recording
from eagerops._core.access import array_of, data_of, element_count
from eagerops._core.tensor import Tensor, wrap
from eagerops._runtime.device import CPU
from eagerops._runtime.pool import LARGE


def by_words(function: Binary) -> Binary:
    """For a function that treats each bit on its own."""

    @functools.wraps(function)
    def apply(x1: Any, x2: Any, /) -> Tensor:
        if type(x1) is not Tensor or element_count(x1) < LARGE or not _has_words(x1):
            return function(x1, x2)
        if type(x2) is Tensor and _has_words(x2) and (x1.dtype, x1.shape) == (x2.dtype, x2.shape):
            words = _words_of(x2)
        elif type(x2) is int and dt.limits(x1.dtype)[0] <= x2 <= dt.limits(x1.dtype)[1]:
            words = _filled_word(x2, x1.dtype)
        else:
            return function(x1, x2)
        return _as_elements(function(_words_of(x1), words), x1)

    return apply


def shift_by_words(mask: Binary) -> Callable[[Binary], Binary]:
    """For the shift to the right. `mask` clears the bits that come from a neighbour."""

    def decorate(shift: Binary) -> Binary:
        @functools.wraps(shift)
        def apply(x1: Any, x2: Any, /) -> Tensor:
            is_large = type(x1) is Tensor and element_count(x1) >= LARGE
            if not (is_large and type(x2) is int and x1.dtype in dt.UNSIGNED and _has_words(x1)):
                return shift(x1, x2)
            if not 0 <= x2 < dt.bits(x1.dtype):
                return shift(x1, x2)
            kept = _filled_word(dt.limits(x1.dtype)[1] >> x2, x1.dtype)
            return _as_elements(mask(shift(_words_of(x1), x2), kept), x1)

        return apply

    return decorate


def _has_words(x: Tensor) -> bool:
    array = array_of(x)
    if array is None or x.device is not CPU or recording.recorder.get():
        return False
    is_narrow = array.dtype.kind in "iu" and array.itemsize < 4
    return is_narrow and array.flags.c_contiguous and not (array.nbytes | array.ctypes.data) % 8


def _words_of(x: Tensor) -> Tensor:
    array: Any = data_of(x)
    return wrap(array.reshape(-1).view(dt.uint64), CPU)


def _filled_word(value: int, dtype: dt.DType) -> Tensor:
    return wrap(np.full(8 // dtype.itemsize, value, dtype).view(dt.uint64).reshape(()), CPU)


def _as_elements(words: Tensor, like: Tensor) -> Tensor:
    array: Any = data_of(words)
    return wrap(array.view(like.dtype).reshape(like.shape), CPU)
