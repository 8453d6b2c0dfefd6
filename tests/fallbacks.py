"""Failing a test whose work moved to the CPU, unless `device_differences.FALLBACKS` expects it."""

import re
import warnings
from contextlib import contextmanager

import eagerops as eo
from eagerops._runtime.device import opened
from tests.device_differences import FALLBACKS

_MESSAGE = re.compile(r"([\w.-]+):\d+ (?:cannot run (.*?)\((.*)\), so it ran on|took no node)")


def call_of(warning):
    """The device's name, the op, and the types of its inputs."""
    device, op, inputs = _MESSAGE.match(str(warning)).groups("")
    return device, op or "load", inputs


def is_listed(warning, test, op=None):
    """`op` stands for the name in the warning, which may be a fused function's."""
    device, named, inputs = call_of(warning)
    return any(
        (not row.ops or (op or named) in row.ops.split())
        and re.search(row.inputs, inputs)
        and re.search(row.cause, str(warning.__cause__))
        and re.search(row.test, test)
        for row in FALLBACKS.get(device, ())
    )


@contextmanager
def recording_fallbacks():
    """They are gathered and not raised, so that no `except` or `pytest.raises` can hide one."""
    for device in [*opened.values()]:
        device._reported_fallbacks.clear()  # Or only the first test to meet one would see it.
    fallbacks, show = [], warnings.showwarning

    def record(message, *where):
        if isinstance(message, eo.FallbackWarning):
            fallbacks.append(message)
        else:
            show(message, *where)

    with warnings.catch_warnings(action="always", category=eo.FallbackWarning):
        warnings.showwarning = record
        yield fallbacks


def complaint_about(unexpected):
    lines = sorted({f"unexpected fallback: {each} ({each.__cause__})" for each in unexpected})
    return "\n".join([*lines, "see FALLBACKS in tests/device_differences.py"])
