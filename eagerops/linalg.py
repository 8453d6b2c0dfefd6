"""Linear algebra on matrices and stacks of them, real or complex, made of ONNX ops."""

from eagerops._array.linalg.elimination import det, inv, slogdet, solve
from eagerops._array.linalg.hermitian import cholesky, eigh, eigvalsh
from eagerops._array.linalg.householder import qr
from eagerops._array.linalg.singular import svd, svdvals
from eagerops._errors import LinAlgError

__all__ = [
    "LinAlgError",
    "cholesky",
    "det",
    "eigh",
    "eigvalsh",
    "inv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
]
