"""Products and norms."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Literal

from eagerops import _dtypes as dt
from eagerops._array import transposed
from eagerops._array.composite import axes_in, axis_in, composite, tensor, tensors
from eagerops._array.data_types import averaged, in_common, working
from eagerops._array.extremes import extreme
from eagerops._array.floats import squared_magnitude
from eagerops._array.sizes import integer, shapes_hold
from eagerops._array.statistics import Positions, in_any_layout, reduce, sum_class
from eagerops._compiler import equations
from eagerops._compiler.formulas import count_of
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.rules import explanations, products
from eagerops._compiler.value import Value
from eagerops._core.access import element_count, lengths_of
from eagerops._core.symbolic import tensor_from
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError, UnsupportedError
from eagerops._runtime.pool import LARGE
from eagerops._typing import Axes, Axis, TensorLike


def _product(g: Graph, op_type: str, operands: Sequence[Value], **settings: Any) -> Value:
    values = in_common(*operands)
    dtype = values[0].dtype
    counted = [x.astype(dt.float32) for x in values] if dtype == dt.bool_ else values
    return g.op(op_type, *counted, strict=True, **settings)[0].astype(dtype)


@composite(
    "matmul",
    explain=lambda inputs: explanations.matrix_product(*(x.shape for x in inputs)),
    classify=products.product_class,
)
def _matmul(g: Graph, x: Value, y: Value, *, input_class: InputClass) -> Value:
    return _product(g, "MatMul", (x, y), input_class=input_class)


def matmul(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 @ x2`: the matrix product of the last two axes, with the leading ones broadcast.

    Args:
        x1: `[..., M, K]`, or a vector of `K`.
        x2: `[..., K, N]`, or a vector of `K`.

    Examples:
        >>> eo.matmul([[1, 2], [3, 4]], [1, 10])
        Tensor([21, 43], dtype=int64)
    """
    if type(x1) is not Tensor or type(x2) is not Tensor:
        x1, x2 = tensors(x1, x2)
    if element_count(x1) + element_count(x2) >= LARGE and {x1.ndim, x2.ndim} == {1, 2}:
        # A vector gives the same product on the other side of the matrix's transpose.
        if transposed.is_transposed(x1) and lengths_of(x1)[1] == element_count(x2):
            return _matmul(x2, transposed.mirrored(x1))
        if transposed.is_transposed(x2) and lengths_of(x2)[0] == element_count(x1):
            return _matmul(transposed.mirrored(x2), x1)
    return _matmul(x1, x2)


def _tensordot_class(inputs: Sequence[Any], *, left: Positions, right: Positions) -> InputClass:
    return products.contraction_class(math.prod(inputs[0].shape[axis] for axis in left))


@composite("tensordot", classify=_tensordot_class)
def _tensordot(
    g: Graph, x: Value, y: Value, *, left: Positions, right: Positions, input_class: InputClass
) -> Value:
    def as_matrix(value: Value, rows: list[int], columns: list[int]) -> Value:
        lengths = [g.Reshape(count_of(g, value, axes), [1]) for axes in (rows, columns)]
        ordered = g.Transpose(value, perm=rows + columns) if value.rank > 1 else value
        return g.Reshape(ordered, g.Concat(*lengths, axis=0), allowzero=1)

    rows = [axis for axis in range(x.rank) if axis not in left]
    columns = [axis for axis in range(y.rank) if axis not in right]
    matrices = as_matrix(x, rows, list(left)), as_matrix(y, list(right), columns)
    lengths = [*(g.size_of(x, axis) for axis in rows), *(g.size_of(y, axis) for axis in columns)]
    shape = g.Concat(*lengths, axis=0) if lengths else g.constant([], dt.int64)
    return g.Reshape(_product(g, "MatMul", matrices, input_class=input_class), shape, allowzero=1)


def tensordot(x1: TensorLike, x2: TensorLike, /, axes: int | Sequence[Axes] = 2) -> Tensor:
    """Sums of products over pairs of axes. The result has the other axes of `x1`, then of `x2`.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand.
        axes: A number `n`, for the last `n` axes of `x1` and the first `n` of `x2`; or a pair, of
            the axes of `x1` and those of `x2` that go with them.

    Examples:
        >>> eo.tensordot(eo.ones((2, 3, 4)), eo.ones((5, 3)), ([1], [1])).shape
        (2, 4, 5)
    """
    x, y = tensors(x1, x2)
    if not isinstance(axes, tuple | list):
        count = integer(axes, "axes")
        axes = list(range(-count, 0)), list(range(count))
    left, right = axes_in(axes[0], x.ndim), axes_in(axes[1], y.ndim)
    if not shapes_hold(lambda a, b: [a[i] for i in left] == [b[i] for i in right], x, y):
        raise InvalidValueError(
            f"the axes {axes} of {describe(x)} and {describe(y)} differ in length"
        )
    return _tensordot(x, y, left=left, right=right)


def dot(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """NumPy's `dot`: the inner product of vectors, and the matrix product of matrices.

    Unlike `matmul`, it pairs every matrix of one stack with every matrix of the other.

    Args:
        x1: A tensor whose last axis is summed over, or a single number.
        x2: A tensor whose second to last axis, or only one, is summed over, or a single number.

    Examples:
        >>> eo.dot([1, 2], [3, 4])
        Tensor(11, dtype=int64)
    """
    x, y = tensors(x1, x2)
    return tensordot(x, y, (-1, -min(y.ndim, 2)) if x.ndim and y.ndim else 0)


def outer(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """The product of each element of `x1` with each of `x2`, as a matrix.

    Args:
        x1: A factor for each row. It is flattened.
        x2: A factor for each column. It is flattened.

    Examples:
        >>> eo.outer([1, 2], [1, 10, 100])
        Tensor([[  1,  10, 100],
                [  2,  20, 200]], dtype=int64)
    """
    x, y = tensors(x1, x2)
    return x.reshape(-1, 1) * y.reshape(1, -1)


@composite("vecdot", explain=lambda inputs: explanations.broadcasting([x.shape for x in inputs]))
def _vecdot(g: Graph, x: Value, y: Value, *, axes: tuple[int, int]) -> Value:
    def last(value: Value, axis: int) -> Value:
        order = [*(other for other in range(value.rank) if other != axis), axis]
        return value if axis == value.rank - 1 else g.Transpose(value, perm=order)

    x, y = in_common(last(x, axes[0]), last(y, axes[1]))
    inner = dt.float32 if x.dtype == dt.bool_ else working(x.dtype)
    return g.ReduceSum(x.astype(inner).conj() * y.astype(inner), [-1], keepdims=0).astype(x.dtype)


def vecdot(x1: TensorLike, x2: TensorLike, /, *, axis: Axis = -1) -> Tensor:
    """Dot products of `conj(x1)` and `x2` along an axis, with the other axes broadcast.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.
        axis: The axis to sum over, which has the same length in both.

    Examples:
        >>> eo.vecdot([[1, 2], [3, 4]], [1, 10])
        Tensor([21, 43], dtype=int64)
    """
    x, y = tensors(x1, x2)
    axes = axis_in(axis, x.ndim), axis_in(axis, y.ndim)
    if not shapes_hold(lambda a, b: a[axes[0]] == b[axes[1]], x, y):
        raise InvalidValueError(f"axis {axis} of {describe(x)} and {describe(y)} differs in length")
    return _vecdot(x, y, axes=axes)


@composite("einsum", classify=products.einsum_class)
def _einsum(g: Graph, *operands: Value, equation: str, input_class: InputClass) -> Value:
    return _product(g, "Einsum", operands, equation=equation, input_class=input_class)


def einsum(
    subscripts: str, /, *operands: TensorLike, optimize: bool | str | Sequence[object] = False
) -> Tensor:
    """Einstein summation, as in NumPy.

    Args:
        subscripts: A letter for each axis of each operand, and after "->" those of the result. The
            other letters are summed over, and "..." stands for any axes.
        *operands: The tensors, which are contracted from left to right.
        optimize: Ignored, so put the operands in a good order.

    Examples:
        >>> eo.einsum("bqd,bkd->bqk", eo.ones((2, 3, 8)), eo.ones((2, 5, 8))).shape
        (2, 3, 5)
    """
    values = tensors(*operands)
    equation = equations.spelt_out(subscripts, *(x.ndim for x in values))
    if not shapes_hold(lambda *shapes: not equation.misfit(*shapes), *values):
        raise InvalidValueError(equation.misfit(*map(lengths_of, values)))
    return _einsum(*values, equation=str(equation))


def norm_of(
    g: Graph, x: Value, order: float, axes: Positions, keepdims: bool, input_class: InputClass
) -> Value:
    if math.isinf(order):
        return extreme(
            g, "ReduceMax" if order > 0 else "ReduceMin", abs(x), axes, keepdims, input_class
        )
    if order == 2:
        return g.Sqrt(reduce(g, "ReduceSum", squared_magnitude(x), axes, keepdims, input_class))
    if order in (0, 1):
        terms = abs(x) if order else (~x.equals(0)).astype(x.real.dtype)
        return reduce(g, "ReduceSum", terms, axes, keepdims, input_class)
    return g.Pow(
        reduce(g, "ReduceSum", g.Pow(abs(x), order), axes, keepdims, input_class), 1 / order
    )


@composite("norm", classify=sum_class)
def _norm(
    g: Graph, x: Value, *, order: float, axes: Positions, keepdims: bool, input_class: InputClass
) -> Value:
    dtype = averaged(x.dtype)
    length = norm_of(g, x.astype(working(dtype)), order, axes, keepdims, input_class)
    return length.astype(dt.real_of(dtype))


def norm(
    x: TensorLike,
    /,
    ord: float | Literal["fro"] | None = None,
    axis: Axes | None = None,
    keepdims: bool = False,
) -> Tensor:
    """The vector norm along an axis; by default, the Euclidean norm of all of `x`.

    `eo.linalg` has the matrix norms.

    Args:
        x: A tensor, or anything that `asarray` takes.
        ord: The order: 2 by default, 1 for the sum of magnitudes, `inf` for the greatest, 0 for the
            number that are not zero, or any other power. Over several axes it is None or "fro".
        axis: The axis or axes to reduce; by default, all.
        keepdims: Whether the reduced axes stay, with length 1.

    Examples:
        >>> eo.norm([[3, 4], [5, 12]], axis=1)
        Tensor([ 5., 13.], dtype=float64)
    """
    x = tensor(x)
    axes = axes_in(axis, x.ndim)
    if ord not in (None, "fro") and (isinstance(ord, str) or len(axes) > 1):
        raise UnsupportedError(f"ord={ord!r} over {len(axes)} axes is a matrix norm; name one axis")
    order = 2.0 if ord is None or isinstance(ord, str) else float(ord)
    return in_any_layout(_norm, x)(x, order=order, axes=axes, keepdims=keepdims)


@composite("normalize", classify=sum_class)
def _normalize(
    g: Graph, x: Value, least: Value, *, order: float, axes: Positions, input_class: InputClass
) -> Value:
    y = x.astype(working(averaged(x.dtype)))
    return (y / g.Max(norm_of(g, y, order, axes, True, input_class), least)).astype(
        averaged(x.dtype)
    )


def normalize(
    x: TensorLike, /, p: float = 2.0, axis: Axes | None = -1, eps: float = 1e-12
) -> Tensor:
    """`x` divided by its norm along an axis, as by PyTorch's `normalize`.

    Args:
        x: A tensor, or anything that `asarray` takes.
        p: The order of the norm.
        axis: The axis or axes of each vector. The default is the last, where PyTorch's is 1.
        eps: The least divisor, so that a vector of zeros stays zeros.

    Examples:
        >>> eo.normalize([[3.0, 4.0], [0.0, 0.0]])
        Tensor([[0.6, 0.8],
                [0. , 0. ]], dtype=float64)
    """
    x = tensor(x)
    least = tensor_from(eps, dt.real_of(working(averaged(x.dtype))), x.device)
    return _normalize(x, least, order=float(p), axes=axes_in(axis, x.ndim))
