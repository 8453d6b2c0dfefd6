"""The files in `lines` have NumPy code, which must give the same under both imports."""

from pathlib import Path

import pytest

from tests.numpy.oracle import EAGER, assert_like_numpy, assert_traces

LINES = {
    f"{path.stem}:{number}": line
    for path in sorted(Path(__file__).with_name("lines").iterdir())
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
}


@pytest.mark.parametrize("place", LINES)
def test_like_numpy(place):
    assert_like_numpy(LINES[place])


@pytest.mark.cpu_only
@pytest.mark.parametrize("place", [x for x in LINES if not LINES[x].startswith(EAGER)])
def test_fused_and_exported(place):
    assert_traces(LINES[place])
