"""Adapters for Java's `Profile`."""

from __future__ import annotations

import contextvars
import weakref
from collections.abc import Sequence

import eagerops as eo
from eagerops._core.profile import Row
from eagerops.java._functions import adapter


class Recording:
    """A `profile` block that ends when it is stopped or dropped."""

    def __init__(self) -> None:
        # It may end in another thread, and a context variable is reset where it was set.
        context, block = contextvars.Context(), eo.profile()
        self.report = context.run(block.__enter__)
        self.stop = weakref.finalize(self, context.run, block.__exit__, None, None, None)

    def __repr__(self) -> str:
        return str(self.report)


@adapter
def start_profile() -> Recording:
    return Recording()


@adapter
def stop_profile(recording: Recording) -> None:
    recording.stop()


@adapter
def profile_rows(recording: Recording) -> Sequence[Row]:
    return recording.report.rows


@adapter
def save_profile(recording: Recording, path: str) -> None:
    recording.report.save(path)
