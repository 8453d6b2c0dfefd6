"""Chat templates, rendered as transformers renders them, in Jinja's sandbox.

A prompt is one string, in which a special token that the template wrote looks just like one that
a user typed. So the template's own are marked before it runs, and only marked ones become special
tokens. Whatever the template then does with a message (trims it, joins its parts, cuts words out
of it), no special token can come of that, and the message itself is never changed.
"""

from __future__ import annotations

import json
import re
import secrets
from collections.abc import Collection, Mapping
from datetime import datetime
from functools import cache
from typing import Any, NoReturn

from eagerops._errors import InvalidValueError
from eagerops.generation._text.extra import library

# Digits pass through every filter and normalizer unchanged, and nobody can guess these.
MARK = f"{secrets.randbelow(10**30):030}"
_ROLES = re.compile("system|user|assistant")


class Template:
    def __init__(self, source: str, special: Collection[str]) -> None:
        """`special` are the spellings to mark."""
        # Some templates spell a token from parts: '<|' + message.role + '|>'.
        openings = {x[: role.start()] for x in special if (role := _ROLES.search(x))} - {""}
        whole = map(re.escape, sorted(special, key=len, reverse=True))
        unfinished = (re.escape(opening) + r"\Z" for opening in openings)
        self._spellings = re.compile("|".join([*whole, *unfinished, "(?!)"]))
        jinja = library("jinja2")
        try:
            tree = _environment().parse(source)
            for constant in tree.find_all(jinja.nodes.Const):
                constant.value = self._marked(constant.value)
            for literal in tree.find_all(jinja.nodes.TemplateData):
                literal.data = self._marked(literal.data)
            self._compiled = _environment().from_string(tree)
        except jinja.TemplateSyntaxError as error:
            raise InvalidValueError(
                f"line {error.lineno} of the chat template is not valid: {error.message}"
            ) from None

    def render(self, named_tokens: Mapping[str, Any], variables: Mapping[str, Any]) -> str:
        """The prompt, with MARK before each special token of the template's and `named_tokens`."""
        tokens = {name: self._marked(value) for name, value in named_tokens.items()}
        try:
            return str(self._compiled.render({**tokens, **variables}))
        except MemoryError:
            raise
        except Exception as error:  # A template is a program, and can fail in any way.
            cause = str(error).replace(MARK, "")
            raise InvalidValueError(f"the chat template refused these messages: {cause}") from None

    def _marked(self, value: Any) -> Any:
        if isinstance(value, list):
            return [*map(self._marked, value)]
        if isinstance(value, str):
            return self._spellings.sub(lambda spelling: MARK + spelling[0], value)
        return value


@cache
def _environment() -> Any:
    extensions = library("jinja2.ext")

    class Generation(extensions.Extension):  # type: ignore[misc, name-defined]
        """`{% generation %}` tells a trainer which text is the assistant's, and changes none."""

        tags = frozenset(["generation"])

        def parse(self, parser: Any) -> Any:
            next(parser.stream)
            return parser.parse_statements(("name:endgeneration",), drop_needle=True)

    environment = library("jinja2.sandbox").ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[Generation, extensions.loopcontrols]
    )
    environment.filters["tojson"] = _to_json
    environment.globals.update(raise_exception=_refuse, strftime_now=_time_now)
    return environment


def _to_json(value: Any, ensure_ascii: bool = False, indent: Any = None, **layout: Any) -> str:
    """Jinja's own filter escapes HTML and sorts the keys."""
    return json.dumps(value, ensure_ascii=ensure_ascii, indent=indent, **layout)


def _refuse(message: str) -> NoReturn:
    raise ValueError(message)


def _time_now(layout: str) -> str:
    return datetime.now().strftime(layout)
