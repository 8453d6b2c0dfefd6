"""Linear algebra on matrices and stacks of them, real or complex, made of ONNX ops."""

from eagerops._array import matmul, matrix_transpose, vecdot
from eagerops._array.linalg.eigen import eig, eigvals
from eagerops._array.linalg.elimination import det, inv, slogdet, solve
from eagerops._array.linalg.householder import qr
from eagerops._array.linalg.least_squares import lstsq, matrix_rank, pinv
from eagerops._array.linalg.norms import matrix_norm, vector_norm
from eagerops._array.linalg.products import cross, diagonal, matrix_power, outer, tensordot, trace
from eagerops._array.linalg.singular import svd, svdvals
from eagerops._array.linalg.symmetric import cholesky, eigh, eigvalsh
from eagerops._errors import LinAlgError

__all__ = [
    "LinAlgError",
    "cholesky",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
    "tensordot",
    "trace",
    "vecdot",
    "vector_norm",
]
