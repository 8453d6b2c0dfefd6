"""Finding JDKs, and running the programs in tests/java/programs on each kind of host."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

from eagerops.java import _jdk, classpath
from tests.helpers import ROOT
from tools.maven_jars import maven_jar

PROGRAMS = Path(__file__).parent / "programs"
FOREIGN = 22


@cache
def jdks() -> dict[int, Path]:
    """By version, from EAGEROPS_TEST_JDKS, JAVA_HOME, the PATH and the usual folder."""
    folders = [
        *os.environ.get("EAGEROPS_TEST_JDKS", "").split(os.pathsep),
        os.environ.get("JAVA_HOME"),
        (javac := shutil.which("javac")) and Path(javac).resolve().parent.parent,
        *sorted(Path("/usr/lib/jvm").glob("*")),
    ]
    found = {}
    for folder in map(Path, filter(None, folders)):
        if (folder / "bin" / "javac").is_file() and (folder / "release").is_file():
            found.setdefault(_jdk.version(folder), folder)
    return found


def old_jdk() -> Path:
    return _jdk_in(range(_jdk.OLDEST, FOREIGN), f"from {_jdk.OLDEST} to {FOREIGN - 1}")


def new_jdk() -> Path:
    return _jdk_in(range(99, FOREIGN - 1, -1), f"{FOREIGN} or later")


def _jdk_in(versions: range, wanted: str) -> Path:
    for version in versions:
        if version in jdks():
            return jdks()[version]
    pytest.skip(f"there is no JDK {wanted}; name its folder in EAGEROPS_TEST_JDKS")


def environment(jdk: Path, **more: str) -> dict[str, str]:
    # With a software adapter allowed, the WebGPU plugin writes to stderr.
    left_out = re.compile("JAVA_|^CLASSPATH$|^ORT_WEBGPU_")
    inherited = {name: value for name, value in os.environ.items() if not left_out.search(name)}
    fixed = {"JAVA_HOME": str(jdk), "PYTHONPATH": str(ROOT), "LC_ALL": "C.UTF-8"}
    return {**inherited, **fixed, **more}


def run(command, env, **options) -> subprocess.CompletedProcess[str]:
    words = list(map(str, command))
    return subprocess.run(words, env=env, capture_output=True, text=True, timeout=300, **options)


@cache
def jar() -> Path:
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAVA_HOME", str(old_jdk()))
        return classpath()


def optional_jars() -> list[Path]:
    return [maven_jar("jna"), maven_jar("onnxruntime")]


def class_path(*entries: object) -> str:
    return os.pathsep.join(map(str, entries))


def compile_java(sources, folder: Path) -> Path:
    javac = [old_jdk() / "bin" / "javac", "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8"]
    path = class_path(jar(), *optional_jars())
    done = run([*javac, "-cp", path, "-d", folder, *sources], environment(old_jdk()))
    assert done.returncode == 0, done.stderr
    return folder


class Host(NamedTuple):
    """`eagerops java` on a JDK, or that JDK's own `java`, with or without JNA."""

    launcher: bool
    new: bool
    jna: bool = False

    @property
    def env(self) -> dict[str, str]:
        return environment(new_jdk() if self.new else old_jdk())

    def command(self, classes: Path, *words: object) -> list[str]:
        if self.launcher:
            start = [sys.executable, "-m", "eagerops", "java", "-cp", classes]
        else:
            java = Path(self.env["JAVA_HOME"], "bin", "java")
            path = class_path(classes, jar(), *([maven_jar("jna")] if self.jna else []))
            start = [java, "--enable-native-access=ALL-UNNAMED", "-cp", path]
        return list(map(str, [*start, *words]))

    def run(self, classes: Path, *words: object, **options) -> subprocess.CompletedProcess[str]:
        return run(self.command(classes, *words), self.env, **options)


JPYPE, JPYPE_NEW, PLAIN, PLAIN_OLD = (
    Host(launcher=True, new=False),
    Host(launcher=True, new=True),
    Host(launcher=False, new=True),
    Host(launcher=False, new=False),
)
JNA = Host(launcher=False, new=False, jna=True)
on_both_hosts = pytest.mark.parametrize("host", [JPYPE, PLAIN], ids=["jpype", "foreign"])
on_every_host = pytest.mark.parametrize(
    "host", [JPYPE, PLAIN, JNA], ids=["jpype", "foreign", "jna"]
)
