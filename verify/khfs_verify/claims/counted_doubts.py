"""A count of doubts, weakened so that one twin serves it. Otherwise each doubt needs its own.

Call a part *plain* if it is read with "knows" left out. If n of the parts are true, then either n
of the plain ones are, or some part is true while its plain one is not. That is the pigeonhole
principle, and holds whatever the plain ones are. In the second case, one part needs a twin.
"""

from khfs_verify.claims.self_composition import twins_needed
from khfs_verify.formulas import syntax
from khfs_verify.formulas.syntax import (
    TRUE,
    Formula,
    conjunction,
    disjunction,
    is_epistemic,
    junction,
    negation,
)


def with_one_doubt_for_a_count(formula: Formula) -> Formula:
    """A consequence of the formula. Counts inside knowledge or the past are left as they are."""
    is_conjunction, parts = junction(formula)
    if parts:
        weaker = map(with_one_doubt_for_a_count, parts)
        return conjunction(weaker) if is_conjunction else disjunction(weaker)
    match formula:
        case syntax.AtLeast(number, counted) if twins_needed(formula):
            parts = list(counted)
        case syntax.Not(syntax.AtLeast(fewer_than, counted)) if twins_needed(formula):
            number, parts = len(counted) - fewer_than + 1, list(map(negation, counted))
        case _:
            return formula
    plain = [syntax.substitute(part, _plain) for part in parts]
    doubts = map(conjunction, zip(parts, map(negation, plain), strict=True))
    return disjunction((syntax.at_least(number, plain), *doubts))


def _plain(leaf: Formula) -> Formula:
    if isinstance(leaf, syntax.Knows | syntax.Common):
        return syntax.substitute(leaf.part, _plain)
    return TRUE if is_epistemic(leaf) else leaf
