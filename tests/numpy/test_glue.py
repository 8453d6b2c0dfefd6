"""The functions in `glue` were written for NumPy, and run here with only `np` changed."""

import functools
import importlib
import warnings

import numpy
import pytest
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument

import eagerops as eo
import eagerops.numpy
from tests.trace.ways import counting, run, stock_session

# Most of this code computes in float64 and int64, which some devices leave to the CPU.
pytestmark = pytest.mark.cpu_only

# Whether it writes through a view, so that its result is not NumPy's.
RIGHT, LOSES_A_WRITE = "right", "loses a write"
# Whether one trace serves all lengths, or Python pins a length, or Python needs a tensor's value.
GENERAL, PINNED, UNTRACEABLE = "general", "pinned", "untraceable"
# Python acts on a length that depends on values, so other values of the same shape need a new trace.
PINNED_BY_VALUES = "pinned by values"

CLASSES = {
    "corpus.letterbox": (RIGHT, PINNED),
    "corpus.imagenet_normalise": (RIGHT, GENERAL),
    "corpus.xywh2xyxy": (RIGHT, GENERAL),
    "corpus.nms_loop": (RIGHT, PINNED_BY_VALUES),
    "corpus.yolo_decode": (RIGHT, GENERAL),
    "corpus.scale_detections": (LOSES_A_WRITE, GENERAL),
    "corpus.pad_batch": (LOSES_A_WRITE, PINNED),
    "corpus.perspective_warp": (RIGHT, PINNED),
    "corpus.umeyama": (RIGHT, UNTRACEABLE),
    "corpus.log_mel": (RIGHT, PINNED),
    "corpus.overlap_add": (RIGHT, PINNED),
    "corpus.sam_postprocess": (RIGHT, GENERAL),
    "corpus.resample_linear": (RIGHT, PINNED),
    "corpus.class_areas": (RIGHT, PINNED),
    "corpus.depth_to_u8": (RIGHT, GENERAL),
    "corpus.nucleus": (RIGHT, GENERAL),
    "corpus.mean_pool": (RIGHT, GENERAL),
    "corpus.vote_labels": (RIGHT, UNTRACEABLE),
    "vision.retinaface_decode": (RIGHT, GENERAL),
    "vision.mask_miou": (RIGHT, GENERAL),
    "vision.mask_to_rle": (RIGHT, GENERAL),
    "vision.heatmap_keypoints": (RIGHT, GENERAL),
    "vision.order_quad": (RIGHT, UNTRACEABLE),
    "vision.kalman_step": (RIGHT, GENERAL),
    "vision.greedy_match": (RIGHT, UNTRACEABLE),
    "vision.overlay_masks": (LOSES_A_WRITE, PINNED),
    "audio.pcm_to_mono": (RIGHT, GENERAL),
    "audio.frame_features": (RIGHT, GENERAL),
    "audio.energy_vad": (RIGHT, PINNED),
    "audio.mfcc": (RIGHT, PINNED),
    "audio.ctc_greedy": (RIGHT, PINNED),
    "audio.istft": (RIGHT, PINNED),
    "audio.gcc_phat": (RIGHT, GENERAL),
    "audio.crossfade": (LOSES_A_WRITE, PINNED),
    "text.best_spans": (RIGHT, GENERAL),
    "text.bio_entities": (RIGHT, UNTRACEABLE),
    "text.viterbi": (RIGHT, PINNED),
    "text.rerank_ndcg": (RIGHT, GENERAL),
    "text.sample_next": (RIGHT, GENERAL),
    "text.left_pad_inputs": (RIGHT, GENERAL),
    "text.tfidf": (RIGHT, PINNED),
    "tables.impute_and_scale": (RIGHT, GENERAL),
    "tables.target_encode": (RIGHT, GENERAL),
    "tables.bin_and_drift": (RIGHT, GENERAL),
    "tables.rolling_features": (RIGHT, GENERAL),
    "tables.ewma_detrend": (RIGHT, PINNED),
    "tables.pca_whiten": (RIGHT, GENERAL),
    "tables.winsorise_columns": (LOSES_A_WRITE, PINNED),
}
# It truncates floats that come from a sum, whose last bits may differ from NumPy's.
MAY_BE_OFF_BY_ONE = "pcm_to_mono"
MODULES = {
    name: importlib.import_module(f"tests.numpy.glue.{name}")
    for name in ["corpus", "vision", "audio", "text", "tables"]
}
# The seed and the `k` of `examples`.
FIRST, OTHER_VALUES, OTHER_LENGTHS = (0, 0), (1, 0), (2, 3)
# The calls that a trace of the first must serve. It must refuse any other that it would get wrong.
SERVED = {
    GENERAL: [FIRST, OTHER_VALUES, OTHER_LENGTHS],
    PINNED: [FIRST, OTHER_VALUES],
    PINNED_BY_VALUES: [FIRST],
}


@functools.cache
def examples(module, call):
    return MODULES[module].examples(*call)


class Glue:
    def __init__(self, place):
        self.module, self.name = place.split(".")
        self.function = getattr(MODULES[self.module], self.name)
        self.loses_a_write = CLASSES[place][0] == LOSES_A_WRITE

    def arrays(self, call):
        return [x.copy() for x in examples(self.module, call)[self.name]]

    def tensors(self, call):
        return [*map(eo.asarray, self.arrays(call))]

    def ours(self, *arguments):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(MODULES[self.module], "np", eagerops.numpy)
            return self.function(*arguments)

    def expected(self, call):
        """One that loses a write is to do so alike in all ways."""
        if not self.loses_a_write:
            return self.function(*self.arrays(call))
        with pytest.warns(eo.LostWriteWarning):
            return self.ours(*self.tensors(call))

    def assert_right(self, result, call):
        """Rounding errors go by the largest float and the narrowest, of arguments and result."""
        for ours, theirs in zip(leaves(result), leaves(self.expected(call)), strict=True):
            assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
            atol = int(self.name == MAY_BE_OFF_BY_ONE)
            if theirs.dtype.kind == "f":
                floats = [x for x in [theirs, *self.arrays(call)] if x.dtype.kind == "f"]
                eps = max(float(numpy.finfo(x.dtype).eps) for x in floats)
                atol = 16 * eps * max(float(abs(x[numpy.isfinite(x)]).max()) for x in floats)
            numpy.testing.assert_allclose(ours, theirs, rtol=0, atol=atol)


def leaves(result):
    results = result if isinstance(result, tuple | list) else [result]
    return [y.numpy() if isinstance(y, eo.Tensor) else numpy.asarray(y) for y in results]


def caught_by(function, *arguments):
    with warnings.catch_warnings(record=True, action="always") as caught:
        result = function(*arguments)
    return result, {each.category for each in caught}


def of_class(*kinds):
    return [place for place, classes in CLASSES.items() if set(kinds) & set(classes)]


def test_every_function_has_a_class():
    assert [*CLASSES] == [
        f"{module}.{name}" for module in MODULES for name in examples(module, FIRST)
    ]


@pytest.mark.parametrize("given", ["tensors", "arrays"])
@pytest.mark.parametrize("place", of_class(RIGHT))
def test_right(place, given):
    glue = Glue(place)
    result, categories = caught_by(glue.ours, *getattr(glue, given)(FIRST))
    assert not categories
    glue.assert_right(result, FIRST)


@pytest.mark.parametrize("place", of_class(LOSES_A_WRITE))
def test_a_lost_write_warns(place):
    glue = Glue(place)
    with pytest.warns(eo.LostWriteWarning, match=f"{glue.module}.py"):
        result = glue.ours(*glue.tensors(FIRST))
    assert not numpy.allclose(result.numpy(), glue.function(*glue.arrays(FIRST)))


@pytest.mark.parametrize("place", of_class(LOSES_A_WRITE))
def test_a_write_through_a_real_array_is_made_or_warns(place):
    glue = Glue(place)
    result, categories = caught_by(glue.ours, *glue.arrays(FIRST))
    is_right = numpy.allclose(*leaves(result), glue.function(*glue.arrays(FIRST)), atol=1e-6)
    assert categories == (set() if is_right else {eo.LostWriteWarning})


@pytest.mark.parametrize("place", of_class(GENERAL, PINNED, PINNED_BY_VALUES))
def test_fused(place):
    glue, kind = Glue(place), CLASSES[place][1]
    fused, traces = counting(glue.ours)
    for call in [FIRST, FIRST, OTHER_VALUES, OTHER_LENGTHS]:
        before = len(traces)
        result, categories = caught_by(fused, *glue.tensors(call))
        is_traced = len(traces) > before
        assert categories == ({eo.LostWriteWarning} if glue.loses_a_write and is_traced else set())
        assert not (before and is_traced and call in SERVED[kind])
        glue.assert_right(result, call)


@pytest.mark.parametrize("place", of_class(GENERAL, PINNED, PINNED_BY_VALUES))
def test_exported(place):
    glue, kind = Glue(place), CLASSES[place][1]
    model, categories = caught_by(eo.export, glue.ours, *glue.tensors(FIRST))
    wanted = {eo.ExportWarning: kind != GENERAL, eo.LostWriteWarning: glue.loses_a_write}
    assert categories == {category for category in wanted if wanted[category]}
    session = stock_session(model)
    for call in SERVED[GENERAL]:
        try:
            result = run(session, *glue.arrays(call))
        except (Fail, InvalidArgument):
            assert call not in SERVED[kind]
        else:
            glue.assert_right(result, call)


@pytest.mark.parametrize("place", of_class(UNTRACEABLE))
def test_python_on_a_value_cannot_be_traced(place):
    glue = Glue(place)
    with pytest.raises(eo.TraceError):
        eo.fuse(glue.ours)(*glue.tensors(FIRST))
    with pytest.raises(eo.TraceError):
        eo.export(glue.ours, *glue.tensors(FIRST))
