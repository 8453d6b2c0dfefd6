"""Showing that a rewrite is still needed: stock ORT gets a case wrong, and we get it right."""

import pickle
from unittest import mock

import numpy as np
import onnx
import pytest

import eagerops as eo
from eagerops._compiler import schemas
from eagerops._compiler.function import OPSETS
from eagerops._compiler.rules.rule import Rewrite
from eagerops._runtime import binding
from tests.compiler.sweep.case import assert_agrees
from tests.helpers import run_python

# The rewrites that some test answers for.
WITNESSED = set()
_GONE = "stock ORT gets this right now; give the rewrite a `before`, or remove it"


def witness(rewrite, on="cpu"):
    """Marks the test of a rewrite's fault, which runs on that device and on the ORTs that need it."""
    WITNESSED.add(rewrite)
    is_needed = rewrite.before is None or rewrite.before > binding.RELEASE
    return pytest.mark.only_on(*[on] * is_needed)


def fault(rewrite, op_type, case, on="cpu", dies=False):
    """A row of a table of witnesses, with the arguments of `assert_corrects` as one parameter."""
    name = f"{rewrite.build.__name__.strip('_')}-{op_type}"
    return pytest.param((rewrite, op_type, case, dies), marks=witness(rewrite, on), id=name)


def assert_corrects(rewrite, op_type, case, dies=False, fails_apart=False):
    """`dies` is for a fault that ends the process, so that stock ORT runs in a child.

    `fails_apart` is for an error after which the process may die later.
    """
    device = eo.asarray(0).device
    expected, on_device = case.expected(op_type), str(device) != "cpu"
    assert_agrees(_run_using(rewrite, op_type, case), expected, case, on_device)
    model, feeds = stock_model(op_type, case)
    if dies or fails_apart:
        payload = pickle.dumps((model.SerializeToString(), feeds)).hex()
        code = "import pickle, sys; model, feeds = pickle.loads(bytes.fromhex(sys.argv[1]))\n"
        child = run_python(f"{code}eo.load(model, sys.argv[2]).run(feeds)", payload, device)
        assert child.returncode < 0 if dies else child.returncode, _GONE
        return
    try:
        assert_agrees([*eo.load(model).run(feeds).values()], expected, case, on_device)
    except (AssertionError, eo.Error):
        return
    pytest.fail(_GONE)


def assert_makes_it_load(rewrite, op_type, case):
    """For a fault by which stock ORT refuses a valid node that it has a kernel for."""
    assert_agrees(_run_using(rewrite, op_type, case), case.expected(op_type), case)
    assert _first_to_load(op_type, case) is None, _GONE


def stock_model(op_type, case):
    """The case as one node, at the first opset where ORT loads it, and its feeds."""
    found = _first_to_load(op_type, case)
    assert found, f"stock ORT has no kernel for this {op_type}, so a fallback is what it needs"
    return found


def _first_to_load(op_type, case):
    node = case.node(op_type)
    feeds = {name: np.asarray(x) for name, x in zip(node.input, case.inputs, strict=True) if name}
    inputs = [
        onnx.helper.make_tensor_value_info(
            name,
            onnx.helper.np_dtype_to_tensor_dtype(x.dtype),
            # Inference takes Resize's sizes for empty unless their length is declared.
            x.shape if (op_type, name) == ("Resize", "x3") else [None] * x.ndim,
        )
        for name, x in feeds.items()
    ]
    outputs = [onnx.ValueInfoProto(name=name) for name in node.output]
    graph = onnx.helper.make_graph([node], op_type, inputs, outputs)
    for opset in OPSETS:
        versions = {case.domain: schemas.find(op_type, case.domain).version, "": opset}
        imports = [onnx.helper.make_opsetid(*each) for each in versions.items()]
        model = onnx.helper.make_model(graph, opset_imports=imports, ir_version=10)
        try:
            eo.load(model, "cpu")
        except eo.Error:
            continue
        return model, feeds
    return None


def _run_using(rewrite, op_type, case):
    used, build = [], Rewrite.__call__

    def noting(self, graph, node):
        results = build(self, graph, node)
        used.extend([self] * bool(results))
        return results

    eo.clear_cache()
    with mock.patch.object(Rewrite, "__call__", noting):
        results = case.run(op_type)
    assert rewrite in used, "the case does not reach the rewrite"
    return results
