import copy
import inspect
import pickle
import re
from pathlib import Path

import numpy
import pytest

import eagerops as eo
import eagerops.numpy as np
from tests.helpers import ROOT, assert_same

pytestmark = pytest.mark.cpu_only

MODULES = {
    "numpy": (np, numpy),
    "numpy.fft": (np.fft, numpy.fft),
    "numpy.linalg": (np.linalg, numpy.linalg),
    "numpy.random": (np.random, numpy.random),
    "numpy.lib": (np.lib, numpy.lib),
    "numpy.lib.stride_tricks": (np.lib.stride_tricks, numpy.lib.stride_tricks),
    "ndarray": (eo.zeros((1, 1)), numpy.ndarray),
    "Generator": (np.random.default_rng(0), numpy.random.Generator),
}


def public_names(owner):
    return {x for x in getattr(owner, "__all__", None) or dir(owner) if not x.startswith("_")}


def listed_as_left_out(module):
    page = (ROOT / "docs" / "numpy.md").read_text("utf-8").partition("## What is left out")[2]
    rows = re.findall(rf"^\| `{re.escape(module)}` \|(.*?)\|", page, re.M)
    return {name for row in rows for name in re.findall(r"`(\w+)`", row)}


@pytest.mark.parametrize("module", MODULES)
def test_the_manual_lists_just_what_is_left_out(module):
    ours, theirs = MODULES[module]
    missing = {name for name in public_names(theirs) if not hasattr(ours, name)}
    assert missing == listed_as_left_out(module)
    for name in missing:
        with pytest.raises(eo.Error, match=f"{name} is left out"):
            getattr(ours, name)


def test_a_name_that_numpy_lacks_too_is_a_plain_error():
    with pytest.raises(AttributeError, match="has no attribute 'flaot32'"):
        np.flaot32  # noqa: B018


def parameters(function):
    return [(x.name, x.kind, x.default) for x in inspect.signature(function).parameters.values()]


@pytest.mark.parametrize(
    "module", ["numpy", "numpy.fft", "numpy.linalg", "numpy.lib.stride_tricks"]
)
def test_functions_have_numpys_signatures(module):
    ours, theirs = MODULES[module]
    # These take all that NumPy's do, which cannot be written as one signature, or less.
    others = {"arange", "fromstring", "vectorize", "errstate", "finfo", "iinfo"}
    functions = {x for x in ours.__all__ if inspect.isfunction(getattr(ours, x))} - others
    assert [
        x
        for x in sorted(functions)
        if parameters(getattr(ours, x)) != parameters(getattr(theirs, x))
    ] == []


def test_every_function_is_compared_with_numpy():
    tests = [*Path(__file__).parent.rglob("*.txt"), *Path(__file__).parent.glob("*.py")]
    used = {*re.findall(r"\bnp\.(\w+)", "".join(path.read_text("utf-8") for path in tests))}
    ours = {name: getattr(np, name) for name in np.__all__}
    compared = {id(ours[name]) for name in used & ours.keys()}
    own = {x for x, value in ours.items() if "numpy_api" in getattr(value, "__module__", "")}
    new = {x for x in own if inspect.isfunction(ours[x]) and id(ours[x]) not in compared}
    assert new == set()


@pytest.mark.parametrize(
    "name", sorted({x.__name__ for x in vars(np).values() if type(x) is np.ufunc})
)
def test_each_ufunc_is_the_function_of_its_name(name):
    ours, theirs = getattr(np, name), getattr(numpy, name)
    assert (ours.nin, ours.nout, ours.identity) == (theirs.nin, theirs.nout, theirs.identity)
    assert pickle.loads(pickle.dumps(ours)) is ours
    x = numpy.array([[0.25, -0.5], [2.5, 1]])
    if name == "ldexp" or "d" not in "".join(theirs.types):
        x = numpy.array([[1, 6], [4, 3]])
    operands = (x, x.T)[: ours.nin]
    with numpy.errstate(all="ignore"):
        assert_same(ours(*map(np.asarray, operands)), theirs(*operands), ulps=4)


def test_scalar_types():
    x, total = np.ones(2, np.float32), np.ones(2, np.float32).sum()
    assert x.dtype == np.float32 == numpy.float32 == x.dtype.type != np.float64
    assert {np.float32: 1}[x.dtype.type] == 1
    assert [isinstance(total, kind) for kind in (np.float32, np.floating, np.integer)] == [1, 1, 0]
    assert [isinstance(x, kind) for kind in (np.ndarray, np.generic)] == [True, False]
    assert np.issubdtype(x.dtype, np.floating) and not np.issubdtype(np.uint8, np.signedinteger)
    assert np.isdtype(x.dtype, "real floating")
    assert np.result_type(np.int8, x, 1.0) == np.promote_types(np.int16, np.float16) == np.float32
    assert np.can_cast(x, np.float16, "same_kind") and not np.can_cast(np.int64, np.float32)
    assert np.min_scalar_type(np.int64(300)) == np.uint16
    assert np.common_type(x, np.arange(2)) == np.float64
    assert np.finfo(np.float32).resolution == numpy.finfo(numpy.float32).resolution
    assert np.iinfo(np.int8).min == -128
    assert numpy.zeros(1).astype(np.float16).dtype == numpy.float16
    with pytest.raises(OverflowError):
        np.uint8(300)


def test_error_states_that_cannot_be_honoured_are_refused():
    with np.errstate(divide="ignore"):
        assert np.log(np.zeros(1)) == -np.inf
        assert np.geterr()["divide"] == "ignore"
    for call in np.errstate, np.seterr:
        with pytest.raises(eo.UnsupportedError, match="invalid='raise'"):
            call(invalid="raise")


def test_files_buffers_and_text(tmp_path):
    x = np.arange(6.0).reshape(2, 3)
    np.save(tmp_path / "a.npy", x)
    np.savetxt(tmp_path / "a.txt", x)
    x.tofile(tmp_path / "a.raw")
    loaded = [
        np.load(tmp_path / "a.npy"),
        np.loadtxt(tmp_path / "a.txt"),
        np.genfromtxt(tmp_path / "a.txt"),
        np.from_dlpack(x.numpy()),
    ]
    for save in np.savez, np.savez_compressed:
        save(tmp_path / "a.npz", x=x)
        with np.load(tmp_path / "a.npz") as archive:
            loaded += [archive[name] for name in archive.files]
    flat = np.fromfile(tmp_path / "a.raw"), np.frombuffer(x.tobytes()), np.fromiter(x.flat, float)
    assert_same([*loaded, *(each.reshape(2, 3) for each in flat)], [x.numpy()] * 9)
    assert_same(np.fromstring("1 2", int, sep=" "), numpy.array([1, 2]))
    assert np.array2string(x[0]) == np.array_str(x[0]) == "[0. 1. 2.]"
    assert np.array_repr(x[0]) == "array([0., 1., 2.])"
    assert np.format_float_positional(x[0, 1]) + np.format_float_scientific(x[0, 1]) == "1.1.e+00"


def test_copies_are_apart_from_their_source():
    x = np.zeros(2)
    copies = copy.copy(x), copy.deepcopy({"x": x})["x"]
    x[0] = 1
    assert [each.tolist() for each in copies] == [[0, 0]] * 2
    assert np.empty(2).shape == np.broadcast_shapes((1,), 2)
    assert eo.fuse(lambda x: copy.deepcopy([x])[0] + 1)(x).tolist() == [2, 1]


@pytest.mark.parametrize(
    "write",
    [
        lambda row: np.add(row, 1, out=row),
        lambda row: np.cumsum(row, out=row),
        lambda row: np.add.at(row, [0], 1),
        lambda row: np.copyto(row, 5),
        lambda row: row.fill(5),
        lambda row: row[::-1].sort(),
        lambda row: row.real.put(0, 5),
        lambda row: np.flip(row).flat.__setitem__(0, 7),
    ],
)
def test_a_function_that_writes_into_a_view_warns(write):
    x = np.arange(6.0).reshape(2, 3)
    with pytest.warns(eo.LostWriteWarning):
        write(x[1])
