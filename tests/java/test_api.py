"""The checks in programs/*Checks.java, all in one JVM for each host, and their oracle, NumPy."""

import json
import re

import numpy as np
import onnx
import onnxruntime_extensions
import pytest
import scipy.special

import eagerops as eo
from tests.helpers import model_from
from tests.java.hosts import JPYPE_NEW, PLAIN, PROGRAMS, on_every_host

pytestmark = pytest.mark.cpu_only

# What the expressions in OracleChecks.java may name.
NAMESPACE = {
    "eo": eo,
    "np": np,
    "special": scipy.special,
    "x": np.array([[1, -3, 2.5], [6, 5, -4]], np.float32),
    "y": np.array([2, -3, 0.5], np.float32),
    "n": np.array([[7, -2, 0], [1, 1, 5]], np.int32),
}


def assigned(array, key, value):
    copy = array.copy()
    copy[key] = value
    return copy


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("modèles ici")
    pair = """g (float[N, 2] x, int64[1] k) => (float[N, 2] twice, int64[1] next) {
        twice = Add(x, x)
        next = Add(k, k)
    }"""
    onnx.save(model_from(pair), folder / "pair.onnx")
    listing = "g (float[N] x) => (seq(float[N]) both) {both = SequenceConstruct(x, x)}"
    onnx.save(model_from(listing), folder / "sequence.onnx")
    endless = """g (float[1] x) => (float[1] y) {
        yes = Constant<value = bool {1}>()
        y = Loop("", yes, x) <body = turn (int64 i, bool c, float[1] a) => (bool d, float[1] b) {
            d = Identity(c)
            b = Neg(a)
        }>
    }"""
    onnx.save(model_from(endless), folder / "endless.onnx")
    # A language model whose next token is always the last one plus one, and which ends at 5.
    counter = model_from(
        "g (int64[B, L] input_ids) => (float[B, L, 8] logits) {logits = Gather(table, input_ids)}"
    )
    table = 9 * np.roll(np.eye(8, dtype=np.float32), 1, axis=1)
    counter.graph.initializer.append(onnx.numpy_helper.from_array(table, "table"))
    (folder / "counter").mkdir()
    onnx.save(counter, folder / "counter" / "model.onnx")
    (folder / "counter" / "generation_config.json").write_text('{"eos_token_id": 5}')
    return folder


@pytest.mark.parametrize("host", [JPYPE_NEW, PLAIN], ids=["jpype", "foreign"])
def test_long_calls_leave_the_carrier_of_virtual_threads_free(host, classes, models):
    """With one carrier, a call that held it would keep the program from ever ending."""
    carriers = [f"-Djdk.virtualThreadScheduler.{name}=1" for name in ("parallelism", "maxPoolSize")]
    done = host.run(classes, *carriers, f"-Dmodels={models}", "OnVirtualThreads")
    assert (done.returncode, done.stdout, done.stderr) == (0, "served\n", "")


@on_every_host
def test_checks(host, classes, models):
    sources = sorted(PROGRAMS.glob("*Checks.java"))
    library = onnxruntime_extensions.get_library_path()
    options = ["-Xmx256m", f"-Dmodels={models}", f"-Dlibrary={library}"]
    done = host.run(classes, *options, "Check", *(source.stem for source in sources))
    assert done.returncode == 0, done.stderr

    lines = [line.split("\t") for line in done.stdout.splitlines()]
    assert {line[1] for line in lines if line[0] == "passed"} == {
        f"{source.stem}.{name}"
        for source in sources
        for name in re.findall(r"public static void (\w+)\(\)", source.read_text())
    }
    # Two checks earn a warning on purpose, and that is all that anything may print.
    assert re.fullmatch(
        r"eagerops: FusedChecks.java:\d+: Java acts on a length .* x.length\(axis\) stays .*\n"
        r"eagerops: warning: \d+ MiB of tensors were never closed.*\n",
        done.stderr,
    )

    values = [line[1:] for line in lines if line[0] == "value"]
    assert len(values) > 100
    for expression, dtype, shape, elements in values:
        with np.errstate(all="ignore"):
            expected = np.asarray(eval(expression, {**NAMESPACE, "assigned": assigned}))
        assert (dtype, json.loads(shape)) == (expected.dtype.name, [*expected.shape]), expression
        np.testing.assert_allclose(
            json.loads(elements), expected.ravel().astype(float), rtol=1e-5, err_msg=expression
        )
