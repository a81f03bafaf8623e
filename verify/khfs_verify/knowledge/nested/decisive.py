"""Which parts of a formula, as it was written, give it its value."""

from collections.abc import Iterator
from typing import NamedTuple

from khfs_verify.formulas import syntax
from khfs_verify.formulas.reading import WrittenPart
from khfs_verify.formulas.syntax import Epistemic
from khfs_verify.knowledge.nested.lasting import HoldsAt, values_at


class Decisive(NamedTuple):
    """Parts, each at a moment. If ``one_will_do``, any one of them settles the whole."""

    parts: list[tuple[WrittenPart, int]]
    one_will_do: bool


def decisive(clause: WrittenPart, moment: int, holds: HoldsAt) -> Decisive:
    """For a connective, a quantifier, a comparison or a past-time operator."""
    value, parts = holds(clause.formula, moment), clause.parts

    def those_that_are(wanted: bool) -> list[tuple[WrittenPart, int]]:
        return [(part, moment) for part in parts if holds(part.formula, moment) == wanted]

    def moments_when(part: WrittenPart, wanted: bool, among: range) -> Iterator[int]:
        values = zip(among, values_at(part.formula, among, holds), strict=True)
        return (earlier for earlier, its_value in values if its_value == wanted)

    match clause.operator:
        case "conjunction" | "forall":
            return Decisive(those_that_are(value), not value)
        case "disjunction" | "exists":
            return Decisive(those_that_are(value), value)
        case "comparison":
            return Decisive(those_that_are(True), False)
        case "implication" if value:
            wanted = zip(parts, (False, True), strict=True)
            return Decisive([(p, moment) for p, v in wanted if holds(p.formula, moment) == v], True)
        case "previously":
            return Decisive([(parts[0], moment - 1)] if moment else [], True)
        case "once" | "so_far" if value == (clause.operator == "once"):
            first = next(moments_when(parts[0], value, range(moment + 1)))
            return Decisive([(parts[0], first)], True)
        case "since":
            began = next(moments_when(parts[1], True, range(moment, -1, -1)), None)
            if began is None:
                return Decisive([(parts[1], moment)], False)
            broken = (
                [] if value else [next(moments_when(parts[0], False, range(began + 1, moment + 1)))]
            )
            return Decisive([(parts[1], began), *((parts[0], each) for each in broken)], False)
    return Decisive([(part, moment) for part in parts], False)


def knowledge_in(clause: WrittenPart, moment: int, holds: HoldsAt) -> list[Epistemic]:
    """What a knowledge operator comes to: for ``E``, each seat's knowledge, and for ``Kw``, the
    knowledge of whichever is so. Empty for any other clause."""
    match clause.operator, clause.formula:
        case "kw", syntax.Or((knows, knows_not)):
            found = [knows if holds(clause.parts[0].formula, moment) else knows_not]
        case "e", syntax.And(each):
            found = list(each)
        case _:
            found = [clause.formula]
    return [each for each in found if isinstance(each, Epistemic)] if _is_knowledge(clause) else []


def _is_knowledge(clause: WrittenPart) -> bool:
    return clause.operator in ("k", "kw", "e", "d", "c", "solved")


def missing_knowledge(
    clause: WrittenPart, moment: int, holds: HoldsAt
) -> tuple[Epistemic, int] | None:
    """Knowledge that is missing at some moment, and so helps to give the clause its value."""
    if _is_knowledge(clause):
        knowledge = knowledge_in(clause, moment, holds)
        return next(((each, moment) for each in knowledge if not holds(each, moment)), None)
    if not syntax.is_epistemic(clause.formula):
        return None
    found = (missing_knowledge(*part, holds) for part in decisive(clause, moment, holds).parts)
    return next(filter(None, found), None)
