import os
import re

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["SCIPY_ARRAY_API"] = "1"

import hypothesis
import pytest

import eagerops as eo
from tests.device_differences import DIFFERENCES
from tests.fallbacks import complaint_about, is_listed, recording_fallbacks

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    phases=["explicit", "generate"],
    max_examples=int(os.environ.get("EXAMPLES", "30")),
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")

# An export is checked on the CPU, against what the device computed.
INEXACT = AssertionError, eo.ExportWarning


def pytest_addoption(parser):
    parser.addoption("--device", default="cpu", help="run the op, array and model tests there")
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")
    parser.addoption("--sweep", type=int, default=7, help="the cases of the sweep for each op")


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::eagerops.LostWriteWarning")


def runs_on(item, device):
    wanted = {"cpu_only": ("cpu",), "cuda": ("cuda",)}
    marks = (mark for mark in item.iter_markers() if mark.name in (*wanted, "only_on"))
    return all(device in wanted.get(mark.name, mark.args) for mark in marks)


def pytest_collection_modifyitems(config, items):
    device = config.getoption("--device")
    kept, dropped = [], []
    for item in items:
        (kept if runs_on(item, device.split(":")[0]) else dropped).append(item)
    config.hook.pytest_deselected(items=dropped)
    items[:] = kept
    for pattern, reason in DIFFERENCES.get(device.split(":")[0], {}).items():
        for item in kept:
            if re.search(pattern, item.nodeid):
                item.add_marker(pytest.mark.xfail(reason=reason, raises=INEXACT))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    finally:  # Also after a failure, which may be an expected one.
        if unexpected := [x for x in item.funcargs["fallbacks"] if not is_listed(x, item.nodeid)]:
            pytest.fail(complaint_about(unexpected), pytrace=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def device(request):
    """The device of `--device`, which is the default one in every test."""
    with eo.default_device(request.config.getoption("--device")) as chosen:
        yield chosen


@pytest.fixture(autouse=True)
def fallbacks():
    """The test's FallbackWarnings, other than those that it catches itself."""
    with recording_fallbacks() as recorded:
        yield recorded
