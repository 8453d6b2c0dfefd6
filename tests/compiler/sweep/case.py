"""One call of the sweep, and how its result is held against an oracle's."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import ml_dtypes
import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator

import eagerops as eo
from eagerops import _dtypes as dt
from eagerops._compiler import schemas
from tests.compiler.sweep.draw import Draw
from tests.helpers import FLOATS

# Relative. A long float32 sum is promised to 1e-5, and the half types to a rounding or two.
TOLERANCES = {eo.float16: 2e-3, eo.bfloat16: 1.6e-2, eo.float32: 2e-5, eo.float64: 1e-11}
# Shader languages define their built-in functions no better than this.
DEVICE_TOLERANCE = 2e-4


@dataclass
class Case:
    inputs: list
    attributes: dict = field(default_factory=dict)
    outputs: int = 1
    domain: str = ""
    # For where onnx.reference is wrong or too slow. It takes the inputs, with floats as float64,
    # and the attributes.
    formula: Callable | None = None
    # The size of the terms that may cancel in a result, so that the error is measured against
    # them: a number, an array, or a function of the inputs like `formula`. A tuple has one for each
    # output.
    magnitude: object = 0.0
    # How an op that interpolates integers gets from the oracle's floats to its result.
    rounds: Callable | None = None
    # Whether the sign of a zero in the result is specified.
    signed_zeros: bool = False
    # Whether the oracle takes the inputs in their own dtypes, as a cast's must.
    keeps_dtypes: bool = False
    # Why the call is invalid, so that it must raise.
    invalid: str = ""
    # A pattern for the message of a documented refusal, which may take the place of the result.
    may_refuse: str = ""
    # Whether no window fits into the input, so that the result is either empty or an error.
    has_no_window: bool = False

    def run(self, op_type):
        return self._call(op_type, *self.inputs)

    def run_fused(self, op_type):
        """By a fused function's graph, in which the arrays' values and classes are unknown."""

        @eo.fuse
        def fused(arrays):
            return self._call(op_type, *(arrays.get(at, x) for at, x in enumerate(self.inputs)))

        arrays = {at: x for at, x in enumerate(self.inputs) if isinstance(x, np.ndarray)}
        fused(arrays)  # The first call traces, and runs each op eagerly.
        return fused(arrays)

    def can_fuse(self, op_type, results):
        """Only tensors can be traced."""
        schema = schemas.find(op_type, self.domain)
        return (
            all(formal.dtypes for formal in (*schema.inputs, *schema.outputs))
            and not op_type.startswith("Optional")
            and not any(map(_is_sequence, self.inputs))
            and all(isinstance(y, eo.Tensor) for y in results)
        )

    def output_dtypes(self, op_type):
        """As onnx infers them from the inputs' own dtypes, with None where it cannot."""
        node, inferred = self.node(op_type), {}
        types = {name: _type_of(x) for name, x in zip(node.input, self.inputs, strict=True) if name}
        if None not in types.values():
            # Inference knows less than the op does, and refuses some valid calls.
            with suppress(onnx.shape_inference.InferenceError, onnx.checker.ValidationError):
                definition = schemas.find(op_type, self.domain).definition
                inferred = onnx.shape_inference.infer_node_outputs(definition, node, types)
        numbers = {name: each.tensor_type.elem_type for name, each in inferred.items()}
        return [dt.FROM_ONNX.get(numbers.get(name)) for name in node.output]

    def expected(self, op_type):
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            if self.formula is None:
                return self._by_reference(op_type)
            results = self.formula(*self._oracle_inputs(), **self.attributes)
        return list(results[: self.outputs]) if isinstance(results, tuple) else [results]

    def absolute_scale(self):
        if not callable(self.magnitude):
            return self.magnitude
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            return self.magnitude(*self._oracle_inputs(), **self.attributes)

    def node(self, op_type):
        inputs = [f"x{at}" * (x is not None) for at, x in enumerate(self.inputs)]
        outputs = [f"y{at}" for at in range(self.outputs)]
        node = onnx.helper.make_node(op_type, inputs, outputs, domain=self.domain)
        declared = schemas.find(op_type, self.domain).attributes
        for name, value in self.attributes.items():
            if value is not None:
                plain = _plain_attribute(value)
                node.attribute.append(
                    onnx.helper.make_attribute(name, plain, attr_type=declared[name].kind)
                )
        return node

    def _call(self, op_type, *inputs):
        results = eo.call(
            op_type, *inputs, domain=self.domain, outputs=self.outputs, **self.attributes
        )
        return list(results) if self.outputs > 1 else [results]

    def _oracle_inputs(self):
        return [x if self.keeps_dtypes else _as_float64(x) for x in self.inputs]

    def _by_reference(self, op_type):
        node = self.node(op_type)
        feeds = {name: x for name, x in zip(node.input, self._oracle_inputs(), strict=True) if name}
        inputs, outputs = (
            [onnx.ValueInfoProto(name=name) for name in names] for names in (feeds, node.output)
        )
        opsets = {"": schemas.NEWEST, self.domain: schemas.find(op_type, self.domain).version}
        graph = onnx.helper.make_graph([node], op_type, inputs, outputs)
        return ReferenceEvaluator(graph, opsets=opsets).run(None, feeds)

    def __str__(self):
        with np.printoptions(threshold=24, edgeitems=2):
            shown = [
                f"{x.dtype}{list(x.shape)} {x.ravel()}" if isinstance(x, np.ndarray) else repr(x)
                for x in self.inputs
            ]
        return "\n".join([*shown, f"{self.attributes!s:.300}"])


def _plain_attribute(value):
    if isinstance(value, np.dtype):
        return onnx.helper.np_dtype_to_tensor_dtype(value)
    return onnx.numpy_helper.from_array(value) if isinstance(value, np.ndarray) else value


def _is_sequence(x):
    return isinstance(x, list) and any(isinstance(item, np.ndarray) for item in x)


def _type_of(x):
    """None for a Python value that takes its dtype from the call, as all but integers do."""
    if _is_sequence(x):
        return onnx.helper.make_sequence_type_proto(_type_of(x[0]))
    if isinstance(x, np.ndarray | np.generic) or np.asarray(x).dtype == eo.int64:
        number = onnx.helper.np_dtype_to_tensor_dtype(np.asarray(x).dtype)
        return onnx.helper.make_tensor_type_proto(number, None)
    return None


def _as_float64(x):
    return x.astype(float) if isinstance(x, np.ndarray) and x.dtype in FLOATS else x


def make_case(generate, op_type, number):
    """The op's case of this number. A misfit is the valid case with one tied length changed."""
    draw = Draw(op_type, number)
    case = generate(draw)
    if draw.regime == "misfit" and draw.tied_count:
        case = generate(Draw(op_type, number, misfit=draw.integer(0, draw.tied_count - 1)))
        case.invalid = "its shapes do not fit together"
    return case


def assert_agrees(actual, expected, case, on_device=False):
    if isinstance(expected, list):
        assert len(actual) == len(expected)
        scales = case.absolute_scale()
        for at, (one, other) in enumerate(zip(actual, expected, strict=True)):
            scale = scales[at] if isinstance(scales, tuple) else scales
            assert_agrees(one, other, replace(case, magnitude=scale), on_device)
        return
    if expected is None or isinstance(expected, dict):
        assert actual == expected
        return
    got = actual.numpy() if isinstance(actual, eo.Tensor) else actual
    expected = np.asarray(expected)
    assert got.shape == expected.shape, f"the shape is {got.shape}, not {expected.shape}"
    if got.dtype in FLOATS and expected.dtype in FLOATS:
        _assert_close(got, expected, case, on_device)
    elif case.rounds and expected.dtype in FLOATS:
        _assert_rounded(got, expected, case)
    elif expected.dtype.kind in "OU":
        assert got.tolist() == expected.tolist()
    else:
        assert got.dtype == expected.dtype, f"the dtype is {got.dtype}, not {expected.dtype}"
        common = float if got.dtype in dt.FLOATS else object  # A float8 NaN is no object's equal.
        np.testing.assert_array_equal(got.astype(common), expected.astype(common))


def _assert_rounded(got, exact, case):
    """Beside a tie, the working precision decides. float32 is enough for up to 16 bits."""
    slack = TOLERANCES[eo.float32 if got.itemsize <= 2 else eo.float64] * case.absolute_scale()
    limits = np.iinfo(got.dtype)
    least, most = (case.rounds(exact + by).clip(limits.min, limits.max) for by in (-slack, slack))
    wrong = (got < least) | (got > most)
    assert not wrong.any(), f"{wrong.sum()} differ; {got[wrong][0]} stands for {exact[wrong][0]}"


def _assert_close(result, exact, case, on_device):
    tolerance = max(TOLERANCES[result.dtype], DEVICE_TOLERANCE * on_device)
    with np.errstate(all="ignore"):
        got, rounded = result.astype(float), exact.astype(result.dtype).astype(float)
        scale = abs(exact.astype(float)) + np.nan_to_num(case.absolute_scale(), posinf=0)
        # Below the smallest normal number, precision is absolute.
        bound = tolerance * scale + float(ml_dtypes.finfo(result.dtype).smallest_normal)
        close = np.isfinite(exact.astype(float)) & (abs(got - exact.astype(float)) <= bound)
    agrees = close | (got == rounded) | (np.isnan(got) & np.isnan(rounded))
    if case.signed_zeros:
        agrees &= (exact != 0) | (got != 0) | (np.signbit(got) == np.signbit(rounded))
    if not agrees.all():
        at = tuple(np.argwhere(~agrees)[0].tolist())
        raise AssertionError(
            f"{(~agrees).sum()} of {agrees.size} differ; at {at} it is {got[at]}, not {rounded[at]}"
        )
