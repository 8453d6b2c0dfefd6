"""The dispatcher: find the cached model for a function and its inputs' signatures, and run it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from eagerops._compiler.function import MOST_INPUTS, WORTH_TUNING, Function, input_name
from eagerops._compiler.input_class import UNKNOWN
from eagerops._core import placement, recording, strided, views
from eagerops._core.operand import Operand, describe_operand
from eagerops._core.plan import Plan, make_plan
from eagerops._core.recording import observers
from eagerops._core.signature import tensor_signature
from eagerops._core.symbolic import recorder_among
from eagerops._core.tensor import Tensor, new_object, wrap
from eagerops._errors import DeviceError, Error, InvalidValueError
from eagerops._runtime import events
from eagerops._runtime.device import CPU, current_default
from eagerops._runtime.pool import LARGE

_NAMES = [input_name(position) for position in range(MOST_INPUTS)]
_MOST_DESCRIBED = 8


def dispatch(
    function: Function, inputs: Sequence[Operand], plan: Plan | None = None, observed: bool = False
) -> Any:
    """Run `function`. One result comes back bare, and several as a tuple."""
    if observers and not observed:
        return _record_or_time(function, inputs)
    key: tuple[Any, ...]
    if len(inputs) == 2:  # The commonest case, without the loop.
        x, y = inputs
        key, feeds = (
            (function.key, x._signature, y._signature),
            {"x0": x._storage, "x1": y._storage},
        )
        elements = x._size + y._size
    elif len(inputs) <= MOST_INPUTS:
        key, feeds, elements = (function.key,), {}, 0
        for x in inputs:
            key += (x._signature,)
            feeds[_NAMES[len(feeds)]] = x._storage
            elements += x._size
    else:
        raise InvalidValueError(f"{function.name} takes at most {MOST_INPUTS} inputs")
    if function.classify is not None:
        key += (function.classify([*feeds.values()]),)
    device = function.device or (inputs[0]._signature.device if inputs else current_default.get())
    pool = device._pool
    if elements >= WORTH_TUNING and device is CPU:
        if function.is_elementwise and (result := _by_columns(function, inputs)) is not None:
            return result
        if faster := function.tuned_for([*feeds.values()]):
            return dispatch(faster, inputs, observed=True)
        if plan := plan or pool.entries.get(key):
            _put_in_order(feeds)
    plan = plan or pool.entries.get(key)
    if plan is None:
        return _compile_and_run(function, inputs, key)
    plan.last_used = pool.calls = pool.calls + 1
    try:
        if plan.prepare is not None:
            plan.prepare(feeds)
        session = plan.session if elements < LARGE else pool.session_for_large(plan, elements)
        results = session.run(plan.outputs, feeds)
    except Error as error:
        raise explained(function, inputs, error) from None
    if plan.gives_one_tensor:
        # This is `wrap`, spelt out for the hot path.
        tensor: Tensor = new_object(Tensor)
        tensor._storage = data = results[0]
        signature = plan.last_result
        if signature is None or signature.rank != data.ndim:
            signature = plan.last_result = tensor_signature(data.dtype, data.ndim, device)
        tensor._signature = signature
        tensor._size = data.size
        tensor._family = None
        return tensor
    values = [placement.result(data, device) for data in results]
    return values[0] if len(values) == 1 else tuple(values)


def _by_columns(function: Function, inputs: Sequence[Any]) -> Tensor | None:
    """Where the matrices are transposed views, work on the memory behind them, as NumPy does."""
    behind = strided.transposed_operands([x._storage for x in inputs])
    if behind is None or any(x._signature.is_watched or x.device is not CPU for x in inputs):
        return None
    try:
        result = dispatch(function, [wrap(array, CPU) for array in behind], observed=True)
    except Error:
        return None  # The caller's own run describes the operands as they were given.
    return wrap(result._storage.T, CPU)


def _put_in_order(feeds: dict[str, Any]) -> None:
    for name, data in feeds.items():
        if type(data) is np.ndarray and not data.flags.c_contiguous and data.size >= WORTH_TUNING:
            if strided.is_transposed(data):
                base = wrap(data.T, CPU)
                feeds[name] = dispatch(strided.TRANSPOSITION, (base,), observed=True)._storage
            else:
                feeds[name] = strided.in_order(data)


def _record_or_time(function: Function, inputs: Sequence[Operand]) -> Any:
    # A call on constants alone just runs, unless it is random.
    if recorder := recorder_among(inputs) or (function.is_random and recording.recorder.get()):
        return recorder.record(function, inputs)
    if not events.logs:
        return dispatch(function, inputs, observed=True)
    device = function.device or (inputs[0]._signature.device if inputs else current_default.get())
    with events.span(function.name, str(device)):
        return dispatch(function, inputs, observed=True)


def _compile_and_run(function: Function, inputs: Sequence[Operand], key: tuple[Any, ...]) -> Any:
    if any(x._signature.is_watched for x in inputs):
        for x in inputs:
            views.note_read(x)
        return dispatch(function, inputs, observed=True)
    if any(x._signature.traced for x in inputs):
        return _record_or_time(function, inputs)
    try:
        device = placement.device_for(function, inputs)
    except Error as error:
        raise explained(function, inputs, error) from None
    if any(x._signature.device is not device for x in inputs if isinstance(x, Tensor)):
        moved = [placement.moved(x, device) if isinstance(x, Tensor) else x for x in inputs]
        return dispatch(function, moved)
    types = [x._signature.type for x in inputs]
    input_class = key[-1] if function.classify else UNKNOWN
    try:
        plan = device._pool.add(key, lambda: make_plan(function, types, input_class, device))
    except Error as error:
        raise explained(function, inputs, error) from None
    return dispatch(function, inputs, plan, observed=True)


def explained(function: Function, inputs: Sequence[Operand], error: Error) -> Error:
    """The error with the call put first, and with a plainer cause if there is one."""
    if not isinstance(error, DeviceError | MemoryError | TypeError):
        error = function.explain([x._storage for x in inputs]) or error
    shown = [describe_operand(x) for x in inputs[:_MOST_DESCRIBED]]
    if len(inputs) > _MOST_DESCRIBED:
        shown.append("...")
    return error._within(f"{function.name}({', '.join(shown)})")
