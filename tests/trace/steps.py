"""What random programs are made of: expressions that NumPy and eagerops can both evaluate.

`xp` is either namespace. A field in braces is drawn by the method of `programs.Fields` that has its
name. `{x}` is any tensor, `{x1}` and `{x2}` have at least that rank, and `{v}` is a vector. The
other fields are drawn to fit that one.
"""

# Each of these is `xp.name(x)`, or `xp.name(x, y)`.
UNARY = """abs absolute bitwise_invert ceil conj floor imag isfinite isinf isnan logical_not negative
positive real round sign signbit square trunc argwhere ascontiguousarray asarray array
atleast_1d atleast_2d copy flatnonzero from_dlpack matrix_transpose nan_to_num ones_like ravel
transpose unique unique_values zeros_like"""
BINARY = """add subtract multiply divide floor_divide remainder mod maximum minimum copysign equal
not_equal less less_equal greater greater_equal logical_and logical_or logical_xor bitwise_and
bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift isclose"""
ROUNDING_UNARY = """acos acosh arccos arccosh arcsin arcsinh arctan arctanh asin asinh atan atanh cos
cosh exp expm1 log log10 log1p log2 sigmoid sin sinh sqrt tan tanh"""
ROUNDING_BINARY = "arctan2 atan2 hypot logaddexp nextafter pow power"
REDUCTIONS = "all amax amin any count_nonzero max min prod sum"
# By the names of their special methods.
OPERATORS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "and": "&",
    "or": "|",
    "xor": "^",
    "lshift": "<<",
    "rshift": ">>",
}
COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}


def _each(names, *forms):
    return [form.replace("NAME", name) for name in names.split() for form in forms]


def _lines(text):
    return [line.strip() for line in text.strip().splitlines()]


_CREATION = """
    xp.arange({n})
    xp.arange({int}, {int}, {step}, dtype={signed})
    xp.arange({int} / 2, {n}, 0.5)
    xp.arange({n}, -1, -1 - {n})
    xp.zeros(({n}, {n2}), {dtype})
    xp.ones({x}.shape, {dtype})
    xp.zeros_like(xp.empty(({n}, 2), {dtype}))
    xp.zeros_like(xp.empty_like({x}))
    xp.full(({n}, {n2}), {number})
    xp.full({x}.shape[::-1], {scalar}, {signed})
    xp.full_like({x}, {n})
    xp.eye({n}, {n2}, {int}, {dtype})
    xp.tril({x1}, {int})
    xp.triu({x1}, {int})
    xp.meshgrid({v}, {w}, indexing="xy" if {flag} else "ij")[{bit}]
    xp.asarray([{int}, {number}, 1])
    xp.asarray([[{n}, 2], [1, {n2}]], {dtype})
    xp.asarray([{x}, {like}])
    xp.asarray([{x}.sum(), {n}])
    xp.asarray({x}.shape, xp.int64)
    xp.array({x}, {signed})
"""
_DATA_TYPES = """
    xp.astype({x}, {signed})
    abs({x}).astype({dtype})
    {x}.astype(xp.bfloat16).astype(xp.float32)
    {x}.astype(xp.result_type({x}, {y}, {number}))
    {x}.astype({x}.dtype if xp.can_cast({x}.dtype, {dtype}) else xp.float32)
    {x} == (xp.finfo({x}.dtype) if xp.isdtype({x}.dtype, "real floating") else xp.iinfo({x}.dtype)).max
    {x}.nbytes + {x}.ndim * {x}.size
    {x}.to_device({x}.device)
    {x}.copy()
"""
_ELEMENTWISE = """
    xp.reciprocal({x} + ({x} == 0))
    -{x}
    +{x}
    {x}.real + {x}.imag
    {x}.conj()
    ({x} > 0).conj()
    ~{x}
    abs({x})
    divmod({x}, {operand})[{bit}]
    xp.around({x}, -1)
    {x}.round()
    xp.clip({x}, {scalar}, {n})
    xp.clip({x}, {y}, None)
    {x}.clip(max={scalar})
    xp.where({condition}, {x}, {operand})
    xp.where({x}, {scalar}, {y})
    xp.where({x} > 0, {number}, {int})
    xp.nan_to_num({x} / {y}, nan=1.0, posinf=2.0, neginf=-2.0)
    xp.nan_to_num({x} / {y}, nan={n}, posinf={n2}, neginf=-2.0)
    xp.isclose({x}, {y}, atol={n}, equal_nan=True)
    np.maximum({x}, {operand})
    np.float32(2) * {x}
    {x} * [{number}]
"""
_SHAPES = """
    xp.reshape({x}, ({x}.size,))
    {x1}.reshape({x1}.shape[0] + ({x1}.shape[0] == 0), -1)
    {x}.reshape({x}.shape[::-1])
    {x2}.reshape({x2}.shape[0] * {x2}.shape[1], *{x2}.shape[2:], 1)
    {x}.flatten()
    {x}.ravel()
    {x}.T
    {x2}.mT
    {x}.transpose({order})
    xp.permute_dims({x}, {order})
    {x1}.swapaxes({axis}, {axis2})
    xp.swapaxes({x1}, {axis}, {axis2})
    xp.moveaxis({x1}, {axis}, {axis2})
    xp.expand_dims({x}, {new_axis})
    xp.squeeze({x1}[:1], 0)
    {x}[..., None].squeeze(-1)
    xp.broadcast_to({x}, ({n}, *{x}.shape))
    xp.broadcast_to({narrow}, {x}.shape)
    xp.broadcast_arrays({x}, {y})[{bit}]
    xp.zeros(xp.broadcast_shapes({x}.shape, {y}.shape))
    xp.concat([{x1}, {like}, {x1}], axis={axis})
    xp.concatenate([{x1}[{slice}], {like}])
    xp.concat([{x}, {any}], axis=None)
    np.concatenate([{v}, [{int}]])
    xp.stack([{x}, {like}], axis={new_axis})
    xp.hstack([{x}, {like}])
    xp.vstack([{x}, {like}])
    xp.column_stack([{x}, {like}])
    xp.append({x}, {operand})
    xp.append({x1}, {like}, {axis})
    xp.flip({x}, {axes})
    xp.zeros(xp.asarray({x1}.shape)[::-1] // 2)
    xp.roll({x}, {int}, {axis_or_none})
    xp.roll({x1}, ({int}, 1), ({axis}, {axis2}))
    xp.tile({x}, ({n}, {n2}))
    xp.tile({x}, {n})
    xp.repeat({x}, {n}, {axis_or_none})
    {x1}.repeat({counts}, {axis})
    xp.split({x1}, [{n}, {int}], {axis})[{bit} + 1]
    xp.split(xp.concat([{x1}, {like}], axis={axis}), 2, {axis})[{bit}]
    xp.array_split({x1}, 3, {axis})[{bit}]
    xp.pad({x1}, {n})
    xp.pad({x1}, ({n}, {n2}), constant_values={n2})
    xp.pad({x1}, ({n}, {n2}), constant_values=(1, {n2}))
    xp.pad({x1}, ({n}, {n2}), {pad_mode})
    xp.diff({x1}, {bit} + 1, {axis})
    xp.diff({x1}, axis={axis}, prepend={scalar}, append={like})
"""
_INDEXING = """
    {x1}[{slice}]
    {x2}[{slice}, ..., {slice2}]
    {x1}[None, ..., ::-1]
    {x1}[{int}]
    {x1}[: math.ceil(({x1} > 0).sum() / 2)]
    {x1}[math.floor(({x1} > 0).sum() / 3) :]
    {x1}[..., {x1}.shape[-1] - 1]
    {x1}[{key}]
    {x2}[{key}]
    {x2}[{key}, None]
    {x1}[{mask}]
    {x}[{x} > {scalar}]
    {x2}[xp.arange({x2}.shape[0]), {x2}.shape[1] // 2]
    {x1}[[0, {int}]]
    xp.take({x1}, {indices}, {axis})
    {x}.take([0, -1])
    xp.take_along_axis({x1}, xp.argsort({like}, {axis}, stable=True), {axis})
    assigned({x1}, s_[{slice}], {n})
    assigned({x1}, s_[1:], {like}[:-1].astype({x1}.dtype))
    assigned({x1}, s_[{int}], {x1}[-1])
    assigned({x1}, s_[{key}], {n})
    assigned({x2}, s_[{key}], {n})
    assigned({x2}, s_[{key}], {x2}[{key}] * 2)
    assigned({x1}, s_[{mask}], {n})
    assigned({x1}, s_[{mask}], {x1}[{mask}][::-1])
    assigned({x}, s_[...], {narrow} > 0)
    assigned(xp.stack([{x}, {x}]), s_[:], [{like} > 0, {x}])
    assigned({x}, {x} < 1, {n})
    assigned(xp.zeros((5, 2)), s_[{slice}], [{number}, 1])
"""
_STATISTICS = """
    xp.sum({x}, {axes}, dtype={signed})
    xp.max([{x}, {like}], 0)
    {x} + [{x}, {like}]
    xp.argmax({x}, {axis_or_none}, keepdims={flag})
    xp.argmin({x}, {axis_or_none}, keepdims={flag})
    {x}.argmax({axis_or_none})
    {x}.argmin({axis_or_none})
    xp.cumsum({x}, {axis_or_none})
    xp.cumprod({x}, {axis_or_none})
    {x}.cumsum({axis_or_none}, {signed})
    {x}.cumprod({axis_or_none})
    xp.cumulative_sum({x1}, axis={axis}, include_initial={flag})
    xp.cumulative_prod({x1}, axis={axis}, include_initial={flag})
"""
_SEARCHING = """
    xp.sort({x1}, {axis_or_none})
    xp.argsort({x1}, {axis_or_none}, stable=True)
    xp.arange({v}.size)[{v}.argsort()].sum()
    xp.take({v}, xp.argpartition({v}, 0)[:1])
    xp.topk({x1}, {n}, {axis}, largest={flag})[{bit}]
    xp.topk({x1}, {x1}.shape[{axis}] // 2, {axis})[{bit}]
    xp.nonzero({x1})[-{bit}]
    {x1}.nonzero()[0]
    xp.where({x1} > 0)[-1]
    xp.searchsorted(xp.sort({v}), {any}, "right" if {flag} else "left")
    xp.searchsorted({v}, {scalar}, sorter=xp.argsort({v}))
    xp.isin({x}, {any}, invert={flag})
    xp.unique({x}, True, True, True)[{bit} * 2 + 1]
    xp.unique_all(xp.nan_to_num({x}))[{bit} + 1]
    xp.unique_counts({x}).counts
    xp.unique_inverse(xp.nan_to_num({x})).inverse_indices
"""
_PRODUCTS = """
    {x1} @ {matrix}
    {x2}.mT @ {like}
    [[1, 2]] @ xp.stack([{v}, {like}])
    in_place("matmul", {x2}, xp.eye({x2}.shape[-1], dtype={x2}.dtype))
    xp.matmul({x1}, {matrix})
    xp.dot({x1}, {matrix})
    {x1}.dot({matrix})
    xp.dot({x}, {y})
    xp.outer({x}, {w})
    xp.tensordot({x1}, {like}, ({axis}, {axis}))
    xp.vecdot({x1}, {like}, axis={axis})
    xp.einsum("...i,...i->...", {x1}, {like})
    xp.einsum("i...j->j...", {x2})
    xp.einsum("...ij,...kj->...ik", {x2}, {like})
"""
_BETWEEN_MODELS = """
    xp.one_hot({x}.astype({integer}), {n}, dtype={dtype})
    xp.resize({x1}, ({n} + 1,), "nearest", axes=({axis},))
    xp.nms(xp.stack([{v}, {v}, {v} + 2, {v} + 3], 1), xp.arange({v}.size), 0.3, max_boxes={n})
"""
_ARRAY_METHODS = """
    {x}.conjugate() * {x}.itemsize
    {x}.flat[{slice}]
    {x}.astype(xp.int32).view(xp.uint32)
    {x2}.diagonal({int}, 0, -1)
    {x2}.trace({bit})
    ({x} > 0).astype(xp.int64).choose([{like}, {narrow}])
    {x1}.compress({x1}.any(tuple(range(1, {x1}.ndim))), 0)
    xp.sort({v}).searchsorted({any})
    {v}[{v}.argpartition(0)[:1]]
    changed({x}, lambda y: y.fill({n}))
    changed({x1}, lambda y: y.put([0, -1], {n}))
    changed({x1}, lambda y: y.sort({axis}))
    changed({v}, lambda y: y.partition(0))[:1]
    divmod({number}, {x})[{bit}]
    {x1}[: math.trunc(({x1} > 0).sum() / 2)]
"""
_ROUNDING = """
    {x} ** {operand}
    xp.round({x} / 3, 1)
    round(({x} > 0).sum() / 3, 1)
    xp.linspace({int}, {number}, {n}, {flag})
    xp.hanning({n})
    xp.mean({x}, {axes}, keepdims={flag})
    {x}.mean({axes})
    xp.var({x}, {axes}, ddof={n})
    {x}.var({axes}, keepdims={flag})
    xp.std({x}, {axes}, correction=1)
    {x}.std({axes})
    xp.norm({x1}, {bit} + 1, {axis}, {flag})
    xp.norm({x})
    xp.normalize({x1}, axis={axis})
    xp.normalize({x1}, axis={axis}, eps=1 / ({n} + 1))
    xp.softmax({x1}, {axis})
    xp.softmax({x2}, (0, -1))
    xp.log_softmax({x1}, {axis})
    xp.logsumexp({x1}, {axis}, keepdims={flag})
    xp.resize({x1}.astype(xp.float32), ({n} + 1,), axes=({axis},))
    xp.resize({x2}.astype(xp.float32), ({n} + 1, {x2}.shape[-1] * 2))
    xp.stft({x1}.astype(xp.float32), 4, {n} + 1, pad_mode="constant")
"""
_PINNING = """
    xp.unstack({x1}, axis={axis})[0]
    xp.squeeze({x})
    {x1} * len({x1})
    xp.stack([*{x1}][::-1])
"""

# NumPy's results differ from these by rounding errors.
ROUNDING = [
    *_each(ROUNDING_UNARY, "xp.NAME({x})"),
    *_each(ROUNDING_BINARY, "xp.NAME({x}, {operand})"),
    *_lines(_ROUNDING),
    "{scalar} ** {x}",
    'in_place("pow", {x}, {narrow})',
]
# These need a real int, so a trace holds only for some lengths.
PINNING = _lines(_PINNING)
_EXACT_OPERATORS = {name: sign for name, sign in OPERATORS.items() if name != "pow"}
GENERAL = [
    *_each(UNARY, "xp.NAME({x})"),
    *_each(BINARY, "xp.NAME({x}, {operand})"),
    *_each(REDUCTIONS, "xp.NAME({x}, {axes}, keepdims={flag})"),
    *_each("all any max min prod sum", "{x}.NAME({axes})"),
    *_each(" ".join(_EXACT_OPERATORS.values()), "{x} NAME {operand}", "{number} NAME {x}"),
    *_each(" ".join(_EXACT_OPERATORS), 'in_place("NAME", {x}, {narrow})'),
    *_each(" ".join(COMPARISONS.values()), "{x} NAME {operand}"),
    *_lines(_CREATION),
    *_lines(_DATA_TYPES),
    *_lines(_ELEMENTWISE),
    *_lines(_SHAPES),
    *_lines(_INDEXING),
    *_lines(_STATISTICS),
    *_lines(_SEARCHING),
    *_lines(_PRODUCTS),
    *_lines(_BETWEEN_MODELS),
    *_lines(_ARRAY_METHODS),
    *ROUNDING,
]
# These give Python a tensor's values, which a trace does not have.
NEEDING_VALUES = _lines("""
    xp.allclose(x, x)
    xp.array_equal(x, x)
    x.item()
    x.numpy()
    x.tolist()
    x.tobytes()
    x.__bytes__()
    x.tofile(None)
    x.__contains__(1)
    x.__bool__()
    x.__int__()
    x.__float__()
    x.__complex__()
    x.astype(int).__index__()
    x.__format__(".1f")
    x.__array__()
    x.__dlpack__()
    x.__reduce__()
""")
