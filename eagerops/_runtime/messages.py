"""Turns ORT's exceptions into eagerops errors that keep the cause and drop the C++."""

from __future__ import annotations

import os
import re

from eagerops._errors import (
    DeviceError,
    Error,
    IndexValueError,
    InvalidIndexError,
    InvalidValueError,
    LinAlgError,
    OutOfMemoryError,
    UnsupportedError,
)
from eagerops._runtime import binding

# ORT's own classes, and the built-ins that C++ exceptions become. Any other exception is from the
# user's signal handler, and must reach the user as it is.
ORT_ERRORS: tuple[type[Exception], ...] = (
    *binding.ERRORS,
    RuntimeError,
    ValueError,
    TypeError,
    LookupError,
    ArithmeticError,
    MemoryError,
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

# How the name of a node starts that is there to fail on an unfit matrix. The cause follows.
LINALG_CHECK = "eagerops.linalg.LinAlgError: "
_FAILED_LINALG_CHECK = re.compile(
    rf"Reshape node\. Name:'[^']*?{re.escape(LINALG_CHECK)}([^'/]*) /"
)

# Where ORT repeats a name or a path that the user chose, which says nothing of the error's kind.
_USERS_TEXT = re.compile(
    "|".join(
        (
            r"running \S+ node\. Name:'.*?' Status Message:",
            r"Load model from .* failed:",
            r"In Node, \(.*\) , Error",
            r"\b(?:[Nn]ode|name|Op|Optype|input|output|arg|parameter) \([^)]*\)",
            r"\b(?:input|output|attribute|initializer|[Nn]ame):.*?"
            r"(?= Got:| for |\. Error| offset:|$)",
            r"(?<=Fatal error: ).*(?= is not a registered)",
            r"(?<=No Op registered for ).*",
            r"(?<=Deserialize tensor ).*?(?= failed)",
            r"(?<!\w)'.*?'(?!\w)",
            r'".*?"',
        )
    )
)

_KINDS: tuple[tuple[type[Error], re.Pattern[str]], ...] = (
    (
        OutOfMemoryError,
        re.compile(
            "bad_alloc|bad allocation|bad_array_new_length|Failed to allocate|out of memory"
            "|Available memory of|Integer overflow|size overflow|max_size\\(\\)"
            "|pthread_create failed|resource allocation failed",
            re.IGNORECASE,
        ),
    ),
    (UnsupportedError, re.compile("CUDNN_STATUS_NOT_SUPPORTED|CUBLAS failure 15:")),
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
    (IndexValueError, re.compile("out of range value in index", re.I)),
)


def translated(error: Exception) -> Error:
    if isinstance(error, Error):
        return error
    # A message that quotes a path may not be UTF-8.
    text = os.fsdecode(error.object) if isinstance(error, UnicodeDecodeError) else f"{error}"
    if check := _FAILED_LINALG_CHECK.search(text):
        return LinAlgError(check[1])
    cause = " ".join(_FAILED_CONDITION.sub("", _NOISE.sub("", text)).split())
    words = own_words(text)
    kind = next((kind for kind, pattern in _KINDS if pattern.search(words)), InvalidValueError)
    if kind is OutOfMemoryError or isinstance(error, MemoryError):
        return OutOfMemoryError(f"the result does not fit in memory ({cause})")
    return kind(cause)


def own_words(message: str) -> str:
    """ORT's message without the names and paths in it."""
    return _USERS_TEXT.sub(" ", message)
