"""The ops of ai.onnx.ml."""

import functools

import numpy as np
from scipy.special import expit, softmax

import eagerops as eo
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.strings import WORDS, strings
from tests.helpers import FLOATS

ML = "ai.onnx.ml"
MlCase = functools.partial(Case, domain=ML)


def softmax_of_nonzero(scores):
    return np.where(scores == 0, 0, softmax(np.where(scores == 0, -np.inf, scores), -1))


TRANSFORMS = {
    "NONE": lambda scores: scores,
    "SOFTMAX": lambda scores: softmax(scores, -1),
    "LOGISTIC": expit,
    "SOFTMAX_ZERO": softmax_of_nonzero,
}


def table(draw, least_rank, most_rank):
    """Rows of at least one feature."""
    *leading, width = draw.shape(least_rank, most_rank, size=3000)
    return draw.values([*leading, max(width, 1)], draw.dtype(domain=ML))


def features(draw, least_rank=2, most_rank=2):
    """A table, and the number of features that the attributes are to be for."""
    x = table(draw, least_rank, most_rank)
    return x, draw.tied(x.shape[-1])


def floats(draw, *shape):
    """Multiples of 1/8, which float32 holds exactly."""
    return (draw.rng.integers(-16, 17, shape) / 8).ravel().tolist()


def labels(draw, count, integers="classlabels_ints"):
    if draw.flag():
        return {"classlabels_strings": list(WORDS[1 : count + 1])}
    return {integers: [7, -1, 2**40, 0][:count]}


def array_feature_extractor(draw):
    x, count = features(draw, 1, 3)
    indices = draw.rng.integers(0, x.shape[-1], draw.choice([1], [4], [2, 3]))
    indices.flat[0] = count - 1
    return MlCase([x, indices])


def binarizer(draw):
    x = draw.values(draw.shape(), draw.dtype(domain=ML))
    return MlCase(
        [x],
        {"threshold": draw.choice(0.0, -1.5, 100.0)},
        formula=lambda x, threshold: (x > threshold).astype(x.dtype),
        may_refuse="is NaN",
    )


def cast_map(draw):
    keys = draw.rng.permutation(6)[: draw.integer(1, 4)].tolist()
    given = dict(zip(keys, floats(draw, len(keys)), strict=True))
    choices = draw.choice("DENSE", "SPARSE"), draw.choice("TO_FLOAT", "TO_INT64")

    def formula(given, map_form, cast_to, max_map):
        order = sorted(given) if map_form == "DENSE" else range(max_map)
        row = np.array([[given.get(key, 0) for key in order]], float)
        return row if cast_to == "TO_FLOAT" else row.astype(int)

    attributes = {"map_form": choices[0], "cast_to": choices[1], "max_map": 6}
    return MlCase([given], attributes, formula=formula)


def looked_up(x, keys, values, default, dtype):
    mapping = dict(zip(map(repr, keys), values, strict=True))  # By repr, so that NaN is a key too.
    found = [mapping.get(repr(key), default) for key in x.ravel().tolist()]
    return np.array(found, dtype).reshape(x.shape)


def category_mapper(draw):
    shape, names = draw.shape(size=500), list(WORDS[:4])
    numbers = [3, -2, 2**53 + 1, 0, 8, 9][: draw.tied(4)]
    attributes = {"cats_strings": names, "cats_int64s": numbers}
    if draw.flag():
        x, lookup = strings(draw, shape, WORDS), (names, numbers, -7, int)
    else:
        x, lookup = draw.values(shape, eo.int64), (numbers, names, "?", object)
    attributes["default_int64" if x.dtype == object else "default_string"] = lookup[2]
    return MlCase([x], attributes, formula=lambda x, **_: looked_up(x, *lookup))


def label_encoder(draw):
    shape = draw.shape(size=500)
    kinds = [
        ("strings", ["a", "", "été"], "?", object),
        ("int64s", [3, -2, 2**63 - 1], -7, eo.int64),
        ("floats", [np.inf, float("nan"), 1.5], 0.25, eo.float32),
    ]
    (source, keys, _, dtype), (target, values, default, result) = (
        draw.choice(*kinds) for _ in "xy"
    )
    x = strings(draw, shape, WORDS) if source == "strings" else draw.values(shape, dtype)
    attributes = {
        f"keys_{source}": keys,
        f"values_{target}": (values * 2)[: draw.tied(3)],
        f"default_{target[:-1]}": default,
    }
    return MlCase(
        [x], attributes, formula=lambda x, **_: looked_up(x, keys, values, default, result)
    )


def dict_vectorizer(draw):
    name, keys = draw.choice(("string_vocabulary", list(WORDS)), ("int64_vocabulary", [5, -1, 9]))
    given = {key: draw.choice(1.5, -2.0, np.inf) for key in keys[draw.integer(0, 2) :: 2]}
    row = np.array([[given.get(key, 0.0) for key in keys]])
    return MlCase([given], {name: keys}, formula=lambda *_, **__: row)


def feature_vectorizer(draw):
    dtype, (rows, _) = draw.dtype(domain=ML), draw.shape(2, 2, size=3000)
    widths = [draw.integer(1, 4) for _ in range(draw.integer(1, 3))]
    inputs = [
        draw.values([draw.tied(rows) if at else rows, width], dtype)
        for at, width in enumerate(widths)
    ]
    return MlCase(
        inputs,
        {"inputdimensions": widths},
        formula=lambda *xs, **_: np.hstack(xs) * 1.0,
        may_refuse="" if rows else "empty input",
    )


def imputer(draw):
    x, count = features(draw, 1, 3)
    count = count if draw.regime == "misfit" or draw.flag() else 1
    if x.dtype in FLOATS:
        kind, missing, values = "float", draw.choice(np.nan, 0.0, np.inf), floats(draw, count)
    else:
        kind, missing, values = "int64", draw.choice(0, -3), list(range(count))
    return MlCase(
        [x],
        {f"replaced_value_{kind}": missing, f"imputed_value_{kind}s": values},
        formula=lambda x, **_: np.where(
            (x == missing) | (np.isnan(x) & np.isnan(missing)), np.array(values, x.dtype), x
        ),
    )


def normalize(x, norm):
    x = x.astype(float)
    # The greatest value and not the greatest magnitude, as ONNX defines it.
    sizes = {"MAX": np.max, "L1": lambda x, axis: abs(x).sum(axis), "L2": np.hypot.reduce}
    divisor = sizes[norm](abs(x) if norm == "L2" else x, -1)[..., None]
    divisor[np.isnan(x).any(-1)] = np.nan  # hypot would let an infinity hide it.
    return np.where(divisor == 0, x, x / divisor)


def normalizer(draw):
    return MlCase([table(draw, 1, 2)], {"norm": draw.choice("MAX", "L1", "L2")}, formula=normalize)


def one_hot_encoder(draw):
    shape = draw.shape(size=500)
    if draw.flag():
        x, attributes = strings(draw, shape, WORDS), {"cats_strings": ["the", "", "日本"]}
    else:
        x, attributes = draw.ordinary(shape, draw.dtype(domain=ML)), {"cats_int64s": [2, -1, 0]}
    (categories,) = attributes.values()
    hot = (x if x.dtype == object else x.astype(int))[..., None] == np.array(categories, object)
    attributes["zeros"] = draw.choice(1, 1, 0)
    invalid = "" if attributes["zeros"] or hot.any(-1).all() else "a category is unknown"
    return MlCase([x], attributes, formula=lambda x, **_: hot * 1.0, invalid=invalid)


def scaler(draw):
    x, count = features(draw, 1, 3)
    count = count if draw.regime == "misfit" or draw.flag() else 1
    return MlCase(
        [x],
        {"offset": floats(draw, count), "scale": floats(draw, count)},
        formula=lambda x, offset, scale: (x - np.array(offset)) * scale,
    )


def scored_features(draw):
    """The scores are float32 sums, in which terms near that dtype's limits would overflow."""
    x, count = features(draw)
    return (draw.ordinary(x.shape, x.dtype) if draw.regime == "extreme" else x), count


def linear(draw, rows):
    x, count = scored_features(draw)
    attributes = {
        "coefficients": floats(draw, rows, count),
        "intercepts": floats(draw, draw.tied(rows)),
        "post_transform": draw.choice(*TRANSFORMS),
    }

    def scores(x, coefficients, intercepts, **_):
        return x @ np.reshape(coefficients, (rows, -1)).T + intercepts

    terms = np.nan_to_num(abs(x.astype(float)), posinf=0).sum(1, keepdims=True) + 1
    return MlCase([x], attributes, magnitude=terms), scores


def linear_regressor(draw):
    targets = draw.integer(1, 3)
    case, scores = linear(draw, targets)
    case.attributes["targets"] = targets
    case.formula = lambda x, **given: TRANSFORMS[given["post_transform"]](scores(x, **given))
    return case


def linear_classifier(draw):
    classes = draw.integer(2, 4)
    rows = draw.choice(1, 2) if classes == 2 else classes
    case, scores = linear(draw, rows)
    (x,) = case.inputs
    # Scores that are NaN, or that float32 cannot tell apart, have no winner.
    case.inputs = [np.where(abs(x.astype(float)) < 1e6, x, np.ones_like(x))]
    names = labels(draw, classes)

    def formula(x, **given):
        (values,), raw = names.values(), scores(x, **given)
        raw = np.hstack([-raw, raw]) if rows == 1 else raw
        return np.array(values)[raw.argmax(1)], TRANSFORMS[given["post_transform"]](raw)

    case.attributes |= names
    case.outputs, case.formula = 2, formula
    return case


def support_vectors(draw, vectors):
    x, count = features(draw)
    x = draw.ordinary([len(x), min(x.shape[1], 8)], x.dtype)
    return x, {
        "support_vectors": floats(draw, vectors, min(count, 8)),
        "kernel_type": draw.choice("LINEAR", "POLY", "RBF", "SIGMOID"),
        "kernel_params": [0.125, draw.choice(0.0, -0.5), draw.choice(2.0, 3.0)],
    }


def kernel_values(x, support_vectors, kernel_type, kernel_params, **_):
    vectors, (gamma, offset, degree) = np.reshape(support_vectors, (-1, x.shape[1])), kernel_params
    if kernel_type == "RBF":
        return np.exp(-gamma * ((x[:, None] - vectors) ** 2).sum(-1))
    products = x @ vectors.T
    shifted = gamma * products + offset
    return {"LINEAR": products, "POLY": shifted**degree, "SIGMOID": np.tanh(shifted)}[kernel_type]


def kernel_magnitude(x, **given):
    return abs(kernel_values(x, **given)).sum(1, keepdims=True) + 1


def svm_regressor(draw):
    x, attributes = support_vectors(draw, 3)
    attributes |= {"n_supports": 3, "coefficients": floats(draw, 3), "rho": [0.3125]}
    attributes["one_class"] = draw.choice(0, 0, 1)

    def formula(x, coefficients, rho, one_class, **given):
        score = (kernel_values(x, **given) @ coefficients + rho)[:, None]
        return np.where(score > 0, 1.0, -1.0) if one_class else score

    return MlCase([x], attributes, formula=formula, magnitude=kernel_magnitude)


def svm_classifier(draw):
    x, attributes = support_vectors(draw, 6)
    names = labels(draw, 3)
    attributes |= {"vectors_per_class": [2] * 3, "coefficients": floats(draw, 2, 6), **names}
    attributes["rho"] = [0.3125, -0.4375, 0.1875]

    def formula(x, coefficients, rho, **given):
        """One class against another, for each pair, and then a vote."""
        kernels = kernel_values(x, **given).reshape(-1, 3, 2)
        weights, pairs = np.reshape(coefficients, (2, 3, 2)), np.array([(0, 1), (0, 2), (1, 2)])
        terms = [
            kernels[:, i] @ weights[j - 1, i] + kernels[:, j] @ weights[i, j] for i, j in pairs
        ]
        scores = np.stack(terms, 1) + rho
        votes = (np.where(scores > 0, *pairs.T)[..., None] == range(3)).sum(1)
        return np.array(*names.values())[votes.argmax(1)], scores

    return MlCase([x], attributes, 2, formula=formula, magnitude=kernel_magnitude)


def zip_map(draw):
    x, names = (
        draw.ordinary([draw.integer(1, 3), 2]),
        labels(draw, draw.tied(2), "classlabels_int64s"),
    )
    (keys,) = names.values()
    return MlCase(
        [x], names, formula=lambda x, **_: [dict(zip(keys, row, strict=True)) for row in x.tolist()]
    )


GENERATORS = {
    "ArrayFeatureExtractor": array_feature_extractor,
    "Binarizer": binarizer,
    "CastMap": cast_map,
    "CategoryMapper": category_mapper,
    "DictVectorizer": dict_vectorizer,
    "FeatureVectorizer": feature_vectorizer,
    "Imputer": imputer,
    "LabelEncoder": label_encoder,
    "LinearClassifier": linear_classifier,
    "LinearRegressor": linear_regressor,
    "Normalizer": normalizer,
    "OneHotEncoder": one_hot_encoder,
    "SVMClassifier": svm_classifier,
    "SVMRegressor": svm_regressor,
    "Scaler": scaler,
    "ZipMap": zip_map,
}
