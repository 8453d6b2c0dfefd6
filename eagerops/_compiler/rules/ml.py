"""The ops of ai.onnx.ml: preprocessing, and classical models."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from onnx.numpy_helper import from_array, to_array

from eagerops import _dtypes as dt
from eagerops._compiler import schemas
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.inputs import require, shapes_fit
from eagerops._compiler.rules.rule import Rewrite, Rule, Shapes, check, fallback, rewrite
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._dtypes import DType
from eagerops._errors import UnsupportedError

# In the order of TreeEnsemble's numbers for them.
_TRANSFORMS = ("NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT")


def _taking(dtype: DType) -> Rewrite:
    @fallback()
    def cast_first(g: Graph, node: Node) -> list[Value] | None:
        (x,) = node.present
        return None if x.dtype == dtype else g.emit(node.on(x.astype(dtype)))

    return cast_first


@fallback()
def _binarize(g: Graph, node: Node) -> Value:
    (x,) = node.present
    return g.Greater(x.astype(dt.float64), node["threshold"]).astype(x.dtype)


@fallback()
def _impute(g: Graph, node: Node) -> Value | None:
    (x,) = node.present
    kind = "float" if x.dtype in dt.FLOATS else "int64"
    missing, values = node[f"replaced_value_{kind}"], node[f"imputed_value_{kind}s"]
    if not values:
        return None
    is_missing = g.IsNaN(x) if math.isnan(missing) else x.equals(missing)
    return g.Where(is_missing, dt.host_array(values, x.dtype), x, strict=True)


@rewrite()
def _features_last(g: Graph, node: Node) -> Value | None:
    # The kernels take the second axis for that of the features.
    (x,) = node.present
    if (x.type.rank or 0) < 3:
        return None
    (rows,) = g.emit(node.on(g.Flatten(x, axis=-1)))
    return g.Reshape(rows, g.Shape(x), allowzero=1)


@rewrite(dtypes=[dt.int32, dt.int64])
def _scale_in_float64(g: Graph, node: Node) -> list[Value]:
    # The kernel rounds integers to float32 before it takes the offset off them.
    return g.emit(node.on(node.present[0].astype(dt.float64)))


@rewrite()
def _normalize(g: Graph, node: Node) -> Value | None:
    # The kernel squares integers in their own dtype, and adds everything up in float32.
    if node.present[0].type.rank not in (1, 2):
        return None
    x = node.present[0].astype(dt.float64)
    if node["norm"] == "L2" and node.dtype == dt.float64:  # Its squares could overflow.
        x = x / g.Clip(g.ReduceMax(abs(x), [-1]), 1e-300, 1e300)
    reduction = "ReduceMax" if node["norm"] == "MAX" else f"Reduce{node['norm']}"
    (divisor,) = g.op(reduction, x, [-1], strict=True)
    return (x / g.Where(divisor.equals(0), 1, divisor)).astype(dt.float32)


@rewrite()
def _transform_apart(g: Graph, node: Node) -> Value | None:
    # The kernels skip these for a single target, and take float64 scores through float32.
    given = node["post_transform"]
    transform = _TRANSFORMS[given] if isinstance(given, int) else given
    if transform in ("NONE", "PROBIT"):
        return None
    (scores,) = g.emit(node.on(*node.inputs, post_transform=None))
    return _transformed(g, scores, transform)


def _transformed(g: Graph, scores: Value, transform: str) -> Value:
    if transform == "NONE":
        return scores
    if transform == "LOGISTIC":
        return g.Sigmoid(scores)
    if transform == "SOFTMAX":
        return g.Softmax(scores)
    if transform == "PROBIT":
        raise UnsupportedError("ORT's PROBIT is wrong for two classes")
    return g.Where(scores.equals(0), 0, g.Softmax(g.Where(scores.equals(0), -math.inf, scores)))


@rewrite()
def _base_values_apart(g: Graph, node: Node) -> Value | None:
    # The kernel leaves out the base value of a target that none of a row's leaves votes for.
    tensor, targets = node["base_values_as_tensor"], node["n_targets"] or 1
    bases = np.array(node["base_values"] or ()) if tensor is None else to_array(tensor).ravel()
    if targets == 1 or not bases.size or node["post_transform"] != "NONE":
        return None
    require(bases.size in (1, targets), f"there are {bases.size} base values for {targets} targets")
    (scores,) = g.emit(node.on(*node.inputs, base_values=None, base_values_as_tensor=None))
    return (scores.astype(dt.float64) + bases.astype(dt.float64)).astype(dt.float32)


def _labels(node: Node) -> Sequence[int] | Sequence[str]:
    return (
        node["classlabels_strings"] or node["classlabels_ints"] or node["classlabels_int64s"] or ()
    )


def _has_one_score(node: Node) -> bool:
    """Whether a classifier tells two classes apart by a single score."""
    if len(_labels(node)) != 2:
        return False
    if node.op_type == "LinearClassifier":
        return len(node["intercepts"] or ()) == 1
    if node.op_type == "SVMClassifier":
        return bool(node["vectors_per_class"]) and not node["prob_a"]
    return len(set(node["class_ids"] or ())) == 1


@rewrite()
def _two_scores_from_one(g: Graph, node: Node) -> list[Value] | None:
    # The kernels skip a softmax here, and the linear one takes its margin for a probability.
    transform = node["post_transform"]
    is_right = transform == "LOGISTIC" or (
        transform == "NONE" and node.op_type != "LinearClassifier"
    )
    if is_right or not _has_one_score(node):
        return None
    labels, scores = g.emit(node.on(*node.inputs, post_transform=None))
    margin = g.Slice(scores, [1], [2], [1])
    return [labels, _transformed(g, g.Concat(-margin, margin, axis=1), transform)]


@rewrite()
def _votes_for_two_classes(g: Graph, node: Node) -> list[Value] | None:
    # The kernel gives 0 and 1 for any integer labels, and mostly looks at one class's votes alone.
    labels = _labels(node)
    if len(labels) != 2 or set(node["class_ids"] or ()) != {0, 1}:
        return None
    attributes = {
        name.replace("class_", "target_"): value
        for name, value in node.attributes.items()
        if not name.startswith(("classlabels", "post_transform"))
    }
    regressor = replace(
        node,
        op_type="TreeEnsembleRegressor",
        schema=schemas.find("TreeEnsembleRegressor", node.domain),
        attributes={**attributes, "n_targets": 2},
        outputs=1,
    )
    scores = g.emit(regressor)[0].known_as(Type(dt.float32, 2))
    names = g.constant(labels, dt.string if node["classlabels_strings"] else dt.int64)
    winners = g.Gather(names, g.ArgMax(scores, axis=1, keepdims=0))
    return [winners, _transformed(g, scores, node["post_transform"])]


@rewrite()
def _missing_is_not_unequal(g: Graph, node: Node) -> list[Value] | None:
    # The kernels find NaN unequal to the split, even at a node that sends it to the false branch.
    modes = list(node["nodes_modes"] or ())
    if "BRANCH_NEQ" not in modes:
        return None
    is_true = list(node["nodes_missing_value_tracks_true"] or [0] * len(modes))
    if_true, if_false = (list(node[f"nodes_{side}nodeids"] or ()) for side in ("true", "false"))
    require(len(modes) == len(is_true) == len(if_true) == len(if_false), "nodes_* differ in length")
    for at, mode in enumerate(modes):
        if mode == "BRANCH_NEQ" and not is_true[at]:
            modes[at], is_true[at] = "BRANCH_EQ", 1
            if_true[at], if_false[at] = if_false[at], if_true[at]
    mirrored = node.on(
        *node.inputs,
        nodes_modes=tuple(modes),
        nodes_missing_value_tracks_true=tuple(is_true),
        nodes_truenodeids=tuple(if_true),
        nodes_falsenodeids=tuple(if_false),
    )
    return g.emit(mirrored)


@rewrite(dtypes=[dt.float16])
def _trees_in_float32(g: Graph, node: Node) -> Value:
    # ORT widens the input by itself but not the attributes, and then finds that they differ.
    widened = {
        name: from_array(to_array(value).astype(np.float32))
        for name in ("nodes_splits", "nodes_hitrates", "leaf_weights", "membership_values")
        if (value := node[name]) is not None
    }
    return g.emit(node.on(node.present[0].astype(dt.float32), **widened))[0].astype(dt.float16)


def _feature_count(shapes: Shapes) -> int:
    return shapes[0][-1] if shapes[0] else 1


def _imputer_misfit(node: Node, shapes: Shapes) -> str:
    count = len(node["imputed_value_floats"] or node["imputed_value_int64s"] or ())
    fits = count in (1, _feature_count(shapes))
    return "" if fits else f"there are {count} imputed values for {_feature_count(shapes)} features"


def _linear_misfit(node: Node, shapes: Shapes) -> str:
    """The kernels ignore spare coefficients, and intercepts that are not one for each score."""
    intercepts, features = len(node["intercepts"] or ()), _feature_count(shapes)
    scores = intercepts if node["targets"] is None else node["targets"]
    if intercepts not in (0, scores):
        return f"there are {intercepts} intercepts for {scores} targets"
    if scores and len(node["coefficients"] or ()) != scores * features:
        return f"it needs {scores} by {features} coefficients"
    return ""


def _rows_misfit(node: Node, shapes: Shapes) -> str:
    rows = {shape[0] if len(shape) > 1 else 1 for shape in shapes}
    return "" if len(rows) == 1 else "the inputs must have the same number of rows"


@check(breaks_fusion=True)
def _has_rows(node: Node, *inputs: Any) -> None:
    if not all(x.size for x in inputs):
        raise UnsupportedError("ORT's kernel dies of an empty input")


_SCORED = {"post_transform": _TRANSFORMS}
_KERNELS = {"kernel_type": ("LINEAR", "POLY", "RBF", "SIGMOID")}

RULES = {
    "Binarizer": Rule(fallbacks=[_binarize]),
    "FeatureVectorizer": Rule(checks=[shapes_fit(_rows_misfit), _has_rows]),
    "Imputer": Rule(
        rewrites=[_features_last],
        fallbacks=[_impute],
        checks=[shapes_fit(_imputer_misfit)],
        shape_misfit=_imputer_misfit,
    ),
    "LinearClassifier": Rule(
        choices=_SCORED,
        rewrites=[_two_scores_from_one],
        checks=[shapes_fit(_linear_misfit)],
        shape_misfit=_linear_misfit,
    ),
    "LinearRegressor": Rule(
        choices=_SCORED,
        rewrites=[_transform_apart],
        fallbacks=[_taking(dt.float32)],
        checks=[shapes_fit(_linear_misfit)],
        shape_misfit=_linear_misfit,
    ),
    "Normalizer": Rule(choices={"norm": ("MAX", "L1", "L2")}, rewrites=[_normalize]),
    "OneHotEncoder": Rule(fallbacks=[_taking(dt.int64)]),
    "SVMClassifier": Rule(choices={**_SCORED, **_KERNELS}, rewrites=[_two_scores_from_one]),
    "SVMRegressor": Rule(
        choices={**_SCORED, **_KERNELS},
        rewrites=[_transform_apart],
        fallbacks=[_taking(dt.float32)],
    ),
    "Scaler": Rule(rewrites=[_features_last, _scale_in_float64]),
    "TreeEnsemble": Rule(
        choices={"post_transform": tuple(range(len(_TRANSFORMS)))},
        rewrites=[_trees_in_float32, _transform_apart],
    ),
    "TreeEnsembleClassifier": Rule(
        choices=_SCORED,
        rewrites=[_votes_for_two_classes, _two_scores_from_one, _missing_is_not_unequal],
    ),
    "TreeEnsembleRegressor": Rule(
        choices={**_SCORED, "aggregate_function": ("AVERAGE", "SUM", "MIN", "MAX")},
        rewrites=[_missing_is_not_unequal, _transform_apart, _base_values_apart],
        fallbacks=[_taking(dt.float64)],
    ),
}
