"""The advice in a trace's errors and warnings, as it goes for a Java program."""

from __future__ import annotations

import os
import re

_REPLACEMENTS = {
    # Outside a conversation, Python does not know Java's line, and would name one of the bridge's.
    rf"^{re.escape(os.path.dirname(__file__))}\W\w+\.py:\d+( \(`.*?`\))?: ": "",
    r"Python (cannot use|acts on)": r"Java \1",
    r"Choose with eo\.where .* NumPy array,": (
        "Choose with Tensor.where or ControlFlow.cond instead of `if`, and loop with "
        "ControlFlow.whileLoop or foriLoop,"
    ),
    r"write it for len\(x\), .* over rows": (
        "ControlFlow.cond and foriLoop take the place of `if` and `for`"
    ),
    r"x\.shape instead of len\(x\)": "x.length(axis) instead of x.shape(axis)",
    r"x\.shape\[i\]": "x.length(axis)",
    r"eo\.cond": "ControlFlow.cond",
    r"\bastype\b": "cast",
}


def in_java_terms(message: str) -> str:
    for pattern, replacement in _REPLACEMENTS.items():
        message = re.sub(pattern, replacement, message)
    return message
