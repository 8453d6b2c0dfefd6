"""Recurrent layers. The reference ignores lengths, clipping and most activations."""

from functools import partial

import numpy as np

from tests.compiler.sweep.case import Case

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
USUAL = {"RNN": ["Tanh"], "GRU": ["Sigmoid", "Tanh"], "LSTM": ["Sigmoid", "Tanh", "Tanh"]}
# Each with the defaults of its alpha and beta, if it takes them.
ACTIVATIONS = {
    "Relu": (lambda x: np.maximum(x, 0),),
    "Tanh": (np.tanh,),
    "Sigmoid": (lambda x: 1 / (1 + np.exp(-x)),),
    "Affine": (lambda x, alpha, beta: alpha * x + beta, 1.0, 0.0),
    "LeakyRelu": (lambda x, alpha: np.where(x < 0, alpha * x, x), float(np.float32(0.01))),
    "ThresholdedRelu": (lambda x, alpha: np.where(x < alpha, 0, x), 1.0),
    "ScaledTanh": (lambda x, alpha, beta: alpha * np.tanh(beta * x), 1.0, 1.0),
    "HardSigmoid": (
        lambda x, alpha, beta: (alpha * x + beta).clip(0, 1),
        float(np.float32(0.2)),
        0.5,
    ),
    "Elu": (lambda x, alpha: np.where(x < 0, alpha * np.expm1(x), x), 1.0),
    "Softsign": (lambda x: x / (1 + abs(x)),),
    "Softplus": (lambda x: np.logaddexp(x, 0),),
}


def functions_of(names, alphas, betas):
    given = iter(alphas), iter(betas)
    for name in names:
        function, *defaults = ACTIVATIONS[name]
        parameters = zip(("alpha", "beta"), map(next, given, defaults), strict=False)
        yield partial(function, **dict(parameters))


def step(op_type, inputs, h, c, r, r_bias, peepholes, functions, options):
    """The next hidden and cell states, from the inputs' share of the gates."""
    limit = options.get("clip", np.inf)
    f, g = (lambda x, each=each: each(x.clip(-limit, limit)) for each in (functions * 2)[:2])
    gates = np.split(inputs + h @ r.T + r_bias, GATES[op_type], 1)
    if op_type == "RNN":
        return f(gates[0]), c
    if op_type == "GRU":
        update, reset, last = f(gates[0]), f(gates[1]), slice(-h.shape[1], None)
        if options.get("linear_before_reset"):
            recurrence = reset * (h @ r[last].T + r_bias[last])
        else:
            recurrence = (reset * h) @ r[last].T + r_bias[last]
        return (1 - update) * g(inputs[:, last] + recurrence) + update * h, c
    to_input, to_output, to_forget = np.split(peepholes, 3)
    admitted = f(gates[0] + to_input * c)
    kept = 1 - admitted if options.get("input_forget") else f(gates[2] + to_forget * c)
    c = kept * c + admitted * g(gates[3])
    return f(gates[1] + to_output * c) * functions[2](c), c


def layer(op_type, x, w, r, bias=None, lengths=None, h=None, c=None, peepholes=None, **options):
    if options.get("layout"):
        x, h, c = (each if each is None else each.swapaxes(0, 1) for each in (x, h, c))
    (steps, batch, _), (ways, _, size) = x.shape, r.shape
    h, c = (np.zeros((ways, batch, size)) if each is None else each.copy() for each in (h, c))
    bias = np.zeros((ways, 2 * w.shape[1])) if bias is None else bias
    peepholes = np.zeros((ways, 3 * size)) if peepholes is None else peepholes
    lengths = np.full(batch, steps) if lengths is None else lengths
    names = options.get("activations", USUAL[op_type] * ways)
    parameters = (options.get(name, ()) for name in ("activation_alpha", "activation_beta"))
    functions, y = [*functions_of(names, *parameters)], np.zeros((steps, ways, batch, size))
    for way in range(ways):
        own = functions[way * len(USUAL[op_type]) :][: len(USUAL[op_type])]
        w_bias, r_bias = np.split(bias[way], 2)
        for time in range(steps)[:: -1 if way or options.get("direction") == "reverse" else 1]:
            inputs, rows = x[time] @ w[way].T + w_bias, time < lengths
            new = step(
                op_type, inputs, h[way], c[way], r[way], r_bias, peepholes[way], own, options
            )
            h[way, rows], c[way, rows] = (each[rows] for each in new)
            y[time, way, rows] = h[way, rows]
    if options.get("layout"):
        return y.transpose(2, 0, 1, 3), h.swapaxes(0, 1), c.swapaxes(0, 1)
    return y, h, c


def draw_activations(draw, count):
    names = [draw.choice(*ACTIVATIONS) for _ in range(count)]
    attributes = {"activations": names}
    # These two are no longer ops, so they have no defaults.
    if {"Affine", "ScaledTanh"} & {*names} or draw.flag():
        for name, least in ("activation_alpha", 2), ("activation_beta", 3):
            takers = [each for each in names if len(ACTIVATIONS[each]) >= least]
            if takers:
                attributes[name] = [draw.choice(0.25, 0.5, 0.75) for _ in takers]
    return attributes


def recurrent(draw):
    def small(*shape):  # So that rounding errors fade from step to step.
        return (draw.ordinary([draw.tied(length) for length in shape], float) / 8).astype(dtype)

    def optional(x):
        return x if draw.flag() or draw.regime == "misfit" else None

    op_type, dtype, layout = draw.op_type, draw.dtype(), draw.flag()
    (steps, batch, features), size = draw.shape(3, 3, size=1_000), draw.integer(1, 5)
    direction = draw.choice("forward", "reverse", "bidirectional")
    ways, rows = 1 + (direction == "bidirectional"), GATES[op_type] * size
    sequences, states = [(steps, batch), (batch, steps)], [(ways, batch), (batch, ways)]
    x = draw.values([*sequences[layout], features], dtype)
    lengths = draw.rng.integers(min(steps, 1), steps + 1, draw.tied(batch), np.int32)
    inputs = [x, small(ways, rows, features), small(ways, rows, size)]
    inputs += map(optional, (small(ways, 2 * rows), lengths, small(*states[layout], size)))
    attributes = {"direction": direction, "layout": layout}
    if op_type == "LSTM":
        inputs += map(optional, (small(*states[layout], size), small(ways, 3 * size)))
        attributes["input_forget"] = draw.flag()
    elif op_type == "GRU":
        attributes["linear_before_reset"] = draw.flag()
    if draw.integer(0, 3):
        attributes["hidden_size"] = size
    if not draw.integer(0, 2):
        attributes["clip"] = 0.5
    if draw.regime == "ordinary":  # Unbounded ones would only overflow in the other regimes.
        attributes |= draw_activations(draw, ways * len(USUAL[op_type]))
    peak = abs(x[np.isfinite(x)].astype(float)).max(initial=0)
    return Case(
        inputs,
        attributes,
        outputs=draw.integer(1, 2 + (op_type == "LSTM")),
        formula=partial(layer, op_type),
        magnitude=0.5 + 0.01 * peak,
        may_refuse="" if x.size else "must not be empty",
    )


GENERATORS = dict.fromkeys(GATES, recurrent)
