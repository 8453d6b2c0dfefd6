"""What the manual says of the libraries that take our results."""

import io

import cv2
import matplotlib.figure
import numpy
import pandas as pd
import pytest
import soundfile
from PIL import Image

import eagerops as eo
import eagerops.numpy as np

pytestmark = pytest.mark.cpu_only

PIXELS = numpy.random.default_rng(0).integers(256, size=(4, 6, 3), dtype=numpy.uint8)


@pytest.mark.parametrize("key", [..., np.s_[::-1, ::2], np.s_[..., 0]])
def test_pil(key):
    image = Image.fromarray(np.asarray(PIXELS)[key])
    assert numpy.array_equal(image, PIXELS[key])
    assert np.array(image).tolist() == PIXELS[key].tolist()


def test_pil_is_told_why_it_cannot_read_a_traced_tensor():
    with pytest.raises(AttributeError, match="such as PIL, while its function is traced"):
        eo.export(lambda x: np.asarray(Image.fromarray(x)), PIXELS)


def test_matplotlib():
    def drawn(xp):
        figure, x = matplotlib.figure.Figure((2, 2)), xp.arange(6) / 2
        axes = figure.subplots()
        axes.imshow(xp.asarray(PIXELS))
        axes.plot(x, x * x)
        axes.scatter(x, x, c=x)
        axes.hist(x)
        axes.axhline(x.mean())
        figure.savefig(file := io.BytesIO(), format="raw")
        return file.getvalue()

    assert drawn(np) == drawn(numpy)


def test_pandas():
    table = PIXELS[0] / 2
    x = np.asarray(table)
    pd.testing.assert_frame_equal(pd.DataFrame(x), pd.DataFrame(table))
    frame = pd.DataFrame({"a": x[:, 0]})
    frame["b"] = np.sqrt(frame["a"])
    assert frame["b"].tolist() == numpy.sqrt(table[:, 0]).tolist()
    assert pd.Series(x[0]).tolist() == table[0].tolist()


def test_opencv_takes_only_real_arrays():
    x = np.asarray(PIXELS)[..., ::-1]
    with pytest.raises(cv2.error):
        cv2.resize(x, (3, 2))
    assert numpy.array_equal(cv2.resize(x.numpy(), (3, 2)), cv2.resize(PIXELS, (3, 2))[..., ::-1])


def test_soundfile(tmp_path):
    wave = np.sin(np.arange(200).reshape(-1, 2))[::2]
    soundfile.write(tmp_path / "a.wav", wave, 8000, "DOUBLE")
    assert soundfile.read(tmp_path / "a.wav")[0].tolist() == wave.tolist()
