"""The source of `eagerops.ops`."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterator

from onnx import AttributeProto as Kind

from eagerops._compiler.attributes import DTYPE_ATTRIBUTES, Attribute
from eagerops._compiler.schemas import Parameter, Schema
from tools import catalogue

# The first letters of the ops in each file.
_PARTS = ("a_c", "d_g", "h_l", "m_q", "r", "s", "t_z")
_ANNOTATIONS = {
    Kind.INT: "int",
    Kind.FLOAT: "float",
    Kind.STRING: "str",
    Kind.TENSOR: "TensorLike",
    Kind.GRAPH: "onnx.GraphProto",
    Kind.SPARSE_TENSOR: "onnx.SparseTensorProto",
    Kind.TYPE_PROTO: "onnx.TypeProto",
    Kind.INTS: "Sequence[int]",
    Kind.FLOATS: "Sequence[float]",
    Kind.STRINGS: "Sequence[str]",
}
# In groups: what each module has for the signatures, of which a file imports what it uses.
_IMPORTS = (
    {"collections.abc": ["Sequence"], "typing": ["Any", "Literal", "overload"]},
    {
        "eagerops._core.call": ["invoke"],
        "eagerops._core.tensor": ["Tensor"],
        "eagerops._typing": ["DeviceLike", "DTypeLike", "Input", "TensorLike"],
    },
)


def files() -> dict[str, str]:
    standard = catalogue.ops_of("")
    parts = {
        f"_{part}": [op for op in standard if part[0] <= op.name[0].lower() <= part[-1]]
        for part in _PARTS
    }
    sources = {
        f"eagerops/ops/{name}.py": _module("Ops of ai.onnx.", ops) for name, ops in parts.items()
    }
    ml = catalogue.ops_of("ai.onnx.ml")
    sources["eagerops/ops/ml.py"] = _module(
        "The ops of ai.onnx.ml.", ml, _all([op.name for op in ml])
    )
    imports = "".join(
        f"from eagerops.ops.{name} import (\n{_lines(op.name for op in ops)})\n"
        for name, ops in parts.items()
    )
    sources["eagerops/ops/__init__.py"] = (
        f"# {catalogue.NOTICE}\n"
        '"""A function for each ONNX op: inputs by position, attributes by keyword."""\n\n'
        f"from eagerops.ops import ml\n{imports}{_all([*(op.name for op in standard), 'ml'])}"
    )
    return sources


def _lines(items: Iterator[str], indent: int = 4) -> str:
    return "".join(f"{' ' * indent}{item},\n" for item in items)


def _all(names: list[str]) -> str:
    return f"\n__all__ = [\n{_lines(map(json.dumps, names))}]\n"


def _module(doc: str, ops: list[Schema], exported: str = "") -> str:
    signatures = "".join(_overloads(op) + _signature(op) for op in ops)
    used = {"invoke", *re.findall(r"\w+", signatures)}
    standard, own = (_imports(group, used) for group in _IMPORTS)
    imports = standard + "\nimport onnx\n" * ("onnx" in used) + f"\n{own}"
    header = (
        f'# {catalogue.NOTICE}\n# mypy: disable-error-code="no-any-return"\n'
        f'"""{doc}"""\n\n{imports.strip()}\n{exported}'
    )
    return header + "".join(
        f"\n\n{_overloads(op)}{_signature(op)}{_docstring(op)}{_body(op)}" for op in ops
    )


def _imports(modules: dict[str, list[str]], used: set[str]) -> str:
    return "".join(
        f"from {module} import {', '.join(names)}\n"
        for module, known in modules.items()
        if (names := [name for name in known if name in used])
    )


def _overloads(op: Schema) -> str:
    """Where further outputs are optional, a call that asks for none gives one tensor."""
    if not catalogue.has_choice_of_outputs(op) or op.min_outputs > 1 or op.outputs[0].variadic:
        return ""
    forms = ("Literal[1] | None = None", _output(op.outputs[0])), ("int", "Any")
    return "".join(f"@overload\n{_signature(op, *form).rstrip()} ...\n" for form in forms)


def _signature(op: Schema, outputs: str = "int | None = None", result: str = "") -> str:
    fixed = [_input(op, each) for each in op.inputs if not each.variadic]
    variadic = [f"*{each.name}: {_input_type(each)}" for each in op.inputs if each.variadic]
    keywords = [_attribute(each) for each in op.attributes.values()]
    if catalogue.has_choice_of_outputs(op):
        keywords.append(f"outputs: {outputs}")
    parameters = [*fixed, *(variadic or ["*"]), *keywords, "device: DeviceLike | None = None"]
    return f"def {op.name}(\n{_lines(iter(parameters))}) -> {result or _result(op)}:\n"


def _input(op: Schema, parameter: Parameter) -> str:
    later = op.inputs[op.inputs.index(parameter) :]
    may_be_left_out = parameter.optional and all(each.optional or each.variadic for each in later)
    return f"{parameter.name}: {_input_type(parameter)}{' = None' if may_be_left_out else ''}"


def _input_type(parameter: Parameter) -> str:
    if any(name.startswith(("map(", "optional(")) for name in parameter.allowed):
        return "Input"
    return "TensorLike | None" if parameter.optional else "TensorLike"


def _attribute(attribute: Attribute) -> str:
    kind = "DTypeLike | int" if attribute.name in DTYPE_ATTRIBUTES else _ANNOTATIONS[attribute.kind]  # type: ignore[index]
    if attribute.required:
        return f"{attribute.name}: {kind}"
    default = catalogue.default_of(attribute)
    if default is None or isinstance(default, tuple):
        return f"{attribute.name}: {kind} | None = None"
    literal = json.dumps(default) if isinstance(default, str) else repr(default)
    return f"{attribute.name}: {kind} = {literal}"


def _result(op: Schema) -> str:
    if catalogue.has_choice_of_outputs(op) or op.name == "Split":
        return "Any"
    types = [_output(each) for each in op.outputs]
    return types[0] if len(types) == 1 else f"tuple[{', '.join(types)}]"


def _output(parameter: Parameter) -> str:
    containers = {name.split("(")[0] for name in parameter.allowed}
    if containers == {"seq"} and all(name.startswith("seq(tensor") for name in parameter.allowed):
        return "list[Tensor]"
    return "Tensor" if containers == {"tensor"} else "Any"


def _docstring(op: Schema) -> str:
    def entries(title: str, described: list[tuple[str, str]]) -> list[str]:
        lines = [
            textwrap.fill(
                f"{name}: {catalogue.one_line(text)}".strip(),
                96,
                initial_indent=" " * 4,
                subsequent_indent=" " * 8,
            )
            for name, text in described
        ]
        return ["", f"{title}:", *lines] if lines else []

    def typed(parameter: Parameter) -> tuple[str, str]:
        dtypes = catalogue.dtypes_of(parameter)
        return f"{parameter.name} ({dtypes})" if dtypes else parameter.name, parameter.description

    arguments = [*map(typed, op.inputs), *((a.name, a.description) for a in op.attributes.values())]
    text = "\n".join(
        [
            textwrap.fill(catalogue.summary(op), 93),
            "",
            f"Version {op.version}: {catalogue.link(op)}",
            *entries("Args", arguments),
            *entries("Returns", [*map(typed, op.outputs)]),
        ]
    )
    escaped = text.replace("\\", "\\\\").replace('"""', "'''")
    return textwrap.indent(f'"""{escaped}\n"""\n', " " * 4)


def _body(op: Schema) -> str:
    inputs = [f"*{each.name}" if each.variadic else each.name for each in op.inputs]
    packed = f"({', '.join(inputs)}{',' * (len(inputs) == 1)})"
    if len(inputs) == 1 and op.inputs[0].variadic:
        packed = op.inputs[0].name
    arguments = [json.dumps(op.name), packed, "device"]
    if op.attributes:
        arguments.append(
            f"{{{', '.join(f'{json.dumps(name)}: {name}' for name in op.attributes)}}}"
        )
    if catalogue.has_choice_of_outputs(op):
        arguments.append("outputs=outputs")
    if op.domain:
        arguments.append(f"domain={json.dumps(op.domain)}")
    return f"    return invoke({', '.join(arguments)})\n"
