"""Random programs as Python source, with arguments for several calls and NumPy's results.

A program grows a step at a time, and NumPy runs each step in every call as it is drawn. So later
steps are drawn for the shapes and dtypes that the earlier ones really give.
"""

import math
import operator
import random
import re
import warnings
from dataclasses import dataclass, field

import numpy as np

from tests.trace import numpy_namespace, steps

FLOATS = ["float16", "float32", "float32", "float64"]
SIGNED = ["int8", "int16", "int32", "int64"]
UNSIGNED = ["uint8", "uint16", "uint32", "uint64"]
DTYPES = ["bool", "bool", "int64", *SIGNED, *UNSIGNED, *FLOATS * 2]
_SUBJECT_RANKS = {"x": (0, 1, 1, 2, 2, 3), "x1": (1, 1, 2, 2, 3), "x2": (2, 2, 3), "v": (1,)}
_SUBJECT = re.compile(r"{(x|x1|x2|v)}")
_LARGEST_SIZE, _HIGHEST_RANK = 2000, 5
_TRIES, _TRIES_TO_KEEP_ALL_CALLS = 400, 4
_ROUNDINGS = 16


def assigned(x, key, value):
    x = x.copy()
    x[key] = value
    return x


def in_place(name, x, y):
    return getattr(operator, f"i{name}")(x.copy(), y)


def changed(x, change):
    change(x := x.copy())
    return x


def globals_for(xp):
    helpers = {"assigned": assigned, "changed": changed, "in_place": in_place}
    return {"xp": xp, "np": np, "s_": np.s_, "math": math, **helpers}


_NUMPY = globals_for(numpy_namespace.xp)


@dataclass
class Call:
    # Those that the axes of new inputs choose from.
    lengths: tuple
    # NumPy's inputs and results, by name.
    values: dict = field(default_factory=dict)


class Program:
    def __init__(self, seed, forms):
        self.rng = rng = random.Random(seed)
        lengths = [rng.sample(range(2, 7), 3) for _ in range(4)]
        for each, special in (lengths[2], 1), (lengths[3], 0):
            for at in rng.sample(range(3), rng.choice([1, 1, 2, 3])):
                each[at] = special
        # The first is traced, and mostly has ordinary lengths.
        lengths.insert(0, lengths.pop(rng.choice([0, 0, 0, 0, 2, 3])))
        self.calls = [Call(each) for each in lengths]
        # Calls in which a step raises. It stays a result, since a graph leaves out unused ones.
        self.refused, self._raising = [], set()
        self.inputs, self.lines = [], []
        # The tensors that later steps may use, on which every way must agree exactly.
        self.exact = []
        # The results, each with whether it may be off by rounding errors.
        self.results = {}
        for form in forms:
            self._add(form)

    @property
    def source(self):
        # These sums change nothing, unless a graph fails to round them to float16.
        halves = [name for name in self.inputs[::2] if self.calls[0].values[name].dtype == "e"]
        body = [f"{name} = {name} + {name} / 8192" for name in halves]
        body += [*self.lines, f"return {', '.join(self.results)},"]
        return "\n    ".join([f"def program({', '.join(self.inputs)}):", *body])

    def function(self, xp):
        names = globals_for(xp)
        exec(self.source, names)
        return names["program"]

    def arguments(self, call):
        return [(self.calls[0].values | call.values)[name] for name in self.inputs]

    def _add(self, form):
        for attempt in range(_TRIES):
            fields = Fields(self, form, uses_earlier=attempt < _TRIES // 2)
            expression = fields.expression(form)
            values = [_evaluated(expression, each) for each in fields.values]
            # A program whose traced call is empty may have nothing to offer a step.
            if values[0] is None and attempt > _TRIES // 2 and 0 in self.calls[0].lengths:
                return
            if values[0] is None or any(each is _UNDEFINED for each in values):
                continue
            # A length cannot be pinned in a body that does not run, or whose turns change it.
            while form not in steps.PINNING and self.rng.random() < 0.2:
                wrapped = fields.in_control_flow(expression, values)
                outcomes = [_evaluated(wrapped, each) for each in fields.values]
                if all(isinstance(each, np.ndarray) for each in outcomes):
                    expression, values = wrapped, outcomes
            failures = sum(each is None for each in values)
            if failures <= attempt // _TRIES_TO_KEEP_ALL_CALLS and failures < len(values):
                return self._keep(expression, fields, values, form in steps.ROUNDING)
        raise AssertionError(f"NumPy takes no operands for {form}")

    def _keep(self, expression, fields, values, rounds):
        name, used = f"t{len(self.lines)}", re.findall(r"\b[at]\d+\b", expression)
        self.lines.append(f"{name} = xp.asarray({expression})")
        for each in dict.fromkeys(used):
            if each not in self.calls[0].values:
                self.inputs.append(each)
                self.exact += [each] * (each in fields.tensors)
            # An optimizer leaves a result alone, so most values are none once they are used.
            elif each in self.results:
                is_dropped = self.rng.random() < (0.3 if self.results[each] else 0.8)
                if is_dropped and each not in self._raising:
                    del self.results[each]
        for call, names, value in zip([*self.calls], fields.values, values, strict=True):
            call.values.update({each: names[each] for each in used} | {name: value})
            if value is None:
                self.calls = [each for each in self.calls if each is not call]
                self.refused.append(call)
                self._raising.add(name)
        values = [each for each in values if each is not None]
        is_rounded = values[0].dtype.kind == "f" and (rounds or not all(map(_is_plain, values)))
        self.results[name] = is_rounded
        if not is_rounded:
            self.exact.append(name)
        elif all(map(_coarsens_safely, values)):
            # Later steps, such as a sort, would turn a rounding error into another result.
            coarse = f"xp.floor(xp.clip({name}, -9, 9) + 0.3)"
            fields = Fields(self, "")
            self._keep(coarse, fields, [_evaluated(coarse, x) for x in fields.values], False)


_UNDEFINED = object()


def _evaluated(expression, values):
    """NumPy's result, None if it refuses, or _UNDEFINED if that is nothing to compare with."""
    with np.errstate(all="warn"), warnings.catch_warnings(record=True, action="always") as caught:
        try:
            result = np.array(eval(expression, _NUMPY | values))
        except FloatingPointError:
            return _UNDEFINED
        except (ArithmeticError, IndexError, TypeError, ValueError):
            return None
    is_undefined = any(
        each.category is DeprecationWarning or "in cast" in str(each.message) for each in caught
    )
    is_large = result.size > _LARGEST_SIZE or result.ndim > _HIGHEST_RANK
    return _UNDEFINED if is_undefined or is_large or result.dtype.name not in DTYPES else result


def _is_plain(x):
    """Whether sums and products of a few such numbers are exact."""
    finite = x[np.isfinite(x)]
    return (abs(finite) <= 16).all() and not (finite * 4 % 1).any()


def tolerance(x):
    scale = abs(x[np.isfinite(x)]).max(initial=1)
    return _ROUNDINGS * float(np.finfo(x.dtype).eps) * float(scale)


def _coarsens_safely(x):
    inside = x[abs(x) < 10].astype(np.float64)
    return (abs((inside + 0.8) % 1 - 0.5) > 2 * tolerance(x)).all()


class Fields:
    """The fields of one step. Each method draws the source of the field that has its name."""

    def __init__(self, program, form, uses_earlier=True):
        self.rng, self._program = program.rng, program
        self._earlier = program.exact if uses_earlier else []
        # For each call, what the names stand for.
        self.values = [{**call.values} for call in program.calls]
        # The new inputs that other steps may use as well.
        self.tensors = []
        self._drawn = {}
        subject = _SUBJECT.search(form)
        self._x = self._drawn[subject and subject[1]] = self._tensor(
            _SUBJECT_RANKS[subject[1] if subject else "x1"]
        )
        self._shapes = [names[self._x].shape for names in self.values]
        self._rank = len(self._shapes[0])

    def __getitem__(self, name):
        if name not in self._drawn:
            self._drawn[name] = getattr(self, name.removesuffix("2"))()
        return self._drawn[name]

    def expression(self, form):
        return form.format_map(self)

    def in_control_flow(self, expression, values):
        """The step in a branch or a loop, which does not run in the calls in which it fails."""
        turns = self._input(
            np.array(0 if y is None else self.rng.choice([0, 1, 2, 2])) for y in values
        )
        x, other = self._x, f"xp.ones({(1,) * values[0].ndim}, xp.{values[0].dtype})"
        y = f"xp.asarray({expression})"
        body = f"(lambda {x}: (xp.asarray(xp.flip({x})), {y}))(state[0])"
        return self.rng.choice(
            [
                f"xp.cond({turns} > 0, lambda: {y}, lambda: {other})",
                f"xp.cond({turns} == 0, lambda _: {other}, lambda {x}: {y}, {x})",
                f"xp.fori_loop(0, {turns}, lambda i, state: {body}, ({x}, {other}))[1]",
                f"xp.while_loop(lambda state: state[2] < {turns}, "
                f"lambda state: (*{body}, state[2] + 1), ({x}, {other}, 0))[1]",
                f"xp.scan(lambda _, {x}: (_, {y}), 0, xp.stack([{x}, xp.flip({x})])[:{turns}])[1]",
            ]
        )

    def _input(self, arrays):
        taken = (int(name[1:]) for name in self.values[0] if name[0] == "a")
        name = f"a{max(taken, default=-1) + 1}"
        for names, array in zip(self.values, arrays, strict=True):
            names[name] = array
        return name

    def _filled(self, shapes, dtype, choices):
        """A new input. `choices` has the values to choose from, for each call."""
        return self._input(
            np.array(self.rng.choices(own or [0], k=math.prod(shape)), dtype).reshape(shape)
            for shape, own in zip(shapes, choices, strict=False)
        )

    def _new_tensor(self, shapes, dtype=None):
        dtype = dtype or self.rng.choice(DTYPES)
        choices = {
            "b": [False, True],
            "u": range(6),
            "i": range(-4, 6),
            "f": [n / 2 for n in range(-6, 8)]
            + [math.nan, math.inf, -math.inf] * (self.rng.random() < 0.15),
        }[np.dtype(dtype).kind]
        self.tensors.append(self._filled(shapes, dtype, [choices] * len(shapes)))
        return self.tensors[-1]

    def _tensor(self, ranks):
        fitting = [name for name in self._earlier if self.values[0][name].ndim in ranks]
        if fitting and self.rng.random() < 0.75:
            return self.rng.choice([*fitting, *fitting[-1:] * len(fitting)])
        axes = self.rng.choices(range(3), k=self.rng.choice(ranks))
        return self._new_tensor([[x.lengths[at] for at in axes] for x in self._program.calls])

    def _with_shapes(self, shapes):
        fitting = [
            name
            for name in self._earlier
            if all(x[name].shape == shape for x, shape in zip(self.values, shapes, strict=True))
        ]
        if fitting and self.rng.random() < 0.5:
            return self.rng.choice(fitting)
        same = self.values[0][self._x].dtype.name
        return self._new_tensor(shapes, self.rng.choice([same, None]))

    def _narrower(self):
        ones = [self.rng.random() < 0.25 for _ in range(self._rank)]
        first = self.rng.choice([0, self.rng.randint(0, self._rank)])
        return [
            tuple(1 if one else length for length, one in zip(shape, ones, strict=True))[first:]
            for shape in self._shapes
        ]

    # Tensors.

    def any(self):
        return self._tensor(_SUBJECT_RANKS["x"])

    def w(self):
        return self._tensor([1])

    def like(self):
        return self._with_shapes(self._shapes)

    def narrow(self):
        """It broadcasts to the shape of x."""
        return self._with_shapes(self._narrower())

    def y(self):
        """It broadcasts with x."""
        if self.rng.random() < 0.8:
            return self.narrow()
        pairs = zip(self._program.calls, self._shapes, strict=True)
        return self._with_shapes([(call.lengths[0], *shape) for call, shape in pairs])

    def operand(self):
        return self.rng.choice([self.y, self.y, self.scalar])()

    def condition(self):
        return self._new_tensor(self._narrower(), "bool")

    def mask(self):
        rank = self.rng.randint(1, self._rank)
        return self._new_tensor([shape[:rank] for shape in self._shapes], "bool")

    def matrix(self):
        """The right side of a matrix product."""
        rank, pairs = (
            self.rng.choice([1, 2, 2]),
            zip(self._program.calls, self._shapes, strict=True),
        )
        return self._with_shapes([(shape[-1], call.lengths[1])[:rank] for call, shape in pairs])

    def counts(self):
        shapes = [(shape[self["axis"]],) for shape in self._shapes]
        return self._filled(shapes, "int64", [range(3)] * len(shapes))

    def indices(self, axis=None):
        """All index arrays of one step broadcast together."""
        lengths = [shape[self["axis"] if axis is None else axis] for shape in self._shapes]
        rank, dtype = self.rng.choice([1, 1, 2]), self.rng.choice(["int32", "int64"])
        shapes = [
            (call.lengths[2] if all(shape) else 0, 1)[:rank]
            for call, shape in zip(self._program.calls, self._shapes, strict=True)
        ]
        return self._filled(shapes, dtype, [range(-n, n) for n in lengths])

    def key(self):
        kinds = [
            lambda axis: ":",
            lambda axis: self.slice(),
            lambda axis: self.slice(),
            lambda axis: self.rng.choice(["0", "-1", f"{self._x}.shape[{axis}] // 2"]),
            self.indices,
            lambda axis: self._new_tensor([(shape[axis],) for shape in self._shapes], "bool"),
        ]
        count = self.rng.randint(1, self._rank)
        from_end = self.rng.random() < 0.3
        axes = range(self._rank - count, self._rank) if from_end else range(count)
        items = ["..."] * from_end + [self.rng.choice(kinds)(axis) for axis in axes]
        if self.rng.random() < 0.2:
            items.insert(self.rng.randint(0, len(items)), "None")
        return ", ".join(items)

    # Numbers.

    def _length(self):
        name = self._tensor([1, 2, 3])
        rank = self.values[0][name].ndim
        return f"{name}.shape[{self.rng.randrange(-rank, rank)}]"

    def n(self):
        """A small size."""
        h, w = self._length(), self._length()
        if self.rng.random() < 0.15:
            dtype = self.rng.choice(["int32", "int64"])
            return self._filled([()] * len(self.values), dtype, [range(4)] * len(self.values))
        forms = [
            *("0", "1", "2", f"({h} % 7)", f"({h} % 7)", f"({h} // 2 % 5)", f"({self._x}.size % 4)"),
            *(f"(abs({h} - {w}) % 5)", f"(round({h} * 0.75) % 4)", f"(math.ceil({h} / 4) % 3)"),
            *(f"(-{h} % 3)", f"divmod({h} * {w}, 4)[1]", f"(2 ** ({h} % 3))"),
        ]  # fmt: skip
        return self.rng.choice(forms)

    def int(self):
        return self.rng.choice([self.n(), self.n(), f"(-{self.n()})", f"({self.n()} - 2)"])

    def number(self):
        return self.rng.choice([self.int(), f"({self.int()} / 2)", "(-1.5)", "True"])

    def scalar(self):
        return self.rng.choice([self.number, self.number, lambda: self._tensor([0])])()

    def step(self):
        return self.rng.choice(["1", "2", "-1", "-2", f"({self.n()} + 1)", f"(-1 - {self.n()})"])

    def slice(self):
        return ":".join(self.rng.choice(["", draw()]) for draw in (self.int, self.int, self.step))

    # What is compiled in.

    def axis(self):
        return self.rng.randrange(-self._rank, self._rank)

    def new_axis(self):
        return self.rng.randint(-self._rank - 1, self._rank)

    def axis_or_none(self):
        return self.axis() if self._rank and self.rng.random() < 0.7 else None

    def axes(self):
        some = self.order()[: self.rng.randint(0, self._rank)]
        return self.rng.choice([some, self.axis_or_none(), self.axis_or_none()])

    def order(self):
        return tuple(self.rng.sample(range(self._rank), self._rank))

    def flag(self):
        return self.rng.choice([False, True])

    def bit(self):
        return self.rng.choice([0, 1])

    def dtype(self):
        return f"xp.{self.rng.choice(DTYPES)}"

    def signed(self):
        return f"xp.{self.rng.choice(SIGNED + FLOATS)}"

    def integer(self):
        return f"xp.{self.rng.choice(SIGNED)}"

    def pad_mode(self):
        return repr(self.rng.choice(["edge", "reflect", "symmetric", "wrap"]))
