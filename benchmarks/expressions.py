"""A generated sweep of single expressions on a million elements, sorted by the ratio to NumPy."""

import itertools
import statistics
import sys
import time
from collections.abc import Iterator
from functools import partial

import numpy

import eagerops as eo
import eagerops.numpy
from benchmarks.harness import micros, race, table

DTYPES = ["float16", "float32", "float64", "int64", "uint8", "bool"]
NUMBERS, FLOATS = DTYPES[:-1], DTYPES[:3]
# A transposed input is a view of the other layout.
LAYOUTS = {"long rows": (8, 125_000), "last axis of 3": (333_333, 3), "transposed": (1000, 1000)}

# Each is a template, the words that fill it, and the dtypes. `x` and `y` are matrices, `row` and
# `column` broadcast against them, `mask` is half true, and `i` and `j` are indices of their axes.
ELEMENTWISE = [
    ("x {} y", "+ * > ==", DTYPES),
    ("x {} 3", "- / // % **", NUMBERS),
    ("np.{}(x)", "abs sqrt exp log log10 tanh sin floor round sign isnan", FLOATS),
    ("np.{}(x, y)", "maximum", DTYPES),
    ("x {} y", "& ^", ["int64", "uint8", "bool"]),
    ("np.where(mask, x, {})", "y 0", DTYPES),
    ("x.clip({})", "1,5", NUMBERS),
    ("x.astype('{}')", "float32 uint8", DTYPES),
]
BY_LAYOUT = [
    ("x * {}", "row column", ["float32", "int64", "uint8"]),
    ("x.{}", "sum() sum(0) sum(1) max(0) max(1) argmax(0) argmax(1)", DTYPES),
    ("x.{}", "mean(0) mean(1) std(0) std(1) cumsum(0) cumsum(1)", ["float32", "float64", "uint8"]),
    ("x.{}", "any() any(0) all(1)", ["bool"]),
    ("np.{}", "sort(x) argsort(x) median(x,1) diff(x) roll(x,1,1) pad(x,1)", ["float32"]),
    ("np.{}", "concatenate([x,y],1) stack([x,y],-1) ascontiguousarray(x.T)", ["float32", "uint8"]),
    ("x[{}]", "i :,j mask i,i%3", ["float32", "uint8"]),
    ("x[{}].copy()", ":,::-1 ::2", ["float32"]),
    ("assigned(x, np.s_[{}], 1)", "1:-1 :,1 i mask", ["float32", "uint8"]),
    ("{}", "x@row x.T@column np.einsum('ij,ij->i',x,y)", ["float32", "float64"]),
]


def assigned(x, key, value):
    x = x.copy()
    x[key] = value
    return x


def cases() -> Iterator[tuple[str, str, str]]:
    for templates, layouts in (ELEMENTWISE, ["long rows"]), (BY_LAYOUT, LAYOUTS):
        for template, words, dtypes in templates:
            yield from itertools.product(map(template.format, words.split()), dtypes, layouts)


def variables(xp, dtype: str, layout: str) -> dict[str, object]:
    rng, (rows, columns) = numpy.random.default_rng(0), LAYOUTS[layout]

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
    }
    return {"np": xp, "assigned": assigned} | {name: xp.asarray(x) for name, x in arrays.items()}


def main(words: list[str]) -> None:
    eo.configure(threads=1)
    rows = []
    chosen = [case for case in cases() if all(word in " ".join(case) for word in words)]
    for form, group in itertools.groupby(sorted(chosen, key=lambda x: x[1:]), lambda x: x[1:]):
        scopes = {xp.__name__: variables(xp, *form) for xp in (eagerops.numpy, numpy)}
        for expression, *_ in group:
            code = compile(expression, "<sweep>", "eval")
            calls = {name: partial(eval, code, scope) for name, scope in scopes.items()}
            ours, theirs = race(calls, rounds=3, turn=0.002, clock=time.thread_time).values()
            rows.append((ours / theirs, f"`{expression}`", *form, micros(ours), micros(theirs)))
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
