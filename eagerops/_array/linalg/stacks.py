"""What the algorithms share. A stack has three axes: its matrices, their rows and their columns.

All work is done in float64, as NumPy does it, and is rounded to the input's precision at the end.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Sequence

from eagerops import _dtypes as dt
from eagerops._array.composite import reshaped
from eagerops._array.data_types import averaged, promoted
from eagerops._array.linalg.control import Body, branch, unless
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import ComplexValue, Value
from eagerops._dtypes import DType
from eagerops._errors import InvalidTypeError, LinAlgError

EPSILON = sys.float_info.epsilon
SMALLEST_NORMAL = sys.float_info.min
# A bound for Slice that is past any end.
END = 2**62


def result_dtype(*operands: Value) -> DType:
    for x in operands:
        if x.dtype not in dt.INEXACT | dt.INTEGERS | {dt.bool_}:
            raise InvalidTypeError(f"it is not defined for {dt.name_of(x.dtype)}")
    return promoted(*(averaged(x.dtype) for x in operands))


def widened(x: Value, dtype: DType) -> Value:
    return x.astype(dt.complex128 if dtype in dt.COMPLEX else dt.float64)


def rounded(results: Iterable[Value], dtype: DType) -> list[Value]:
    """In the precision of `dtype`. Real results stay real, and complex ones complex."""
    return [
        y.astype(dt.complex_of(dtype) if y.dtype in dt.COMPLEX else dt.real_of(dtype))
        for y in results
    ]


def require_matrices(rank: int) -> None:
    if rank < 2:
        raise LinAlgError(f"a matrix needs two dimensions, but this tensor has {rank}")


def matrices(x: Value) -> Value:
    """An argument in the working precision."""
    require_matrices(x.rank)
    return widened(x, result_dtype(x))


def square(g: Graph, x: Value) -> Value:
    require_matrices(x.rank)
    return unless(g, ~g.size_of(x, -2).equals(g.size_of(x, -1)), "the matrix is not square", x)


def batch_shape(g: Graph, x: Value) -> Value:
    return g.Shape(x, end=-2) if x.rank > 2 else g.constant([], dt.int64)


def on_stack(g: Graph, x: Value, compute: Body, when_empty: Body) -> list[Value]:
    """`compute(graph, stack)` of a tensor with any number of batch axes, which its results get.

    No algorithm meets an empty tensor: `when_empty(graph)` gives the results for that.
    """

    def stacked(g: Graph) -> Sequence[Value]:
        if x.rank == 2:
            return [g.Squeeze(y, [0]) for y in compute(g, g.Unsqueeze(x, [0]))]
        if x.rank == 3:
            return compute(g, x)
        results = compute(g, reshaped(g, x, [-1], g.Shape(x, start=-2)))
        batch = batch_shape(g, x)
        return [
            reshaped(g, y, batch, *(g.size_of(y, at) for at in range(1, y.rank))) for y in results
        ]

    return branch(g, g.Size(x).equals(0), when_empty, stacked)


def filled(g: Graph, x: Value, fill: float, dtype: DType, *lengths: Value) -> Value:
    """A tensor with the batch axes of `x`, and then these."""
    return g.Expand(g.constant(fill, dtype), g.Concat(batch_shape(g, x), *lengths, axis=0))


def identity(g: Graph, x: Value, rows: Value, columns: Value) -> Value:
    """An identity matrix for each matrix of `x`, in its dtype."""
    down, across = (g.index_range(0, g.Squeeze(each, [0])) for each in (rows, columns))
    ones = g.Unsqueeze(down, [1]).equals(across).astype(x.real.dtype)
    return g.Expand(ones, g.Concat(batch_shape(g, x), rows, columns, axis=0)).astype(x.dtype)


def transposed(g: Graph, x: Value) -> Value:
    return g.Transpose(x, perm=[*range(x.rank - 2), x.rank - 1, x.rank - 2])


def adjoint(g: Graph, x: Value) -> Value:
    return transposed(g, x).conj()


def diagonal_column(g: Graph, stack: Value) -> Value:
    """The diagonal of each matrix as a column. No matrix may be taller than it is wide."""
    return g.Slice(g.Reshape(stack, [0, -1, 1]), [0], [END], [1], g.size_of(stack, -1) + 1)


def rows_at(g: Graph, stack: Value, positions: Value) -> Value:
    """`positions` has a column for each matrix."""
    return g.GatherND(stack, positions, batch_dims=1).known_as(stack.type)


def sorting_order(g: Graph, column: Value, falling: bool) -> Value:
    return g.op("TopK", column, g.size_of(column, 1), axis=1, largest=falling, outputs=2)[1]


def inverse_order(g: Graph, order: Value) -> Value:
    return g.ScatterElements(order, order, g.Expand(g.positions(order, 1), g.Shape(order)), axis=1)


def magnitude(x: Value) -> Value:
    """Within a factor of 1.5 of the absolute value, and much cheaper for complex numbers."""
    return abs(x.real) + abs(x.imag) if isinstance(x, ComplexValue) else abs(x)


def squared(x: Value) -> Value:
    return x.real * x.real + x.imag * x.imag if isinstance(x, ComplexValue) else x * x


def lengths_along(g: Graph, x: Value, axis: int) -> Value:
    """Euclidean norms, with no square that overflows or underflows."""
    scale = g.Max(g.ReduceMax(magnitude(x), [axis]), SMALLEST_NORMAL)
    return g.Sqrt(g.ReduceSum(squared(x / scale), [axis])) * scale


def power_of_two(g: Graph, logarithm: Value) -> Value:
    """A normal number near exp(logarithm), by which one can scale without rounding."""
    return g.Pow(2.0, g.Floor(g.Max(g.Min(logarithm / math.log(2), 1023), -1022)))


def scale_of(g: Graph, stack: Value) -> Value:
    """What to divide each matrix by to bring it near 1; NaN for a matrix that is not finite."""
    largest = g.ReduceMax(
        g.Max(abs(stack.real), abs(stack.imag)) if isinstance(stack, ComplexValue) else abs(stack),
        [1, 2],
    )
    return power_of_two(g, g.Log(largest)) + g.ReduceSum(magnitude(stack - stack), [1, 2])
