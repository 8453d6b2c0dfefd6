import numpy as np
import pytest
from scipy.special import expit

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import ml as rules
from tests.compiler.rules.faults import assert_corrects, assert_makes_it_load, fault, witness
from tests.compiler.sweep.ml import MlCase, normalize


def test_maps():
    (scores,) = ops.ml.ZipMap(np.float32([[0.25, 0.75]]), classlabels_strings=["no", "yes"])
    assert scores == {"no": 0.25, "yes": 0.75}
    assert ops.ml.DictVectorizer({"b": 2.0}, string_vocabulary=["a", "b"]).tolist() == [[0, 2]]


@pytest.mark.parametrize(
    ("op_type", "attributes", "message"),
    [
        ("Imputer", {"imputed_value_floats": [1.0, 2.0]}, "2 imputed values for 3 features"),
        ("LinearRegressor", {"coefficients": [1.0] * 4}, "1 by 3 coefficients"),
        ("LinearRegressor", {"coefficients": [1.0] * 3, "intercepts": [1.0] * 2}, "2 intercepts"),
        ("LinearRegressor", {"coefficients": [1.0] * 3, "post_transform": "LOGIT"}, "is one of"),
    ],
)
def test_attributes_that_do_not_fit_are_errors(op_type, attributes, message):
    with pytest.raises(ValueError, match=message):
        eo.call(op_type, np.ones((2, 3), np.float32), domain="ai.onnx.ml", **attributes)


CUBE = np.arange(12, dtype=np.float32).reshape(2, 3, 2)
SCALING = {"offset": [0.0, 10.0], "scale": [1.0, 2.0]}
LOGISTIC = {"coefficients": [1.0], "intercepts": [0.0], "post_transform": "LOGISTIC"}
# One branch, whose true leaf is worth 1 and whose false leaf 2.
UNEQUAL_TO_ZERO = {
    "n_targets": 1,
    "nodes_treeids": [0, 0, 0],
    "nodes_nodeids": [0, 1, 2],
    "nodes_featureids": [0, 0, 0],
    "nodes_modes": ["BRANCH_NEQ", "LEAF", "LEAF"],
    "nodes_values": [0.0, 0.0, 0.0],
    "nodes_truenodeids": [1, 0, 0],
    "nodes_falsenodeids": [2, 0, 0],
    "nodes_missing_value_tracks_true": [0, 0, 0],
    "target_treeids": [0, 0],
    "target_nodeids": [1, 2],
    "target_ids": [0, 0],
    "target_weights": [1.0, 2.0],
}
AT_MOST_ZERO = {
    "n_targets": 1,
    "tree_roots": [0],
    "nodes_featureids": [0],
    "nodes_modes": np.uint8([0]),
    "nodes_splits": np.float16([0]),
    "nodes_truenodeids": [0],
    "nodes_falsenodeids": [1],
    "nodes_trueleafs": [1],
    "nodes_falseleafs": [1],
    "leaf_targetids": [0, 0],
    "leaf_weights": np.float16([1, 2]),
}
COLUMN = np.float32([[-1], [0], [3]])

ONE_SCORE = {"coefficients": [1.0], "intercepts": [0.5], "classlabels_ints": [5, 7]}
ONE_PAIR = {
    "support_vectors": [1.0, -1.0],
    "vectors_per_class": [1, 1],
    "coefficients": [0.5, -0.5],
    "rho": [0.25],
    "kernel_params": [1.0, 0.0, 1.0],
    "classlabels_ints": [5, 7],
}
ONE_CLASS_VOTES = {
    **{
        name.replace("target_", "class_"): x
        for name, x in UNEQUAL_TO_ZERO.items()
        if name != "n_targets"
    },
    "class_weights": [-0.5, 0.25],
    "classlabels_int64s": [5, 7],
}
SINGLE_SCORES = {
    "LinearClassifier": ONE_SCORE,
    "SVMClassifier": ONE_PAIR,
    "TreeEnsembleClassifier": ONE_CLASS_VOTES,
}


@pytest.mark.parametrize("op_type", SINGLE_SCORES)
def test_probit_of_a_single_score_is_refused(op_type):
    with pytest.raises(eo.UnsupportedError, match="PROBIT"):
        MlCase([COLUMN], {**SINGLE_SCORES[op_type], "post_transform": "PROBIT"}, 2).run(op_type)


FAULTS = [
    fault(
        rules._base_values_apart,
        "TreeEnsembleRegressor",
        MlCase([COLUMN], {**UNEQUAL_TO_ZERO, "n_targets": 2, "base_values": [10.0, 20.0]}),
    ),
    *(
        fault(
            rules._two_scores_from_one,
            op_type,
            MlCase([COLUMN], {**attributes, "post_transform": "SOFTMAX"}, 2, keeps_dtypes=True),
        )
        for op_type, attributes in SINGLE_SCORES.items()
    ),
    fault(
        rules._votes_for_two_classes,
        "TreeEnsembleClassifier",
        MlCase(
            [COLUMN],
            {**ONE_CLASS_VOTES, "class_ids": [0, 1], "class_weights": [0.25, 0.5]},
            2,
            keeps_dtypes=True,
        ),
    ),
    fault(
        rules._scale_in_float64,
        "Scaler",
        MlCase(
            [np.array([2**40 + 1])],
            {"offset": [2.0**40], "scale": [1.0]},
            formula=lambda x, offset, scale: (x - offset) * scale,
        ),
    ),
    fault(
        rules._features_last,
        "Scaler",
        MlCase([CUBE], SCALING, formula=lambda x, offset, scale: (x - offset) * scale),
    ),
    fault(
        rules._normalize,
        "Normalizer",
        MlCase([np.int32([[300_000, 400_000]])], {"norm": "L2"}, formula=normalize),
    ),
    fault(
        rules._transform_apart,
        "LinearRegressor",
        MlCase([COLUMN], LOGISTIC, formula=lambda x, **_: expit(x)),
    ),
    fault(
        rules._missing_is_not_unequal,
        "TreeEnsembleRegressor",
        MlCase(
            [np.float32([[np.nan], [0], [3]])],
            UNEQUAL_TO_ZERO,
            formula=lambda x, **_: np.where(abs(x) > 0, 1.0, 2.0),
        ),
    ),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_of_stock_ort_is_corrected(row):
    assert_corrects(*row)


@witness(rules._trees_in_float32)
def test_trees_of_float16():
    case = MlCase(
        [COLUMN.astype(np.float16)], AT_MOST_ZERO, formula=lambda x, **_: np.where(x <= 0, 1.0, 2.0)
    )
    assert_makes_it_load(rules._trees_in_float32, "TreeEnsemble", case)
