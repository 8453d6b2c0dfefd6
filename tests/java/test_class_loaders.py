"""More than one copy of the jar in a JVM, as in a server that redeploys an application."""

import pytest

from tests.java import hosts
from tests.java.hosts import JNA, JPYPE, PLAIN
from tools.maven_jars import maven_jar

pytestmark = pytest.mark.cpu_only


@pytest.mark.parametrize("host", [PLAIN, JNA], ids=["foreign", "jna"])
def test_class_loaders_share_one_python(host, classes):
    done = host.run(classes, "Loaders", classes, hosts.jar(), maven_jar("jna"))
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == ["6.0 6.0", "false true 6.0", "6.0"]


def test_the_launcher_refuses_a_second_copy(classes):
    done = JPYPE.run(classes, "Loaders", classes, hosts.jar())
    assert done.returncode == 1
    assert "SetupException: Python started this JVM" in done.stderr
    assert "leave the jar out of that loader" in done.stderr
