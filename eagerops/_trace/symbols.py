"""`Symbol`: a variable while it is traced, with its value in the traced call."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from eagerops import _dtypes as dt
from eagerops._core.access import element_count, lengths_of
from eagerops._core.storage import Traced
from eagerops._core.tensor import Tensor, wrap_traced
from eagerops._errors import Error, TraceError
from eagerops._runtime.device import Device
from eagerops._trace import numbers
from eagerops._trace.failures import ESCAPED, VALUE_NEEDED, failure
from eagerops._trace.graph import Transfer, Variable
from eagerops._trace.lengths import Length

if TYPE_CHECKING:
    from eagerops._trace.tracer import Tracer


class Recipe(NamedTuple):
    """How to compute an example, should Python turn out to need it."""

    # Of the inputs' examples. It gives those of all the node's outputs, and runs once.
    run: Callable[[list[Any]], Sequence[Any]]
    inputs: Sequence[Any]
    position: int


class Symbol(Traced):
    """A branch that is not taken, or a loop with no turns, must not run even when it is traced.

    So inside those a symbol has only a recipe for its example.
    """

    def __init__(self, tracer: Tracer, variable: Variable, example: Any) -> None:
        self.recorder = self.tracer = tracer
        self.scope_id = tracer.scope.id
        self.variable, self.dtype, self.ndim = variable, variable.dtype, variable.rank
        self.size = element_count(example) if isinstance(example, Tensor) else 1
        # Of a number: whether more than shapes went into it.
        self.depends_on_values = False
        self._example = example

    @property
    def example(self) -> Any:
        pending = [self]
        while pending:  # Not by recursion, since a body may have thousands of nodes.
            recipe = pending[-1]._example
            if type(recipe) is not Recipe:
                pending.pop()
            elif missing := [x for x in recipe.inputs if type(x) is Symbol and not x.is_known]:
                pending += missing
            else:
                pending.pop()._example = _follow(recipe)
        return self._example

    @property
    def is_known(self) -> bool:
        return type(self._example) is not Recipe

    @property
    def shape(self) -> tuple[int, ...]:
        return lengths_of(self.example)

    @property
    def handle(self) -> Any:
        """What the traced function holds: a new tensor, or a length."""
        device = self.variable.device
        return Length(self) if device is None else wrap_traced(self, device)

    def visible_shape(self) -> tuple[Any, ...]:
        if not self.tracer.is_open or not self.ndim:
            return self.shape if self.ndim else ()
        if self.variable.length is not None:
            return (self.variable.length,)
        shape = self.measured()
        return tuple(
            Length(self.tracer.compute(numbers.LENGTH, [shape, axis], Variable(dt.int64, 0)))
            for axis in range(self.ndim)
        )

    def measured(self) -> Symbol:
        return self.tracer.compute(numbers.SHAPE, [self], Variable(dt.int64, 1, length=self.ndim))

    def as_number(self) -> Length:
        if self.dtype in dt.COMPLEX:
            raise failure("a complex tensor cannot stand for a Python number; use eo.stack")
        dtype = numbers.DTYPES[numbers.python_type_of(self.dtype)]
        item = self.tracer.compute(numbers.ITEM, [self], Variable(dtype, 0))
        item.depends_on_values = True
        return Length(item)

    def moved_to(self, device: Device) -> Tensor:
        (moved,) = self.tracer.add(
            Transfer(device), [self], [Variable(self.dtype, self.ndim, device)]
        )
        return wrap_traced(moved, device)

    def shown_shape(self) -> str:
        return str(list(self.shape)) if self.is_known else f"[{', '.join('?' * self.ndim)}]"

    def refuse(self, reader: str = "") -> NoReturn:
        if not self.tracer.can_see(self):
            raise failure(ESCAPED)
        if reader:
            raise failure(f"eagerops has no {reader} with these arguments, so it cannot be traced")
        raise failure(VALUE_NEEDED.format(dt.name_of(self.dtype) + self.shown_shape()))

    def __repr__(self) -> str:
        return f"Tensor(traced, {dt.name_of(self.dtype)}{self.shown_shape()})"


def example_of(value: Any) -> Any:
    return value.example if type(value) is Symbol else value


def _follow(recipe: Recipe) -> Any:
    try:
        return recipe.run([*map(example_of, recipe.inputs)])[recipe.position]
    except TraceError:
        raise
    except (Error, ArithmeticError) as error:
        raise failure(
            "a length or a rank is needed here, in a branch or a loop's body that cannot run on "
            f"the traced call's values ({error}); compute with x.shape instead of len(x), or trace "
            "on arguments that come this way"
        ) from None
