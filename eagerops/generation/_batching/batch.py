"""The requests that share one decoder, and their step."""

from __future__ import annotations

import copy

from eagerops.generation._batching import states
from eagerops.generation._batching.request import Request
from eagerops.generation._stepping import State, advance, feed


class Batch:
    def __init__(self) -> None:
        self._requests: list[Request] = []
        self._state: State | None = None  # It has a search for each of them.

    def step(self, requests: list[Request]) -> None:
        """One token for each of these. Those that have a `state` join, and any others leave."""
        self._keep(requests)
        joining = {request: request.state for request in requests if request.state is not None}
        members = [*self._requests, *joining]
        parts = [state for state in (self._state, *joining.values()) if state is not None]
        if not members:
            return
        try:
            state = states.joined(parts) if len(parts) > 1 else parts[0]
            decoder = copy.copy(state.decoder)  # So that `parts` are as they were if this fails.
            logits, places = feed(state._replace(decoder=decoder))
        except Exception as error:
            self._step_apart(members, error)
            return
        searches = [*state.searches]
        for at, request in enumerate(members):
            request.state = None
            try:
                searches[at] = request.context.run(advance, searches[at], logits, places[at])
            except BaseException as error:
                request.end(error)
            else:
                request.deliver(searches[at])
        self._requests, self._state = members, State(decoder, tuple(searches), places)
        if len(decoder._origins) < len(state.decoder._origins):
            self._state = states.trimmed(self._state)

    def hand_back(self, request: Request) -> None:
        """Give a request a state of its own, with which it can join again later."""
        if self._state is not None and request in self._requests:
            request.state = states.apart(self._state, self._requests.index(request))
            self._keep([each for each in self._requests if each is not request])

    def _keep(self, requests: list[Request]) -> None:
        kept = [at for at, request in enumerate(self._requests) if request in requests]
        if self._state is not None and len(kept) < len(self._requests):
            self._requests = [self._requests[at] for at in kept]
            self._state = states.only(self._state, kept) if kept else None

    def _step_apart(self, members: list[Request], error: Exception) -> None:
        """The model has failed on them together, so each runs alone, and only the culprit ends."""
        if self._state is None and len(members) == 1:
            members[0].end(error)
            return
        for request in members:
            self.hand_back(request)
            alone = Batch()
            alone.step([request])
            if not request.is_over:
                alone.hand_back(request)
