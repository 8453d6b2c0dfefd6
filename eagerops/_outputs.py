"""`Outputs`, the results of a model's run."""

from __future__ import annotations

import dis
import sys
from collections.abc import ItemsView, Iterator, KeysView, Mapping, ValuesView
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from eagerops._core.tensor import Tensor, describe
from eagerops._core.user_code import warn
from eagerops._errors import HabitWarning, InvalidKeyError, listed

_UNPACKING = frozenset((dis.opmap["UNPACK_SEQUENCE"], dis.opmap["UNPACK_EX"]))


class Outputs(Mapping[str, Tensor]):
    """The results of a model's run, by name or by position.

    It is a mapping, where a session gives a list. A loop over it gives the names, and so does `a, b
    = model(x)`, with a `HabitWarning`. Write `a, b = model(x).values()`, or `model(x)[0]` for a
    model with one output.

    An output that is an ONNX sequence or map is a list or a dict, although type checkers take every
    output for a tensor.

    Examples:
        >>> def extremes(x):
        ...     return {"least": x.min(), "greatest": x.max()}
        >>> model = eo.load(eo.export(extremes, eo.arange(3)))
        >>> out = model([4, 9, 2])
        >>> out
        Outputs(least: int64[], greatest: int64[])
        >>> out["greatest"].item(), out[0].item()
        (9, 2)
    """

    def __init__(self, results: dict[str, Any]) -> None:
        self._results = results

    @overload
    def __getitem__(self, key: str | int) -> Tensor: ...
    @overload
    def __getitem__(self, key: slice) -> list[Tensor]: ...
    def __getitem__(self, key: str | int | slice) -> Any:
        try:
            return self._results[key] if isinstance(key, str) else [*self._results.values()][key]
        except (KeyError, IndexError):
            raise InvalidKeyError(f"there is no output {key!r}; there are {listed(self)}") from None

    def keys(self) -> KeysView[str]:
        """The names of the outputs."""
        return self._results.keys()

    def values(self) -> ValuesView[Tensor]:
        """The outputs in order, as in `logits, hidden = model(x).values()`."""
        return self._results.values()

    def items(self) -> ItemsView[str, Tensor]:
        """A pair of a name and a tensor for each output."""
        return self._results.items()

    def __contains__(self, key: object) -> bool:
        return key in self._results

    def __iter__(self) -> Iterator[str]:
        caller = sys._getframe().f_back
        if caller and caller.f_code.co_code[caller.f_lasti] in _UNPACKING:
            warn(
                f"unpacking a model's outputs gives their names ({listed(self._results)}), as with "
                "a dict; unpack model(...).values() for the tensors, or .keys() for the names",
                HabitWarning,
            )
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def __repr__(self) -> str:
        shown = (
            f"{name}: {describe(y) if isinstance(y, Tensor) else y}" for name, y in self.items()
        )
        return f"Outputs({', '.join(shown)})"

    # A type checker would take this for a promise that the outputs are an array.
    if not TYPE_CHECKING:

        def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
            warn(
                f"as an array, a model's outputs are their names ({listed(self._results)}); "
                "choose one output, as in model(...)[0]",
                HabitWarning,
            )
            return np.array([*self._results], dtype)
