import json

import pytest

import eagerops as eo
from eagerops import ops
from tests.helpers import model_from


def test_rows_table_and_trace(device, tmp_path):
    model = eo.load(model_from("m (float[N] x) => (float[N] y) {y = Neg(x)}"))
    x = eo.ones(4, eo.float32)
    eo.clear_cache()
    with eo.profile() as report:
        for _ in range(3):
            ops.Exp(x)
        model(x)
    ops.Exp(x)
    rows = {row.name: row for row in report.rows}
    assert rows.keys() == {"Exp", "model"}
    assert rows["Exp"][1:3] == (str(device), 3)
    assert (rows["Exp"].sessions_built, rows["model"].sessions_built) == (1, 0)
    assert [line.split()[0] for line in str(report).splitlines()] == ["name", *rows]
    report.save(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [(event["name"], event["ph"]) for event in events] == [("Exp", "X")] * 3 + [
        ("model", "X")
    ]
    assert events[0]["ts"] + events[0]["dur"] <= events[1]["ts"]


def test_a_fused_function_is_one_row():
    @eo.fuse
    def glue(x):
        return eo.exp(x) + 1

    x = eo.ones(2, eo.float32)
    glue(x)
    with eo.profile() as outer, eo.profile() as inner:
        glue(x)
    assert [row.name for row in outer.rows] == [row.name for row in inner.rows] == ["glue"]


@pytest.mark.cpu_only
def test_a_profile_adds_no_runs_to_a_buffer_that_is_filled_in_place():
    with eo.profile() as report:
        out = eo.zeros(8)
        out[2:4] += 1
    assert [row.name for row in report.rows] == ["add"]
