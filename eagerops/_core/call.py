"""`call`: any ONNX op by name, on inputs as users write them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from eagerops._compiler.op_function import OpFunction
from eagerops._core.conversion import operands_for
from eagerops._core.dispatch import dispatch
from eagerops._core.op import find_op
from eagerops._core.tensor import Tensor
from eagerops._runtime.device import DeviceLike

# A tensor, an array, a Python number, string or list, an OrtValue, a DLPack producer, or None.
TensorLike: TypeAlias = Any

# The ops that wrappers have called with no attributes, by name.
_plain_ops: dict[str, OpFunction] = {}


def call(
    op_type: str,
    /,
    *inputs: Any,
    domain: str = "",
    opset: int | None = None,
    outputs: int | None = None,
    device: DeviceLike | None = None,
    **attributes: Any,
) -> Any:
    """Run an op by name, with inputs by position and attributes by keyword.

    `opset` selects that version's meaning of the op; the default is the newest. `outputs` is a
    count; the default is the required outputs, and at least one. One output comes back bare,
    several as a tuple. The op runs where its tensors are, unless `device` says otherwise.
    """
    return find_op(op_type, domain, opset, outputs, device, attributes)(*inputs)


def invoke(
    op_type: str,
    inputs: Sequence[Any],
    device: DeviceLike | None,
    attributes: Mapping[str, Any] | None = None,
    outputs: int | None = None,
    domain: str = "",
) -> Any:
    """What the generated wrappers call."""
    if attributes or outputs is not None or device is not None:
        function = find_op(op_type, domain, None, outputs, device, attributes or {})._function
    elif (known := _plain_ops.get(op_type)) is not None:
        function = known
    else:
        function = _plain_ops[op_type] = find_op(op_type, domain, None, None, None, {})._function
    for x in inputs:
        if type(x) is not Tensor:
            return dispatch(function, operands_for(function, inputs))
    return dispatch(function, inputs)
