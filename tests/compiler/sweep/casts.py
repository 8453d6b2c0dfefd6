"""Casts, constants, and packing codes into words."""

import ml_dtypes
import numpy as np
import onnx

import eagerops as eo
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.elementwise import numbers, operand_shape
from tests.helpers import DTYPES, FLOATS, INTEGERS


def _narrow(names):
    return [np.dtype(getattr(ml_dtypes, name)) for name in names.split()]


FLOAT8 = _narrow("float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz")
PACKED = _narrow("int4 uint4 int2 uint2")


def any_dtype(draw):
    return draw.choice(eo.float32, *[draw.choice(*DTYPES)] * 3, draw.choice(*FLOAT8, *PACKED))


def any_values(draw, shape, dtype):
    if dtype in DTYPES:
        return numbers(draw, shape, dtype)
    with np.errstate(all="ignore"):
        return draw.values(shape, eo.float32 if dtype in FLOAT8 else eo.int8).astype(dtype)


def rounded_to(x, dtype):
    """Rounded once, where ml_dtypes would go through float32. Still float64."""
    info = ml_dtypes.finfo(dtype)
    exponent = np.maximum(np.frexp(x)[1] - 1, info.minexp) - info.nmant
    return np.ldexp(np.rint(np.ldexp(x, -exponent)), exponent)


def cast(x, to, saturate):
    if x.dtype not in DTYPES:
        x = x.astype(float if x.dtype in FLOAT8 else int)
    if to in (eo.bfloat16, *FLOAT8):
        largest = float(ml_dtypes.finfo(to).max) if saturate and to in FLOAT8 else np.inf
        return np.clip(rounded_to(x.astype(float), to), -largest, largest).astype(to)
    return (x.astype(int) if to in PACKED else x).astype(to)


def castable(draw, target):
    """A float that an integer dtype cannot hold has no defined result."""
    x = any_values(draw, operand_shape(draw), any_dtype(draw))
    if target not in (*INTEGERS, *PACKED) or x.dtype not in (*FLOATS, *FLOAT8):
        return x
    info, wide = ml_dtypes.iinfo(target), x.astype(float)
    return np.where((wide > info.min - 1) & (wide < info.max + 1), x, np.zeros_like(x))


def casting_text(draw):
    to = draw.choice(*INTEGERS, *FLOATS)
    x = draw.values(draw.shape(), to)
    spell = draw.choice(str, str.upper) if to in FLOATS else str
    text = np.array(
        [spell(repr(each)) for each in x.astype(float if to in FLOATS else to).ravel().tolist()],
        object,
    )
    text = text.reshape(x.shape)
    if to in INTEGERS and draw.flag():
        return Case([x], {"to": np.dtype(object), "saturate": 1}, formula=lambda *_, **__: text)
    return Case([text], {"to": to, "saturate": 1}, formula=lambda *_, **__: x)


def casting(draw):
    to = any_dtype(draw)
    attributes = {"to": to, "saturate": draw.flag() if to in FLOAT8 else 1}
    return Case(
        [castable(draw, to)], attributes, formula=cast, keeps_dtypes=True, signed_zeros=True
    )


def casting_like(draw):
    case = casting(draw)
    case.inputs.append(np.zeros(draw.choice([], [0], [2, 3]), case.attributes.pop("to")))
    case.formula = lambda x, like, saturate: cast(x, like.dtype, saturate)
    return case


def bit_cast(draw):
    source = draw.dtype(among=[*INTEGERS, *FLOATS])
    to = draw.choice(*(each for each in (*INTEGERS, *FLOATS) if each.itemsize == source.itemsize))
    x = numbers(draw, operand_shape(draw), source)
    if draw.regime == "misfit":
        wrong = eo.int8 if source.itemsize > 1 else eo.int32
        return Case([x], {"to": wrong}, invalid="the widths differ")
    return Case([x], {"to": to}, formula=lambda x, to: x.view(to), keeps_dtypes=True)


def constant(draw):
    name, value, dtype = draw.choice(
        *[("value", any_values(draw, draw.shape(), any_dtype(draw)), None)] * 6,
        ("value_float", -0.0, eo.float32),
        ("value_floats", [1.5, np.inf], eo.float32),
        ("value_int", 2**62 + 1, eo.int64),
        ("value_ints", [-1, 2**40], eo.int64),
        ("value_string", "é", object),
        ("value_strings", ["", "a b"], object),
    )
    return Case([], {name: value}, formula=lambda **_: np.array(value, dtype), signed_zeros=True)


def _coding(draw):
    """The attributes of Pack and Unpack, and the number of values that a code can have."""
    if draw.flag():
        bits = draw.integer(1, 8)
        return {"bits": bits}, 2**bits
    radix, group_size = draw.choice((3, 5), (5, 3), (2, 62), (256, 7), (10, 1), (7, 22))
    return {"radix": radix, "group_size": group_size}, radix


def pack(draw):
    shape = draw.shape(1, size=3000)
    attributes, radix = _coding(draw)
    word = draw.choice(onnx.TensorProto.UINT8, onnx.TensorProto.UINT32)
    codes = draw.rng.integers(0, radix, shape).astype(np.uint8)
    return Case([codes], {**attributes, "axis": draw.axis(len(shape)), "output_type": word})


def unpack(draw):
    packing = pack(draw)
    (codes,), (words,) = packing.inputs, packing.expected("Pack")
    attributes = {name: x for name, x in packing.attributes.items() if name != "output_type"}
    count = np.array(codes.shape[attributes["axis"]])
    if draw.regime == "misfit":
        return Case([words, count + 64], attributes, invalid="there are too few words")
    return Case([words, count], attributes, formula=lambda *_, **__: codes)


GENERATORS = {
    "BitCast": bit_cast,
    "Cast": lambda draw: (
        casting if draw.regime == "large" or draw.integer(0, 4) else casting_text
    )(draw),
    "CastLike": casting_like,
    "Constant": constant,
    "Pack": pack,
    "Unpack": unpack,
}
