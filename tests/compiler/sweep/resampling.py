"""Resampling.

Kernels compute positions in float32, so the magnitudes grow with the length of an axis.
"""

import itertools
import math

import numpy as np

import eagerops as eo
from tests.compiler.sweep.case import Case
from tests.helpers import DTYPES, FLOATS

NUMBERS = [dtype for dtype in DTYPES if dtype != eo.bool]
# A few roundings of a float32 position, as a share of float32's tolerance.
ROUNDINGS_OF_A_POSITION = 0.02
TRANSFORMATIONS = (
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
    "tf_crop_and_resize",
)
ROUNDINGS = {
    "round_prefer_floor": lambda at: np.ceil(at - 0.5),
    "round_prefer_ceil": lambda at: np.floor(at + 0.5),
    "floor": np.floor,
    "ceil": np.ceil,
}


def draw_pixels(draw, shape, interpolates):
    """The specification does not say whether a NaN or an infinity with a weight of 0 counts."""
    x = draw.values(shape, draw.dtype(among=NUMBERS if interpolates else DTYPES))
    return np.where(np.isfinite(x), x, np.zeros_like(x)) if interpolates else x


def magnitude_of(x):
    peak = abs(x.astype(float)).max(initial=0)
    return peak * (1 + ROUNDINGS_OF_A_POSITION * max(x.shape))


def tent(distance):
    return np.maximum(1 - distance, 0)


def cubic(distance, a=-0.75):
    near = (a + 2) * distance**3 - (a + 3) * distance**2 + 1
    far = a * (distance**3 - 5 * distance**2 + 8 * distance - 4)
    return np.where(distance <= 1, near, far * (distance < 2))


def source_positions(transformation, old, new, scale, start, end):
    steps = np.arange(new, dtype=float)
    centres = (steps + 0.5) / scale - 0.5
    if transformation == "half_pixel_symmetric":
        return old / 2 * (1 - new / (scale * old)) + centres
    if transformation == "tf_crop_and_resize":
        if new == 1:
            return np.array([(start + end) / 2 * (old - 1)])
        return steps * (end - start) * (old - 1) / (new - 1) + start * (old - 1)
    return {
        "half_pixel": centres,
        "pytorch_half_pixel": centres * (new > 1),
        "align_corners": steps * (old - 1) / max(new - 1, 1),
        "asymmetric": steps / scale,
    }[transformation]


def interpolated(rows, places, scale, options):
    """Along the last axis."""
    old = rows.shape[-1]
    if options["mode"] == "nearest":
        # Without float64's own noise, which would decide ties.
        nearest = ROUNDINGS[options.get("nearest_mode", "round_prefer_floor")](places.round(9))
        return rows[..., nearest.clip(0, old - 1).astype(int)]
    squeeze = min(scale, 1) if options.get("antialias") else 1
    reach = math.ceil(2 / squeeze)
    taps = np.floor(places)[:, None] + np.arange(-reach, reach + 1)
    distance = abs(taps - places[:, None]) * squeeze
    is_linear = options["mode"] == "linear"
    weights = tent(distance) if is_linear else cubic(distance, options.get("cubic_coeff_a", -0.75))
    if options.get("exclude_outside"):
        weights *= (taps >= 0) & (taps < old)
    weights /= weights.sum(1, keepdims=True)
    return (rows[..., taps.clip(0, old - 1).astype(int)] * weights).sum(-1)


def resized(x, roi, scales, sizes=None, axes=None, **options):
    """As the reference, which loops in Python and takes no bools."""
    axes = axes or range(x.ndim)
    old = np.array([x.shape[axis] for axis in axes])
    policy = options.get("keep_aspect_ratio_policy", "stretch")
    if sizes is None:
        sizes = (old.astype(np.float32) * scales.astype(np.float32)).astype(int)
    else:
        scales = np.where(old == 0, 1, sizes / old)
        if policy != "stretch":
            scales = np.full(len(old), scales.min() if policy == "not_larger" else scales.max())
            sizes = (scales * old + 0.5).astype(int)
    transformation = options.get("coordinate_transformation_mode", "half_pixel")
    bounds = np.split(roi, 2) if roi is not None else (old * 0, old * 0 + 1)
    shape = np.array(x.shape)
    shape[list(axes)] = sizes
    if not shape.all():
        return np.zeros(shape, x.dtype)
    y, outside = x, np.zeros(shape, bool)
    for axis, length, new, scale, start, end in zip(axes, old, sizes, scales, *bounds, strict=True):
        places = source_positions(transformation, length, new, scale, start, end)
        beyond = (places < 0) | (places > length - 1)
        if transformation == "tf_crop_and_resize":
            np.moveaxis(outside, axis, -1)[..., beyond] = True
        y = np.moveaxis(interpolated(np.moveaxis(y, axis, -1), places, scale, options), -1, axis)
    return np.where(outside, np.array(options.get("extrapolation_value", 0)).astype(y.dtype), y)


def draw_resized_axes(draw, rank):
    """Those of images, with the channels first or last, or else any."""
    return draw.choice(*[range(rank)[-2:]] * 3, range(1, rank - 1), range(2, rank), range(rank))


def draw_image(draw, mode):
    rank = draw.choice(4, 4, 4, 1, 2, 3, 5)
    shape = draw.shape(rank, rank, size=20_000)
    if draw.regime == "ordinary":  # Long enough for a position to fall on a tie.
        shape[-1] = draw.integer(6, 30)
    return draw_pixels(draw, shape, mode != "nearest")


def resize(draw):
    mode = draw.choice("nearest", "linear", "linear", "cubic")
    x, transformation = draw_image(draw, mode), draw.choice("half_pixel", *TRANSFORMATIONS)
    attributes = {"mode": mode, "coordinate_transformation_mode": transformation}
    if mode == "nearest":
        attributes["nearest_mode"] = draw.choice(*ROUNDINGS)
    else:
        attributes |= {"antialias": draw.choice(0, 0, 1), "exclude_outside": draw.flag()}
        attributes["cubic_coeff_a"] = draw.choice(-0.75, -0.5)
    axes, changed = range(x.ndim), draw_resized_axes(draw, x.ndim)
    if changed and draw.flag():
        axes = [int(axis) - x.ndim * draw.flag() for axis in draw.rng.permutation(changed)]
        attributes["axes"], changed = axes, axes
    scales = [draw.choice(0.4, 0.5, 0.75, 1, 1.2, 1.7, 2, 3) ** (at in changed) for at in axes]
    count, roi = draw.tied(len(axes)), None
    if transformation == "tf_crop_and_resize":
        attributes["extrapolation_value"] = draw.choice(0.0, 7.0)
        bounds = [draw.rng.integers(-2, 11, 2) / 8 if at in changed else (0, 1) for at in axes]
        roi = np.array(bounds).T.ravel().astype(draw.dtype(1))
    if draw.flag():
        inputs = [x, roi, np.resize(np.float32(scales), count)]
    else:
        sizes = np.ceil(np.multiply(scales, [x.shape[axis] for axis in axes])).astype(int)
        inputs = [x, roi, None, np.resize(sizes, count)]
        if "axes" in attributes and x.size:
            policies = "stretch", "not_larger", "not_smaller"
            attributes["keep_aspect_ratio_policy"] = draw.choice(*policies)
    magnitude = 0 if mode == "nearest" else magnitude_of(x)
    return Case(inputs, attributes, formula=resized, magnitude=magnitude, rounds=np.rint)


def upsample(draw):
    def formula(x, scales, mode):
        options = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        return resized(x, None, scales, mode=mode, **options)

    mode = draw.choice("nearest", "linear")
    x = draw_image(draw, mode)
    changed = draw_resized_axes(draw, x.ndim)
    scales = [draw.choice(1, 1.25, 1.5, 2, 3) ** (axis in changed) for axis in range(x.ndim)]
    inputs = [x, np.resize(np.float32(scales), draw.tied(x.ndim))]
    magnitude = 0 if mode == "nearest" else magnitude_of(x)
    return Case(inputs, {"mode": mode}, formula=formula, magnitude=magnitude, rounds=np.rint)


def reflected(places, length, align_corners):
    least, span = (0, length - 1) if align_corners else (-0.5, length)
    return least + span - abs((places - least) % (2 * span) - span) if span else places * 0


def sampled(x, grid, mode, padding_mode, align_corners):
    """As PyTorch does it, to which the specification refers."""
    taps_by_axis = []
    for length, unit in zip(x.shape[2:], np.moveaxis(grid, -1, 0)[::-1], strict=True):

        def confined(places, length=length):
            if padding_mode == "reflection":
                places = reflected(places, length, align_corners)
            return places if padding_mode == "zeros" else places.clip(0, length - 1)

        places = (unit + 1) / 2 * (length - 1) if align_corners else ((unit + 1) * length - 1) / 2
        if mode == "nearest":
            taps = [(confined(np.rint(places)), np.ones_like(places))]
        else:
            near = np.floor(places) + np.arange(-1, 3).reshape(-1, *[1] * places.ndim)
            weights = (tent if mode == "linear" else cubic)(abs(near - places))
            taps = zip(confined(near), weights, strict=True)
        taps_by_axis.append(
            [(at.clip(0, length - 1), share * (at >= 0) * (at < length)) for at, share in taps]
        )
    images, y = np.indices(grid.shape[:-1])[0], 0
    for taps in itertools.product(*taps_by_axis):
        values = np.moveaxis(x, 1, -1)[(images, *(at.astype(int) for at, _ in taps))]
        weight = math.prod(share for _, share in taps)[..., None]
        y = (
            np.where(weight, values, values.dtype.type(0))
            if mode == "nearest"
            else y + values * weight
        )
    return np.moveaxis(y, -1, 1)


def grid_sample(draw):
    mode, rank = draw.choice("nearest", "linear", "cubic"), draw.choice(2, 2, 2, 3, 1)
    batch, channels, *counts = draw.shape(rank + 2, rank + 2, size=8_000)
    lengths = [draw.integer(1, 6) for _ in counts]
    x = draw_pixels(draw, [batch, channels, *lengths], mode != "nearest")
    if x.dtype not in FLOATS and draw.integer(0, 3):
        x = draw.ordinary(x.shape)
    spread = 200 if draw.regime == "extreme" else 24
    grid = draw.rng.integers(-spread, spread, [draw.tied(batch), *counts, draw.tied(rank)]) / 16
    attributes = {
        "mode": mode,
        "padding_mode": draw.choice("zeros", "border", "reflection"),
        "align_corners": draw.flag(),
    }
    grid = grid.astype(x.dtype if x.dtype in FLOATS and draw.flag() else draw.dtype(1))
    magnitude = 0 if mode == "nearest" else abs(x.astype(float)).max(initial=0)
    case = Case([x, grid], attributes, formula=sampled, magnitude=magnitude, rounds=np.trunc)
    if x.dtype not in FLOATS or rank == 1 or (rank, mode) == (3, "cubic"):
        case.may_refuse = "no kernel|Only"
    return case


def affine_grid(draw):
    def formula(theta, size, align_corners):
        units = [
            np.linspace(-1, 1, length)
            if align_corners
            else (np.arange(length) * 2 + 1) / length - 1
            for length in size[2:]
        ]
        points = np.stack([*np.meshgrid(*units, indexing="ij")[::-1], np.ones(size[2:])], -1)
        return np.einsum("nij,...j->n...i", theta, points)

    rank = draw.integer(2, 3)
    batch, *lengths = draw.shape(rank + 1, rank + 1, size=50_000)
    theta = draw.values([draw.tied(batch), draw.tied(rank), draw.tied(rank + 1)], draw.dtype())
    theta = np.where(np.isfinite(theta), theta, np.zeros_like(theta))
    inputs, magnitude = [theta, np.array([batch, 3, *lengths])], abs(theta).max(initial=0)
    # With the corners aligned, the specification divides by 0 for a length of 1.
    attributes = {"align_corners": draw.flag() * (1 not in lengths)}
    case = Case(inputs, attributes, formula=formula, magnitude=float(magnitude))
    case.may_refuse = "must be positive" * (0 in lengths)
    return case


GENERATORS = {
    "AffineGrid": affine_grid,
    "GridSample": grid_sample,
    "Resize": resize,
    "Upsample": upsample,
}
