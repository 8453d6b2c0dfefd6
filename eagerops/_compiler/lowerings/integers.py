"""Integer arithmetic that is exact over the whole range, and wraps around instead of trapping."""

from __future__ import annotations

import functools

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.lowerings.older_runtimes import IS_OLDER
from eagerops._compiler.lowerings.registry import mends, stands_in
from eagerops._compiler.node import Node
from eagerops._compiler.value import Value


@mends("Div", dtypes=[dt.int32, dt.int64], cpu_only=True)
def _div_without_trap(g: Graph, node: Node) -> Value | None:
    # The processor traps on INT_MIN / -1. Negating wraps around instead.
    x, y = node.present
    if y.constant is not None and (y.constant != -1).all():
        return None
    sign = 1 - y.equals(-1).astype(y.dtype) * 2
    return x / (y * sign) * sign


@mends("Mod", dtypes=dt.INTEGERS)
def _integer_mod(g: Graph, node: Node) -> Value | None:
    # With fmod=1, ORT goes through float64. The remainder of INT_MIN / -1 traps as Div does.
    x, y = node.present
    if node["fmod"] and x.dtype.itemsize == 8:
        return x - x / y * y
    if node["fmod"] or x.dtype not in (dt.int32, dt.int64) or not g.target.is_cpu:
        return None
    if y.constant is not None and (y.constant != -1).all():
        return None
    return g.Mod(x, y + y.equals(-1).astype(y.dtype) * 2)


@mends("Pow", dtypes=dt.INTEGERS)
def _integer_power(g: Graph, node: Node) -> Value | None:
    # ORT goes through float64. Squaring is exact, and wraps around as NumPy does.
    base, exponent = node.present
    if exponent.dtype not in dt.INTEGERS:
        return None
    if exponent.constant is not None and not exponent.constant.ndim and exponent.constant > 0:
        return _constant_power(base, int(exponent.constant))
    wide = base.astype(dt.int64)
    # Modulo 2**64, powers of odd numbers repeat every 2**62, and those of even ones are soon 0.
    remaining = exponent.astype(dt.uint64)
    start = g.full_like(wide + remaining.astype(dt.int64), 1)

    def step(g: Graph, result: Value, square: Value, remaining: Value) -> list[Value]:
        bit = (remaining & 1).astype(dt.int64)
        half = remaining / 2
        more = g.ReduceMax((half > 0).astype(dt.uint8), keepdims=0).astype(dt.bool_)
        return [more, result * ((square - 1) * bit + 1), square * square, half]

    if exponent.dtype in dt.UNSIGNED:
        return g.repeat(step, start, wide, remaining)[0].astype(base.dtype)
    # 1 / base**n truncates to 0 unless base is 1 or -1.
    negative = exponent < 0
    remaining = g.Where(negative, remaining & 1, remaining)
    vanishes = negative & ~(wide.equals(1) | wide.equals(-1))
    result = g.repeat(step, start, wide, remaining)[0]
    return (result * (~vanishes).astype(dt.int64)).astype(base.dtype)


def _constant_power(base: Value, exponent: int) -> Value:
    if exponent == 1:
        return base
    half = _constant_power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


@stands_in("BitShift")
def _bit_shift(g: Graph, node: Node) -> Value:
    x, y = node.present
    width = dt.bits(x.dtype)
    amount = y.astype(dt.int64)
    in_range = (amount >= 0) & (amount < width)
    powers = g.constant([1 << bit for bit in range(64)], dt.uint64)
    factor = g.Gather(powers, amount * in_range.astype(dt.int64))
    keep = in_range.astype(dt.uint64)
    if node["direction"] == "LEFT":
        return (x.astype(dt.uint64) * factor * keep).astype(x.dtype)
    # A negative number is shifted as its complement, which fills it with ones.
    fill = (-(x < 0).astype(dt.int64)).astype(dt.uint64)
    return (((x.astype(dt.uint64) ^ fill) / factor * keep) ^ fill).astype(x.dtype)


@stands_in("Gemm", dtypes=[dt.int32, dt.int64, dt.uint32, dt.uint64])
def _integer_gemm(g: Graph, node: Node) -> Value:
    a, b, c = node.present[0], node.present[1], node.optional(2)
    if node["transA"] and a.rank > 1:
        a = g.Transpose(a, perm=[*range(a.rank - 2), a.rank - 1, a.rank - 2])
    terms = [(g.MatMul(a, g.Transpose(b) if node["transB"] else b), node["alpha"])]
    if c:
        terms.append((c, node["beta"]))
    if all(float(scale).is_integer() and scale >= 0 for _, scale in terms):
        scaled = [term * int(scale) for term, scale in terms]
    else:
        scaled = [term.astype(dt.float64) * scale for term, scale in terms]
    return sum(scaled[1:], scaled[0]).astype(a.dtype)


@mends("Range", dtypes=[dt.int64])
def _int64_range(g: Graph, node: Node) -> Value | None:
    # CUDA counts the steps in float64, and so did the CPU.
    start, limit, step = node.present
    if (g.target.is_cpu and not IS_OLDER) or (start.constant is not None and start.constant == 0):
        return None
    return g.Range(0, limit - start, step) + start


@mends("MatMul", dtypes=[dt.uint32, dt.uint64], cpu_only=True)
def _unsigned_matmul(g: Graph, node: Node) -> Value:
    # The unsigned kernels fail when the inner dimension is empty.
    signed = dt.int32 if node.dtype == dt.uint32 else dt.int64
    return g.MatMul(*(x.astype(signed) for x in node.present)).astype(node.dtype)


@mends("Einsum", dtypes=dt.INTEGERS)
def _integer_einsum(g: Graph, node: Node) -> Value:
    # An axis that only one operand has is summed by ReduceSum's kernel, in float64.
    inputs, arrow, result = node["equation"].replace(" ", "").partition("->")
    terms, operands = inputs.split(","), node.present
    letters = {letter for letter in inputs if letter.isalpha()}
    if not arrow:
        result = "..." * ("..." in inputs) + "".join(
            sorted(c for c in letters if inputs.count(c) == 1)
        )
    for position, term in enumerate(terms if len(terms) == len(operands) else ()):
        own = sorted(c for c in letters if inputs.count(c) == term.count(c) and c not in result)
        if own:
            kept = "".join(dict.fromkeys(c for c in term if c.isalpha() and c not in own))
            terms[position] = "..." * ("..." in term) + kept
            reordering = f"{term}->{terms[position]}{''.join(own)}"
            spread = g.Einsum(operands[position], equation=reordering, variant=False)
            rank = operands[position].rank - sum(map(str.isalpha, term)) + len(kept) + len(own)
            spread = spread.known_as(spread.type._replace(rank=rank))
            operands[position] = g.ReduceSum(spread, list(range(-len(own), 0)), keepdims=0)
    if len(operands) == 1 and terms[0] == result:
        return operands[0]
    return g.Einsum(*operands, equation=f"{','.join(terms)}->{result}", variant=False)


# ORT's vectorized int64 minimum and maximum compare the low 32 bits as if they had a sign, so
# 2**31 comes out less than 1. Its comparison ops are right.


@mends("Max", "Min", dtypes=[dt.int64], cpu_only=True)
def _int64_extreme(g: Graph, node: Node) -> Value:
    def pick(x: Value, y: Value) -> Value:
        return g.Where(x > y if node.op_type == "Max" else x < y, x, y)

    return functools.reduce(pick, node.present)


@mends("Clip", "Relu", dtypes=[dt.int64], cpu_only=True)
def _int64_clip(g: Graph, node: Node) -> Value:
    x, high = node.present[0], node.optional(2)
    low = g.constant(0) if node.op_type == "Relu" else node.optional(1)
    raised = g.Max(x, low) if low else x
    return g.Min(raised, high) if high else raised


@mends("Sign", dtypes=[dt.int64], cpu_only=True)
def _int64_sign(g: Graph, node: Node) -> Value:
    (x,) = node.present
    return (x > 0).astype(dt.int64) - (x < 0).astype(dt.int64)


@mends("ReduceMax", "ReduceMin", dtypes=[dt.int64])
def _int64_reduction(g: Graph, node: Node) -> Value:
    # CUDA rounds through float64. The high halves decide, then the low halves of those that tie.
    x, *axes = node.present

    def reduced(half: Value, **changes: int) -> Value:
        return g.emit(node.on(half.astype(dt.int32), *axes, **changes))[0].astype(dt.int64)

    low = g.Mod(x, 2**32)
    high = ((x - low).astype(dt.float64) / 2**32).astype(dt.int64)
    best = reduced(high, keepdims=1)
    worst = -(2**31) if node.op_type == "ReduceMax" else 2**31 - 1
    return reduced(best) * 2**32 + reduced(g.Where(high.equals(best), low - 2**31, worst)) + 2**31
