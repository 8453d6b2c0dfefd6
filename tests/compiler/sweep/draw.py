"""Seeded shapes and values, of the kind that a case's regime asks for."""

import math
import zlib

import ml_dtypes
import numpy as np

import eagerops as eo
from eagerops._compiler import schemas
from tests.helpers import DTYPES, FLOATS

# In the order that cases take them.
REGIMES = ("ordinary", "special", "empty", "misfit", "offset", "extreme", "large")
LARGE_SIZE = 150_000


class Draw:
    """What a generator makes its case from. The same op and number give the same draws."""

    def __init__(self, op_type, number, misfit=None):
        self.op_type = op_type
        self.regime = REGIMES[number % len(REGIMES)]
        self.rng = np.random.default_rng([zlib.crc32(op_type.encode()), number])
        self.tied_count, self._misfit = 0, misfit

    def choice(self, *options):
        return options[self.rng.integers(len(options))]

    def integer(self, least, most):
        return int(self.rng.integers(least, most + 1))

    def flag(self):
        return self.integer(0, 1)

    def axis(self, rank):
        return self.integer(-rank, rank - 1)

    def axes(self, rank, least=0):
        """Distinct axes in any order, some counted from the end."""
        chosen = self.rng.permutation(rank)[: self.integer(least, rank)]
        return [int(axis) - rank * self.flag() for axis in chosen]

    def dtype(self, position=0, among=DTYPES, domain=""):
        """One that the op's input takes. Half of the time it is float32, which every device has."""
        allowed = schemas.find(self.op_type, domain).input(position).dtypes
        options = [dtype for dtype in among if dtype in allowed]
        return eo.float32 if self.flag() and eo.float32 in options else self.choice(*options)

    def shape(self, least_rank=0, most_rank=4, *, size=LARGE_SIZE):
        """With an axis of 0 in the empty regime, and of about `size` elements in the large one."""
        least = max(least_rank, self.regime in ("empty", "large", "misfit"))
        rank = self.integer(min(least, most_rank), most_rank)
        lengths = [self.integer(1 + (self.regime == "misfit"), 5) for _ in range(rank)]
        if rank and self.regime == "empty":
            lengths[self.axis(rank)] = 0
        elif rank and self.regime == "large":
            lengths[self.axis(rank)] *= math.ceil(size / math.prod(lengths))
        return lengths

    def tied(self, length):
        """A length that another input or an attribute dictates. A misfit case gets one wrong."""
        self.tied_count += 1
        return length + 2 if self.tied_count - 1 == self._misfit else length

    def broadcastable(self, shape):
        """A shape that broadcasts to `shape`."""
        if self.regime == "misfit":
            return [self.tied(length) for length in shape]
        return [self.choice(length, length, 1) for length in shape[self.integer(0, len(shape)) :]]

    def ordinary(self, shape, dtype=eo.float32):
        """Values near 0, whatever the regime."""
        if dtype in FLOATS:
            return np.asarray(self.rng.standard_normal(shape) * 2).astype(dtype)
        if dtype == eo.bool:
            return np.asarray(self.rng.random(shape) < 0.5)
        return np.asarray(self.rng.integers(-9 * (dtype.kind == "i"), 10, shape)).astype(dtype)

    def values(self, shape, dtype=eo.float32):
        x = self.ordinary(shape, dtype)
        if dtype == eo.bool or self.regime in ("ordinary", "empty", "misfit"):
            return x
        if dtype not in FLOATS:
            info = np.iinfo(dtype)
            edges = np.array([info.min, info.min + 1, info.max // 2 + 1, info.max, 0], dtype)
            return x if self.regime == "large" else self._sprinkled(x, edges)
        largest = float(ml_dtypes.finfo(dtype).max)
        if self.regime == "special":
            return self._sprinkled(x, np.array([np.nan, np.inf, -np.inf, 0.0, -0.0], dtype))
        if self.regime == "offset":
            return np.asarray(x.astype(float) + self.choice(100, -100, 1e3, 4e4)).astype(dtype)
        if self.regime == "extreme":
            # Squares and exponentials of these overflow or vanish.
            root = math.sqrt(largest)
            return np.asarray(x.astype(float) * self.choice(15, 50, root, 1 / root)).astype(dtype)
        # With one sign, the rounding errors of a sum add up instead of cancelling.
        return np.asarray(abs(x.astype(float)) * self.choice(0, 0.05) + 0.1).astype(dtype)

    def _sprinkled(self, x, pool):
        return np.where(self.rng.random(x.shape) < 0.3, self.rng.choice(pool, x.shape), x)
