import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import strings as rules
from tests.compiler.rules.faults import assert_corrects, assert_makes_it_load, witness
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.strings import normalize, split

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


def test_splitting_at_other_whitespace_is_refused():
    with pytest.raises(eo.UnsupportedError, match="give a delimiter"):
        ops.StringSplit(["a\tb"])
    assert ops.StringSplit(["a\tb"], delimiter="\t")[0].tolist() == [["a", "b"]]


@witness(rules._string_normalizer)
def test_normalizing_a_row_of_unknown_length():
    upper = {"stopwords": ["the"], "is_case_sensitive": 0, "case_change_action": "UPPER"}
    case = Case([np.array([["The", "été"]], object)], upper, formula=normalize)
    assert_makes_it_load(rules._string_normalizer, "StringNormalizer", case)


@witness(rules._split_of_empty_strings)
def test_an_empty_string_has_one_part():
    case = Case(
        [np.array(["", "a,b"], object)], {"delimiter": ",", "maxsplit": None}, 2, formula=split
    )
    assert_corrects(rules._split_of_empty_strings, "StringSplit", case)
