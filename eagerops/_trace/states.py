"""What must agree between the turns of a loop, and between two branches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from eagerops._array import asarray
from eagerops._array.data_types import with_scalar
from eagerops._core.access import alias, is_alias, traced_of
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError
from eagerops._trace import numbers, trees
from eagerops._trace.failures import failure
from eagerops._trace.graph import Variable
from eagerops._trace.lengths import Length
from eagerops._trace.scopes import Scope
from eagerops._trace.symbols import Symbol
from eagerops._trace.tracer import variable_like
from eagerops._trace.trees import Flattened, Role


class Sides(NamedTuple):
    """Two things that must agree."""

    message: str
    first_is_fixed: bool


BRANCHES = Sides(
    "the branches disagree{}: one gives {}, and the other {}; make them give the same structure, "
    "dtypes and ranks, with astype or reshape",
    first_is_fixed=False,
)
TURNS = Sides(
    "the loop's state changes{}: it starts as {}, but the body gives {}; only lengths may change, "
    "so start with the structure, dtypes and ranks that the body gives, or use astype in it",
    first_is_fixed=True,
)


class Pair(NamedTuple):
    """The leaves at one place of two trees."""

    one: Any
    other: Any
    where: str

    @property
    def differs(self) -> bool:
        one, other = self.one, self.other
        if type(one) is not type(other):
            return True
        if type(one) is Tensor:
            return not is_alias(one, other)
        return one.symbol is not other.symbol if type(one) is Length else repr(one) != repr(other)

    def common_form(self, sides: Sides) -> Variable:
        one, other = variable_like(self.one), variable_like(self.other)
        if one.form == other.form or _can_become(other, one):
            return one
        if _can_become(one, other) and not sides.first_is_fixed:
            return other
        raise failure(sides.message.format(self.where and f" at {self.where}", one, other))


def state_of(value: Any, like: Flattened | None = None) -> Flattened:
    """With a new handle for each tensor or array, so that assigning to one changes no other."""
    state = Flattened(value, Role.STATE, like.objects if like else ())
    state.leaves = [x if x.__class__ in numbers.DTYPES else alias(asarray(x)) for x in state.leaves]
    return state


def refuse_hidden_tensors(result: Flattened, scope: Scope) -> None:
    """Other objects are not taken apart, so what `scope` has put in one would escape."""
    for kind, _, value in trees.constants(result.structure):
        fields = [*getattr(value, "__dict__", {}).values()]
        fields += [getattr(value, name, None) for name in getattr(value, "__slots__", ())]
        leaves = Flattened(fields, Role.RESULT).leaves
        symbols = (x.symbol if type(x) is Length else traced_of(x) for x in leaves)
        if any(isinstance(x, Symbol) and x.scope_id == scope.id for x in symbols):
            raise failure(
                f"return tensors in tuples, lists, dicts or dataclasses, not in a {kind.__name__}"
            )


def truth_of(predicate: Any) -> Any:
    """A bool, or a length that is one."""
    if traced := traced_of(predicate):
        if not traced.recorder.check(lambda shape: set(shape) <= {1}, [predicate], kept=False):
            raise InvalidValueError(
                f"the truth of {describe(predicate)} is ambiguous; use any or all"
            )
        predicate = traced.as_number()
    if type(predicate) is Length and predicate.is_live:
        return predicate if predicate.python_type is bool else predicate != 0
    return bool(predicate)


def paired(order: Flattened, *both: Flattened, sides: Sides) -> list[Pair]:
    """The leaves of two trees, as they stand in a third. Dicts may list their keys otherwise."""
    for tree in both:
        if found := trees.difference(order.structure, tree.structure):
            where, *contents = found
            raise failure(_mismatch(sides, where, contents))
    one, other = (dict(zip(trees.paths(x.structure), x.leaves, strict=True)) for x in both)
    return [
        Pair(one[path], other[path], "".join(f"[{key!r}]" for key in path))
        for path in trees.paths(order.structure)
    ]


def _mismatch(sides: Sides, where: str, contents: list[str]) -> str:
    message = sides.message.format(where and f" at {where}", *contents)
    if any(each.startswith("a list of") for each in contents):
        return (
            f"{message}. A list cannot grow here; start from eo.zeros(0, dtype), or from "
            "eo.zeros((0, width), dtype) for rows, and extend that with eo.append or eo.concat"
        )
    if contents[1] == "None" and not where:
        return f"{message}. A function that gives None may lack its `return`"
    return message


def widen_numbers(leaves: list[Any], later: Sequence[Any]) -> bool:
    """Give each Python number the form that it has later on. Whether any has changed."""
    changed = False
    for at, leaf in enumerate(leaves):
        own, form = variable_like(leaf), variable_like(later[at])
        if own.form != form.form and _can_become(own, form):
            leaves[at], changed = in_form(leaf, form), True
    return changed


def in_form(leaf: Any, form: Variable) -> Any:
    if isinstance(leaf, Tensor):
        return leaf
    if form.device is not None:
        return asarray(leaf, form.dtype, device=form.device)
    kind = numbers.PYTHON_TYPES[form.dtype]
    return leaf.as_type(kind) if type(leaf) is Length else kind(leaf)


def _can_become(number: Variable, form: Variable) -> bool:
    """Python numbers are weak."""
    if number.device is not None or form.rank:
        return False
    return bool(with_scalar(form.dtype, numbers.PYTHON_TYPES[number.dtype]) == form.dtype)
