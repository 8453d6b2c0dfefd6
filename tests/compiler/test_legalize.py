"""What holds for the graphs of all ops: their refusals, layouts, opsets and sizes."""

import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.function import compile_for
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.target import Target
from eagerops._compiler.types import Type
from tests.helpers import assert_same


@pytest.mark.parametrize(
    "call",
    [
        lambda: ops.Softmax(np.float32([1]), axis=2**32),
    ],
)
def test_invalid_calls_are_errors(call):
    with pytest.raises(eo.Error):
        call()


def awkward_copies(x):
    yield np.repeat(x, 2, axis=1)[:, ::2]
    yield np.asfortranarray(x)
    yield x[::-1].copy()[::-1]
    yield np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape)
    yield np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)
    if x.dtype != eo.bfloat16:
        yield x.astype(x.dtype.newbyteorder(">"))


@pytest.mark.parametrize("dtype", [eo.float32, eo.int64, eo.bfloat16])
def test_memory_layout_does_not_matter(dtype):
    x = np.arange(6).reshape(2, 3).astype(dtype)
    for given in awkward_copies(x):
        assert_same(ops.Add(given, eo.asarray(given)), x + x)
        if dtype != eo.bfloat16:
            assert_same(ops.SequenceAt([given], 0), x)
            assert_same(ops.Constant(value=given), x)


def test_an_opset_keeps_its_own_meaning():
    x = np.zeros((2, 2, 2), np.float32)
    assert eo.call("Softmax", x, axis=1).tolist()[0][0][0] == 0.5
    assert eo.call("Softmax", x, axis=1, opset=11).tolist()[0][0][0] == 0.25
    assert eo.call("Unsqueeze", x.astype(np.int16), axes=[0], opset=11).shape == (1, 2, 2, 2)
    assert eo.call("Relu", x - 1, opset=1).tolist() == x.tolist()


@pytest.mark.parametrize(
    ("name", "dtypes"),
    [
        ("Add", "ff"),
        ("Div", "ff"),
        ("Pow", "ff"),
        ("Where", "?ii"),
        ("Softmax", "f"),
        ("ReduceSum", "f"),
        ("Sign", "f"),
        ("Max", "ii"),
    ],
)
def test_what_ort_gets_right_stays_one_node(name, dtypes):
    types = [Type(np.dtype(code), 2) for code in dtypes]
    model = compile_for(Target(eo.device("cpu")), eo.op(name)._function, types, SHORT)
    assert [node.op_type for node in model.graph.node] == [name]
