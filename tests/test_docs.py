import re

import pytest

from tests.helpers import ROOT, run_python
from tests.pretrained import exported
from tools.export_models import MODELS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_MODELS = "<!-- needs: models -->"


def pages():
    for page in PAGES:
        text = page.read_text("utf-8")
        if "```python\n" in text:
            yield pytest.param(
                text, id=page.name, marks=[pytest.mark.models] * (NEEDS_MODELS in text)
            )


@pytest.mark.cpu_only
@pytest.mark.parametrize("text", [*pages()])
def test_examples_run_in_order(text, tmp_path):
    for name in MODELS if NEEDS_MODELS in text else ():
        (tmp_path / name).symlink_to(exported(name))
    (tmp_path / "page.py").write_text(
        "\n".join(re.findall(r"```python\n(.*?)```", text, re.S)), "utf-8"
    )
    child = run_python(
        "import eagerops, os, runpy, sys; os.chdir(sys.argv[1]); sys.path.append(sys.argv[2]); "
        "runpy.run_path('page.py')",
        tmp_path,
        ROOT / "examples",
    )
    assert child.returncode == 0, child.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
