"""What the generators of Java sources have in common."""

from __future__ import annotations

import html
import re
import textwrap
from collections.abc import Iterable

_FOLDER = "java_bridge/src/main/java/org/eagerops"
_PRIMITIVES = {"boolean", "double", "float", "int", "long"}
_IMPORTS = (
    (r"\bnoNulls\(", "static org.eagerops.Require.noNulls"),
    (r"\bnonNull\(", "static org.eagerops.Require.nonNull"),
    (r"\bList<", "java.util.List"),
    (r"\bMap<", "java.util.Map"),
    (r"\bConsumer<", "java.util.function.Consumer"),
)


def source_file(
    name: str, notice: str, doc: str, members: Iterable[str], parent: str = ""
) -> tuple[str, str]:
    """The path and the text of a public class. Each line of `doc` is a paragraph."""
    body = textwrap.indent("\n".join(members), " " * 4)
    imports = "".join(f"import {path};\n" for use, path in _IMPORTS if re.search(use, body))
    header = f"// {notice}\npackage org.eagerops;\n\n{imports}\n{javadoc(*doc.splitlines())}"
    extends = f" extends {parent}" if parent else ""
    return f"{_FOLDER}/{name}.java", f"{header}public final class {name}{extends} {{\n{body}}}\n"


def javadoc(*paragraphs: str) -> str:
    lines = [
        line
        for text in paragraphs
        for line in textwrap.wrap(text, 108, break_on_hyphens=False) or [""]
    ]
    if len(lines) == 1:
        return f"/** {lines[0]} */\n"
    return "/**\n" + "".join(f" * {line}".rstrip() + "\n" for line in lines) + " */\n"


def escaped(text: str) -> str:
    """Plain text, safe inside a Javadoc comment."""
    safe = html.escape(text, quote=False)
    return re.sub(r"[@\\]|(?<=\*)/", lambda match: f"&#{ord(match[0])};", safe)


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.?])\s+(?=[A-Z`\"])", text.strip())


def first_sentence(text: str) -> str:
    return sentences(text)[0]


def checked(kind: str, name: str) -> str:
    """The expression for a parameter of this type, which refuses a null by name."""
    if kind in _PRIMITIVES:
        return name
    has_objects = re.fullmatch(r"List<.*|Map<.*|([A-Z]\w+|\w+\[\])(\[\]|\.\.\.)", kind)
    return f'{"noNulls" if has_objects else "nonNull"}({name}, "{name}")'
