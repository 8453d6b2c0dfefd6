import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import pooling
from tests.compiler.rules.faults import assert_corrects, fault
from tests.compiler.sweep.case import Case
from tests.helpers import assert_same


def pooled(x, y, **attributes):
    return Case([np.float32([[x]])], attributes, formula=lambda x, **_: np.array([[y]], float))


FAULTS = [
    fault(
        pooling._first_of_equal_maxima,
        "MaxPool",
        Case(
            [np.float32([[[[0, 1], [1, 0]]]])],
            {"kernel_shape": [2, 2]},
            outputs=2,
            formula=lambda x, kernel_shape: (np.ones((1, 1, 1, 1)), np.ones((1, 1, 1, 1), int)),
        ),
        on="cuda",
    ),
    fault(
        pooling._valid_padding,
        "MaxPool",
        pooled([1, 2, 3], [2], kernel_shape=[2], strides=[2], auto_pad="VALID", ceil_mode=1),
    ),
    fault(
        pooling._same_padding,
        "MaxPool",
        pooled([1, 2, 3], [2, 3, 2], kernel_shape=[2], dilations=[2], auto_pad="SAME_UPPER"),
    ),
    fault(
        pooling._same_padding,
        "MaxPool",
        pooled([1, 2, 3], [1], kernel_shape=[1], strides=[3], auto_pad="SAME_UPPER"),
    ),
    *(
        fault(
            pooling._max_of_minus_infinity,
            "MaxPool",
            pooled([-np.inf, -np.inf, 1], [-np.inf, -np.inf, 1], kernel_shape=[2], pads=[1, 0]),
            on,
        )
        for on in ("cpu", "webgpu")
    ),
    fault(pooling._global_max_of_minus_infinity, "GlobalMaxPool", pooled([-np.inf] * 2, [-np.inf])),
    fault(
        pooling._overhanging_windows,
        "AveragePool",
        pooled([2, 4, 6], [3, 3], kernel_shape=[2], strides=[2], ceil_mode=1, count_include_pad=1),
    ),
    fault(pooling._lp_pool, "LpPool", pooled([3e30, 4e30], [5e30], kernel_shape=[2])),
    fault(pooling._global_lp_pool, "GlobalLpPool", pooled([3e30, 4e30], [5e30])),
    fault(
        pooling._AVERAGE_SUMS.rewrite, "GlobalAveragePool", pooled(np.full(2_000_000, 0.1), [0.1])
    ),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_is_corrected(row):
    assert_corrects(*row)


@pytest.mark.parametrize("name", ["AveragePool", "MaxPool", "LpPool"])
def test_a_kernel_larger_than_the_input_is_refused_also_when_fused(name):
    def pool(x):
        return eo.call(name, x, kernel_shape=[3], strides=[2])

    for each in pool, eo.fuse(pool):
        for _ in range(2):
            assert each(np.ones((1, 1, 4), np.float32)).shape == (1, 1, 1)
        with pytest.raises(ValueError, match="larger than the padded input"):
            each(np.float32([[[1, 2]]]))


@pytest.mark.cpu_only
def test_the_least_finite_number_is_a_maximum_like_any_other():
    least = np.finfo(np.float32).min
    x = np.float32([[[least, -np.inf, -np.inf]]])
    assert ops.MaxPool(x, kernel_shape=[2]).tolist() == [[[least, -np.inf]]]


@pytest.mark.parametrize("name", ["AveragePool", "MaxPool", "LpPool"])
@pytest.mark.parametrize("side", ["SAME_UPPER", "SAME_LOWER"])
@pytest.mark.parametrize(("length", "stride"), [(5, 1), (6, 2), (7, 3)])
def test_same_padding_counts_dilation(name, side, length, stride):
    x = np.arange(1, length + 1, dtype=np.float32)
    count = -(-length // stride)
    total = (count - 1) * stride + 4 - length
    before = total // 2 if side == "SAME_UPPER" else total - total // 2
    windows = [
        [x[at] for at in (start, start + 3) if 0 <= at < length]
        for start in np.arange(count) * stride - before
    ]
    combine = {"AveragePool": np.mean, "MaxPool": np.max, "LpPool": np.linalg.norm}[name]
    result = eo.call(
        name, x[None, None], kernel_shape=[2], dilations=[3], strides=[stride], auto_pad=side
    )
    assert_same(result[0, 0], np.float32([combine(window) for window in windows]), ulps=4)


@pytest.mark.parametrize("pads", [[0, 0], [1, 1]])
@pytest.mark.parametrize("length", [5, 6, 7])
def test_overhanging_average_windows(pads, length):
    attributes = {
        "kernel_shape": [3],
        "strides": [3],
        "pads": pads,
        "ceil_mode": 1,
        "count_include_pad": 1,
    }
    x = np.arange(length, dtype=np.float32)[None, None]
    padded = np.pad(x[0, 0], (pads[0], 5))
    means = [padded[start : start + 3].mean() for start in range(0, length + pads[0], 3)]
    assert_same(ops.AveragePool(x, **attributes)[0, 0], np.float32(means), ulps=4)
