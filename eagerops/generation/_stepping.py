"""The step that `generate`, `stream`, the batcher and an exported loop all repeat."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import eagerops as eo
from eagerops._array.sizes import integers
from eagerops._core.access import is_traced, lengths_of
from eagerops._core.tensor import Tensor, wrap
from eagerops._errors import InvalidValueError, UnsupportedError
from eagerops._runtime.device import CPU
from eagerops.generation._beams import Beams
from eagerops.generation._decoder import Decoder
from eagerops.generation._paths import Paths
from eagerops.generation._schedule import Schedule
from eagerops.generation._search import Search

_MOST_LOGITS = 2**30  # For one prompt at one step: 4 GiB.


class State(NamedTuple):
    """One decoder, and the searches that share it. Only a batcher has more than one."""

    decoder: Decoder
    searches: tuple[Search, ...]
    places: tuple[list[int], ...] | None
    """For each row of each search, the decoder's row. None in a trace, where all rows stay."""


def start(decoder: Decoder, ids: Tensor, logits: Tensor, schedule: Schedule) -> State:
    """Choose the first tokens. `decoder` has been fed the prompts `ids`, and gave `logits`."""
    options, rows = schedule.options, eo.arange(ids.shape[0], device=CPU)
    copies = options.copies
    if copies * (vocabulary := lengths_of(logits)[1]) > _MOST_LOGITS:
        name = "num_return_sequences" if options.do_sample else "num_beams"
        raise InvalidValueError(
            f"{name}={copies} needs over 4 GiB of logits for each prompt; with this vocabulary, "
            f"the most is {_MOST_LOGITS // vocabulary}"
        )
    if copies > 1:  # The prompt ran once, and each beam or sample now gets a row of its own.
        rows = eo.repeat(rows, copies)
        ids, logits = ids[rows], logits[rows.to(logits.device)]
    search: Search
    if options.num_beams > 1:
        for criterion in options.criteria:
            raise UnsupportedError(f"{criterion.option} cannot end beams; pass num_beams=1")
        search = Beams.begun(schedule, ids, vocabulary).advanced(logits)
    else:
        search = Paths.begun(schedule, ids).advanced(logits)
    if not is_traced(logits):
        return State(decoder, (search,), (rows.tolist(),))
    if copies > 1:
        decoder.reorder(rows)
    return State(decoder, (search,), None)


def step(state: State) -> State:
    """The state one token later. It uses `state` up, as the decoder's cache moves on."""
    if state.places is None:
        decoder, (search,), _ = state
        if search.parents is not None:  # Beams trade places only with their siblings.
            decoder._gather(search.parents, fixed_too=False)
        return State(decoder, (search.advanced(decoder._next_logits(search.ids[:, -1:])),), None)
    logits, places = feed(state)
    searches = map(advance, state.searches, [logits] * len(places), places)
    return State(state.decoder, tuple(searches), places)


def steps(state: State) -> Iterator[Search]:
    """The one search as it is now, and after each step up to its last."""
    while True:
        (search,) = state.searches
        yield search
        if not is_running(search):
            return
        state = step(state)


def is_running(search: Search) -> bool:
    return any(search.running.tolist())


def feed(state: State) -> tuple[Tensor, tuple[list[int], ...]]:
    """The first half of a step: the logits after the last tokens, and the new `places`.

    Rows that have ended leave the decoder here, and so do those of searches that are gone.
    """
    decoder, tokens, places = state.decoder, [], []
    order: list[int] = []
    for search, before in zip(state.searches, state.places or (), strict=True):
        sources = before if search.parents is None else [before[x] for x in search.parents.tolist()]
        last, running = search.ids.numpy()[:, -1:], search.running.tolist()
        # The scores of a row that has ended are the model's too, as in transformers.
        if all(running) or search.schedule.options.keeps_scores or not decoder._has_separate_rows():
            places.append([*range(len(order), len(order) + len(sources))])
        else:  # A row that has left takes the logits of a neighbour, and ignores them.
            places.append([len(order) + max(x - 1, 0) for x in itertools.accumulate(running)])
            sources, last = [*itertools.compress(sources, running)], last[running]
        order += sources
        tokens.append(last)
    if order != [*range(len(decoder._origins))]:
        decoder._take_rows(order, integers(order, CPU))
    return decoder._next_logits(wrap(np.concatenate(tokens), CPU)), tuple(places)


def advance(search: Search, logits: Tensor, places: list[int]) -> Search:
    """The second half of a step, for one search, whose rows of `logits` are at `places`."""
    start, stop = places[0], places[0] + len(places)
    if places != [*range(start, stop)]:
        return search.advanced(logits[places])
    return search.advanced(logits if len(places) == len(logits) else logits[start:stop])
