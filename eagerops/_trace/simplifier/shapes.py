"""The dtype and the shape of a node's outputs, and whether it can fail on such inputs.

onnx's inference would not tell the last, and does not relate one unknown length to another.
"""

from __future__ import annotations

import math
import operator
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from eagerops import _dtypes as dt
from eagerops._dtypes import DType
from eagerops._trace.simplifier.cuts import axes_within, cuts_of, sliced_axes
from eagerops._trace.simplifier.terms import Dim, Step, Term, is_positive, product, quotient


class Inferred(NamedTuple):
    # None for a length, or for the whole shape, that only a run can tell.
    shape: Sequence[Dim | None] | None = None
    may_fail: bool = True


_UNARY = (
    "Abs Acos Acosh Asin Asinh Atan Atanh BitwiseNot Cast Ceil Cos Cosh Erf Exp Floor Identity "
    "IsInf IsNaN Log Neg Not Reciprocal Relu Round Sigmoid Sign Sin Sinh Sqrt Tan Tanh"
).split()
_COMPARISONS = "Equal Greater GreaterOrEqual Less LessOrEqual".split()
_BROADCASTING = (
    "Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Max Min Mod Mul Or Pow Sub Sum Where Xor"
).split()
_REDUCTIONS = [f"Reduce{x}" for x in "L1 L2 LogSumExp Max Mean Min Prod Sum SumSquare".split()]
_KEEPING_SHAPE = "Clip CumSum LogSoftmax ScatterElements ScatterND Softmax Trilu".split()
RESHAPES = ("Flatten", "Reshape", "Squeeze", "Unsqueeze")
ELEMENTWISE = frozenset((*_UNARY, *_COMPARISONS, *_BROADCASTING))
_DTYPES = {
    **dict.fromkeys((*_COMPARISONS, "IsInf", "IsNaN"), dt.bool_),
    **dict.fromkeys(("ArgMax", "ArgMin", "NonZero", "Shape", "Size"), dt.int64),
    "MatMulInteger": dt.int32,
}


def dtype_of(step: Step, output: int) -> DType | None:
    if step.op_type == "Cast":
        return dt.FROM_ONNX.get(step.attributes["to"])
    if step.op_type == "TopK" and output:
        return dt.int64
    data: Term = step.inputs[step.op_type == "Where"]
    return _DTYPES.get(step.op_type, data.dtype)


def infer(step: Step) -> Inferred:
    """The outputs of an op in `KNOWN_OPS` have one shape."""
    if any(x and x.shape is None for x in step.inputs):
        return _reshaped_anything(step) if step.op_type == "Reshape" else Inferred()
    return KNOWN_OPS[step.op_type](step)


def broadcast(*shapes: Sequence[Dim | None]) -> Inferred:
    result: list[Dim | None] = []
    may_fail = False
    for axis in range(-max(map(len, shapes)), 0):
        dims = {shape[axis] for shape in shapes if -axis <= len(shape)} - {1}
        if len(dims) > 1:
            may_fail, dims = True, {dim for dim in dims if isinstance(dim, int)} or {None}
        result.append(None if len(dims) > 1 else next(iter(dims), 1))
    return Inferred(result, may_fail)


def _elementwise(step: Step) -> Inferred:
    found = broadcast(*(x.dims for x in step.inputs))
    if step.op_type in ("Div", "Mod") and step.first.dtype not in dt.FLOATS:
        divisor = step.inputs[1].constant
        return Inferred(found.shape, found.may_fail or divisor is None or not divisor.all())
    return found


def _reduced(step: Step, axes: range | list[int] | None) -> Inferred:
    shape, keeps = step.first.dims, step.attributes.get("keepdims", 1)
    if axes is None or (axes := axes_within(axes, len(shape))) is None:
        return Inferred([None] * len(shape) if keeps else None)
    kept = [1 if at in axes else dim for at, dim in enumerate(shape) if keeps or at not in axes]
    return Inferred(kept, not all(is_positive(shape[axis]) for axis in axes))


def _reduction(step: Step) -> Inferred:
    named = step.optional(1)
    axes = named.numbers if named else []
    takes_all = axes == [] and not step.attributes.get("noop_with_empty_axes")
    return _reduced(step, range(len(step.first.dims)) if takes_all else axes)


def _top_k(step: Step) -> Inferred:
    shape: list[Dim | None] = [*step.first.dims]
    shape[step.axis(-1)] = (_lengths(step.inputs[1]) or [None])[0]
    return Inferred(shape)


def _lengths(x: Term) -> list[Dim | None] | None:
    elements = x.elements
    if elements is None:
        return None
    return [None if isinstance(n, int) and n < 0 else n for n in elements]


def _reshaped_anything(step: Step) -> Inferred:
    wanted = _lengths(step.inputs[1])
    if wanted is None or step.attributes.get("allowzero"):
        return Inferred(wanted)
    return Inferred([n if n is not None and is_positive(n) else None for n in wanted])


def _reshape(step: Step) -> Inferred:
    old, wanted = step.first.dims, step.inputs[1].elements
    choice = step.inputs[1].made_by("Where")
    if (
        choice
        and choice.inputs[1].numbers == [-2]
        and choice.inputs[2].shape == choice.result.shape
    ):
        # An assertion: it fails on a length of -2, or else takes the other shape.
        return Inferred(_reshape(replace(step, inputs=(step.first, choice.inputs[2]))).shape)
    if wanted is None:
        return Inferred()
    shape: list[Dim | None] = [*(_reshaped_anything(step).shape or ())]
    for axis, (own, dim) in enumerate(zip(old, wanted, strict=False)):
        if shape[axis] is None and dim in (0, own):
            shape[axis] = own
    known = [dim for dim in shape if dim is not None]
    if len(known) == len(shape):
        return Inferred(shape, product(known) != product(old))
    if len(known) == len(shape) - 1 and -1 in wanted:
        shape[shape.index(None)] = quotient(product(old), product(known))
    return Inferred(shape, None in shape)


def _flatten(step: Step) -> Inferred:
    shape, axis = step.first.dims, step.axis(1)
    return Inferred([product(shape[:axis]), product(shape[axis:])], False)


def _squeeze(step: Step) -> Inferred:
    shape, named = step.first.dims, step.optional(1)
    if named is None:
        is_known = all(isinstance(dim, int) for dim in shape)
        return Inferred([dim for dim in shape if dim != 1], False) if is_known else Inferred()
    if not named.numbers or (axes := axes_within(named.numbers, len(shape))) is None:
        return Inferred()
    kept = [dim for axis, dim in enumerate(shape) if axis not in axes]
    return Inferred(kept, any(shape[axis] != 1 for axis in axes))


def _unsqueeze(step: Step) -> Inferred:
    shape, named = [*step.first.dims], step.inputs[1].numbers
    if named is None or (axes := axes_within(named, len(shape) + len(named))) is None:
        return Inferred()
    for axis in sorted(axes):
        shape.insert(axis, 1)
    return Inferred(shape, False)


def permutation(step: Step) -> tuple[int, ...]:
    return tuple(step.attributes.get("perm") or reversed(range(len(step.first.dims))))


def _expand(step: Step) -> Inferred:
    if (wanted := _lengths(step.inputs[1])) is None:
        return Inferred()
    found = broadcast(step.first.dims, wanted)
    return Inferred(found.shape, found.may_fail or None in wanted)


def _tile(step: Step) -> Inferred:
    shape, counts = step.first.dims, _lengths(step.inputs[1])
    if counts is None or len(counts) != len(shape):
        return Inferred([None] * len(shape))
    pairs = zip(shape, counts, strict=True)
    return Inferred([None if n is None else product((dim, n)) for dim, n in pairs], None in counts)


def _concat(step: Step) -> Inferred:
    axis, shapes = step.axis(), Counter(map(operator.attrgetter("shape"), step.inputs))
    others = {shape[:axis] + shape[axis + 1 :] for shape in shapes}
    lengths = [product((shape[axis], n)) for shape, n in shapes.items() if shape[axis] != 0]
    known = [dim for dim in lengths if isinstance(dim, int)]
    length = sum(known) if known == lengths else lengths[0] if len(lengths) == 1 else None
    # ORT compares the other axes only of the inputs that have elements.
    full = (shape for shape in shapes if len(others) == 1 or all(map(is_positive, shape)))
    model = max(full, key=lambda shape: [*map(type, shape)].count(int), default=None)
    if model is None:
        return Inferred([None] * len(step.first.dims))
    return Inferred([*model[:axis], length, *model[axis + 1 :]], len(others) > 1)


def _slice(step: Step) -> Inferred:
    shape, cuts = step.first.dims, cuts_of(step)
    if cuts is not None:
        return Inferred(
            [cuts[at].length(n) if at in cuts else n for at, n in enumerate(shape)], False
        )
    axes, strides = sliced_axes(step), step.optional(4)
    lengths = [None if axes is None or at in axes else n for at, n in enumerate(shape)]
    fits = axes is not None and all(x.shape == (len(axes),) for x in step.inputs[1:] if x)
    return Inferred(lengths, not fits or (strides is not None and 0 in (strides.numbers or [0])))


def _pad(step: Step) -> Inferred:
    shape: list[Dim | None] = [*step.first.dims]
    named, widths = step.optional(3), step.inputs[1].elements
    axes = named.numbers if named else range(len(shape))
    axes = None if axes is None else axes_within(axes, len(shape))
    if axes is None or widths is None or len(widths) != 2 * len(axes):
        return Inferred([None] * len(shape))
    for axis, before, after in zip(axes, widths, widths[len(axes) :], strict=False):
        parts = [x for x in (shape[axis], before, after) if isinstance(x, int)]
        if (before, after) != (0, 0):
            shape[axis] = sum(parts) if len(parts) == 3 and sum(parts) >= 0 else None
    only_adds = all(isinstance(x, int) and x >= 0 for x in widths)
    is_constant = step.attributes.get("mode", b"constant") == b"constant"
    return Inferred(shape, not (only_adds and is_constant and shape))


def _is_within(index: Term, length: Dim) -> bool:
    if index.constant is None or not index.constant.size:
        return False
    least = length if isinstance(length, int) else int(is_positive(length))
    return bool(-least <= index.constant.min() and index.constant.max() < least)


def _gather(step: Step) -> Inferred:
    shape, index, axis = step.first.dims, step.inputs[1], step.axis()
    result = [*shape[:axis], *index.dims, *shape[axis + 1 :]]
    return Inferred(result, not _is_within(index, shape[axis]))


def _gather_elements(step: Step) -> Inferred:
    shape, index = step.first.dims, step.inputs[1]
    return Inferred(index.dims, len(shape) != 1 or not _is_within(index, shape[0]))


def _gather_nd(step: Step) -> Inferred:
    *outer, depth = step.inputs[1].dims
    if not isinstance(depth, int):
        return Inferred()
    return Inferred([*outer, *step.first.dims[step.attributes.get("batch_dims", 0) + depth :]])


def _compress(step: Step) -> Inferred:
    if "axis" not in step.attributes:
        return Inferred([None])
    return Inferred([None if at == step.axis() else n for at, n in enumerate(step.first.dims)])


def _range(step: Step) -> Inferred:
    start, stop, stride = (x.elements[0] if x.shape == () else None for x in step.inputs)
    if not isinstance(stride, int) or not stride:
        return Inferred([None])
    if isinstance(start, int) and isinstance(stop, int):
        return Inferred([max(-((start - stop) // stride), 0)], False)
    return Inferred([stop if (start, stride) == (0, 1) else None], False)


def range_is_at_most(step: Step, most: int) -> bool:
    """For a Range of constants, whose length in floats is for ORT to round."""
    start, stop, stride = (
        float(x.constant.flat[0]) if x.constant.size else math.nan for x in step.inputs
    )
    return stride != 0 and abs((stop - start) / stride) <= most


def _matrix_product(step: Step) -> Inferred:
    x, y = (each.dims for each in step.inputs[:2])
    batch = broadcast(x[:-2], y[:-2]).shape or ()
    return Inferred([*batch, *x[-2:-1], *(y[-1:] if len(y) > 1 else ())])


def _gemm(step: Step) -> Inferred:
    x, y = (each.dims for each in step.inputs[:2])
    turned_x, turned_y = (bool(step.attributes.get(name)) for name in ("transA", "transB"))
    return Inferred([x[turned_x], y[not turned_y]])


def measured(step: Step) -> tuple[Dim, ...]:
    """The lengths that a Shape gives."""
    return step.first.dims[step.attributes.get("start", 0) : step.attributes.get("end")]


KNOWN_OPS: dict[str, Callable[[Step], Inferred]] = {
    **dict.fromkeys(ELEMENTWISE, _elementwise),
    **dict.fromkeys(_REDUCTIONS, _reduction),
    **dict.fromkeys(_KEEPING_SHAPE, lambda step: Inferred(step.first.dims)),
    **dict.fromkeys(("ArgMax", "ArgMin"), lambda step: _reduced(step, [step.axis()])),
    **dict.fromkeys(("MatMul", "MatMulInteger"), _matrix_product),
    "Compress": _compress,
    "Concat": _concat,
    "Expand": _expand,
    "Flatten": _flatten,
    "Gather": _gather,
    "GatherElements": _gather_elements,
    "GatherND": _gather_nd,
    "Gemm": _gemm,
    "NonZero": lambda step: Inferred([len(step.first.dims) or None, None], False),
    "Pad": _pad,
    "Range": _range,
    "Reshape": _reshape,
    "Shape": lambda step: Inferred([len(measured(step))], False),
    "Size": lambda step: Inferred([], False),
    "Slice": _slice,
    "Squeeze": _squeeze,
    "Tile": _tile,
    "TopK": _top_k,
    "Transpose": lambda step: Inferred([step.first.dims[at] for at in permutation(step)], False),
    "Unsqueeze": _unsqueeze,
}
