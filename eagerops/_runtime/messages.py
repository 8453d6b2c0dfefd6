"""Turns ORT's exceptions into eagerops errors that keep the cause and drop the C++."""

from __future__ import annotations

import re

from eagerops._errors import (
    DeviceError,
    Error,
    InvalidIndexError,
    InvalidValueError,
    OutOfMemoryError,
    UnsupportedError,
)

_NOISE = re.compile(
    "|".join(
        (
            r"\[ONNXRuntimeError\] : \d+ : \w+ : ",
            r"Non-zero status code returned while running \S+ node\. Name:'' Status Message: ",
            r"Non-zero status code returned while running ",
            r"Status Message: ",
            r"Error in execution: ",
            r"Exception during (initialization|loading): ",
            r"This is an invalid model\. ",
            r"Node \(\) Op \(\w+\) ",
            r"\[(Shape|Type)InferenceError\] ",
            r" ?; (GPU|hostname|file|line|expr)=[^;]*",
            # A source location, and the function's name or signature after it.
            r"\S+\.(?:cc|cpp|h|cu|cuh):\d+ (?:[^(\n]*?::[^(\n]*\((?:[^()]|\([^()]*\))*\)"
            r"(?:::<lambda\((?:[^()]|\([^()]*\))*\)>)?(?: const)?(?: \[with .*?\](?= ))?|\w+) ?",
        )
    )
)
_FAILED_CONDITION = re.compile(r"^.* was false\. +(?=\S)")

_KINDS: tuple[tuple[type[Error], re.Pattern[str]], ...] = (
    (
        OutOfMemoryError,
        re.compile(
            "bad_alloc|bad allocation|bad_array_new_length|Failed to allocate|out of memory"
            "|Available memory of|Integer overflow|size overflow|max_size",
            re.IGNORECASE,
        ),
    ),
    (DeviceError, re.compile("(CUDA|CUBLAS|CUDNN) (failure|error)")),
    (
        UnsupportedError,
        re.compile(
            "NOT_IMPLEMENTED|not (yet |currently )?(implemented|supported|registered)"
            "|unsupported|only supports?|does not support|under development|No Op registered"
            "|not a registered function",
            re.IGNORECASE,
        ),
    ),
    (
        InvalidIndexError,
        re.compile("(ind(ex|ices?)|idx).*(out of|bounds|range|invalid)|invalid ind(ex|ice)", re.I),
    ),
)


def translated(error: Exception) -> Error:
    if isinstance(error, Error):
        return error
    text = f"{error}"
    cause = " ".join(_FAILED_CONDITION.sub("", _NOISE.sub("", text)).split())
    kind = next((kind for kind, pattern in _KINDS if pattern.search(text)), InvalidValueError)
    if kind is OutOfMemoryError or isinstance(error, MemoryError):
        return OutOfMemoryError(f"the result does not fit in memory ({cause})")
    return kind(cause)
