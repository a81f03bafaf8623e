from itertools import product

import pytest

from khfs_ref import Rules
from khfs_verify.claims.counted_doubts import with_one_doubt_for_a_count
from khfs_verify.claims.self_composition import twins_needed
from khfs_verify.formulas.elaborate import read_formula, table_of
from khfs_verify.formulas.syntax import TRUE, constant, leaves, substitute

TABLE = table_of(Rules({"a": ["a0", "a1"], "b": ["b0", "b1"]}), 2)


@pytest.mark.parametrize(
    "text",
    [
        "count(c in cards: K(0, holds(1, c))) = 2",
        "not count(c in cards: K(0, not hidden(c))) >= 3",
        "count(c in cards: hidden(c) and not C(hidden(c))) >= 2 or lapsed",
    ],
)
def test_the_result_is_a_consequence_that_needs_one_twin(text):
    formula = read_formula(text, TABLE).formula
    weaker = with_one_doubt_for_a_count(formula)
    assert twins_needed(weaker) == 1 < twins_needed(formula)
    atoms = list({*leaves(formula), *leaves(weaker)})
    pairs = set()
    for values in product(map(constant, (False, True)), repeat=len(atoms)):
        value_of = dict(zip(atoms, values, strict=True)).get
        pairs.add(tuple(substitute(each, value_of) is TRUE for each in (formula, weaker)))
    assert (True, False) not in pairs
    assert {(True, True), (False, False)} <= pairs
