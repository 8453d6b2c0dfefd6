import itertools
from unittest import mock

import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import shapes
from tests.compiler.rules.faults import assert_corrects, fault, stock_model, witness
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.shapes import pad_formula, slice_formula
from tests.helpers import assert_same, run_python


def test_backward_slices_from_every_start():
    x = np.arange(10, dtype=np.float32).reshape(2, 5)
    for bounds in itertools.product([None, -9, -2, 0, 3, 9], [None, -9, -4, 0, 2], [-1, -2]):
        key = slice(1, None), slice(*bounds)
        written, expected = eo.asarray(x.copy()), x.copy()
        assert_same(written[key], x[key])
        written[key] = expected[key] = -1
        assert_same(written, expected)


@witness(shapes._huge_tile)
def test_stock_ort_refuses_to_tile_past_4_gib():
    inputs = [np.ones(2, np.uint8), np.array([2**31 + 1])]
    assert shapes.tile_class(inputs).huge
    assert not shapes.tile_class([inputs[0], np.array([2**31])]).huge
    model, feeds = stock_model("Tile", Case(inputs))
    with pytest.raises(eo.Error, match="exceeds"):
        eo.load(model).run(feeds)


@pytest.mark.parametrize("tile", [eo.tile, ops.Tile])
def test_tiling_past_the_kernels_limit(tile):
    """With the limit lowered, so that the test needs little memory."""
    x, fused = np.arange(6, dtype=np.float32).reshape(2, 3), eo.fuse(lambda x: tile(x, [3, 2]))
    eo.clear_cache()
    with mock.patch.object(shapes, "_MOST_TILED_BYTES", 100):
        assert_same(tile(x, [3, 2]), np.tile(x, [3, 2]))
        for each in x, x, x[:1, :1]:
            assert_same(fused(eo.asarray(each)), np.tile(each, [3, 2]))
    eo.clear_cache()


@pytest.mark.parametrize(
    "call",
    [
        lambda x: eo.repeat(x, 2**62),
        lambda x: eo.repeat(x, 2**40),
        lambda x: eo.repeat(x, [2**62] * 4),
        lambda x: eo.repeat(x, np.uint64(2**63)),
        lambda x: eo.repeat(x, np.uint64([2**63] * 4)),
        lambda x: eo.tile(x, 2**62),
        lambda x: eo.tile(x, (2**32, 2**32)),
        lambda x: ops.Tile(x, [2**40]),
    ],
)
def test_huge_counts_are_out_of_memory(call, capfd, device):
    x = eo.ones(4, dtype=eo.float32)
    with pytest.raises(MemoryError):
        call(x)
    # A GPU's driver reports a failed allocation itself.
    assert str(device) != "cpu" or not capfd.readouterr().err


def test_huge_counts_of_nothing():
    x = np.ones((4, 0), np.float32)
    assert eo.repeat(x, 2**40, axis=0).shape == (2**42, 0)
    assert eo.repeat(x, 2**62, axis=1).shape == (4, 0)
    assert eo.tile(x, (2**40, 1)).shape == (2**42, 0)


@pytest.mark.parametrize(
    "call",
    [
        lambda: ops.Concat(np.ones((2, 0)), np.ones((2, 2)), axis=0),
        lambda: ops.Concat(np.ones((2, 2)), np.ones((0, 3)), axis=-2),
        lambda: ops.Flatten(np.float32([1]), axis=2**32),
        lambda: ops.Unsqueeze(np.float32([1]), [2**32]),
    ],
)
def test_invalid_calls_are_errors(call):
    with pytest.raises(eo.Error):
        call()


def backwards(start, end):
    return Case([np.arange(5, dtype=np.float32), [start], [end], [0], [-1]], formula=slice_formula)


FAULTS = [
    fault(
        shapes._wrap_many_times,
        "Pad",
        Case([np.float32([[1.5, 2.5]]), [3, 0, 0, 0]], {"mode": "wrap"}, formula=pad_formula),
    ),
    fault(
        shapes._wrap_nothing,
        "Pad",
        Case([np.ones((2, 0), np.float32), [1, 0, 1, 0]], {"mode": "wrap"}, formula=pad_formula),
    ),
    fault(shapes._slice_backwards_to_a_far_end, "Slice", backwards(1, 2**31 - 1)),
    fault(shapes._slice_backwards_from_within, "Slice", backwards(3, 0), on="webgpu"),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_of_stock_ort_is_corrected(row):
    assert_corrects(*row)


@witness(shapes._join_only_what_fits, on="cuda")
def test_an_empty_part_that_does_not_fit_leaves_the_gpu_usable():
    join = eo.fuse(lambda x: ops.Concat(x[None], x[x > 5][None], axis=0))
    assert join(eo.full(2, 6.0)).shape == (2, 2)
    with pytest.raises(ValueError, match="Concat"):
        join(eo.ones(3))
    assert join(eo.full(1, 6.0)).tolist() == [[6], [6]]
    code = """
        from tests.helpers import model_from
        text = "m (float[A, B] x, float[C, D] z) => (float[E, F] y) {y = Concat<axis = 0>(x, z)}"
        eo.load(model_from(text), "cuda")(np.ones((1, 3), "f"), np.ones((1, 0), "f"))
    """
    assert "illegal memory access" in run_python(code).stderr
