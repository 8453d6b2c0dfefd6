"""The names at the top of NumPy's namespace, from all sections."""

from typing import TYPE_CHECKING

from eagerops._array.numpy_api import (
    averages,
    binary_ufuncs,
    bits,
    conversion,
    creation,
    differences,
    error_state,
    files,
    grids,
    histograms,
    indexing,
    joining,
    logic,
    mathematics,
    matrices,
    nan_reductions,
    padding,
    polynomials,
    products,
    quantiles,
    ranges,
    reductions,
    scalar_types,
    sets,
    shapes,
    signals,
    sorting,
    ufunc_class,
    unary_ufuncs,
    vectorizing,
)
from eagerops._array.numpy_api.averages import *
from eagerops._array.numpy_api.binary_ufuncs import *
from eagerops._array.numpy_api.bits import *
from eagerops._array.numpy_api.conversion import *
from eagerops._array.numpy_api.creation import *
from eagerops._array.numpy_api.differences import *
from eagerops._array.numpy_api.error_state import *
from eagerops._array.numpy_api.files import *
from eagerops._array.numpy_api.grids import *
from eagerops._array.numpy_api.histograms import *
from eagerops._array.numpy_api.indexing import *
from eagerops._array.numpy_api.joining import *
from eagerops._array.numpy_api.logic import *
from eagerops._array.numpy_api.mathematics import *
from eagerops._array.numpy_api.matrices import *
from eagerops._array.numpy_api.nan_reductions import *
from eagerops._array.numpy_api.padding import *
from eagerops._array.numpy_api.polynomials import *
from eagerops._array.numpy_api.products import *
from eagerops._array.numpy_api.quantiles import *
from eagerops._array.numpy_api.ranges import *
from eagerops._array.numpy_api.reductions import *
from eagerops._array.numpy_api.scalar_types import *
from eagerops._array.numpy_api.sets import *
from eagerops._array.numpy_api.shapes import *
from eagerops._array.numpy_api.signals import *
from eagerops._array.numpy_api.sorting import *
from eagerops._array.numpy_api.ufunc_class import *
from eagerops._array.numpy_api.unary_ufuncs import *
from eagerops._array.numpy_api.vectorizing import *

if not TYPE_CHECKING:  # mypy cannot add these lists up, and would export nothing.
    __all__: list[str] = []
    __all__ += averages.__all__
    __all__ += binary_ufuncs.__all__
    __all__ += bits.__all__
    __all__ += conversion.__all__
    __all__ += creation.__all__
    __all__ += differences.__all__
    __all__ += error_state.__all__
    __all__ += files.__all__
    __all__ += grids.__all__
    __all__ += histograms.__all__
    __all__ += indexing.__all__
    __all__ += joining.__all__
    __all__ += logic.__all__
    __all__ += mathematics.__all__
    __all__ += matrices.__all__
    __all__ += nan_reductions.__all__
    __all__ += padding.__all__
    __all__ += polynomials.__all__
    __all__ += products.__all__
    __all__ += quantiles.__all__
    __all__ += ranges.__all__
    __all__ += reductions.__all__
    __all__ += scalar_types.__all__
    __all__ += sets.__all__
    __all__ += shapes.__all__
    __all__ += signals.__all__
    __all__ += sorting.__all__
    __all__ += ufunc_class.__all__
    __all__ += unary_ufuncs.__all__
    __all__ += vectorizing.__all__
