"""Running one function eagerly, fused and exported."""

import warnings

import numpy as np
import onnx
import onnxruntime as ort

import eagerops as eo
from eagerops._dtypes import as_pairs, from_pairs
from eagerops._trace.trees import Flattened, Role
from tests.helpers import assert_same


def ramp(*shape):
    return eo.asarray(np.arange(np.prod(shape), dtype=np.float32).reshape(shape))


def counting(function):
    """The fused function, and a list that grows with each trace."""
    traces = []

    def counted(*args, **kwargs):
        traces.append(None)
        return function(*args, **kwargs)

    return eo.fuse(counted), traces


def stock_session(model):
    onnx.checker.check_model(model, full_check=True)
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else model
    options = ort.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    return ort.InferenceSession(source, options, providers=["CPUExecutionProvider"])


def run(session, *inputs):
    arrays = [x.numpy() if isinstance(x, eo.Tensor) else np.asarray(x) for x in inputs]
    arrays = [np.ascontiguousarray(as_pairs(x)) if x.dtype.kind == "c" else x for x in arrays]
    return session.run(None, dict(zip((x.name for x in session.get_inputs()), arrays, strict=True)))


def stock(model, *inputs):
    return run(stock_session(model), *inputs)


def leaves_of(result):
    return Flattened(result, Role.STATE).leaves


def assert_all_ways_agree(function, *calls, oracle=None, ulps=0, atol=0.0):
    """One trace, made on the first call's arguments, serves them all with no warning."""
    device = eo.asarray(0).device  # The arguments may be older than the test's default device.
    calls = [[eo.asarray(x, device=device) for x in call] for call in calls]
    fused, traces = counting(function)
    with warnings.catch_warnings(action="error", category=eo.ExportWarning):
        session = stock_session(eo.export(function, *calls[0]))
    # The third call has a graph for its own lengths.
    for call in [calls[0], calls[0], *calls]:
        eager = function(*(x.copy() for x in call))
        expected = leaves_of(oracle(*(x.numpy().copy() for x in call)) if oracle else eager)
        expected = [y.numpy() if isinstance(y, eo.Tensor) else y for y in expected]
        result = fused(*(x.copy() for x in call))
        assert [*map(type, leaves_of(result))] == [*map(type, leaves_of(eager))]
        exported = [
            from_pairs(y) if np.iscomplexobj(wanted) else y
            for y, wanted in zip(run(session, *call), expected, strict=True)
        ]
        for results in leaves_of(eager), leaves_of(result), exported:
            assert_same([*map(eo.asarray, results)], expected, ulps, atol)
    assert len(traces) == 1
