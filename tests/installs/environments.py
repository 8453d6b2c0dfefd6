"""New virtual environments, which see nothing of the checkout."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from tests.helpers import ROOT
from tests.java import hosts

PROGRAMS = Path(__file__).parent / "programs"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def claimed_pythons() -> list[str]:
    return re.findall(r"Python :: (3\.\d+)", "\n".join(PROJECT["classifiers"]))


def conda_python(version: str) -> Path:
    prefix = ROOT / ".cache" / f"python-{version}"
    if not (python := prefix / "bin" / "python").is_file():
        create = ["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge"]
        subprocess.run([*create, f"python={version}"], check=True)
    return python


class Environment:
    """A virtual environment with a working folder and a cache of its own."""

    def __init__(self, folder: Path, python: Path | str = sys.executable):
        self.folder, self.bin = folder, folder / "venv" / "bin"
        shutil.copytree(PROGRAMS, folder)
        subprocess.run([python, "-m", "venv", self.bin.parent], check=True)

    def attempt(self, *command: object, **variables: str) -> subprocess.CompletedProcess[str]:
        left_out = re.compile("^(PYTHON|JAVA_|CLASSPATH$|EAGEROPS_|ORT_WEBGPU_|VIRTUAL_ENV$)")
        inherited = {name: value for name, value in os.environ.items() if not left_out.match(name)}
        own = {"EAGEROPS_CACHE": str(self.folder / "cache"), **variables}
        words = list(map(str, command))
        return subprocess.run(
            words,
            env=inherited | own,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=1800,
        )

    def run(self, *command: object, **variables: str) -> str:
        done = self.attempt(*command, **variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def python(self, *words: object) -> str:
        return self.run(self.bin / "python", *words)

    def install(self, *requirements: object) -> "Environment":
        self.python("-m", "pip", "install", "--quiet", "--no-compile", *requirements)
        return self

    def check_python(self) -> None:
        """The program compares itself with NumPy, and says which eagerops it imported."""
        assert Path(self.python("-W", "error", "glue.py").strip()).is_relative_to(self.bin.parent)

    def check_java(self) -> None:
        """Runs the file that `check_python` exported. Neither Maven nor Python is on the PATH."""
        eagerops, expected = self.bin / "eagerops", "[1, 0]\n"
        old = {"JAVA_HOME": str(hosts.old_jdk()), "PATH": ""}
        assert self.run(eagerops, "java", "Glue.java", **old) == expected
        jar = self.run(eagerops, "classpath", **old).strip()
        java = hosts.new_jdk() / "bin" / "java", "--enable-native-access=ALL-UNNAMED"
        assert self.run(*java, "-cp", jar, "Glue.java", PATH="") == expected
