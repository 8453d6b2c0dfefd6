"""`stop_strings` and `json_schema` as a criterion and a rule of a search."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from eagerops._core.tensor import Tensor
from eagerops._core.user_code import warn
from eagerops._errors import UnsupportedError
from eagerops.generation._options import Criterion, Options, Rule
from eagerops.generation._search import Search
from eagerops.generation._text.schema import SchemaRule
from eagerops.generation._text.tokenizer import Tokenizer


def with_text_options(options: Options, tokenizer: Tokenizer) -> Options:
    if options.json_schema is not None:
        schema = SchemaRule(tokenizer, options.json_schema, options.eos_token_id)
        options = replace(options, rules=(*options.rules, Rule("json_schema", schema, False)))
    if options.stop_strings:
        if options.num_beams > 1:
            raise UnsupportedError("stop_strings cannot end beams; pass num_beams=1, or use chat")
        stops = Criterion("stop_strings", partial(_are_stopped, tokenizer, options.stop_strings))
        options = replace(options, criteria=(*options.criteria, stops))
    return options


def schema_rule(options: Options) -> SchemaRule | None:
    return next((x.apply for x in options.rules if isinstance(x.apply, SchemaRule)), None)


def warning_of_cut_json(searches: Iterator[Search]) -> Iterator[Search]:
    """The same steps, and after the last a warning if a row is only the start of a value."""
    for search in searches:
        yield search
    if (schema := schema_rule(search.schedule.options)) is not None:
        replies = search.result()[0].numpy()[:, search.schedule.prompt_length :].tolist()
        if cut := [row for row, reply in enumerate(replies) if not schema.is_met_by(reply)]:
            causes = "the length limit" + " or a stop string" * bool(
                search.schedule.options.criteria
            )
            warn(f"{causes} ended rows {cut} before they met json_schema", UserWarning)


def _are_stopped(
    tokenizer: Tokenizer, stops: Sequence[str], ids: Tensor, prompt_length: int
) -> list[bool]:
    """As in transformers, a stop string may begin in the prompt, and end inside the last token."""
    # A token has at least one byte, and a decoder may change the first one or two that it sees.
    reach = max(len(stop.encode()) for stop in stops) + 4
    decode = partial(tokenizer.decode, skip_special_tokens=False)
    stopped = []
    for tail in ids.numpy()[:, -reach:].tolist():
        text = decode(tail)
        old = len(decode(tail[:-1]).rstrip("\ufffd"))
        stopped.append(any(stop in text[max(old + 1 - len(stop), 0) :] for stop in stops))
    return stopped
