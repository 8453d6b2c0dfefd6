"""A loop's body or a branch that changes Python's own objects, which a trace cannot record."""

import numpy as np
import pytest

import eagerops as eo
import eagerops.numpy as enp
from tests.trace.ways import ramp

WAYS = {
    "fori_loop": lambda body, x: eo.fori_loop(0, x.shape[0], body, x),
    "while_loop": lambda body, x: eo.while_loop(lambda y: y[0] < 50, body, x + 1),
    "scan": lambda body, x: eo.scan(body, x, x)[0],
    "cond": lambda body, x: eo.cond(x[0] > 50, body, lambda y: y, x),
}


@pytest.mark.parametrize("way", WAYS)
def test_assigning_to_an_outer_variable_warns(way):
    def glue(x):
        turns = 0

        def body(*arguments):
            nonlocal turns
            turns += 1
            return (arguments[0], None) if way == "scan" else arguments[-1] * 2

        return WAYS[way](body, x)

    glue(ramp(3))  # Outside a trace it is ordinary Python, and earns no warning.
    with pytest.warns(eo.HabitWarning, match="body assigns to the outer variable 'turns'"):
        eo.fuse(glue)(ramp(3))


def keeps_the_previous_row(x):
    kept = {"previous": x[0] * 0}

    def body(i, total):
        total, kept["previous"] = total + kept["previous"], x[i]
        return total

    return eo.fori_loop(0, x.shape[0], body, x)


def advances_an_iterator(x):
    numbers = iter(range(9))
    return eo.fori_loop(0, x.shape[0], lambda i, y: eo.append(y, x[: next(numbers)]), x)


def draws_from_numpy(x):
    rng = np.random.default_rng(0)
    return eo.scan(lambda state, y: (state, y + rng.normal()), None, x)[1]


def notes_a_branch(x):
    taken = []
    return eo.cond(x[0] > 50, lambda: taken.append(1) or -x, lambda: x) + len(taken)


@pytest.mark.parametrize(
    "function", [keeps_the_previous_row, advances_an_iterator, draws_from_numpy, notes_a_branch]
)
@pytest.mark.parametrize("wrap", [lambda function: function, eo.fuse])
def test_an_export_is_compared_with_a_plain_call(function, wrap):
    with pytest.warns(eo.ExportWarning, match="what a plain call does: 'output' .* in the state"):
        eo.export(wrap(function), ramp(3))
    eo.export(wrap(function), ramp(3), verify=False)


def test_the_plain_call_leaves_the_example_alone():
    def glue(x):
        x[0] += 1
        return x, eo.fori_loop(0, x.shape[0], lambda i, total: total + x[i], 0)

    example = np.zeros(3)
    eo.export(glue, example)
    assert example.tolist() == [0, 0, 0]


def test_the_global_generator_is_named_with_its_line_and_the_way_out():
    with pytest.warns(eo.ExportWarning, match=r"effects\.py:\d+ .*default_rng\(seed\)"):
        eo.export(lambda x: x + enp.random.randn(3), ramp(3))
