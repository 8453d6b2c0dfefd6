"""Ops on boxes."""

import math

import numpy as np

from tests.compiler.sweep.case import Case
from tests.compiler.sweep.pooling import without_nan


def draw_regions(draw):
    """Images, the image of each region, and corners in halves of a pixel, some of them outside."""
    count, channels = draw.shape(2, 2, size=40)
    shape = [draw.integer(1, 3), channels, draw.integer(1, 9), draw.integer(1, 9)]
    x = draw.values(shape, draw.dtype())
    starts = draw.rng.integers(-4, 16, [count, 2])
    corners = np.concatenate([starts, starts + draw.rng.integers(0, 14, [count, 2])], 1) / 2
    return x, draw.rng.integers(0, len(x), count), corners


def roi_align(draw):
    x, images, corners = draw_regions(draw)
    x = np.where(np.isfinite(x), x, np.zeros_like(x))  # Kernels multiply some pixel by 0.
    rois = np.resize(corners, [draw.tied(len(corners)), draw.tied(4)]).astype(x.dtype)
    attributes = {
        "mode": draw.choice("avg", "max"),
        "coordinate_transformation_mode": draw.choice("half_pixel", "output_half_pixel"),
        "output_height": draw.choice(1, 2, 4),
        "output_width": draw.choice(1, 2),
        "sampling_ratio": draw.choice(0, 1, 2),
        "spatial_scale": draw.choice(1.0, 0.5),
    }
    return Case([x, rois, images], attributes, magnitude=float(abs(x).max(initial=0)))


def max_roi_pool(draw):
    def bins(start, end, count, length):
        size = max(end - start + 1, 1) / count
        edges = [(math.floor(at * size), math.ceil((at + 1) * size)) for at in range(count)]
        return [slice(*np.clip(np.add(pair, start), 0, length)) for pair in edges]

    def formula(x, rois, pooled_shape, spatial_scale):
        """Caffe's, which the op was taken from. There is no reference."""
        y = np.zeros((len(rois), x.shape[1], *pooled_shape))
        for pooled, (image, *corners) in zip(y, rois, strict=True):
            scaled = np.multiply(corners, spatial_scale)
            left, top, right, bottom = np.trunc(scaled + np.copysign(0.5, scaled)).astype(int)
            for row, rows in enumerate(bins(top, bottom, pooled_shape[0], x.shape[2])):
                for column, columns in enumerate(bins(left, right, pooled_shape[1], x.shape[3])):
                    if (pixels := x[int(image), :, rows, columns]).size:
                        pooled[:, row, column] = pixels.max((1, 2))
        return y

    x, images, corners = draw_regions(draw)
    rois = np.resize(np.column_stack([images, corners]), [len(images), draw.tied(5)])
    attributes = {
        "pooled_shape": [draw.choice(1, 2, 4), draw.choice(1, 2)],
        "spatial_scale": draw.choice(1.0, 0.5),
    }
    return Case(
        [without_nan(x), rois.astype(x.dtype)],
        attributes,
        formula=formula,
        may_refuse=r"no kernel for \w+\(float64",
    )


def suppressed(boxes, scores, most, overlap, least_score, center_point_box):
    first, second = np.split(boxes, 2, -1)
    if center_point_box:
        first, second = first - second / 2, first + second / 2
    starts, ends = np.minimum(first, second), np.maximum(first, second)
    areas, chosen = (ends - starts).prod(-1), []
    for image, label in np.ndindex(scores.shape[:2]):
        start, end, area, score = starts[image], ends[image], areas[image], scores[image, label]
        kept = []
        for box in np.argsort(-score, kind="stable"):
            sides = np.minimum(end[kept], end[box]) - np.maximum(start[kept], start[box])
            common = sides.clip(0).prod(-1)
            is_hidden = (common > (overlap or 0) * (area[kept] + area[box] - common)).any()
            is_good = least_score is None or score[box] > least_score
            if is_good and not is_hidden and len(kept) < (most or 0):
                kept.append(box)
        chosen += [(image, label, box) for box in kept]
    return np.array(chosen, int).reshape(-1, 3)


def non_max_suppression(draw):
    batch, classes, count = draw.shape(3, 3, size=600)
    boxes = draw.rng.integers(0, 7, [draw.tied(batch), draw.tied(count * 3), draw.tied(4)])
    inputs = [
        boxes.astype(np.float32),
        without_nan(draw.values([batch, classes, count * 3])),
        draw.choice(None, *np.array([[0], [2], [100], [100], [2**40]])),
        draw.choice(None, *np.float32([[0], [0.25], [0.5], [1]])),
        draw.choice(None, *np.float32([[0], [-1.5]])),
    ]
    return Case(inputs, {"center_point_box": draw.flag()}, formula=suppressed)


GENERATORS = {
    "MaxRoiPool": max_roi_pool,
    "NonMaxSuppression": non_max_suppression,
    "RoiAlign": roi_align,
}
