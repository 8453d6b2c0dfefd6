"""The words of a `LostWriteWarning`."""

from __future__ import annotations

import math
from types import CodeType
from typing import Any

import numpy as np

from eagerops._core.shadow import LostWrite
from eagerops._core.user_code import users_frame
from eagerops._dtypes import Array
from eagerops._errors import LostWriteWarning

# A line keeps its first message, so that Python shows it once however the indices change.
_messages: dict[tuple[CodeType, int, bool], str] = {}


def report(lost: LostWrite, missed_by: Any) -> None:
    key = lost.place.code, lost.place.line, lost.went_to_a_part
    if key not in _messages:
        _messages[key] = _message(lost, _name_of(missed_by))
    lost.place.warn(_messages[key], LostWriteWarning)


def _message(lost: LostWrite, name: str) -> str:
    if not lost.went_to_a_part:
        return (
            f"{lost.place}: in NumPy this would also change {name or 'a view'}, which was cut from "
            "that tensor earlier and is read later. Here it keeps its old values. Cut it after "
            "this line, or write .copy() where it is cut if the old values are meant"
        )
    return (
        f"{lost.place}: in NumPy this would also change {name or 'another tensor'}, which shares "
        "its memory there. Here it changes only the part that it assigns to. Assign to the whole "
        f"in one step, as in `{name or 'whole'}[{_key_for(lost.reached)}] = ...`"
    )


def _name_of(tensor: Any) -> str:
    frame: Any = users_frame()[0]
    while frame is not None:
        for name, value in frame.f_locals.items():
            if value is tensor and name.isidentifier():
                return str(name)
        frame = frame.f_back
    return ""


def _key_for(reached: Array | None) -> str:
    if reached is None or not reached.ndim:
        return "..."
    along = [np.unique(indices).tolist() for indices in np.nonzero(reached)]
    if math.prod(map(len, along)) != reached.sum():
        return "mask"
    return ", ".join(map(_item_for, along, reached.shape))


def _item_for(indices: list[int], length: int) -> str:
    first, last = indices[0], indices[-1]
    if len(indices) == 1:
        return str(first)
    step = indices[1] - first
    if indices != [*range(first, last + 1, step)]:
        return str(indices) if len(indices) < 8 else "indices"
    return f"{first or ''}:{last + 1 if last + step < length else ''}" + f":{step}" * (step > 1)
