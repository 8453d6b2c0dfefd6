"""Every op against onnx.reference or a float64 formula. `--sweep COUNT` sets the cases per op."""

import re

import pytest

import eagerops as eo
from eagerops._compiler.target import NoKernelError
from tests.compiler.sweep import GENERATORS
from tests.compiler.sweep.case import assert_agrees, make_case
from tests.compiler.sweep.draw import REGIMES
from tests.fallbacks import call_of, complaint_about, is_listed, recording_fallbacks
from tests.helpers import FLOATS

# It has no factor in common with the number of regimes, so that each regime is fused in turn.
FUSED_EVERY = 4


def check(op_type, case, device, fuses):
    try:
        results = case.run(op_type)
    except eo.Error as error:
        is_documented = case.has_no_window or re.search(case.may_refuse or "$^", str(error))
        assert case.invalid or is_documented, f"raised {error!r}"
        return
    assert not case.invalid, f"it gave a value, though {case.invalid}"
    if case.has_no_window:
        assert not results[0].size, "it gave a value, though no window fits"
        return
    expected, on_device = case.expected(op_type), str(device) != "cpu"
    assert_agrees(results, expected, case, on_device)
    for result, dtype in zip(results, case.output_dtypes(op_type), strict=True):
        if dtype is not None and dtype in FLOATS:  # NumPy takes None for float64.
            assert result.dtype == dtype, f"the dtype is {result.dtype}, not {dtype}"
    if fuses and case.can_fuse(op_type, results):
        try:
            fused = case.run_fused(op_type)
            assert_agrees(fused, expected, case, on_device)
            assert [y.dtype for y in fused] == [y.dtype for y in results]
        except (AssertionError, eo.Error) as error:
            raise AssertionError(f"when fused, {error!r}") from error


def is_expected(fallback, op_type, device, request):
    """Whether it is listed, or the op's rule or the provider declines the call itself.

    That leaves a rewrite that needs a kernel which the device lacks, and a kernel that fails.
    """
    cause = fallback.__cause__
    if is_listed(fallback, request.node.nodeid, op_type):
        return True
    if isinstance(cause, NoKernelError):
        return not has_kernel(device, op_type, call_of(fallback)[2])
    return isinstance(cause, eo.UnsupportedError)


def has_kernel(device, op_type, inputs):
    """At any opset. A call tries its own node first, and the device keeps the answers."""
    return any(
        refusal is None and (op, ", ".join(map(str, types))) == (op_type, inputs)
        for (op, *_, types, _, _), refusal in device._kernels.items()
    )


@pytest.mark.parametrize("op_type", sorted(GENERATORS))
def test_op_agrees_with_its_oracle(op_type, device, request):
    if str(device) != "cpu":
        eo.clear_cache()  # So that `has_kernel` does not depend on the tests before.
    failures = []
    for number in range(request.config.getoption("--sweep")):
        case = make_case(GENERATORS[op_type], op_type, number)
        try:
            with recording_fallbacks() as fallbacks:
                check(op_type, case, device, fuses=number % FUSED_EVERY == 1)
            unexpected = [x for x in fallbacks if not is_expected(x, op_type, device, request)]
            assert not unexpected, complaint_about(unexpected)
        except AssertionError as error:
            failures.append(f"case {number} ({REGIMES[number % len(REGIMES)]}): {error}\n{case}")
    if failures:
        pytest.fail("\n\n".join([f"{len(failures)} failed", *failures[:4]]), pytrace=False)
