import shutil
import subprocess
import sys

import pytest

from tests.helpers import ROOT
from tests.installs.environments import Environment


@pytest.fixture(scope="session")
def distributions(tmp_path_factory):
    """An sdist, and a wheel that is built from that sdist."""
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "-n", "-o", folder, ROOT], check=True)
    return folder


@pytest.fixture(scope="session")
def wheel(distributions):
    return next(distributions.glob("*.whl"))


@pytest.fixture(scope="session")
def sdist(distributions):
    return next(distributions.glob("*.tar.gz"))


@pytest.fixture
def new_environment(tmp_path):
    """Makes the test's one environment. It goes afterwards, since it takes up to gigabytes."""
    folder = tmp_path / "with a space"
    yield lambda python=sys.executable: Environment(folder, python)
    shutil.rmtree(folder)
