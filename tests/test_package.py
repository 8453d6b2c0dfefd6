"""The public face, the generated code, and the wheel."""

import inspect
import subprocess
import sys
import zipfile

import pytest

import eagerops as eo
import eagerops.numpy as enp
from eagerops import backend, generation, java
from tests.helpers import DATA, ROOT
from tools.generate_ops import generated_files

pytestmark = pytest.mark.cpu_only

NUMPY = enp, enp.fft, enp.linalg, enp.random, enp.lib.stride_tricks


def parameters(function):
    signature = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    return str(signature.replace(parameters=bare, return_annotation=signature.empty))


def described(name, value):
    if inspect.isfunction(value) or inspect.ismethod(value):
        yield name + parameters(value)
        return
    made_by_users = any(
        value is x for x in (generation.Decoder, generation.Pipeline, generation.Tokenizer)
    )
    yield name + (parameters(value) if made_by_users else "")
    if inspect.isclass(value):
        own = [each for each in value.__mro__ if each.__module__.startswith("eagerops.")]
        for member in sorted({member for each in own or [value] for member in vars(each)}):
            if not member.startswith("_"):
                yield from described(f"{name}.{member}", getattr(value, member))


def public_interface():
    for module in eo, backend, generation, java, eo.random, eo.fft, eo.linalg, *NUMPY:
        for name in sorted(module.__all__):
            yield from described(f"{module.__name__}.{name}", getattr(module, name))


def test_the_public_interface_is_pinned():
    """Lines may be added to this file. None may change or go, once released."""
    assert [*public_interface()] == (DATA / "public_interface.txt").read_text().splitlines()


def test_generated_files_are_current():
    stale = [
        path.name for path, text in generated_files().items() if path.read_text("utf-8") != text
    ]
    assert not stale, "run `make generate`"


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "-wn", "-o", tmp_path, ROOT],
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert "eagerops/py.typed" in wheel.namelist()
        wheel.extractall(tmp_path)
    code = "import eagerops as eo; print(eo.__file__, (eo.ones(2) + 1).tolist())"
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert output == f"{tmp_path / 'eagerops' / '__init__.py'} [2.0, 2.0]\n"
