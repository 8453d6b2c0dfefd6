"""What a program is told when a part is missing, or is of another build."""

import os
import re
import sys
import tomllib
import venv
import zipfile

import pytest

import eagerops as eo
from eagerops.java import _jar
from tests.helpers import ROOT, run_python
from tests.java import hosts
from tests.java.hosts import JNA, JPYPE, PLAIN, PLAIN_OLD
from tools.maven_jars import ARTIFACTS

pytestmark = pytest.mark.cpu_only


def refusal(host, classes, *options, **variables):
    done = hosts.run(host.command(classes, *options, "Busy", "exit"), host.env | variables)
    assert done.returncode == 1
    assert done.stderr.startswith('Exception in thread "main" org.eagerops.SetupException: ')
    return done.stderr


def test_an_old_jdk_asks_for_jna(classes):
    assert "add the dependency net.java.dev.jna:jna" in refusal(PLAIN_OLD, classes)


def test_jna_that_cannot_unpack_its_library_is_explained(classes):
    assert "-Djna.tmpdir" in refusal(JNA, classes, "-Djna.nounpack=true", "-Djna.nosys=true")


def test_a_missing_python_is_named(classes, tmp_path):
    message = refusal(JNA, classes, f"-Deagerops.python={tmp_path}")
    assert f"Tried {tmp_path}/bin/python: Cannot run program" in message


def test_a_python_without_the_package_says_to_install_it(classes, tmp_path):
    venv.create(tmp_path)
    message = refusal(PLAIN, classes, f"-Deagerops.python={tmp_path}", PYTHONPATH="")
    assert "install the Python package" in message
    assert f"Tried {tmp_path}/bin/python: eagerops is not installed there" in message
    # The package, without what it depends on.
    assert "No module named '" in refusal(PLAIN, classes, f"-Deagerops.python={tmp_path}")


def test_a_python_without_its_shared_library_is_explained(classes, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import sysconfig; sysconfig.get_config_vars()['LDVERSION'] = 'static'"
    )
    path = os.pathsep.join([str(tmp_path), str(ROOT)])
    message = refusal(PLAIN, classes, f"-Deagerops.python={sys.executable}", PYTHONPATH=path)
    assert "has no shared library" in message


@pytest.mark.parametrize("host", [JPYPE, JNA], ids=["jpype", "jna"])
def test_a_jar_of_another_build_is_refused(host, classes, tmp_path):
    with zipfile.ZipFile(tmp_path / "other.jar", "w") as jar:
        jar.writestr("org/eagerops/internal/build.txt", "9.0+abc")
    done = host.run(hosts.class_path(classes, tmp_path / "other.jar"), "Busy", "exit")
    assert done.returncode == 1
    assert f"of eagerops 9.0+abc, but the Python package is {_jar.build_id()}; " in done.stderr


def test_a_jvm_that_jpype_started_alone_is_refused(classes):
    done = run_python(
        """
        import sys, jpype
        jpype.startJVM("--enable-native-access=ALL-UNNAMED", classpath=sys.argv[1:])
        jpype.JClass("Busy").main(["exit"])
        """,
        classes,
        hosts.jar(),
        JAVA_HOME=str(hosts.new_jdk()),
    )
    assert done.returncode == 1
    assert "call eagerops.java.start in place of jpype.startJVM" in done.stderr


@pytest.mark.parametrize(
    "file", ["java_bridge/pom.xml", "examples/maven/pom.xml", "docs/java-deployment.md"]
)
def test_maven_coordinates_have_the_versions_that_are_tested(file):
    tested = {
        "eagerops": eo.__version__,
        **dict(each.split(":")[1:] for each in ARTIFACTS.values()),
    }
    pattern = rf"<artifactId>({'|'.join(tested)})</artifactId>\s*(?:<!--.*?-->\s*)?<version>(.*?)<"
    named = dict(re.findall(pattern, (ROOT / file).read_text("utf-8")))
    assert "eagerops" in named
    assert named.items() <= tested.items()


def test_the_recipe_for_the_cpu_installs_each_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needed = {re.match(r"[\w-]+", each)[0] for each in project["dependencies"]}
    manual = (ROOT / "docs" / "java-deployment.md").read_text("utf-8")
    listed = re.search(r"pip install (onnxruntime .*)", manual)[1].split()
    assert set(listed) == needed - {"onnxruntime-gpu"}
