"""Householder reflections with LAPACK's choice of signs, and the QR decomposition made of them."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from eagerops import _dtypes as dt
from eagerops._array.composite import composite, tensor
from eagerops._array.linalg import stacks
from eagerops._array.linalg.control import for_each
from eagerops._array.linalg.stacks import END, SMALLEST_NORMAL, adjoint, magnitude, squared
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidValueError
from eagerops._typing import Operand


class QRResult(NamedTuple):
    """A matrix as `Q @ R`, where Q has orthonormal columns and R is upper triangular.

    Attributes:
        Q: [..., m, k], with orthonormal columns.
        R: [..., k, n], upper triangular.
    """

    Q: Tensor
    R: Tensor


class Reflection(NamedTuple):
    """H = I - tau v v*, for each matrix of a stack. With a further axis, a sequence of them."""

    v: Value
    tau: Value

    def times(self, g: Graph, x: Value) -> Value:
        """H x."""
        return x - self.v * (self.tau * g.MatMul(adjoint(g, self.v), x))

    def after(self, g: Graph, x: Value) -> Value:
        """x H."""
        return x - (g.MatMul(x, self.v) * self.tau) * adjoint(g, self.v)

    def inverse(self) -> Reflection:
        return Reflection(self.v, self.tau.conj())


def reflection(g: Graph, x: Value, is_head: Value, head: Value) -> tuple[Reflection, Value]:
    """The H whose inverse leaves only the head of the column x, and the real number left there."""
    scale = g.Max(g.ReduceMax(magnitude(x), [1]), SMALLEST_NORMAL)
    alpha, tail = head / scale, g.Where(is_head, 0, x) / scale
    rest = g.ReduceSum(squared(tail), [1])
    length = g.Sqrt(rest + squared(alpha))
    beta = g.Where(g.Reciprocal(alpha.real) < 0, length, -length)  # -0.0 counts as negative.
    is_identity = (rest + abs(alpha.imag) if x.dtype in dt.COMPLEX else rest).equals(0)
    gap = alpha - beta.astype(x.dtype)
    v = g.Where(is_head, 1, tail / g.Where(is_identity, 1, gap))
    tau = g.Where(is_identity, 0, -gap / beta)
    return Reflection(v, tau), g.Where(is_identity, head.real, beta * scale)


def triangularized(g: Graph, stack: Value, pivoting: bool = False) -> tuple[Reflection, Value]:
    """The reflections whose product is Q, and the first min(m, n) rows of R.

    With `pivoting`, the longest column that is left is always the next. The columns keep their
    places, so R is triangular only up to their order. Its squares must not overflow.
    """
    columns = g.positions(stack, -1)

    def step(g: Graph, k: Value, a: Value) -> list[Value]:
        rows = g.positions(a, -2)
        if pivoting:
            chosen = g.ArgMax(g.ReduceSum(squared(a), [1]), axis=2)
            x = g.GatherElements(a, g.Expand(chosen, g.Shape(rows)), axis=2)
        else:
            chosen, x = k, g.Gather(a, k, axis=2)
        h, beta = reflection(g, x, rows.equals(0), g.Gather(x, [0], axis=1))
        a, is_chosen = h.inverse().times(g, a), columns.equals(chosen)
        row = g.Where(is_chosen, beta.astype(a.dtype), g.Gather(a, [0], axis=1))
        rest = g.Slice(a, [1], [END], [1])
        if pivoting:
            rest = rest * (~is_chosen).astype(dt.float64)
        return [rest, g.Pad(h.v, g.Concat(k, [0], axis=0), None, [1]), h.tau, row]

    count = g.Min(g.size_of(stack, 1), g.size_of(stack, 2))
    _, v, tau, rows = for_each(g, count, step, stack)
    r = g.Transpose(g.Squeeze(rows, [2]), perm=[1, 0, 2])
    return Reflection(v, tau), r if pivoting else g.Trilu(r)


def product_with(g: Graph, sequence: Reflection, x: Value) -> Value:
    """Q x."""

    def step(g: Graph, turn: Value, x: Value) -> list[Value]:
        k = g.Squeeze(-1 - turn, [0])
        return [Reflection(g.Gather(sequence.v, k), g.Gather(sequence.tau, k)).times(g, x)]

    return for_each(g, g.size_of(sequence.v, 0), step, x)[0]


@composite("qr")
def _qr(g: Graph, x: Value, *, mode: str) -> list[Value]:
    a = stacks.matrices(x)
    m, n = g.size_of(a, -2), g.size_of(a, -1)
    k = g.Min(m, n)
    inner = m if mode == "complete" else k

    def padded(g: Graph, y: Value, axis: int, length: Value) -> Value:
        return g.Pad(y, g.Concat([0], length - k, axis=0), None, [axis])

    def compute(g: Graph, stack: Value) -> list[Value]:
        sequence, r = triangularized(g, stack)
        if mode == "r":
            return [r]
        if mode == "raw":
            v = g.Transpose(g.Squeeze(sequence.v, [3]), perm=[1, 0, 2])
            packed = padded(g, g.Trilu(v, 1), 1, n) + stacks.transposed(g, padded(g, r, 1, m))
            return [packed, g.Transpose(g.Squeeze(sequence.tau, [2, 3]))]
        q = product_with(g, sequence, stacks.identity(g, stack, m, inner))
        return [q, padded(g, r, 1, m) if mode == "complete" else r]

    def of_nothing(g: Graph) -> list[Value]:
        if mode == "raw":
            return [stacks.transposed(g, a), stacks.filled(g, a, 0, a.dtype, k)]
        r = stacks.filled(g, a, 0, a.dtype, inner, n)
        return [r] if mode == "r" else [stacks.identity(g, a, m, inner), r]

    return stacks.rounded(stacks.on_stack(g, a, compute, of_nothing), stacks.result_dtype(x))


def qr(x: Operand, /, *, mode: Literal["reduced", "complete"] = "reduced") -> QRResult:
    """Factor each matrix as `Q @ R`, where Q has orthonormal columns and R is upper triangular.

    The signs are the same as NumPy's.

    Args:
        x: A matrix, [m, n], or a stack of them.
        mode: With "reduced", Q has `min(m, n)` columns. With "complete", it is square.

    Examples:
        >>> q, r = eo.linalg.qr([[3.0, 1.0], [4.0, 2.0]])
        >>> r.round(6)
        Tensor([[-5. , -2.2],
                [ 0. ,  0.4]], dtype=float64)
    """
    if mode not in ("reduced", "complete"):
        raise InvalidValueError(f"mode is 'reduced' or 'complete', not {mode!r}")
    return QRResult(*_qr.several(tensor(x), mode=mode))


def triangular_factor(x: Any) -> Tensor:
    return _qr(tensor(x), mode="r")


def packed_factors(x: Any) -> tuple[Tensor, ...]:
    """The transpose of R with the reflections' vectors below it, as LAPACK has them, and tau."""
    return _qr.several(tensor(x), mode="raw")
