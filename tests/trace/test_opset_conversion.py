"""An inlined model must give what it gives in its own session."""

import numpy as np
import onnx
import pytest

import eagerops as eo
from tests.helpers import assert_same, model_from
from tests.trace.ways import run, stock_session

pytestmark = pytest.mark.cpu_only

X = np.random.default_rng(0).standard_normal((1, 2, 4, 6), np.float32)


def constant(name, kind, *values):
    return (
        f"{name} = Constant <value = {kind}[{len(values)}] {{{', '.join(map(str, values))}}}> ()\n"
    )


def model_of(nodes, opset):
    return model_from(f"m (float[N, C, H, W] x) => (float[A, B, D, E] y) {{{nodes}}}", opset=opset)


SCALES = [(1, 1, 1, 0.6), (1, 1, 2, 2), (1, 1, 1.7, 0.4)]
NORM = constant("w", "float", 1, 2, 3, 4, 5, 6)
CASES = [
    *[
        (10, constant("s", "float", *scales) + f'y = Resize <mode = "{mode}"> (x, s)')
        for scales in SCALES
        for mode in ("nearest", "linear")
    ],
    (9, constant("s", "float", 1, 1, 1.5, 2) + 'y = Upsample <mode = "linear"> (x, s)'),
    (7, "y = Upsample <scales = [1.0, 1.0, 2.5, 3.0]> (x)"),
    *[(11, f"y = {op} (x)") for op in ("Softmax", "LogSoftmax", "Hardmax")],
    *[(11, f"y = {op} <axis = -2> (x)") for op in ("Softmax", "LogSoftmax", "Hardmax")],
    (11, "a, y = Split <axis = 2> (x)"),
    (13, "a, b, y = Split <axis = 3> (x)"),
    (11, "a, y = Split <axis = 2, split = [1, 3]> (x)"),
    (10, "y = Pad <pads = [0, 0, 1, 0, 0, 0, 0, 2], value = 1.5> (x)"),
    (10, "y = Clip <max = 0.5> (x)"),
    (9, "y = Slice <axes = [3], starts = [1], ends = [-1]> (x)"),
    (9, "y, i = TopK <k = 2> (x)"),
    (10, "y = Dropout <ratio = 0.5> (x)"),
    (11, "y = ReduceLogSumExp <axes = [1, 3]> (x)"),
    (
        10,
        "r = Constant <value = float[1, 4] {0.5, 0.25, 4, 3}> ()\n"
        + constant("i", "int64", 0)
        + "y = RoiAlign <output_height = 2, output_width = 3> (x, r, i)",
    ),
    (16, 'g = Transpose <perm = [0, 2, 3, 1]> (x)\ny = GridSample <mode = "bicubic"> (x, g)'),
    (17, "g = Transpose <perm = [0, 2, 3, 1]> (x)\ny = DFT (g)"),
    (14, NORM + "y = SimplifiedLayerNormalization <axis = -1> (x, w)"),
    (14, NORM + "z = LayerNormalization <axis = -1> (x, w, w)\ny = Relu (z)"),
    (11, NORM + "z = SimplifiedLayerNormalization (x, w)\ny = Softmax (z)"),
]


@pytest.mark.parametrize(("opset", "nodes"), CASES)
def test_an_old_model_keeps_its_meaning(opset, nodes):
    model = eo.load(model_of(nodes, opset))
    exported = eo.export(lambda x: model(x)[0], X, verify=False)
    assert exported.opset_import[0].version == 21
    assert_same(model(X)[0], eo.load(exported)(X)[0].numpy(), ulps=4, atol=1e-6)


def test_onnxs_converter_still_changes_a_resize():
    model = model_of(CASES[0][1], 10)
    converted = onnx.version_converter.convert_version(model, 21)
    assert (run(stock_session(model), X)[0] != run(stock_session(converted), X)[0]).any()


def test_a_change_of_meaning_that_cannot_be_undone_is_refused_or_avoided():
    nodes = constant("w", "float", 2) + "y = GroupNormalization <num_groups = 1> (x, w, w)"
    model = eo.load(model_of(nodes, 18))
    with pytest.raises(eo.UnsupportedError, match=r"GroupNormalization .* opset below 21"):
        eo.export(lambda x: model(x)[0], X, opset=21)
    exported = eo.export(lambda x: model(x)[0], X)
    assert_same(model(X)[0], eo.load(exported)(X)[0].numpy(), atol=1e-6)
