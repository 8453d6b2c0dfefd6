"""MkDocs hooks that add to docs/ the README, the linked source files and the two references."""

import os
import posixpath
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from eagerops.java import _jdk
from tools.site.reference import reference_pages

ROOT = Path(__file__).parents[2]
# Code comes first, so that `functions[0](x)` in it is not taken for a link.
_CODE_OR_LINK = re.compile(r"```.*?```|`[^`]*`|\]\((?!\w+:|#)(?P<path>[^)#]+)", re.S)
_LANGUAGES = {".py": "python", ".java": "java", ".xml": "xml"}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    pages = {"index.md": (ROOT / "README.md").read_text("utf-8"), **reference_pages()}
    for origin in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in _linked_from(origin):
            if target.exists() and _address(target).startswith("source/"):
                pages[_address(target)] = _source_page(target)
    for name, text in pages.items():
        files.append(File.generated(config, name, content=text))
    style = Path(__file__).with_name("style.css")
    for name, data in [(style.name, style.read_bytes()), *_javadoc()]:
        files.append(File.generated(config, name, content=data))
    return files


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    """Links are written for a reader of the repository. Point them at the site's own pages."""
    name = page.file.src_uri
    if name.startswith(("reference/", "source/")):
        return markdown
    folder = ROOT if name == "index.md" else (ROOT / "docs" / name).parent

    def relink(match: re.Match[str]) -> str:
        if not match["path"]:
            return match[0]
        address = _address((folder / match["path"]).resolve())
        return "](" + posixpath.relpath(address, posixpath.dirname(name) or ".")

    return _CODE_OR_LINK.sub(relink, markdown)


def _linked_from(page: Path) -> set[Path]:
    matches = _CODE_OR_LINK.finditer(page.read_text("utf-8"))
    return {(page.parent / match["path"]).resolve() for match in matches if match["path"]}


def _address(target: Path) -> str:
    """The page that shows a file or a folder of the repository."""
    name = target.relative_to(ROOT).as_posix()
    if name == "README.md":
        return "index.md"
    return name.removeprefix("docs/") if name.startswith("docs/") else f"source/{name}.md"


def _source_page(target: Path) -> str:
    sources = (path for path in target.rglob("*") if path.suffix in _LANGUAGES)
    # Maven builds into a folder named `target`.
    below = sorted(path for path in sources if "target" not in path.relative_to(target).parts)
    parts = [f"---\nsearch:\n  exclude: true\n---\n# `{target.relative_to(ROOT).as_posix()}`"]
    for path in below or [target]:
        if path != target:
            parts.append(f"## `{path.relative_to(target).as_posix()}`")
        parts.append(f"````{_LANGUAGES.get(path.suffix, 'text')}\n{path.read_text('utf-8')}````")
    return "\n\n".join(parts)


def _javadoc() -> Iterator[tuple[str, bytes]]:
    main = ROOT / "java_bridge" / "src" / "main"
    sources = os.pathsep.join(str(main / name) for name in ("java", "declarations"))
    with tempfile.TemporaryDirectory() as folder:
        command: list[str | Path] = [_jdk.home() / "bin" / "javadoc", "-J-XX:TieredStopAtLevel=1"]
        command += ["-quiet", "-Werror", "-Xdoclint:all,-missing", "-encoding", "UTF-8"]
        command += ["-header", '<a href="{@docRoot}/../index.html">Back to the manual</a>']
        subprocess.run([*command, "-sourcepath", sources, "-d", folder, "org.eagerops"], check=True)
        for path in Path(folder).rglob("*"):
            # MkDocs would take the licences that are written in Markdown for pages.
            if path.is_file():
                name = path.relative_to(folder).as_posix()
                yield "javadoc/" + re.sub(r"\.md$", ".txt", name), path.read_bytes()
