"""Op schemas, from onnx for the standard domains and from ORT for its own, in one form."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import onnx

from eagerops import _dtypes as dt
from eagerops._compiler.attributes import Attribute, from_proto
from eagerops._compiler.types import Type
from eagerops._dtypes import DType
from eagerops._errors import InvalidValueError, suggestion
from eagerops._runtime import binding

# The opsets that the wrappers were generated from. They are fixed, so that installing a later onnx
# does not change what a call means.
NEWEST = 29
_DEFAULT_OPSETS = {"": NEWEST, "ai.onnx.ml": 5, "ai.onnx.preview": 1, "ai.onnx.preview.training": 1}
ONNX_DOMAINS = tuple(_DEFAULT_OPSETS)
CONTROL_FLOW = ("If", "Loop", "Scan", "SequenceMap")
KNOWN_DOMAINS = (*ONNX_DOMAINS, "com.microsoft")

# Inputs that say where or how much. Kernels read them on the host, whatever the device.
_SHAPE_LIKE = frozenset(
    "axes axis depth dft_length ends frame_length frame_step K k pads ratio repeats roi scales "
    "shape sizes split starts steps training_mode image_shape block_shape output_shape size "
    "max_output_boxes_per_class iou_threshold score_threshold".split()
)
_ONLY_SHAPE_LIKE_INPUTS = ("ConstantOfShape", "MelWeightMatrix", "Range")
_VECTORS = frozenset("axes ends K pads repeats shape starts steps".split())


@dataclass(frozen=True)
class Parameter:
    name: str
    type_variable: str
    allowed: frozenset[str]
    dtypes: frozenset[DType]
    optional: bool
    variadic: bool
    homogeneous: bool
    shape_like: bool
    # A Python number given for this input means a list of one.
    vector: bool
    description: str

    def accepts(self, given: Type) -> bool:
        name = given.schema_string()
        if given.container == "map":  # Schemas spell their value types in two ways.
            return any(allowed.startswith("map(") for allowed in self.allowed)
        return name is None or name in self.allowed

    def __str__(self) -> str:
        return f"*{self.name}" if self.variadic else self.name + "=None" * self.optional

    @property
    def takes_sequences(self) -> bool:
        return any(name.startswith("seq(") for name in self.allowed)


@dataclass(frozen=True, eq=False)
class Schema:
    name: str
    domain: str
    version: int
    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    attributes: dict[str, Attribute]
    min_inputs: int
    max_inputs: int
    min_outputs: int
    max_outputs: int
    doc: str
    # Shape inference and function bodies come with onnx's schemas only.
    definition: onnx.defs.OpSchema | None

    def input(self, position: int) -> Parameter:
        return self.inputs[min(position, len(self.inputs) - 1)]

    def output(self, position: int) -> Parameter:
        return self.outputs[min(position, len(self.outputs) - 1)]


@lru_cache(maxsize=4096)
def find(op_type: str, domain: str = "", opset: int | None = None) -> Schema | None:
    """The op's schema at `opset`; by default its newest, or its last if it is deprecated."""
    version = opset or _DEFAULT_OPSETS.get(domain, 1)
    if domain in ONNX_DOMAINS and onnx.defs.has(op_type, version, domain):
        definition = onnx.defs.get_schema(op_type, version, domain)
        if definition.deprecated:
            return None if opset else find(op_type, domain, definition.since_version - 1)
        return _onnx_schema(op_type, domain, definition.since_version)
    return _ort_schemas(domain).get(op_type)


def require(op_type: str, domain: str, opset: int | None) -> Schema | None:
    """Like `find`, but only an op of an unknown domain may have no schema."""
    if opset is not None and (opset < 1 or (domain == "" and opset > NEWEST)):
        raise InvalidValueError(f"there is no opset {opset}; the newest is {NEWEST}")
    schema = find(op_type, domain, opset)
    if schema or domain not in KNOWN_DOMAINS:
        return schema
    if newest := find(op_type, domain):
        if opset and newest.version < opset:
            return newest  # Deprecated since then.
        raise InvalidValueError(f"{op_type} is not in opset {opset}; try opset={newest.version}")
    for other in KNOWN_DOMAINS:
        if find(op_type, other):
            raise InvalidValueError(f"{op_type} is in another domain; pass domain={other!r}")
    raise InvalidValueError(f"there is no op {op_type!r}{suggestion(op_type, names(domain))}")


def names(domain: str) -> list[str]:
    if domain in ONNX_DOMAINS:
        known = {each.name for each in onnx.defs.get_all_schemas() if each.domain == domain}
        return sorted(name for name in known if _is_onnx_op(name, domain))
    return sorted(_ort_schemas(domain))


def _is_onnx_op(op_type: str, domain: str) -> bool:
    return domain in ONNX_DOMAINS and onnx.defs.has(op_type, _DEFAULT_OPSETS[domain], domain)


@cache
def _onnx_schema(op_type: str, domain: str, version: int) -> Schema:
    definition = onnx.defs.get_schema(op_type, version, domain)
    defaults = {name: each.default_value for name, each in definition.attributes.items()}
    return _schema(definition, defaults, definition)


@cache
def _ort_schemas(domain: str) -> dict[str, Schema]:
    found = {}
    for source in sorted(binding.operator_schemas(), key=lambda source: source.since_version):
        if source.domain == domain and not _is_onnx_op(source.name, domain):
            defaults = {
                name: onnx.AttributeProto.FromString(binding.default_value(attribute))
                for name, attribute in source.attributes.items()
            }
            found[source.name] = _schema(source, defaults, None)
    return found


def _schema(
    source: Any, defaults: dict[str, onnx.AttributeProto], definition: onnx.defs.OpSchema | None
) -> Schema:
    def parameters(formals: Iterable[Any]) -> tuple[Parameter, ...]:
        return tuple(_parameter(source.name, formal, definition is not None) for formal in formals)

    attributes = {
        name: Attribute(
            name,
            int(each.type),
            each.required,
            from_proto(defaults[name]) if defaults[name].type else None,
            each.description,
        )
        for name, each in sorted(source.attributes.items())
    }
    return Schema(
        source.name,
        source.domain,
        source.since_version,
        parameters(source.inputs),
        parameters(source.outputs),
        attributes,
        source.min_input,
        source.max_input,
        source.min_output,
        source.max_output,
        source.doc or "",
        definition,
    )


def _parameter(op_type: str, formal: Any, from_onnx: bool) -> Parameter:
    allowed = frozenset(formal.types)
    dtypes = frozenset(dt.FROM_TYPE_STRING[name] for name in allowed & dt.FROM_TYPE_STRING.keys())
    return Parameter(
        formal.name,
        formal.type_str if from_onnx else formal.typeStr,
        allowed,
        dtypes,
        optional=formal.option.name == "Optional",
        variadic=formal.option.name == "Variadic",
        homogeneous=formal.is_homogeneous if from_onnx else formal.isHomogeneous,
        shape_like=from_onnx
        and (
            (formal.name in _SHAPE_LIKE and (formal.name != "K" or op_type == "TopK"))
            or op_type in _ONLY_SHAPE_LIKE_INPUTS
        ),
        vector=(formal.name in _VECTORS and dtypes <= dt.INTEGERS) or op_type == "ConstantOfShape",
        description=formal.description,
    )
