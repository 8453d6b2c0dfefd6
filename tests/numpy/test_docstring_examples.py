"""What the docstrings of `eagerops.numpy` show is what NumPy itself gives."""

import ast
import doctest

import numpy
import pytest

import eagerops as eo
import eagerops.numpy
from tests.helpers import ROOT
from tests.test_docstrings import docstrings_in

pytestmark = pytest.mark.cpu_only

FOLDER = ROOT / "eagerops" / "_array" / "numpy_api"
PATHS = [path for path in sorted(FOLDER.glob("*.py")) if ">>> " in path.read_text("utf-8")]


def values_of(examples, np):
    scope = {"np": np, "numpy": numpy}
    for example in examples:
        is_expression = isinstance(ast.parse(example.source).body[0], ast.Expr)
        yield (eval if is_expression else exec)(example.source, scope)


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_numpy_gives_the_same(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for text, _ in docstrings_in(path):
        examples = doctest.DocTestParser().get_examples(text)
        with numpy.errstate(all="ignore"):
            results = [[*values_of(examples, np)] for np in (eagerops.numpy, numpy)]
        for example, ours, theirs in zip(examples, *results, strict=True):
            if isinstance(ours, eo.Tensor):
                numpy.testing.assert_allclose(
                    ours.numpy(), theirs, err_msg=example.source, strict=True
                )
            else:
                assert ours == theirs, example.source
