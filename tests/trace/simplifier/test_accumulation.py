"""A series of additions to slices has NumPy's sums, bit for bit."""

import numpy as np
import pytest

import eagerops as eo
import eagerops.numpy as enp
from tests.trace.simplifier.graphs import specialized

pytestmark = pytest.mark.cpu_only


def overlapped(starts, scaled=False, fill=0):
    def function(np, frames):
        length = frames.shape[1]
        out = np.full((max(starts) + length + 16, *frames.shape[2:]), fill, frames.dtype)
        for at, start in enumerate(starts):
            out[start : start + length] += frames[at] * 3 if scaled else frames[at]
        return out

    return function


def noise(*shape, dtype=np.float32):
    return (np.random.default_rng(0).standard_normal(shape) * 100).astype(dtype)


@pytest.mark.parametrize(
    ("starts", "frames", "scaled"),
    [
        (range(0, 640, 16), noise(40, 64), False),
        (range(0, 640, 16), noise(40, 40), True),
        (range(0, 160, 4), noise(40, 12, 2, dtype=np.int32), False),
        ([at * 7 % 40 * 8 for at in range(40)], noise(40, 24, dtype=np.float64), False),
    ],
)
def test_a_long_series_takes_a_node_for_each_term_of_a_sum(starts, frames, scaled):
    assert specialized(overlapped(starts, scaled), frames)["Add"] <= 4


@pytest.mark.parametrize("starts", [range(0, 120, 3), range(0, 64, 16), [0] * 70 + [*range(20)]])
def test_short_blocks_few_parts_and_long_sums_stay_as_they_are(starts):
    assert specialized(overlapped(starts), noise(len(starts), 32))["Add"] == len(starts)


def test_a_sum_with_fewer_terms_keeps_its_negative_zero():
    function = overlapped(range(0, 320, 16), fill=-0.0)
    fused, frames = eo.fuse(lambda x: function(enp, x)), np.full((20, 48), -0.0)
    for _ in range(3):
        assert np.signbit(fused(frames).numpy()).all()


def test_a_buffer_that_is_read_on_the_way_has_the_sums_so_far():
    def function(np, out, frames):
        out = out.copy()
        for at in range(30):
            out[at * 8 : at * 8 + 24] += frames[at] + out[at * 8 + 8 : at * 8 + 32]
        return out

    specialized(function, noise(272), noise(30, 24))
