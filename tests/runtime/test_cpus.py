import os

import pytest

from eagerops._runtime import cpus
from tests.helpers import run_python

pytestmark = pytest.mark.cpu_only

MODEL = """
import ctypes, os, onnx
text = '<ir_version: 8, opset_import: ["": 17]> m (float[N] x) => (float[N] y) {y = Neg(x)}'
proto, large = onnx.parser.parse_model(text), np.ones(1_000_000, np.float32)
def threads():
    return {*map(int, os.listdir("/proc/self/task"))}
"""


def test_threads_keep_to_the_affinity():
    child = run_python(
        MODEL
        + """
allowed, before = {min(os.sched_getaffinity(0))}, threads()
os.sched_setaffinity(0, allowed)
ops.Neg(large)
models = [eo.load(proto)]
assert threads() == before
eo.configure(threads=3)
ops.Neg(large)
models.append(eo.load(proto))
assert [os.sched_getaffinity(thread) for thread in threads() - before] == [allowed] * 4

before = threads()
models += [eo.load(proto, threads=1) for _ in range(5)]
assert threads() == before
models.append(eo.load(proto, threads=2))
assert len(threads() - before) == 1
"""
    )
    assert child.stderr == ""


def test_work_runs_on_the_calling_thread_when_few_others_can_start():
    child = run_python(
        MODEL
        + """
import psutil, resource, signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without it.
libc, attributes, stack = ctypes.CDLL(None), ctypes.create_string_buffer(128), 2**30
libc.pthread_attr_init(attributes)
libc.pthread_attr_setstacksize(attributes, ctypes.c_size_t(stack))
assert libc.pthread_setattr_default_np(attributes) == 0
eo.configure(threads=8)
before, hard_limit = threads(), resource.getrlimit(resource.RLIMIT_AS)[1]
for room in 0, 2:
    eo.clear_cache()
    limit = psutil.Process().memory_info().vms + int((room + 0.8) * stack)
    resource.setrlimit(resource.RLIMIT_AS, (limit, hard_limit))
    print(ops.Neg(large)[0].item(), eo.load(proto)(large)[0][0].item(), len(threads() - before))
"""
    )
    # The one thread that has room listens for Ctrl-C.
    assert (child.stdout, child.stderr) == ("-1.0 -1.0 0\n-1.0 -1.0 1\n", "")


V1 = {"cpu/cpu.cfs_period_us": "100000"}


@pytest.mark.parametrize(
    ("allowed", "membership", "files", "expected"),
    [
        (range(16), "0::/", {"cpu.max": "max 100000"}, cpus.ORT_CHOOSES),
        (range(16), "1:cpu,cpuacct:/", {**V1, "cpu/cpu.cfs_quota_us": "-1"}, cpus.ORT_CHOOSES),
        (range(16), "0::/", {"cpu.max": "250000 100000"}, 3),
        (range(16), "0::/", {"cpu.max": "1200000 100000"}, 8),
        (range(16), "0::/a/b", {"a/cpu.max": "5000 100000", "a/b/cpu.max": "400000 100000"}, 1),
        (
            range(16),
            "2:cpuset:/\n1:cpu,cpuacct:/host/path",
            {**V1, "cpu/cpu.cfs_quota_us": "200000"},
            2,
        ),
        ([0, 8, 1], "", {}, 2),
    ],
)
def test_the_default_on_eight_cores_of_two_threads(
    allowed, membership, files, expected, tmp_path, monkeypatch
):
    siblings = {f"cpu{n}/topology/thread_siblings_list": f"{n % 8},{n % 8 + 8}" for n in range(16)}
    for name, text in {**files, **siblings, "cgroup": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(cpus, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(cpus, "_CGROUPS", tmp_path)
    monkeypatch.setattr(cpus, "_CPUS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: set(allowed))
    monkeypatch.setattr(os, "cpu_count", lambda: 16)
    assert cpus.default_threads() == expected
