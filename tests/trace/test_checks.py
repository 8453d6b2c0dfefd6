"""A later call of a fused function gives what the eager function would, errors included."""

import numpy as np
import onnxruntime as ort
import pytest

import eagerops as eo
from eagerops import ops
from tests.helpers import assert_same, model_from, run_python
from tests.trace.ways import assert_all_ways_agree


def ones(*shape, dtype="f"):
    return np.ones(shape, dtype)


def filled(x, mask):
    x[mask] = 9
    return x


def added(x, y):
    x += y
    return x


@pytest.mark.parametrize(
    ("function", "good", "bad"),
    [
        (lambda x: eo.stack([x[x > 0], x[x > 5]]), [ones(2) * 6], [ones(3)]),
        (lambda x: ops.Concat(x[None], x[x > 5][None], axis=0), [ones(2) * 6], [ones(3)]),
        (lambda x, y: eo.concat([x, y]), [ones(2, 3)] * 2, [ones(2, 0), ones(2, 3)]),
        (lambda x: x[x > 0].max(), [ones(2)], [-ones(2)]),
        (lambda x: x[x > 0].argmin(), [ones(2)], [-ones(2)]),
        (lambda x, mask: x[mask], [ones(2), ones(2, dtype=bool)], [ones(4), ones(2, dtype=bool)]),
        (filled, [ones(2), ones(2, dtype=bool)], [ones(3), ones(1, dtype=bool)]),
        (added, [ones(3), ones(3)], [ones(1), ones(3)]),
        (lambda x, y: eo.tensordot(x, y, 2), [ones(2, 3)] * 2, [ones(2, 3), ones(3, 2)]),
        (eo.vecdot, [ones(2)] * 2, [ones(1), ones(2)]),
        (lambda x: eo.broadcast_to(x * 2, (1, 3)), [ones(1, 3)], [ones(2, 3)]),
        (lambda x, y: eo.einsum("ij,kj", x, y), [ones(2, 3)] * 2, [ones(2, 0), ones(2, 3)]),
        (lambda x: ops.Einsum(x, x[x > 1], equation="i,i"), [ones(2) * 2], [ones(2)]),
        (lambda x: eo.stft(x[x > 0], 8, center=False), [ones(16)], [np.float32([1, -1, 1])]),
    ],
)
def test_shapes_are_checked_in_every_call(function, good, bad):
    fused = eo.fuse(function)
    for _ in range(2):
        assert_same(fused(*map(eo.asarray, good)), function(*map(eo.asarray, good)).numpy())
    with pytest.raises(eo.Error) as eagerly:
        function(*map(eo.asarray, bad))
    with pytest.raises(type(eagerly.value)):
        fused(*map(eo.asarray, bad))


@pytest.mark.cpu_only
def test_an_empty_value_inside_a_graph_does_not_kill_the_process():
    child = run_python(
        """
        @eo.fuse
        def gram(x):
            return eo.einsum("bqd,bkd->bqk", x[x[:, 0, 0] > 0], x[x[:, 0, 0] > 0])

        unique = eo.fuse(lambda x: ops.Unique(x[:, x[0] > 0], axis=0))
        x = eo.ones((2, 3, 4), eo.float32)
        print(gram(x).shape, gram(-x).shape, unique(x[0]).shape)
        try:
            unique(-x[0])
        except ValueError:
            print("refused")
        """
    )
    assert (child.stdout, child.stderr) == ("(2, 3, 3) (0, 3, 3) (1, 4)\nrefused\n", "")


@pytest.mark.parametrize(
    "function", [lambda x: x.reshape(2, -1), lambda x: x + np.ones(4, "f"), lambda x: x[3]]
)
def test_a_trace_that_caught_an_error_serves_only_such_lengths(function):
    def glue(x):
        try:
            return function(x)
        except (ValueError, IndexError):
            return -x

    fused = eo.fuse(glue)
    for x in ones(3), ones(4):
        assert_same(fused(x), glue(x))
    with pytest.warns(eo.ExportWarning):
        eo.export(glue, ones(3))


def test_a_trace_on_an_empty_batch_is_not_kept_for_others():
    fused, x = eo.fuse(lambda x: eo.resize(x, (3,))), np.float32([[0, 1]])
    assert fused(x[:0]).shape == (0, 3)
    assert_same(fused(x), np.float32([[0, 0.5, 1]]), atol=1e-6)


def test_a_models_integers_must_fit_in_every_call():
    model = eo.load(model_from("g (int32[N] x) => (int32[N] y) {y = Neg(x)}"))
    fused = eo.fuse(lambda x: model(x)[0])
    assert fused(np.int64([5])).tolist() == [-5]
    with pytest.raises(eo.Error, match="does not fit in int32"):
        fused(np.int64([2**32 + 5]))


@pytest.mark.cpu_only
@pytest.mark.parametrize(
    "function",
    [
        lambda xp, x: (x / 16384 * 255).astype(np.uint8),
        lambda xp, x: xp.floor(x * 10),
        lambda xp, x: xp.isinf(x * x),
        lambda xp, x: (x + 1).reshape(-1) - x,
    ],
)
def test_float16_is_rounded_after_each_op(function):
    x = np.float16([0.1, 0.2, 300, 3277, 4096])
    with np.errstate(over="ignore"):
        expected = function(np, x)
    fused = eo.fuse(lambda x: function(eo, x))
    assert_same([fused(x), fused(x)], [expected, expected])
    session = ort.InferenceSession(
        eo.export(fused, x).SerializeToString(), providers=["CPUExecutionProvider"]
    )
    np.testing.assert_array_equal(session.run(None, {"x": x})[0], expected)


@pytest.mark.parametrize("dtype", [eo.float16, eo.bfloat16])
@pytest.mark.parametrize(
    "compare",
    [
        *(eo.equal, eo.not_equal, eo.less_equal, eo.greater, eo.isin),
        lambda y, x: eo.where(x > 0, y, x) > x,
        lambda y, x: eo.pad(y, 1) > x,
        lambda y, x: eo.tile(y, 2) > x,
        lambda y, x: eo.tril(y[None]) > x,
        lambda y, x: ops.NonZero((y - x + 1e-4) * 1e-4).size,
        lambda y, x: ops.OneHot([0], 2, eo.concat([y, y])) > x,
        lambda y, x: ops.DepthToSpace(eo.broadcast_to(y, (1, 4, 1, 1)), blocksize=2) > x,
        lambda y, x: ops.SpaceToDepth(eo.broadcast_to(y, (1, 1, 2, 2)), blocksize=2) > x,
        lambda y, x: eo.flip(eo.roll(y[[0, 0]], 1)).reshape(2, 1).T.take([0]) > x,
        lambda y, x: eo.searchsorted(x, y),
        lambda y, x: eo.concat([x, y]).argmax(),
        lambda y, x: eo.concat([y, x]).argsort(),
        lambda y, x: eo.unique(eo.concat([x, y])).size,
        lambda y, x: eo.cond((y > x).any(), lambda: 1, lambda: 0),
        lambda y, x: eo.fori_loop(0, 2, lambda i, z: z + 0.5, y) == x,
    ],
)
def test_a_half_precision_sum_is_rounded_before_it_is_compared(compare, dtype):
    def glue(x, y):
        x, y = x.astype(dtype), y.astype(dtype)
        return compare(x + y, x)

    x = eo.asarray([2048], dtype)
    expected = eo.asarray(compare(x, x)).numpy()
    assert_all_ways_agree(glue, [[2048.0], [0.5]], oracle=lambda x, y: expected)


@pytest.mark.cpu_only
@pytest.mark.parametrize("middle", [eo.bool, eo.int8, eo.float16, eo.bfloat16, eo.float32])
@pytest.mark.parametrize("last", [eo.bool, eo.uint8, eo.int32, eo.float16, eo.float64])
def test_each_of_two_casts_rounds(middle, last):
    x = np.array([0, 1e-50, 0.4, 50.999, 50.99999999])
    fused, expected = (
        eo.fuse(lambda x: x.astype(middle).astype(last)),
        x.astype(middle).astype(last),
    )
    assert_same([fused(x), fused(x)], [expected, expected])


def test_changes_that_the_caller_would_not_see_are_refused():
    def extend(cache, x):
        cache["keys"] = eo.concat([cache["keys"], x])
        return x

    x = eo.ones(1)
    with pytest.raises(eo.TraceError, match="return the new values"):
        eo.fuse(extend)({"keys": x}, eo.ones(1))
    with pytest.raises(eo.TraceError, match="given twice"):
        eo.fuse(added)(x, x)
    assert x.tolist() == [1]


def test_a_shape_that_c_code_reads_is_pinned():
    fused = eo.fuse(lambda x: x.sum() * 0 + int("%d%d" % x.shape))  # noqa: UP031
    assert [fused(ones(length, 2)).item() for length in (3, 1)] == [32, 12]


def test_a_numpy_function_that_we_lack_is_named():
    with pytest.raises(eo.TraceError, match="no roots"):
        eo.fuse(np.roots)(eo.ones(3))


@pytest.mark.cpu_only
def test_exports_that_would_be_wrong_are_refused(tmp_path):
    model = eo.load(
        model_from(
            """g (float[1, 4, 2] x) => (float[1, 4, 2] y) <float[2] s = {1, 2}, float[2] b = {0, 1}>
            {y = GroupNormalization<num_groups = 2>(x, s, b)}""",
            opset=18,
        )
    )
    x = np.arange(8, dtype="f").reshape(1, 4, 2)
    exported = eo.load(eo.export(lambda x: model(x)[0], x))
    assert_same(exported(x)[0], model(x)[0].numpy(), atol=1e-6)
    with pytest.raises(eo.UnsupportedError, match="below 21; leave out opset="):
        eo.export(lambda x: model(x)[0], x, opset=21)
    with pytest.raises(eo.Error, match="gives 1"):
        eo.export(lambda x: (x, len(x)), x)
    with pytest.raises(eo.Error, match="is a folder"):
        eo.export(lambda x: x, x, path=tmp_path)
