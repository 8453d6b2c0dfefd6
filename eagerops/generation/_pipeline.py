"""An encoder and a decoder, or a decoder alone, from a prompt to the generated tokens."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal, Unpack, overload

import onnx

import eagerops as eo
from eagerops._core.access import is_traced
from eagerops._core.tensor import Tensor, wrap
from eagerops._core.user_code import warn
from eagerops._errors import InvalidTypeError, InvalidValueError, UnsupportedError, suggestion
from eagerops._model import Model, Spec
from eagerops._runtime.device import CPU, Device
from eagerops._typing import TensorLike
from eagerops.generation import _export, _prompts, _speculation, _stepping
from eagerops.generation._arguments import host_mask, host_tokens, require
from eagerops.generation._configs import sizes_of
from eagerops.generation._decoder import Decoder
from eagerops.generation._keywords import ChatOptions, ExportOptions, GenerateOptions
from eagerops.generation._options import Options, resolve
from eagerops.generation._results import Generated
from eagerops.generation._schedule import Schedule
from eagerops.generation._search import Search
from eagerops.generation._stepping import State
from eagerops.generation._streams import closable
from eagerops.generation._text.chat import Reply, Source
from eagerops.generation._text.last_turn import LastTurn
from eagerops.generation._text.options import warning_of_cut_json, with_text_options
from eagerops.generation._text.tokenizer import Messages, Tokenizer
from eagerops.generation._wiring import Stage, Wiring, check_context


class Pipeline:
    """A generative model that is ready to run: its ONNX models, its defaults and its tokenizer.

    `load` makes one from a folder. Make one yourself for files of other names, or a mix of
    variants. Threads may share one, since no call depends on another.

    Args:
        decoder: A merged decoder, a decoder alone, or the first step's half of a pair.
        with_past: The other half of such a pair.
        encoder: The encoder, if the model has one.
        defaults: Options of `generate` that apply unless a call gives others.
        names: Maps the models' own names of inputs and outputs to the conventional ones, as for
            `Decoder`.
        embed_tokens: The model that makes `inputs_embeds`, if the decoder takes those.
        config: The entries of config.json, which has limits such as the context's length.
    """

    _folder: Path | None = None  # Where `load` found the tokenizer's files.

    # Whether a decoder's prompt that lacks the start token gets one.
    _adds_start_token = True

    def __init__(
        self,
        decoder: Model,
        with_past: Model | None = None,
        /,
        *,
        encoder: Model | None = None,
        defaults: Mapping[str, Any] | None = None,
        names: Mapping[str, str] | None = None,
        embed_tokens: Model | None = None,
        config: Mapping[str, Any] | None = None,
    ) -> None:
        self._wiring = Wiring(decoder, with_past, names or {}, embed_tokens, sizes_of(config or {}))
        self._encoder = None if encoder is None else Stage(encoder, names or {})
        self._defaults = dict(defaults or {})
        self._last_turn = LastTurn()
        prompt = ["input_ids", "attention_mask"]
        if self._encoder:
            prompt = [*self._encoder.inputs, "decoder_input_ids", "decoder_attention_mask"]
        self._inputs = [*prompt, "attention_mask", *self._wiring.constants, *self._wiring.cache]

    @property
    def device(self) -> Device:
        """The device that the decoder runs on, and that results are on."""
        return self._wiring.device

    @property
    def defaults(self) -> Mapping[str, Any]:
        """The options that apply unless a call gives others."""
        return MappingProxyType(self._defaults)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """The folder's tokenizer, which is read on first use. Assign to this to use another."""
        if self._folder is None:
            raise UnsupportedError(
                "this pipeline has no folder to find a tokenizer in; set "
                "pipeline.tokenizer = generation.Tokenizer(folder)"
            )
        return Tokenizer(self._folder)

    @overload
    def generate(
        self,
        inputs: TensorLike | None = None,
        /,
        *,
        return_dict_in_generate: Literal[False] | None = None,
        return_segments: Literal[False] | None = None,
        **options: Unpack[GenerateOptions],
    ) -> Tensor: ...

    @overload
    def generate(
        self,
        inputs: TensorLike | None = None,
        /,
        *,
        return_dict_in_generate: Literal[True],
        return_segments: bool | None = None,
        **options: Unpack[GenerateOptions],
    ) -> Generated: ...

    @overload
    def generate(
        self,
        inputs: TensorLike | None = None,
        /,
        *,
        return_dict_in_generate: bool | None = None,
        return_segments: Literal[True],
        **options: Unpack[GenerateOptions],
    ) -> Generated: ...

    @overload
    def generate(
        self,
        inputs: TensorLike | None = None,
        /,
        *,
        return_dict_in_generate: bool | None = None,
        return_segments: bool | None = None,
        **options: Unpack[GenerateOptions],
    ) -> Tensor | Generated: ...

    def generate(self, inputs: TensorLike | None = None, /, **options: Any) -> Tensor | Generated:
        """Continue each prompt, or answer it if the model has an encoder.

        Unlike in transformers, an option that would have no effect is an error, such as `top_p`
        without `do_sample=True`.

        Args:
            inputs: The model's main input, such as `input_ids` or Whisper's `input_features`. It
                may be given by that name instead.
            **options: The models' other inputs and the options, which `GenerateOptions` lists. With
                `return_dict_in_generate=True`, or Whisper's `return_segments=True`, the result is a
                `Generated`.

        Returns:
            The tokens, as int64 [batch * num_return_sequences, length]. Each row starts with the
                decoder's prompt, and is filled with `pad_token_id` after its end.

        Examples:
            >>> t5 = generation.load("t5-small")
            >>> prompt = t5.tokenizer.encode("translate English to German: Thanks.")
            >>> ids = t5.generate([prompt], num_beams=4)
            >>> t5.tokenizer.decode(ids[0])
            'Vielen Dank.'
        """
        return self._generate(self._searches, inputs, options)

    def stream(
        self, inputs: TensorLike | None = None, /, **options: Unpack[GenerateOptions]
    ) -> Iterator[Tensor]:
        """Like `generate`, but give each step's new tokens as soon as they are chosen.

        A step runs only when its tokens are asked for, so leaving the loop ends the work.

        Args:
            inputs: The model's main input, such as `input_ids` or Whisper's `input_features`. It
                may be given by that name instead.
            **options: As for `generate`, but without beams and scores.

        Returns:
            An iterator of int64 tensors, [rows], with one token for each row.

        Examples:
            >>> t5 = generation.load("t5-small")
            >>> prompt = t5.tokenizer.encode("translate English to German: Good morning.")
            >>> [t5.tokenizer.decode(tokens) for tokens in t5.stream([prompt])]
            ['Gut', 'en', 'Morgen', '.', '']
        """
        return self._stream(self._searches, inputs, options)

    def chat(self, messages: Messages, /, **options: Unpack[ChatOptions]) -> str:
        """The model's reply to a conversation, without special tokens or a stop string.

        It needs the `text` extra. The pipeline keeps this turn's cache for the next one, unless
        `cache_prompt=False`.

        Args:
            messages: The conversation, as dicts with a `role` and a `content`.
            **options: Those that `ChatOptions` lists: the options of `generate` for one sequence,
                and those of the chat template.

        Examples:
            >>> llm = generation.load("smollm2")
            >>> question = [{"role": "user", "content": "What is the capital of France?"}]
            >>> llm.chat(question, stop_strings=".")
            'The capital of France is Paris'
        """
        reply = Reply(self, messages, options)
        return reply.whole(self._source_for(reply))

    def stream_chat(self, messages: Messages, /, **options: Unpack[ChatOptions]) -> Iterator[str]:
        """Like `chat`, but give the reply in pieces as it is written.

        A piece has only whole characters, and no part of a stop string.

        Args:
            messages: The conversation, as dicts with a `role` and a `content`.
            **options: As for `chat`, but without beams.

        Examples:
            >>> llm = generation.load("smollm2")
            >>> question = [{"role": "user", "content": "What is the capital of France?"}]
            >>> list(llm.stream_chat(question, max_new_tokens=3))
            ['The', ' capital', ' of']
        """
        reply = Reply(self, messages, options)
        return reply.streamed(self._source_for(reply))

    def export(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        opset: int | None = None,
        verify: bool = True,
        **options: Unpack[ExportOptions],
    ) -> onnx.ModelProto:
        """`generate` with these options, as one ONNX model that a stock session can run.

        The model takes the prompt, then `max_new_tokens` and, if it samples, `seed`. It gives
        `sequences`.

        Args:
            path: Where to write the file. With None, nothing is written.
            opset: The version of ONNX's operator set, as for `eo.export`.
            verify: Whether to run the model and compare it with the traced call, as for
                `eo.export`.
            **options: Those that `ExportOptions` lists. They are fixed in the file, but for
                `max_new_tokens` and `seed`, which become the defaults of their inputs. A model
                input among them is an example to trace on.

        Raises:
            UnsupportedError: If an option needs Python or the tokenizer, as `stop_strings` does.
        """
        _export.check_keywords(options)
        given, chosen = self._parsed(None, _export.with_examples(self._specs(), options))
        numbers = {name: getattr(chosen, name) for name in ("max_new_tokens", "seed")}
        defaults = {name: x for name, x in numbers.items() if options.get(name) is not None}
        settings = {"path": path, "opset": opset, "verify": verify}
        return _export.export(self, given, chosen, defaults, **settings)

    def start(self, **inputs: TensorLike | None) -> Decoder:
        """Run the encoder, if there is one, and give a `Decoder` for a loop of one's own.

        Args:
            **inputs: The encoder's inputs, and any that the decoder takes unchanged at every step.

        Examples:
            >>> t5 = generation.load("t5-small")
            >>> prompt = t5.tokenizer.encode("translate English to German: Thanks.")
            >>> decoder = t5.start(input_ids=[prompt])
            >>> logits = decoder.step([[t5.defaults["decoder_start_token_id"]]])
            >>> logits.shape, decoder.length
            ((1, 1, 32128), 1)
        """
        wiring, encoder = self._wiring, self._encoder
        given: dict[str, Any] = {name: x for name, x in inputs.items() if x is not None}
        if encoder is None:
            return Decoder._wired(wiring, given)
        own = {name: given.pop(name) for name in encoder.inputs if name in given}
        mask = own.get("attention_mask", given.pop("attention_mask", None))
        for name in given.keys() - {*wiring.inputs, *wiring.constants}:
            hint = suggestion(name, [*encoder.inputs, *wiring.constants])
            raise InvalidTypeError(f"there is no model input {name!r}{hint}")
        if "input_ids" in own:
            own["input_ids"] = tokens = host_tokens("input_ids", own["input_ids"])
            encoder.check_tokens(tokens, wiring.sizes.encoder_context)
            mask = eo.ones_like(tokens) if mask is None else mask
            own["attention_mask"] = mask = host_mask("attention_mask", mask, tokens)
        if mask is not None and "encoder_attention_mask" in wiring.inputs:
            given.setdefault("encoder_attention_mask", mask)
        elif mask is not None and "input_ids" in own:
            refusal = "the decoder has no encoder_attention_mask, so the input cannot be padded"
            require(mask.all(), refusal)
        sources = {name: name for name in encoder.outputs if name in wiring.constants}
        if "encoder_hidden_states" in wiring.inputs:
            hidden = "last_hidden_state" if "last_hidden_state" in encoder.outputs else None
            sources.setdefault("encoder_hidden_states", hidden or next(iter(encoder.outputs)))
        for name, entry in wiring.cache.items():
            if entry.cross and entry.present in encoder.outputs:
                sources[name] = entry.present
        if not sources:
            raise InvalidValueError(
                "the decoder takes nothing from the encoder; if its input has another name, pass "
                "names={that_name: 'encoder_hidden_states'}"
            )
        encoded = dict(zip(sources, encoder.run(own, sources.values()), strict=True))
        return Decoder._wired(wiring, {**encoded, **given})

    def __repr__(self) -> str:
        wiring = self._wiring
        stages = dict.fromkeys((self._encoder, wiring.embedding, wiring.first, wiring.later))
        return f"Pipeline({', '.join(x.model._name for x in stages if x)}, on {self.device})"

    def _generate(
        self, source: Source, inputs: Any, options: Mapping[str, Any]
    ) -> Tensor | Generated:
        """`generate` with the steps from `source`, which a batcher has its own of."""
        return self._collected(_with_warnings(source(*self._parsed(inputs, options))))

    def _stream(self, source: Source, inputs: Any, options: Mapping[str, Any]) -> Iterator[Tensor]:
        given, chosen = self._parsed(inputs, options)
        if chosen.num_beams > 1:
            raise UnsupportedError("beams settle on no token before their end; pass num_beams=1")
        if options.get("return_dict_in_generate"):
            raise UnsupportedError("stream yields tokens alone; for scores, call generate")
        searches = _with_warnings(source(given, chosen))
        return closable(_last_tokens(search, self.device) for search in searches)

    def _parsed(self, main: Any, keywords: Mapping[str, Any]) -> tuple[dict[str, Any], Options]:
        """A call's model inputs, and its options."""
        given = {name: keywords[name] for name in self._inputs if keywords.get(name) is not None}
        if main is not None:
            if self._inputs[0] in given:
                raise InvalidTypeError(f"{self._inputs[0]} is given both by position and by name")
            given[self._inputs[0]] = main
        others = {name: value for name, value in keywords.items() if name not in self._inputs}
        options = self._resolved(others)
        if options.stop_strings or options.json_schema is not None:
            options = with_text_options(options, self.tokenizer)
        if "input_ids" in given and "attention_mask" not in given and self._takes_a_mask():
            mask = _prompts.mask_of(host_tokens("input_ids", given["input_ids"]), options)
            given |= {} if mask is None else {"attention_mask": mask}
        if options.speculation:
            if not isinstance(options.assistant_model, Pipeline | None):
                kind = type(options.assistant_model).__name__
                raise InvalidTypeError(f"assistant_model must be a Pipeline, not {kind}")
            options = _speculation.checked(options, self, given)
        return given, options

    def _resolved(self, keywords: Mapping[str, Any]) -> Options:
        return resolve(self._defaults, keywords, self._inputs)

    def _specs(self) -> dict[str, Spec]:
        """The inputs that every call gives."""
        wiring, encoder = self._wiring, self._encoder
        if encoder:
            return {name: encoder.spec(name) for name in encoder.inputs}
        tokens = (wiring.embedding or wiring.first).spec("input_ids")
        return {"input_ids": tokens, **{name: wiring.spec(name) for name in wiring.required}}

    def _takes_a_mask(self) -> bool:
        encoder = self._encoder
        return "attention_mask" in encoder.inputs if encoder else self._wiring.takes_padding

    def _searches(self, given: dict[str, Any], options: Options) -> Iterator[Search]:
        """A call's search after each step. The prompt runs at once, and the rest on demand."""
        return self._steps(self._prompted(dict(given), options), given)

    def _steps(self, state: State, given: Mapping[str, Any]) -> Iterator[Search]:
        """The steps of a call that has its decoder to itself."""
        is_speculative = state.searches[0].schedule.options.speculation
        return _speculation.steps(state, given) if is_speculative else _stepping.steps(state)

    def _source_for(self, reply: Reply) -> Source:
        return partial(self._last_turn.searches, self) if reply.caches_prompt else self._searches

    def _collected(self, searches: Iterable[Search]) -> Tensor | Generated:
        """What `generate` gives for these steps."""
        scores = []
        for search in searches:
            if search.scores is not None:
                scores.append(search.scores)
        ids, totals = search.result()
        if not search.schedule.options.return_dict_in_generate:
            return ids.to(self.device)
        totals = None if totals is None else totals.to(self.device)
        return Generated(ids.to(self.device), totals, tuple(scores) or None)

    def _prompted(self, given: dict[str, Any], options: Options) -> State:
        """Run the prompt, and choose the first tokens. `export` traces this."""
        prefix = "decoder_" if self._encoder else ""
        ids, mask = (given.pop(prefix + name, None) for name in ("input_ids", "attention_mask"))
        if ids is not None:
            ids = host_tokens(f"{prefix}input_ids", ids)
            mask = None if mask is None else host_mask(f"{prefix}attention_mask", mask, ids)
        elif "inputs_embeds" in given.keys() & self._wiring.prompt_inputs and not self._encoder:
            return self._started_by_embeddings(given, mask, options)
        elif mask is not None:
            raise InvalidValueError(f"{prefix}attention_mask needs {prefix}input_ids")
        _prompts.require_left_padding(f"{prefix}attention_mask", mask)
        decoder = self.start(**given)
        if ids is None or self._encoder:
            ids, mask = _prompts.completed(ids, mask, options, self._adds_start_token)
            traced = (x.shape[0] for x in given.values() if is_traced(x) and x.ndim > 1)
            ids, mask = _prompts.for_each_row(ids, mask, next(traced, len(decoder._origins) or 1))
        return self._started(decoder, ids, mask, options)

    def _started_by_embeddings(self, given: dict[str, Any], mask: Any, options: Options) -> State:
        """As in transformers, the sequences then have only the new tokens."""
        embeddings = eo.asarray(given["inputs_embeds"], device=self.device)
        blanks = eo.zeros(embeddings.shape[:2], eo.int64, device=CPU)
        blanks = host_tokens("the first two axes of inputs_embeds", blanks)
        mask = None if mask is None else host_mask("attention_mask", mask, blanks)
        _prompts.require_left_padding("attention_mask", mask)
        decoder = self.start(**{**given, "inputs_embeds": embeddings})
        context, length = self._wiring.sizes.context, blanks.shape[1]
        options = replace(options, max_new_tokens=options.new_tokens(length), max_length=None)
        schedule = Schedule(options, 0, context and max(context - length, 1))
        logits = decoder.step(blanks, mask, logits_to_keep=1)[:, -1].astype(eo.float32)
        return _stepping.start(decoder, blanks[:, :0], logits, schedule)

    def _started(
        self, decoder: Decoder, ids: Tensor, mask: Tensor | None, options: Options
    ) -> State:
        """Feed `decoder` the rest of the prompt `ids`, and choose the first tokens."""
        if not is_traced(ids) and options.max_length:  # Which may just be the context.
            real = ids.shape[1] if mask is None else int(mask.sum(1).max())
            check_context(real, self._wiring.sizes.context)
        schedule = Schedule(options, ids.shape[1], self._wiring.sizes.context)
        seen = decoder.length
        rest = (ids[:, seen:], None if mask is None else mask[:, seen:]) if seen else (ids, mask)
        logits = decoder.step(*rest, logits_to_keep=1)[:, -1].astype(eo.float32)
        return _stepping.start(decoder, ids, logits, schedule)


def _last_tokens(search: Search, device: Device) -> Tensor:
    if device is not CPU:
        return eo.array(search.ids[:, -1], device=device)
    return wrap(search.ids.numpy()[:, -1].copy(), CPU)


def _with_warnings(searches: Iterator[Search]) -> Iterator[Search]:
    """The same steps, and after the last a warning for each thing that was cut short."""
    for search in warning_of_cut_json(searches):
        yield search
    schedule = search.schedule
    asked = schedule.options.new_tokens(schedule.prompt_length)
    if schedule.new_tokens < asked and search.ids.shape[1] == schedule.longest:
        warn(f"the model's context is full after {schedule.new_tokens} new tokens", UserWarning)
