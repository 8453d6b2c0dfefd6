import numpy as np

from eagerops import ops


def test_maps():
    (scores,) = ops.ml.ZipMap(np.float32([[0.25, 0.75]]), classlabels_strings=["no", "yes"])
    assert scores == {"no": 0.25, "yes": 0.75}
    assert ops.ml.DictVectorizer({"b": 2.0}, string_vocabulary=["a", "b"]).tolist() == [[0, 2]]
