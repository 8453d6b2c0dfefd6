"""Each run here would never end, so a test that returns has stopped it."""

import threading

import numpy as np
import onnx
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._runtime import lifecycle
from eagerops._runtime.interruption import Cancellation, Cancelled
from tests.helpers import model_from, run_python

BODY = "b (int64 i, bool c, float x) => (bool d, float y) {d = Identity(c) y = Neg(x)}"
LOOP = f"m (int64 n, bool c, float x) => (float y) {{y = Loop(n, c, x) <body = {BODY}>}}"
FOREVER = 2**62

PRELUDE = f"""
import os, signal, socket, sys, threading, time, onnx, onnxruntime as ort
from eagerops._runtime import lifecycle
device = eo.device(sys.argv[1])
proto = onnx.parser.parse_model('<ir_version: 10, opset_import: ["": 21]> {LOOP}')
body, model, x = onnx.parser.parse_graph("{BODY}"), eo.load(proto, device), eo.ones((), "f", device=device)

def during_the_next_run(*signals):
    def send():
        last = None
        for number in signals:
            while (run := lifecycle.long_runs.get(threading.main_thread().ident)) in (None, last):
                time.sleep(0.005)
            last = run if number == signal.SIGINT else None
            time.sleep(0.02)
            os.kill(os.getpid(), number)
    threading.Thread(target=send, daemon=True).start()

def interrupted(call, *signals):
    during_the_next_run(*signals or [signal.SIGINT])
    try:
        call({FOREVER})
    except KeyboardInterrupt as error:
        assert error.__context__ is None
    else:
        raise AssertionError("it ended")

signal.signal(signal.SIGINT, signal.default_int_handler)
"""


def passes(code, device):
    child = run_python(PRELUDE + code, device, timeout=60)
    assert child.returncode == 0, child.stderr


def test_ctrl_c_stops_models_and_loops(device):
    passes(
        """
session = eo.load(ort.InferenceSession(proto.SerializeToString(), providers=["CPUExecutionProvider"]))
fused = eo.fuse(lambda n, x: ops.Loop(n, True, x + 0, body=body) * 1)
for call in (
    lambda n: model(n, True, x)[0],
    lambda n: session(n, True, 1)[0],
    lambda n: ops.Loop(n, True, x, body=body),
    lambda n: fused(eo.asarray(n, device=device), x),
):
    assert call(3).item() == call(3).item() == -1
    interrupted(call)
    assert call(2).item() == 1
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
assert signal.set_wakeup_fd(-1) == -1
""",
        device,
    )


@pytest.mark.cpu_only
def test_the_users_handlers_and_wakeup_descriptor_see_every_signal(device):
    passes(
        """
reader, writer = socket.socketpair()
writer.setblocking(False)
signal.set_wakeup_fd(writer.fileno())
seen = []
def only_the_second_time(number, frame):
    seen.append(number)
    if seen.count(signal.SIGINT) == 2:
        raise KeyboardInterrupt
sent = [signal.SIGUSR1, signal.SIGINT, signal.SIGINT]
for number in sent:
    signal.signal(number, only_the_second_time)
interrupted(lambda n: model(n, True, x), *sent)
assert sorted(seen) == sorted(sent) and list(reader.recv(9)) == sent
assert signal.set_wakeup_fd(-1) == writer.fileno()

def time_out(number, frame):
    raise TimeoutError
signal.signal(signal.SIGINT, time_out)
try:
    interrupted(lambda n: model(n, True, x))
except TimeoutError:
    pass

signal.signal(signal.SIGINT, signal.default_int_handler)
if os.fork() == 0:
    interrupted(lambda n: model(n, True, x))
    os._exit(0)
assert os.wait()[1] == 0
""",
        device,
    )


def test_another_thread_cancels_one_threads_runs_and_no_others():
    model, blocks, outcomes = eo.load(model_from(LOOP)), [Cancellation(), Cancellation()], []
    body, x = onnx.parser.parse_graph(BODY), eo.asarray(np.float32(1))

    def work(block):
        with block:
            for call in lambda n: ops.Loop(n, True, x, body=body), lambda n: model(n, True, x):
                try:
                    call(FOREVER)
                except Cancelled:
                    outcomes.append(block)

    threads = [threading.Thread(target=work, args=[block], daemon=True) for block in blocks]
    for thread in threads:
        thread.start()
        while thread.is_alive() and thread.ident not in lifecycle.long_runs:
            thread.join(0.005)
    for position, thread in enumerate(threads):
        assert thread.is_alive()
        blocks[position].cancel()
        thread.join(60)
    assert outcomes == [blocks[0]] * 2 + [blocks[1]] * 2
    assert model(3, True, x)[0].item() == -1
