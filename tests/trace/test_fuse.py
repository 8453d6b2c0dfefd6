import array
import collections
import dataclasses
import functools
import gc
import operator
import pickle
import types
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from tests.helpers import assert_same, model_from, run_python
from tests.trace.ways import counting, ramp


def dispatches():
    info = eo.cache_info()
    return info.hits + info.misses


@eo.fuse
def mean_pool(hidden, mask):
    weights = mask[..., None].astype(hidden.dtype)
    return (hidden * weights).sum(1) / weights.sum(1)


def test_a_growing_sequence_is_traced_once_and_runs_as_one_graph():
    fused, traces = counting(mean_pool)
    for length in range(1, 6):
        hidden, mask = ramp(2, length, 3), eo.ones((2, length), eo.float32)
        before = dispatches()
        pooled = fused(hidden, mask)
        assert length == 1 or dispatches() == before + 1
        assert_same(pooled, hidden.numpy().mean(1), ulps=2)
    assert len(traces) == 1
    fused(ramp(2, 1, 3).astype(eo.float16), mask[:, :1])
    assert len(traces) == 2


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x / len(x),
        lambda x: x * x.shape[0],
        lambda x: x * x.size,
        lambda x: x * np.prod(x.shape).item(),
        lambda x: eo.zeros(x.shape),
        lambda x: eo.ones((1, *x.shape)),
        lambda x: x + (x.shape == (2, 3)),
        lambda x: eo.stack(list(x)),
        lambda x: x.squeeze(),
        lambda x: ops.Squeeze(x).sum(0),
        lambda x: x.sum() / len(x[1:] * 2),
        lambda x: x.reshape(-1)[: len(x.T.T)],
        lambda x: x + len(x[x > 4]),
        lambda x: eo.split(x, 1)[0],
    ],
)
@pytest.mark.filterwarnings("ignore:.*traced .* times")
def test_a_length_that_python_reads_is_never_stale(function):
    fused = eo.fuse(function)
    for x in ramp(2, 3), ramp(4, 3), ramp(1, 3), ramp(2, 3), ramp(2, 3) + 3, ramp(4, 3):
        assert_same(fused(x), function(x).numpy(), ulps=1)


@pytest.mark.parametrize("shapes", [(3, 3), (3, 1), (1, 3), (600, 600)])
def test_pooling_as_a_matrix_product(shapes):
    mean_pool(ramp(2, 3, 4), ramp(2, 3) + 1)
    hidden, mask = ramp(2, shapes[0], 4), ramp(2, shapes[1]) + 1
    assert_same(mean_pool(hidden, mask), mean_pool.__wrapped__(hidden, mask).numpy(), ulps=8)


def test_only_the_length_that_was_read_is_pinned():
    fused, traces = counting(lambda x: (x + 1) / (x * 2).shape[-1] / x.shape[1])
    for rows in range(1, 5):
        assert_same(fused(ramp(rows, 2)), (ramp(rows, 2).numpy() + 1) / 4)
    assert len(traces) == 1


def test_nested_arguments_results_and_functions():
    Pair = collections.namedtuple("Pair", "low high")
    inner = eo.fuse(lambda x, scale: x * scale)

    @eo.fuse
    def outer(batch, *, scale):
        x, (y,) = batch["x"], batch["rest"]
        return {"pair": Pair(inner(x, scale), y), "list": [x + y, None, 3], "const": eo.ones(1)}

    for start in 0, 1:
        result = outer({"x": ramp(2) + start, "rest": [np.float32([5, 5])]}, scale=2)
        assert result["pair"].low.tolist() == [2 * start, 2 * start + 2]
        assert result["pair"].high.tolist() == [5, 5]
        assert result["list"][0].tolist() == [5 + start, 6 + start]
        assert (result["list"][1:], result["const"].tolist()) == ([None, 3], [1])


def test_constants_that_compare_equal_have_their_own_traces():
    scaled, x = eo.fuse(lambda x, factor: x * factor), eo.asarray([True])
    assert [scaled(x, factor).dtype for factor in (True, 1, 1.0)] == [eo.bool, eo.int64, eo.float64]
    assert [np.signbit(scaled(x, zero).item()) for zero in (0.0, -0.0)] == [False, True]
    with pytest.raises(TypeError, match="hashable"):
        scaled(x, {2})


def test_changing_an_argument_in_place_reaches_the_caller():
    @eo.fuse
    def ban(logits):
        logits[:, 0] = -1
        return logits.max()

    for _ in range(2):
        logits = ramp(1, 2)
        assert (ban(logits).item(), logits.tolist()) == (1, [[-1, 1]])


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x if x.sum() > 0 else -x,
        lambda x: x * x[0].item(),
        lambda x: np.asarray(x),
        lambda x: range(x.argmax()),
    ],
)
def test_python_on_a_traced_value_points_at_the_line(function):
    with pytest.raises(eo.TraceError, match=r"test_fuse\.py:\d+ .*lambda x.*eo\.where"):
        eo.fuse(function)(ramp(2))
    assert (ramp(2) + 1).tolist() == [1, 2]


def test_traced_tensors_cannot_escape():
    kept = []
    eo.fuse(lambda x: kept.append(x + 1) or x)(ramp(2))
    with pytest.raises(eo.TraceError, match="outside"):
        kept[0] + 1
    with pytest.raises(eo.TraceError, match="not in a SimpleNamespace"):
        eo.fuse(lambda x: types.SimpleNamespace(value=x + 1))(ramp(2))


def test_repeated_tracing_warns_and_stays_bounded():
    fused, traces = counting(lambda x: x / len(x))
    eo.configure(cache_size=4)
    try:
        with pytest.warns(RuntimeWarning, match=r"traced 9 times: it reads a length at .*len\(x\)"):
            for length in range(1, 12):
                fused(ramp(length))
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            fused(ramp(11))
            assert len(traces) == 11
            fused(ramp(1))
            assert len(traces) == 12
    finally:
        eo.configure(cache_size=1024)


def test_an_error_in_a_later_call_names_its_op():
    fused = eo.fuse(lambda x, y: eo.exp(x) @ y)
    fused(ramp(2, 3), ramp(3, 2))
    with pytest.raises(ValueError, match=r"matmul\(float32\[2, 3\], float32\[4, 5\]\): inner"):
        fused(ramp(2, 3), ramp(4, 5))


@pytest.mark.cpu_only
def test_rules_hold_inside():
    fused = eo.fuse(lambda x, n: (x.sum(), n.sum(), n // -1, ops.Pow(n[1:] * 3, 39)))
    fused(ramp(2), eo.asarray([1, 1]))
    total, exact, negated, power = fused(eo.full(10**7, 0.1, eo.float32), eo.asarray([-(2**63), 1]))
    assert total.item() == pytest.approx(1e6, rel=1e-6)
    assert (exact.item(), negated.tolist(), power.item()) == (1 - 2**63, [-(2**63), -1], 3**39)


def test_ops_that_share_no_opset_still_fuse():
    def function(x):
        pooled = ops.RoiAlign(x, np.float32([[0, 0, 1, 1]]), [0])
        return eo.nextafter(pooled, 9)

    fused = eo.fuse(function)
    for x in ramp(1, 1, 2, 2), ramp(1, 1, 3, 3):
        assert_same(fused(x), function(x).numpy())


def test_random_ops_are_fresh_unless_seeded():
    fused = eo.fuse(lambda x: (x + ops.RandomUniform(shape=[4]), ops.RandomNormalLike(x, seed=3.0)))
    draws = [fused(ramp(4)) for _ in range(3)]
    assert len({tuple(fresh.tolist()) for fresh, _ in draws}) == 3
    assert all(
        seeded.tolist() == ops.RandomNormalLike(ramp(4), seed=3.0).tolist() for _, seeded in draws
    )


def test_models_run_between_the_graphs():
    model = eo.load(model_from("m (float[N] x) => (float[N] y) {y = Neg(x)}"))
    fused, traces = counting(lambda x: model(x=(x + 1).astype(eo.int32))["y"] * 2)
    for length in 2, 3:
        assert fused(ramp(length)).tolist() == [-2, -4, -6][:length]
    assert len(traces) == 1


def test_methods_and_threads():
    class Scaler:
        @eo.fuse
        def apply(self, x):
            return x * 2

    scaler = Scaler()
    with ThreadPoolExecutor(4) as pool:
        results = list(
            pool.map(lambda x: scaler.apply(x).tolist(), [ramp(1) + n for n in range(40)])
        )
    assert results == [[2 * n] for n in range(40)]


def test_pickling():
    model = eo.load(model_from("m (float[N] x) => (float[N] y) {y = Neg(x)}"))
    x, top, model = pickle.loads(pickle.dumps((ramp(3), eo.op("TopK", largest=0), model)))
    assert top(model(x)[0], 1)[0].tolist() == [-2]


@pytest.mark.cpu_only
def test_a_fused_function_runs_in_spawned_workers(tmp_path):
    (tmp_path / "glue.py").write_text("import eagerops as eo\n@eo.fuse\ndef twice(x): return x * 2")
    child = run_python(
        """
        import multiprocessing, sys
        sys.path.insert(0, sys.argv[1])
        from glue import twice
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print([y.tolist() for y in pool.map(twice, [eo.ones(1), eo.ones(2)])])
        """,
        tmp_path,
    )
    assert child.stdout == "[[2.0], [2.0, 2.0]]\n"


def test_dataclasses_go_in_and_out():
    kind = dataclasses.make_dataclass("Box", ["value", "scale"])
    fused, traces = counting(lambda box: kind(box.value * box.scale, None))
    assert [fused(kind(ramp(2) + n, 2)).value.tolist() for n in (0, 1)] == [[0, 2], [2, 4]]
    assert len(traces) == 1


def test_it_takes_what_asarray_takes():
    class Image:
        __hash__ = None

        def __init__(self, pixels):
            self.pixels = pixels

        @property
        def __array_interface__(self):
            return self.pixels.__array_interface__

    class Column(Image):
        def __array__(self, dtype=None, copy=None):
            return self.pixels

    fused, traces = counting(lambda x: x + 1)
    for kind in Image, Column, memoryview, bytearray, functools.partial(array.array, "B"):
        assert_same(fused(kind(np.uint8([1, 2]))), np.uint8([2, 3]))
    assert len(traces) == 1


@pytest.mark.parametrize("returned", [False, True])
def test_assigning_to_a_captured_tensor_is_refused_and_undone(returned):
    total = eo.ones(2, eo.float32)

    def accumulate(x):
        total[:] = total + x
        return total if returned else x

    for way in lambda x: eo.fuse(accumulate)(x), lambda x: eo.export(accumulate, x):
        with pytest.raises(eo.TraceError, match=r"test_fuse\.py:\d+ \(`total\[:\] = .*argument"):
            way(ramp(2))
        assert (total + 1).tolist() == [2, 2]


def test_a_captured_tensor_is_intact_after_any_error():
    total = eo.ones(2, eo.float32)

    def accumulate(x):
        total[0] = x[1]
        raise KeyError

    with pytest.raises(KeyError):
        eo.fuse(accumulate)(ramp(2))
    assert total.tolist() == [1, 1]


@pytest.mark.parametrize(
    "scale",
    [operator.mul, lambda x, weights: eo.fori_loop(0, 2, lambda i, y: y * weights, x)],
    ids=["plain", "loop"],
)
def test_a_deleted_function_frees_its_sessions_and_constants(scale):
    def scaled_by(weights):
        return eo.fuse(lambda x: scale(x, weights))

    eo.clear_cache()  # A full one would not grow.
    x = ramp(3)
    scaled_by(ramp(3))(x)
    gc.collect()
    weights = [x + n for n in range(4)]
    functions, references = [*map(scaled_by, weights)], [*map(weakref.ref, weights)]
    before = eo.cache_info().size
    for fused in functions * 2:
        fused(x)
    assert eo.cache_info().size == before + 4
    del fused, functions, weights
    gc.collect()
    assert all(each() is None for each in references)
    assert eo.cache_info().size == before


def test_a_fused_method_does_not_keep_its_object():
    class Scaler:
        factor = ramp(2)

        @eo.fuse
        def apply(self, x):
            return x * self.factor

    scaler = Scaler()
    eo.clear_cache()
    scaler.apply(ramp(2))
    before = eo.cache_info().size
    assert scaler.apply(ramp(2)).tolist() == [0, 1]
    reference = weakref.ref(scaler)
    del scaler
    gc.collect()
    assert (reference(), eo.cache_info().size) == (None, before)


@pytest.mark.parametrize(
    ("calls", "cause"),
    [
        ([(np.ones([1] * rank, code), 1) for rank in range(3) for code in "fie"], "dtypes, ranks"),
        ([(np.ones(1, "f"), n) for n in range(9)], "arguments that are not tensors"),
        (
            [(np.ones(1, "f"), [np.ones(1, "f")] * n) for n in range(1, 10)],
            "lists of other lengths",
        ),
    ],
)
def test_the_warning_gives_the_true_cause(calls, cause):
    fused = eo.fuse(lambda x, n: x + n)
    with pytest.warns(RuntimeWarning, match=cause):
        for call in calls:
            fused(*call)


def test_lengths_in_turn_each_keep_their_trace():
    fused, traces = counting(lambda x: x / len(x * 2))
    for length in [*range(1, 8)] * 3:
        assert_same(fused(ramp(length)), ramp(length).numpy() / length, ulps=1)
    assert len(traces) == 7


def test_a_model_runs_once_though_a_later_graph_fails():
    model = eo.load(model_from("m (float[N] x) => (float[N] y) {y = Neg(x)}"))
    fused = eo.fuse(lambda x, y: model(x + 1)[0] * 2 + y)
    fused(ramp(2), ramp(2))
    with eo.profile() as report, pytest.raises(ValueError, match=r"add.*do not broadcast"):
        fused(ramp(2), ramp(3))
    assert [row.calls for row in report.rows if row.name == "model"] == [1]
