"""NumPy is the oracle: a program warns just when its result differs from NumPy's."""

import gc
import random
import warnings
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

import eagerops as eo
import eagerops.numpy

GRID = np.arange(1, 25, dtype=np.float32).reshape(4, 6)

PROGRAMS = """
boxes = x[:, :4]; boxes[:, 0] -= 5; y = x
x[1][:3] = 0; y = x
x[1][2] += 1; y = x
x[:, :4][x[:, :4] > 9] = 0; y = x
x[x.argmax() % 2][0] = 0; y = x
x[x.shape[0] - 1][: x.shape[1] // 2] = 0; y = x
row = x[0]; row *= 2; y = x + row
flat = x.reshape(-1); flat[::5] = 0; y = x.sum(0)
t = x.T; t[0] = 0; y = t.T + x
x[None].squeeze()[0, 0] = 0; y = x[0, 0]
for row in x: row /= 2\\ y = x
left, right = xp.split(x, 2, 1); left += right; y = x
head = x[:2]; x[0] = 0; y = head
a, b = x[:, 0], x[:, 2]; x[:, 0] = a - b; x[:, 2] = a + b; y = x
a, b = x[:3], x[2:]; a += 1; y = a + b.sum()
x[0], x[1] = x[1], x[0]; y = x
wide = xp.broadcast_to(x[0], (2, 6)); x += 1; y = wide
row = x[0]; row += 1; y = row * 1; del row; x[3] = 0; y = y + x
x[:, :4] /= 2; y = x
last = x[3]\\ for i in range(70): x[i % 3] += 1\\ y = x + last
x[0, 1:3] += 1; x[1] -= x[0]; y = x
row = x[1]; row += 1; x[1] = row; y = x + row
part = x[:, :4].copy(); part += 1; y = x
part = x[[0, 1]]; part += 1; y = x
part = (x * 2)[0]; part += 1; y = part
part = x[0]; part += 1; y = part
boxes = x[:, :4]; boxes[:, 0] -= 5; y = boxes + x[:, 4:5]
boxes = x[:, :4]; boxes -= 5; y = boxes[0, 0] + x[[0, 2], 5] + x.T[4, :2]
boxes = x[:, :4]; boxes -= 5; y = boxes.reshape(x.shape[0], -1)
left, right = xp.split(x, 2, 1); left += 1; y = left + right
head = x[:2]; x[3] = 0; y = head + x[2:]
row = x[0]; y = row + 1; x[0] = 0; y = y + x[0]
for i, row in enumerate(x): x[i] = row * 2\\ y = x
flat = x.T.reshape(-1); flat[0] = 0; y = x + flat[0]
flat = x.flatten(); flat[0] = 0; y = x + flat[0]
row = x[0]; row += 1; y = row * 1; x[...] = 0; y = y + x
first = x[0, 0]; first += 1; x[0, 0] = 9; y = x + first
total = x.sum(); before = total; total += 1; y = before
own = xp.zeros(()); same = own; own += x.sum(); y = same
""".strip().splitlines()

# With `eagerops.numpy` for `xp`.
NUMPY_PROGRAMS = """
left = x[:, :2]; x[0] = 0; y = left.reshape(-1)
left = x[:, :2]; x[0] = 0; y = xp.ascontiguousarray(left)
flat = x.ravel(); flat += 1; y = x
flat = x.T.ravel("F"); flat += 1; y = x
rows = xp.ascontiguousarray(x[1:]); rows += 1; y = x
columns = xp.asfortranarray(x.T); columns += 1; y = x
same, _ = xp.broadcast_arrays(x, x[0]); same += 1; y = x
same = x.conj(); same += 1; y = x
turned = xp.einsum("ij->ji", x); turned[0] = 0; y = x
xp.einsum("ii->i", x[:, :4])[:] = 0; y = x
z = x.view(xp.complex64); z *= 2; y = x
halves = x.view(xp.uint16); x += 1; y = halves
w = xp.lib.stride_tricks.sliding_window_view(x[0], 2, writeable=True); w[0] = 0; y = x
w = xp.lib.stride_tricks.as_strided(x, (3, 2), (24, 4)); x[1, 1] = 0; y = w
rows = xp.arange(2); key = xp.ix_(rows, rows); rows += 1; y = x[key]
z = x + 1j; z.imag[0] = 0; y = z
z = x + 1j; row = z[0]; row += 1; z.imag *= 2; y = z
left = x[:, :2]; x[:, 3] = 0; y = left.reshape(-1)
flat = x[:, 0].ravel(); flat += 1; y = x + flat[0]
planes = xp.ascontiguousarray(x.T); planes /= 2; y = x + planes.T
columns = xp.asfortranarray(x); columns += 1; y = x + columns
same = xp.float32(x); same += 1; y = x
sums = xp.einsum("ij->i", x); x += 1; y = sums
w = xp.lib.stride_tricks.as_strided(x, (3, 2), (24, 4)); x[3] = 0; y = w
z = x + 1j; z.imag *= 2; z.real -= 1; y = z
z = x + 1j; real, imag = z.real, z.imag; real += 1; y = real + imag
total = x.sum(); row = total[None]; total += 1; y = row
middle = xp.median(x); before = middle; middle += 1; y = before
total = x.sum().copy(); before = total; total += 1; y = before
count = x.argmax(); y = xp.r_[count, 1]; count /= 2; y = y + count
""".strip().splitlines()


def function_of(source):
    body = source.replace("\\ ", "\n    ")
    exec(f"def program(xp, x):\n    x = x.copy()\n    {body}\n    return y", scope := {})
    return scope["program"]


def outcome(call):
    with warnings.catch_warnings(
        record=True, action="always", category=eo.LostWriteWarning
    ) as seen:
        result = call().numpy()
    return result, [each for each in seen if each.category is eo.LostWriteWarning]


@pytest.mark.parametrize("way", ["eager", "fused"])
@pytest.mark.parametrize("source", PROGRAMS)
def test_a_warning_comes_just_when_the_result_differs(source, way):
    program = function_of(source)
    ours = eo.fuse(program) if way == "fused" else program
    result, warned = outcome(lambda: ours(eo, eo.asarray(GRID)))
    assert bool(warned) != np.array_equal(result, program(np, GRID))


@pytest.mark.cpu_only
@pytest.mark.parametrize("way", ["eager", "fused"])
@pytest.mark.parametrize("source", NUMPY_PROGRAMS)
def test_with_numpys_own_kinds_of_view(source, way):
    program = function_of(source)
    ours = eo.fuse(program) if way == "fused" else program
    result, warned = outcome(lambda: ours(eagerops.numpy, eo.asarray(GRID)))
    assert bool(warned) != np.array_equal(result, program(np, GRID))


@pytest.mark.cpu_only
def test_random_programs():
    cuts = ["[1:]", "[::-1]", "[..., ::2]", ".T", ".reshape(-1)", "[None]", ".copy()", "[:2]"]
    writes = ["{} += 100", "{}[:1] = -7", "{}[..., -1:] *= 3", "{0}[{0} > 12] = 0", "{}[...] = 5"]
    rng, verdicts = random.Random(0), set()
    for _ in range(300):
        names, lines = ["x"], []
        for _ in range(rng.randint(2, 6)):
            if rng.random() < 0.6:
                lines.append(f"v{len(names)} = {rng.choice(names)}{rng.choice(cuts)}")
                names.append(f"v{len(names)}")
            else:
                lines.append(rng.choice(writes).format(rng.choice(names)))
        # All stay alive, so that only a read can warn.
        source = "; ".join([*lines, f"y = {rng.choice(names)}, {', '.join(names)}"])
        program, kept = function_of(source), []

        def first(program=program, kept=kept):
            kept += program(eo, eo.asarray(GRID))
            return kept[0]

        result, warned = outcome(first)
        differs = not np.array_equal(result, program(np, GRID)[0])
        has_only_one_read = not any(mark in source for mark in ("+=", "*=", ">", "copy"))
        assert bool(warned) == differs or (warned and not has_only_one_read), source
        verdicts.add((differs, has_only_one_read))
        with warnings.catch_warnings(action="ignore"):
            kept.clear()
    assert len(verdicts) == 4


def test_the_warning_names_the_line_and_the_form_to_write():
    out = eo.zeros((3, 5), eo.float32)
    with pytest.warns(
        eo.LostWriteWarning, match=r"`out\[1\]\[:3\] = 7`.*`out\[1, :3\] = ...`"
    ) as w:
        out[1][:3] = 7
    assert w[0].filename == __file__
    assert not out.any()


def test_a_view_that_dies_unread_warns_at_once():
    def clip(boxes):
        boxes[:, [0, 2]] = boxes[:, [0, 2]].clip(0, 5)

    det = eo.asarray(GRID)
    with pytest.warns(eo.LostWriteWarning, match=r"det\[:, :3:2\]"):
        clip(det[:, :4])


def test_as_an_error_it_is_raised_by_the_next_read():
    out = eo.zeros((2, 2))
    out[0][0] = 1
    with pytest.raises(eo.LostWriteWarning):
        out.tolist()


@pytest.mark.cpu_only
def test_a_write_that_changes_no_value_is_not_lost():
    x = eo.asarray([[1.0, np.nan], [2, 3]])
    x[0][:] = x[0].clip(0, 5)
    assert x[0, 0] == 1


def test_a_loop_warns_once():
    out = eo.zeros((50, 2))
    with warnings.catch_warnings(record=True, action="default") as seen:
        for i in range(50):
            out[i][0] = 1
    assert [each.category for each in seen].count(eo.LostWriteWarning) == 1


def test_writes_across_the_edge_of_a_fused_function():
    @eo.fuse
    def clear(x):
        x[0] = 0

    @eo.fuse
    def doubled_row(x):
        row = x[0]
        row *= 2
        return row

    for _ in range(2):
        x = eo.asarray(GRID)
        with pytest.warns(eo.LostWriteWarning):
            clear(x[:2])
        doubled_row(x)
        with pytest.warns(eo.LostWriteWarning, match=r"row \*= 2"):
            x.sum()


def test_in_an_export_and_in_a_loops_body():
    def turn(i, x):
        x[i][0] = 0
        return x

    with pytest.warns(eo.LostWriteWarning, match=r"x\[i\]\[0\] = 0"):
        eo.export(lambda x: eo.fori_loop(0, 2, turn, x), GRID)


def test_views_keep_no_tensor_alive_and_do_not_pile_up():
    x = eo.asarray(GRID) * 2
    row, whole = x[0], weakref.ref(x)
    for _ in range(1000):
        x[1]
    assert len(x._family.unwatched) < 100
    gc.disable()
    try:
        x[1:] += 1
        del x
        assert whole() is None
    finally:
        gc.enable()
    for _ in range(1000):
        row = row[:]
    assert row.tolist() == (GRID[0] * 2).tolist()


@pytest.mark.parametrize(
    "write",
    [
        "part = x[:2]; part += 1",
        "parts = [x[:2]]; parts[0] += 1",
        "held = SimpleNamespace(part=x[:2]); held.part += 1",
        "x[:3][:2] += 1",
        "import operator; operator.iadd(x[:2], 1)",
        "(lambda part: part.__iadd__(1))(x[:2])",
    ],
)
def test_an_update_that_is_not_put_back_into_the_whole(write):
    scope = {"eo": eo, "SimpleNamespace": SimpleNamespace}
    exec(f"def function():\n    x = eo.zeros(4); {write}; return x.tolist()", scope)
    with pytest.warns(eo.LostWriteWarning):
        assert scope["function"]() == [0] * 4
