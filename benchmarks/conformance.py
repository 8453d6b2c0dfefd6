"""How many of onnx's single-node backend cases pass, through eagerops and through stock ORT."""

import numpy as np
import onnxruntime as ort

from tests.compiler import cases


def through_eagerops(case: cases.Case) -> list:
    return case.call(*case.arguments())


def through_ort(case: cases.Case) -> list:
    session = ort.InferenceSession(
        case.model.SerializeToString(), providers=["CPUExecutionProvider"]
    )
    inputs = (np.asarray(x) if isinstance(x, np.generic) else x for x in case.inputs)
    return session.run(
        None, dict(zip((x.name for x in case.model.graph.input), inputs, strict=False))
    )


def passes(run, case: cases.Case) -> bool:
    try:
        case.check(run(case))
    except Exception:
        return False
    return True


if __name__ == "__main__":
    everything = cases.load().values()
    for name, run in (
        ("eagerops", through_eagerops),
        (f"onnxruntime {ort.__version__}", through_ort),
    ):
        ort.set_default_logger_severity(4)
        print(f"{name}: {sum(passes(run, case) for case in everything)} of {len(everything)}")
