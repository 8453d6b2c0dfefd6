"""The patterns that ORT's default optimizer gets wrong, and what an export has in their place.

Each function looks at one node. It yields the matches that need a barrier, or else edits the
node. `tests/trace/test_optimizer.py` shows in which releases of ORT each one is needed.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import numpy as np
import onnx

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._dtypes import DType
from eagerops._trace.optimizer_view import VANISHING, Match, OptimizerView

Hazard = Callable[[OptimizerView, Match], Iterator[Match]]

# The ops that ORT may move a Transpose past.
_TRANSPOSABLE = frozenset(
    "Abs Acos Acosh Add And ArgMax ArgMin Asin Asinh Atan Atanh BitShift Cast Ceil Celu Clip "
    "Concat Cos Cosh DequantizeLinear Div Elu Equal Erf Exp Floor Gather Gelu Greater "
    "GreaterOrEqual HardSigmoid HardSwish Hardmax IsInf IsNaN LeakyRelu Less LessOrEqual Log "
    "LogSoftmax Max MaxPool Mean Min Mish Mod Mul Neg Not Or PRelu Pad Pow QuantizeLinear "
    "Reciprocal ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin "
    "ReduceProd ReduceSum ReduceSumSquare Relu Reshape Resize Round Selu Shrink Sigmoid Sign Sin "
    "Sinh Slice Softmax Softplus Softsign Split Sqrt Squeeze Sub Sum Swish Tan Tanh "
    "ThresholdedRelu Tile Unsqueeze Where Xor".split()
)
# The ops that ORT copies a QuantizeLinear or a DequantizeLinear past.
_PROPAGATING = ("MaxPool", "Reshape", "Slice", "Squeeze", "Transpose", "Unsqueeze")
# Scales within this factor of 1 can be multiplied together in float32.
_MODERATE_SCALE = 2.0**24


def avoid_hazards(g: Graph, graph: onnx.GraphProto) -> None:
    """Edit `graph`, which `g` has finished and whose values still have `g`'s names."""
    view = OptimizerView(g, graph)
    found = [
        (match, transformer)
        for transformer, op_types, hazard in _HAZARDS
        for op_type in op_types
        for site in view.sites.get(op_type, ())
        for match in hazard(view, Match(site))
    ]
    for match, transformer in found:
        view.separate(match, transformer)
    view.finish()


def _transposed_matrix_times_vector(view: OptimizerView, product: Match) -> Iterator[Match]:
    # The fused kernel ignores the transposition when the other operand is a vector.
    site = product.site
    vector = view.value(site.input(1)).type
    if vector.rank not in (1, None) or vector.dtype in dt.INTEGERS:
        return
    transposes = [*view.before(product, 0, "Transpose", through=_TRANSPOSABLE)]
    if transposes and vector.rank and not site.model_call:
        view.precede(site, 1, "Unsqueeze", [1])
        view.follow(site, "Squeeze", [-1])
    else:
        yield from transposes


def _scale_of_an_operand(view: OptimizerView, product: Match) -> Iterator[Match]:
    for last in view.before(product, None, "Mul", "Div"):
        yield from (each for each in _scalings(view, last) if _is_unfit_scale(view, each))


def _scale_of_a_product(view: OptimizerView, last: Match) -> Iterator[Match]:
    if _is_unfit_scale(view, last):
        for scaling in _scalings(view, last):
            yield from view.before(scaling, None, "MatMul")


def _scalings(view: OptimizerView, last: Match) -> Iterator[Match]:
    """The scalings in a row that end with `last`, which ORT merges one after another."""
    pending, seen = [last], set()
    while pending:
        scaling = pending.pop()
        if scaling.site not in seen and any(map(view.may_be_number, scaling.site.node.input)):
            seen.add(scaling.site)
            yield scaling
            pending += view.before(scaling, None, "Mul", "Div")


def _is_unfit_scale(view: OptimizerView, scaling: Match) -> bool:
    # The scales become one float32 attribute, which rounds a float64 and can overflow.
    for name in filter(view.may_be_number, scaling.site.node.input):
        x = view.value(name)
        if x.constant is None:
            if x.type.dtype in {dt.float64}:
                return True
        elif x.dtype in dt.FLOATS:
            scale = abs(x.constant.item())
            is_rounded = x.dtype == dt.float64 and math.frexp(scale)[0] != 0.5
            if is_rounded or not 1 / _MODERATE_SCALE <= scale <= _MODERATE_SCALE:
                return True
    return False


def _bias_of_an_empty_product(view: OptimizerView, addition: Match) -> Iterator[Match]:
    # ORT reshapes the operand for Gemm, and a length of 0 in that shape copies another length.
    for product in view.before(addition, None, "MatMul"):
        shape = view.value(product.site.input(0)).static_shape
        if 0 in shape and len(shape) != 2:
            yield product


def _normalization_of_a_moved_product(view: OptimizerView, norm: Match) -> Iterator[Match]:
    # The statistics go into the weight's columns, though those are no longer the channels.
    for move in view.before(norm, 0, "Reshape", "Transpose"):
        yield from view.before(move, 0, "MatMul", through=["Reshape"])


def _convolution_times_infinity(view: OptimizerView, scaling: Match) -> Iterator[Match]:
    # The factor goes into the weights, and the sum of inf and -inf is NaN.
    factor = view.value(scaling.site.input(1)).constant
    if factor is not None and factor.dtype in dt.FLOATS and not np.isfinite(factor).all():
        yield from view.before(scaling, 0, "Conv", through=["Add", "Mul"])


def _reciprocal_as_a_factor(view: OptimizerView, product: Match) -> Iterator[Match]:
    # (1 / x) * y becomes y / x, which truncates later and loses the axes of the 1. ORT also
    # loses track of y if it then removes the node that gives y.
    for position in 0, 1:
        for quotient in view.before(product, position, "Div"):
            one = view.value(quotient.site.input(0))
            if view.may_be_number(one.name, 1) and (
                one.type.dtype not in dt.FLOATS
                or one.type.rank != 0
                or view.may_vanish(product.site.input(1 - position))
            ):
                yield quotient


def _range_as_indices(view: OptimizerView, gather: Match) -> Iterator[Match]:
    # The bounds become those of a Slice, where a negative one means something else.
    return view.before(gather, 1, "Range")


def _expansion_to_nothing(view: OptimizerView, expand: Match) -> Iterator[Match]:
    # An Expand from the length 1 to 0 is taken for a no-op, unless it also adds an axis.
    site = expand.site
    rank, shape = view.value(site.input(0)).type.rank, view.value(site.input(1)).constant
    if rank and shape is not None and 0 in shape and shape.size <= rank and not site.model_call:
        view.precede(site, 1, "Pad", [rank + 1 - shape.size, 0], 1)
        view.follow(site, "Squeeze", [0])
    yield from ()


def _negated_condition(view: OptimizerView, where: Match) -> Iterator[Match]:
    # The choices are swapped, and the kernel keeps the sign of a zero only in the last one.
    last = view.value(where.site.input(2))
    if last.type.dtype not in {None, *dt.FLOATS} or not last.may_be_negative_zero:
        return
    for negation in view.before(where, 0, "Not"):
        site = negation.site
        if site.model_call:
            yield negation
        else:
            site.node.op_type = "Xor"
            site.node.input.append(view.constant(site, True))


def _relu_before_clip(view: OptimizerView, clip: Match) -> Iterator[Match]:
    # ORT knows only a few floats here, and drops the Relu even if it gives a bound.
    for position, name in enumerate(clip.site.node.input):
        if position or view.value(name).type.dtype not in {dt.float32, dt.float16}:
            yield from view.before(clip, position, "Relu")


def _zeros_before_pooling(view: OptimizerView, pool: Match) -> Iterator[Match]:
    # They become the pool's own padding, which MaxPool ignores and the kernel's size limits.
    for pad in view.before(pool, 0, "Pad", through=["Cast"]):
        fill = pad.site.input(2)
        is_constant = pad.site.attribute("mode", b"constant") == b"constant"
        if is_constant and (not fill or view.may_be_number(fill, 0)):
            yield pad


def _transpose_before_named_axes(view: OptimizerView, pad: Match) -> Iterator[Match]:
    # The Transpose is moved past the Pad as if the pads were for all axes in order.
    if pad.site.input(3):
        yield from view.before(pad, 0, "Transpose", through=_TRANSPOSABLE)


def _transpose_before_resizing(view: OptimizerView, resize: Match) -> Iterator[Match]:
    # Past an image's Resize it is moved whatever `axes` says, and whatever the kernel then takes.
    site = resize.site
    is_plain = site.attribute("mode", b"nearest") == b"nearest" and not site.attribute("axes")
    if view.value(site.input(0)).type.rank in (4, None) and not is_plain:
        yield from view.before(resize, 0, "Transpose", through=_TRANSPOSABLE)


def _transpose_before_blocks(view: OptimizerView, quantize: Match) -> Iterator[Match]:
    # It is moved past the node, and the blocks' scales stay as they were.
    if quantize.site.attribute("block_size"):
        yield from view.before(quantize, 0, "Transpose", through=_TRANSPOSABLE)


def _normalization_by_hand(view: OptimizerView, scaling: Match) -> Iterator[Match]:
    # It is fused whatever the exponent, keepdims, the epsilon and the scale's shape are.
    for quotient in view.before(scaling, None, "Div", through=["Cast"]):
        for root in view.before(quotient, 1, "Sqrt"):
            for total in view.before(root, 0, "Add"):
                for mean in view.before(total, None, "ReduceMean"):
                    yield from view.before(mean, 0, "Pow", "Mul")


def _sum_before_normalization(view: OptimizerView, norm: Match) -> Iterator[Match]:
    # The fused kernel takes the last axis alone, and broadcasts neither the scale nor the bias.
    x, *others = map(view.value, filter(None, norm.site.node.input))
    is_last = norm.site.attribute("axis", -1) in (-1, (x.type.rank or 0) - 1)
    if not is_last or any(y.type.rank != 1 or y.static_shape[0] in (1, None) for y in others):
        yield from view.before(norm, 0, "Add")


def _scales_of_an_integer_product(view: OptimizerView, scaling: Match) -> Iterator[Match]:
    # The fused kernel has no float64, and does not broadcast its scales as Mul does.
    for position in 0, 1:
        scale = view.value(scaling.site.input(1 - position)).type
        if scale.rank != 0 or scale.dtype not in {dt.float32}:
            for cast in view.before(scaling, position, "Cast"):
                yield from view.before(cast, 0, "MatMulInteger")


def _quantized_twice(view: OptimizerView, quantize: Match) -> Iterator[Match]:
    # Two pairs become one, with a scale of its own, so the coarser rounding is lost.
    for dequantize in view.before(quantize, 0, "DequantizeLinear"):
        yield from view.before(dequantize, 0, "QuantizeLinear")


def _move_after_dequantizing(view: OptimizerView, move: Match) -> Iterator[Match]:
    # ORT quantizes again after the move, and gives the new nodes types that do not fit.
    for dequantize in view.before(move, 0, "DequantizeLinear"):
        dtype = view.value(dequantize.site.input(0)).type.dtype
        if _is_narrow(dtype) or dtype == dt.int8:
            yield dequantize


def _move_into_a_subgraph(view: OptimizerView, move: Match) -> Iterator[Match]:
    # ORT aborts the process when it quantizes again between a move and a subgraph.
    site = move.site
    result = view.value(site.node.output[0])
    is_visible = result.type.dtype is not None  # It is the glue's, or a model's output.
    is_move = site.node.op_type in _PROPAGATING or view.may_vanish(result.name)
    sources = view.before(move, None, "DequantizeLinear", through=_PROPAGATING)
    if is_visible and is_move and view.is_captured(result.name) and any(sources):
        view.separate_output(site, "QDQPropagationTransformer")
    yield from ()


def _quantized_narrowly(view: OptimizerView, quantize: Match) -> Iterator[Match]:
    # The nodes before it are dropped or rewritten as if its type were an 8-bit integer.
    site = quantize.site
    if _is_narrow(view.value(site.node.output[0]).type.dtype):
        yield from view.before(quantize, 0, *view.sites)


def _float_weights_between_pairs(view: OptimizerView, quantize: Match) -> Iterator[Match]:
    # ORT quantizes the constant weights and bias too.
    layers = "Conv", "ConvTranspose", "Gemm", "MatMul"
    for layer in view.before(quantize, 0, *layers, through=["Add", "Clip", "Relu", *_PROPAGATING]):
        constants = filter(view.may_be_constant, filter(None, layer.site.node.input[1:]))
        if any(view.producer(name) != "DequantizeLinear" for name in constants):
            yield from view.before(layer, 0, "DequantizeLinear", through=_PROPAGATING)


def _nearly_neutral_constant(view: OptimizerView, match: Match) -> Iterator[Match]:
    # ORT rounds the constant to float32, and drops the node if it is then a 0 or a 1.
    site, op_type = match.site, match.site.node.op_type
    neutral = int(op_type in ("Mul", "Div"))
    for position in (1, 0) if op_type in ("Add", "Mul") else (1,):
        number = view.value(site.input(position)).constant
        if site.model_call or number is None or number.dtype != dt.float64 or number.size != 1:
            continue
        if 0 < abs(number.item() - neutral) < (1e-7 if neutral else 1e-44):
            if op_type != "Add":
                site.node.input[position] = view.constant(site, -number)
            if neutral:
                view.follow(site, "Mul", np.array(-1.0))
            else:
                site.node.op_type = "Sum"
            break
    yield from ()


def _is_narrow(dtype: DType | None) -> bool:
    """Whether it may be a float8, or a type of fewer bits."""
    return dtype is None or dtype in dt.EXTENDED


# ORT's name for the transformer, the ops of the pattern's last node, and the function.
_HAZARDS: list[tuple[str, tuple[str, ...], Hazard]] = [
    ("MatMulScaleFusion", ("MatMul",), _scale_of_an_operand),
    ("MatMulScaleFusion", ("Mul", "Div"), _scale_of_a_product),
    ("MatMulAddFusion", ("Add",), _bias_of_an_empty_product),
    ("MatmulBNFusion", ("BatchNormalization",), _normalization_of_a_moved_product),
    ("ConvMulFusion", ("Mul",), _convolution_times_infinity),
    ("DivMulFusion", ("Mul",), _reciprocal_as_a_factor),
    ("GatherToSliceFusion", ("Gather",), _range_as_indices),
    ("FuseReluClip", ("Clip",), _relu_before_clip),
    ("PadFusion", ("MaxPool", "AveragePool"), _zeros_before_pooling),
    ("TransposeOptimizer", ("Pad",), _transpose_before_named_axes),
    ("TransposeOptimizer", ("Resize",), _transpose_before_resizing),
    ("TransposeOptimizer", ("QuantizeLinear",), _transpose_before_blocks),
    ("LayerNormFusion", ("Mul",), _normalization_by_hand),
    ("SkipLayerNormFusion", ("LayerNormalization",), _sum_before_normalization),
    ("MatMulIntegerToFloatFusion", ("Mul",), _scales_of_an_integer_product),
    ("DoubleQDQPairsRemover", ("QuantizeLinear",), _quantized_twice),
    ("QDQPropagationTransformer", _PROPAGATING, _move_after_dequantizing),
    ("QDQSelectorActionTransformer", ("QuantizeLinear",), _quantized_narrowly),
    ("WeightBiasQuantization", ("QuantizeLinear",), _float_weights_between_pairs),
    # These edit nodes, so they come after the others have looked.
    ("NotWhereFusion", ("Where",), _negated_condition),
    ("MatmulTransposeFusion", ("MatMul",), _transposed_matrix_times_vector),
    ("QDQPropagationTransformer", (*_PROPAGATING, *VANISHING), _move_into_a_subgraph),
    ("NoopElimination", ("Add", "Sub", "Mul", "Div"), _nearly_neutral_constant),
    ("ExpandElimination", ("Expand",), _expansion_to_nothing),
]
