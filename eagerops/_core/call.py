"""`call`: any ONNX op by name, on inputs as users write them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from eagerops._compiler.op_function import OpFunction
from eagerops._core.conversion import operands_for
from eagerops._core.dispatch import dispatch
from eagerops._core.op import find_op
from eagerops._core.tensor import Tensor
from eagerops._runtime.device import DeviceLike
from eagerops._typing import Input

# The ops that wrappers have called with no attributes, by name.
_plain_ops: dict[str, OpFunction] = {}


def call(
    op_type: str,
    /,
    *inputs: Input,
    domain: str = "",
    opset: int | None = None,
    outputs: int | None = None,
    device: DeviceLike | None = None,
    **attributes: Any,
) -> Any:
    """Run any op by its name, with inputs by position and attributes by keyword.

    `eagerops.ops` has a typed function for each standard op. This reaches the others too, such as
    those of ORT's own domains and of `load_op_library`.

    Args:
        op_type: The op's name, such as "Softmax".
        *inputs: Tensors, arrays or Python values. None leaves an optional one out.
        domain: The op's domain, such as "com.microsoft"; by default, the standard one.
        opset: The version whose meaning of the op is wanted; by default, the newest.
        outputs: How many outputs to give; by default the required ones, and at least one.
        device: Where it runs; by default, where its tensors are.
        **attributes: The op's attributes, under ONNX's names.

    Returns:
        One output by itself, or several in a tuple.

    Examples:
        >>> eo.call("Concat", [1, 2], [3], axis=0)
        Tensor([1, 2, 3], dtype=int64)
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
