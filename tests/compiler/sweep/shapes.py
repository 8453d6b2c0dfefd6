"""Ops that reshape, join, cut, pad and repeat."""

import itertools

import numpy as np

from eagerops._runtime.binding import RELEASE
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.indexing import moved


def tensor(draw, *ranks):
    return draw.values(draw.shape(*ranks), draw.dtype())


def listed(draw, numbers):
    """A fused graph takes a list for a constant, and an array for an input."""
    return draw.choice(list(numbers), np.array(numbers, np.int64))


def center_crop_pad_formula(x, shape, axes=None):
    for axis, length in zip(axes or range(x.ndim), shape, strict=True):
        spare, widths = length - x.shape[axis], np.zeros((x.ndim, 2), int)
        widths[axis] = max(spare // 2, 0), max(spare - spare // 2, 0)
        x = np.pad(x, widths).take(max(-spare // 2, 0) + np.arange(length), axis)
    return x


def center_crop_pad(draw):
    x = tensor(draw, 1)
    axes = draw.choice(None, draw.axes(x.ndim, 1))
    shape = [draw.integer(1, 7) for _ in range(draw.tied(len(axes or x.shape)))]
    return moved([x, listed(draw, shape)], {"axes": axes}, formula=center_crop_pad_formula)


def parts_to_join(draw, shape, axis, count, dtype):
    parts = [draw.values(shape, dtype)]
    for _ in range(count - 1):
        lengths = [
            draw.integer(0, 3) if axis is not None and at == axis % len(shape) else draw.tied(each)
            for at, each in enumerate(shape)
        ]
        parts.append(draw.values(lengths, dtype))
    return parts


def concat(draw):
    shape = draw.shape(1)
    axis = draw.axis(len(shape))
    parts = parts_to_join(draw, shape, axis, draw.choice(1, 2, 3, 12), draw.dtype())
    return moved(parts, {"axis": axis}, formula=lambda *parts, axis: np.concatenate(parts, axis))


def depth_to_space_formula(x, blocksize, mode):
    (batch, channels, height, width), side = x.shape, blocksize
    depth = channels // side**2
    if mode == "DCR":
        y = x.reshape(batch, side, side, depth, height, width).transpose(0, 3, 4, 1, 5, 2)
    else:
        y = x.reshape(batch, depth, side, side, height, width).transpose(0, 1, 4, 2, 5, 3)
    return y.reshape(batch, depth, height * side, width * side)


def space_to_depth_formula(x, blocksize, mode):
    (batch, depth, height, width), side = x.shape, blocksize
    y = x.reshape(batch, depth, height // side, side, width // side, side)
    y = y.transpose((0, 3, 5, 1, 2, 4) if mode == "DCR" else (0, 1, 3, 5, 2, 4))
    return y.reshape(batch, depth * side**2, height // side, width // side)


def blocks(draw):
    side = 3 if draw.regime == "misfit" else draw.integer(1, 3)
    batch, depth, height, width = draw.shape(4, 4, size=20_000)
    attributes = {"blocksize": side, "mode": draw.choice("DCR", "CRD")}
    if draw.op_type == "DepthToSpace":
        shape, formula = [draw.tied(depth * side**2), height, width], depth_to_space_formula
    else:
        shape = [depth, draw.tied(height * side), draw.tied(width * side)]
        formula = space_to_depth_formula
    return moved([draw.values([batch, *shape], draw.dtype())], attributes, formula=formula)


def expand_formula(x, shape):
    return np.broadcast_to(x, np.broadcast_shapes(x.shape, tuple(shape)))


def expand(draw):
    shape = draw.shape()
    x = draw.values(draw.broadcastable(shape), draw.dtype())
    if draw.regime != "misfit" and draw.flag():
        shape = draw.broadcastable(shape)
    return moved([x, listed(draw, shape)], formula=expand_formula)


def flatten(draw):
    def formula(x, axis):
        return x.reshape(np.prod(x.shape[:axis], dtype=int), np.prod(x.shape[axis:], dtype=int))

    x = tensor(draw)
    if draw.regime == "misfit":
        return Case([x], {"axis": x.ndim + 1}, invalid="the axis is out of range")
    return moved([x], {"axis": draw.integer(-x.ndim, x.ndim)}, formula=formula)


def pad_formula(x, pads, fill=None, axes=None, mode="constant"):
    """Negative widths crop first."""
    widths = np.zeros((x.ndim, 2), int)
    widths[list(range(x.ndim) if axes is None else axes)] = np.reshape(pads, (2, -1)).T
    cuts = np.maximum(-widths, 0)
    x = x[tuple(slice(cut[0], length - cut[1]) for cut, length in zip(cuts, x.shape, strict=True))]
    extra = {"constant_values": 0 if fill is None else fill} if mode == "constant" else {}
    return np.pad(x, np.maximum(widths, 0), mode, **extra)


def pad(draw):
    x = draw.values(draw.shape(1, size=20_000), draw.dtype())
    mode = draw.choice("constant", "reflect", "edge", "wrap")
    axes = draw.choice(None, draw.axes(x.ndim, 1))
    pairs, most, crops = [], draw.choice(1, 2, 7), draw.flag()
    lengths = x.shape if axes is None else [x.shape[axis] for axis in axes]
    for length in lengths:
        spare = max(length - (mode != "constant"), 0) * crops
        widest = most * bool(length or mode == "constant")
        before = draw.integer(-min(spare, 3), widest)
        pairs.append((before, draw.integer(-min(spare + min(before, 0), 3), widest)))
    pads = np.resize(np.transpose(pairs), draw.tied(2 * len(pairs))).tolist()
    fill = draw.choice(None, draw.values([], x.dtype))
    inputs = [x, listed(draw, pads), fill, *([] if axes is None else [listed(draw, axes)])]
    reaches_far = mode == "reflect" and any(
        max(*pair, 1) >= length + sum(min(width, 0) for width in pair)
        for pair, length in zip(pairs, lengths, strict=True)
    )
    refusal = "Pad reflect" * reaches_far
    return moved(inputs, {"mode": mode}, formula=pad_formula, may_refuse=refusal)


def reshape(draw):
    x, allowzero = tensor(draw), draw.flag()
    target = draw.rng.permutation([*x.shape, *[1] * draw.flag()]).astype(int).tolist()
    allowzero |= not x.size
    shape = [draw.tied(length) for length in target]
    if not allowzero:
        shape = [0 if x.shape[at : at + 1] == (n,) else n for at, n in enumerate(shape)]
    if x.size and shape and draw.regime != "misfit" and draw.flag():
        shape[draw.axis(len(shape))] = -1
    attributes = {"allowzero": int(allowzero)}
    return moved(
        [x, listed(draw, shape)], attributes, formula=lambda x, *_, **__: x.reshape(target)
    )


def shape_of(draw):
    attributes = {"start": draw.integer(-6, 6), "end": draw.choice(None, draw.integer(-6, 6))}
    return Case(
        [tensor(draw)],
        attributes,
        formula=lambda x, start, end: np.array(x.shape[start:end], np.int64),
    )


def slice_formula(x, starts, ends, axes=None, steps=None):
    """Unlike NumPy, ONNX moves a start that lies before the axis onto it, whatever the step."""
    key = [slice(None)] * x.ndim
    for at, (start, end) in enumerate(zip(starts, ends, strict=True)):
        axis = at if axes is None else axes[at]
        key[axis] = slice(max(start, -x.shape[axis]), end, 1 if steps is None else steps[at])
    return x[tuple(key)]


def slice_of(draw):
    x, dtype = tensor(draw, 1), draw.dtype(1)
    axes = draw.choice(None, draw.axes(x.ndim, 1), draw.axes(x.ndim, 1))
    info = np.iinfo(dtype)
    far = (info.max, info.min, 2**31 - 1, -(2**31))

    def numbers(count, *near):
        drawn = [draw.choice(*near, *near, *near, draw.choice(*far)) for _ in range(count)]
        return np.array(drawn, dtype)

    count = len(axes or x.shape)
    starts = numbers(count, 0, 1, -1, -2, draw.integer(-7, 7))
    ends = numbers(draw.tied(count), draw.choice(*far), draw.integer(-7, 7))
    steps = numbers(draw.tied(count), 1, -1, draw.choice(2, -2, 3))
    given = [starts, ends, axes and np.array(axes, dtype), steps]
    if draw.regime != "misfit":
        given = draw.choice(given, given, given[:3])
    if draw.flag():
        given = [each if each is None else each.tolist() for each in given]
    return moved([x, *given], formula=slice_formula)


def lengths_of_parts(draw, length, count):
    cuts = sorted(draw.integer(0, length) for _ in range(count - 1))
    return [b - a for a, b in itertools.pairwise([0, *cuts, draw.tied(length)])]


def split(draw):
    x, count = tensor(draw, 1), draw.choice(1, 2, 3, 4, 12)
    axis = draw.axis(x.ndim)
    length = x.shape[axis]
    longest = -(-length // count)
    if draw.flag() and longest * (count - 1) <= length:
        given, attributes = [], {"axis": axis, "num_outputs": count}
        lengths = [longest] * count
    else:
        lengths = lengths_of_parts(draw, length, count)
        given, attributes = [listed(draw, lengths)], {"axis": axis}

    def formula(x, *_, **__):
        return tuple(np.split(x, np.cumsum(lengths)[:-1], axis))

    refusal = "Invalid (num_outputs|value in)" * (
        not given and longest * (count - 1) >= length and RELEASE < (1, 32)
    )
    return moved([x, *given], attributes, outputs=count, formula=formula, may_refuse=refusal)


def squeeze(draw):
    x = tensor(draw, 0, 3)
    rank = x.ndim + draw.integer(1, 2)
    axes = draw.rng.permutation(rank)[: rank - x.ndim]
    axes = [int(axis) - rank * draw.flag() for axis in axes]
    if draw.op_type == "Unsqueeze":
        if draw.regime == "misfit":
            return Case(
                [x, draw.choice([0, -x.ndim - 2], [x.ndim + 1])], invalid="the axes are bad"
            )
        return moved([x, listed(draw, axes)], formula=lambda x, axes: np.expand_dims(x, (*axes,)))
    x = np.expand_dims(x, axes).repeat(draw.tied(1), axes[0])
    if draw.regime != "misfit" and draw.flag():
        return moved([x], formula=np.squeeze)
    return moved([x, listed(draw, axes)], formula=lambda x, axes: x.squeeze((*axes,)))


def tile(draw):
    x = draw.values(draw.shape(size=20_000), draw.dtype())
    counts = [draw.integer(draw.regime != "empty", 3) for _ in range(draw.tied(x.ndim))]
    return moved([x, listed(draw, counts)], formula=np.tile)


def transpose(draw):
    x = tensor(draw, 0, 6)
    order = draw.rng.permutation(draw.tied(x.ndim)).tolist()
    perm = order if draw.regime == "misfit" else draw.choice(None, order, order) or None
    return moved([x], {"perm": perm}, formula=lambda x, perm: x.transpose(perm))


GENERATORS = {
    "CenterCropPad": center_crop_pad,
    "Concat": concat,
    "DepthToSpace": blocks,
    "Expand": expand,
    "Flatten": flatten,
    "Identity": lambda draw: moved([tensor(draw)]),
    "Pad": pad,
    "Reshape": reshape,
    "Shape": shape_of,
    "Size": lambda draw: Case([tensor(draw)]),
    "Slice": slice_of,
    "SpaceToDepth": blocks,
    "Split": split,
    "Squeeze": squeeze,
    "Tile": tile,
    "Transpose": transpose,
    "Unsqueeze": squeeze,
}
