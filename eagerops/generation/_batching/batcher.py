"""`Batcher`: a pipeline's calls, with their steps taken together."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any, Literal, Self, Unpack, overload

from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidTypeError
from eagerops._typing import TensorLike
from eagerops.generation._arguments import whole
from eagerops.generation._batching.worker import Worker
from eagerops.generation._keywords import ChatOptions, GenerateOptions
from eagerops.generation._pipeline import Pipeline
from eagerops.generation._results import Generated
from eagerops.generation._text.chat import Reply
from eagerops.generation._text.tokenizer import Messages


class Batcher:
    """Serves any number of threads from one running batch, which requests join and leave.

    Each request has its own options and seed, and gets the tokens that `pipeline` would give it.
    Use it in a `with` statement, or call `close`.

    Args:
        pipeline: The model to run.
        max_rows: The most rows that run at once. Other requests wait in order of arrival.
        max_waiting: A request that finds this many waiting before it raises `QueueFullError`.

    Examples:
        >>> from concurrent.futures import ThreadPoolExecutor
        >>> t5 = generation.load("t5-small")
        >>> texts = [f"translate English to German: {x}" for x in ("Thanks.", "Good morning.")]
        >>> prompts = [[t5.tokenizer.encode(text)] for text in texts]
        >>> with generation.Batcher(t5) as shared, ThreadPoolExecutor() as threads:
        ...     results = list(threads.map(shared.generate, prompts))
        >>> [t5.tokenizer.decode(ids[0]) for ids in results]
        ['Vielen Dank.', 'Guten Morgen.']
    """

    def __init__(self, pipeline: Pipeline, /, max_rows: int = 8, *, max_waiting: int = 256) -> None:
        if not isinstance(pipeline, Pipeline):
            raise InvalidTypeError(f"expected a Pipeline, not {type(pipeline).__name__}")
        limits = whole("max_rows", max_rows, least=1), whole("max_waiting", max_waiting)
        self._pipeline, self._worker = pipeline, Worker(pipeline, *limits)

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
        """As `Pipeline.generate`. The calling thread waits until its rows have ended.

        Args:
            inputs: The model's main input, such as `input_ids`.
            **options: Those of `Pipeline.generate`.
        """
        self._worker.require_open()
        return self._pipeline._generate(self._worker.submit, inputs, options)

    def stream(
        self, inputs: TensorLike | None = None, /, **options: Unpack[GenerateOptions]
    ) -> Iterator[Tensor]:
        """As `Pipeline.stream`, but it runs some steps ahead. Closing or dropping it cancels it.

        Args:
            inputs: The model's main input, such as `input_ids`.
            **options: Those of `Pipeline.stream`.
        """
        self._worker.require_open()
        return self._pipeline._stream(self._worker.submit, inputs, options)

    def chat(self, messages: Messages, /, **options: Unpack[ChatOptions]) -> str:
        """As `Pipeline.chat`. The calling thread waits until its reply has ended.

        Args:
            messages: The conversation, as dicts with a `role` and a `content`.
            **options: Those that `ChatOptions` lists.
        """
        reply = Reply(self._pipeline, messages, options)
        return reply.whole(partial(self._worker.submit, caches_prompt=reply.caches_prompt))

    def stream_chat(self, messages: Messages, /, **options: Unpack[ChatOptions]) -> Iterator[str]:
        """As `Pipeline.stream_chat`. Closing or dropping it cancels it.

        Args:
            messages: The conversation, as dicts with a `role` and a `content`.
            **options: Those that `ChatOptions` lists, but without beams.
        """
        reply = Reply(self._pipeline, messages, options)
        return reply.streamed(partial(self._worker.submit, caches_prompt=reply.caches_prompt))

    def close(self) -> None:
        """End the work after the present step. Requests that had not ended raise `ClosedError`."""
        self._worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
