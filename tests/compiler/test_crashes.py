"""Calls that kill the process under stock ORT."""

import pytest

from tests.helpers import run_python

pytestmark = pytest.mark.cpu_only


def test_known_crashes_give_a_result_or_an_error():
    child = run_python(
        """
        for dtype in np.int32, np.int64:
            lowest, minus_one = np.array([np.iinfo(dtype).min], dtype), np.array([-1], dtype)
            assert ops.Div(lowest, minus_one).tolist() == lowest.tolist()
            assert [ops.Mod(lowest, minus_one, fmod=fmod).item() for fmod in (0, 1)] == [0, 0]
        ones = lambda *shape: np.ones(shape, np.float32)
        calls = [
            lambda: ops.Div([1], [0]),
            lambda: ops.Mod([1], [0]),
            lambda: ops.GRU(ones(0, 1, 2), ones(1, 9, 2), ones(1, 9, 3), hidden_size=3),
            lambda: ops.GRU(ones(1, 0, 2), ones(1, 9, 2), ones(1, 9, 3), hidden_size=3),
            lambda: ops.LSTM(ones(1, 0, 2), ones(1, 12, 2), ones(1, 12, 3), hidden_size=3),
            lambda: ops.STFT(ones(1, 16, 1), 2, ones()),
            lambda: ops.STFT(ones(1, 16, 1), 2, ones(0)),
            lambda: ops.STFT(ones(16), 2, ones(4)),
            lambda: ops.Split(ones(6), num_outputs=2, outputs=3),
            lambda: ops.Attention(ones(2), ones(2), ones(2)),
            lambda: ops.Attention(ones(1, 2, 2, 2), ones(1, 0, 2, 2), ones(1, 0, 2, 2)),
            lambda: ops.DFT(ones()),
            lambda: ops.DFT(ones(1, 0, 1)),
            lambda: ops.DFT(ones(1, 1, 2), inverse=1, onesided=1),
            lambda: ops.Pad(ones(1, 2), [0, 0, 0, 2**63 - 1]),
            lambda: ops.ConvTranspose(ones(1, 1, 0, 4, 5), ones(1, 2, 3, 3, 3)),
            lambda: ops.InstanceNormalization(*(ones(*s).astype("e") for s in [(1, 2, 0), [2], [2]])),
            lambda: ops.Unique(ones(3, 0), axis=0),
            lambda: ops.TfIdfVectorizer(
                [1, 2], mode="TF", min_gram_length=1, max_gram_length=1, max_skip_count=0,
                ngram_counts=[0], ngram_indexes=[0], pool_int64s=[1, 2],
            ),
            lambda: ops.ReverseSequence(ones(2), [1]),
            lambda: ops.RoiAlign(ones(2), ones(1, 4), [0]),
        ]
        for number, call in enumerate(calls):
            try:
                call()
            except eo.Error:
                continue
            print("no error from", number)
        """
    )
    assert (child.returncode, child.stdout, child.stderr) == (0, "", "")


def test_what_kills_the_oldest_runtime_is_right_or_refused_also_when_fused():
    child = run_python(
        """
        from eagerops._runtime.binding import RELEASE
        ones = lambda *shape: np.ones(shape, np.float32)
        conv = lambda x, w: ops.Conv(x, w, ones(1), pads=[1] * 4)
        quantize = lambda x, scale: ops.QuantizeLinear(x, scale, axis=0, block_size=2)
        for call, full, empty, expected in [
            (conv, [(1, 2, 3, 3), (1, 2, 2, 2)], [(1, 0, 3, 3), (1, 0, 2, 2)], ones(1, 1, 4, 4)),
            (quantize, [(4, 3), (2, 3)], [(4, 0), (2, 0)], ones(4, 0)),
            (quantize, [(4, 3), (2, 3)], [(0, 3), (0, 3)], ones(0, 3)),
        ]:
            for each in call, eo.fuse(call):
                each(*(ones(*shape) for shape in full))
                try:
                    assert np.array_equal(each(*(ones(*shape) for shape in empty)), expected)
                except eo.UnsupportedError:
                    assert RELEASE < (1, 32)
        """
    )
    assert (child.returncode, child.stdout, child.stderr) == (0, "", "")


def test_a_sample_of_the_crash_search():
    child = run_python(
        "import eagerops, runpy; runpy.run_module('tests.compiler.crash_search', run_name='__main__')",
        1500,
        0,
    )
    assert (child.stdout, child.stderr) == ("0 of 1500 distorted calls failed\n", "")
