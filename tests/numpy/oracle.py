"""Comparing a line of NumPy code under both imports."""

import warnings

import numpy
import pytest

import eagerops as eo
import eagerops.numpy
from tests.helpers import assert_same
from tests.trace.ways import assert_all_ways_agree

KINDS = ["float32", "nan", "int16", "uint8", "bool", "empty"]
# A line that starts with this needs values or real lengths in Python, so it is not traced.
EAGER = "! "


def inputs(kind, extra=0):
    """A vector `v`, a matrix `a` and a block `t`. The kind "nan" is float64."""
    rng = numpy.random.default_rng(extra)
    shapes = [(9 + extra,), (4 + extra, 5 + extra), (3, 4 + extra, 2 + extra)]
    if kind == "empty":
        return [numpy.zeros(shape) for shape in [(0,), (0, 5), (3, 0, 2)]]
    if kind in ("int16", "uint8", "bool"):
        least, most = {"int16": (-6, 7), "uint8": (0, 9), "bool": (0, 2)}[kind]
        return [rng.integers(least, most, shape).astype(kind) for shape in shapes]
    arrays = [rng.standard_normal(shape) * 3 for shape in shapes]
    if kind == "float32":
        return [x.astype(kind) for x in arrays]
    for x in arrays:
        x.flat[[1, -2]] = numpy.nan
    return arrays


def function_of(line):
    """Of `np`, `v`, `a` and `t`. A line may begin with statements, separated by semicolons."""
    *statements, result = line.removeprefix(EAGER).partition("  #")[0].split("; ")
    body = "; ".join(["v, a, t = v.copy(), a.copy(), t.copy()", *statements, f"return {result}"])
    exec(f"def line(np, v, a, t): {body}", scope := {})
    return scope["line"]


def in_numpy(function, *arrays):
    with warnings.catch_warnings(action="ignore"):
        return function(numpy, *arrays)


def assert_same_tree(ours, theirs):
    if isinstance(theirs, tuple | list):
        assert isinstance(ours, tuple | list)
        for one, other in zip(ours, theirs, strict=True):
            assert_same_tree(one, other)
    elif isinstance(ours, eo.Tensor):
        assert_same(ours, theirs, **tolerance(theirs))
        # `y += 1` must not change a scalar for others who hold it.
        assert eagerops.numpy.isscalar(ours) or not isinstance(theirs, numpy.generic)
    else:
        assert not isinstance(theirs, numpy.ndarray)
        assert ours == theirs


def tolerance(expected):
    """Values are of the order of 1 to 10, and their differences cancel."""
    dtype = numpy.asarray(expected).dtype
    return {"ulps": 16, "atol": 32 * float(numpy.finfo(dtype).eps) if dtype.kind in "fc" else 0}


def assert_like_numpy(line, kinds=KINDS):
    """Where NumPy refuses a kind of input, so must we. It must take at least one kind."""
    function, taken = function_of(line), 0
    for kind in (each for each in kinds if f"# not {each}:" not in line):
        arrays = inputs(kind)
        try:
            try:
                expected = in_numpy(function, *arrays)
            except (ArithmeticError, IndexError, TypeError, ValueError):
                with pytest.raises(eo.Error):
                    function(eagerops.numpy, *map(eo.asarray, arrays))
                continue
            assert_same_tree(function(eagerops.numpy, *map(eo.asarray, arrays)), expected)
            taken += 1
        except BaseException as error:
            error.add_note(f"for the kind {kind!r}")
            raise
    assert taken


def assert_traces(line, kind="float32"):
    """It fuses and exports, and then serves other lengths."""
    function = function_of(line)
    assert_all_ways_agree(
        lambda v, a, t: function(eagerops.numpy, v, a, t),
        inputs(kind),
        inputs(kind, 2),
        ulps=16,
        atol=1e-5,
    )
