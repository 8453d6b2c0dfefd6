import threading

import pytest

import eagerops as eo
from eagerops._runtime import lifecycle
from tests.helpers import run_python

MODEL = """
import onnx
text = '<ir_version: 8, opset_import: ["": 17]> m (float[N, N] x) => (float[N, N] y) {y = MatMul(x, x)}'
proto = onnx.parser.parse_model(text)
"""


def exits_cleanly(code, *arguments):
    child = run_python(MODEL + code + "\nraise SystemExit(7)", *arguments)
    # The software Vulkan driver and its plugin announce themselves.
    noise = [
        line for line in child.stderr.splitlines() if "WEBGPU" not in line and "maxDyn" not in line
    ]
    assert (child.returncode, noise) == (7, [])
    return child.stdout


@pytest.mark.parametrize(
    "work",
    [
        "x @ x",
        "model(x)",
        "ops.LeakyRelu(x[0], alpha=time.time() % 1)",
        "ops.Loop(None, True, 0.0, body=forever)",
    ],
)
def test_exit_with_live_tensors_and_daemon_threads_at_work(work, device):
    # Exit waits for a device's queue, which these threads fill faster than a software driver works.
    size = 300 if str(device) == "cpu" else 32
    exits_cleanly(
        f"""
import sys, threading, time
model, x = eo.load(proto, sys.argv[1]), eo.ones(({size}, {size}), eo.float32, device=sys.argv[1])
forever = onnx.parser.parse_graph("b (int64 i, bool c, float x) => (bool d, float y) {{d = Identity(c) y = Neg(x)}}")
def work():
    while True:
        {work}
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.3)
""",
        device,
    )


@pytest.mark.cpu_only
def test_a_forked_child_works_and_exits():
    output = exits_cleanly(
        """
import os, sys, threading, warnings
warnings.simplefilter("ignore", DeprecationWarning)
eo.configure(threads=2)
model, x = eo.load(proto), eo.ones((300, 300), eo.float32)
def work():
    while True:
        model(x @ x)
threading.Thread(target=work, daemon=True).start()
for _ in range(4):
    x @ x
    if os.fork() == 0:
        total = (x @ x + model(x)[0])[0, 0].item()
        del model
        eo.clear_cache()
        sys.exit(int(total) // 100)
    print(os.waitstatus_to_exitcode(os.wait()[1]), end=" ", flush=True)
"""
    )
    assert output == "6 6 6 6 "


@pytest.mark.cpu_only
def test_importing_starts_nothing_and_leaves_others_alone():
    child = run_python(
        """
        import atexit, signal, sys, numpy as np, psutil
        atexit.register(lambda: print(eo.ones(1).item()))
        threads, handler = psutil.Process().num_threads(), signal.getsignal(signal.SIGINT)
        import eagerops as eo, onnx, onnxruntime as ort
        assert psutil.Process().num_threads() == threads and "jpype" not in sys.modules
        eo.ones(100_000) + 1
        assert signal.getsignal(signal.SIGINT) is handler
        text = '<ir_version: 8, opset_import: ["": 17]> m (float x) => (float y) {y = Neg(x)}'
        model = onnx.parser.parse_model(text).SerializeToString()
        session = ort.InferenceSession(model, providers=["CPUExecutionProvider"])
        assert session.run(None, {"x": np.array(1, "f")}) == [-1]
        """
    )
    assert (child.stdout, child.stderr) == ("1.0\n", "")


@pytest.mark.cpu_only
@pytest.mark.parametrize(("given", "expected"), [(None, "1"), ("true", "true")])
def test_telemetry_is_off_before_ort_starts_unless_the_user_has_chosen(given, expected):
    child = run_python(
        """
        import os, sys
        class Spy:
            def find_spec(self, name, *rest):
                if name == "onnxruntime":
                    print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
                    os._exit(0)
        sys.meta_path.insert(0, Spy())
        import eagerops
        """,
        ORT_DISABLE_TELEMETRY=given,
    )
    assert child.stdout == expected + "\n"


@pytest.mark.cpu_only
def test_a_nested_run_neither_leaves_the_gate_nor_waits_at_it():
    x, thread = eo.ones(1), threading.get_ident()
    with lifecycle.calling_ort():
        lifecycle.gate.closed_by = -1
        try:
            assert (x + x).item() == 2
        finally:
            lifecycle.gate.open()
        assert lifecycle.gate.callers.count(thread) == 1
    assert thread not in lifecycle.gate.callers
