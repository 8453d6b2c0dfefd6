"""Hand-built sessions, as the yardstick."""

import onnx
import onnxruntime as ort


def session(graph: str, *, threads: int = 1, opset: int = 21) -> ort.InferenceSession:
    """A session for a graph in ONNX's text format; `threads=0` is ORT's own spinning pool."""
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}]> g {graph}')
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    return ort.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
