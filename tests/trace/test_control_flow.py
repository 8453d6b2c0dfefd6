import dataclasses
from types import SimpleNamespace as Box

import numpy as np
import pytest

import eagerops as eo
from tests.helpers import assert_same, model_from
from tests.trace.ways import assert_all_ways_agree, ramp, stock

VECTORS = [[ramp(4) - 1], [ramp(7) - 5], [ramp(1) + 200], [ramp(0)]]


def doubler():
    return eo.load(model_from("m (float[N] x) => (float[N] y) {y = Add(x, x)}"))


def test_cond_with_operands_captures_and_numbers():
    def glue(x):
        shift = x.sum()
        return eo.cond(
            shift > 0, lambda y: {"y": y + shift, "n": 1}, lambda y: {"n": y.size, "y": y[1:]}, x
        )["y"]

    assert_all_ways_agree(glue, *VECTORS, oracle=lambda x: x + x.sum() if x.sum() > 0 else x[1:])


def test_cond_on_a_length_with_a_weak_branch():
    def greatest(x):
        return eo.asarray(eo.cond(x.size > 0, x.max, lambda: -1), x.dtype)

    for calls in VECTORS, VECTORS[::-1]:
        assert_all_ways_agree(
            greatest, *calls, oracle=lambda x: x.max(initial=-1 if not x.size else -9)
        )


def test_the_branch_that_is_not_taken_does_not_run():
    model = doubler()

    def for_ever(x):
        return eo.while_loop(
            lambda y: y.sum() == y.sum(), lambda y: model(y)[0] * 0, x[100:] + x[99]
        )

    def glue(x):
        return eo.cond(x.sum() < 1e6, lambda y: -y, for_ever, x)

    with eo.profile() as report:
        fused = eo.fuse(glue)
        assert [fused(ramp(2)).tolist() for _ in range(2)] == [[0, -1]] * 2
    assert "model" not in {row.name for row in report.rows}
    assert_all_ways_agree(glue, *VECTORS, oracle=np.negative)


def test_while_loop_with_a_growing_state_and_no_turns():
    def glue(xp, loop, x):
        def body(state):
            count, y, kept = state
            return count + 1, y * 2, xp.concat([kept, y[:1]])

        return loop(lambda state: (abs(state[1]).sum() < 100) & (state[0] < 9), body, (0, x, x[:0]))

    def python_loop(condition, body, state):
        while condition(state):
            state = body(state)
        return state

    for calls in VECTORS, VECTORS[2:] + VECTORS[:2]:
        assert_all_ways_agree(
            lambda x: glue(eo, eo.while_loop, x), *calls, oracle=lambda x: glue(np, python_loop, x)
        )


@pytest.mark.parametrize("with_model", [False, True])
def test_nested_loops_and_branches(with_model):
    model = doubler()

    def glue(x, n):
        def outer(i, y):
            def inner(j, z):
                twice = (lambda: model(z)[0]) if with_model else (lambda: z * 2)
                return eo.cond(j % 2 == 0, twice, lambda: z + x * i)

            return eo.fori_loop(0, i, inner, y)

        return eo.fori_loop(1, n, outer, x)

    def oracle(x, n):
        y = x
        for i in range(1, n):
            for j in range(i):
                y = y * 2 if j % 2 == 0 else y + x * i
        return y

    assert_all_ways_agree(glue, [ramp(2), 4], [ramp(3), 6], [ramp(1), -2], oracle=oracle)


@pytest.mark.cpu_only
def test_a_fused_loop_is_one_run():
    fused = eo.fuse(lambda x: eo.fori_loop(0, 50, lambda i, y: y + i, x))
    fused(ramp(2))
    with eo.profile() as report:
        assert fused(ramp(2)).tolist() == [1225, 1226]
    assert [row.calls for row in report.rows] == [1]


@dataclasses.dataclass(frozen=True)
class Totals:
    total: object
    parts: dict
    label: str = "sums"


def test_a_state_of_dataclasses_and_dicts_with_numbers_that_become_tensors():
    def glue(x):
        def body(i, state):
            parts = {"out": state.parts["out"], "mean": state.parts["mean"] + i / 2}
            parts["out"][i] = state.total
            return Totals(state.total + x[i], parts)

        last = eo.fori_loop(0, x.shape[0], body, Totals(0, {"mean": 0, "out": eo.zeros_like(x)}))
        return last.total, last.parts["mean"], last.parts["out"]

    def oracle(x):
        return x.sum(), sum(range(len(x))) / 2, x.cumsum() - x

    assert_all_ways_agree(glue, *VECTORS[:3], oracle=oracle)


@pytest.mark.parametrize("reverse", [False, True])
def test_scan(reverse):
    def glue(x):
        def body(total, row):
            return total + row["a"] * row["b"], (total, row["a"].max() > 4)

        return eo.scan(body, eo.zeros(x.shape[1], x.dtype), {"a": x, "b": x[:, 0]}, reverse=reverse)

    def oracle(x):
        terms = (x * x[:, :1])[:: -1 if reverse else 1]
        return terms.sum(0), (terms.cumsum(0) - terms)[:: -1 if reverse else 1], x.max(1) > 4

    calls = [[ramp(3, 2)], [ramp(5, 3)], [ramp(0, 4)]]
    assert_all_ways_agree(glue, *calls, oracle=oracle)
    assert_all_ways_agree(glue, *calls[::-1], oracle=oracle)


def test_a_scan_of_numbers_runs_nothing_when_it_has_no_turns():
    def glue(x):
        return eo.scan(lambda rest, i: (rest[1:], (x[i], rest.max())), x, x.argsort())[1]

    def oracle(x):
        return np.sort(x), np.maximum.accumulate(x[::-1])[::-1]

    assert_all_ways_agree(glue, *VECTORS, oracle=oracle)
    assert_all_ways_agree(glue, *VECTORS[::-1], oracle=oracle)
    assert eo.scan(lambda _, x: (_, x if x > 0 else -x), None, ramp(0))[1].shape == (0,)


def test_scan_by_a_length_alone():
    def fibonacci(n):
        return eo.scan(lambda pair, _: ((pair[1], sum(pair)), pair[0]), (0, 1), length=n)[1]

    numbers = np.array([0, 1, 1, 2, 3, 5, 8])
    assert_all_ways_agree(fibonacci, [3], [7], [0], oracle=lambda n: numbers[:n])


def test_python_may_read_a_length_that_every_turn_shares():
    def body(i, box):
        low, high = box
        return eo.stack([low - 1, high + 1])

    assert_all_ways_agree(lambda x: eo.fori_loop(0, 3, body, x), [ramp(2, 3)], [ramp(2, 5)])


def test_a_guard_in_a_branch_is_tested_only_when_it_is_taken():
    def glue(x):
        return eo.cond(x.sum() > 5, lambda: x / len(x), lambda: x)

    fused = eo.fuse(glue)
    for length in 4, 2, 5, 3, 4:
        assert_same(fused(ramp(length)), glue(ramp(length)).numpy())
    with pytest.warns(eo.ExportWarning, match=r"len\(x\)"):
        model = eo.export(glue, ramp(4))
    assert stock(model, ramp(2))[0].tolist() == [0, 1]
    with pytest.raises(Exception, match="holds only"):
        stock(model, ramp(5))


def test_no_tensor_of_the_callers_changes():
    def body(i, y):
        y += 1
        return y

    def glue(x):
        return eo.fori_loop(0, 2, body, x), eo.cond(x.sum() > 0, body, body, 0, x), x

    assert_all_ways_agree(glue, [ramp(2)], oracle=lambda x: (x + 2, x + 1, x))


def test_an_error_in_a_turn_is_the_eager_one():
    def glue(x, n):
        return eo.fori_loop(0, n, lambda i, y: y[1:] - y.max(), x)

    fused = eo.fuse(glue)
    for n in 5, 1, 5:
        if n == 1:
            assert fused(ramp(3), eo.asarray(n)).tolist() == [-1, 0]
            continue
        with pytest.raises(ValueError, match="no greatest"):
            fused(ramp(3), eo.asarray(n))
    with pytest.raises(IndexError, match=r"index 3 is out of bounds|out of data bounds"):
        eo.fuse(lambda x: eo.fori_loop(0, 4, lambda i, y: y + x[i], x))(ramp(3))


def escapes(x):
    kept = []
    eo.fori_loop(0, 2, lambda i, y: kept.append(y + 1) or y * 2, x)
    return kept[0]


def assigns_to_a_capture(x):
    out = eo.zeros(3)
    eo.fori_loop(0, 3, lambda i, y: out.__setitem__(0, 1) or y, x)
    return out


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x if x.sum() > 0 else -x, "eo.cond instead of `if`"),
        (lambda x: eo.cond(x[0] > 0, lambda: x, lambda: x > 0), "1-d float32 .* 1-d bool .*astype"),
        (lambda x: eo.cond(x[0] > 0, lambda: (x, x), lambda: (x, x[0])), r"at \[1\]: .* 0-d"),
        (lambda x: eo.cond(x[0] > 0, lambda: (x, x), lambda: [x]), "tuple of 2, .* list of 1"),
        (lambda x: eo.cond(x[0] > 0, lambda: {"a": x}, lambda: {"a": None}), r"\['a'\].*None"),
        (lambda x: eo.fori_loop(0, 2, lambda i, y: y / 2, x.astype(int)), "starts as a 1-d int64"),
        (lambda x: eo.fori_loop(0, 2, lambda i, y: y + x, 0), "starts as a Python int"),
        (lambda x: eo.while_loop(lambda y: y[0] < 1, lambda y: None, x), "body gives None"),
        (lambda x: eo.fori_loop(0, 2, lambda i, y: y * [1, 2][i], x), "index a tensor"),
        (lambda x: eo.fori_loop(0, 2, lambda i, y: y[1:] * len(y), x), "changes from one turn"),
        (lambda x: eo.cond(x[0] > 0, lambda: x * len(x + x[:2]), lambda: x), "cannot run on"),
        (lambda x: eo.while_loop(lambda y: not y[0] > 1, lambda y: y + 1, x), "~ for .*`not`"),
        (lambda x: eo.cond(x[0] > 0, lambda: Box(y=-x), lambda: Box(y=x)), "not in a SimpleN"),
        (lambda x: eo.fori_loop(0, 2, lambda i, s: Box(y=-s.y), Box(y=x)), "not in a SimpleN"),
        (lambda x: x * float(x[0]), r"leave out float\(\)"),
        (lambda x: eo.fori_loop(0, 2, lambda i, s: [*s, x], []), "A list cannot grow"),
        (lambda x: eo.fori_loop(0, 2, lambda i, y: None, x), "lack its `return`"),
        (escapes, "means nothing outside"),
        (assigns_to_a_capture, "make it a part of the state"),
    ],
)
@pytest.mark.parametrize("way", [lambda f, x: eo.fuse(f)(x), eo.export])
def test_what_cannot_be_traced_names_the_line_and_the_way_out(function, message, way):
    x = ramp(3)
    with pytest.raises(eo.TraceError, match=rf"test_control_flow\.py:\d+ .*{message}"):
        way(function, x)
    assert (x + 1).tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "call",
    [
        lambda x: eo.cond(x > 0, lambda: x, lambda: x),
        lambda x: eo.cond(True, x, x),
        lambda x: eo.fori_loop(0, x[0], lambda i, y: y, x),
        lambda x: eo.scan(lambda y, _: (y, y), x),
        lambda x: eo.scan(lambda y, _: (y, y), x, (x, x[1:])),
        lambda x: eo.scan(lambda y, _: y, x, x),
    ],
)
def test_bad_arguments(call):
    for way in call, eo.fuse(call):
        with pytest.raises(eo.Error):
            way(ramp(3))
