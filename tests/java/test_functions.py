"""Java has what Python has: the list of names, and the generated functions' results."""

import re

import pytest

from tests.helpers import DATA, run_python
from tests.java import hosts
from tools.java_functions import selection
from tools.java_functions.signatures import java_name

pytestmark = pytest.mark.cpu_only

# test_packaging.py holds this file to the jar.
PINNED = (DATA / "public_interface_java.txt").read_text()
MEMBERS = {
    name: set(re.findall(r"(\w+)[(;]", body))
    for name, body in re.findall(r"^public [\w ]*?class ([\w$]+)(.*?)^}", PINNED, re.M | re.S)
}
LEFT_OUT = [name for names in selection.LEFT_OUT.values() for name in names.split()]


def is_in_java(place):
    owner, _, member = place.partition(".")
    return owner == "Ops" or (owner in MEMBERS and (not member or member in MEMBERS[owner]))


def names_of(owner):
    spaces = selection.NAMESPACES[owner].values()
    return {name for space in spaces for name in selection.public_names(space)}


@pytest.mark.parametrize("owner", selection.NAMESPACES)
def test_each_python_name_is_in_java_or_left_out_for_a_reason(owner):
    elsewhere = selection.ELSEWHERE[owner]
    places = {name: elsewhere.get(name, f"{owner}.{java_name(name)}") for name in names_of(owner)}
    missing = [name for name, place in places.items() if not is_in_java(place)]
    assert sorted(missing) == sorted(places.keys() & {*LEFT_OUT})
    assert not elsewhere.keys() - places.keys()


def test_only_names_that_python_has_are_left_out():
    assert len(LEFT_OUT) == len({*LEFT_OUT})
    assert {*LEFT_OUT} <= {name for owner in selection.NAMESPACES for name in names_of(owner)}


@pytest.mark.parametrize("owner", selection.CLASSES)
def test_a_class_has_the_members_of_pythons(owner):
    members = {java_name(name) for name in selection.public_names(selection.CLASSES[owner])}
    assert members <= MEMBERS[owner] | {"close"}


def test_each_generated_function_gives_what_python_gives():
    code = "import eagerops; from tests.java.function_calls import main; main()"
    done = run_python(code, timeout=300, JAVA_HOME=str(hosts.old_jdk()))
    assert done.returncode == 0, done.stderr
    *faults, calls = done.stdout.splitlines()
    assert not faults, "\n".join(faults)
    assert int(calls) > 1000
