"""The questions that the house rules let a seat ask now."""

from collections.abc import Iterator, Sequence

from khfs_ref import Ask, BadInput, Game
from khfs_ref.core.engine import State
from khfs_ref.core.moves import stand_in
from khfs_ref.errors import listed, quote
from khfs_ref.records.referee import Transcript
from khfs_verify.deduction.propagation import Puzzle
from khfs_verify.formulas import syntax
from khfs_verify.formulas.moments import moments_of
from khfs_verify.formulas.monitor import Monitor
from khfs_verify.formulas.syntax import FALSE, TRUE, At, Formula, Public, subformulas, substitute
from khfs_verify.games.house_rules import HouseRule, read_house

_TELL_THE_ANSWER = ("passes", "lapsed", "phase", "to_act")


def allowed_questions(transcript: Transcript, puzzle: Puzzle, seat: int) -> set[tuple[str, ...]]:
    """Raises :class:`BadInput` for a rule that advice cannot honour, or that allows none."""
    record, house = transcript.record, read_house(transcript.record)
    for rule in house:
        if _bears_on_answers(rule.formula):
            raise BadInput(
                f"advice cannot honour the house rule {quote(rule.name)}: it may limit how a "
                "question is answered, and advice assumes that any held card may be shown"
            )
    first, *later = (reached.moment for reached in moments_of(transcript))
    now = Monitor(tuple(rule.formula for rule in house), first)
    for moment in later:
        now = now.at(moment)
    table = stand_in(record.rules.without_house(), record.players)
    state = transcript.entries[-1].state if transcript.entries else State()
    kept, allowed, in_the_way = now.values, set(), set()
    for cards in record.rules.deck.combinations:
        asked = now.at(now.moment.then(Game(table, state, None, (Ask(seat, cards),))))
        if broken := set(_broken(house, kept, asked.values, puzzle)):
            in_the_way |= broken
        else:
            allowed.add(cards)
    if not allowed:
        names = listed(quote(rule.name) for rule in house if rule.name in in_the_way)
        raise BadInput(f"under the house rule {names}, {record.name_of(seat)} may ask nothing now")
    return allowed


def _bears_on_answers(formula: Formula) -> bool:
    """False is certain: the rule speaks only of the deal, of questions and of what went before."""
    now = [formula]
    seen = {formula}
    for part in now:
        if isinstance(part, Public) and part.name in _TELL_THE_ANSWER:
            return True
        if not isinstance(part, syntax.Previously):
            now += [each for each in syntax.parts_of(part) if each not in seen]
            seen.update(syntax.parts_of(part))

    def after_a_show(atom: Formula) -> Formula:
        is_other_action = isinstance(atom, Public) and atom.name in ("asks", "accuses")
        return FALSE if is_other_action else atom

    # A show changes none of these, so what held before it holds after it.
    steady = At | syntax.Not | syntax.And | syntax.Or | syntax.AtLeast
    return not all(
        isinstance(part, steady) or (isinstance(part, Public) and part.name != "shows")
        for part in subformulas(substitute(formula, after_a_show))
    )


def _broken(
    house: Sequence[HouseRule], kept: Sequence[Formula], asked: Sequence[Formula], puzzle: Puzzle
) -> Iterator[str]:
    """``kept`` is what each rule asks of the deal already, and ``asked`` after the question."""

    def as_known(atom: Formula) -> Formula:
        if not isinstance(atom, At):
            return atom
        places, place = puzzle.places[atom.card], puzzle.centre if atom.seat is None else atom.seat
        return FALSE if place not in places else TRUE if len(places) == 1 else atom

    for rule, before, after in zip(house, kept, asked, strict=True):
        verdict = TRUE if after is before else substitute(after, as_known)
        if verdict is FALSE:
            yield rule.name
        elif verdict is not TRUE:
            raise BadInput(
                f"advice cannot honour the house rule {quote(rule.name)}: "
                "whether a question keeps it depends on cards that the asker has not seen"
            )
