"""The user's JDK: the one in JAVA_HOME, or else the one that `java` on the PATH belongs to."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path

from eagerops._errors import MissingFileError, UnsupportedError

OLDEST = 17
_ADVICE = f"install a JDK {OLDEST} or later, and set JAVA_HOME to it or put it on the PATH"
_JVM_LIBRARIES = ("lib/server/libjvm.so", "lib/server/libjvm.dylib", "bin/server/jvm.dll")


def home() -> Path:
    folder = Path(os.environ.get("JAVA_HOME") or _home_on_path())
    if not shutil.which("java", path=folder / "bin"):
        raise MissingFileError(f"JAVA_HOME is {folder}, which has no bin/java; {_ADVICE}")
    if (found := version(folder)) < OLDEST:
        raise UnsupportedError(f"{folder} is Java {found}; {_ADVICE}")
    return folder


def version(folder: Path) -> int:
    """The feature release, such as 17."""
    release = folder / "release"
    text = release.read_text(encoding="utf-8") if release.is_file() else ""
    match = re.search(r'JAVA_VERSION="(?:1\.)?(\d+)', text)
    if match is None:
        raise UnsupportedError(f"{folder} has no `release` file that names its version; {_ADVICE}")
    return int(match[1])


def compiler() -> str:
    folder = home()
    javac = shutil.which("javac", path=folder / "bin")
    if javac is None:
        raise MissingFileError(f"{folder} is a Java runtime with no compiler; {_ADVICE}")
    return javac


def jvm_library() -> Path:
    folder = home()
    for name in _JVM_LIBRARIES:
        if (folder / name).is_file():
            return folder / name
    raise MissingFileError(f"{folder} has no JVM library to load; {_ADVICE}")


def _home_on_path() -> Path:
    java = shutil.which("java")
    if java is None:
        raise MissingFileError(f"there is no Java here; {_ADVICE}")
    folder = Path(java).resolve().parent.parent
    if (folder / "release").is_file():
        return folder
    # This one is a wrapper, as macOS and version managers install.
    asked = [java, "-XshowSettings:properties", "-version"]
    settings = subprocess.run(asked, capture_output=True, text=True, check=False).stderr
    match = re.search(r"java\.home = (.+)", settings)
    if match is None:
        raise MissingFileError(f"{java} does not run; {_ADVICE}")
    return Path(match[1])
