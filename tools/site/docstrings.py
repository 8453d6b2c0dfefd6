"""A Griffe extension for the names whose source does not give mkdocstrings what it needs."""

import re
from importlib import import_module
from typing import Any

import griffe

from tools.site.reference import MODULES

_ONNX_DOCS = "https://github.com/onnx/onnx/blob/main/docs/"
_ONNX_MARKUP = re.compile(
    r"(?P<kept>(`+).+?\2|\*\*\w[^*]*\*\*)|(?P<text>\[[\w\s]+\])\((?P<url>[^)\s]+)\)"
    r"|(?P<sign>[\[\]*<>#])",
    re.S,
)


class Docstrings(griffe.Extension):
    def on_function_instance(self, *, func: griffe.Function, **_: Any) -> None:
        """ONNX's schemas are prose with formulas, whose brackets and stars are not Markdown."""
        if func.path.startswith("eagerops.ops.") and func.docstring:
            # Griffe wants an argument's list of dtypes on one line.
            unwrapped = re.sub(r"\n {8}", " ", func.docstring.value)
            func.docstring.value = _ONNX_MARKUP.sub(_escaped, unwrapped)

    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        """Give an entry to each public name that is another library's object, such as `pi`."""
        for module in [pkg, *(pkg[name] for name in MODULES)]:
            for name in import_module(module.path).__all__:
                if original := _library_of(module.members[name]):
                    text = griffe.Docstring(f"This is `{original}` itself.")
                    module.set_member(name, griffe.Attribute(name, docstring=text))


def _escaped(match: re.Match[str]) -> str:
    if url := match["url"]:
        return f"{match['text']}({url if '://' in url else _ONNX_DOCS + url})"
    return match["kept"] or f"&#{ord(match['sign'])};"


def _library_of(member: griffe.Object | griffe.Alias) -> str | None:
    while isinstance(member, griffe.Alias):
        if not member.target_path.startswith("eagerops."):
            return member.target_path
        member = member.modules_collection.get_member(member.target_path)
    return None
