"""Running a graph on complex tensors, which ORT takes and gives as pairs of real numbers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from eagerops import _dtypes as dt
from eagerops._runtime.memory import as_pairs, from_pairs
from eagerops._runtime.session import Session


class ComplexSession(Session):
    def __init__(self, session: Session, gives_complex: Sequence[bool]) -> None:
        self._session, self._gives_complex = session, gives_complex

    def run(self, outputs: Sequence[str], feeds: Any) -> list[Any]:
        real = {name: as_pairs(x) if x.dtype in dt.COMPLEX else x for name, x in feeds.items()}
        results = zip(self._session.run(outputs, real), self._gives_complex, strict=True)
        return [from_pairs(y) if is_complex else y for y, is_complex in results]
