"""String ops."""

from __future__ import annotations

import itertools
import re
import sys
from typing import Any

from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules import explanations
from eagerops._compiler.rules.rule import Rule, check, rewrite
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._errors import InvalidValueError, UnsupportedError

_OTHER_WHITESPACE = re.compile(r"[\t\n\v\f\r]")


@rewrite()
def _string_normalizer(g: Graph, node: Node) -> list[Value]:
    # Shape inference refuses a first dimension that it cannot see to be 1.
    node.present[0].redeclare(Type(node.dtype))
    # ORT's default locale is en_US.UTF-8, which few Linux servers have.
    locale = node["locale"] or ("C.UTF-8" if sys.platform == "linux" else None)
    return g.emit(node.on(*node.inputs, locale=locale))


@rewrite()
def _split_of_empty_strings(g: Graph, node: Node) -> list[Value] | None:
    # The kernel finds no part in an empty string, where a delimiter leaves one empty part.
    if not node["delimiter"]:
        return None
    parts, counts = g.emit(node)
    missing = g.Max(g.Min(g.Size(counts), 1) - g.size_of(parts, -1), 0)
    padding = g.Expand(g.constant("", node.dtype), g.Concat(g.Shape(counts), missing, axis=0))
    return [g.Concat(parts, padding, axis=-1).known_as(parts.type), g.Max(counts, 1)]


@check(breaks_fusion=True)
def _has_only_spaces(node: Node, x: Any) -> None:
    if not node["delimiter"] and _OTHER_WHITESPACE.search("".join(x.flat)):
        raise UnsupportedError("ORT splits at spaces but not at tabs or newlines; give a delimiter")


def _check_ngrams(node: Node) -> None:
    # The kernel reads an index for each n-gram, whether or not there is one.
    starts = [*(node["ngram_counts"] or ()), len(node["pool_int64s"] or node["pool_strings"] or ())]
    count = sum((end - start) // n for n, (start, end) in enumerate(itertools.pairwise(starts), 1))
    if len(node["ngram_indexes"] or ()) < count:
        raise InvalidValueError(f"ngram_indexes must have an entry for each of {count} n-grams")


RULES = {
    "StringConcat": Rule(explain=explanations.of_broadcasting),
    "StringNormalizer": Rule(rewrites=[_string_normalizer]),
    "StringSplit": Rule(rewrites=[_split_of_empty_strings], checks=[_has_only_spaces]),
    "TfIdfVectorizer": Rule(check_attributes=_check_ngrams),
}
