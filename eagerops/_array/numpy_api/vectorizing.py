"""`vectorize`, which calls a Python function on each element."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any

from eagerops import _array as xp
from eagerops._array.composite import tensor, tensors
from eagerops._array.numpy_api.arguments import NO_VALUE
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidTypeError, InvalidValueError, UnsupportedError
from eagerops._typing import DTypeLike

__all__ = ["vectorize"]


def vectorize(
    pyfunc: Callable[..., object] = NO_VALUE,
    otypes: Iterable[DTypeLike] | None = None,
    doc: str | None = None,
    excluded: Iterable[int | str] | None = None,
    cache: bool = False,
    signature: None = None,
) -> Callable[..., Any]:
    """Make a function of Python numbers take tensors, by calling it on each element.

    The loop runs in Python and needs the values, so it is slow, and cannot be fused or exported.

    Args:
        pyfunc: The function. Without it, the result is a decorator.
        otypes: The dtype of each result. None takes them from a call on the first elements.
        doc: A docstring to use instead of the function's.
        excluded: The positions and the names of arguments that are passed on whole.
        cache: Has no effect.
        signature: Must be None. For functions of vectors, use `apply_along_axis`.

    Examples:
        >>> np.vectorize(lambda n: bin(n).count("1"))([1, 3, 7])
        Tensor([1, 2, 3], dtype=int64)
    """
    if signature is not None:
        raise UnsupportedError("vectorize takes no signature; use apply_along_axis or a loop")
    if pyfunc is NO_VALUE:
        return functools.partial(vectorize, otypes=otypes, doc=doc, excluded=excluded)
    if not callable(pyfunc):
        raise InvalidTypeError(f"vectorize takes a function, not a {type(pyfunc).__name__}")
    whole = {*(excluded or ())}

    @functools.wraps(pyfunc)
    def vectorized(*args: Any, **kwargs: Any) -> Any:
        given: dict[Any, Any] = {**dict(enumerate(args)), **kwargs}
        names = [name for name in given if name not in whole]

        def call(*elements: Any) -> Any:
            values = given | dict(zip(names, elements, strict=True))
            positional = [values.pop(at) for at in range(len(args))]
            return pyfunc(*positional, **values)

        return _mapped(call, tensors(*map(given.get, names)), otypes) if names else call()

    vectorized.__doc__ = doc or vectorized.__doc__
    return vectorized


def _mapped(function: Callable[..., Any], operands: list[Tensor], otypes: Any) -> Any:
    spread = xp.broadcast_arrays(*operands)
    columns = [*map(xp.ravel, spread)]
    if otypes is None:
        if not columns[0].size:
            raise InvalidValueError("vectorize needs otypes where there are no elements")
        # As in NumPy, a trial on typed scalars decides the dtypes.
        otypes = [tensor(y).dtype for y in _several(function(*(x.numpy()[0] for x in columns)))]
    rows = [_several(function(*each)) for each in zip(*(x.tolist() for x in columns), strict=True)]
    if any(len(row) != len(otypes) for row in rows):
        raise InvalidValueError(f"the function must give {len(otypes)} results for each element")
    results = tuple(
        xp.asarray([row[at] for row in rows], dtype).reshape(spread[0].shape)
        for at, dtype in enumerate(otypes)
    )
    return results if len(results) > 1 else results[0]


def _several(result: Any) -> tuple[Any, ...]:
    return result if isinstance(result, tuple) else (result,)
