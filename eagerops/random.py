"""Random numbers that are the same for a seed eagerly, fused, exported and on any device."""

from eagerops._random.generator import Generator, default_rng

__all__ = ["Generator", "default_rng"]
