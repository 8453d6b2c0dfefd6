"""The sliding windows that convolutions and pools share."""

import itertools
import math

import numpy as np


def draw_image_shape(draw, spatial_rank, size=70_000):
    """[batch, channels, *spatial]"""
    return draw.shape(spatial_rank + 2, spatial_rank + 2, size=size)


def draw_attributes(draw, kernel, auto_pads=("SAME_UPPER", "SAME_LOWER", "VALID")):
    attributes = {
        name: [draw.integer(1, 3) for _ in kernel]
        for name in ("strides", "dilations")
        if draw.flag()
    }
    if auto_pads and not draw.integer(0, 2):
        attributes["auto_pad"] = draw.choice(*auto_pads)
    elif draw.integer(0, 3):
        attributes["pads"] = [draw.integer(0, length - 1) for length in kernel * 2]
    return attributes


class Windows:
    """Where a kernel lies on an image of these spatial lengths, by the specification's formulas."""

    def __init__(self, lengths, kernel, attributes):
        self.lengths, self.kernel = np.array(lengths), kernel
        self.strides, self.dilations = (
            np.array(attributes.get(name, [1] * len(kernel))) for name in ("strides", "dilations")
        )
        self.reach = (np.array(kernel) - 1) * self.dilations + 1
        self.before, self.after = np.split(
            np.array(attributes.get("pads", [0, 0] * len(kernel))), 2
        )
        auto_pad = attributes.get("auto_pad", "NOTSET")
        if auto_pad.startswith("SAME"):
            self.counts = -(-self.lengths // self.strides)
            total = np.maximum((self.counts - 1) * self.strides + self.reach - self.lengths, 0)
            self.before = total // 2 if auto_pad == "SAME_UPPER" else total - total // 2
            return
        room = self.lengths + self.before + self.after - self.reach
        self.counts = room // self.strides + 1
        if attributes.get("ceil_mode") and auto_pad == "NOTSET":
            self.counts = -(-room // self.strides) + 1
            self.counts -= (self.counts - 1) * self.strides >= self.lengths + self.before

    @property
    def fit(self):
        return bool((self.counts > 0).all() and self.lengths.all())

    def positions(self):
        """For each element of the kernel, the position in the image that each window gives it."""
        starts = np.indices(self.counts).T * self.strides - self.before
        taps = itertools.product(*map(range, self.kernel))
        return np.stack([(starts + self.dilations * tap).T for tap in taps], -1)

    def flat_positions(self):
        """[*counts, taps], with the image's size in place of a position in the padding."""
        positions = self.positions()
        inside = ((positions.T >= 0) & (self.lengths > positions.T)).all(-1).T
        flat = np.ravel_multi_index(tuple(positions), self.lengths, mode="clip")
        return np.where(inside, flat, math.prod(self.lengths))

    def of(self, x, padding=0):
        """[batch, channels, *counts, taps]"""
        flat = x.reshape(*x.shape[:2], math.prod(self.lengths))
        padded = np.pad(flat, [(0, 0), (0, 0), (0, 1)], constant_values=padding)
        return padded[:, :, self.flat_positions()]

    def summed_into_image(self, values):
        """The transpose of `of`."""
        image = np.zeros((*values.shape[:2], math.prod(self.lengths) + 1), values.dtype)
        np.add.at(image, (slice(None), slice(None), self.flat_positions()), values)
        return image[..., :-1].reshape(*values.shape[:2], *self.lengths)


def of_magnitudes(formula):
    """The formula on absolute values, which bounds the terms of a linear op's sums."""
    return lambda *inputs, **attributes: formula(
        *(x if x is None or x.dtype.kind != "f" else abs(x) for x in inputs), **attributes
    )
