import re

import pytest

import eagerops as eo
from tests.compiler import cases

# The cases that do not pass: by what they raise, the reason and their names.
EXPECTED_FAILURES = [
    (eo.UnsupportedError, "ORT has no image codecs", "image_decoder_.*"),
    (eo.UnsupportedError, "ORT's CPU has no float4 kernels", "(?i:.*float4e2m1.*)"),
    (
        eo.UnsupportedError,
        "ORT has no training ops",
        "(adagrad|adam|momentum|nesterov_momentum)(_multiple)?",
    ),
    (eo.UnsupportedError, "GGUF blocks have no kernel or function body", "dequantizepacked_.*"),
    (eo.UnsupportedError, "ORT has no zero point for each channel", "convinteger_with_padding"),
    (eo.UnsupportedError, "ORT unpools at most three axes", "maxunpool_export_4d"),
    (AssertionError, "random", "bernoulli(_double|_seed)?"),
    (
        AssertionError,
        "rounding near zero: float32 noise where the spectrum is 0",
        "dft_inverse(_opset19)?|stft(_(?!.*(float64|double)).*)?",
    ),
    (
        AssertionError,
        "rounding near zero: log(1 + tiny) is 0",
        "logsoftmax_small_log_probability_float(32|64).*|sce_small_loss_float(32|64).*",
    ),
]

ONLY_ON_CUDA = "cast(like)?_(FLOAT4E2M1_to_FLOAT|FLOAT_to_FLOAT4E2M1)"


def failure_of(name):
    return next((entry for entry in EXPECTED_FAILURES if re.fullmatch(entry[2], name)), None)


def pytest_generate_tests(metafunc):
    if "name" in metafunc.fixturenames:
        parameters, on_cuda = [], metafunc.config.option.device.startswith("cuda")
        for name in cases.load():
            failure = None if on_cuda and re.fullmatch(ONLY_ON_CUDA, name) else failure_of(name)
            marks = [pytest.mark.xfail(raises=failure[0], reason=failure[1])] if failure else []
            parameters.append(pytest.param(name, marks=marks))
        metafunc.parametrize("name", parameters)


def test_case(name):
    case = cases.load()[name]
    case.check(case.call(*case.arguments()))


def test_at_least_1500_are_expected_to_pass():
    assert len(cases.load()) == 1575
    assert sum(failure_of(name) is None for name in cases.load()) >= 1500
