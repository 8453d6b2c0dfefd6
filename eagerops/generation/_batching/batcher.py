"""`Batcher`: a pipeline's calls, with their steps taken together."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any, Self

from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidTypeError
from eagerops.generation._arguments import whole
from eagerops.generation._batching.worker import Worker
from eagerops.generation._pipeline import Pipeline
from eagerops.generation._text.chat import Reply
from eagerops.generation._text.tokenizer import Messages


class Batcher:
    """Serves any number of threads from one running batch, which requests join and leave.

    Each request has its own options and seed, and gets the tokens that `pipeline` would give it.
    At most `max_rows` rows run at once. Other requests wait in order of arrival, and one that
    finds `max_waiting` before it raises `QueueFullError`.
    """

    def __init__(self, pipeline: Pipeline, /, max_rows: int = 8, *, max_waiting: int = 256) -> None:
        if not isinstance(pipeline, Pipeline):
            raise InvalidTypeError(f"expected a Pipeline, not {type(pipeline).__name__}")
        limits = whole("max_rows", max_rows, least=1), whole("max_waiting", max_waiting)
        self._pipeline, self._worker = pipeline, Worker(pipeline, *limits)

    def generate(self, inputs: Any = None, /, **options: Any) -> Any:
        """As `Pipeline.generate`."""
        self._worker.require_open()
        return self._pipeline._generate(self._worker.submit, inputs, options)

    def stream(self, inputs: Any = None, /, **options: Any) -> Iterator[Tensor]:
        """As `Pipeline.stream`, but it runs some steps ahead. Closing or dropping it cancels it."""
        self._worker.require_open()
        return self._pipeline._stream(self._worker.submit, inputs, options)

    def chat(self, messages: Messages, /, **options: Any) -> str:
        """As `Pipeline.chat`."""
        reply = Reply(self._pipeline, messages, options)
        return reply.whole(partial(self._worker.submit, caches_prompt=reply.caches_prompt))

    def stream_chat(self, messages: Messages, /, **options: Any) -> Iterator[str]:
        """As `Pipeline.stream_chat`. Closing or dropping it cancels it."""
        reply = Reply(self._pipeline, messages, options)
        return reply.streamed(partial(self._worker.submit, caches_prompt=reply.caches_prompt))

    def close(self) -> None:
        """End the work after the present step. Requests that had not ended raise `ClosedError`."""
        self._worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
