"""Serving one call from Java, on either host. `Mailbox.java` is the other half.

A request lies in memory that both sides see, so the call itself needs no arguments:

    end of values | end of releases | default device | function | arguments ... | releases ...

The reply is written over it. Either may be too large for the mailbox, which then holds SPILLED,
an address and a size.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

from eagerops._core.access import element_count, signature_of
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidValueError
from eagerops._runtime.device import current_default
from eagerops.java import _functions, _generation, _profiling, _running, _tracing, _transfer, _wire  # noqa: F401
from eagerops.java._conversation import Conversation
from eagerops.java._wire import CODES, SPILLED, TENSOR, UNKNOWN_SIZE, handles, objects

SIZE = 1 << 16
_LARGEST_REPLY = 2**31 - 9
_FIRST_ARGUMENT = 4

# Java knows this one handle, and asks it for the others.
FIND = 2**63 - 1
objects[FIND] = _functions.find


class Mailbox:
    """One thread uses it at a time."""

    __slots__ = ("_memory", "_spilled_reply", "_words")

    def __init__(self, address: int) -> None:
        self._memory = _wire.memory_at(address, SIZE)
        self._words = self._memory.cast("q")
        self._spilled_reply: bytearray | None = None

    def serve(self) -> None:
        # Plain indexing throughout: slices, iterators and structs made this twice as slow.
        request = reply = self._words
        self._spilled_reply = None
        try:
            if request[0] == SPILLED:
                request = _wire.memory_at(request[1], request[2]).cast("q")
            end, at = request[0], request[1]
            while at > end:
                at -= 1
                del objects[request[at]]
            arguments, at = [], _FIRST_ARGUMENT
            try:
                while at < end:
                    if (word := request[at]) > 0:
                        value, at = objects[word], at + 1
                    else:
                        value, at = _wire.read(request, at)
                    arguments.append(value)
            except KeyError:
                raise InvalidValueError("another thread closed an argument of this call") from None
            if device := request[2]:
                token = current_default.set(objects[device])
                try:
                    result = objects[request[3]](*arguments)
                finally:
                    current_default.reset(token)
            else:
                result = objects[request[3]](*arguments)
            if type(result) is Tensor:
                # This is `_wire.write`, spelt out for the hot path.
                objects[handle := next(handles)] = result
                signature = signature_of(result)
                reply[0], reply[1], reply[2] = TENSOR, handle, CODES[signature.dtype]
                reply[3] = UNKNOWN_SIZE if signature.traced else element_count(result)
            else:
                self._reply(_wire.write, result)
        except BaseException as error:
            self._reply(_wire.write_error, error)

    def _reply(self, write: Callable[[Any, bytearray], None], value: Any) -> None:
        write(value, reply := bytearray())
        if len(reply) <= SIZE:
            self._memory[: len(reply)] = reply
        elif len(reply) <= _LARGEST_REPLY:
            self._spilled_reply = reply
            address = ctypes.addressof(ctypes.c_char.from_buffer(reply))
            self._words[0], self._words[1], self._words[2] = SPILLED, address, len(reply)
        else:
            raise InvalidValueError(f"a result of {len(reply):,} bytes is too large for Java")


mailbox_at = cache(Mailbox)


@_functions.adapter
def request(conversation: Conversation, mailbox: int, file: str, line: int) -> None:
    """Have the conversation's thread serve that mailbox, for this line of a Java program."""
    conversation.request(mailbox_at(mailbox).serve, file, line)
