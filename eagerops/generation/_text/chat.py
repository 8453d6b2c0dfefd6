"""One reply to a conversation, over any source of tokens."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from eagerops._core.user_code import warn
from eagerops._errors import InvalidTypeError, InvalidValueError, UnsupportedError
from eagerops.generation._arguments import flag, strings
from eagerops.generation._options import Options
from eagerops.generation._search import Search
from eagerops.generation._streams import closable
from eagerops.generation._text.options import schema_rule
from eagerops.generation._text.pieces import Pieces
from eagerops.generation._text.tokenizer import Messages

if TYPE_CHECKING:
    from eagerops.generation._pipeline import Pipeline

# Starts a call with these model inputs and options, and gives its search after each step.
Source = Callable[[dict[str, Any], Options], Iterator[Search]]

_DEFAULT_NEW_TOKENS = 1024


class Reply:
    """A call of `chat` or `stream_chat`. Its arguments are checked when it is made."""

    def __init__(self, pipeline: Pipeline, messages: Messages, keywords: Mapping[str, Any]) -> None:
        keywords = dict(keywords)
        self._tokenizer = pipeline.tokenizer
        self.caches_prompt = flag("cache_prompt", keywords.pop("cache_prompt", True))
        variables = keywords.pop("chat_template_kwargs", None) or {}
        if not isinstance(variables, Mapping):
            raise InvalidTypeError(f"chat_template_kwargs must be a dict, not {variables!r}")
        own = {name: keywords.pop(name) for name in ("tools", "chat_template") if name in keywords}
        variables = {"add_generation_prompt": True, **variables, **own, "tokenize": True}
        prompt = self._tokenizer.apply_chat_template(messages, **variables)
        # A reply is searched for them alone, where `generate` would look in the prompt too.
        stops = keywords.get("stop_strings", pipeline.defaults.get("stop_strings"))
        self._stops = () if stops is None else strings("stop_strings", stops)
        # With no mask, a template's token that is also the pad token would be taken for padding.
        keywords.update(stop_strings=None, attention_mask=[[1] * len(prompt)])
        self._given, options = pipeline._parsed([prompt], keywords)
        if options.num_return_sequences > 1 or keywords.get("return_dict_in_generate"):
            raise UnsupportedError("a chat gives one text; for more, or for scores, call generate")
        self._is_limit_ours = options.max_new_tokens is None and not keywords.get("max_length")
        if self._is_limit_ours:
            length = 1 if pipeline._encoder else len(prompt)
            most = options.new_tokens(length) if options.max_length else _DEFAULT_NEW_TOKENS
            options = replace(options, max_new_tokens=min(most, _DEFAULT_NEW_TOKENS))
        self._fills_context = False
        self._options = options

    def whole(self, source: Source) -> str:
        searches = source(self._given, self._options)
        return "".join(self._pieces(searches))

    def streamed(self, source: Source) -> Iterator[str]:
        if self._options.num_beams > 1:
            raise UnsupportedError("beams settle on no token before their end; pass num_beams=1")
        return closable(self._pieces(source(self._given, self._options)))

    def _pieces(self, searches: Iterator[Search]) -> Iterator[str]:
        pieces, reply, text, has_ended = Pieces(self._tokenizer, self._stops), [], "", False
        try:
            for token in self._tokens(searches):
                if has_ended := token in self._options.eos_token_id:
                    break
                reply.append(token)
                if piece := pieces.add(token):
                    text += piece
                    yield piece
                if pieces.stopped_by is not None:
                    break
        finally:
            # The source learns at once that no more is wanted, also where an error keeps it alive.
            getattr(searches, "close", lambda: None)()
        if piece := pieces.finish(has_ended):
            text += piece
            yield piece
        self._check_whole(reply, text, has_ended, pieces.stopped_by)

    def _tokens(self, searches: Iterator[Search]) -> Iterator[int]:
        for search in searches:
            schedule = search.schedule
            self._fills_context = schedule.new_tokens < self._options.new_tokens(
                schedule.prompt_length
            )
            if self._options.num_beams == 1:
                yield int(search.ids.numpy()[0, -1])
        if self._options.num_beams > 1:
            yield from search.result()[0].tolist()[0][schedule.prompt_length :]

    def _check_whole(self, reply: list[int], text: str, has_ended: bool, stop: str | None) -> None:
        schema = schema_rule(self._options)
        if schema is None:
            if (self._is_limit_ours or self._fills_context) and not has_ended and stop is None:
                fix = (
                    "the model's context is full" if self._fills_context else "pass max_new_tokens"
                )
                warn(f"the reply was cut at {len(reply)} tokens; {fix}", UserWarning)
        elif stop is not None:
            raise InvalidValueError(f"the stop string {stop!r} cut the JSON short, after {text!r}")
        elif not schema.is_met_by(reply):
            raise InvalidValueError(
                f"the reply was cut at {len(reply)} tokens, before it met json_schema; raise "
                f"max_new_tokens, or give the schema a maxLength or maxItems. So far it is {text!r}"
            )
