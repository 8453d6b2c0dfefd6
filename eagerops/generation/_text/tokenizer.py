"""From text to tokens and back."""

from __future__ import annotations

import contextlib
import copy
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, overload

from eagerops._errors import Error, InvalidTypeError, InvalidValueError, UnsupportedError
from eagerops.generation._arguments import flag, items, token_list
from eagerops.generation._keywords import Tokens
from eagerops.generation._text import extra
from eagerops.generation._text.files import TokenizerFiles
from eagerops.generation._text.template import MARK, Template

Messages = Sequence[Mapping[str, Any]]

_MATCHING = ("single_word", "lstrip", "rstrip", "normalized")
_TIMESTAMP = re.compile(r"<\|\d+\.\d\d\|>")
_ROLE = re.compile(r"[\w -]+")
_PLAIN_CHAT = [{"role": role, "content": "a"} for role in ("user", "assistant", "user")]


class Tokenizer:
    """The tokenizer and the chat template in a model's folder. Threads may share one.

    It needs the `text` extra.

    Args:
        folder: A folder that has a tokenizer.json.

    Examples:
        >>> tokenizer = generation.Tokenizer("t5-small")
        >>> tokenizer.encode("Thanks.")
        [1333, 5, 1]
        >>> tokenizer.decode([1333, 5, 1], skip_special_tokens=False)
        'Thanks.</s>'
    """

    def __init__(self, folder: str | os.PathLike[str], /) -> None:
        tokenizers = extra.library("tokenizers")
        if not hasattr(tokenizers.Tokenizer, "compile"):
            raise extra.missing("tokenizers 1.0 or later")
        self._files = files = TokenizerFiles(Path(folder).expanduser().absolute())
        self._named = files.named_tokens()
        self._template = lru_cache(maxsize=8)(lambda source: Template(source, self._special_ids))
        try:
            self._spec = tokenizers.Tokenizer.from_str(files.definition)
            self._spec.padding = self._spec.truncation = None  # Left over from training.
            self._compiled = self._spec.compile()
            if amended := self._amendments(tokenizers.AddedToken):
                self._spec.add_tokens(amended)
                self._compiled = self._spec.compile()
        except ValueError as error:
            raise InvalidValueError(f"{files.folder / 'tokenizer.json'}: {error}") from None
        added = self._compiled.added_tokens
        self._special = {token: each.content for token, each in added.items() if each.special}
        self._special_ids = {spelling: token for token, spelling in self._special.items()}

    def encode(
        self, text: str, /, *, add_special_tokens: bool = True, split_special_tokens: bool = False
    ) -> list[int]:
        """The tokens of a text.

        Args:
            text: One string. For a batch, encode each text and pad the rows.
            add_special_tokens: Whether to add the tokens that the model wants around a text, such
                as T5's `</s>`.
            split_special_tokens: Whether the spelling of a special token stays ordinary text. Set
                it for text from other people.
        """
        _check_text(text)
        around = flag("add_special_tokens", add_special_tokens)
        if not flag("split_special_tokens", split_special_tokens):
            return list(self._compiled.encode(text, add_special_tokens=around).ids)
        own = self._compiled.encode(text, add_special_tokens=False, encode_special_tokens=True).ids
        plain = [part for token in own for part in self._as_text(token)]
        before, after = self._surroundings if around else ([], [])
        return before + plain + after

    def decode(self, ids: Tokens, /, *, skip_special_tokens: bool = True) -> str:
        """The text of one row of tokens.

        Args:
            ids: A list, an array or a tensor of tokens, or a single token.
            skip_special_tokens: Whether to leave out tokens such as padding. Unlike in
                transformers, that is the default.
        """
        skip = flag("skip_special_tokens", skip_special_tokens)
        tokens = token_list("ids", ids)
        if max(tokens, default=0) >= 2**32:
            raise InvalidValueError(f"{max(tokens)} is not a token")
        return str(self._compiled.decode(tokens, skip_special_tokens=skip))

    @overload
    def apply_chat_template(
        self,
        messages: Messages,
        /,
        *,
        add_generation_prompt: bool = False,
        tokenize: Literal[True] = True,
        chat_template: str | None = None,
        **variables: object,
    ) -> list[int]: ...

    @overload
    def apply_chat_template(
        self,
        messages: Messages,
        /,
        *,
        add_generation_prompt: bool = False,
        tokenize: Literal[False],
        chat_template: str | None = None,
        **variables: object,
    ) -> str: ...

    @overload
    def apply_chat_template(
        self,
        messages: Messages,
        /,
        *,
        add_generation_prompt: bool = False,
        tokenize: bool,
        chat_template: str | None = None,
        **variables: object,
    ) -> list[int] | str: ...

    def apply_chat_template(
        self,
        messages: Messages,
        /,
        *,
        add_generation_prompt: bool = False,
        tokenize: bool = True,
        chat_template: str | None = None,
        **variables: object,
    ) -> list[int] | str:
        """The tokens of a conversation, or its text, as the model was trained to see it.

        Only the template itself can write a special token. Unlike in transformers, a spelling of
        one in a message or a variable stays text.

        Args:
            messages: The conversation, as dicts with a `role` and a `content`.
            add_generation_prompt: Whether to end with the start of the assistant's turn.
            tokenize: False gives the text instead of its tokens.
            chat_template: A Jinja template, or the name of one in the folder.
            **variables: The template's other variables, such as `tools`.

        Examples:
            >>> tokenizer = generation.Tokenizer("t5-small")
            >>> template = "{% for x in messages %}{{ x.role }}: {{ x.content }}{% endfor %}"
            >>> messages = [{"role": "user", "content": "Hi"}]
            >>> tokenizer.apply_chat_template(messages, tokenize=False, chat_template=template)
            'user: Hi'
        """
        variables = {"tools": None, "documents": None, **variables}
        variables["messages"] = _checked(messages)
        variables["add_generation_prompt"] = flag("add_generation_prompt", add_generation_prompt)
        source = self._source(chat_template, with_tools=variables["tools"] is not None)
        prompt = self._template(source).render(self._named, variables)
        if not flag("tokenize", tokenize):
            return prompt.replace(MARK, "")
        _check_text(prompt)
        compiled, originals, stray_marks = self._for_marked_text
        marked = stray_marks.sub("", prompt)
        found = compiled.encode(marked, add_special_tokens=False, encode_special_tokens=True).ids
        return [part for token in found for part in originals.get(token) or self._as_text(token)]

    def __repr__(self) -> str:
        return f"Tokenizer({str(self._files.folder)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokenizer, (self._files.folder,)

    def _pieces(self, before: Sequence[int] | None = None) -> Callable[[int], str | None]:
        """A function from each next token to the whole characters that it completes."""
        step: Callable[[int], str | None] = self._compiled.decode_stream(before, True).step
        return step

    def _source(self, chosen: str | None, with_tools: bool) -> str:
        if not isinstance(chosen, str | None):
            raise InvalidTypeError(f"chat_template must be a string, not {chosen!r}")
        sources = self._sources
        if chosen is not None:
            if chosen not in sources and "{" not in chosen:
                raise InvalidValueError(
                    f"chat_template={chosen!r} is neither a template nor one of {sorted(sources)}"
                )
            return sources.get(chosen, chosen)
        name = "tool_use" if with_tools and "tool_use" in sources else "default"
        if name in sources:
            return sources[name]
        if sources:
            raise InvalidValueError(f"pass chat_template as one of {sorted(sources)}")
        raise UnsupportedError(
            f"{self._files.folder} has no chat template, so the model may not be made for chat; "
            "pass one as chat_template, or call generate with tokenizer.encode(text)"
        )

    @cached_property
    def _sources(self) -> dict[str, str]:
        return self._files.templates()

    def _amendments(self, added_token: Any) -> list[Any]:
        """The added tokens that tokenizer.json lacks, or does not know to be special."""
        known = {each.content: each for each in self._compiled.added_tokens.values()}
        listed = {entry["content"]: entry for entry in self._files.added_tokens()}
        special = {spelling for spelling, entry in listed.items() if entry.get("special")}
        special.update(filter(self._is_known, _flattened(self._named.values())))
        special.update(x for x, each in known.items() if each.control or _TIMESTAMP.fullmatch(x))
        special.update(self._turn_markers(x for x in known if x.strip()))
        amended = []
        for spelling in dict.fromkeys([*listed, *sorted(special)]):
            each = known.get(spelling)
            if each is None or (spelling in special and not each.special):
                entry = _matching(each) if each else listed.get(spelling, {})
                matching = {name: entry[name] for name in _MATCHING if name in entry}
                amended.append(added_token(spelling, special=spelling in special, **matching))
        return amended

    def _is_known(self, spelling: str) -> bool:
        return self._compiled.token_to_id(spelling) is not None

    def _turn_markers(self, spellings: Iterable[str]) -> list[str]:
        """Those that the template puts around turns. Some folders do not call them special."""
        # A fault in the template is reported when it is used, and does not stop `encode`.
        with contextlib.suppress(Error):
            template = Template(self._source(None, with_tools=False), ())
            frame = template.render(self._named, {"messages": _PLAIN_CHAT})
            return [spelling for spelling in spellings if spelling in frame and len(spelling) > 2]
        return []

    @cached_property
    def _for_marked_text(self) -> tuple[Any, dict[int, list[int]], re.Pattern[str]]:
        """A tokenizer in which each marked spelling is a token, and what those stand for.

        The prompt is encoded whole, since a token can take up the spaces beside it, and the start
        of a text is not encoded as its middle is.
        """
        added_token, added = extra.library("tokenizers").AddedToken, self._compiled.added_tokens
        spec = copy.copy(self._spec)
        spec.add_tokens(
            [added_token(MARK + x, **_matching(added[at])) for at, x in self._special.items()]
        )
        compiled = spec.compile()
        originals = {compiled.token_to_id(MARK + x): [at] for at, x in self._special.items()}
        spellings = "|".join([*map(re.escape, self._special_ids), "(?!)"])
        return compiled, originals, re.compile(f"{MARK}(?!{spellings})")

    def _as_text(self, token: int) -> list[int]:
        """A vocabulary can have a special token as an ordinary word too, as T5's has `</s>`."""
        if token not in self._special or token == self._unknown:
            return [token]
        letters = map(self._compiled.token_to_id, self._special[token])
        return [x for each in letters if (x := self._unknown if each is None else each) is not None]

    @cached_property
    def _unknown(self) -> int | None:
        model = self._spec.model
        if hasattr(model, "unk_token"):
            found = None if model.unk_token is None else self._compiled.token_to_id(model.unk_token)
        else:
            found = json.loads(model.__getstate__()).get("unk_id")
        return None if found is None else int(found)

    @cached_property
    def _surroundings(self) -> tuple[list[int], list[int]]:
        """The tokens that go before a text, and after it."""
        bare, whole = (self._compiled.encode("a", add_special_tokens=x).ids for x in (False, True))
        start = next(at for at in range(len(whole) + 1) if whole[at : at + len(bare)] == bare)
        return whole[:start], whole[start + len(bare) :]


def _matching(token: Any) -> dict[str, bool]:
    return {name: getattr(token, name) for name in _MATCHING}


def _flattened(values: Iterable[str | list[str]]) -> list[str]:
    return [each for value in values for each in ([value] if isinstance(value, str) else value)]


def _check_text(text: Any) -> None:
    if not isinstance(text, str):
        raise InvalidTypeError(f"expected a str, not {type(text).__name__}")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InvalidValueError(
            f"the text holds {text[error.start]!r}, which is half of a surrogate pair"
        ) from None


def _checked(messages: Any) -> list[Mapping[str, Any]]:
    example = '[{"role": "user", "content": "Hello"}]'
    if isinstance(messages, str | Mapping):
        raise InvalidTypeError(f"messages must be a list, such as {example}")
    listed = items("messages", messages)
    if not listed:
        raise InvalidValueError(f"there are no messages; pass some, such as {example}")
    for at, message in enumerate(listed):
        if not isinstance(message, Mapping) or not isinstance(message.get("role"), str):
            raise InvalidTypeError(f"message {at} must be a dict with a role, as in {example}")
        if not _ROLE.fullmatch(message["role"]):
            raise InvalidValueError(f"the role of message {at} is not a name: {message['role']!r}")
        if not isinstance(message.get("content"), str | list) and "tool_calls" not in message:
            raise InvalidTypeError(f"message {at} needs a content that is a str or a list of parts")
    return listed
