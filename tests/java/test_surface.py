"""What holds for every public Java class, by reflection."""

import re
import zipfile

import pytest

from eagerops.java import _jar
from tests.java import hosts

pytestmark = pytest.mark.cpu_only

DOCUMENTED = re.compile(r"/\*\*((?:(?!\*/).)*)\*/\s*public [^(){]*?(\w+)\(", re.S)
SAYS_NULL = re.compile(r"@param (\w+)[^@]*?(?:May be null|\bor null\b)")


def nullable():
    """The parameters whose Javadoc says what a null means."""
    return {
        f"{source.stem}.{method}({name})"
        for source in _jar.SOURCES.glob("org/eagerops/*.java")
        for doc, method in DOCUMENTED.findall(source.read_text("utf-8"))
        for name in SAYS_NULL.findall(re.sub(r"\s*\n\s*\*\s*", " ", doc))
    }


def test_nulls_are_refused_by_name_and_no_class_name_is_taken(classes):
    entries = "\n".join(zipfile.ZipFile(hosts.jar()).namelist())
    names = re.findall(r"^org/eagerops/([\w$]+)\.class$", entries, re.M)
    jdk = hosts.new_jdk()  # It has the most names.
    path = hosts.class_path(classes, hosts.jar(), *hosts.optional_jars())
    command = [jdk / "bin" / "java", "-cp", path, "Surface", *nullable()]
    listed = "\n".join(f"org.eagerops.{name}" for name in names)
    done = hosts.run(command, hosts.environment(jdk), input=listed)
    assert done.returncode == 0, done.stderr
    *faults, refusals = done.stdout.splitlines()
    assert not faults, "\n".join(faults)
    assert int(refusals) > 1000
