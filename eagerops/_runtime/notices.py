"""Keeps ORT's false alarms off stderr.

A few warnings go to ORT's process-wide logger, whatever a session's level is. That logger's level
is the user's, and ORT cannot tell what it is, so it could not be raised and put back.
"""

from __future__ import annotations

import os
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_STDERR = 2
_WARNING = re.compile(rb"(\x1b\[[\d;]*m)?[-\d]+ [\d:.]+ \[W:onnxruntime:.*\n")
_lock = threading.RLock()


@contextmanager
def without_ort_warnings() -> Iterator[None]:
    """Whatever else is written to stderr within the block appears at its end."""
    with _lock, ExitStack() as stack:
        try:
            stderr = stack.enter_context(open(os.dup(_STDERR), "wb"))
            written = stack.enter_context(tempfile.TemporaryFile())
        except OSError:  # There is no stderr, or nowhere to keep its text.
            pass
        else:

            @stack.callback
            def restore() -> None:
                os.dup2(stderr.fileno(), _STDERR)
                written.seek(0)
                stderr.write(_WARNING.sub(b"", written.read()))

            os.dup2(written.fileno(), _STDERR)
        yield
