import numpy as np
import pytest

import eagerops as eo
from eagerops import ops

TEXTS = ["abc", "déf", "a\0b", ""]


@pytest.mark.parametrize(
    "given",
    [
        TEXTS,
        np.array(TEXTS),
        np.array(TEXTS, object),
        np.array(TEXTS, np.dtypes.StringDType()),
        np.array([text.encode() for text in TEXTS]),
        np.array([text.encode() for text in TEXTS], object),
        np.array(TEXTS, ">U3"),
    ],
)
def test_every_kind_of_string(given):
    assert ops.Identity(given).tolist() == TEXTS
    assert ops.StringConcat(given, "!").tolist() == [text + "!" for text in TEXTS]
    assert (eo.asarray(given) == "abc").tolist() == [True, False, False, False]
