"""What mypy and pyright say of users' code: the other files of this folder.

A line that ends in `# wrong` must be flagged by both, and no other line by either. The files are
only read, never run.
"""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT

HERE = Path(__file__).resolve()
SAMPLES = sorted({*HERE.parent.glob("*.py")} - {HERE})
# Our settings are strict, and share their cache with `make lint`. Users need not annotate.
ONLY_STRICT = {"import-untyped", "no-any-return", "no-untyped-call", "no-untyped-def"}
# Glue reuses a name for a list and then its array, and does not annotate an empty dict.
LENIENT = "# mypy: allow-redefinition, disable-error-code=var-annotated\n"


@pytest.fixture
def glue(tmp_path):
    """Code that was written for NumPy, with only its import changed. All of it is right."""
    for path in (ROOT / "tests" / "numpy" / "glue").glob("*.py"):
        code = path.read_text("utf-8").replace("import numpy as np", "import eagerops.numpy as np")
        # NumPy itself makes only the inputs, and its own stubs refuse some of those.
        code = code.replace("import numpy\n", "from typing import Any; numpy: Any = ...\n")
        (tmp_path / f"{path.stem}_glue.py").write_text(code + LENIENT, "utf-8")
    return sorted(tmp_path.iterdir())


def output_of(checker, *options):
    command = [sys.executable, "-m", checker, *options, *SAMPLES]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode in (0, 1), run.stdout + run.stderr
    return run.stdout


def mypy(others):
    # Not for pyright, which guesses types for Dask and ORT, and then flags their right use.
    examples = (ROOT / "examples").glob("*.py")
    output = output_of("mypy", "--output=json", *others, *examples)
    for each in map(json.loads, filter(None, output.splitlines())):
        if each["severity"] == "error" and each["code"] not in ONLY_STRICT:
            yield ROOT / each["file"], each["line"], each["message"]


def pyright(others):
    report = json.loads(
        output_of("pyright", "--outputjson", "--pythonpath", sys.executable, *others)
    )
    for each in report["generalDiagnostics"]:
        if each["severity"] == "error":
            yield Path(each["file"]), each["range"]["start"]["line"] + 1, each["message"]


@pytest.mark.parametrize("checker", [mypy, pyright])
def test_the_wrong_lines_are_flagged_and_no_others(checker, glue):
    flagged = {(path, number): message for path, number, message in checker(glue)}
    wrong = {
        (path, number): f"not flagged: {line.strip()}"
        for path in SAMPLES
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
        if line.endswith("# wrong")
    }
    assert wrong
    if misses := sorted(flagged.keys() ^ wrong.keys()):
        said = flagged | wrong
        lines = (f"{path.name}:{n}: {said[path, n]}" for path, n in misses)
        pytest.fail("\n".join(lines), pytrace=False)
