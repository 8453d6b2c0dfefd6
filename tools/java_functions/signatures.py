"""A Python function's parameters and result, in Java's types."""

from __future__ import annotations

import ast
import inspect
import typing
from collections.abc import Iterator
from typing import Any, NamedTuple

from eagerops._array.numpy_api.ufunc_class import ufunc

TENSOR, TENSORS = "Tensor", "List<Tensor>"
# Wherever Python takes a length of a trace, Java takes a tensor with no axes.
_SIZE, _SHAPE = ("long", TENSOR), ("long[]", TENSORS)
_REAL, _NUMBER = ("double", TENSOR), ("long", "double", TENSOR)

# By a part of an annotation. An alias that is not here must stand for literal strings.
_TYPES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("TensorLike", "Operand", "Tensor"), (TENSOR,)),
    **dict.fromkeys(("Several", "Iterable[TensorLike]", "Sequence[Operand]"), (TENSORS,)),
    **dict.fromkeys(("Axes", "Sequence[Axis]", "Sequence[Axes]"), ("int[]",)),
    **dict.fromkeys(("Sequence[int]", "Tokens"), ("long[]",)),
    **dict.fromkeys(("ShapeLike", "Sequence[SupportsIndex]"), _SHAPE),
    **dict.fromkeys(("float", "complex", "np.number"), ("double",)),
    **dict.fromkeys(("None", "slice", "Destination", "Sequence[IndexMode]"), ()),
    "Axis": ("int",),
    "bool": ("boolean",),
    "DeviceLike": ("Device",),
    "DTypeLike": ("DType",),
    "int": ("long",),
    "Iterable[Iterable[int]]": ("long[][]",),
    "Literal[1, 2]": ("long",),
    "MatrixOrder": ("double", "String"),
    "Number": _REAL,
    "str": ("String",),
    "SupportsFloat": _NUMBER,
    "SupportsIndex": _SIZE,
}
_BINARY = "atan2 copysign divide float_power fmax fmin fmod heaviside hypot pow subtract"
_INTEGRAL = (
    "bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift gcd lcm ldexp"
)
# Where an annotation says too little, since Python takes a number for a tensor. A key is
# "function.parameter", or a parameter of any function.
_OWN_TYPES: dict[str, tuple[str, ...]] = {
    **{f"{name}.x2": (TENSOR, "long", "double") for name in _BINARY.split()},
    **{f"{name}.x2": (TENSOR, "long") for name in _INTEGRAL.split()},
    # Tensor's own methods have the number second.
    **{f"{name}.x1": (TENSOR, "long", "double") for name in ("subtract", "divide", "pow")},
    **{f"{name}.x2": (TENSOR,) for name in ("subtract", "divide", "pow")},
    **dict.fromkeys("append constant_values default fill_value initial max min".split(), _NUMBER),
    **dict.fromkeys("prepend to_begin to_end".split(), _NUMBER),
    **dict.fromkeys("base df dx lam loc rcond scale sigma".split(), _REAL),
    **dict.fromkeys("beta.a beta.b binomial.p gamma.shape geometric.p".split(), _REAL),
    **dict.fromkeys("lognormal.mean matrix_rank.rtol pinv.rtol".split(), _REAL),
    **dict.fromkeys("standard_gamma.shape uniform.high uniform.low".split(), _REAL),
    **dict.fromkeys("geomspace.start geomspace.stop logspace.start logspace.stop".split(), _REAL),
    **dict.fromkeys("binomial.n choice.a integers.high integers.low".split(), _SIZE),
    **dict.fromkeys("multinomial.n permutation.x delete.obj insert.obj repeats".split(), _SIZE),
    **dict.fromkeys("default_rng.seed histogram2d.bins M".split(), _SIZE),
    **dict.fromkeys(("destination", "source"), ("int", "int[]")),
    "axes": ("int[]",),
    "bins": ("long", "String", TENSOR),
    "digitize.bins": (TENSOR,),
    "gradient.axis": ("int",),
    "histogram2d.range": ("double[][]",),
    "indices_or_sections": ("long", *_SHAPE),
    "kth": ("long", "long[]", TENSOR),
    "pad_width": ("long", "long[][]", TENSOR),
    "q": ("double", "double[]", TENSOR),
    "range": ("double[]",),
    "ravel_multi_index.multi_index": (TENSORS,),
    "sample.random": ("Rng",),
    "tensordot.axes": ("int", "int[][]"),
}
# These have no meaning in Java, or would change the form of the result.
_DROPPED = {
    *"a_max a_min casting copy kind like order out overwrite_input stable".split(),
    *"average.returned gradient.varargs indices.sparse intersect1d.return_indices".split(),
    *"polyfit.cov polyfit.full".split(),
}
# Optional in Python, and required in Java.
_REQUIRED = {
    *"arange.stop eye.n_cols gradient.axis integers.high sample.random".split(),
    *"high lam loc low lognormal.mean scale sigma".split(),
}
# Where the annotation allows for more than Java's parameters can give.
_RESULTS = {
    **dict.fromkeys("average gradient indices intersect1d polyfit".split(), TENSOR),
    "array_equiv": "boolean",
    "default_rng": "Rng",
}
_JAVA_NAMES = {"default_rng": "create", "default": "otherwise", "UPLO": "uplo"}


class Parameter(NamedTuple):
    name: str
    types: tuple[str, ...]
    default: Any
    is_required: bool
    is_positional: bool  # Whether Python takes it by position.
    by_keyword: bool  # Whether Java passes it by name, since one before it may be missing.
    is_spread: bool


class Function(NamedTuple):
    path: str
    python: Any
    parameters: list[Parameter]
    dropped: list[str]
    result: Any  # A Java type, or a class of named tuple.

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def is_method(self) -> bool:
        return ".Generator." in self.path

    @property
    def required(self) -> list[Parameter]:
        return [each for each in self.parameters if each.is_required]

    @property
    def optional(self) -> list[Parameter]:
        return [each for each in self.parameters if not each.is_required]

    @property
    def has_options(self) -> bool:
        """A lone optional parameter needs no lambda, if it can be given by position."""
        return len(self.optional) > 1 or any(not each.is_positional for each in self.optional)

    def overloads(self) -> Iterator[list[tuple[Parameter, str]]]:
        """Each form that has no options, as its parameters with their types.

        Required parameters change type together, as in (long, long) and (Tensor, Tensor), since
        every mixture would be too many.
        """
        for at in range(max((len(each.types) for each in self.required), default=1)):
            form = [(each, each.types[min(at, len(each.types) - 1)]) for each in self.required]
            yield form
            for first in self.optional[:1]:
                yield from ([*form, (first, kind)] for kind in first.types if first.is_positional)


def java_name(name: str) -> str:
    first, *others = name.split("_")
    return _JAVA_NAMES.get(name) or first.lower() + "".join(word.capitalize() for word in others)


def python_signature(python: Any) -> inspect.Signature:
    if not isinstance(python, ufunc):
        return inspect.signature(python)
    kind, names = inspect.Parameter.POSITIONAL_ONLY, ["x"] if python.nin == 1 else ["x1", "x2"]
    return inspect.Signature(
        [inspect.Parameter(name, kind, annotation="Tensor") for name in names],
        return_annotation="Tensor" if python.nout == 1 else "tuple[Tensor, ...]",
    )


def read(path: str, python: Any) -> Function:
    name, signature = path.rpartition(".")[2], python_signature(python)
    parameters: list[Parameter] = []
    dropped: list[str] = []
    for each in signature.parameters.values():
        keys = [f"{name}.{each.name}", each.name]
        if each.name == "self":
            continue
        if _DROPPED.intersection(keys):
            dropped.append(each.name)
            continue
        is_spread = each.kind is each.VAR_POSITIONAL
        own = next((_OWN_TYPES[key] for key in keys if key in _OWN_TYPES), None)
        types = (TENSORS,) if is_spread else own or _types(path, python, each)
        is_required = each.default is each.empty or bool(_REQUIRED.intersection(keys))
        is_positional = each.kind is not each.KEYWORD_ONLY
        is_in_place = is_positional and not dropped and all(x.is_required for x in parameters)
        assert is_in_place or each.kind is not each.POSITIONAL_ONLY, f"{path}: {each.name}"
        parameters.append(
            Parameter(
                each.name,
                types,
                each.default,
                is_required,
                is_positional,
                not is_in_place,
                is_spread,
            )
        )
    result = _RESULTS.get(name) or _result(path, python, signature.return_annotation)
    return Function(path, python, parameters, dropped, result)


def _types(path: str, python: Any, parameter: inspect.Parameter) -> tuple[str, ...]:
    types: list[str] = []
    for part in _alternatives(ast.parse(str(parameter.annotation), mode="eval").body):
        if part in _TYPES:
            types += _TYPES[part]
        elif _is_text(_evaluated(part, python)):
            types.append("String")
        else:
            raise TypeError(f"{path}: give `{parameter}` a Java type in {__file__}, or drop it")
    return tuple(sorted(dict.fromkeys(types), key=lambda kind: TENSOR in kind))


def _alternatives(node: ast.expr) -> list[str]:
    if isinstance(node, ast.BinOp):
        return [*_alternatives(node.left), *_alternatives(node.right)]
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return _alternatives(ast.parse(node.value, mode="eval").body)
    return [ast.unparse(node)]


def _evaluated(annotation: str, python: Any) -> Any:
    return eval(annotation, inspect.unwrap(python).__globals__)


def _is_text(kind: Any) -> bool:
    parts = [part for part in typing.get_args(kind) if part not in (None, type(None))]
    return bool(parts) and all(isinstance(part, str) or _is_text(part) for part in parts)


def _result(path: str, python: Any, annotation: str) -> Any:
    if annotation.startswith(("tuple[Tensor", "list[Tensor")):
        return TENSORS
    if annotation in ("Tensor", "bool"):
        return _TYPES[annotation][0]
    if hasattr(kind := _evaluated(annotation, python), "_fields"):
        return kind
    raise TypeError(f"{path}: give the result `{annotation}` a Java type in {__file__}")
