import ml_dtypes
import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from tests.helpers import assert_same


def test_narrowing_casts_round_once():
    halves = np.arange(0x7BFF, dtype=np.uint16).view(np.float16).astype(float)
    ties = np.append((halves[:-1] + halves[1:]) / 2, 65520)
    x = np.concatenate(
        [ties, np.nextafter(ties, 0), -np.nextafter(ties, np.inf), [np.inf, np.nan, 1e300]]
    )
    with np.errstate(over="ignore"):
        assert_same(ops.Cast(x, to=eo.float16), x.astype(np.float16))
    assert ops.Cast(65519.999, to=eo.float16).item() == 65504
    assert ops.Cast(1 + 2**-8 + 2**-40, to=eo.bfloat16).item() == 1 + 2**-7
    assert ops.Cast(2**30 + 2**22 + 1, to=eo.bfloat16).item() == 2**30 + 2**23


@pytest.mark.parametrize(
    "name", "float8_e4m3fn float8_e5m2 float8_e4m3fnuz int4 uint4 int2".split()
)
def test_narrow_dtypes_keep_their_dtype_and_values(name):
    x = np.array([[0, 1, 1], [1, 0, 0], [0, 0, 1]], getattr(ml_dtypes, name))
    for result in ops.Cast(x.astype(np.float32), to=x.dtype), ops.Transpose(x.T), ops.Identity(x):
        assert result.dtype == x.dtype
        assert result.numpy().astype(int).tolist() == x.astype(int).tolist()


def test_strings_meet_other_dtypes():
    assert_same(ops.Cast(["1.5"], to=eo.bfloat16), np.array([1.5], eo.bfloat16))
    with pytest.raises(ValueError, match="UTF-8"):
        ops.Identity([b"\xff"])
