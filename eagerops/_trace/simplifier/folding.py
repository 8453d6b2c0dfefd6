"""Computing a node whose inputs are constants, with the kernel that would run it."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import onnx

from eagerops import _dtypes as dt
from eagerops._compiler.target import model_of
from eagerops._dtypes import Array, DType
from eagerops._errors import DeviceError, Error
from eagerops._runtime.device import CPU
from eagerops._runtime.session import Session
from eagerops._trace.simplifier.cuts import Cut, cuts_of
from eagerops._trace.simplifier.shapes import RESHAPES, range_is_at_most
from eagerops._trace.simplifier.terms import MOST_ENTRIES, Step, product

# A constant is kept for as long as its graph is.
_LARGEST_BYTES = 1 << 22
# Filling memory is quicker than reading it, once that no longer fits the processor's cache.
_LARGEST_FILLED_BYTES = 1 << 18
_NO_LARGER_THAN_INPUTS = ("Compress", "NonZero")


def as_view(step: Step) -> Array | None:
    """The result of a Slice or a Reshape, in its input's memory."""
    x = step.first.constant
    if x is None or step.may_fail or step.op_type not in ("Slice", *RESHAPES):
        return None
    if step.op_type in RESHAPES:
        return x.reshape([n for n in step.result.dims if isinstance(n, int)])
    for axis, cut in (cuts_of(step) or {}).items():
        x = x[(*[slice(None)] * axis, slice(*Cut.of(cut.places(x.shape[axis]))))]
    return x


def is_worth_folding(step: Step, bytes_left: int) -> bool:
    result = step.result
    if result.shape is None or result.dtype is None:
        return False
    most = _LARGEST_FILLED_BYTES if step.op_type in ("Expand", "Tile") else _LARGEST_BYTES
    most = max(most // result.dtype.itemsize, *(x.constant.size for x in step.inputs if x))
    most = min(most, max(bytes_left // result.dtype.itemsize, MOST_ENTRIES))
    if isinstance(count := product(result.shape), int):
        return count <= most
    if step.op_type == "Range":
        return range_is_at_most(step, most)
    return step.op_type in _NO_LARGER_THAN_INPUTS


def evaluate(step: Step, opset: int) -> list[Array] | None:
    """None if it fails, which is then left to a call that comes this way."""
    dtypes = tuple(x and x.dtype for x in step.inputs)
    outputs = tuple(f"y{position}" for position in range(len(step.outputs)))
    feeds = {f"x{position}": x.constant for position, x in enumerate(step.inputs) if x}
    try:
        session = _session(step.op_type, (*step.attributes.items(),), dtypes, outputs, opset)
        return session.run(outputs, feeds)
    except (DeviceError, MemoryError):
        raise
    except Error:
        return None


@lru_cache(maxsize=256)
def _session(
    op_type: str,
    attributes: tuple[tuple[str, Any], ...],
    dtypes: tuple[DType | None, ...],
    outputs: tuple[str, ...],
    opset: int,
) -> Session:
    """For inputs of any rank."""
    given = {f"x{position}": x for position, x in enumerate(dtypes) if x is not None}
    names = ["" if x is None else f"x{position}" for position, x in enumerate(dtypes)]
    graph = onnx.GraphProto(
        name="constant",
        node=[onnx.helper.make_node(op_type, names, outputs, **dict(attributes))],
        input=[onnx.helper.make_tensor_value_info(x, dt.TO_ONNX[given[x]], None) for x in given],
        output=[onnx.ValueInfoProto(name=name) for name in outputs],
    )
    return CPU._sessions.build(model_of(graph, {"": opset}).SerializeToString())
