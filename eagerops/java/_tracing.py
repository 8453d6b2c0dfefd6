"""What `Fused.java`, `ControlFlow.java` and `Conversation.java` call."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import eagerops as eo
from eagerops._core.tensor import Tensor
from eagerops._trace.export import exported
from eagerops.java import _interrupts
from eagerops.java._conversation import Conversation, OutsideConversationError, call_lambda
from eagerops.java._functions import adapter

Tensors = list[Tensor]


@adapter
def begin_conversation(number: int) -> Conversation:
    conversation = Conversation()
    _interrupts.running[number] = conversation.cancellation, None
    return conversation


@adapter
def end_conversation(conversation: Conversation, number: int) -> None:
    del _interrupts.running[number]
    conversation.end()


@adapter
def tell(conversation: Conversation, method: str, *arguments: Any) -> Any:
    return getattr(conversation, method)(*arguments)


@adapter
def make_fused(name: str) -> Callable[..., Tensors]:
    def body(*inputs: Tensor) -> Any:
        return call_lambda(0, [*inputs])

    body.__name__ = name
    return eo.fuse(body)


@adapter
def call_fused(fused: Callable[..., Tensors], *inputs: Tensor) -> Tensors | None:
    """None if no trace fits, and Java must call again in a conversation."""
    try:
        return fused(*inputs)
    except OutsideConversationError:
        return None


@adapter
def export_lambda(
    path: str, opset: int | None, examples: dict[str, Tensor], output_names: Sequence[str]
) -> None:
    def fused(**inputs: Tensor) -> Any:
        return call_lambda(0, [inputs[name] for name in examples])

    exported(fused, (), examples, path, opset, output_names=output_names)


@adapter
def trace_cond(predicate: Tensor, operands: Tensors) -> Any:
    return eo.cond(predicate, partial(call_lambda, 0), partial(call_lambda, 1), operands)


@adapter
def trace_while(state: Tensors) -> Any:
    return eo.while_loop(partial(call_lambda, 0), partial(call_lambda, 1), state)


@adapter
def trace_fori(lower: Any, upper: Any, state: Tensors) -> Any:
    return eo.fori_loop(lower, upper, lambda i, x: call_lambda(0, eo.asarray(i), x), state)


@adapter
def trace_scan(state: Tensors, xs: Tensors) -> Any:
    return eo.scan(partial(call_lambda, 0), state, xs)


@adapter
def truth(predicate: Tensor) -> bool:
    return bool(predicate)


@adapter
def pinned_shape(x: Tensor) -> tuple[int, ...]:
    return tuple(map(operator.index, x.shape))


@adapter
def length(x: Tensor, axis: int) -> Tensor:
    return eo.asarray(x.shape[axis], device=x.device)


@adapter
def pinned_length(x: Tensor, axis: int) -> int:
    return operator.index(x.shape[axis])
