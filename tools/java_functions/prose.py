"""Docstrings, as Javadoc. What speaks of Python alone is left out."""

from __future__ import annotations

import inspect
import re

from tools.java_functions.selection import NAMESPACES, generated
from tools.java_functions.signatures import Function, Parameter, java_name
from tools.java_text import escaped, first_sentence, sentences

_REWORDED = {
    r",? or anything that `asarray` takes": "",
    r"the one that `default_device` has set": "that of the current `Scope`",
    r", as a Python bool|, which None means too|, a list of them(?=, or an integer tensor)": "",
    r"\bPython's real numbers": "doubles",
    r"\bPython number": "Java number",
    r"\bTrue\b": "true",
    r"\bFalse\b": "false",
}
# Java leaves an argument out where Python gives None.
_NONE_AS_DEFAULT = {
    r"^With None\b": "By default",
    r"\bwith None\b": "by default",
    r"^None\b": "By default it",
    r",? or None for\b": "; leave it out for",
    r",? or None to\b": "; leave it out to",
    r"\bNone\b": "left out",
}
_OWN_TEXTS = {
    "sample.random": "The source of the draw.",
    "x": "A tensor.",
    "x1": "The first operand.",
    "x2": "The second operand, which is broadcast with the first.",
}
_FIELDS = {
    "counts": "How often each value occurs.",
    "eigenvalues": "The eigenvalues.",
    "eigenvectors": "A column for each eigenvalue.",
    "indices": "Where each value first occurs.",
    "inverse_indices": "For each element, its position among the values.",
    "logabsdet": "The logarithm of the determinant's absolute value.",
    "Q": "The factor whose columns are orthonormal.",
    "R": "The upper triangular factor.",
    "rank": "The rank of the matrix.",
    "residuals": "The sum of the squared errors of each column.",
    "S": "The singular values.",
    "sign": "The sign of the determinant.",
    "singular_values": "The singular values of the matrix.",
    "solution": "The solution.",
    "U": "The left singular vectors, as columns.",
    "values": "The distinct values.",
    "Vh": "The right singular vectors, as conjugated rows.",
}
_FUNCTIONS = {path.rpartition(".")[2] for each in NAMESPACES for path, _ in generated(each)}
_WORD = re.compile(r"[A-Za-z]\w*")
_PYTHON_ALONE = r"\beo\.|\beagerops\.|\bops\.|\bPython\b"


class Prose:
    def __init__(self, function: Function) -> None:
        self._function = function
        text = inspect.getdoc(function.python) or ""
        body, *rest = re.split(r"^(\w+):$", text, flags=re.M)
        self._paragraphs = [" ".join(each.split()) for each in body.strip().split("\n\n")]
        self._sections = dict(zip(rest[::2], rest[1::2], strict=True))
        self._arguments = self._entries("Args")

    def summary(self) -> str:
        return self._java(first_sentence(self._paragraphs[0]))

    def description(self) -> list[str]:
        first = " ".join(sentences(self._paragraphs[0])[1:])
        head = f"{self.summary()} {self._java(self._kept(first))}"
        others = (self._java(self._kept(each)) for each in self._paragraphs[1:])
        return [head, *(line for each in others if each for line in ("", f"<p>{each}"))]

    def parameter(self, parameter: Parameter) -> str:
        name, default = parameter.name, parameter.default
        own = _OWN_TEXTS.get(f"{self._function.name}.{name}")
        first, *others = sentences(own or self._arguments.get(name) or _OWN_TEXTS[name])
        parts = [first, *sentences(self._kept(" ".join(others)))]
        if default is None and not parameter.is_required:
            parts = [_replaced(each, _NONE_AS_DEFAULT) for each in parts]
        else:
            parts = [re.sub(r",? or None\b[^.;]*", "", each) for each in parts]
            parts = parts[:1] + [each for each in parts[1:] if "None" not in each]
        if not parameter.is_required and type(default) in (bool, int, float, str):
            parts.append(f"Default: `{default!r}`.".replace("'", '"'))
        return self._java(" ".join(parts))

    def result(self) -> str:
        text = self._kept(" ".join(self._sections.get("Returns", "").split()))
        if text and "tuple" not in text:
            return self._java(text)
        return (
            "The result."
            if self._function.result in ("Tensor", "boolean", "Rng")
            else "The results."
        )

    def errors(self) -> list[str]:
        return [
            f"@throws {'Unsupported' if 'Unsupported' in error else 'InvalidArgument'}Exception "
            + self._java(cause)
            for error, cause in self._entries("Raises").items()
        ]

    def _entries(self, section: str) -> dict[str, str]:
        found = re.findall(
            r"^    \**([\w.]+): (.*(?:\n {8}.*)*)", self._sections.get(section, ""), re.M
        )
        return {name: " ".join(text.split()) for name, text in found}

    def _kept(self, text: str) -> str:
        unwanted = "|".join([_PYTHON_ALONE, *(rf"`{name}\b" for name in self._function.dropped)])
        parts = sentences(_replaced(text, _REWORDED))
        return " ".join(each for each in parts if not re.search(unwanted, each))

    def _java(self, text: str) -> str:
        return _marked_up(text, {each.name for each in self._function.parameters})


def record_doc(function: Function) -> list[str]:
    fields = (f"@param {java_name(name)} {_FIELDS[name]}" for name in function.result._fields)
    return [f"What {{@link #{java_name(function.name)}}} gives.", "", *fields]


def _replaced(text: str, replacements: dict[str, str]) -> str:
    for pattern, replacement in replacements.items():
        text = re.sub(pattern, replacement, text)
    return text


def _marked_up(text: str, parameters: set[str]) -> str:
    def renamed(word: re.Match[str]) -> str:
        is_ours = word[0] in parameters or ("_" in word[0] and word[0] in _FUNCTIONS)
        return java_name(word[0]) if is_ours else word[0]

    parts = escaped(_replaced(text, _REWORDED)).split("`")
    parts[1::2] = [f"<code>{_WORD.sub(renamed, code)}</code>" for code in parts[1::2]]
    return " ".join("".join(parts).split())
