from functools import cache

import pytest

from eagerops import generation
from tests.generation import tiny


@pytest.fixture(scope="session")
def pipeline_of(tmp_path_factory, request):
    """The tiny model in a layout, loaded once."""

    @cache
    def loaded(layout):
        folder = tiny.write(tmp_path_factory.mktemp("tiny"), layout)
        return generation.load(folder, request.config.getoption("--device"))

    return loaded


@pytest.fixture
def llama(pipeline_of):
    return pipeline_of("llama")


@pytest.fixture
def translator(pipeline_of):
    return pipeline_of("three files")
