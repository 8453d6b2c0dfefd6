"""Checks of the values that options, rules and the decoder have in common."""

from __future__ import annotations

import json
import math
import operator
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

import eagerops as eo
from eagerops._array.sizes import number, shapes_hold
from eagerops._core.access import is_traced
from eagerops._core.symbolic import assumed
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidTypeError, InvalidValueError
from eagerops._runtime.device import CPU


def whole(name: str, value: Any, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise InvalidTypeError(f"{name} must be an integer, not {value!r}")
    if value < least:
        raise InvalidValueError(f"{name} must be at least {least}, not {value}")
    return int(value)


def finite(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float | np.integer | np.floating):
        raise InvalidTypeError(f"{name} must be a number, not {value!r}")
    if not math.isfinite(value):
        raise InvalidValueError(f"{name} must be finite, not {value}")
    return float(value)


def positive(name: str, value: Any) -> float:
    if finite(name, value) <= 0:
        raise InvalidValueError(f"{name} must be above 0, not {value}")
    return float(value)


def fraction(name: str, value: Any) -> float:
    if not 0 <= finite(name, value) <= 1:
        raise InvalidValueError(f"{name} must be from 0 to 1, not {value}")
    return float(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InvalidTypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def items(name: str, value: Any) -> list[Any]:
    if isinstance(value, Tensor | np.ndarray):
        value = value.tolist()
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        raise InvalidTypeError(f"{name} must be a list, not {value!r}")
    return list(value)


def token_list(name: str, value: Any) -> tuple[int, ...]:
    """One token or several."""
    value = value.tolist() if isinstance(value, Tensor | np.ndarray) else value
    listed = [value] if np.isscalar(value) else items(name, value)
    return tuple(whole(f"a token of {name}", token) for token in listed)


def token_lists(name: str, value: Any) -> tuple[tuple[int, ...], ...]:
    lists = tuple(token_list(name, items(f"each of {name}", each)) for each in items(name, value))
    if () in lists:
        raise InvalidValueError(f"{name} holds an empty list")
    return lists


def require(holds: Tensor | bool, message: str) -> None:
    """Raise unless this holds. In an exported file, the run fails instead."""
    if not assumed(number(holds), message):
        raise InvalidValueError(message)


def strings(name: str, value: Any) -> tuple[str, ...]:
    """One string or several."""
    listed = [value] if isinstance(value, str) else items(name, value)
    if not all(isinstance(each, str) for each in listed):
        raise InvalidTypeError(f"{name} must be strings, not {value!r}")
    if "" in listed:
        raise InvalidValueError(f"{name} holds an empty string")
    return tuple(listed)


def schema_text(name: str, value: Any) -> str:
    """A schema as JSON, from a dict, from JSON, or from a pydantic model."""
    if hasattr(value, "model_json_schema"):
        value = value.model_json_schema()
    try:
        schema = json.loads(value) if isinstance(value, str) else value
        if isinstance(schema, Mapping):
            return json.dumps(dict(schema), allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InvalidValueError(f"{name} is not valid JSON: {error}") from None
    raise InvalidTypeError(f"{name} must be a dict, such as {{'type': 'object'}}, not {value!r}")


def on_cpu(x: Tensor) -> Tensor:
    return x if x.device is CPU else x.to(CPU)


def host_matrix(name: str, value: Any, *, bools: bool = False) -> Tensor:
    """Tokens or their mask, as int64 [batch, length] on the host."""
    try:
        matrix = eo.array(value, device=CPU)  # A copy, as the caller may fill its array again.
    except eo.TraceError:
        raise
    except eo.Error as error:
        raise error._within(name) from None
    if matrix.ndim != 2 or not shapes_hold(all, matrix):
        raise InvalidValueError(
            f"{name} must be [batch, length] and not empty, but it is {describe(matrix)}"
        )
    if matrix.dtype.kind not in ("biuf" if bools else "iu"):
        raise InvalidTypeError(f"{name} must be integers, not {describe(matrix)}")
    return matrix.astype(eo.int64, copy=False)


def host_tokens(name: str, value: Any) -> Tensor:
    tokens = host_matrix(name, value)
    # An embedding would count a negative token from its end, and give no error.
    if not is_traced(tokens) and min(map(min, tokens.tolist())) < 0:
        raise InvalidValueError(f"{name} holds a negative token")
    return tokens


def host_mask(name: str, value: Any, tokens: Tensor) -> Tensor:
    mask = host_matrix(name, value, bools=True)
    if not shapes_hold(operator.eq, mask, tokens):
        raise InvalidValueError(
            f"{name} is {list(mask.shape)}, but its tokens are {list(tokens.shape)}"
        )
    if not is_traced(mask) and ((mask != 0) & (mask != 1)).any():
        raise InvalidValueError(f"{name} must be 1 for a token and 0 for padding")
    return mask
