"""The queue of a batcher, and the thread that works it off."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from eagerops._errors import ClosedError, QueueFullError, UnsupportedError
from eagerops._runtime.interruption import get_interruptibly
from eagerops.generation._batching.batch import Batch
from eagerops.generation._batching.request import Request
from eagerops.generation._options import Options
from eagerops.generation._search import Search
from eagerops.generation._text.last_turn import LastTurn

if TYPE_CHECKING:
    from eagerops.generation._pipeline import Pipeline


class Worker:
    """Its thread lives only while there is work, so a batcher that is never closed leaves none."""

    def __init__(self, pipeline: Pipeline, max_rows: int, max_waiting: int) -> None:
        self._pipeline, self._max_rows, self._max_waiting = pipeline, max_rows, max_waiting
        self._last_chat = LastTurn()
        self._lock = threading.Lock()  # For all that follows, and for each request's `is_paused`.
        self._waiting: deque[Request] = deque()
        self._active: list[Request] = []
        self._thread: threading.Thread | None = None
        self._is_working = self._is_closed = False

    def submit(
        self, given: dict[str, Any], options: Options, caches_prompt: bool = False
    ) -> Iterator[Search]:
        if threading.current_thread() is self._thread:
            raise UnsupportedError("a logits_processor cannot call the batcher that is running it")
        request = Request(given, options, caches_prompt)
        with self._lock:
            self.require_open()
            self._admit()
            has_to_wait = bool(self._waiting) or not self._fits(request)
            if has_to_wait and len(self._waiting) >= self._max_waiting:
                raise QueueFullError(
                    f"{len(self._waiting)} requests are waiting already; try again later, or give "
                    "the batcher a larger max_waiting"
                )
            self._enqueue(request)
        return _Reader(self, request)

    def resume(self, request: Request) -> None:
        """Go on with a request, if it was paused and its reader has now caught up."""
        with self._lock:
            if request.is_paused and request.results.empty():
                self.require_open()
                request.is_paused = False
                self._enqueue(request)

    def require_open(self) -> None:
        if self._is_closed:
            raise ClosedError("the batcher is closed")

    def close(self) -> None:
        with self._lock:
            self._is_closed, thread = True, self._thread
        if thread is not None and thread is not threading.current_thread():
            thread.join()
        self._last_chat = LastTurn()

    def _enqueue(self, request: Request) -> None:
        if not self._is_working:
            if self._thread is not None:
                self._thread.join()  # It has done all but return.
            thread = threading.Thread(target=self._work, name="eagerops batcher", daemon=True)
            thread.start()
            self._thread, self._is_working = thread, True
        self._waiting.append(request)

    def _admit(self) -> None:
        """In order of arrival, so that a large request is not passed over for ever."""
        self._active = [x for x in self._active if not x.is_over and not x.is_paused]
        self._waiting = deque(x for x in self._waiting if not x.is_over)
        while self._waiting and self._fits(self._waiting[0]):
            self._active.append(self._waiting.popleft())

    def _fits(self, request: Request) -> bool:
        used = sum(each.rows for each in self._active)
        return not used or used + request.rows <= self._max_rows

    def _work(self) -> None:
        batch = Batch()
        while requests := self._next_requests():
            try:
                self._turn(batch, requests)
            except BaseException as error:  # Such as a lack of memory. Nobody may wait for ever.
                batch = Batch()
                for request in requests:
                    request.end(error)

    def _next_requests(self) -> list[Request]:
        with self._lock:
            for request in (*self._active, *self._waiting) if self._is_closed else ():
                request.end(ClosedError("the batcher was closed before this request had ended"))
            self._admit()
            self._is_working = bool(self._active)
            return [*self._active]

    def _turn(self, batch: Batch, requests: list[Request]) -> None:
        """A step for each request, after the prompts of the new ones."""
        sharing = []
        for request in requests:
            if self._is_closed:
                return
            if request.is_unread:
                self._pause(batch, request)
                continue
            try:
                request.context.run(self._advance_alone, request)
            except BaseException as error:
                request.end(error)
            if request.steps is None:
                sharing.append(request)
        batch.step([request for request in sharing if not request.is_over])

    def _advance_alone(self, request: Request) -> None:
        """Run the prompt of a new request, and a step of one that cannot share the batch."""
        if request.is_over:
            return
        if not request.has_begun:
            request.has_begun, options = True, request.options
            pipeline, given = self._pipeline, dict(request.given)
            if request.caches_prompt:
                state = self._last_chat.prompted(pipeline, given, options)
            else:
                state = pipeline._prompted(given, options)
            # Beams would copy the cache of the whole batch at every step, and guesses rewind it.
            if options.num_beams == 1 and not options.speculation and state.decoder._can_join():
                request.state = state
                request.deliver(state.searches[0])
            else:
                request.steps = pipeline._steps(state, request.given)
        if request.steps is not None:
            request.deliver(next(request.steps))

    def _pause(self, batch: Batch, request: Request) -> None:
        batch.hand_back(request)
        with self._lock:
            if request.is_unread:  # Or else its reader may be waiting already.
                request.is_paused = True
                self._active = [each for each in self._active if each is not request]


class _Reader:
    """A request's steps. Closing or dropping this cancels the request."""

    def __init__(self, worker: Worker, request: Request) -> None:
        self._worker, self._request = worker, request

    def __iter__(self) -> _Reader:
        return self

    def __next__(self) -> Search:
        request = self._request
        try:
            if not request.is_cancelled:
                self._worker.resume(request)
                result: Search | None = get_interruptibly(request.results)
                if result is not None:
                    return result
            raise StopIteration
        except BaseException:  # Ctrl-C too.
            self.close()
            raise

    def close(self) -> None:
        # It takes no lock, since the garbage collector may call it in a thread that holds one.
        self._request.is_cancelled = True

    __del__ = close
