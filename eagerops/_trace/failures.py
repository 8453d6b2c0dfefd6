"""Errors that point at the user's line."""

from __future__ import annotations

import dis
from collections.abc import Callable
from typing import Any

from eagerops._core.user_code import Place, users_frame, warn
from eagerops._errors import HabitWarning, TraceError

ONLY_TENSORS = "sequences, maps and optionals cannot be traced; keep them outside"
ESCAPED = (
    "this value was made while a function, a branch or a loop's body was traced, and means nothing "
    "outside it; pass it as an argument, and return it instead of storing it"
)
VALUE_NEEDED = (
    "Python cannot use the value of {} here: the function is traced once and then runs for any "
    "values. Choose with eo.where or eo.cond instead of `if`, write & | ~ for `and`, `or` and "
    "`not`, loop with eo.while_loop or eo.fori_loop, leave out float(), int() and .item(), use "
    "eagerops' functions for max, min, sorted, math and NumPy, index a tensor instead of a list "
    "or a NumPy array, or return the value and decide outside"
)


def failure(message: str, line: str = "") -> TraceError:
    return TraceError(f"{line or users_line()}: {message}")


def users_line() -> str:
    return str(Place.of_user())


def warn_of_outer_assignments(*bodies: Callable[..., Any]) -> None:
    """A `nonlocal` or `global` variable would change when a body is traced, not when it runs."""
    for code in (body.__code__ for body in bodies if hasattr(body, "__code__")):
        names = dict.fromkeys(
            each.argval
            for each in dis.get_instructions(code)
            if each.opname == "STORE_GLOBAL"
            or (each.opname == "STORE_DEREF" and each.argval in code.co_freevars)
        )
        for name in names:
            warn(
                f"{code.co_name} assigns to the outer variable {name!r}, which happens when it is "
                "traced and not each time that it runs; make that a part of the loop's state or "
                "of the branch's result",
                HabitWarning,
            )


def user_is_unpacking() -> bool:
    """Whether the line is at `a, b = x`, which fails in Python too unless x has that length."""
    frame, _ = users_frame()
    return frame.f_code.co_code[frame.f_lasti] == dis.opmap["UNPACK_SEQUENCE"]
