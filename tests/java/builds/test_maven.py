"""`mvn install` in a copy of java_bridge, and then a project that depends on the result."""

import re
import shutil
import sys
import zipfile

import pytest

import eagerops as eo
from eagerops.java import _jar
from tests.helpers import ROOT
from tests.java import hosts
from tests.java.hosts import JPYPE
from tools.maven_jars import ARTIFACTS

JAR = f"eagerops-{eo.__version__}"
PYTHON = f"-Deagerops.python={sys.executable}"
NEAREST = "[1, 2]\n"


def maven(project, *words):
    """Builds with no warning, and runs some tests."""
    env = hosts.environment(hosts.old_jdk(), MAVEN_OPTS="-XX:TieredStopAtLevel=1")
    command = ["mvn", "--batch-mode", "--no-transfer-progress", PYTHON, *words]
    done = hosts.run(command, env, cwd=project)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.findall(r"\[WARNING].*", done.stdout) == []
    assert re.search(r"Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: 0\n", done.stdout)
    return project / "target"


def copy(project, folder):
    return shutil.copytree(project, folder / project.name, ignore=shutil.ignore_patterns("target"))


def java(jdk, *words):
    done = hosts.run([jdk / "bin" / "java", PYTHON, *words], hosts.environment(jdk))
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("with a space")
    shutil.copy(ROOT / "LICENSE", folder)
    return maven(copy(ROOT / "java_bridge", folder), "install")


@pytest.fixture(scope="module")
def example(installed, tmp_path_factory):
    return maven(copy(ROOT / "examples" / "maven", tmp_path_factory.mktemp("example")), "package")


def test_the_jar_has_the_classes_and_the_id_of_the_wheels(installed):
    mavens, ours = zipfile.ZipFile(installed / f"{JAR}.jar"), zipfile.ZipFile(hosts.jar())
    classes = [
        {name for name in jar.namelist() if re.fullmatch(r"[\w/$]+\.class", name)}
        for jar in (mavens, ours)
    ]
    assert classes[0] == classes[1]
    assert mavens.read("org/eagerops/internal/build.txt").decode() == _jar.build_id()


def test_there_are_sources_and_javadoc(installed):
    sources, javadoc = (
        zipfile.ZipFile(installed / f"{JAR}-{kind}.jar").namelist()
        for kind in ("sources", "javadoc")
    )
    assert "org/eagerops/Tensor.java" in sources
    assert any(name.endswith("org/eagerops/Tensor.html") for name in javadoc)
    assert not any("/internal/" in name for name in javadoc)


def test_the_junit_tests_pass_on_the_new_jdk_too(installed):
    maven(installed.parent, "surefire:test", f"-Djvm={hosts.new_jdk() / 'bin' / 'java'}")


def test_the_dependency_brings_no_other(example):
    jna = ARTIFACTS["jna"].rpartition(":")[2]  # The example asks for this one itself.
    assert {path.name for path in (example / "lib").iterdir()} == {f"{JAR}.jar", f"jna-{jna}.jar"}


def test_the_example_runs_through_jna(example):
    assert java(hosts.old_jdk(), "-jar", example / "nearest.jar") == NEAREST


def test_the_example_runs_on_the_module_path_without_jna(example):
    modules = ["-p", example / "lib" / f"{JAR}.jar", "--add-modules", "org.eagerops"]
    program = ["-cp", example / "classes", "com.example.Nearest"]
    assert (
        java(hosts.new_jdk(), "--enable-native-access=org.eagerops", *modules, *program) == NEAREST
    )


def test_the_example_runs_under_the_launcher(example):
    done = JPYPE.run(example, "-jar", example / "nearest.jar")
    assert (done.returncode, done.stdout, done.stderr) == (0, NEAREST, "")
