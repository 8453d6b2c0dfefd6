"""`export`: a traced function, and the models that it calls, as one plain ONNX model."""

from __future__ import annotations

import dataclasses
import inspect
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import onnx

from eagerops._compiler import schemas
from eagerops._compiler.function import OPSETS, Function, new_graph
from eagerops._compiler.target import Target
from eagerops._core.access import alias
from eagerops._core.tensor import Tensor
from eagerops._core.user_code import warn
from eagerops._dtypes import Array
from eagerops._errors import (
    ExportWarning,
    HabitWarning,
    InvalidTypeError,
    InvalidValueError,
    UnsupportedError,
)
from eagerops._model import Model, ModelCall
from eagerops._runtime.device import CPU
from eagerops._trace import saving, trees
from eagerops._trace.fuse import as_tensors, call_unfused
from eagerops._trace.graph import Cond, Guard, Loop, TraceGraph, graph_of
from eagerops._trace.inline import Part
from eagerops._trace.portable import PortableEmitter
from eagerops._trace.trace import Trace, name_of, trace
from eagerops._trace.trees import Flattened, Role
from eagerops._trace.verification import departure, disagreement
from eagerops._trace.weights import Weights

_OLDEST_OPSET = 13
# Protobuf's limit is 2 GiB; this leaves room for the graph.
LARGEST_SINGLE_FILE = 2**31 - 2**26
_SEED_ADVICE = (
    ". np.random.randn and the like use such an object; write `rng = np.random.default_rng(seed)` "
    "with an array argument as the seed, and then rng.standard_normal(shape)"
)


class _NotGiven:
    """True, but told apart from a `verify=True` that is meant for the function."""

    def __repr__(self) -> str:
        return "True"


_NOT_GIVEN: Any = _NotGiven()


def export(
    function: Callable[..., Any],
    /,
    *args: Any,
    path: str | os.PathLike[str] | None = None,
    opset: int | None = None,
    verify: bool = _NOT_GIVEN,
    **kwargs: Any,
) -> onnx.ModelProto:
    """A function as one standard ONNX model, traced on example arguments.

    Inputs are named after the function's parameters, and their lengths are dynamic. Outputs are
    named after the keys or fields of its result. Models that it calls are inlined. A keyword that
    the function still needs is its own, even if it is `path`, `opset` or `verify`.

    Args:
        function: A function that `fuse` could trace.
        *args: Example arguments, one by one. Unlike in `torch.onnx.export`, they are not in a tuple
            and the path is not among them.
        path: Where to save the model too. Weights of more than 2 GB go to `path` + ".data".
        opset: The version of ONNX's operator set to write, from 13 on.
        verify: Whether a stock session runs the model on the examples, to compare the results.
            A function with a traced loop or branch is then also called once without a trace.
        **kwargs: Example arguments by name.

    Warns:
        ExportWarning: If the results differ, or the model is less general than the function.

    Examples:
        >>> def classify(logits):
        ...     return {"label": logits.argmax(-1)}
        >>> proto = eo.export(classify, eo.zeros((1, 3)), path="classify.onnx")
        >>> eo.load("classify.onnx")(logits=[[0.1, 0.9], [0.8, 0.2]])["label"]
        Tensor([1, 0], dtype=int64)
    """
    given: dict[str, Any] = {"path": path, "opset": opset, "verify": verify}
    given = {name: x for name, x in given.items() if x is not None and x is not _NOT_GIVEN}
    own = {name: given.pop(name) for name in [*_meant_for(function, args, given)]}
    if path is None and args and _is_new_model_file(args[-1]):
        warn(
            f"{os.fspath(args[-1])!r} is an argument of the function here, so nothing is saved; "
            "export saves to the keyword path=",
            HabitWarning,
        )
    return exported(function, args, {**kwargs, **own}, **given, calls_again=True)


def _is_new_model_file(value: object) -> bool:
    is_path = isinstance(value, str | os.PathLike)
    return is_path and str(value).endswith(".onnx") and not os.path.exists(str(value))


def _meant_for(
    function: Callable[..., Any], args: Sequence[Any], options: Mapping[str, Any]
) -> Iterator[str]:
    signature = _signature(function, args)
    bound = signature.bind_partial(*args).arguments
    for name, value in options.items():
        parameter = signature.parameters.get(name)
        takes_any = any(x.kind is x.VAR_KEYWORD for x in signature.parameters.values())
        if name in bound or not (parameter or takes_any):
            continue
        is_needed = parameter is not None and parameter.default is parameter.empty
        # `verify` came later than programs whose functions have a parameter of that name.
        if is_needed or name == "verify" or Flattened(value, Role.EXPORTED_ARGUMENTS).leaves:
            yield name


def _warn_of(loss: str) -> None:
    warn(loss, ExportWarning)


def exported(
    function: Callable[..., Any],
    args: Sequence[Any],
    kwargs: dict[str, Any],
    path: Any = None,
    opset: Any = None,
    verify: Any = True,
    defaults: Mapping[str, Array] | None = None,
    on_loss: Callable[[str], None] = _warn_of,
    output_names: Sequence[str] = (),
    calls_again: bool = False,
) -> onnx.ModelProto:
    """`export` with its options apart. An input that has one of `defaults` may be left out.

    `on_loss` is told, before anything is saved, of what the function does and the model does not.
    `calls_again` lets `verify` compare the trace with a plain call.
    """
    if opset is not None and opset not in range(_OLDEST_OPSET, schemas.NEWEST + 1):
        raise InvalidValueError(
            f"opset must be from {_OLDEST_OPSET} to {schemas.NEWEST}, not {opset!r}"
        )
    path = None if path is None else saving.destination(path)
    arguments = Flattened((args, kwargs), Role.EXPORTED_ARGUMENTS)
    input_names, inputs = _input_names(function, args, kwargs), as_tensors(arguments.leaves)
    with ExitStack() as held:
        traced = trace(function, arguments, inputs, held, state_varies=False)
    output_names = [*output_names] or _output_names(traced, input_names)
    whole = traced.graph
    graph = graph_of(whole.parameters, whole.nodes, whole.results[: len(output_names)])
    actions = [node.action for node in graph.walk()]
    models = dict.fromkeys(each.model for each in actions if isinstance(each, ModelCall))
    weights = Weights()
    parts = {model: Part(model, number, weights) for number, model in enumerate(models)}
    model, guards = _at_best_opset(graph, parts, weights, opset, input_names, output_names)
    model.graph.name = name_of(function)
    for name, value in (defaults or {}).items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(value, name))
    is_large = model.ByteSize() + weights.move_into(model.graph) > LARGEST_SINGLE_FILE
    if is_large and path is None:
        raise InvalidValueError("the weights exceed 2 GB, so they need a file; pass path=")
    for loss in _losses(traced, arguments, guards, input_names, graph):
        on_loss(loss)
    if path is not None:
        saving.save(model, path, external=is_large)
    is_random = any(isinstance(each, Function) and each.is_random for each in actions)
    if verify and (
        cause := disagreement(
            path if is_large else model.SerializeToString(),
            dict(zip(input_names, inputs, strict=True)),
            dict(zip(output_names, traced.examples, strict=False)),
            is_random,
        )
    ):
        warn(
            f"in a stock session, on the examples, the export is not right: {cause}", ExportWarning
        )
    has_bodies = any(isinstance(each, Cond | Loop) for each in actions)
    is_repeatable = not (is_random or traced.carried or arguments.objects)
    if verify and calls_again and has_bodies and is_repeatable:
        _compare_with_plain_call(
            function, arguments.rebuilt(map(alias, inputs)), traced, output_names
        )
    return model


def _compare_with_plain_call(
    function: Callable[..., Any], arguments: Any, traced: Trace, names: list[str]
) -> None:
    """A body's effects on Python's own objects are missing from the trace and the model alike."""
    args, kwargs = arguments
    if cause := departure(traced, names, lambda: call_unfused(function, args, kwargs)):
        _warn_of(
            f"on the examples, the export does not give what a plain call does: {cause}. The "
            "code of a loop's body or a branch runs only when it is traced, so keep what it "
            "changes (a variable, a list, a dict, an iterator) in the state, and use eo.random"
        )


def _at_best_opset(
    graph: TraceGraph,
    parts: dict[Model, Part],
    weights: Weights,
    opset: int | None,
    *names: list[str],
) -> tuple[onnx.ModelProto, list[Guard]]:
    newest = max((part.opset for part in parts.values()), default=0)
    refusals = []
    for candidate in [opset] if opset else sorted(OPSETS, key=lambda each: each < newest):
        g = new_graph(Target(CPU, portable=True), candidate)
        emitter = PortableEmitter(parts, weights)
        g.opset_is_fixed = opset is not None
        try:
            return emitter.model(g, graph, *names), emitter.open_guards
        except UnsupportedError as error:
            refusals.append(error._within(f"cannot export at opset {candidate}"))
    hint = "; leave out opset= to have one chosen" if opset else ""
    raise type(refusals[0])(f"{refusals[0]}{hint}")


def _losses(
    traced: Trace, arguments: Flattened, guards: list[Guard], names: list[str], graph: TraceGraph
) -> Iterator[str]:
    """What the function does and the model does not."""
    for line in dict.fromkeys(guard.line for guard in guards if guard.narrows):
        yield (
            f"{line}: Python acts on a length here, so the export fails on inputs that would make "
            "it act otherwise. x.shape[i] stays general in arithmetic and as a size; write it for "
            "len(x), // or math.floor for int, eo.minimum for min, eo.cond for `if`, eo.fori_loop "
            "for range, and eo.scan for a loop over rows"
        )
    finals = traced.graph.results[len(graph.results) :]
    for (at, line), final in zip(traced.changed_arguments.items(), finals, strict=False):
        if final not in graph.results:
            yield (
                f"{line}: this assigns to the argument {names[at]!r}, which a model cannot do for "
                "its caller; return it as well, or work on a copy"
            )
    for each in traced.carried:
        kind_name = type(each.source).__name__
        yield (
            f"{each.line}: the export starts every run from the present state of a {kind_name} "
            "that was made outside the function; make it inside, from the arguments"
        ) + _SEED_ADVICE * (kind_name == "RandomState")
    for kind, _, value in trees.constants(arguments.structure):
        leaves = Flattened(value, Role.RESULT).leaves if dataclasses.is_dataclass(kind) else ()
        if any(isinstance(x, Tensor) for x in leaves):
            yield (
                f"the tensors in the {kind.__name__} argument are constants of the export; pass "
                "them in a dict or a named tuple to make them inputs"
            )


def _signature(function: Callable[..., Any], args: Sequence[Any]) -> inspect.Signature:
    try:
        signature = inspect.signature(function)
        signature.bind_partial(*args)
    except TypeError as error:
        raise InvalidTypeError(f"the examples do not fit the function: {error}") from None
    return signature


def _input_names(
    function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]
) -> list[str]:
    signature = _signature(function, args)
    try:
        signature.bind(*args, **kwargs)
    except TypeError as error:
        raise InvalidTypeError(f"the examples do not fit the function: {error}") from None
    named = Flattened(
        {**signature.bind_partial(*args).arguments, **kwargs}, Role.EXPORTED_ARGUMENTS
    )
    return [".".join(map(str, path)) for path in trees.paths(named.structure)]


def _output_names(traced: Trace, taken: Sequence[str]) -> list[str]:
    for _, _, value in trees.constants(traced.structure):
        if value is not None:
            raise InvalidTypeError(f"a model gives only tensors, but the function gives {value!r}")
    names: list[str] = []
    for keys in trees.paths(traced.structure):
        path = [*map(str, keys)]
        name = ".".join(path if path and not path[0].isdigit() else ("output", *path))
        while name in (*taken, *names):
            name += "_output"
        names.append(name)
    if not names:
        raise InvalidValueError("the function returns no tensor")
    return names
