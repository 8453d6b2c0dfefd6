"""Comparing with an oracle, building small models, and running child processes."""

import os
import re
import subprocess
import sys
import textwrap
import warnings
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import pytest

import eagerops as eo

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "tests" / "data"

SIGNED = [eo.int8, eo.int16, eo.int32, eo.int64]
UNSIGNED = [eo.uint8, eo.uint16, eo.uint32, eo.uint64]
INTEGERS = SIGNED + UNSIGNED
FLOATS = [eo.float16, eo.bfloat16, eo.float32, eo.float64]
COMPLEX = [eo.complex64, eo.complex128]
DTYPES = [eo.bool, *INTEGERS, *FLOATS]


def assert_same(actual, expected, ulps=0, atol=0.0):
    """Same dtype, shape and values; floats may be `ulps` rounding errors apart."""
    if isinstance(expected, list | tuple):
        assert len(actual) == len(expected)
        for one, other in zip(actual, expected, strict=True):
            assert_same(one, other, ulps, atol)
        return
    assert isinstance(actual, eo.Tensor)
    got, expected = actual.numpy(), np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if expected.dtype not in FLOATS + COMPLEX:
        np.testing.assert_array_equal(got, expected)
        return
    info = ml_dtypes.finfo(expected.dtype)
    with np.errstate(invalid="ignore"):
        wide = np.complex128 if expected.dtype in COMPLEX else np.float64
        got, expected = got.astype(wide), expected.astype(wide)
    # Below the smallest normal number, precision is absolute.
    floor = ulps and float(info.smallest_normal)
    np.testing.assert_allclose(got, expected, rtol=ulps * float(info.eps), atol=max(atol, floor))


def assert_like_numpy(function, *arguments, ulps=0, atol=0.0):
    """`function(xp, *arguments)` gives NumPy's result, or raises NumPy's kind of error."""
    tensors = [eo.asarray(x) if isinstance(x, np.ndarray) else x for x in arguments]
    try:
        with np.errstate(all="ignore"):
            expected = function(np, *arguments)
    except (IndexError, OverflowError, TypeError, ValueError) as error:
        kinds = (IndexError, OverflowError, TypeError, ValueError)
        with pytest.raises(tuple(kind for kind in kinds if isinstance(error, kind))) as raised:
            function(eo, *tensors)
        assert isinstance(raised.value, eo.Error)
    else:
        assert_same(function(eo, *tensors), expected, ulps, atol)


def model_from(text, opset=21):
    """A model from a graph in ONNX's text format."""
    return onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}]> {text}')


def run_python(code, *arguments, timeout=120, **environment):
    """Run `code` in a child process, with `np`, `eo` and `ops` imported if it uses them."""
    prelude = (
        ""
        if "import eagerops" in code
        else "import numpy as np, eagerops as eo; from eagerops import ops\n"
    )
    variables = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(map(str, [ROOT, *sys.path])),
        **environment,
    }
    child = subprocess.run(
        [sys.executable, "-c", prelude + textwrap.dedent(code), *map(str, arguments)],
        env={name: value for name, value in variables.items() if value is not None},
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    # So that the child's fallbacks are held to the same table as the test's own.
    for message in re.findall(r"FallbackWarning: (.*)", child.stderr):
        warnings.warn(message, eo.FallbackWarning, stacklevel=2)
    return child
