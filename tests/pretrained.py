"""The pretrained models of the tests marked `models`."""

from pathlib import Path

import pytest

from tools.export_models import cache_folder


def exported(name: str) -> Path:
    """The folder of "t5-small" or "distilgpt2", as optimum exports it."""
    folder = cache_folder() / name
    if not folder.is_dir():
        pytest.fail(f"there is no {folder}; run `python tools/export_models.py`", pytrace=False)
    return folder
