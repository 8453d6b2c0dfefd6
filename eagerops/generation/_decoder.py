"""A decoder: the one interface to every layout of model and of cache."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from types import MappingProxyType
from typing import Any, Self, SupportsIndex

import eagerops as eo
from eagerops._array.sizes import shapes_hold, size
from eagerops._core.access import is_traced
from eagerops._core.stateful import Stateful
from eagerops._core.symbolic import current_recorder, has_symbols, is_symbolic, smaller
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidIndexError, InvalidValueError, UnsupportedError
from eagerops._model import Model
from eagerops._runtime.device import CPU
from eagerops._typing import TensorLike
from eagerops.generation._arguments import host_mask, host_tokens, items, require, whole
from eagerops.generation._caches import Cache
from eagerops.generation._columns import Columns, embedded
from eagerops.generation._feeding import feed
from eagerops.generation._wiring import Wiring, check_context, check_vocabulary

_PARTS = ("growing", "states", "cross", "history")


class Decoder(Stateful):
    """One batch of sequences being decoded: feed it tokens, and it gives logits.

    It supplies the model's cache, mask and positions. `Pipeline.start` gives one too, and
    `copy.copy` forks one. It can be used in a fused or exported function, and in the state of
    `eo.while_loop` and the other loops.

    Args:
        model: A merged decoder, a decoder alone, or the first step's half of a pair.
        with_past: The other half of such a pair.
        names: Maps a model's own names to the conventional ones, as in `{"tokens": "input_ids",
            "k_in": "past_key_values.0.key"}`.
        embed_tokens: The model that makes `inputs_embeds`, if the decoder takes those.
        **inputs: Tensors that are fed to every step that takes them, such as
            `encoder_hidden_states`. Their first axis is the batch.

    Examples:
        >>> decoder = generation.load("t5-small").start(input_ids=[[1333, 5, 1]])
        >>> decoder.step([[0, 3]]).shape
        (1, 2, 32128)
        >>> decoder.reorder([0, 0])
        >>> decoder.truncate(1)
        >>> decoder.lengths.tolist()
        [1, 1]
    """

    def __init__(
        self,
        model: Model,
        with_past: Model | None = None,
        /,
        *,
        names: Mapping[str, str] | None = None,
        embed_tokens: Model | None = None,
        **inputs: TensorLike | None,
    ) -> None:
        self._begin(Wiring(model, with_past, names or {}, embed_tokens), inputs)

    @classmethod
    def _wired(cls, wiring: Wiring, inputs: Mapping[str, Any]) -> Self:
        decoder = cls.__new__(cls)
        decoder._begin(wiring, inputs)
        return decoder

    def _begin(self, wiring: Wiring, inputs: Mapping[str, Any]) -> None:
        given = {
            wiring.names.get(name, name): eo.asarray(value, device=wiring.device)
            for name, value in inputs.items()
            if value is not None
        }
        wiring.check_given(given)
        for name in given.keys() & wiring.growing:
            if not shapes_hold(lambda shape: 0 in shape, given[name]):
                raise InvalidValueError(
                    f"{name} must start empty, but it is {describe(given[name])}"
                )
        self._wiring = wiring
        # It is replaced and never changed, so `copy.copy` forks a decoder.
        self._cache = Cache.empty(wiring, given)
        # Whether it is known to have been fed. In a trace, its length may not tell.
        self._has_begun = False
        # For each row, the row of the first step that it descends from. Empty if unknown.
        self._origins = [*range(self._cache.row_count())]
        self._created()

    @property
    def length(self) -> int:
        """How many tokens each row has been fed, padding included."""
        self._about_to_use()
        return self._cache.length

    @property
    def lengths(self) -> Tensor:
        """How many tokens each row has been fed, padding aside: int64 [batch], on the CPU."""
        self._about_to_use()
        cache = self._cache
        for name, x in {**cache.history, **cache.growing, **cache.states}.items():
            return cache.lengths(x.shape[cache._batch_axis(name)])
        return cache.lengths(len(self._origins))

    @property
    def cache(self) -> Mapping[str, Tensor]:
        """The keys, values and states so far, by the conventional name of their input."""
        self._about_to_use()
        cache = self._cache.detached()
        held = {**cache.given, **cache.cross, **cache.growing, **cache.states}
        return MappingProxyType({name: held[name] for name in self._wiring.cache if name in held})

    def step(
        self,
        input_ids: TensorLike,
        attention_mask: TensorLike | None = None,
        *,
        logits_to_keep: int = 0,
    ) -> Tensor:
        """Feed new tokens, and give their logits, [batch, length, vocabulary].

        Args:
            input_ids: The tokens that follow those fed so far, [batch, length].
            attention_mask: 0 where a new token is padding, and else 1. Unlike in transformers, it
                covers the new tokens alone.
            logits_to_keep: Gives the logits of only this many of the last tokens, which saves time
                and memory. 0 gives all.
        """
        self._about_to_use()
        wiring, keep = self._wiring, whole("logits_to_keep", logits_to_keep)
        tokens, rows = host_tokens("input_ids", input_ids), len(self._origins)
        check_vocabulary("input_ids", tokens, wiring.vocabulary)
        if rows and not shapes_hold(lambda shape: shape[0] == rows, tokens):
            raise InvalidValueError(
                f"the decoder has {rows} rows, but input_ids has {len(tokens)}; "
                "change its rows with reorder"
            )
        mask = None
        if attention_mask is not None:
            mask = host_mask("attention_mask", attention_mask, tokens)
            if not wiring.takes_padding:
                require(mask.all(), "the decoder has no attention_mask, so it cannot be padded")
        width = tokens.shape[1]
        feed = partial(self._feed, tokens, mask, width, smaller(keep, width) if keep else width)
        if self._has_begun:
            return feed(False)
        logits = eo.cond(self._cache.length > 0, partial(feed, False), partial(feed, True))
        self._has_begun = True
        return logits

    def reorder(self, rows: TensorLike) -> None:
        """Continue with these rows, in this order, as a beam search does.

        Args:
            rows: The numbers of present rows. One may be repeated, or left out.
        """
        self._about_to_use()
        cache = self._cache
        held = {**cache.given, **cache.growing, **cache.states, **cache.history}
        if has_symbols(rows, *held.values()):
            self._gather(eo.asarray(rows, eo.int64, device=CPU), fixed_too=True)
            self._origins = []
            return
        order = [whole("a row", row) for row in items("rows", rows)]
        if not order or max(order) >= len(self._origins):
            raise InvalidIndexError(f"cannot take rows {order} of {len(self._origins)}")
        self._take_rows(order, eo.asarray(order, device=CPU))

    def truncate(self, length: SupportsIndex) -> None:
        """Forget all but the first tokens of each row.

        Args:
            length: How many tokens to keep, padding included.

        Raises:
            UnsupportedError: If the model has a state of fixed size, which can go back only to 0.
        """
        self._about_to_use()
        cache, length = self._cache, size(length, "length")
        if not shapes_hold(lambda new, old: 0 <= new <= old, length, cache.length):
            raise InvalidValueError(f"cannot truncate {cache.length} tokens to {length}")
        is_known = not is_symbolic(length) and not is_symbolic(cache.length)
        if is_known and length == cache.length:
            return
        if is_known and not length and not current_recorder():
            self._cache, self._has_begun = Cache.empty(self._wiring, cache.given), False
        elif self._can_truncate():
            self._cache = cache.truncated(length)
        else:
            raise UnsupportedError(
                f"the decoder's state {self._wiring.states[0]!r} cannot be rewound; keep a "
                "copy.copy of the decoder from that point instead"
            )

    # For searches, and for the batcher.

    def _can_truncate(self) -> bool:
        return not self._wiring.states

    def _has_separate_rows(self) -> bool:
        """Whether rows can come and go, and leave the logits of the others as they would be."""
        return not self._wiring.has_fixed_batch and not self._wiring.depends_on_grouping

    def _can_join(self) -> bool:
        """Whether its rows can go on in one batch with rows of other lengths."""
        wiring = self._wiring
        has_positions = wiring.is_packed or "position_ids" in wiring.inputs or not wiring.growing
        return (
            wiring.takes_padding
            and (has_positions if wiring.cache else "position_ids" in wiring.inputs)
            and self._has_separate_rows()
            and not self._cache.cross
            and self._cache.given.keys() <= {*wiring.prompt_inputs}
        )

    @classmethod
    def _joined(cls, decoders: Sequence[Self]) -> Self:
        """A new decoder with the rows of all these, which have begun and `_can_join`.

        Its `length` is that of its longest row, so joining one decoder drops its spare padding.
        """
        first, *others = decoders
        joined = cls._wired(first._wiring, {})
        joined._cache = replace(first._cache.joined([x._cache for x in others]), given={})
        joined._has_begun, joined._origins = True, [*range(joined._cache.row_count())]
        return joined

    def _take_rows(self, order: list[int], index: Tensor) -> None:
        """`reorder` for rows that are known to be right, given as a list and as a host tensor."""
        if order == list(range(len(self._origins))):
            return
        origins = [self._origins[row] for row in order]
        # Beams that only trade places with their siblings share all that came from the encoder.
        self._gather(index, fixed_too=origins != self._origins)
        self._origins = origins

    def _gather(self, index: Tensor, fixed_too: bool) -> None:
        self._about_to_use()
        self._cache = self._cache.taken(index, fixed_too, len(self._origins))

    def _next_logits(self, tokens: Tensor) -> Tensor:
        """`step` for one column that is known to be right; gives float32 [batch, vocabulary]."""
        logits = self._feed(tokens, None, 1, 1, False)[:, -1]
        return logits if logits.dtype is eo.float32 else logits.astype(eo.float32)

    def _feed(
        self, tokens: Tensor, mask: Tensor | None, width: int, keep: int, is_first: bool
    ) -> Tensor:
        self._about_to_use()
        wiring, cache = self._wiring, self._cache
        if not has_symbols(tokens, mask, cache.length, *cache.history.values()):
            self._check_context(mask, len(tokens), width)
        prompt = {k: x for k, x in cache.given.items() if is_first and k in wiring.prompt_inputs}
        new = Columns(embedded(wiring, tokens, prompt), mask, width)
        logits, self._cache = feed(cache, new, keep, is_first)
        if is_first:
            self._origins = [] if is_traced(tokens) else [*range(len(tokens))]
        return logits

    def _check_context(self, mask: Tensor | None, rows: int, width: int) -> None:
        context = self._wiring.sizes.context
        if context and self._cache.length + width > context:
            added = width if mask is None else mask.sum(axis=1)
            check_context(int((self._cache.lengths(rows) + added).max()), context)

    # For traces.

    def _facts(self) -> tuple[Wiring, bool]:
        return self._wiring, self._has_begun

    def _state(self) -> dict[str, Any]:
        wiring = self._wiring
        self._cache = cache = self._cache.detached()
        no_tokens = eo.zeros((0, 0), eo.int64, device=CPU)
        return {
            "given": cache.given,
            "growing": cache.growing or {x: wiring.placeholder(x) for x in wiring.growing},
            "states": cache.states or {x: wiring.placeholder(x) for x in wiring.states},
            "cross": cache.cross or {x: wiring.placeholder(x) for x in cache.cross_names()},
            "history": cache.history or dict.fromkeys(wiring.history, no_tokens),
            "length": cache.length,
        }

    def _restore(self, facts: tuple[Wiring, bool], state: dict[str, Any]) -> None:
        self._wiring, self._has_begun = facts
        self._cache, length = Cache.empty(self._wiring, state["given"]), state["length"]
        if self._has_begun or is_symbolic(length) or length:
            parts = {name: state[name] for name in _PARTS}
            self._cache = replace(self._cache, length=length, **parts)
        self._origins = [*range(self._cache.row_count())]

    def _first_use_differs(self) -> bool:
        return not self._has_begun

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_cache": self._cache.detached()}
