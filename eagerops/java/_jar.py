"""Building the jar from the Java sources that come with the package."""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import eagerops
from eagerops._errors import InvalidValueError
from eagerops.java import _jdk

_HERE = Path(__file__).resolve().parent
# A wheel has the sources inside the package, and a checkout has them beside it.
_MAIN = (
    _HERE / "sources"
    if (_HERE / "sources").is_dir()
    else _HERE.parent.parent / "java_bridge" / "src" / "main"
)
SOURCES = _MAIN / "java"
# Signatures stand in for the optional jars (JNA, ONNX Runtime), so that a JDK is all it takes.
# The path is relative to SOURCES, since a search path cannot hold a folder with ":" in its name.
WITHOUT_OPTIONAL_JARS = ("-sourcepath", os.path.join(os.pardir, "declarations"), "-implicit:none")
_MANIFEST = "Manifest-Version: 1.0\nAutomatic-Module-Name: org.eagerops\n"


def classpath() -> Path:
    """The jar of the package `org.eagerops`. The first call builds it, with the user's JDK.

    It is kept in EAGEROPS_CACHE, or else in the folder `eagerops` of the user's cache.
    """
    resources = {
        "META-INF/MANIFEST.MF": _MANIFEST.encode(),
        # Where a plain `java` finds Python, and which build of eagerops that must have.
        "org/eagerops/internal/python.txt": os.fsencode(sys.executable),
        "org/eagerops/internal/build.txt": build_id().encode(),
    }
    digest = hashlib.sha256(repr(resources).encode())
    jar = _cache() / digest.hexdigest()[:16] / f"eagerops-{eagerops.__version__}.jar"
    if not jar.is_file():
        _build(jar, _sources(), resources)
    return jar


def build_id() -> str:
    """The version, and a digest of the Java sources, since two checkouts can share a version.

    The digest is the total of Ant's `checksum` task, which is how Maven's jar gets the same one.
    """
    total = hashlib.sha256()
    for source in _sources():
        total.update(hashlib.sha256((SOURCES / source).read_bytes()).digest() + source.encode())
    return f"{eagerops.__version__}+{total.hexdigest()[:12]}"


def check_build(jar_id: str | None) -> None:
    """Refuse a jar of another build. The first release's jar has no id."""
    if jar_id != build_id():
        raise InvalidValueError(
            f"the jar is of {f'eagerops {jar_id}' if jar_id else 'an older eagerops'}, but the "
            f"Python package is {build_id()}; install both from the same source, or use the jar "
            "that `eagerops classpath` prints"
        )


def _sources() -> list[str]:
    return sorted(path.relative_to(SOURCES).as_posix() for path in SOURCES.rglob("*.java"))


def _cache() -> Path:
    if chosen := os.environ.get("EAGEROPS_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "eagerops"


def _build(jar: Path, sources: list[str], resources: dict[str, bytes]) -> None:
    javac = _jdk.compiler()
    try:
        jar.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(dir=jar.parent)
    except OSError as error:
        raise InvalidValueError(
            f"cannot write to {jar.parent}: {error.strerror}; set EAGEROPS_CACHE to another folder"
        ) from None
    with scratch as folder:
        classes, built = Path(folder, "classes"), Path(folder, jar.name)
        options = ["--release", str(_jdk.OLDEST), "-encoding", "UTF-8", "-g", "-parameters"]
        # A compiler that runs for seconds is done sooner without the optimizing JIT.
        quickly = ["-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", "."]
        options += [*quickly, *WITHOUT_OPTIONAL_JARS, "-d", str(classes)]
        command = [javac, *options, *sources]
        compiled = subprocess.run(command, cwd=SOURCES, capture_output=True, text=True, check=False)
        if compiled.returncode:
            raise InvalidValueError(f"{javac} could not build the jar:\n{compiled.stderr}")
        with zipfile.ZipFile(built, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in resources.items():
                archive.writestr(name, content)
            for path in sorted(classes.rglob("*.class")):
                archive.write(path, path.relative_to(classes))
        # Other processes may be building it too. Each sees a whole jar or none.
        built.replace(jar)
