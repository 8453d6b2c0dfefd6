"""The values and nodes of a graph that is being simplified, and their lengths."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import onnx

from eagerops import _dtypes as dt
from eagerops._dtypes import Array, DType

# Others are left as they are: ORT lacks kernels for them, or casts around its kernels.
PLAIN_DTYPES = (dt.INTEGERS | {dt.bool_, dt.float32, dt.float64}) - dt.EXTENDED
# A longer vector is no shape.
MOST_ENTRIES = 64


@dataclass(eq=False, slots=True)
class Factor:
    """A number that can differ from call to call."""

    is_positive: bool = False
    # As the length of the first tensor that had it.
    length: Unknown | None = field(default=None, repr=False)


@dataclass(frozen=True, slots=True)
class Unknown:
    """A length as a product. Two that are equal are the same in every call."""

    coefficient: int
    factors: tuple[Factor, ...]
    # A tensor that has this length, and its axis.
    origin: tuple[Term, int] | None = field(default=None, compare=False, repr=False)


Dim: TypeAlias = int | Unknown
Shape: TypeAlias = tuple[Dim, ...]


def product(dims: Iterable[Dim]) -> Dim:
    coefficient = 1
    factors: list[Factor] = []
    for dim in dims:
        if isinstance(dim, int):
            coefficient *= dim
        else:
            coefficient *= dim.coefficient
            factors += dim.factors
    if not factors or not coefficient:
        return coefficient
    return Unknown(coefficient, tuple(sorted(factors, key=id)))


def quotient(whole: Dim, part: Dim) -> Dim | None:
    """None unless it is a whole number in every call."""
    if not is_positive(part):
        return None
    dividend, divisor = (Unknown(x, ()) if isinstance(x, int) else x for x in (whole, part))
    left = [*dividend.factors]
    for factor in divisor.factors:
        if factor not in left:
            return None
        left.remove(factor)
    coefficient, remainder = divmod(dividend.coefficient, divisor.coefficient)
    return None if remainder else Unknown(coefficient, tuple(left)) if left else coefficient


def is_positive(dim: Dim) -> bool:
    return dim > 0 if isinstance(dim, int) else all(x.is_positive for x in dim.factors)


class Term:
    """A value. Its dtype and its shape are None where they are not known."""

    __slots__ = ("constant", "dtype", "entries", "shape", "step")

    def __init__(
        self,
        dtype: DType | None,
        shape: Sequence[Dim | None] | None,
        step: Step | None = None,
        constant: Array | None = None,
    ) -> None:
        self.dtype, self.step, self.constant = dtype, step, constant
        self.shape = None if shape is None else (*map(self._own, shape, range(len(shape))),)
        # Of an int64 scalar or vector that is made of lengths: each element, where it is known.
        self.entries: tuple[Dim | None, ...] | None = None

    def _own(self, dim: Dim | None, axis: int) -> Dim:
        if isinstance(dim, int) or (dim and dim.origin):
            return dim
        own = replace(dim or Unknown(1, (Factor(),)), origin=(self, axis))
        if own.coefficient != 1 or len(own.factors) > 1:
            return own
        own.factors[0].length = first = own.factors[0].length or own
        return first

    @property
    def dims(self) -> Shape:
        """The shape, for a caller that has seen it to be known."""
        assert self.shape is not None
        return self.shape

    @property
    def numbers(self) -> list[int] | None:
        """The elements of a constant, such as a list of axes."""
        return None if self.constant is None else self.constant.ravel().tolist()

    @property
    def elements(self) -> Sequence[Dim | None] | None:
        """What is known of each element of a short vector or a scalar."""
        if self.entries is not None or self.shape is None or len(self.shape) > 1:
            return self.entries
        count = self.shape[0] if self.shape else 1
        if not isinstance(count, int) or count > MOST_ENTRIES:
            return None
        return self.numbers or [None] * count

    def made_by(self, *op_types: str) -> Step | None:
        """Its node, if that is one of these ops and can be skipped."""
        step = self.step
        return step if step and step.op_type in op_types and not step.may_fail else None


class Body(NamedTuple):
    """A subgraph. It has the declarations of the one that it was read from."""

    source: onnx.GraphProto
    parameters: list[Term]
    steps: list[Step]
    results: list[Term]


@dataclass(eq=False, slots=True)
class Step:
    """A node. An input that is left out is None."""

    op_type: str
    inputs: tuple[Any, ...]
    attributes: dict[str, Any]
    # Whether some call may fail here. It then has to run even if only its shape is used.
    may_fail: bool = True
    outputs: tuple[Term, ...] = ()
    # For an op that is copied as it is, apart from its inputs and its `bodies`.
    source: onnx.NodeProto | None = None
    bodies: dict[str, Body] | None = None

    @property
    def first(self) -> Term:
        return self.inputs[0]  # type: ignore[no-any-return]

    @property
    def result(self) -> Term:
        return self.outputs[0]

    def optional(self, position: int) -> Term | None:
        return self.inputs[position] if position < len(self.inputs) else None

    def axis(self, default: int = 0) -> int:
        """The attribute, counted from the front of the first input."""
        axis: int = self.attributes.get("axis", default)
        return axis + len(self.first.dims) if axis < 0 else axis
