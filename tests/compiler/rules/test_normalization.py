import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import normalization
from tests.compiler.rules.faults import assert_corrects, fault
from tests.compiler.sweep.case import Case
from tests.helpers import assert_same

STEPS = np.arange(4.0)
STANDARD = (STEPS - 1.5) / 1.25**0.5
ONE, ZERO = np.ones(1, np.float32), np.zeros(1, np.float32)
# One value stands out, so that a sum which drifts over the others shows.
LONG = np.float32([2.3, *[0.1] * 1_000_000])


def giving(y, *inputs, **attributes):
    return Case([*inputs], attributes, formula=lambda *_, **__: np.asarray(y))


def standardized(x, *others, **attributes):
    return (x - x.mean()) / np.sqrt(x.var() + np.float32(1e-5))


def group_case(dtype):
    x = (100 + 0.01 * STEPS).astype(dtype).reshape(1, 1, 4)
    return Case([x, ONE.astype(dtype), ZERO.astype(dtype)], {"num_groups": 1}, formula=standardized)


FAULTS = [
    fault(
        normalization._peak_taken_off_first,
        "LogSoftmax",
        Case([np.float32([[40000.73, 40000.5, 39999.04]])], {"axis": 1}),
        on="cuda",
    ),
    fault(
        normalization._broadcast_scale,
        "LayerNormalization",
        Case([np.float32([[1, 2, 4], [3, -1, 0]]), np.float32([2])]),
        on="cuda",
    ),
    *(
        fault(normalization._group_normalization, "GroupNormalization", group_case(dtype))
        for dtype in (np.float32, np.float64)
    ),
    fault(
        normalization._group_normalization, "GroupNormalization", group_case(np.float32), "webgpu"
    ),
    fault(
        normalization._instance_variance,
        "InstanceNormalization",
        Case([np.float32([[40_000 + STEPS]]), ONE, ZERO], formula=standardized),
        "webgpu",
    ),
    fault(
        normalization._instance_overflow,
        "InstanceNormalization",
        giving([[STANDARD]], np.float32([[STEPS * 1e30]]), ONE, ZERO),
    ),
    fault(
        normalization._centred_first,
        "LayerNormalization",
        Case([np.float32(40_000 + STEPS), np.ones(4, np.float32)], formula=standardized),
        "webgpu",
    ),
    fault(
        normalization._batch_statistics,
        "BatchNormalization",
        Case(
            [np.float32(STEPS[:, None] * 2e19), ONE, ZERO, ZERO, ZERO],
            {"training_mode": 1, "momentum": 0.75},
            outputs=3,
            formula=lambda *_, **__: (STANDARD[:, None], np.array([7.5e18]), np.array([1.25e38])),
        ),
    ),
    fault(
        normalization._mean_variance_normalization,
        "MeanVarianceNormalization",
        giving(np.zeros((1, 1, 2, 2)), np.ones((1, 1, 2, 2), np.float32)),
    ),
    *(
        fault(
            normalization._lp_normalization,
            "LpNormalization",
            giving([0.6, 0.8], np.float32([3, 4]) * size),
        )
        for size in (1e30, 1e-30)
    ),
    fault(
        normalization._local_response,
        "LRN",
        Case(
            [np.float32([1e6, 1, 1, 1, 1]).reshape(1, 5, 1, 1)],
            {"size": 3, "alpha": 3.0, "beta": 1.0},
            formula=lambda x, **_: x / np.reshape([1e12, 1e12, 4, 4, 3], x.shape),
        ),
    ),
    fault(
        normalization._float64_log_softmax,
        "LogSoftmax",
        giving([np.nan] * 2, np.array([np.inf, 1])),
    ),
    fault(
        normalization._softmax_with_nan,
        "Softmax",
        giving([np.nan] * 2, np.float32([np.nan, 1])),
        "webgpu",
    ),
    fault(
        normalization.SOFTMAX_SUMS.rewrite,
        "Softmax",
        Case([LONG], formula=lambda x: np.exp(x) / np.exp(x).sum()),
    ),
    fault(
        normalization._LAYER_SUMS.rewrite,
        "RMSNormalization",
        Case([LONG, np.ones_like(LONG)], formula=lambda x, _: x / np.sqrt((x * x).mean() + 1e-5)),
    ),
    fault(
        normalization._INSTANCE_SUMS.rewrite,
        "InstanceNormalization",
        Case([LONG[None, None], ONE, ZERO], formula=standardized, magnitude=1),
    ),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_is_corrected(row):
    assert_corrects(*row)


@pytest.mark.parametrize("shape", [(1, 1, 7), (1, 1, 64, 64)])
def test_a_constant_image_is_normalized_to_zeros(shape):
    x = np.full(shape, 255, np.float32)
    assert_same(ops.InstanceNormalization(x, ONE, ZERO), np.zeros_like(x))
    assert_same(ops.GroupNormalization(x, ONE, ZERO, num_groups=1), np.zeros_like(x))


def test_softmax_keeps_nan():
    assert np.isnan(eo.softmax(np.float32([np.nan, 1])).numpy()).all()
