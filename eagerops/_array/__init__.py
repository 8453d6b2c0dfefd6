"""The NumPy-like functions, a file for each family."""

from eagerops._array import indexing as indexing
from eagerops._array import interop as interop
from eagerops._array.arithmetic import (abs, add, ceil, clip, conj, copysign, divide, floor, floor_divide, imag, maximum, minimum, multiply, negative, nextafter, positive, pow, real, reciprocal, remainder, round, sign, square, subtract, trunc)
from eagerops._array.creation import (arange, array, asarray, empty, empty_like, eye, from_dlpack, full, full_like, linspace, meshgrid, ones, ones_like, tril, triu, zeros, zeros_like)
from eagerops._array.data_types import (astype, can_cast, finfo, iinfo, isdtype, result_type)
from eagerops._array.indexing import (take, take_along_axis)
from eagerops._array.inspection import (__array_namespace_info__)
from eagerops._array.linear_algebra import (dot, einsum, matmul, norm, normalize, outer, tensordot, vecdot)
from eagerops._array.logic import (bitwise_and, bitwise_invert, bitwise_left_shift, bitwise_or, bitwise_right_shift, bitwise_xor, equal, greater, greater_equal, isfinite, isinf, isnan, less, less_equal, logical_and, logical_not, logical_or, logical_xor, not_equal, signbit)
from eagerops._array.manipulation import (broadcast_arrays, broadcast_shapes, broadcast_to, concat, expand_dims, matrix_transpose, moveaxis, permute_dims, ravel, reshape, squeeze, stack, swapaxes)
from eagerops._array.neural import (log_softmax, logsumexp, nms, one_hot, resize, softmax, stft)
from eagerops._array.rearranging import (flip, pad, repeat, roll, split, tile, unstack)
from eagerops._array.searching import (argmax, argmin, nonzero, searchsorted, where)
from eagerops._array.sets import (isin, unique, unique_all, unique_counts, unique_inverse, unique_values)
from eagerops._array.sorting import (argsort, sort, topk)
from eagerops._array.statistics import (all, any, count_nonzero, cumprod, cumsum, cumulative_prod, cumulative_sum, diff, max, mean, min, prod, std, sum, var)
from eagerops._array.transcendental import (acos, acosh, asin, asinh, atan, atan2, atanh, cos, cosh, exp, expm1, hypot, log, log1p, log2, log10, logaddexp, sigmoid, sin, sinh, sqrt, tan, tanh)

# NumPy's spellings.
concatenate = concat
transpose = permute_dims
power = pow
mod = remainder
arccos = acos
arccosh = acosh
arcsin = asin
arcsinh = asinh
arctan = atan
arctan2 = atan2
arctanh = atanh

__all__ = ["__array_namespace_info__","abs","acos","acosh","add","all","any","arange","arccos","arccosh","arcsin","arcsinh","arctan","arctan2","arctanh","argmax","argmin","argsort","array","asarray","asin","asinh","astype","atan","atan2","atanh","bitwise_and","bitwise_invert","bitwise_left_shift","bitwise_or","bitwise_right_shift","bitwise_xor","broadcast_arrays","broadcast_shapes","broadcast_to","can_cast","ceil","clip","concat","concatenate","conj","copysign","cos","cosh","count_nonzero","cumprod","cumsum","cumulative_prod","cumulative_sum","diff","divide","dot","einsum","empty","empty_like","equal","exp","expand_dims","expm1","eye","finfo","flip","floor","floor_divide","from_dlpack","full","full_like","greater","greater_equal","hypot","iinfo","imag","isdtype","isfinite","isin","isinf","isnan","less","less_equal","linspace","log","log10","log1p","log2","log_softmax","logaddexp","logical_and","logical_not","logical_or","logical_xor","logsumexp","matmul","matrix_transpose","max","maximum","mean","meshgrid","min","minimum","mod","moveaxis","multiply","negative","nextafter","nms","nonzero","norm","normalize","not_equal","one_hot","ones","ones_like","outer","pad","permute_dims","positive","pow","power","prod","ravel","real","reciprocal","remainder","repeat","reshape","resize","result_type","roll","round","searchsorted","sigmoid","sign","signbit","sin","sinh","softmax","sort","split","sqrt","square","squeeze","stack","std","stft","subtract","sum","swapaxes","take","take_along_axis","tan","tanh","tensordot","tile","topk","transpose","tril","triu","trunc","unique","unique_all","unique_counts","unique_inverse","unique_values","unstack","var","vecdot","where","zeros","zeros_like",]
