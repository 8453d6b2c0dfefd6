import io
import os
import subprocess
import sys

import pytest

from eagerops import java
from eagerops._cli import main
from eagerops._runtime import registry

pytestmark = pytest.mark.cpu_only


def outcomes(capsys, *arguments):
    assert main(["ops", *arguments]) == 0
    head, rows = capsys.readouterr().out.rsplit(":\n", 1)
    return head, dict(line.split(maxsplit=1) for line in rows.splitlines())


def test_listing(capsys):
    assert main(["ops"]) == 0
    assert {"TopK", "LabelEncoder", "FastGelu"} <= set(capsys.readouterr().out.split())


def test_one_op(capsys):
    head, rows = outcomes(capsys, "Tan")
    assert head.startswith("Tan(input) -> output")
    assert (rows["float32"], rows["float64"]) == ("native", "lowered")
    head, rows = outcomes(capsys, "Conv")
    assert "Conv(X, W, B=None, *, auto_pad='NOTSET'" in head
    assert (rows["float32"], rows["bfloat16"], rows["float64"]) == (
        "native",
        "lowered",
        "unsupported",
    )


@pytest.mark.parametrize(
    "name", "Cast Constant ConstantOfShape Gather Range Reshape Resize Split TopK FastGelu".split()
)
def test_ops_with_unusual_signatures(capsys, name):
    # The float kernel of Range drifts, and so is not used.
    assert outcomes(capsys, name)[1]["int64" if name == "Range" else "float32"] == "native"


def test_a_misspelt_op(capsys):
    assert main(["ops", "Sofmax"]) == 1
    assert "did you mean 'Softmax'" in capsys.readouterr().err


def test_doctor():
    child = subprocess.run(
        [sys.executable, "-m", "eagerops", "doctor"], capture_output=True, text=True
    )
    rows = dict(line.split(maxsplit=1) for line in child.stdout.splitlines() if line)
    assert {"eagerops", "onnx", "numpy", "auto"} <= rows.keys()
    assert rows["cpu"].startswith("works")
    assert "cuda:0" in rows or "nvidia-smi" in rows["cuda"] or "pip " in rows["cuda"]


def test_one_distribution_installed_over_the_other(monkeypatch):
    monkeypatch.setattr(
        registry, "installed_runtimes", lambda: {"onnxruntime": "1", "onnxruntime-gpu": "1"}
    )
    assert "`onnxruntime` was installed over `onnxruntime-gpu`" in registry._why_no_cuda()


def test_it_prints_a_path_that_is_not_utf_8_and_refuses_such_a_word(capsys, monkeypatch):
    latin_1 = os.fsdecode(b"caf\xe9")
    for words in ["ops", latin_1], ["java", f"{latin_1}/Main.java"]:
        assert main(words) == 1
        assert "is not valid text" in capsys.readouterr().err
    monkeypatch.setattr(java, "classpath", lambda: latin_1)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True))
    assert (main(["classpath"]), sys.stdout.buffer.getvalue()) == (0, b"caf\xe9\n")
