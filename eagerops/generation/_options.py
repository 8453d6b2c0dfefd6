"""The options of `generate`: their defaults, their checks, and those that are refused."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidTypeError, InvalidValueError, UnsupportedError, suggestion
from eagerops.generation._arguments import (
    finite,
    flag,
    fraction,
    items,
    positive,
    schema_text,
    strings,
    token_list,
    token_lists,
    whole,
)

Processor: TypeAlias = Callable[[Tensor, Tensor], Tensor]

_DEFAULT_NEW_TOKENS = 20
_counting = partial(whole, least=1)

# Options of transformers that would change the tokens, each with the value that turns it off.
_UNSUPPORTED: dict[str, Any] = {
    "constraints": None,
    "diversity_penalty": 0,
    "dola_layers": None,
    "encoder_no_repeat_ngram_size": 0,
    "encoder_repetition_penalty": 1,
    "epsilon_cutoff": 0,
    "eta_cutoff": 0,
    "exponential_decay_length_penalty": None,
    "force_words_ids": None,
    "guidance_scale": 1,
    "max_time": None,
    "num_beam_groups": 1,
    "penalty_alpha": 0,
    "remove_invalid_values": False,
    "return_timestamps": False,
    "sequence_bias": None,
    "token_healing": False,
    "top_h": None,
    "typical_p": 1,
    "watermarking_config": None,
}
# These change no token, so they are refused in a call but mean nothing in a file.
_UNSUPPORTED_IN_CALLS: dict[str, Any] = {
    "output_attentions": False,
    "output_hidden_states": False,
    "output_logits": False,
    "prefix_allowed_tokens_fn": None,
    "stopping_criteria": None,
    "streamer": None,
    "use_cache": True,
}


class Rule(NamedTuple):
    """A rule that a feature adds to one call. It runs after the usual ones, before the user's."""

    option: str  # The option that asked for it.
    # Of all tokens so far, which are on the host, the logits, and the prompt's length.
    apply: Callable[[Tensor, Tensor, int], Tensor]
    is_traceable: bool  # If not, it may read values and keep state, and `export` refuses `option`.


class Criterion(NamedTuple):
    """A test on the host that ends rows early. Beams have none, and `export` refuses `option`."""

    option: str
    # Of all tokens so far and the prompt's length: for each row, whether its last token ends it.
    is_met: Callable[[Tensor, int], Sequence[bool]]


def _at_most(most: int, name: str, value: Any) -> int:
    if (count := _counting(name, value)) > most:
        raise InvalidValueError(f"{name} must be at most {most}, not {count}")
    return count


def _early_stopping(name: str, value: Any) -> bool | str:
    if isinstance(value, bool | str) and value in (True, False, "never"):
        return value
    raise InvalidValueError(f"{name} is True, False or 'never', not {value!r}")


def _forced_ids(name: str, value: Any) -> dict[int, int | None]:
    pairs = [items(f"each of {name}", pair) for pair in items(name, value)]
    if any(len(pair) != 2 for pair in pairs):
        raise InvalidValueError(f"{name} must be pairs of a position and a token, not {value!r}")
    return {
        whole(f"a position of {name}", at): None if token is None else whole(name, token)
        for at, token in pairs
    }


def _processors(name: str, value: Any) -> tuple[Processor, ...]:
    listed = [value] if callable(value) and not isinstance(value, list) else items(name, value)
    if not all(map(callable, listed)):
        raise InvalidTypeError(f"{name} must be functions of (input_ids, logits), not {value!r}")
    return tuple(listed)


def option(check: Callable[[str, Any], Any], default: Any = None) -> Any:
    return field(default=default, metadata={"check": check})


@dataclass(frozen=True)
class Options:
    max_new_tokens: int | None = option(_counting)
    max_length: int | None = option(_counting)
    min_new_tokens: int | None = option(whole)
    min_length: int = option(whole, 0)
    num_return_sequences: int = option(partial(_at_most, 100_000), 1)

    do_sample: bool = option(flag, False)
    temperature: float = option(finite, 1.0)
    top_k: int = option(whole, 50)
    top_p: float = option(fraction, 1.0)
    min_p: float = option(fraction, 0.0)
    seed: int | None = option(whole)

    num_beams: int = option(partial(_at_most, 4096), 1)
    length_penalty: float = option(finite, 1.0)
    early_stopping: bool | str = option(_early_stopping, False)

    repetition_penalty: float = option(positive, 1.0)
    no_repeat_ngram_size: int = option(whole, 0)
    bad_words_ids: tuple[tuple[int, ...], ...] = option(token_lists, ())
    suppress_tokens: tuple[int, ...] = option(token_list, ())
    begin_suppress_tokens: tuple[int, ...] = option(token_list, ())
    forced_bos_token_id: int | None = option(whole)
    forced_eos_token_id: tuple[int, ...] = option(token_list, ())
    forced_decoder_ids: Mapping[int, int | None] | None = option(_forced_ids)
    logits_processor: tuple[Processor, ...] = option(_processors, ())
    renormalize_logits: bool = option(flag, False)

    stop_strings: tuple[str, ...] = option(strings, ())
    json_schema: str | None = option(schema_text)

    bos_token_id: int | None = option(whole)
    decoder_start_token_id: int | None = option(whole)
    eos_token_id: tuple[int, ...] = option(token_list, ())
    pad_token_id: int | None = option(partial(whole, least=-1))  # Some configs have -1 for none.

    prompt_lookup_num_tokens: int = option(whole, 0)
    max_matching_ngram_size: int | None = option(_counting)
    assistant_model: Any = option(lambda name, value: value)  # The pipeline checks it.
    num_assistant_tokens: int | None = option(_counting)

    return_dict_in_generate: bool = option(flag, False)
    output_scores: bool = option(flag, False)

    # These are no keywords of `generate`. A feature adds its own with `dataclasses.replace`.
    rules: tuple[Rule, ...] = ()
    criteria: tuple[Criterion, ...] = ()

    @property
    def copies(self) -> int:
        """How many rows each prompt gets."""
        return self.num_return_sequences if self.do_sample else self.num_beams

    @property
    def speculation(self) -> str | None:
        """The option that asks for speculative decoding."""
        if self.prompt_lookup_num_tokens:
            return "prompt_lookup_num_tokens"
        return None if self.assistant_model is None else "assistant_model"

    @property
    def keeps_scores(self) -> bool:
        return self.output_scores and self.return_dict_in_generate

    @property
    def padding(self) -> int:
        """What follows the end of a row that is shorter than the others."""
        if self.pad_token_id is None or self.pad_token_id < 0:
            return self.eos_token_id[0] if self.eos_token_id else 0
        return self.pad_token_id

    def new_tokens(self, prompt_length: int) -> int:
        """The most tokens to add to a prompt."""
        if self.max_new_tokens is not None:
            return self.max_new_tokens
        if self.max_length is None:
            return _DEFAULT_NEW_TOKENS
        if self.max_length <= prompt_length:
            raise InvalidValueError(
                f"the prompt has {prompt_length} tokens, and max_length is {self.max_length}; "
                "pass max_new_tokens"
            )
        return self.max_length - prompt_length


def checks_of(kind: type[Options]) -> dict[str, Callable[[str, Any], Any]]:
    return {each.name: each.metadata["check"] for each in fields(kind) if each.metadata}


# They change no token and allow only one row, so a model's configuration does not set them.
_SPECULATIVE = {
    "assistant_model",
    "max_matching_ngram_size",
    "num_assistant_tokens",
    "prompt_lookup_num_tokens",
}
_ALTERNATIVES = (("max_length", "max_new_tokens"), ("min_length", "min_new_tokens"))


def from_config(config: Mapping[str, Any]) -> dict[str, Any]:
    """The entries of a model's configuration that are options, supported or not."""
    known = {*checks_of(Options), *_UNSUPPORTED} - _SPECULATIVE
    return {name: value for name, value in config.items() if value is not None and name in known}


def resolve(
    defaults: Mapping[str, Any],
    given: Mapping[str, Any],
    inputs: Collection[str],
    kind: type[Options] = Options,
) -> Options:
    """The options of a call. None turns a default off; `inputs` are the other valid keywords."""
    merged, checks = {**defaults, **given}, checks_of(kind)
    for pair in _ALTERNATIVES:
        chosen = [name for name in pair if given.get(name) is not None]
        if len(chosen) == 2:
            raise InvalidValueError(f"pass {pair[0]} or {pair[1]}, not both")
        if chosen:
            merged.update({name: None for name in pair if name not in chosen})
    values = {}
    for name, value in merged.items():
        if name not in checks:
            _refuse(name, value, name in given, [*checks, *inputs])
        elif value is not None:
            values[name] = checks[name](name, value)
        elif name == "top_k":
            values[name] = 0
    options = kind(**values)
    _check_together(options, [name for name in values if given.get(name) is not None])
    return options


def _refuse(name: str, value: Any, in_call: bool, known: Collection[str]) -> None:
    off = {**_UNSUPPORTED, **_UNSUPPORTED_IN_CALLS}
    if name not in off:
        hint = suggestion(name, known)
        raise InvalidTypeError(f"there is no option or model input {name!r}{hint}")
    if value is not None and value != off[name]:
        fix = "" if in_call else f"; the model's defaults set it, so pass {name}=None to go without"
        raise UnsupportedError(f"{name}={value!r} is not supported{fix}")


def _check_together(options: Options, given: Collection[str]) -> None:
    def needs(holds: bool, what: str, **off: Any) -> None:
        for name, value in off.items():
            if name in given and getattr(options, name) != value and not holds:
                raise InvalidValueError(f"{name} has no effect without {what}")

    beams = options.num_beams > 1
    needs(options.do_sample, "do_sample=True", temperature=1, top_k=0, top_p=1, min_p=0)
    needs(beams, "num_beams above 1", length_penalty=1, early_stopping=False)
    needs(options.return_dict_in_generate, "return_dict_in_generate=True", output_scores=False)
    looks_up, is_assisted = (
        options.prompt_lookup_num_tokens > 0,
        options.assistant_model is not None,
    )
    needs(looks_up, "prompt_lookup_num_tokens", max_matching_ngram_size=None)
    needs(is_assisted, "assistant_model", num_assistant_tokens=None)
    if looks_up and is_assisted:
        raise InvalidValueError("pass prompt_lookup_num_tokens or assistant_model, not both")
    if options.do_sample and beams:
        raise UnsupportedError("beams cannot be sampled; pass do_sample=False or num_beams=1")
    if options.do_sample and options.temperature <= 0:
        raise InvalidValueError("temperature must be above 0; for greedy, pass do_sample=False")
    if not options.do_sample and options.num_return_sequences > options.num_beams:
        raise InvalidValueError(
            f"num_return_sequences={options.num_return_sequences} needs as many beams, "
            "or do_sample=True"
        )
