import numpy as np
import onnx
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import resize
from tests.compiler.rules.faults import assert_corrects, fault, witness
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.resampling import ROUNDINGS, TRANSFORMATIONS, resized
from tests.helpers import assert_same

RAMP = np.float32([0, 10, 20, 30])
WHITE = np.full((1, 1, 5, 5), 255, np.uint8)
CROPPING = {"mode": "linear", "coordinate_transformation_mode": "tf_crop_and_resize"}


def case_of(x, roi=None, scales=None, sizes=None, **attributes):
    inputs = [x, roi and np.float32(roi), scales and np.float32(scales), sizes and np.array(sizes)]
    return Case(inputs, attributes, formula=resized, rounds=np.rint)


def channels_last(mode):
    return case_of(RAMP.reshape(1, 2, 2, 1), sizes=[1, 4, 4, 1], mode=mode)


FAULTS = [
    *(
        fault(resize._resize, "Resize", case)
        for case in (
            case_of(RAMP[None], [0, 0.25, 1, 0.75], sizes=[1, 4], **CROPPING),
            case_of(RAMP[None], scales=[1, 1.2], mode="linear"),
            case_of(WHITE, sizes=[1, 1, 13, 17], mode="linear"),
            case_of(WHITE, sizes=[1, 1, 13, 17], mode="cubic"),
            case_of(
                RAMP[None],
                sizes=[2],
                axes=[-1],
                mode="nearest",
                keep_aspect_ratio_policy="not_larger",
            ),
            case_of(
                np.arange(14, dtype=np.float32),
                sizes=[2],
                mode="nearest",
                nearest_mode="floor",
                coordinate_transformation_mode="asymmetric",
            ),
        )
    ),
    *(
        fault(resize._resize, "Resize", channels_last(mode), "webgpu")
        for mode in ("linear", "cubic")
    ),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_is_corrected(row):
    assert_corrects(*row)


def test_known_values():
    cropped = ops.Resize(RAMP, np.float32([0.25, 0.75]), None, [4], **CROPPING)
    assert cropped.tolist() == [7.5, 12.5, 17.5, 22.5]
    assert channels_last("linear").run("Resize")[0].numpy()[0, :, 0, 0].tolist() == [0, 5, 15, 20]


@witness(resize._old_resize)
@pytest.mark.parametrize(("name", "opset"), [("Upsample", 9), ("Resize", 10)])
def test_old_versions_round_integers(name, opset):
    x, scales = np.uint8([[0, 2]]), np.float32([1, 3])
    assert eo.call(name, x, scales, mode="linear", opset=opset).tolist() == [[0, 1, 1, 2, 2, 2]]
    model = onnx.parser.parse_model(f"""
        <ir_version: 7, opset_import: ["": {opset}]>
        g (uint8[1, 2] x, float[2] scales) => (uint8[1, N] y) {{
            y = {name}<mode = "linear">(x, scales)
        }}""")
    assert eo.load(model).run({"x": x, "scales": scales})["y"].tolist() == [[0, 0, 1, 2, 2, 2]]


@pytest.mark.parametrize("transformation", TRANSFORMATIONS[:-1])
@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_the_nearest_pixel_at_ties(transformation, rounding):
    options = {
        "mode": "nearest",
        "nearest_mode": rounding,
        "coordinate_transformation_mode": transformation,
    }
    for old, new in (7, 1), (7, 19), (10, 6), (14, 2), (22, 26), (28, 8), (6, 3), (3, 12):
        x, sizes = np.arange(old, dtype=np.float32), np.array([new])
        assert_same(
            ops.Resize(x, None, None, sizes, **options), resized(x, None, None, sizes, **options)
        )


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_one_graph_serves_every_layout_and_scale(mode):
    fused = eo.fuse(lambda x, scales: ops.Resize(x, None, scales, mode=mode))
    x = np.random.default_rng(0).random((2, 3, 4, 4), np.float32)
    for scales in np.float32([[1, 1, 2, 2], [1, 1, 2, 2], [1, 2, 2, 1], [1, 1, 1, 1.2], [2] * 4]):
        expected = resized(x, None, scales, mode=mode)
        np.testing.assert_allclose(fused(x, scales).numpy(), expected, atol=1e-5)


@pytest.mark.parametrize("unused", [None, np.float32([])])
def test_growing_sizes_stop_compiling(unused):
    for size in range(9, 14):
        before = eo.cache_info().misses
        y = ops.Resize(RAMP.reshape(1, 1, 2, 2), unused, unused, [1, 1, size, size], mode="linear")
        assert y.shape == (1, 1, size, size)
        assert size == 9 or eo.cache_info().misses == before


@pytest.mark.parametrize("mode", ["nearest", "linear"])
@pytest.mark.parametrize(
    ("x", "scales", "sizes"),
    [
        (RAMP, None, None),
        (RAMP, [2.0], [8]),
        (RAMP, [0.0], None),
        (RAMP, [-1.5], None),
        (RAMP, [np.nan], None),
        (RAMP, [1e30], None),
        (RAMP, None, [-3]),
        (RAMP, None, [4, 4]),
        (RAMP[:0], None, [3]),
    ],
)
def test_impossible_calls_are_errors(mode, x, scales, sizes):
    with pytest.raises(eo.Error):
        ops.Resize(x, None, scales, sizes, mode=mode)
