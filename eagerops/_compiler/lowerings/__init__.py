"""Small graphs that take the place of a node. Each says which behaviour of ORT it answers."""

from eagerops._compiler.lowerings import (  # noqa: F401 - importing them registers them
    activations,
    arithmetic,
    casts,
    einsum,
    elementary,
    indexing,
    integers,
    layers,
    older_runtimes,
    random,
    reductions,
    signal,
    strings,
)
from eagerops._compiler.lowerings.registry import MENDS, STAND_INS, Lowering

__all__ = ["MENDS", "STAND_INS", "Lowering"]
