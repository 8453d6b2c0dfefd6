"""Keys and values that the model updates in place, in buffers that forks of a decoder share.

A step writes only past the tokens that it continues. So it may use shared buffers unless some
other holder has tokens there, and otherwise it takes a copy.
"""

from __future__ import annotations

import math
import operator
import threading
from collections.abc import Sequence
from weakref import WeakSet

import numpy as np

import eagerops as eo
from eagerops._core.access import array_of
from eagerops._core.tensor import Tensor, wrap
from eagerops._dtypes import Array
from eagerops.generation._wiring import Stage

_GROWTH = 64  # A capacity is a multiple of so many tokens.
_ALIGNMENT = 64  # In bytes, as ORT's own.
_BLOCK = 1 << 24


class Blocks:
    """Zeroed memory for several buffers, cut from blocks so large that they get huge pages.

    Each step reads the whole cache, which takes longer through small pages.
    """

    def __init__(self, buffers: int) -> None:
        self._wanted, self._free = buffers, np.zeros(0, np.uint8)

    def take(self, size: int) -> Array:
        step = size + _ALIGNMENT
        if len(self._free) < step:
            self._free = np.zeros(step * min(self._wanted, _BLOCK // step + 1), np.uint8)
        memory, self._free, self._wanted = self._free, self._free[step:], self._wanted - 1
        start = -memory.ctypes.data % _ALIGNMENT
        return memory[start : start + size]


class Buffers:
    def __init__(self, tensors: dict[str, Tensor]) -> None:
        """`tensors` are [batch, heads, capacity, head size], and nobody else has them."""
        self.tensors = tensors
        capacities = {x.shape[2] for x in tensors.values()}
        # They differ if they were gathered while a fork was growing them.
        self.capacity = capacities.pop() if len(capacities) == 1 else 0
        self._bound: Stage | None = None
        self.claims: WeakSet[Claim] = WeakSet()
        self.lock = threading.RLock()

    def bound_to(self, stage: Stage) -> Stage:
        if self._bound is None:
            self._bound = stage.overwriting(self.tensors)
        return self._bound

    def reserve(self, used: int, needed: int) -> None:
        if needed > self.capacity:
            capacity, self.capacity, self._bound = capacity_for(needed), 0, None
            blocks = Blocks(len(self.tensors))
            for name in self.tensors:  # One at a time, so that a large cache is never there twice.
                x = self.tensors[name]
                self.tensors[name] = assembled([x[:, :, :used] if x.size else x], capacity, blocks)
            self.capacity = capacity


class Claim:
    """While this lives, so many tokens of each row of the buffers stay as they are."""

    def __init__(self, buffers: Buffers, lengths: list[int]) -> None:
        self.buffers, self.lengths = buffers, lengths
        with buffers.lock:
            buffers.claims.add(self)

    def extended(self, count: int, room: int) -> Claim:
        """A claim to write `count` tokens to each row, with `room` past the longest one."""
        buffers, used = self.buffers, max(self.lengths)
        lengths = [length + count for length in self.lengths]
        with buffers.lock:
            if all(all(map(operator.le, x.lengths, self.lengths)) for x in buffers.claims):
                buffers.reserve(used, used + room)
                return Claim(buffers, lengths)
        return copied(buffers.tensors, used, room, lengths)


def copied(tensors: dict[str, Tensor], used: int, room: int, lengths: list[int]) -> Claim:
    """A claim on new buffers, which start with the first `used` tokens of these."""
    buffers = Buffers(dict(tensors))
    buffers.capacity = 0
    buffers.reserve(used, used + room)
    return Claim(buffers, lengths)


def capacity_for(tokens: int) -> int:
    """A quarter is spare. Growing copies the cache, but so does each reordering, spare and all."""
    return ((tokens + tokens // 4) // _GROWTH + 1) * _GROWTH


def assembled(parts: Sequence[Tensor], capacity: int, blocks: Blocks) -> Tensor:
    """The rows of all parts in a new buffer, with zeros after their tokens."""
    first, arrays = parts[0], [*map(array_of, parts)]
    shape = sum(map(len, parts)), first.shape[1], capacity, first.shape[3]
    if first.device._memory and not any(x.size for x in parts):  # Or the CPU would pad them.
        return eo.zeros(shape, first.dtype, device=first.device)
    if first.device._memory or any(array is None for array in arrays):
        widths = [((0, 0), (0, 0), (0, capacity - x.shape[2]), (0, 0)) for x in parts]
        return eo.concat([*map(eo.pad, parts, widths)])
    size = math.prod(shape) * first.dtype.itemsize
    buffer, row = blocks.take(size).view(first.dtype).reshape(shape), 0
    for part, array in zip(parts, arrays, strict=True):
        buffer[row : row + len(part), :, : part.shape[2]] = array
        row += len(part)
    return wrap(buffer, first.device)
