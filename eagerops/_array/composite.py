"""An array function as one cached graph, however many ops it is made of."""

from __future__ import annotations

import copy
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Any, TypeAlias

from eagerops import _dtypes as dt
from eagerops._array.sizes import integer
from eagerops._compiler.function import Function
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.rules import explanations
from eagerops._compiler.value import Value
from eagerops._core import placement
from eagerops._core.deferred import DeferredModule
from eagerops._core.dispatch import dispatch
from eagerops._core.symbolic import tensor_from
from eagerops._core.tensor import Tensor, wrap
from eagerops._dtypes import DType
from eagerops._errors import AxisError, Error, InvalidValueError
from eagerops._runtime.device import Device

Build: TypeAlias = Callable[..., Value | Sequence[Value]]
Explain: TypeAlias = Callable[[Sequence[Any]], Error | None]

_MOST_DIMENSIONS = 64  # NumPy's limit.
_TENSOR = frozenset([Tensor])
# Its functions are made with this module.
creation = DeferredModule("eagerops._array.creation")


class Composite(Function):
    def __init__(
        self,
        name: str,
        build: Build,
        data_inputs: int | None = None,
        explain: Explain | None = None,
        classify: Callable[[Sequence[Any]], InputClass] | None = None,
        key: Hashable = None,
        breaks_fusion: bool = False,
        tune: Callable[[Sequence[Any]], Hashable] | None = None,
        indexes: bool = False,
    ) -> None:
        """The inputs after the first `data_inputs` are lengths and bounds, kept on the host.

        `tune` maps large host arrays to None, or to one of a few values that `build` then gets as
        `hint`. The graph for a hint must be right for any input; see `Function.tuned`. One that
        `indexes` looks up places in its first input.
        """
        self.name, self.key, self.classify = name, key or build, classify
        self.breaks_fusion, self._indexes = breaks_fusion, indexes
        self._build, self._data_inputs, self._explain = build, data_inputs, explain
        self.tuned = tune and partial(self._tuned_by, tune)
        self._by_hint: dict[Hashable, Composite] = {}

    def _tuned_by(
        self, tune: Callable[[Sequence[Any]], Hashable], inputs: Sequence[Any]
    ) -> Composite | None:
        if (hint := tune(inputs)) is None:
            return None
        if hint not in self._by_hint:
            twin = copy.copy(self)
            twin.key, twin.tuned = _Key((self.key, hint)), None
            twin._build = partial(self._build, hint=hint)
            self._by_hint[hint] = twin
        return self._by_hint[hint]

    def build(self, graph: Graph, inputs: Sequence[Any], input_class: InputClass) -> list[Value]:
        extra = {"input_class": input_class} if self.classify else {}
        built = self._build(graph, *inputs, **extra)
        return [built] if isinstance(built, Value) else list(built)

    def is_shape_like(self, position: int) -> bool:
        return self._data_inputs is not None and position >= self._data_inputs

    def needs_cpu(self, inputs: Sequence[Any]) -> bool:
        # A GPU answers for any index, even where there is no element to pick.
        return self._indexes and not inputs[0].size

    def explain(self, inputs: Sequence[Any]) -> Error | None:
        return self._explain(inputs) if self._explain else None


class Family:
    """The composites that one definition gives for its different settings."""

    def __init__(self, with_settings: Callable[..., Composite]) -> None:
        self.with_settings = with_settings

    def __call__(self, *tensors: Tensor, **settings: Any) -> Tensor:
        return dispatch(self.with_settings(**settings), tensors)  # type: ignore[no-any-return]

    def several(self, *tensors: Tensor, **settings: Any) -> tuple[Tensor, ...]:
        results = dispatch(self.with_settings(**settings), tensors)
        return results if isinstance(results, tuple) else (results,)


def composite(
    name: str,
    data_inputs: int | None = None,
    explain: Explain | None = None,
    classify: Callable[..., InputClass] | None = None,
    breaks_fusion: bool = False,
    tune: Callable[..., Hashable] | None = None,
    view: Callable[..., Any] | None = None,
    indexes: bool = False,
) -> Callable[[Build], Family]:
    """Turns `build(g, *values, **settings)` into a function of `(*tensors, **settings)`.

    Each choice of settings has a model of its own, so lengths go in as tensors instead.
    """

    def decorate(build: Build) -> Family:
        @lru_cache(maxsize=256)
        def with_settings(**settings: Any) -> Composite:
            key = _Key((build, *settings.items()))
            class_of = classify and partial(classify, **settings)
            bound = partial(build, **settings)
            hint_of = tune and partial(tune, **settings)
            function = Composite(
                name, bound, data_inputs, explain, class_of, key, breaks_fusion, hint_of, indexes
            )
            function.view = view and partial(view, **settings)
            return function

        return Family(with_settings)

    return decorate


class _Key(tuple[Any, ...]):
    """A tuple that hashes once."""

    def __init__(self, items: Iterable[Any]) -> None:
        self._hash = tuple.__hash__(self)

    def __hash__(self) -> int:
        return self._hash


def tensor(value: Any) -> Tensor:
    return value if type(value) is Tensor else tensors(value)[0]


def tensors(*values: Any) -> list[Tensor]:
    """Operands as tensors. Arrays and Python values follow the tensors among them."""
    if _TENSOR.issuperset(map(type, values)):
        return [*values]
    typed = [placement.typed_value(value) for value in values]
    first = next((x for x in typed if isinstance(x, Tensor)), None)
    if first is None:
        first = first_tensor([x for x in values if isinstance(x, list | tuple)])
    device = placement.common_device(()) if first is None else first.device
    return [
        x
        if isinstance(x, Tensor)
        else from_python(value, None, device)
        if x is None
        else wrap(x, device)
        for x, value in zip(typed, values, strict=True)
    ]


def first_tensor(items: Any, depth: int = 1) -> Tensor | None:
    if depth > _MOST_DIMENSIONS:
        raise InvalidValueError(f"the list is nested more than {_MOST_DIMENSIONS} deep")
    if items and isinstance(items[0], list | tuple):
        items = [first_tensor(x, depth + 1) if isinstance(x, list | tuple) else x for x in items]
    return next(x for x in items if type(x) is Tensor) if Tensor in map(type, items) else None


def from_python(value: Any, dtype: DType | None, device: Device) -> Tensor:
    """A number or a list as an operand. The tensors in a list are stacked where they are."""
    if isinstance(value, list | tuple) and first_tensor(value) is not None:
        return creation.asarray(value, dtype, device=device)  # type: ignore[no-any-return]
    return tensor_from(value, dtype, device)


def axis_in(axis: Any, rank: int) -> int:
    position = axis if type(axis) is int else integer(axis, "an axis")
    if not -rank <= position < rank:
        raise AxisError(f"axis {position} is out of bounds for a tensor of {rank} dimensions")
    return position % rank


def axes_in(axes: Any, rank: int) -> tuple[int, ...]:
    """In the order given; None means all."""
    if axes is None:
        return tuple(range(rank))
    if not isinstance(axes, tuple | list):
        return (axis_in(axes, rank),)
    positions = tuple(axis_in(axis, rank) for axis in axes)
    if len(set(positions)) < len(positions):
        raise InvalidValueError(f"an axis is repeated in {axes}")
    return positions


def unbroadcastable(inputs: Sequence[Any]) -> Error | None:
    return explanations.broadcasting([x.shape for x in inputs])


def flat(g: Graph, x: Value) -> Value:
    return x if x.rank == 1 else g.Reshape(x, [-1])


def reshaped(g: Graph, x: Value, *parts: Value | list[int]) -> Value:
    """With the shape that `parts` make up, in which 0 means 0."""
    return g.Reshape(x, g.Concat(*parts, axis=0) if len(parts) > 1 else parts[0], allowzero=1)


def permuted(g: Graph, x: Value, order: list[int]) -> Value:
    return x if order == sorted(order) else g.Transpose(x, perm=order)


def scalar(g: Graph, x: Value) -> Value:
    return g.Reshape(x, g.constant([], dt.int64))
