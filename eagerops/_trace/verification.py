"""Checking that an export, in a stock session, gives what the function gives."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

from eagerops import _dtypes as dt
from eagerops._core.tensor import Tensor
from eagerops._dtypes import Array
from eagerops._errors import Error
from eagerops._model import load
from eagerops._trace import trees
from eagerops._trace.trace import Trace
from eagerops._trace.trees import Flattened, Role

# Of an output's largest magnitude. An optimizer may reorder sums, and a model has many.
_LEAST_TOLERANCE = 1e-3
_ROUNDINGS = 16


def disagreement(
    source: Path | bytes, inputs: Mapping[str, Tensor], expected: Mapping[str, Any], is_random: bool
) -> str:
    """How the model differs from the `expected` outputs; empty if it does not."""
    try:
        outputs = load(source, "cpu").run({name: _as_ort_has_it(x) for name, x in inputs.items()})
    except Error as error:
        return f"it fails: {error}"
    for name, example in expected.items():
        got = outputs[name].numpy()
        wanted = _as_ort_has_it(example)
        if (got.dtype, got.ndim) != (wanted.dtype, wanted.ndim) or (
            got.shape != wanted.shape and not is_random
        ):
            return f"{name!r} is {got.dtype}{[*got.shape]}, not {wanted.dtype}{[*wanted.shape]}"
        if not is_random and (cause := _first_difference(name, got, wanted)):
            return cause
    return ""


def departure(traced: Trace, names: list[str], call: Callable[[], Any]) -> str:
    """How the traced results differ from those of a plain `call`; empty if they do not."""
    try:
        result = Flattened(call(), Role.STATE)
    except Exception as error:  # The function is the user's, and the export is already saved.
        return f"the plain call raises {error!r}"
    plain = dict(zip(trees.paths(result.structure), result.leaves, strict=True))
    for name, path, example in zip(
        names, trees.paths(traced.structure), traced.examples, strict=False
    ):
        if path not in plain:  # A stateful object, which only the trace takes apart.
            continue
        got, wanted = _as_ort_has_it(example), _as_ort_has_it(plain[path])
        if got.shape != wanted.shape:
            return f"{name!r} has the shape {[*got.shape]}, not {[*wanted.shape]}"
        if cause := _first_difference(name, got, wanted):
            return cause
    return ""


def _first_difference(name: str, got: Array, wanted: Array) -> str:
    if not (differs := _differing(got, wanted)).any():
        return ""
    at = tuple(np.argwhere(differs)[0].tolist())
    return (
        f"{name!r} differs in {differs.sum()} of {differs.size} elements; at {[*at]} it is "
        f"{got[at]}, not {wanted[at]}"
    )


def _as_ort_has_it(value: Any) -> Array:
    array = value.numpy() if isinstance(value, Tensor) else np.asarray(value)
    return dt.as_pairs(array) if array.dtype in dt.COMPLEX else array


def _differing(got: Array, wanted: Array) -> Array:
    if wanted.dtype not in dt.FLOATS:
        return np.asarray(got != wanted)
    tolerance = max(_LEAST_TOLERANCE, _ROUNDINGS * float(ml_dtypes.finfo(wanted.dtype).eps))
    got, wanted = got.astype(dt.float64), wanted.astype(dt.float64)
    # The limits of a dtype, which stand for masked values, say nothing about the scale.
    scale = np.abs(wanted).max(initial=0, where=np.abs(wanted) < 1e9)
    return np.asarray(~np.isclose(got, wanted, tolerance, tolerance * scale, equal_nan=True))
