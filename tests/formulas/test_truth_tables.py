from itertools import product

import pytest

from khfs_verify.formulas.syntax import (
    FALSE,
    TRUE,
    And,
    At,
    AtLeast,
    Not,
    Or,
    constant,
    substitute,
)
from khfs_verify.formulas.truth_tables import truth_table

A, B, C = (At(card, 0) for card in range(3))
ROWS = list(product((False, True), repeat=3))


@pytest.mark.parametrize(
    "formula",
    [
        *(TRUE, FALSE, A, Or((Not(A), And((B, Not(C)))))),
        *(AtLeast(number, (A, A, Not(B), C)) for number in range(6)),
    ],
)
def test_each_bit_is_the_value_in_its_row(formula):
    table = truth_table(formula, lambda at: sum(row[at.card] << n for n, row in enumerate(ROWS)))
    for n, row in enumerate(ROWS):
        value = substitute(formula, lambda at, row=row: constant(row[at.card]))
        assert table >> n & 1 == (value is TRUE)
