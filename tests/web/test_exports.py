"""Exports under Node, in onnxruntime-web's WebAssembly build. `make test-web` installs that."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

import eagerops as eo
from tests.helpers import ROOT, assert_same
from tests.trace import whole_programs as programs


def on_the_web(path, inputs):
    tensors = [{"type": x.dtype.name, "data": x.ravel().tolist(), "dims": x.shape} for x in inputs]
    script, modules = Path(__file__).with_name("run.mjs"), ROOT / ".cache" / "web"
    child = subprocess.run(
        ["node", script, modules, path], input=json.dumps(tensors), capture_output=True, text=True
    )
    assert child.returncode == 0, child.stderr[-2000:]
    return [np.array(y["data"], y["type"]).reshape(y["dims"]) for y in json.loads(child.stdout)]


def mean_pool(hidden, mask):
    weights = mask[..., None].astype(hidden.dtype)
    return (hidden * weights).sum(1) / weights.sum(1)


def optimizer_hazards(a, v):
    return eo.ops.Clip(eo.ops.Relu(a.T @ v), -1, 6)


def decompositions(a):
    u, _, vh = eo.linalg.svd(a)
    return (
        eo.linalg.solve(u @ vh, a) * eo.linalg.det(a)
        + eo.linalg.eigvalsh(a)
        + abs(eo.linalg.eigvals(a))
    )


def hidden_states(length):
    hidden = np.random.default_rng(0).random((2, length, 4), np.float32)
    return hidden, np.tri(2, length, length - 2, dtype=np.int64)


CASES = {
    "nms": lambda: (programs.nms, *map(programs.detections, (12, 40))),
    "letterbox": lambda: (programs.letterbox, *programs.IMAGES[:2]),
    "diffusion": lambda: (programs.diffusion_sampler(), *programs.PROMPTS[:2]),
    "pooling": lambda: (mean_pool, *map(hidden_states, (3, 5))),
    "linalg": lambda: (decompositions, *([np.vander(np.linspace(1, 2, n))] for n in (2, 5))),
    "hazards": lambda: (optimizer_hazards, *((np.tri(n, 2), np.arange(n) - 1.0) for n in (2, 4))),
}


@pytest.mark.parametrize("name", CASES)
def test_an_export_runs_on_other_inputs(name, tmp_path):
    function, example, other = CASES[name]()
    eo.export(function, *map(np.asarray, example), path=tmp_path / "program.onnx")
    (result,) = on_the_web(tmp_path / "program.onnx", other)
    assert_same(function(*map(eo.asarray, other)), result, atol=1e-4)
