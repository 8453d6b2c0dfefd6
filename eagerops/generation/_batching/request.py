"""One call, from the time that it is made until its last step is read."""

from __future__ import annotations

import contextvars
import copy
import queue
from collections.abc import Iterator, Sized
from typing import Any

import numpy as np

from eagerops._core.tensor import Tensor
from eagerops.generation._options import Options
from eagerops.generation._search import Search
from eagerops.generation._stepping import State, is_running

# A request whose reader is this many steps behind gives up its rows until that has caught up.
MOST_UNREAD = 64


class Request:
    """The caller takes `results` and sets `is_cancelled`. All else belongs to the worker."""

    def __init__(self, given: dict[str, Any], options: Options, caches_prompt: bool) -> None:
        # The caller may fill its arrays again while this waits.
        self.given = {
            name: copy.deepcopy(x) if isinstance(x, list | np.ndarray | Tensor) else x
            for name, x in given.items()
        }
        self.options, self.caches_prompt = options, caches_prompt
        self.context = contextvars.copy_context()  # A processor sees its caller's default device.
        batched = (x for x in given.values() if isinstance(x, Sized) and getattr(x, "ndim", 2) > 1)
        self.rows = len(next(batched, [None])) * options.copies
        """How many rows it needs from now on."""
        self.results: queue.SimpleQueue[Search | BaseException | None] = queue.SimpleQueue()
        """The search after each step, and then None or an error."""
        self.has_begun = self.has_ended = self.is_cancelled = self.is_paused = False
        # Once begun and while outside the shared batch, it has one of these.
        self.state: State | None = None  # To join the batch with.
        self.steps: Iterator[Search] | None = None  # To run by itself.

    @property
    def is_over(self) -> bool:
        return self.has_ended or self.is_cancelled

    @property
    def is_unread(self) -> bool:
        return self.results.qsize() >= MOST_UNREAD

    def deliver(self, search: Search) -> None:
        self.results.put(search)
        if not is_running(search):
            self.end()
        elif not self.options.keeps_scores:
            self.rows = sum(search.running.tolist())

    def end(self, error: BaseException | None = None) -> None:
        self.given, self.state, self.steps, self.has_ended = {}, None, None, True
        self.results.put(error)
