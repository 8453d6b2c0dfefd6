"""Cuts against Python's own slices."""

import itertools

import pytest

from eagerops._trace.simplifier.cuts import FAR, Cut
from eagerops._trace.simplifier.terms import Factor, Unknown

pytestmark = pytest.mark.cpu_only

CUTS = [*itertools.starmap(Cut, itertools.product((-3, 0, 2), (-FAR, -2, 0, 3, FAR), (-2, 1, 3)))]
ANY_LENGTH = Unknown(1, (Factor(),))


def taken(items, cut):
    start, stop, step = cut
    return items[max(start, -len(items)) : stop : step]  # As Slice treats an early start.


def test_two_cuts_take_what_they_do_in_turn():
    merged_for_any_length = 0
    for first, second in itertools.product(CUTS, CUTS):
        for_any = first.then(second, ANY_LENGTH)
        merged_for_any_length += for_any is not None
        for length in 0, 1, 2, 5, 12:
            items = [*range(length)]
            expected = taken(taken(items, first), second)
            assert taken(items, first.then(second, length)) == expected
            assert for_any is None or taken(items, for_any) == expected
    assert merged_for_any_length > 100


def test_a_length_that_is_not_known_is_kept_only_by_a_cut_of_all():
    for cut in [*CUTS, Cut(-1, -FAR, -1)]:
        keeps_all = all(len(taken(range(n), cut)) == n for n in range(9))
        assert (cut.length(ANY_LENGTH) == ANY_LENGTH) == keeps_all
