"""The examples in docstrings run, and give what they show."""

import ast
import doctest

import numpy
import onnx
import pytest

import eagerops as eo
import eagerops.numpy
from eagerops import generation
from tests.helpers import ROOT
from tests.pretrained import exported
from tools.export_models import MODELS

pytestmark = pytest.mark.cpu_only

PACKAGE = ROOT / "eagerops"
WITH_EXAMPLES = [
    path for path in sorted(PACKAGE.rglob("*.py")) if ">>> " in path.read_text("utf-8")
]


def scope_for(path):
    """The names that an example need not import. In `eagerops.numpy`, `np` is that module."""
    is_numpy_api = {"numpy", "numpy_api", "distributions.py"} & {*path.relative_to(PACKAGE).parts}
    np = eagerops.numpy if is_numpy_api else numpy
    return {
        "eo": eo,
        "generation": generation,
        "np": np,
        "numpy": numpy,
        "onnx": onnx,
        "ops": eo.ops,
    }


def docstrings_in(path):
    """From the source, so that those of constants and of decorated functions are among them."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        match node:
            case ast.Expr(ast.Constant(str(text))):
                yield text, node.lineno


def models_in(path):
    """The pretrained models that a file's examples name."""
    return [name for name in MODELS if f'("{name}")' in path.read_text("utf-8")]


@pytest.mark.parametrize(
    "path",
    [pytest.param(x, marks=[pytest.mark.models] * bool(models_in(x))) for x in WITH_EXAMPLES],
    ids=lambda x: x.relative_to(PACKAGE).as_posix(),
)
def test_examples_give_what_they_show(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in models_in(path):
        (tmp_path / name).symlink_to(exported(name))
    options = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    runner, report = doctest.DocTestRunner(verbose=False, optionflags=options), []
    for text, line in docstrings_in(path):
        examples = doctest.DocTestParser().get_doctest(text, scope_for(path), "", path, line - 1)
        runner.run(examples, out=report.append)
    assert runner.tries
    if runner.failures:
        pytest.fail("".join(report), pytrace=False)
