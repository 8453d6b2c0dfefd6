import inspect

import numpy as np
import onnx
import pytest

import eagerops as eo
from eagerops._array.numpy_api import fft as numpy_fft
from tests.helpers import assert_like_numpy, assert_same, model_from
from tests.trace.ways import assert_all_ways_agree, stock

ALONG_ONE = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
ALONG_SEVERAL = ["fftn", "ifftn", "rfftn", "irfftn"]


def signal(name, *shape, dtype=np.float32):
    real, imag = np.random.default_rng(sum(shape)).standard_normal((2, *shape)).astype(dtype)
    return real if name.startswith(("rfft", "ihfft")) else real + 1j * imag


def assert_accurate(name, x, *arguments, ours=eo.fft, ulps=8):
    """A transform's error is relative to its largest term."""
    expected = getattr(np.fft, name)(x, *arguments)
    bound = ulps * np.finfo(expected.dtype).eps * abs(expected).max(initial=0)
    assert_same(getattr(ours, name)(eo.asarray(x), *arguments), expected, atol=float(bound))


@pytest.mark.parametrize("name", ALONG_ONE)
def test_lengths_axes_and_norms(name):
    x = signal(name, 5, 6, 7)
    for n, axis in (None, -1), (None, 1), (1, 0), (2, 2), (4, 1), (9, 0), (16, 1), (97, 2):
        for norm in None, "ortho", "forward":
            assert_accurate(name, x, n, axis, norm)


@pytest.mark.cpu_only
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", ["fft", "rfft", "irfft"])
def test_accuracy_holds_at_any_length(name, dtype):
    for n in 64, 65, 251, 257, 400, 512, 2 * 263, 37 * 41, 5000, 10007, 2**15:
        assert_accurate(name, signal(name, 2, n, dtype=dtype), n)


@pytest.mark.cpu_only
@pytest.mark.parametrize("name", ALONG_ONE)
def test_short_rows_by_tables(name):
    # Odd and even heights and widths, and the longest.
    for n in *range(2, 37), 15 * 17, 6 * 31, 1024, 4095, 4096:
        assert_accurate(name, signal(name, 2, 3, n), n, -1, "ortho")
    for length in 1, 150, 700:
        assert_accurate(name, signal(name, length, dtype=np.float64), 400)


@pytest.mark.cpu_only
def test_a_branch_that_is_not_taken_makes_no_tables():
    def spectrum(x):
        fits = eo.asarray(x.shape[0] % 4 == 0)
        return eo.cond(fits, lambda x: abs(eo.fft.rfft(x.reshape(4, -1))).sum(), eo.sum, x)

    fused = eo.fuse(spectrum)
    assert [float(fused(eo.ones(n))) for n in (5, 8, 12)] == [5, 8, 12]


@pytest.mark.cpu_only
def test_the_kernel_of_stock_ort_is_still_inaccurate():
    z = signal("fft", 1, 5000)
    model = model_from("g (float[1, 5000, 2] x) => (float[1, 5000, 2] y) { y = DFT(x) }")
    (pairs,), expected = stock(model, z), np.fft.fft(z)
    assert abs(pairs.view(z.dtype)[..., 0] - expected).max() > 1e-4 * abs(expected).max()


@pytest.mark.parametrize("name", ALONG_SEVERAL)
def test_several_axes(name):
    x = signal(name, 4, 5, 6)
    for s, axes in (None, None), (None, (2, 0)), ((3, 8), (0, 1)), ((-1, 7), (2, 1)):
        assert_accurate(name, x, s, axes, "ortho")
    assert_accurate(name, x, None, (1, 1))
    assert_accurate(name.replace("n", "2"), x, ours=numpy_fft)


@pytest.mark.parametrize("dtype", [bool, np.int16, np.float16, np.float64])
@pytest.mark.parametrize("name", ["fft", "irfft"])
def test_dtypes(name, dtype):
    assert_accurate(name, np.array([3, 0, 1, 2, 7], dtype))


@pytest.mark.cpu_only
def test_what_is_exact_in_numpy_is_exact():
    assert eo.fft.fft([1, 2, 3, 4]).tolist() == [10, -2 + 2j, -2, -2 - 2j]
    ends = eo.fft.rfft(signal("rfft", 9, 2 * 263)).numpy()[:, [0, -1]]
    assert set(np.angle(ends).flat) == {0, np.float32(np.pi)}


def test_empty_input_and_nan():
    assert_accurate("rfft", np.ones((0, 400), np.float32))
    assert_accurate("fft", np.ones((2, 0), np.complex64), 3)
    x = signal("rfft", 3, 100)
    x[1, 7] = np.nan
    assert np.isnan(eo.fft.rfft(x).numpy()).sum(1).tolist() == [0, 51, 0]
    assert_accurate("irfft", np.complex64([complex(1, np.nan), 2j, complex(3, np.inf)]))


@pytest.mark.parametrize(
    "call",
    [
        lambda xp, x: xp.fft.fft(x, 0),
        lambda xp, x: xp.fft.fft(x[:0], axis=0),
        lambda xp, x: xp.fft.fft(x, 2.5),
        lambda xp, x: xp.fft.fft(x, axis=2),
        lambda xp, x: xp.fft.fft(x[0, 0]),
        lambda xp, x: xp.fft.ifft(x, norm="unit"),
        lambda xp, x: xp.fft.rfft(x * 1j),
        lambda xp, x: xp.fft.irfft(x[:, :1]),
        lambda xp, x: xp.fft.fftn(x, (2,), (0, 1)),
        lambda xp, x: xp.fft.rfftn(x, axes=()),
        lambda xp, x: xp.fft.fftn(x, axes=()),
        lambda xp, x: xp.fft.fftfreq(-1),
        lambda xp, x: [f(n, 0.1) for n in (1, 4, 5) for f in (xp.fft.fftfreq, xp.fft.rfftfreq)],
        lambda xp, x: [
            f(x, a) for a in (None, 0, [1]) for f in (xp.fft.fftshift, xp.fft.ifftshift)
        ],
    ],
)
def test_helpers_and_errors_like_numpy(call):
    assert_like_numpy(call, signal("rfft", 3, 4))


def test_numpys_signatures():
    def parameters(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    assert numpy_fft.__all__ == sorted(np.fft.__all__)
    for name in numpy_fft.__all__:
        assert parameters(getattr(numpy_fft, name)) == parameters(getattr(np.fft, name))
    out = eo.zeros(2, eo.complex64)
    assert numpy_fft.fft(eo.asarray([3, 1], eo.float32), out=out) is out
    assert out.tolist() == [4, 2]


@pytest.mark.cpu_only
def test_fused_and_exported_for_any_length():
    def filtered(xp, x):
        n = x.shape[-1]
        spectrum = xp.fft.rfft(x, norm="ortho") * (xp.fft.rfftfreq(n) < 0.2)
        return xp.fft.irfft(spectrum, n), xp.fft.fftshift(spectrum), xp.fft.fftfreq(n, 0.5)

    shapes = (2, 12), (3, 400), (1, 263), (0, 5), (1, 1)
    calls = [[signal("rfft", *shape, dtype=np.float64)] for shape in shapes]
    oracle = lambda x: filtered(np, x)  # noqa: E731
    assert_all_ways_agree(lambda x: filtered(eo, x), *calls, oracle=oracle, atol=1e-14)


@pytest.mark.cpu_only
def test_an_export_with_a_fixed_length_has_one_method_and_gives_pairs():
    model = eo.export(lambda x: eo.fft.rfft(x, 400), eo.ones((2, 9)))
    assert "If" not in {node.op_type for node in model.graph.node}
    assert model.graph.output[0].type.tensor_type.elem_type == onnx.TensorProto.DOUBLE
    assert stock(model, np.ones((3, 500)))[0].shape == (3, 201, 2)
