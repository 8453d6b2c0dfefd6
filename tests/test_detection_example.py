"""examples/detect.py, against the same steps in PIL, NumPy and a stock session."""

import json
import re

import numpy as np
import onnxruntime
import pytest
import scipy.special
import skimage.data
from PIL import Image, ImageColor, ImageOps

import eagerops as eo
from tests.pretrained import exported
from tests.test_examples import example, run  # noqa: F401 - a fixture

pytestmark = pytest.mark.cpu_only


def letterbox_in_pil(image):
    scaled = ImageOps.contain(Image.fromarray(image), (640, 640), Image.Resampling.BILINEAR)
    padded = Image.new("RGB", [-(-length // 32) * 32 for length in scaled.size], (114,) * 3)
    corner = [(outer - inner) // 2 for outer, inner in zip(padded.size, scaled.size, strict=True)]
    padded.paste(scaled, tuple(corner))
    return np.asarray(padded), 640 / max(image.shape), corner


def overlap(a, b):
    shared = np.prod((np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).clip(0))
    return shared / (np.prod(a[2:] - a[:2]) + np.prod(b[2:] - b[:2]) - shared)


def detect_in_numpy(module, session, image):
    """The boxes that suppression keeps, best first, with their labels."""
    padded, scale, corner = letterbox_in_pil(image)
    pixels = (np.float32(padded / 255) - module.MEAN.numpy()) / module.STD.numpy()
    logits, boxes = (x[0] for x in session.run(None, {"pixel_values": [pixels.transpose(2, 0, 1)]}))
    scores = scipy.special.softmax(logits, axis=1)[:, :-1]
    kept = []
    for row in np.argsort(-scores.max(1)):
        centre, size = boxes[row].reshape(2, 2) * padded.shape[1::-1]
        box = (np.array([centre - size / 2, centre + size / 2]) - corner) / scale
        box = box.clip(0, image.shape[1::-1]).ravel()
        if scores[row].max() > 0.7 and all(overlap(box, other) <= 0.5 for other, _ in kept):
            kept.append((box, scores[row].argmax()))
    return kept


def test_one_exported_letterbox_serves_both_orientations(example):  # noqa: F811
    photo = skimage.data.coffee()
    model = eo.load(eo.export(example("detect").letterbox, photo))
    for image in (photo, photo[:, :150], np.tile(photo, (2, 2, 1))):
        padded, scale, corner = (x.numpy() for x in model(image).values())
        expected = letterbox_in_pil(image)
        # PIL rounds to bytes after each axis.
        np.testing.assert_allclose(padded.astype(int), expected[0], atol=1)
        assert (scale, corner.tolist()) == expected[1:]


def test_the_worse_of_two_overlapping_boxes_is_dropped(example):  # noqa: F811
    def model(pixel_values):
        logits = [[4, 0, 0], [0, 9, 0], [6, 0, 0], [0, 0, 9]]
        boxes = [[0.25, 0.5, 0.2, 0.5], [0.27, 0.5, 0.2, 0.5], [0.9, 0.5, 0.4, 0.25], [0.5] * 4]
        return {
            name: eo.asarray([rows], dtype=eo.float32)
            for name, rows in [("logits", logits), ("pred_boxes", boxes)]
        }

    found = example("detect").detect(model, eo.zeros((50, 320, 3), eo.uint8), 0.7)
    assert found["labels"].tolist() == [1, 0]
    expected = [[54.4, 9, 118.4, 41], [224, 17, 320, 33]]
    np.testing.assert_allclose(found["boxes"].numpy(), expected, atol=1e-4)


@pytest.mark.models
def test_the_picture_has_a_box_around_each_object(example, tmp_path):  # noqa: F811
    module, folder = example("detect"), exported("detr-resnet-50")
    session = onnxruntime.InferenceSession(
        folder / "model.onnx", providers=["CPUExecutionProvider"]
    )
    expected = detect_in_numpy(module, session, skimage.data.coffee())
    names = json.loads((folder / "config.json").read_bytes())["id2label"]
    assert {names[str(label)] for _, label in expected} == {"cup", "spoon", "dining table"}

    path = tmp_path / "my coffee.png"
    lines = re.findall(r"(.+) \d\.\d\d (\[.*\])", run("detect", "--output", path))
    found = {name: json.loads(box) for name, box in lines}
    assert len(lines) == len(expected)
    for box, label in expected:
        np.testing.assert_allclose(found[names[str(label)]], box, atol=2)

    picture = Image.open(path)
    assert picture.size == (600, 400)
    for (left, top, _, bottom), colour in zip(found.values(), module.COLOURS, strict=False):
        assert picture.getpixel((left, (top + bottom) // 2)) == ImageColor.getrgb(colour)
