import pytest

from tests.array.strategies import NUMPY_DTYPES, special_values
from tests.helpers import assert_like_numpy


@pytest.mark.parametrize("source", NUMPY_DTYPES)
def test_astype(source):
    for target in NUMPY_DTYPES:
        x = special_values(source)
        if source.kind == "f" and target.kind in "iu":
            x = x[(x >= 0) & (x < 128)]  # Beyond the range, NumPy's result is the processor's.
        assert_like_numpy(lambda xp, x, target=target: x.astype(target), x)
