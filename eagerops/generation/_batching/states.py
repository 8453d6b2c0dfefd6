"""Joining the states of eager searches into one, and taking them apart again."""

from __future__ import annotations

import copy
from collections.abc import Sequence

from eagerops.generation._decoder import Decoder
from eagerops.generation._stepping import State


def joined(states: Sequence[State]) -> State:
    """All of their searches over one new decoder. `states` stay as they are."""
    searches = tuple(search for state in states for search in state.searches)
    places, offset = [], 0
    for state in states:
        places += [[offset + row for row in rows] for rows in state.places or ()]
        offset += len(state.decoder._origins)
    return State(Decoder._joined([state.decoder for state in states]), searches, tuple(places))


def only(state: State, kept: Sequence[int]) -> State:
    """With these searches alone. The rows of the others leave in the next step."""
    searches, places = tuple(state.searches[at] for at in kept), state.places or ()
    return State(state.decoder, searches, tuple(places[at] for at in kept))


def apart(state: State, at: int) -> State:
    """One search, with a decoder of its own. `state` stays as it is."""
    decoder, places = copy.copy(state.decoder), (state.places or ())[at]
    decoder.reorder(places)
    return trimmed(State(decoder, (state.searches[at],), ([*range(len(places))],)))


def trimmed(state: State) -> State:
    """Without the padding that only rows that have left were in need of."""
    decoder = state.decoder
    if decoder._wiring.is_packed or decoder.lengths.max() == decoder.length:
        return state
    return joined([state])
