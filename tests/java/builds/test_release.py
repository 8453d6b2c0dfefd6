"""The first release, built from the repository's history, beside what is here now."""

import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import onnxruntime_extensions
import pytest

from eagerops.java import _jar
from tests.helpers import ROOT
from tests.java import hosts
from tests.java.hosts import JNA, JPYPE, PLAIN
from tests.java.test_api import models  # noqa: F401

RELEASE = "59aa140be4402e43d5b5b5950278eedfd5a7ee5f"


class Release:
    """Its files, the jar that its own code builds, and its test programs compiled against that."""

    def __init__(self, folder: Path):
        self.folder, self.classes = folder, folder / "classes"
        archive = [
            "git",
            "archive",
            "--format=zip",
            RELEASE,
            "eagerops",
            "java_bridge",
            "tests/java",
        ]
        done = subprocess.run(archive, cwd=ROOT, capture_output=True)
        if done.returncode:
            pytest.skip(f"this needs a clone with its history: {done.stderr.decode()}")
        zipfile.ZipFile(io.BytesIO(done.stdout)).extractall(folder)
        jdk = hosts.old_jdk()
        self.env = hosts.environment(jdk, PYTHONPATH=str(folder), EAGEROPS_CACHE=str(folder))
        self.jar = self.run(sys.executable, "-m", "eagerops", "classpath").strip()
        sources = sorted((folder / "tests" / "java" / "programs").glob("*.java"))
        self.checks = [source.stem for source in sources if source.stem.endswith("Checks")]
        self.run(jdk / "bin" / "javac", "-cp", self.jar, "-d", self.classes, *sources)

    def run(self, *command: object) -> str:
        done = hosts.run(command, self.env, cwd=self.folder)
        assert done.returncode == 0, done.stderr
        return done.stdout


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return Release(tmp_path_factory.mktemp("release"))


def lines_of(kind, output):
    return [line.split("\t")[1:] for line in output.splitlines() if line.startswith(f"{kind}\t")]


def test_its_programs_print_on_the_new_jar_what_they_printed_on_its_own(release, models):  # noqa: F811
    library = onnxruntime_extensions.get_library_path()
    words = ["-Xmx256m", f"-Dmodels={models}", f"-Dlibrary={library}", "Check", *release.checks]
    before = release.run(*JPYPE.command(release.classes, *words))
    done = JNA.run(release.classes, *words)
    passed = [{name for (name,) in lines_of("passed", text)} for text in (before, done.stdout)]
    assert passed[1] == passed[0], done.stderr

    values = lines_of("value", before)
    assert len(values) > 100
    for (*old, expected), (*new, elements) in zip(
        values, lines_of("value", done.stdout), strict=True
    ):
        assert new == old
        np.testing.assert_allclose(json.loads(elements), json.loads(expected), 1e-5, err_msg=old[0])


def test_all_that_a_program_could_link_to_is_still_there(release, tmp_path):
    hosts.compile_java([hosts.PROGRAMS / "Linkage.java"], tmp_path)
    before, now = (
        set(
            JNA.run(tmp_path, "Linkage", jar, *hosts.optional_jars(), check=True).stdout.split("\n")
        )
        for jar in (release.jar, hosts.jar())
    )
    assert len(before) > 1000
    assert before - now == set()


@pytest.mark.parametrize("host", [JPYPE, PLAIN], ids=["jpype", "foreign"])
def test_the_package_refuses_its_jar(host, release):
    done = host.run(hosts.class_path(release.classes, release.jar), "Busy", "exit")
    assert done.returncode == 1
    assert f"of an older eagerops, but the Python package is {_jar.build_id()}; " in done.stderr


def test_the_jar_refuses_its_package(release):
    done = hosts.run(JNA.command(release.classes, "Busy", "exit"), release.env)
    assert done.returncode == 1
    assert "SetupException" in done.stderr
    assert f"of eagerops {_jar.build_id()}, but the Python package is 0.1.0; " in done.stderr
