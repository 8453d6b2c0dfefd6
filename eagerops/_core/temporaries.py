"""Telling `x[key] += y`, whose part is put back at once, from `part += y`, by its references."""

from __future__ import annotations

import dis
import sys


class _Probe:
    count = 0

    def __getitem__(self, key: int) -> _Probe:
        return _Probe()

    def __setitem__(self, key: int, part: _Probe) -> None:
        self.count = part.count

    def __iadd__(self, other: int) -> _Probe:
        self.count = sys.getrefcount(self)
        return self


def _references_to_a_temporary() -> int | None:
    whole, named = _Probe(), _Probe()
    whole[0] += 1
    named += 1
    return whole.count if whole.count < named.count else None


# None in a Python whose counts do not tell a temporary from a variable.
_REFERENCES_TO_A_TEMPORARY = _references_to_a_temporary()
_BINARY_OP = dis.opmap.get("BINARY_OP")


def is_put_back(references: int) -> bool:
    """For an in-place operator to ask, with its `sys.getrefcount(self)`."""
    if references != _REFERENCES_TO_A_TEMPORARY:
        return False
    caller = sys._getframe(1).f_back  # It must be the operator, and not a call of the method.
    return caller is not None and caller.f_code.co_code[caller.f_lasti] == _BINARY_OP
