"""The Java classes `Tensors`, `Linalg`, `Fft`, `Rng` and `Logits`, from Python's functions.

`selection` says which functions Java gets, `signatures` reads their types, `prose` turns their
docstrings into Javadoc, and `sources` writes the classes.
"""

from tools.java_functions.sources import files

__all__ = ["files"]
