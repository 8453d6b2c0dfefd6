import os
import stat
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest

import eagerops as eo
from tests.trace.ways import stock

pytestmark = pytest.mark.cpu_only


def export_to(path):
    eo.export(lambda x: x + 1, eo.ones(2), path=path)


def assert_is_the_export(content):
    assert stock(onnx.load_from_string(content), np.zeros(3))[0].tolist() == [1, 1, 1]


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_is_written_through(tmp_path, link):
    (tmp_path / "store").mkdir()
    target = tmp_path / "store" / "blob"
    target.write_bytes(b"before")
    link(target, tmp_path / "model.onnx")
    export_to(tmp_path / "model.onnx")
    assert (tmp_path / "model.onnx").samefile(target)
    assert_is_the_export(target.read_bytes())


def test_a_dangling_link_gets_its_target(tmp_path):
    (tmp_path / "model.onnx").symlink_to(tmp_path / "blob")
    export_to(tmp_path / "model.onnx")
    assert_is_the_export((tmp_path / "blob").read_bytes())


def test_a_pipe_is_written_into(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_bytes)
        export_to(pipe)
    assert pipe.is_fifo()
    assert_is_the_export(received.result())


def test_permissions_are_those_that_open_leaves(tmp_path):
    private, new, plain = (tmp_path / name for name in ("private", "new", "plain"))
    private.touch(0o600)
    plain.touch()
    export_to(private)
    export_to(os.fsencode(new))
    assert stat.S_IMODE(private.stat().st_mode) == 0o600
    assert new.stat().st_mode == plain.stat().st_mode
    assert_is_the_export(private.read_bytes())


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    export_to("~/m.onnx")
    assert_is_the_export((tmp_path / "m.onnx").read_bytes())
