"""What a Slice with constant bounds takes from each axis."""

from __future__ import annotations

from typing import NamedTuple

from eagerops._trace.simplifier.terms import Dim, Step

# Beyond any length.
FAR = 2**62
# Going backwards, ORT takes these ends for "to the start".
_TO_THE_START = (2**31 - 1, 2**63 - 1)


class Cut(NamedTuple):
    start: int
    stop: int
    step: int = 1

    @staticmethod
    def of(places: range) -> Cut:
        if len(places) < 2:
            return Cut(places[0], places[0] + 1) if places else Cut(0, 0)
        stop = places[-1] + (1 if places.step > 0 else -1)
        return Cut(places[0], -FAR if stop < 0 else stop, places.step)

    def places(self, length: int) -> range:
        start, stop, step = self
        if stop in _TO_THE_START:
            stop = FAR if step > 0 else -FAR
        # Unlike Python, Slice moves a start that lies before the axis onto its first element.
        return range(length)[max(start, -length) : stop : step]

    def length(self, whole: Dim) -> Dim | None:
        if isinstance(whole, int):
            return len(self.places(whole))
        if self.step == -1 and self.start == -1 and self.stop <= -FAR:
            return whole
        if self.start == self.stop:
            return 0
        return whole if self.is_whole(whole) else None

    def is_whole(self, whole: Dim) -> bool:
        if isinstance(whole, int):
            return self.places(whole) == range(whole)
        return self.start == 0 and self.stop >= FAR and self.step == 1

    def then(self, other: Cut, whole: Dim) -> Cut | None:
        """The two in turn as one, if that is the same cut for every length that `whole` can be."""
        if isinstance(whole, int):
            first = self.places(whole)
            second = other.places(len(first))
            if not second:
                return Cut(0, 0)
            step = first.step * second.step
            return Cut.of(range(first[second[0]], first[second[-1]] + step, step))
        if min(self.start, other.start) < 0 or min(self.step, other.step) < 1:
            return None
        if {self.stop, other.stop} & {*_TO_THE_START}:
            return None
        if other.stop >= FAR:
            stop = self.stop
        elif min(self.stop, other.stop) >= 0:
            stop = min(self.stop, self.start + other.stop * self.step)
        elif other.stop < 0 and self.step == 1 and not 0 <= self.stop < FAR:
            stop = max(min(self.stop, 0) + other.stop, -FAR)
        else:
            return None
        start, step = self.start + other.start * self.step, self.step * other.step
        return Cut(min(start, FAR), stop, min(step, FAR))


def cuts_of(step: Step) -> dict[int, Cut] | None:
    """By axis. None unless the bounds are constants, and valid."""
    axes = sliced_axes(step)
    starts, stops, strides = step.inputs[1], step.inputs[2], step.optional(4)
    if axes is None:
        return None
    steps = strides.numbers or [] if strides else [1] * len(axes)
    bounds = starts.numbers or [], stops.numbers or [], steps
    if any(len(each) != len(axes) for each in bounds) or 0 in steps:
        return None
    return dict(zip(axes, map(Cut, *bounds), strict=True))


def sliced_axes(step: Step) -> list[int] | None:
    named, starts, rank = step.optional(3), step.inputs[1].elements, len(step.first.dims)
    axes = named.numbers if named else None if starts is None else range(len(starts))
    return None if axes is None else axes_within(axes, rank)


def axes_within(axes: range | list[int], rank: int) -> list[int] | None:
    """Counted from the front. None if one is out of bounds or repeated."""
    valid = [axis % rank for axis in axes if -rank <= axis < rank]
    return valid if len({*valid}) == len(axes) else None
