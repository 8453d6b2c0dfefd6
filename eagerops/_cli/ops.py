"""`eagerops ops`."""

from __future__ import annotations

import textwrap

from eagerops import _dtypes as dt
from eagerops._compiler import schemas, support
from eagerops._compiler.schemas import Schema
from eagerops._errors import InvalidValueError
from eagerops._runtime.device import as_device

_LISTED_DOMAINS = ("", "ai.onnx.ml", "com.microsoft")


def run(name: str | None, domain: str | None, device_name: str) -> None:
    if domain not in (None, "ai.onnx", *schemas.KNOWN_DOMAINS):
        raise InvalidValueError(f"there are no schemas for the domain {domain!r}")
    domains = _LISTED_DOMAINS if domain is None else ("" if domain == "ai.onnx" else domain,)
    if name is None:
        for each in domains:
            names = schemas.names(each)
            print(f"{each or 'ai.onnx'} ({len(names)} ops)")
            print(textwrap.indent(textwrap.fill(" ".join(names), 96), "  "), end="\n\n")
        return
    found = (schemas.find(name, each) for each in domains)
    schema = next(filter(None, found), None) or schemas.require(name, domains[0], None)
    assert schema is not None
    device = as_device(device_name)
    print(_signature(schema))
    print(f"{schema.domain or 'ai.onnx'}, version {schema.version}\n")
    print(textwrap.fill(" ".join(schema.doc.strip().split("\n\n")[0].split()), 96))
    parameter, by_dtype = support.survey(schema, device)
    print(f"\nOn {device}, by the dtype of {parameter.name}:")
    for dtype, outcome in by_dtype.items():
        print(f"  {dt.name_of(dtype):<18}{outcome}")


def _signature(schema: Schema) -> str:
    attributes = [
        each.name if each.required else f"{each.name}={each.default!r}"
        for each in schema.attributes.values()
    ]
    parameters = [*map(str, schema.inputs), *["*"] * bool(attributes), *attributes]
    if any(each.variadic for each in schema.inputs) and attributes:
        parameters.remove("*")
    return f"{schema.name}({', '.join(parameters)}) -> {', '.join(y.name for y in schema.outputs)}"
