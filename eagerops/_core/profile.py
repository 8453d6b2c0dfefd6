"""`profile`: where the time went, by op and model."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from eagerops._core import recording
from eagerops._runtime import events
from eagerops._runtime.events import Event


class Row(NamedTuple):
    """The totals of one op, array function, fused function or model, on one device.

    Attributes:
        name: The name of the op or function, or of the model's file.
        device: The name of the device that it ran on.
        calls: How often it ran.
        seconds: The time of all those calls.
        sessions_built: How many ORT sessions were built for them.
        bytes_to_device: The bytes copied from the host to the device.
        bytes_to_host: The bytes copied back.
    """

    name: str
    device: str
    calls: int
    seconds: float
    sessions_built: int
    bytes_to_device: int
    bytes_to_host: int


class Profile:
    """What ran inside a `profile` block. It prints as a table."""

    def __init__(self) -> None:
        self._events: list[Event] = []

    @property
    def rows(self) -> list[Row]:
        """A row of totals for each name and device, the slowest first."""
        groups = defaultdict(list)
        for event in self._events:
            groups[event.name, event.device].append(event)
        rows = [
            Row(*key, len(group), *(sum(getattr(e, f) for e in group) for f in Row._fields[3:]))
            for key, group in groups.items()
        ]
        return sorted(rows, key=lambda row: -row.seconds)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write every call as a Chrome trace, which Perfetto opens.

        Args:
            path: The JSON file to write.
        """
        origin = min((event.start for event in self._events), default=0)
        spans = [
            {
                "name": event.name,
                "cat": event.device,
                "ph": "X",
                "ts": (event.start - origin) * 1e6,
                "dur": event.seconds * 1e6,
                "pid": os.getpid(),
                "tid": event.thread,
                "args": {name: getattr(event, name) for name in ("device", *Row._fields[4:])},
            }
            for event in self._events
        ]
        Path(path).write_text(json.dumps({"traceEvents": spans}))

    def __str__(self) -> str:
        table = [
            ("name", "ran on", "calls", "ms", "sessions built", "bytes to device", "bytes to host")
        ]
        for name, device, calls, seconds, built, sent, fetched in self.rows:
            table.append(
                (
                    name,
                    device,
                    f"{calls:,}",
                    f"{seconds * 1e3:,.3f}",
                    f"{built:,}",
                    f"{sent:,}",
                    f"{fetched:,}",
                )
            )
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return "\n".join(
            "  ".join(
                f"{cell:{side}{width}}"
                for cell, side, width in zip(row, "<<>>>>>", widths, strict=True)
            )
            for row in table
        )

    __repr__ = __str__


@contextmanager
def profile() -> Iterator[Profile]:
    """Record every op, model run and copy in a `with` block, on all threads.

    Yields:
        A report that prints as a table, and has `rows` and `save`.

    Examples:
        >>> x = eo.ones(3)
        >>> with eo.profile() as report:
        ...     y = x + x + x
        >>> [(row.name, row.calls) for row in report.rows]
        [('add', 2)]
    """
    report = Profile()
    events.logs.append(report._events)
    try:
        with recording.observing():
            yield report
    finally:
        events.logs[:] = [log for log in events.logs if log is not report._events]
