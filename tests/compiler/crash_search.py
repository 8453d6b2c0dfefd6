"""Looks for calls that kill the process, by distorting the backend cases in child processes.

`python -m tests.compiler.crash_search` tries every distortion, and `... COUNT SEED` a sample.
"""

import json
import os
import random
import resource
import signal
import sys
import tempfile
import warnings
from collections import defaultdict
from itertools import combinations, islice

import numpy as np

import eagerops as eo
from tests.compiler import cases

MEMORY_CAP, SECONDS_CAP, GROUPS_CAP = 4 << 30, 10, 40
EXTREMES = (-(2**63), -(2**31), -1, 0, 2**31 - 1, 2**32 + 1, 2**63 - 1)
ATTRIBUTE_EXTREMES = (*EXTREMES, 7, 4096)


def distortions(case):
    inputs, attributes = case.arguments()
    for position, x in enumerate(inputs):
        if not isinstance(x, np.ndarray | np.generic):
            continue
        yield from ((position, how) for how in ("more", "fewer", "scalar"))
        is_trip_count = (case.node.op_type, position) == ("Loop", 0)  # It takes as long as it says.
        if x.dtype.kind == "i" and x.itemsize >= 4 and x.size and not is_trip_count:
            yield from (
                (position, "value", value, at) for value in EXTREMES for at in {0, x.size - 1}
            )
    yield from ((axes, "empty") for axes in groups_of_axes(inputs))
    for name, value in attributes.items():
        if isinstance(value, int):
            yield from ((name, "attribute", extreme) for extreme in ATTRIBUTE_EXTREMES)
        elif isinstance(value, list) and value and isinstance(value[0], int):
            yield from (
                (name, "attribute", [*value[:-1], extreme]) for extreme in ATTRIBUTE_EXTREMES
            )
            yield from ((name, "attribute", other) for other in (value[1:], value * 2))


def groups_of_axes(inputs):
    """Axes of one length. Emptied together, they may still agree and get past ORT's own checks."""
    by_length = defaultdict(list)
    for position, x in enumerate(inputs):
        for axis, length in enumerate(x.shape if isinstance(x, np.ndarray) else ()):
            by_length[length].append((position, axis))
    for axes in by_length.values():
        for count in sorted({1, 2, 3, 4, len(axes)}):
            yield from islice(combinations(axes, count), GROUPS_CAP)


def distorted(case, target, how, *details):
    inputs, attributes = case.arguments()
    if how == "attribute":
        return inputs, {**attributes, target: details[0]}
    if how == "empty":
        for position, axis in target:
            inputs[position] = inputs[position][(*[slice(None)] * axis, slice(0))]
        return inputs, attributes
    x = np.array(inputs[target])
    if how == "value":
        info = np.iinfo(x.dtype)
        x.flat[details[1]] = np.clip(details[0], info.min, info.max)
    elif how == "more":
        x = x[None]
    elif x.size:
        x = x[0, ...] if how == "fewer" and x.ndim else x.reshape(-1)[0, ...]
    inputs[target] = x
    return inputs, attributes


def everything():
    return [(name, *each) for name, case in cases.load().items() for each in distortions(case)]


def _work(trials, progress):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    warnings.simplefilter("ignore")
    printed = tempfile.TemporaryFile()  # noqa: SIM115 - the child never returns
    os.dup2(printed.fileno(), 2)
    for name, *distortion in trials:
        signal.alarm(SECONDS_CAP)
        try:
            case = cases.load()[name]
            case.call(*distorted(case, *distortion))
        except eo.Error:
            pass
        except Exception as error:
            os.write(progress, json.dumps(repr(error)).encode() + b"\n")
            os._exit(1)
        if os.fstat(2).st_size:
            os.write(progress, b'"printed to stderr"\n')
            os._exit(1)
        os.write(progress, b"0\n")
    os._exit(0)


def failures(trials):
    """The trials that ended a child process, printed, or raised a foreign error, each with how."""
    while trials:
        reading, writing = os.pipe()
        if (child := os.fork()) == 0:
            _work(trials[:500], writing)
        os.close(writing)
        with os.fdopen(reading) as progress:
            reports = [json.loads(line) for line in progress]
        status, done = os.waitpid(child, 0)[1], reports.count(0)
        if status:
            killed = os.WIFSIGNALED(status) and signal.Signals(os.WTERMSIG(status)).name
            yield trials[min(done, len(trials) - 1)], killed or reports[-1]
        trials = trials[done + bool(status) :]


if __name__ == "__main__":
    chosen = everything()
    if sys.argv[1:]:
        chosen = random.Random(sys.argv[2]).sample(chosen, int(sys.argv[1]))
    found = 0
    for failure in failures(chosen):
        print(*failure, flush=True)
        found += 1
    print(f"{found} of {len(chosen)} distorted calls failed")
