"""A seeded comparison of every op with an oracle. `make sweep` runs all of it.

A file for each family of ops has a table `GENERATORS`, from an op's name to a function that makes
a `Case` from a `Draw`.
"""

import importlib
import pkgutil

GENERATORS = {
    op_type: generate
    for module in pkgutil.iter_modules(__path__)
    for op_type, generate in getattr(
        importlib.import_module(f"{__name__}.{module.name}"), "GENERATORS", {}
    ).items()
}
LEFT_OUT = {
    "DequantizePacked": "GGUF blocks have no kernel or function body",
    "ImageDecoder": "ORT has no image codecs",
    "Scatter": "it is deprecated, and is ScatterElements under its older name",
}
