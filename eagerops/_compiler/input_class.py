"""The few things beyond dtypes and ranks that decide which model a call needs."""

from __future__ import annotations

from typing import NamedTuple


class InputClass(NamedTuple):
    """Each field has a small, fixed range, so a loop over growing shapes still stops compiling.

    None means that it is not known, as inside a fused graph or a Loop's body. A rewrite must then
    be right for any input, if need be by a branch on the lengths.
    """

    # Whether a sum has so many terms that float32 would drift.
    long: bool | None = None
    # Whether an operand has no elements.
    empty: bool | None = None
    # Whether there are elements enough for one more node to cost nothing beside the work.
    large: bool | None = None
    # Whether a result is too large for its op's kernel.
    huge: bool | None = None
    # Whether an axis of length 1 stands for a longer one.
    broadcasts: bool | None = None
    # Whether any step of a Slice is negative.
    backwards: bool | None = None
    # Whether Resize has a scale that its kernel gets wrong.
    awkward_scale: bool | None = None
    # The axes of a reduction, where they are an input, or those that a Resize changes.
    axes: tuple[int, ...] | None = None
    # The number of Split's outputs.
    parts: int | None = None
    # Whether Attention's mask is shorter than its keys.
    short_mask: bool | None = None


UNKNOWN = InputClass()
SHORT = InputClass(long=False, empty=False)
LONG = InputClass(long=True, empty=False)
EMPTY = InputClass(long=False, empty=True)
