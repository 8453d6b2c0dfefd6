"""Errors that point at the user's line."""

from __future__ import annotations

import dis

from eagerops._core.user_code import Place, users_frame
from eagerops._errors import TraceError

ONLY_TENSORS = "sequences, maps and optionals cannot be traced; keep them outside"
ESCAPED = (
    "this value was made while a function, a branch or a loop's body was traced, and means nothing "
    "outside it; pass it as an argument, and return it instead of storing it"
)
VALUE_NEEDED = (
    "Python cannot use the value of {} here: the function is traced once and then runs for any "
    "values. Choose with eo.where or eo.cond instead of `if`, write & | ~ for `and`, `or` and "
    "`not`, loop with eo.while_loop or eo.fori_loop, index a tensor instead of a list or a NumPy "
    "array, or return the value and decide outside"
)


def failure(message: str, line: str = "") -> TraceError:
    return TraceError(f"{line or users_line()}: {message}")


def users_line() -> str:
    return str(Place.of_user())


def user_is_unpacking() -> bool:
    """Whether the line is at `a, b = x`, which fails in Python too unless x has that length."""
    frame, _ = users_frame()
    return frame.f_code.co_code[frame.f_lasti] == dis.opmap["UNPACK_SEQUENCE"]
