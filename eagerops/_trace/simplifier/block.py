"""`Block`: the nodes of one graph or subgraph, each simplified as it is added."""

from __future__ import annotations

import itertools
from collections import ChainMap
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from eagerops import _dtypes as dt
from eagerops._dtypes import Array
from eagerops._trace.simplifier import folding, shapes
from eagerops._trace.simplifier.terms import PLAIN_DTYPES, Dim, Step, Term, Unknown

# Gives an equal value for the node's one output, or None. The node is one that cannot fail.
Rewrite: TypeAlias = Callable[["Block", Step], Term | None]

_LARGEST_SHARED_BYTES = 1024
_DEEPEST = 24


@dataclass
class Context:
    """What the blocks of one model share."""

    opset: int
    rewrites: Mapping[str, Sequence[Rewrite]]
    constants: dict[Hashable, Term] = field(default_factory=dict)
    # Every constant lives until the model is written, so only small ones follow these.
    bytes_left: int = 1 << 27
    # How many rewrites are in progress, each having added the node of the next.
    depth: int = 0


class Block:
    def __init__(self, context: Context, outer: Block | None = None) -> None:
        self.context = context
        self.steps: list[Step] = []
        self._computed: ChainMap[Hashable, tuple[Term, ...]] = (
            outer._computed.new_child() if outer else ChainMap()
        )

    def inner(self) -> Block:
        """A block that sees this one's values."""
        return Block(self.context, self)

    def take_in(self, inner: Block) -> None:
        self.steps += inner.steps
        self._computed.update(inner._computed.maps[0])

    def constant(self, array: Array) -> Term:
        if array.nbytes > _LARGEST_SHARED_BYTES or array.dtype not in PLAIN_DTYPES:
            return Term(array.dtype, array.shape, constant=array)
        key, shared = (array.dtype, array.shape, array.tobytes()), self.context.constants
        if key not in shared:
            shared[key] = Term(array.dtype, array.shape, constant=array)
        return shared[key]

    def integers(self, values: Any) -> Term:
        return self.constant(np.array(values, dt.int64))

    def op(self, op_type: str, *inputs: Term | None, **attributes: Any) -> Term:
        return self.add(op_type, inputs, attributes)[0]

    def add(
        self,
        op_type: str,
        inputs: tuple[Term | None, ...],
        attributes: dict[str, Any],
        outputs: int = 1,
    ) -> tuple[Term, ...]:
        """The outputs of one of the `KNOWN_OPS`, which give the same values each time."""
        key = op_type, inputs, outputs, *attributes.items()
        if (known := self._computed.get(key)) is None:
            step = _inferred(op_type, inputs, attributes, outputs)
            known = self._folded(step) or self._rewritten(step) or self._kept(step)
            self._computed[key] = known
        return known

    def plain(self, op_type: str, *inputs: Term, **attributes: Any) -> Term:
        """`op` with no rewrite, for the form that a rewrite ends in."""
        key = "plain", op_type, inputs, *attributes.items()
        if (known := self._computed.get(key)) is None:
            step = _inferred(op_type, inputs, attributes, 1)
            known = self._computed[key] = self._folded(step) or self._kept(step)
        return known[0]

    def lengths(self, dims: Sequence[Dim]) -> Term:
        """A vector, read from the first tensors that had these lengths, so that no other is run."""
        if all(isinstance(dim, int) for dim in dims):
            return self.integers(dims)
        key = "lengths", *dims
        if (known := self._computed.get(key)) is None:
            runs = itertools.groupby(enumerate(dims), lambda each: _run_of(*each))
            parts = [self._measured([dim for _, dim in run]) for _, run in runs]
            vector = parts[0] if len(parts) == 1 else self.plain("Concat", *parts, axis=0)
            vector.entries = tuple(dims)
            known = self._computed[key] = (vector,)
        return known[0]

    def _measured(self, run: list[Dim]) -> Term:
        if not isinstance(run[0], Unknown):
            return self.integers(run)
        assert run[0].origin
        tensor, axis = run[0].origin
        return self.plain("Shape", tensor, start=axis, end=axis + len(run))

    def _folded(self, step: Step) -> tuple[Term, ...] | None:
        if any(x and x.constant is None for x in step.inputs) or not _is_plain(step):
            return None
        if (view := folding.as_view(step)) is not None:
            return (self.constant(view),)
        if not folding.is_worth_folding(step, self.context.bytes_left):
            return None
        if (arrays := folding.evaluate(step, self.context.opset)) is None:
            return None
        self.context.bytes_left -= sum(y.nbytes for y in arrays)
        return (*map(self.constant, arrays),)

    def _rewritten(self, step: Step) -> tuple[Term, ...] | None:
        context = self.context
        if step.may_fail or len(step.outputs) > 1 or context.depth == _DEEPEST:
            return None
        if step.op_type not in ("Shape", "Size") and not _is_plain(step):
            return None
        context.depth += 1
        attempts = (rewrite(self, step) for rewrite in context.rewrites.get(step.op_type, ()))
        simpler = next(filter(None, attempts), None)
        context.depth -= 1
        return (simpler,) if simpler else None

    def _kept(self, step: Step) -> tuple[Term, ...]:
        self.steps.append(step)
        return step.outputs


def _inferred(
    op_type: str, inputs: tuple[Term | None, ...], attributes: dict[str, Any], outputs: int
) -> Step:
    step = Step(op_type, inputs, attributes)
    shape, step.may_fail = shapes.infer(step)
    step.outputs = tuple(Term(shapes.dtype_of(step, at), shape, step) for at in range(outputs))
    return step


def _is_plain(step: Step) -> bool:
    return step.result.dtype in PLAIN_DTYPES and step.first.dtype in PLAIN_DTYPES


def _run_of(position: int, dim: Dim) -> Hashable:
    """Equal for neighbours that one Shape node can give."""
    if not isinstance(dim, Unknown) or dim.origin is None:
        return None
    tensor, axis = dim.origin
    return tensor, axis - position
