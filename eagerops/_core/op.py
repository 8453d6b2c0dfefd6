"""`Op`: an ONNX op with its attributes, made once and called often."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from eagerops._compiler.op_function import OpFunction
from eagerops._core.conversion import operands_for
from eagerops._core.dispatch import dispatch
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidTypeError
from eagerops._runtime.device import Device, DeviceLike, as_device
from eagerops._typing import Input

_REMEMBERED_OPS = 2048
_SIMPLE = frozenset((int, bool, str, bytes, type(None), type))
_ops: dict[Hashable, Op] = {}


class Op:
    """An ONNX op with its attributes, ready to be called on inputs. Make one with `op`."""

    __slots__ = ("_arguments", "_function")

    def __init__(
        self,
        op_type: str,
        domain: str,
        opset: int | None,
        outputs: int | None,
        device: Device | None,
        attributes: Mapping[str, Any],
        captures: Sequence[str] = (),
    ) -> None:
        try:
            opset, outputs = (None if n is None else operator.index(n) for n in (opset, outputs))
        except TypeError:
            raise InvalidTypeError("opset and outputs are integers") from None
        if not (isinstance(op_type, str) and isinstance(domain, str)):
            raise InvalidTypeError("an op's name and domain are strings")
        on_cpu = {
            name: value.numpy() if isinstance(value, Tensor) else value
            for name, value in attributes.items()
        }
        self._function = OpFunction(op_type, domain, opset, outputs, on_cpu, captures)
        self._function.device = device
        self._arguments = op_type, domain, opset, outputs, device, self._function.attributes

    def __call__(self, *inputs: Input) -> Any:
        """Run the op.

        Args:
            *inputs: Tensors, arrays or Python values. None leaves an optional one out.

        Returns:
            One output by itself, or several in a tuple.
        """
        for x in inputs:
            if type(x) is not Tensor:
                return dispatch(self._function, operands_for(self._function, inputs))
        return dispatch(self._function, inputs)  # type: ignore[arg-type]

    def __reduce__(self) -> tuple[Any, ...]:
        return Op, self._arguments

    def __repr__(self) -> str:
        op_type, domain, opset, outputs, device, attributes = self._arguments
        given = {"domain": domain or None, "opset": opset, "outputs": outputs, "device": device}
        shown = [
            f", {name}={value!r:.60}"
            for name, value in {**given, **attributes}.items()
            if value is not None
        ]
        return f"op({op_type!r}{''.join(shown)})"


def op(
    op_type: str,
    /,
    *,
    domain: str = "",
    opset: int | None = None,
    outputs: int | None = None,
    device: DeviceLike | None = None,
    **attributes: Any,
) -> Op:
    """An op to make once and call often, so that its attributes are read only once.

    Args:
        op_type: The op's name, such as "Softmax".
        domain: The op's domain, such as "com.microsoft"; by default, the standard one.
        opset: The version whose meaning of the op is wanted; by default, the newest.
        outputs: How many outputs to give; by default the required ones, and at least one.
        device: Where it runs; by default, where its tensors are.
        **attributes: The op's attributes, under ONNX's names.

    Examples:
        >>> leaky = eo.op("LeakyRelu", alpha=0.5)
        >>> leaky(eo.asarray([-2, 2], eo.float32))
        Tensor([-1.,  2.], dtype=float32)
    """
    return find_op(op_type, domain, opset, outputs, device, attributes)


def find_op(
    op_type: str,
    domain: str,
    opset: int | None,
    outputs: int | None,
    device: DeviceLike | None,
    attributes: Mapping[str, Any],
) -> Op:
    """The op, remembered if its attributes are small and cannot change."""
    chosen = None if device is None else as_device(device)
    key: list[Any] = [op_type, domain, opset, outputs, chosen]
    for name, value in attributes.items():
        kind = type(value)
        if kind in _SIMPLE or isinstance(value, np.dtype):
            key += name, kind, value
        elif kind is float:
            key += name, kind, value.hex()
        elif kind in (list, tuple) and len(value) <= 16 and {*map(type, value)} <= {int}:
            key += name, kind, tuple(value)
        else:
            return Op(op_type, domain, opset, outputs, chosen, attributes)
    try:
        return _ops[tuple(key)]
    except (KeyError, TypeError):
        pass
    made = Op(op_type, domain, opset, outputs, chosen, attributes)
    if len(_ops) >= _REMEMBERED_OPS:
        _ops.clear()
    _ops[tuple(key)] = made
    return made
