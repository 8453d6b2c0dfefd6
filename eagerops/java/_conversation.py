"""Python calling Java lambdas, on any host. `Conversation.java` is the other half.

A trace belongs to one thread and its stack, and Java's calls may each come on another thread. So a
conversation has a Python thread, which serves all requests of one Java thread. To call a lambda it
hands Java a question, and goes on serving the lambda's own requests until the answer comes.
"""

from __future__ import annotations

import sys
import threading
import traceback
from collections.abc import Callable
from functools import lru_cache, partial
from queue import SimpleQueue
from types import FunctionType
from typing import Any, NamedTuple

from eagerops._errors import TraceError
from eagerops._runtime.interruption import Cancellation

_own = threading.local()
# Left for a lambda's own requests. A RecursionError in this module would leave Java waiting.
_SPARE_FRAMES = 200


class OutsideConversationError(Exception):
    """A lambda is needed, and Java is not waiting for questions."""


class LambdaError(Exception):
    """Unwinds Python's part of the stack. Java has kept the exception itself."""


class _Answer(NamedTuple):
    """None if the lambda has thrown."""

    value: Any


class Conversation:
    def __init__(self) -> None:
        self.cancellation = Cancellation()
        self._messages: SimpleQueue[Callable[[], None] | _Answer] = SimpleQueue()
        # A question is a lambda's number and its arguments. None says that a request is served.
        self._questions: SimpleQueue[tuple[Any, ...] | None] = SimpleQueue()
        threading.Thread(target=self._run, name="eagerops trace", daemon=True).start()

    def request(self, serve: Callable[[], None], file: str, line: int) -> None:
        self._messages.put(partial(_caller_at(file, line), serve))

    def next_question(self) -> tuple[Any, ...] | None:
        return self._questions.get()

    def answer(self, value: Any) -> None:
        self._messages.put(_Answer(value))

    def give_up(self) -> None:
        """Make the request that has asked fail, and wait until it has."""
        self.answer(None)
        while self.next_question() is not None:
            self.answer(None)

    def end(self) -> None:
        self.answer(None)

    def _run(self) -> None:
        _own.conversation = self
        with self.cancellation:
            self._serve_until_answered()

    def _serve_until_answered(self) -> Any:
        while not isinstance(message := self._messages.get(), _Answer):
            message()
            self._questions.put(None)
        return message.value


def call_lambda(number: int, *arguments: Any) -> Any:
    """Call one of the lambdas that came with the request that is being served."""
    conversation: Conversation | None = getattr(_own, "conversation", None)
    if conversation is None:
        raise OutsideConversationError
    if (
        sum(1 for _ in traceback.walk_stack(sys._getframe()))
        > sys.getrecursionlimit() - _SPARE_FRAMES
    ):
        raise TraceError(
            "branches and loops are nested too deeply. A trace records both branches, so a "
            "recursion through ControlFlow.cond never ends; use ControlFlow.whileLoop"
        )
    conversation._questions.put((number, *arguments))
    if (value := conversation._serve_until_answered()) is None:
        raise LambdaError
    return value


@lru_cache(1024)
def _caller_at(file: str, line: int) -> Callable[[Callable[[], None]], None]:
    """A function that seems to stand at Java's line, so that errors and warnings name that."""
    code = (lambda serve: serve()).__code__.replace(co_filename=file, co_firstlineno=max(line, 1))
    return FunctionType(code, {"__name__": file})
