"""Follows docs/tutorial.md as a reader would, and compares what its commands print with the page.

| block | the test |
|---|---|
| `sh` | runs it, unless it installs something |
| any language with a `title` | saves it under that name |
| `diff` with a `title` | applies it to that file |
| `console` | runs its first line, which must print the others |
"""

import doctest
import os
import re
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT
from tests.java import hosts
from tests.pretrained import exported

BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.S | re.M)


def patched(text, diff):
    for change in diff.strip("\n").split("\n\n"):
        old, new = (
            "".join(f"{line[1:]}\n" for line in change.splitlines() if line[0] in signs)
            for signs in (" -", " +")
        )
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def is_shown_by(page, output):
    if page.startswith("name "):  # A profile, whose times vary, and with them its order.
        shown, printed = ({(*row.split()[:3],) for row in x.splitlines()} for x in (page, output))
        return shown - printed == {("...",)} or shown == printed
    return doctest.OutputChecker().check_output(page, output, doctest.ELLIPSIS)


@pytest.mark.models
@pytest.mark.cpu_only
def test_every_step(tmp_path):
    exported("detr-resnet-50"), exported("resnet-50")
    (tmp_path / "tools").symlink_to(ROOT / "tools")
    folder, jdk = tmp_path / "tutorial", hosts.old_jdk()
    path = [Path(sys.executable).parent, jdk / "bin", os.environ["PATH"]]
    environment = hosts.environment(jdk, PATH=os.pathsep.join(map(str, path)))
    # An edit in the same second could otherwise be hidden by the old bytecode.
    environment["PYTHONDONTWRITEBYTECODE"] = "1"

    def shell(commands):
        here = folder if folder.is_dir() else tmp_path
        done = hosts.run(["bash", "-ec", commands], environment, cwd=here)
        assert done.returncode == 0, done.stderr
        return done.stderr + done.stdout

    blocks = BLOCK.findall((ROOT / "docs" / "tutorial.md").read_text("utf-8"))
    for language, title, text in blocks:
        if language == "diff":
            (folder / title).write_text(patched((folder / title).read_text(), text))
        elif title:
            (folder / title).write_text(text)
        elif language == "console":
            command, expected = text.removeprefix("$ ").split("\n", 1)
            assert is_shown_by(expected, output := shell(command)), output
        elif language == "sh" and "pip install" not in text:
            shell(text)
    assert (folder / "pets.onnx").is_file()
