import importlib.util
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import eagerops as eo
from tests.helpers import run_python
from tests.runtime.test_device import other  # noqa: F401 - a fixture


@pytest.fixture
def library():
    # Found without importing the package, which would load the library itself.
    package = importlib.util.find_spec("onnxruntime_extensions")
    if package is None:
        pytest.skip("onnxruntime-extensions is not installed")
    return next(Path(package.origin).parent.glob("_extensions_pydll*.so"))


@pytest.mark.parametrize("order", ["library first", "device first"])
def test_custom_ops_work_on_every_device_and_exit_is_clean(library, other, order, tmp_path):  # noqa: F811
    if order == "device first":  # And from a path that is not UTF-8.
        library = shutil.copy(library, tmp_path / os.fsdecode(b"caf\xe9.so"))
    child = run_python(
        """
        import sys, warnings, onnx
        library, name, order = sys.argv[1:]
        warnings.simplefilter("ignore", eo.FallbackWarning)
        upper = eo.op("StringUpper", domain="ai.onnx.contrib")
        if order == "device first":
            kept = eo.ones(2, eo.float32, device=name) + 1
            try:
                upper(["a"])
            except eo.Error as error:
                assert "load_op_library" in str(error)
        eo.load_op_library(library)
        eo.load_op_library(library)
        model = onnx.parser.parse_model('''<ir_version: 8, opset_import: ["": 17, "ai.onnx.contrib": 1]>
            m (string[N] s, float[N] x) => (string[N] t, float[N] y) {
                t = ai.onnx.contrib.StringUpper(s)
                y = Neg(x)
            }''')
        for device in "cpu", name:
            t, y = eo.load(model, device)(s=["b"], x=[1]).values()
            print(upper(eo.asarray(["a"], device=device)).item(), t.item(), y.item())
        eo.clear_cache()
        sys.exit(7)
        """,
        library,
        other,
        order,
    )
    assert (child.returncode, child.stdout) == (7, "A B -1.0\n" * 2), child.stderr


def test_a_missing_or_wrong_library(tmp_path):
    with pytest.raises(FileNotFoundError, match="no custom-op library"):
        eo.load_op_library(tmp_path / "ops.so")
    (tmp_path / "ops.so").write_text("text")
    with pytest.raises(ValueError, match="cannot load"):
        eo.load_op_library(tmp_path / "ops.so")
    with pytest.raises(ValueError, match="does not export RegisterCustomOps"):
        eo.load_op_library(np._core._multiarray_umath.__file__)
