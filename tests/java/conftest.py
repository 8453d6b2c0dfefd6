import pytest

from tests.java import hosts


@pytest.fixture(scope="session")
def classes(tmp_path_factory):
    """The compiled programs."""
    folder = tmp_path_factory.mktemp("java") / "with a space"
    return hosts.compile_java(sorted(hosts.PROGRAMS.glob("*.java")), folder)
