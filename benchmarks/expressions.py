"""A generated sweep of single expressions on a million elements, sorted by the ratio to NumPy."""

import os

# NumPy's products would use every core, of which `thread_time` counts one.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import itertools
import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy

import eagerops as eo
import eagerops.numpy
from benchmarks.harness import micros, race, table

DTYPES = ["float16", "float32", "float64", "int64", "uint8", "bool"]
NUMBERS, FLOATS, INTEGERS = DTYPES[:-1], DTYPES[:3], DTYPES[3:5]
# A transposed input is a view of the other layout.
LAYOUTS = {"long rows": (8, 125_000), "last axis of 3": (333_333, 3), "transposed": (1000, 1000)}
FRAMES = {f"frames of {length}": (1_000_000 // length, length) for length in (400, 512, 1024)}

# Each is a template, the words that fill it, and the dtypes. `x` and `y` are matrices, `row` and
# `column` broadcast against them, `mask` is half true, and `i` and `j` are indices of their axes.
# `v` is `x` as a vector, and `edges` are 64 rising numbers that span its values. `gaps` is `x`
# with some NaN.
ELEMENTWISE = [
    ("x {} y", "+ * > == <= !=", DTYPES),
    ("x {} y", "- / // %", NUMBERS),
    ("x {} 3", "- * / // % ** <", NUMBERS),
    ("{}", "-x x**2 x**0.5 2**x 1/x", NUMBERS),
    ("np.{}(x)", "abs sqrt exp log log10 tanh sin floor round sign isnan", FLOATS),
    ("np.{}(x)", "log2 log1p expm1 cos arctan ceil trunc isfinite nan_to_num", FLOATS),
    ("np.{}(x)", "abs sign", INTEGERS),
    ("np.{}(x, y)", "maximum minimum logical_and", DTYPES),
    ("np.{}(x, y)", "arctan2 hypot logaddexp isclose power", FLOATS[1:]),
    ("np.{}", "maximum(x,3) round(x,2)", NUMBERS),
    ("v[:, None] {} 3", "* > %", ["float32", "int64"]),
    ("x {} y", "& ^ |", [*INTEGERS, "bool"]),
    ("{}", "~x", [*INTEGERS, "bool"]),
    ("x {} 3", "& << >>", INTEGERS),
    ("np.where(mask, x, {})", "y 0", DTYPES),
    ("x.clip({})", "1,5", NUMBERS),
    ("x.astype('{}')", " ".join(DTYPES), DTYPES),
    ("np.{}(x)", "count_nonzero nonzero unique", ["float32", *INTEGERS, "bool"]),
    ("np.{}(gaps, 1)", "nansum nanmean nanmax", FLOATS[1:]),
    ("np.{}", "sort(v) median(v) percentile(v,[2,98]) partition(v,-9)", ["float64", *INTEGERS]),
    ("np.{}", "searchsorted(edges,v) interp(v,edges,edges) histogram(v,64)", FLOATS[1:]),
    ("np.{}", "convolve(v,v[:9]) outer(v[:1000],v[:1000]) dot(v,v)", FLOATS[1:]),
    ("{}", "np.bincount(v) np.isin(x,[2,3,5]) edges[x]", INTEGERS),
]
BY_LAYOUT = [
    ("x * {}", "row column", ["float32", "int64", "uint8"]),
    ("x {}", "+y >row", ["float32", "uint8"]),
    ("x.{}", "sum() sum(0) sum(1) max(0) max(1) argmax(0) argmax(1)", DTYPES),
    ("x.{}", "min() argmin() mean()", ["float32", "int64", "uint8"]),
    ("x.{}", "mean(0) mean(1) std(0) std(1) cumsum(0) cumsum(1)", ["float32", "float64", "uint8"]),
    ("x.{}", "any() any(0) all(1)", ["bool"]),
    ("np.{}", "sort(x) argsort(x) median(x,1) diff(x) roll(x,1,1) pad(x,1)", ["float32"]),
    ("np.{}", "sort(x,0) percentile(x,90,0) prod(x,1) linalg.norm(x,axis=1)", ["float32"]),
    ("np.{}", "concatenate([x,y],1) stack([x,y],-1) ascontiguousarray(x.T)", ["float32", "uint8"]),
    ("np.{}", "concatenate([x,y]) tile(x,2) repeat(x,2,1) triu(x)", ["float32", "uint8"]),
    ("x[{}]", "i :,j mask i,i%3 mask[:,0]", ["float32", "uint8"]),
    ("np.take_along_axis(x, {}, 1)", "i[:,None]%3", ["float32", "int64"]),
    ("x[{}].copy()", ":,::-1 ::2", ["float32"]),
    ("assigned(x, np.s_[{}], 1)", "1:-1 :,1 i mask", ["float32", "uint8"]),
    ("assigned(x, np.s_[{0}], y[{0}])", ":,1: i mask", ["float32", "int64"]),
    ("{}", "x@row x.T@column np.einsum('ij,ij->i',x,y)", ["float32", "float64"]),
]
TRANSFORMS = [("np.fft.{}", "rfft(x) irfft(spectra) fft(x)", FLOATS[1:])]
GROUPS = [(ELEMENTWISE, ["long rows"]), (BY_LAYOUT, LAYOUTS), (TRANSFORMS, FRAMES)]


def assigned(x, key, value):
    x = x.copy()
    x[key] = value
    return x


def cases() -> Iterator[tuple[str, str, str]]:
    for templates, layouts in GROUPS:
        for template, words, dtypes in templates:
            yield from itertools.product(map(template.format, words.split()), dtypes, layouts)


def variables(xp, dtype: str, layout: str, scale: int = 1) -> dict[str, object]:
    rng, (rows, columns) = numpy.random.default_rng(0), (LAYOUTS | FRAMES)[layout]
    if layout == "transposed":
        rows = columns = rows * math.isqrt(scale)
    else:
        rows, columns = (rows, columns * scale) if rows < columns else (rows * scale, columns)

    def values(*shape: int) -> numpy.ndarray:
        drawn = rng.random(shape)
        return drawn > 0.5 if dtype == "bool" else (drawn * 9 + 1).astype(dtype)

    x, y = (values(rows, columns) for _ in range(2))
    arrays = {
        "x": x.T if layout == "transposed" else x,
        "y": y,
        "row": values(columns),
        "column": values(rows, 1),
        "mask": rng.random((rows, columns)) > 0.5,
        "i": rng.integers(rows, size=rows),
        "j": rng.integers(columns, size=columns),
        "v": x.ravel(),
        "edges": numpy.linspace(1, 10, 64).astype(dtype),
    }
    if dtype in FLOATS:
        arrays["gaps"] = numpy.where(rng.random(x.shape) < 0.01, numpy.nan, x)
    if layout in FRAMES:
        arrays["spectra"] = numpy.fft.rfft(x)
    return {"np": xp, "assigned": assigned} | {name: xp.asarray(x) for name, x in arrays.items()}


def contenders(
    words: list[str], scale: int = 1
) -> Iterator[tuple[tuple[str, str, str], dict[str, Callable]]]:
    """Each case that has all the words, with its two calls on `scale` million elements."""
    chosen = [case for case in cases() if all(word in " ".join(case) for word in words)]
    for form, group in itertools.groupby(sorted(chosen, key=lambda x: x[1:]), lambda x: x[1:]):
        scopes = {xp.__name__: variables(xp, *form, scale) for xp in (eagerops.numpy, numpy)}
        for expression, *_ in group:
            code = compile(expression, "<sweep>", "eval")
            calls = {name: partial(eval, code, scope) for name, scope in scopes.items()}
            yield (f"`{expression}`", *form), calls


def main(words: list[str]) -> None:
    eo.configure(threads=1)
    rows = []
    for case, calls in contenders(words):
        ours, theirs = race(calls, rounds=3, turn=0.002, clock=time.thread_time).values()
        rows.append((ours / theirs, *case, micros(ours), micros(theirs)))
    rows.sort(reverse=True)
    header = ["of NumPy", "expression", "dtype", "layout", "µs", "NumPy, µs"]
    table("Single expressions on one thread", header, [(f"{r:.2f}", *rest) for r, *rest in rows])
    ratios = [ratio for ratio, *_ in rows]
    shares = [f"{statistics.mean(ratio > bound for ratio in ratios):.0%}" for bound in (3, 10)]
    summary = len(ratios), f"{statistics.geometric_mean(ratios):.2f}", *shares
    table("In all", ["expressions", "geometric mean", "over 3 times", "over 10 times"], [summary])


if __name__ == "__main__":
    with numpy.errstate(all="ignore"):
        main(sys.argv[1:])
