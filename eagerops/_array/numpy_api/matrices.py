"""Identity, triangular and Vandermonde matrices."""

from __future__ import annotations

from typing import SupportsIndex

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import tensor
from eagerops._array.data_types import promoted
from eagerops._array.numpy_api.arguments import cast_to
from eagerops._array.sizes import size as as_size
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError
from eagerops._runtime.device import DeviceLike
from eagerops._typing import DTypeLike, Operand, Order, TensorLike

__all__ = ["eye", "identity", "tri", "tril", "triu", "vander"]


def eye(
    N: SupportsIndex,
    M: SupportsIndex | None = None,
    k: SupportsIndex = 0,
    dtype: DTypeLike = float,
    order: Order = "C",
    *,
    device: DeviceLike | None = None,
    like: object = None,
) -> Tensor:
    """A matrix with ones on one diagonal, and zeros elsewhere.

    Args:
        N: The number of rows.
        M: The number of columns. None is as many as there are rows.
        k: How far above the main diagonal that one lies. A negative one lies below.
        dtype: The dtype of the result.
        order: Has no effect, since tensors have no layout.
        device: Where the result is made. None is the default device.
        like: Has no effect.

    Examples:
        >>> np.eye(2, 3, k=1)
        Tensor([[0., 1., 0.],
                [0., 0., 1.]], dtype=float64)
    """
    return xp.eye(N, M, k, dtype, device=device)


def identity(n: SupportsIndex, dtype: DTypeLike | None = None, *, like: object = None) -> Tensor:
    """The identity matrix.

    Args:
        n: The number of rows and of columns.
        dtype: The dtype of the result. None is float64.
        like: Has no effect.
    """
    return xp.eye(n, dtype=dtype)


def tri(
    N: SupportsIndex,
    M: SupportsIndex | None = None,
    k: SupportsIndex = 0,
    dtype: DTypeLike = float,
    *,
    like: object = None,
) -> Tensor:
    """A matrix with ones on and below one diagonal, and zeros elsewhere.

    Args:
        N: The number of rows.
        M: The number of columns. None is as many as there are rows.
        k: How far above the main diagonal that one lies. A negative one lies below.
        dtype: The dtype of the result.
        like: Has no effect.

    Examples:
        >>> np.tri(3, dtype=bool)
        Tensor([[ True, False, False],
                [ True,  True, False],
                [ True,  True,  True]], dtype=bool)
    """
    is_low = xp.arange(N)[:, None] + as_size(k) >= xp.arange(N if M is None else M)
    return cast_to(is_low, dt.as_dtype(dtype))


def tril(m: TensorLike, k: SupportsIndex = 0) -> Tensor:
    """A copy with zeros above one diagonal.

    Args:
        m: A matrix, or a stack of them in the last two axes.
        k: How far above the main diagonal that one lies. A negative one lies below.

    Examples:
        >>> np.tril([[1, 2], [3, 4]])
        Tensor([[1, 0],
                [3, 4]], dtype=int64)
    """
    return xp.tril(tensor(m), k)


def triu(m: TensorLike, k: SupportsIndex = 0) -> Tensor:
    """A copy with zeros below one diagonal.

    Args:
        m: A matrix, or a stack of them in the last two axes.
        k: How far above the main diagonal that one lies. A negative one lies below.

    Examples:
        >>> np.triu([[1, 2], [3, 4]], k=1)
        Tensor([[0, 2],
                [0, 0]], dtype=int64)
    """
    return xp.triu(tensor(m), k)


def vander(x: Operand, N: SupportsIndex | None = None, increasing: bool = False) -> Tensor:
    """The Vandermonde matrix: each row has the powers of one element of a vector.

    Args:
        x: The vector.
        N: The number of powers. None is the vector's length.
        increasing: Whether the powers rise from left to right. By default they fall.

    Examples:
        >>> np.vander([2, 3], 3)
        Tensor([[4, 2, 1],
                [9, 3, 1]], dtype=int64)
    """
    x = tensor(x)
    if x.ndim != 1:
        raise InvalidValueError(f"vander takes a vector, not {describe(x)}")
    count = x.shape[0] if N is None else as_size(N)
    factors = xp.broadcast_to(cast_to(x, promoted(x.dtype, dt.int64))[:, None], (x.shape[0], count))
    powers = xp.cumulative_prod(factors, axis=1, include_initial=True)[:, :count]
    return powers if increasing else xp.flip(powers, 1)
