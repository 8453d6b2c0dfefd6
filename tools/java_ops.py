"""The sources of the Java classes `Ops`, `MlOps` and `OpOptions`."""

from __future__ import annotations

import re
import textwrap

from onnx import AttributeProto as Kind

from eagerops._compiler.attributes import DTYPE_ATTRIBUTES, Attribute
from eagerops._compiler.schemas import Parameter, Schema
from tools import catalogue
from tools.java_text import checked, escaped, first_sentence, javadoc, source_file

_TYPES: dict[int, str] = {
    Kind.INT: "long",
    Kind.FLOAT: "float",
    Kind.STRING: "String",
    Kind.TENSOR: "Tensor",
    Kind.GRAPH: "String",  # In ONNX's text format.
    Kind.SPARSE_TENSOR: "byte[]",
    Kind.TYPE_PROTO: "byte[]",
    Kind.INTS: "long[]",
    Kind.FLOATS: "float[]",
    Kind.STRINGS: "String[]",
}
# Names that Java has taken, and those that the rule for capitals would spell badly.
_NAMES = {"If": "ifElse", "PRelu": "prelu"}
_HOW_TO_CALL = """
<p>Inputs come first, then the required attributes. The others are set by a last argument:
{@code Ops.topK(x, k, o -> o.axis(0))}. An optional input is left off the end, or is null.
A graph is a string in ONNX's text format. For another opset or device, use {@link Op}.
"""


def files() -> dict[str, str]:
    standard, ml = catalogue.ops_of(""), catalogue.ops_of("ai.onnx.ml")
    options = [_options(op) for op in (*standard, *ml) if _has_options(op)]
    sources = {
        "Ops": ("A method for each ONNX op." + _HOW_TO_CALL, map(_methods, standard)),
        "MlOps": ("The ops of ai.onnx.ml, called like those of {@link Ops}.", map(_methods, ml)),
        "OpOptions": ("The optional attributes of {@link Ops} and {@link MlOps}.", iter(options)),
    }
    return dict(
        source_file(name, catalogue.NOTICE, doc, [f"private {name}() {{}}\n", *members])
        for name, (doc, members) in sources.items()
    )


def _prose(text: str) -> str:
    return escaped(catalogue.one_line(text))


def _camel(name: str) -> str:
    """TopK is topK, RMSNormalization is rmsNormalization, and new_axis is newAxis."""
    first, *others = name.split("_")
    capitals = re.match(r"[A-Z]+(?![a-z])|.", first)
    assert capitals
    head = capitals[0].lower() + first[capitals.end() :]
    return _NAMES.get(name) or head + "".join(word[:1].upper() + word[1:] for word in others)


def _has_options(op: Schema) -> bool:
    optional = any(not each.required for each in op.attributes.values())
    return optional or catalogue.has_choice_of_outputs(op)


def _attribute_type(attribute: Attribute) -> str:
    is_dtype = attribute.name in DTYPE_ATTRIBUTES and attribute.kind == Kind.INT
    return "DType" if is_dtype else _TYPES[attribute.kind]


def _attribute_call(attribute: Attribute) -> str:
    value = checked(_attribute_type(attribute), _camel(attribute.name))
    return f'.attr("{attribute.name}", {value})'


def _value_type(parameter: Parameter) -> str:
    """A tensor wherever one will do; `Op.invokeValues` takes the rest."""
    if any(name.startswith("tensor") for name in parameter.allowed):
        return "Tensor"
    for start, java in (("seq(tensor", "List<Tensor>"), ("seq(map", "List<Map<Object, Double>>")):
        if all(name.startswith(start) for name in parameter.allowed):
            return java
    return "Map<?, ?>" if all(name.startswith("map") for name in parameter.allowed) else "Object"


def _methods(op: Schema) -> str:
    """An overload for each number of inputs, without options and with them."""
    constant = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", op.name).upper()
    domain = f'.domain("{op.domain}")' if op.domain else ""
    field = f'private static final Op {constant} = Op.create("{op.name}"){domain};\n'
    fewest = max((at + 1 for at, each in enumerate(op.inputs) if not each.optional), default=0)
    overloads = [
        _method(op, constant, op.inputs[:count], with_options)
        for count in range(fewest, len(op.inputs) + 1)
        for with_options in (False, True)[: 1 + _has_options(op)]
    ]
    return "\n".join([field, *overloads])


def _method(op: Schema, constant: str, inputs: tuple[Parameter, ...], with_options: bool) -> str:
    required = [each for each in op.attributes.values() if each.required]
    required.sort(key=lambda each: each.name == "else_branch")  # The schema has it first.
    variadic = bool(inputs) and inputs[-1].variadic
    as_varargs = variadic and not required and not _has_options(op)
    names = [_camel(each.name) for each in inputs]
    types = [_value_type(each) for each in inputs]
    if variadic:
        types[-1] = "Tensor..." if as_varargs else "List<Tensor>"
    parameters = [
        *zip(types, names, (each.description for each in inputs), strict=True),
        *((_attribute_type(each), _camel(each.name), each.description) for each in required),
    ]
    names = [
        name if each.optional else checked(kind, name)
        for each, kind, name in zip(inputs, types, names, strict=True)
    ]
    target = constant + "".join(map(_attribute_call, required))
    if with_options:
        parameters.append((f"Consumer<OpOptions.{op.name}>", "options", "Sets the others."))
        target = f"OpBuilder.configured({target}, new OpOptions.{op.name}(), options)"
    if variadic:
        spread = names.pop() + ("" if as_varargs else ".toArray()")
        names = [f"OpBuilder.joined({', '.join([spread, *names])})"]
    result, body = _result(op, target, ", ".join(names))
    declared = ", ".join(f"{kind} {name}" for kind, name, _ in parameters)
    is_full = len(inputs) == len(op.inputs) and with_options == _has_options(op)
    optional = {_camel(each.name) for each in inputs if each.optional}
    doc = javadoc(
        _prose(catalogue.summary(op)) if is_full else f"{op.name}, with defaults for the rest.",
        "",
        *(
            f"@param {name} {'May be null. ' * (name in optional)}"
            f"{_prose(text if is_full else first_sentence(text)) or 'An input.'}"
            for _, name, text in parameters
        ),
        f"@return {', '.join(each.name for each in op.outputs)}",
        *[f'@see <a href="{catalogue.link(op)}">{op.name}, version {op.version}</a>'] * is_full,
    )
    return f"{doc}public static {result} {_camel(op.name)}({declared}) {{\n    return {body};\n}}\n"


def _result(op: Schema, target: str, inputs: str) -> tuple[str, str]:
    """A list wherever there can be several outputs, so that no overload changes the type."""
    if op.max_outputs == 1:
        return _value_type(op.outputs[0]), f"{target}.run({inputs})"
    if op.name == "SequenceMap":
        return "List<List<Tensor>>", f"Wire.cast({target}.invokeValues({inputs}))"
    return "List<Tensor>", f"{target}.tensors({inputs})"


def _options(op: Schema) -> str:
    def setter(doc: str, name: str, kind: str, call: str) -> str:
        body = f"    op = op{call};\n    return this;\n"
        doc = javadoc(doc, "", f"@param {name} Its value.", "@return These options.")
        return f"{doc}public {op.name} {name}({kind} {name}) {{\n{body}}}\n"

    setters = [f"{op.name}() {{}}\n"]
    for each in op.attributes.values():
        if not each.required:
            default = catalogue.default_of(each)
            doc = _prose(f"{each.description} {'' if default is None else f'Default: {default}.'}")
            kind = _attribute_type(each)
            kind = kind if kind == "byte[]" else kind.replace("[]", "...")
            call = _attribute_call(each)
            setters.append(setter(doc or f"Sets {each.name}.", _camel(each.name), kind, call))
    if catalogue.has_choice_of_outputs(op):
        setters.append(setter("How many outputs to give.", "outputs", "int", ".outputs(outputs)"))
    body = textwrap.indent("\n".join(setters), " " * 4)
    doc = javadoc(f"The options of {op.name}.")
    return f"{doc}public static final class {op.name} extends OpBuilder {{\n{body}}}\n"
