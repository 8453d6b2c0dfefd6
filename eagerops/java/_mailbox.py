"""Serving one call from Java, on either host. `Mailbox.java` is the other half.

A request lies in memory that both sides see, so the call itself needs no arguments:

    end of values | end of releases | default device | function | arguments ... | releases ...

The reply is written over it. Either may be too large for the mailbox, which then holds SPILLED,
an address and a size.
"""

from __future__ import annotations

import ctypes
from typing import Any

from eagerops._core.tensor import Tensor
from eagerops._dtypes import TO_ONNX
from eagerops._errors import Error, InvalidValueError
from eagerops._runtime.devices import current_default
from eagerops.java import _functions, _wire
from eagerops.java._wire import READERS, SPILLED, TENSOR, handles, objects

SIZE = 1 << 16
_LARGEST_REPLY = 2**31 - 9
_pack_tensor = _wire.FOUR_WORDS.pack_into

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
        memory, words = self._memory, self._words
        self._spilled_reply = None
        try:
            if words[0] == SPILLED:
                memory = _wire.memory_at(words[1], words[2])
                words = memory.cast("q")
            end = words[0]
            for handle in words[end : words[1]]:
                del objects[handle]
            values = iter(words[2:end])
            try:
                device, function, *arguments = [
                    objects[word] if word > 0 else READERS[word](values, memory) for word in values
                ]
            except KeyError:
                raise InvalidValueError("another thread closed an argument of this call") from None
            if device is None:
                result = function(*arguments)
            else:
                token = current_default.set(device)
                try:
                    result = function(*arguments)
                finally:
                    current_default.reset(token)
            if type(result) is Tensor:
                # This is `_wire.write`, spelt out for the hot path.
                objects[handle := next(handles)] = result
                code = TO_ONNX[result._kind.dtype]
                _pack_tensor(self._memory, 0, TENSOR, handle, code, result._size)
            else:
                self._reply(bytearray(), result)
        except BaseException as error:
            # Neither host can carry an exception into Java with its message.
            message = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
            self._reply(bytearray(_wire.WORD.pack(_wire.ERROR)), message)

    def _reply(self, reply: bytearray, value: Any) -> None:
        _wire.write(value, reply)
        if len(reply) <= SIZE:
            self._memory[: len(reply)] = reply
        elif len(reply) <= _LARGEST_REPLY:
            self._spilled_reply = reply
            address = ctypes.addressof(ctypes.c_char.from_buffer(reply))
            self._words[0], self._words[1], self._words[2] = SPILLED, address, len(reply)
        else:
            raise InvalidValueError(f"a result of {len(reply):,} bytes is too large for Java")
