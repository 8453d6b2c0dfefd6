import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import convolution
from tests.compiler.rules.faults import assert_corrects, fault
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.convolution import convolve, convolve_deformed, convolve_transposed

CORNER = np.eye(1, 8).reshape(2, 2, 2)


def counting(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape) + 1


FAULTS = [
    fault(
        convolution._half_convolution,
        "Conv",
        Case([np.float16([[[4e4, 4e4]]]), np.float16([[[2, -1]]])], formula=convolve),
        "webgpu",
    ),
    fault(
        convolution._same_padding_with_dilation,
        "Conv",
        Case(
            [counting(1, 1, 5), counting(1, 1, 2)],
            {"dilations": [2], "auto_pad": "SAME_LOWER"},
            formula=convolve,
        ),
    ),
    fault(
        convolution._one_filter_to_a_group,
        "ConvTranspose",
        Case(
            [counting(1, 8, 2, 2), counting(8, 1, 2, 2), counting(2)],
            {"group": 2},
            formula=convolve_transposed,
        ),
        "webgpu",
    ),
    fault(
        convolution._deform_conv,
        "DeformConv",
        Case(
            [
                np.float32([[[[np.nan, 1], [2, 3]]]]),
                counting(1, 1, 1, 1),
                np.full((1, 2, 2, 2), 0.5, np.float32),
                None,
                None,
            ],
            {"group": 1, "offset_group": 1},
            formula=convolve_deformed,
        ),
    ),
    fault(
        convolution._dilated_col2im,
        "Col2Im",
        Case(
            [counting(1, 8, 1), np.array([3, 3, 3]), np.array([2, 2, 2])],
            {"dilations": [2, 2, 2]},
            formula=lambda x, *_, **__: np.kron(x.reshape(1, 1, 2, 2, 2), CORNER)[..., :3, :3, :3],
        ),
    ),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_is_corrected(row):
    assert_corrects(*row)


@pytest.mark.parametrize("name", ["Conv", "ConvTranspose"])
def test_weights_for_other_channels_are_refused_also_when_fused(name):
    for each in eo.op(name), eo.fuse(lambda x, w: eo.call(name, x, w)):
        for _ in range(2):
            assert each(counting(1, 2, 3, 3), counting(2, 2, 1, 1)).shape == (1, 2, 3, 3)
        with pytest.raises(ValueError, match="for 2 channels, not 3"):
            each(counting(1, 3, 3, 3), counting(2, 2, 1, 1))


def test_integers_with_no_channels_are_refused():
    with pytest.raises(ValueError, match="channels must not be empty"):
        ops.ConvInteger(np.ones((1, 0, 3), np.uint8), np.ones((1, 0, 2), np.uint8))
