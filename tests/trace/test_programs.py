"""NumPy, eager calls, a fused function and a stock session agree on random programs.

A round of programs has every step once. There is a round for each 7 of `--sweep COUNT`.
"""

import functools
import random
import re
import warnings

import pytest

import eagerops as eo
from eagerops import _array
from tests.helpers import assert_same
from tests.trace import steps
from tests.trace.programs import Program, globals_for, tolerance
from tests.trace.ways import counting, run, stock_session

STEPS_IN_A_PROGRAM = 6
PROGRAMS_IN_A_ROUND = -(-len(steps.GENERAL) // STEPS_IN_A_PROGRAM)


def pytest_generate_tests(metafunc):
    rounds = -(-metafunc.config.getoption("--sweep") // 7)
    for name, count in ("number", PROGRAMS_IN_A_ROUND), ("pinned", len(steps.PINNING)):
        if name in metafunc.fixturenames:
            metafunc.parametrize(name, range(rounds * count))


@functools.cache
def shuffled_steps(round_number):
    return random.Random(round_number).sample(steps.GENERAL, len(steps.GENERAL))


def assert_results(program, call, results, way):
    for (name, is_rounded), result in zip(program.results.items(), results, strict=True):
        expected = call.values[name]
        try:
            assert_same(eo.asarray(result), expected, atol=is_rounded and tolerance(expected))
        except AssertionError as error:
            raise AssertionError(f"{way}, {name} is not NumPy's: {error}") from None


def tensors(program, call):
    arguments = program.arguments(call)
    named = zip(program.inputs, arguments, strict=True)
    print("called with", *(f"{name}={x.dtype}{[*x.shape]}" for name, x in named))
    return [*map(eo.asarray, arguments)]


@pytest.mark.cpu_only
def test_all_ways_agree(number):
    round_number, first = divmod(number, PROGRAMS_IN_A_ROUND)
    program = Program(number, shuffled_steps(round_number)[first::PROGRAMS_IN_A_ROUND])
    print(program.source)
    function = program.function(eo)
    for call in program.calls:
        assert_results(program, call, function(*tensors(program, call)), "eagerly")
    fused, traces = counting(function)
    # The third and fourth calls have a graph for their own lengths, and the others do not.
    for call in program.calls[:1] * 3 + program.calls:
        assert_results(program, call, fused(*tensors(program, call)), "fused")
    assert len(traces) == 1
    with warnings.catch_warnings(action="error", category=eo.ExportWarning):
        session = stock_session(
            eo.export(function, *tensors(program, program.calls[0]), verify=False)
        )
    for call in program.calls:
        assert_results(program, call, run(session, *tensors(program, call)), "exported")
    for call in program.refused:
        try:
            function(*tensors(program, call))
        except (eo.Error, ArithmeticError):
            with pytest.raises((eo.Error, ArithmeticError)):
                fused(*tensors(program, call))


@pytest.mark.cpu_only
@pytest.mark.filterwarnings("ignore::eagerops.ExportWarning")
def test_a_pinned_length_never_gives_a_wrong_answer(pinned):
    before, after = random.Random(pinned).sample(steps.GENERAL, 2)
    program = Program(pinned, [before, steps.PINNING[pinned % len(steps.PINNING)], after])
    print(program.source)
    function, traced = program.function(eo), program.calls[0]
    fused = eo.fuse(function)
    for call in program.calls * 2:
        assert_results(program, call, fused(*tensors(program, call)), "fused")
    session = stock_session(eo.export(function, *tensors(program, traced)))
    for call in program.calls:
        try:
            results = run(session, *tensors(program, call))
        except Exception:
            assert call is not traced
        else:
            assert_results(program, call, results, "exported")


@pytest.mark.parametrize("step", steps.NEEDING_VALUES)
def test_what_needs_values_is_refused(step):
    def function(x):
        return eval(step, globals_for(eo), {"x": x})

    with pytest.raises(eo.TraceError):
        eo.fuse(function)(eo.ones(()))


def test_there_is_a_step_for_every_public_name():
    text = "\n".join([*steps.GENERAL, *steps.PINNING, *steps.NEEDING_VALUES])
    functions = {name for name in _array.__all__ if not name.startswith("_")}
    assert functions - {*re.findall(r"xp\.(\w+)", text)} == set()
    operators = [side + name for name in (*steps.OPERATORS, "matmul") for side in ("", "r", "i")]
    in_syntax = "neg pos abs invert divmod rdivmod round floor ceil trunc getitem setitem len iter"
    by_numpy = "array_ufunc", "array_function"
    no_steps = "str hash delitem deepcopy array_interface array_struct "
    no_steps += "new repr copy array_namespace dlpack_device weakref"
    special = [*operators, *steps.COMPARISONS, *in_syntax.split(), *by_numpy, *no_steps.split()]
    methods = {
        name
        for kind in eo.Tensor.__mro__[:-1]
        for name, member in vars(kind).items()
        if not re.match("_[a-z]", name) and (callable(member) or isinstance(member, property))
    }
    used = {*re.findall(r"(?<!xp)\.(\w+)", text), *(f"__{name}__" for name in special)}
    # NumPy has only `to_device`, which calls `to`. The others describe memory, not values.
    assert methods - used == {"to", "flags", "strides"}
