import numpy as np
import pytest

import eagerops as eo
from eagerops._compiler.rules import signal
from tests.compiler.rules.faults import assert_corrects, fault
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.signal import short_transforms, transformed

NOISE = np.random.default_rng(0).standard_normal((1, 1000, 2))


def transform(x, length, inverse, onesided, magnitude):
    attributes = {"inverse": inverse, "onesided": onesided}
    return Case(
        [x, np.array(length), np.array(1)], attributes, formula=transformed, magnitude=magnitude
    )


FAULTS = [
    fault(
        signal._complex_frames,
        "STFT",
        Case(
            [np.float32(NOISE[:, :8]), np.array(1), np.float32([1, 2, 3, 4]), None],
            {"onesided": 0},
            formula=short_transforms,
            magnitude=4,
        ),
    ),
    fault(
        signal._window,
        "BlackmanWindow",
        Case(
            [np.array(8)],
            {"output_datatype": eo.float64},
            formula=lambda size, **_: np.blackman(size + 1)[:-1],
            magnitude=1,
        ),
    ),
    fault(signal._half_spectrum, "DFT", transform(np.float32(NOISE[:, :8]), 16, 1, 1, 1)),
    fault(signal._uneven_transform, "DFT", transform(np.float32(NOISE), 1000, 0, 0, 30)),
    fault(signal._float64_inverse, "DFT", transform(NOISE[:, :7], 7, 1, 0, 1)),
    fault(
        signal._one_frame,
        "STFT",
        Case(
            [np.float32(NOISE[:, :8]), np.array(2), None, None],
            {"onesided": 0},
            formula=short_transforms,
            magnitude=1,
        ),
    ),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_is_corrected(row):
    assert_corrects(*row)
