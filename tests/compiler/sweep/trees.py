"""The tree ensembles of ai.onnx.ml. Each tree has three branches and four leaves."""

import operator

import numpy as np

from tests.compiler.sweep.ml import TRANSFORMS, MlCase, features, labels

# In the order of TreeEnsemble's numbers for them.
MODES = {
    "BRANCH_LEQ": operator.le,
    "BRANCH_LT": operator.lt,
    "BRANCH_GTE": operator.ge,
    "BRANCH_GT": operator.gt,
    "BRANCH_EQ": operator.eq,
    "BRANCH_NEQ": operator.ne,
}
AGGREGATES = {"AVERAGE": np.mean, "SUM": np.sum, "MIN": np.min, "MAX": np.max}
TREES = 3


class Forest:
    """Branch 0 leads to branches 1 and 2, and branch n of those to leaves 2n - 2 and 2n - 1."""

    def __init__(self, draw, targets):
        self.x, count = features(draw)
        shape = TREES, 3
        self.features = draw.rng.integers(0, self.x.shape[1], shape)
        self.features[0, 0] = count - 1
        self.modes = draw.rng.integers(0, len(MODES), draw.choice(shape, ())) + np.zeros(shape, int)
        self.splits = draw.rng.integers(-4, 5, shape) / 2
        self.missing_is_true = draw.rng.integers(0, 2, shape)
        # Distinct powers of two, so that no two classes can tie.
        self.weights = draw.rng.permutation(2.0 ** -np.arange(TREES * 4)).reshape(TREES, 4)
        self.weights *= draw.choice(1, -1) ** np.arange(4)
        self.targets, self.target_count = draw.rng.integers(0, targets, (TREES, 4)), targets
        self.bases = None

    def with_bases(self, draw):
        """Half of the time. They are smaller than any weight, so that still no classes tie."""
        self.bases = draw.choice(None, [2.0 ** -(13 + at) for at in range(self.target_count)])
        return self

    def scores(self, x, aggregate="SUM", transform="NONE"):
        leaves = np.stack([self._leaf(x, tree) for tree in range(TREES)], 1)
        weights, targets = (each[range(TREES), leaves] for each in (self.weights, self.targets))
        scores = np.zeros((len(x), self.target_count))
        for row, target in np.ndindex(scores.shape):
            if len(votes := weights[row][targets[row] == target]):
                total = votes.sum() / TREES if aggregate == "AVERAGE" else None
                scores[row, target] = AGGREGATES[aggregate](votes) if total is None else total
        return TRANSFORMS[transform](scores + (self.bases or 0))

    def by_node_ids(self, prefix):
        """The attributes of the two older ops, in which a leaf is a node too."""

        def nodes(branches, leaf):
            return np.hstack([branches, np.full((TREES, 4), leaf)]).ravel().tolist()

        return {
            "base_values": self.bases,
            "nodes_treeids": np.repeat(range(TREES), 7).tolist(),
            "nodes_nodeids": [*range(7)] * TREES,
            "nodes_truenodeids": [1, 3, 5, 0, 0, 0, 0] * TREES,
            "nodes_falsenodeids": [2, 4, 6, 0, 0, 0, 0] * TREES,
            "nodes_featureids": nodes(self.features, 0),
            "nodes_modes": nodes(np.array([*MODES])[self.modes], "LEAF"),
            "nodes_values": nodes(self.splits, 0.0),
            "nodes_missing_value_tracks_true": nodes(self.missing_is_true, 0),
            f"{prefix}_treeids": np.repeat(range(TREES), 4).tolist(),
            f"{prefix}_nodeids": [3, 4, 5, 6] * TREES,
            f"{prefix}_ids": self.targets.ravel().tolist(),
            f"{prefix}_weights": self.weights.ravel().tolist(),
        }

    def _leaf(self, x, tree):
        def holds(branch):
            at = tree, branch
            values = x[:, self.features[at]]
            compare = [*MODES.values()][self.modes[at]]
            return np.where(
                np.isnan(values), self.missing_is_true[at], compare(values, self.splits[at])
            )

        return np.where(holds(0), 1 - holds(1), 3 - holds(2))


def tree_ensemble(draw):
    forest = Forest(draw, draw.integer(1, 3))
    # ORT and onnx.reference agree that NaN takes the true branch of BRANCH_NEQ in this op.
    forest.missing_is_true |= forest.modes == [*MODES].index("BRANCH_NEQ")
    aggregate, transform = draw.choice(*AGGREGATES), draw.choice(*TRANSFORMS)
    firsts = [(3 * tree + 1, 4 * tree, 4 * tree + 2) for tree in range(TREES)]
    attributes = {
        "tree_roots": [*range(0, 3 * TREES, 3)],
        "nodes_featureids": forest.features.ravel().tolist(),
        "nodes_modes": forest.modes.ravel().astype(np.uint8),
        "nodes_splits": forest.splits.ravel().astype(forest.x.dtype),
        "nodes_missing_value_tracks_true": forest.missing_is_true.ravel().tolist(),
        "nodes_truenodeids": np.ravel(firsts).tolist(),
        "nodes_falsenodeids": (np.ravel(firsts) + 1).tolist(),
        "nodes_trueleafs": [0, 1, 1] * TREES,
        "nodes_falseleafs": [0, 1, 1] * TREES,
        "leaf_targetids": forest.targets.ravel().tolist(),
        "leaf_weights": forest.weights.ravel().astype(forest.x.dtype),
        "n_targets": forest.target_count,
        "aggregate_function": [*AGGREGATES].index(aggregate),
        "post_transform": [*TRANSFORMS].index(transform),
    }
    return MlCase(
        [forest.x], attributes, formula=lambda x, **_: forest.scores(x, aggregate, transform)
    )


def regressor(draw):
    forest = Forest(draw, draw.integer(1, 3)).with_bases(draw)
    aggregate, transform = draw.choice(*AGGREGATES), draw.choice(*TRANSFORMS)
    attributes = {"aggregate_function": aggregate, "post_transform": transform}
    return MlCase(
        [forest.x],
        {**forest.by_node_ids("target"), **attributes, "n_targets": forest.target_count},
        formula=lambda x, **_: forest.scores(x, aggregate, transform),
    )


def classifier(draw):
    count, transform = draw.integer(2, 3), draw.choice(*TRANSFORMS)
    forest, names = Forest(draw, count).with_bases(draw), labels(draw, count, "classlabels_int64s")
    forest.targets[0, :2] = 0, 1  # With votes for one class alone, there would be a single score.
    # ONNX does not say whether a class with no votes beats those with negative scores.
    forest.weights = abs(forest.weights)

    def formula(x, **_):
        winners = np.array(*names.values())[forest.scores(x).argmax(1)]
        return winners, forest.scores(x, transform=transform)

    attributes = {**forest.by_node_ids("class"), **names, "post_transform": transform}
    return MlCase([forest.x], attributes, 2, formula=formula)


GENERATORS = {
    "TreeEnsemble": tree_ensemble,
    "TreeEnsembleClassifier": classifier,
    "TreeEnsembleRegressor": regressor,
}
