"""onnx's single-node backend cases, as calls."""

import hashlib
import os
import pickle
import tempfile
import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import onnx
from onnx.backend.test.loader import load_model_tests

import eagerops as eo


@dataclass
class Case:
    name: str
    model: onnx.ModelProto
    inputs: list
    expected: list
    rtol: float
    atol: float

    @property
    def node(self):
        return self.model.graph.node[0]

    def arguments(self):
        given = dict(zip((x.name for x in self.model.graph.input), self.inputs, strict=False))
        attributes = {
            each.name: onnx.helper.get_attribute_value(each) for each in self.node.attribute
        }
        return [given[name] if name else None for name in self.node.input], attributes

    def call(self, inputs, attributes):
        node = self.node
        opset = next(each.version for each in self.model.opset_import if each.domain == node.domain)
        count = len(node.output)
        results = eo.call(
            node.op_type, *inputs, domain=node.domain, opset=opset, outputs=count, **attributes
        )
        by_name = dict(zip(node.output, results if count > 1 else [results], strict=True))
        return [by_name[output.name] for output in self.model.graph.output]

    def check(self, results):
        """As onnx's own runner compares."""
        _compare(results, self.expected, self)


def _compare(actual, expected, case):
    if isinstance(expected, list):
        assert len(actual) == len(expected)
        for one, other in zip(actual, expected, strict=True):
            _compare(one, other, case)
        return
    if expected is None:
        assert actual is None
        return
    got, expected = (
        actual.numpy() if isinstance(actual, eo.Tensor) else actual,
        np.asarray(expected),
    )
    assert got.shape == expected.shape
    if expected.dtype.kind in "OU":
        assert got.tolist() == expected.tolist()
        return
    assert got.dtype == expected.dtype
    if expected.dtype.kind in "biu":
        np.testing.assert_array_equal(got, expected)
        return
    rtol = max(case.rtol, 2**-6) if expected.dtype == eo.bfloat16 else case.rtol
    np.testing.assert_allclose(got.astype(float), expected.astype(float), rtol=rtol, atol=case.atol)


def _plain(value):
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


@cache
def load():
    """By name. Generating them takes 20 s, so they are kept in the checkout's cache folder."""
    versions = hashlib.sha256(f"{onnx.__version__} {np.__version__}".encode()).hexdigest()[:12]
    path = Path(__file__).parents[2] / ".cache" / f"backend-cases-{versions}.pickle"
    if not path.exists():
        with warnings.catch_warnings(action="ignore"):
            loaded = load_model_tests(kind="node")
        rows = [
            (
                case.name.removeprefix("test_"),
                case.model,
                *(_plain([*part]) for part in case.data_sets[0]),
                case.rtol,
                case.atol,
            )
            for case in loaded
            if "_expanded" not in case.name and len(case.model.graph.node) == 1
        ]
        path.parent.mkdir(exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            pickle.dump(rows, draft)
        os.replace(draft.name, path)
    return {row[0]: Case(*row) for row in pickle.loads(path.read_bytes())}
