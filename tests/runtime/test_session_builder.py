import contextlib
import itertools

import numpy as np
import onnxruntime as ort
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler import schemas, support
from eagerops._runtime.notices import without_ort_warnings
from tests.helpers import run_python

X = np.float16([1, 2])


@pytest.mark.parametrize("failure", [MemoryError("std::bad_alloc"), RuntimeError("CUDA failure 2")])
@pytest.mark.parametrize("way", ["op", "fused", "survey"])
def test_a_passing_failure_while_a_kernel_is_tried_is_not_remembered(
    way, failure, device, monkeypatch
):
    """Each session that the call builds fails in turn. A swallowed failure would be kept."""
    real, left = ort.InferenceSession.__init__, -1

    def build(*arguments, **options):
        nonlocal left
        left -= 1
        if left == -1:
            raise failure
        real(*arguments, **options)

    def new_call():
        if way == "survey":
            return lambda: support.survey(schemas.find("Not"), device)[1]
        function = eo.fuse(lambda x: ops.Abs(ops.Neg(x))) if way == "fused" else ops.Neg
        return lambda: [function(eo.asarray(X)).tolist() for _ in range(2)]

    expected = new_call()()
    for successes in itertools.count():
        eo.clear_cache()
        call, left = new_call(), successes
        with monkeypatch.context() as patch, contextlib.suppress(MemoryError, eo.DeviceError):
            patch.setattr(ort.InferenceSession, "__init__", build)
            call()
            assert left >= 0, "the failure was swallowed"
            break
        assert call() == expected
    assert successes


@pytest.mark.cpu_only
def test_the_log_level_stays_the_users_and_a_false_alarm_is_not_shown():
    child = run_python(
        """
        import os, onnx, onnxruntime as ort
        model = onnx.parser.parse_model('''<ir_version: 8, opset_import: ["": 16]>
            m (float[1, 1, 4, 4] x, float[1, 4] r, int64[1] b) => (float[1, 1, 1, 1] y)
            {y = RoiAlign<mode = "max">(x, r, b)}''').SerializeToString()
        for level in 2, 3:
            ort.set_default_logger_severity(level)
            eo.clear_cache()
            ops.RoiAlign(np.ones((1, 1, 4, 4), "f"), [[0.0, 0, 2, 2]], [0], mode="max")
            os.write(2, b"|")
            ort.InferenceSession(model, providers=["CPUExecutionProvider"])
            os.write(2, b"|")
        """
    )
    ours, stock, *at_level_3 = child.stderr.split("|")
    assert (ours, "RoiAlign" in stock, at_level_3) == ("", True, [""] * 3)


def test_only_orts_warnings_are_held_back(capfd):
    line = "2026-01-02 03:04:05.678 [{}:onnxruntime:Default, a.cc:1 f] text\n"
    with without_ort_warnings(), open(2, "w", closefd=False) as stderr:
        stderr.write("before\n" + line.format("W") + line.format("E") + "after")
    assert capfd.readouterr().err == "before\n" + line.format("E") + "after"


@pytest.mark.cpu_only
def test_a_later_onnx_changes_no_call():
    child = run_python(
        """
        import numpy as np, onnx
        from onnx.defs import OpSchema
        def later(name):
            inputs, outputs = ([OpSchema.FormalParameter(each, "T")] for each in "XY")
            required = OpSchema.Attribute("new", OpSchema.AttrType.INT, required=True)
            onnx.defs.register_schema(OpSchema(
                name, "", 30, inputs=inputs, outputs=outputs, attributes=[required],
                type_constraints=[("T", ["tensor(int8)"], "")],
            ))
        for name in "Softmax", "Swish", "Brand", "SimplifiedLayerNormalization":
            later(name)
        import eagerops as eo
        from eagerops._compiler import bodies, schemas
        x = np.float32([0, 0])
        print(eo.ops.Softmax(x).tolist(), eo.call("Swish", x.astype(float)).tolist())
        print(schemas.find("SimplifiedLayerNormalization").max_inputs, "Brand" in schemas.names(""))
        print(schemas.find("Brand"), bodies._newest([13, 18, 30]))
        """
    )
    assert (child.stdout, child.stderr) == ("[0.5, 0.5] [0.0, 0.0]\n2 False\nNone 18\n", "")
