import json
import math
import operator
import re
import warnings

import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from tests.helpers import assert_same, model_from
from tests.trace.ways import assert_all_ways_agree, counting, ramp, stock

CALLS = [[ramp(6, 4)], [ramp(9, 7)], [ramp(4, 10)]]


@pytest.mark.parametrize(
    "number",
    [
        lambda h, w: (h + w, h - w, 3 - h, h * w, -h, +w, abs(h - 7), ~h, h << 2, w >> 1, 1 << h),
        lambda h, w: (h / w, 320 / h, (h - 7) // 2, 20 // (h - 7), (h - 7) % 3, w % -3, h**2, 2**w),
        lambda h, w: (h**-1, h**0.5, h * 0.5 // 0.4, h / 3 % -0.7, *divmod(h, w), *divmod(-7, w)),
        lambda h, w: (round(h / 4), round(w / -4), round(h), math.floor(-h / 4), math.ceil(w / 3)),
        lambda h, w: (math.trunc(-h / 4), math.prod((h, w)), sum((h, w)), h & 3, h | w, h ^ 5),
        lambda h, w: (
            h > w,
            h == 6,
            h != w,
            operator.ge(5, h),
            (h < 7) & (w <= 4),
            (h > 5) + 1,
            h < 6.5,
        ),
    ],
)
def test_pythons_arithmetic(number):
    assert_all_ways_agree(
        lambda x: number(*x.shape), *CALLS, oracle=lambda x: number(*x.shape), ulps=1
    )


@pytest.mark.parametrize("dtype", [eo.bool, eo.uint8, eo.int32, eo.float16, eo.float32])
def test_a_length_is_as_weak_as_a_python_number(dtype):
    def glue(xp, x):
        h, y = x.shape[0], x.astype(dtype)
        compared = y < h * 100, xp.where(x > 3, y, h), xp.clip(y, 1, h * 100), xp.maximum(h, y)
        return y + h, h * y, y / (h * 100), y * (h / 2), xp.full_like(y, h), *compared

    assert_all_ways_agree(lambda x: glue(eo, x), *CALLS, oracle=lambda x: glue(np, x), ulps=2)


def test_a_length_that_does_not_fit_raises_as_a_python_number_does():
    fused = eo.fuse(lambda x: x + x.shape[0])
    assert fused(np.uint8([1])).tolist() == [2]
    with pytest.raises(OverflowError):
        fused(np.ones(300, np.uint8))


def assigned(xp, x, n):
    y = xp.zeros((n + 2, x.shape[1]), x.dtype)
    y[1 : n + 1] = x[:n]
    y[n + 1, 0] = n
    return y


# Of a namespace, a matrix, and a number from 2 to its least length.
SIZES = {
    "creation": lambda xp, x, n: (xp.zeros((n, 2)), xp.ones(n), xp.full((1, n), 7), xp.eye(n, n + 1, n - 3)),
    "ranges": lambda xp, x, n: (xp.arange(n), xp.arange(n, -n, -2), xp.arange(0, 9, n), xp.arange(n / 2, 9, 0.5)),
    "grids": lambda xp, x, n: (xp.linspace(0, n - 1, n * 2), xp.linspace(0, 1, n, False), xp.hanning(n)),
    "lists": lambda xp, x, n: (xp.asarray([n, 1, n * 2]), xp.asarray([[n, 0.5]], xp.float32), x[:, :2] * [n, 1]),
    "reshape": lambda xp, x, n: (x[:n].reshape(n, -1, 1), x.reshape(x.shape[::-1]), x.reshape(x.size)),
    "broadcast": lambda xp, x, n: (xp.broadcast_to(x[0], (n, x.shape[1])), xp.broadcast_to(1.5, (n,))),
    "slices": lambda xp, x, n: (x[:n], x[-n:, n:], x[::n], x[n::-1], x[n - 1], x[[0, n - 1], -n]),
    "table": lambda xp, x, n: (xp.arange(20)[:n], xp.arange(20)[n], xp.arange(12).reshape(n // n * 2, -1)),
    "assignment": assigned,
    "pad": lambda xp, x, n: (xp.pad(x, n), xp.pad(x, ((0, n), (1, 0)), "reflect"), xp.pad(x, 1, constant_values=n)),
    "repeats": lambda xp, x, n: (xp.tile(x, (n, 1)), xp.repeat(x, n, 1), xp.roll(x, n, 0), xp.roll(x, (n, 1), (0, 1))),
    "triangles": lambda xp, x, n: (xp.tril(x, n - 2), xp.triu(x, -n)),
    "splits": lambda xp, x, n: (*xp.split(x, [1, n]), *xp.array_split(x, 3, 1), *xp.split(xp.concat([x, x]), 2)),
    "steps of either sign": lambda xp, x, n: (x[:: 5 - 2 * n], x[-20 :: 5 - 2 * n], x[1 : 3 : 2 * n - 5]),
    "fills": lambda xp, x, n: (xp.pad(x, 1, constant_values=(1, n)), xp.nan_to_num(x - math.inf, neginf=n)),
    "shapes": lambda xp, x, n: xp.ones(xp.broadcast_shapes((n, 1, 1), x.shape, (1,))),
    "moments": lambda xp, x, n: x.var(0, ddof=n - 1),
}  # fmt: skip


@pytest.mark.parametrize("name", SIZES)
def test_a_length_serves_as_a_size(name):
    def glue(xp, x):
        return SIZES[name](xp, x, x.shape[0] // 2)

    assert_all_ways_agree(
        lambda x: glue(eo, x), *CALLS, oracle=lambda x: glue(np, x), ulps=8, atol=1e-15
    )


@pytest.mark.parametrize("name", sorted(SIZES.keys() - {"lists"}))
def test_a_scalar_tensor_serves_as_a_size(name):
    calls = [[x, np.int64(n)] for (x,), n in zip(CALLS, (2, 3, 4), strict=True)]
    assert_all_ways_agree(
        lambda x, n: SIZES[name](eo, x, n),
        *calls,
        oracle=lambda x, n: SIZES[name](np, x, int(n)),
        ulps=8,
        atol=1e-15,
    )


@pytest.mark.parametrize("as_tensor", [False, True])
def test_sizes_beyond_numpy(as_tensor):
    model = eo.load(model_from("m (int32[2] x) => (int32[2] y) {y = Neg(x)}"))

    def glue(x):
        n = eo.asarray(x.shape[0] // 2) if as_tensor else x.shape[0] // 2
        labels, scores = x.astype(eo.int32), x[:, 0]
        layers = eo.one_hot(labels, n), eo.resize(x, (n, n * 2)), eo.resize(x, (n,), "nearest")
        boxes = eo.nms(x[:, :4], scores, max_boxes=n), eo.stft(x, 4, n, center=False)
        raw = ops.TopK(x, [n]), ops.Reshape(x[:n], [-1, n]), ops.Mul(labels, x.shape[1])
        return eo.topk(x, n), layers, boxes, raw, model([n, x.shape[1]])[0]

    assert_all_ways_agree(glue, *CALLS, atol=1e-4)


def test_empty_input_needs_no_trace_of_its_own():
    def glue(x):
        y, rows = x.copy(), x.shape[0]
        y[y > 2] = 0
        return y, eo.resize(x, (3,)), eo.pad(x, ((rows, 0), (1, 1)), "wrap"), eo.topk(x, 0)

    assert_all_ways_agree(glue, [ramp(2, 4)], [ramp(0, 5)], atol=1e-5)
    assert_all_ways_agree(glue, [ramp(0, 5)], [ramp(2, 4)], atol=1e-5)


def test_a_size_that_comes_out_of_a_loop_has_a_known_rank():
    def glue(x):
        n = eo.fori_loop(0, x.shape[0], lambda i, total: total + i, 1)
        return eo.cond(x.sum() > 0, lambda: eo.resize(x, (n, 2 ** x.shape[1])), lambda: x)

    assert_all_ways_agree(glue, *CALLS[:2], atol=1e-4)


def test_a_comparison_guards_its_outcome_and_not_the_length():
    def crop(x):
        return x[: min(x.shape[0], 5)] * (2 if x.shape[0] % 2 else 3)

    fused, traces = counting(crop)
    for length in [*range(12)] * 2:
        assert_same(fused(ramp(length)), crop(ramp(length).numpy()))
    assert len(traces) == 4
    with pytest.warns(eo.ExportWarning, match=r"test_lengths\.py:\d+ .*min\(x"):
        model = eo.export(crop, ramp(7))
    assert stock(model, ramp(11))[0].tolist() == [0, 2, 4, 6, 8]
    for length in 3, 8:
        with pytest.raises(Exception, match="holds only for the traced lengths"):
            stock(model, ramp(length))


@pytest.mark.parametrize(
    "use",
    [
        lambda n: len(range(n)),
        lambda n: int(n * 0.75),
        lambda n: math.sqrt(n),
        lambda n: len([0] * n),
        lambda n: len(n * "a"),
        lambda n: {2: 5, 4: 7}[n],
        lambda n: json.loads(f"{n:d}"),
        lambda n: n.bit_length(),
        lambda n: round(n / 3, 1),
        lambda n: (np.float32([1]) * n).itemsize + np.ones(n).sum(),
        lambda n: n * np.int64(2),
        lambda n: np.array([n, 1]).tolist()[0],
        lambda n: n * 2**70 % 7,
        lambda n: pow(n, 3, 5),
        lambda n: np.prod((n, 2)),
    ],
)
def test_what_needs_a_real_number_pins_it(use):
    def glue(x):
        return x * use(x.shape[0])

    fused = eo.fuse(glue)
    for length in 2, 4, 2, 4:
        assert_same(fused(ramp(length)), glue(ramp(length).numpy()))
    with pytest.warns(eo.ExportWarning, match=r"test_lengths\.py:\d+ .*lambda n"):
        model = eo.export(glue, ramp(2))
    with pytest.raises(Exception, match=r"holds only|invalid dimensions"):
        stock(model, ramp(4))


def test_a_length_passes_for_an_int_and_is_one_after_the_trace():
    kept = []

    @eo.fuse
    def glue(x):
        kept.append(x.shape[0] + 1)
        assert isinstance(kept[0], int) and isinstance(kept[0] / 2, float)
        return x

    glue(ramp(2))
    assert (kept[0] * 2, [*range(kept[0])], kept[0] > 2) == (6, [0, 1, 2], True)
    assert_same(ramp(5)[: kept[0]] * kept[0], np.float32([0, 3, 6]))


def test_what_could_not_be_otherwise_gives_no_warning():
    def area(boxes):
        x1, y1, x2, y2 = boxes.T
        return (x2 - x1) * (y2 - y1) / len(eo.stack([x1, y1]))

    assert_all_ways_agree(area, [ramp(3, 4)], [ramp(5, 4)])
    with pytest.raises(Exception, match=r"holds only|invalid dimensions"):
        stock(eo.export(area, ramp(3, 4)), ramp(3, 5))


def test_equal_parts_must_be_equal_in_an_export_too():
    model = eo.export(lambda y: eo.split(y, 2)[1], ramp(2))
    assert stock(model, ramp(6))[0].tolist() == [3, 4, 5]
    with pytest.raises(Exception, match="holds only"):
        stock(model, ramp(5))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: eo.pad(x, x.shape[0] - 3),
        lambda x: eo.zeros(x.shape[0] - 3),
        lambda x: eo.eye(x.shape[0] - 3),
        lambda x: eo.linspace(0, 1, x.shape[0] - 3),
        lambda x: eo.one_hot(x.argsort(), x.shape[0] - 3),
        lambda x: x.reshape(x.shape[0] // 3 * 4),
        lambda x: eo.topk(x, 6 - x.shape[0]),
        lambda x: x[6 - x.shape[0]],
        lambda x: (x + 1)[[0, 3]],
        lambda x: eo.take_along_axis(x, np.array([3])),
        lambda x: x * (4 / (x.shape[0] - 2)),
    ],
)
def test_a_bad_size_raises_in_a_later_call_as_it_does_eagerly(function):
    fused = eo.fuse(function)
    fused(ramp(4))
    with pytest.raises((eo.Error, ZeroDivisionError)) as eagerly:
        function(ramp(2))
    with pytest.raises(type(eagerly.value)):
        fused(ramp(2))


@pytest.mark.parametrize(
    "function",
    [lambda x, n: eo.topk(x, n), lambda x, n: x.reshape(n), lambda x, n: eo.zeros((1, -n))],
)
def test_a_bad_size_from_a_tensor_has_the_eager_message(function):
    x, n = ramp(3), eo.asarray(5)
    with pytest.raises(ValueError) as eagerly:
        function(x, n)
    with pytest.raises(ValueError, match=re.escape(str(eagerly.value))):
        eo.fuse(function)(x, n)


def test_a_vector_serves_as_a_shape():
    def glue(xp, x, shape):
        return x.reshape(shape), xp.tile(x, shape), xp.pad(x, shape), *xp.split(x, shape)

    calls = [ramp(2, 3), [3, 2]], [ramp(4, 1), [2, 2]]
    assert_all_ways_agree(lambda x, n: glue(eo, x, n), *calls, oracle=lambda x, n: glue(np, x, n))


@pytest.mark.parametrize(
    "key",
    [np.s_[:0], np.s_[3:1], np.s_[:, 99:], np.s_[[]], np.s_[[], 0], np.s_[-99::-1], False],
    ids=str,
)
def test_assigning_to_an_empty_selection(key):
    def glue(x):
        y = x.copy()
        y[key] = 1
        y[key] = x[key]
        return y, x[key]

    assert_all_ways_agree(glue, *CALLS, oracle=glue)


def test_the_top_none():
    def glue(x):
        return *eo.topk(x, 0, 0), *ops.TopK(x, [0]), eo.topk(x, eo.ones(2).size - 2).values

    def oracle(x):
        return x[:0], x[:0].astype(int), x[:, :0], x[:, :0].astype(int), x[:, :0]

    assert_all_ways_agree(glue, *CALLS, oracle=oracle)


def test_a_way_that_is_taken_for_short_input_alone_is_not_exported_as_general():
    with pytest.warns(eo.ExportWarning):
        model = eo.export(lambda x: eo.diff(x, 20), ramp(2))
    with pytest.raises(Exception, match="invalid dimensions"):
        stock(model, ramp(30))


def test_lengths_export_at_the_oldest_opset():
    with warnings.catch_warnings(action="error"):
        model = eo.export(
            lambda x: x.reshape(x.shape[0], -1)[: x.shape[0] // 2] / x.size, ramp(2, 1, 2), opset=13
        )
    assert stock(model, ramp(4, 2, 1))[0].tolist() == [[0, 0.125], [0.25, 0.375]]
    model = eo.export(lambda x: x.reshape(x.shape[1], x.shape[0]), ramp(2, 3), opset=13)
    assert stock(model, ramp(3, 0))[0].shape == (0, 3)
