"""The questions that the house rules let a seat ask now, so that advice offers no others.

The house rules' monitor is run over the record, and then one step further for each question. Advice
is refused where it could mislead: if a rule may limit the answers, or if whether a question keeps
a rule depends on cards that propagation has not placed. A rule that speaks of knowledge must treat
all questions alike, and then bears only on whether to ask at all.
"""

from itertools import product

from khfs_ref import Ask, BadInput, Game
from khfs_ref.core.moves import addressees, stand_in
from khfs_ref.errors import listed, quote
from khfs_ref.records.referee import Transcript
from khfs_verify.deduction.residual import Residual
from khfs_verify.formulas import syntax
from khfs_verify.formulas.moments import Moment, moments_of
from khfs_verify.formulas.monitor import Monitor
from khfs_verify.formulas.syntax import FALSE, TRUE, At, Formula, Public, subformulas, substitute
from khfs_verify.games.house_knowledge import (
    as_a_spectator_sees,
    with_what_was_seen,
    without_knowledge,
)
from khfs_verify.games.house_rules import HouseRule, read_house
from khfs_verify.games.public_record import public_record

_ATOMS_THAT_DEPEND_ON_THE_ANSWER = ("passes", "lapsed", "phase", "to_act")


def allowed_questions(
    transcript: Transcript, residual: Residual, seat: int, naming: tuple[str, ...]
) -> set[Ask]:
    """Those that name all the cards in ``naming``.

    Raises :class:`BadInput` for a rule that advice cannot honour, or that allows none.
    """
    record = transcript.record
    house = read_house(record)
    for rule in house:
        if _may_limit_answers(rule.formula):
            raise BadInput(
                f"advice cannot honour the house rule {quote(rule.name)}: it may limit how a "
                "question is answered, and advice assumes that any held card may be shown"
            )
    seen = [each.moment for each in moments_of(transcript)]
    first, *later = seen
    if any(rule.has_knowledge for rule in house):
        later = [as_a_spectator_sees(moment, record) for moment in later]
    now = Monitor(tuple(rule.formula for rule in house), first)
    for moment in later:
        now = now.at(moment)

    rules = record.rules.without_house()
    any_deal = stand_in(rules, record.players)
    already_kept = now.values
    allowed = set()
    ever_broken = set()
    of_every_question: dict[str, Formula] = {}  # the condition of each rule on knowledge
    wanted = filter(set(naming).issubset, rules.deck.combinations)
    for cards, to in product(wanted, addressees(rules, record.players, seat)):
        question = Ask(seat, cards, to)
        asked = now.at(now.moment.then(Game(any_deal, transcript.state, None, (question,))))
        broken = []
        for rule, before, after in zip(house, already_kept, asked.values, strict=True):
            if not rule.has_knowledge:
                if after is not before and _is_broken(rule, after, residual):
                    broken.append(rule.name)
            elif of_every_question.setdefault(rule.name, after) is not after:
                raise BadInput(
                    f"advice cannot honour the house rule {quote(rule.name)}: "
                    "which questions keep it depends on what the players know"
                )
        ever_broken.update(broken)
        if not broken:
            allowed.add(question)
    if barring := _rules_that_bar_asking(of_every_question, transcript, seen, residual):
        allowed, ever_broken = set(), barring
    if not allowed:
        names = listed(quote(rule.name) for rule in house if rule.name in ever_broken)
        nothing = f"nothing that names {listed(map(quote, naming))}" if naming else "nothing"
        raise BadInput(
            f"under the house rule {names}, {record.name_of(seat)} may ask {nothing} now"
        )
    return allowed


def _rules_that_bar_asking(
    conditions: dict[str, Formula], transcript: Transcript, seen: list[Moment], residual: Residual
) -> set[str]:
    """The rules on knowledge that the seat is sure to break by asking anything.

    While the last question is open, what will be known at the next one is not settled.
    """
    if not conditions or transcript.is_open or transcript.owing is not None:
        return set()
    on_the_cards = without_knowledge(tuple(conditions.values()), public_record(transcript))
    return {
        name
        for name, condition in zip(conditions, on_the_cards, strict=True)
        if _with_known_cells(with_what_was_seen(condition, seen), residual) is FALSE
    }


def _with_known_cells(condition: Formula, residual: Residual) -> Formula:
    def as_known(atom: Formula) -> Formula:
        if not isinstance(atom, At):
            return atom
        places = residual.places[atom.card]
        if (residual.centre if atom.seat is None else atom.seat) not in places:
            return FALSE
        return TRUE if len(places) == 1 else atom

    return substitute(condition, as_known)


def _is_broken(rule: HouseRule, condition: Formula, residual: Residual) -> bool:
    """Whether the ``condition`` that a rule puts on the deal is false, by the cells known."""
    value = _with_known_cells(condition, residual)
    if value is not TRUE and value is not FALSE:
        raise BadInput(
            f"advice cannot honour the house rule {quote(rule.name)}: "
            "whether a question keeps it depends on cards that the asker has not seen"
        )
    return value is FALSE


def _may_limit_answers(formula: Formula) -> bool:
    """A conservative test of syntax. If it is false, no answer can break the rule."""
    outside_previously = [formula]
    seen = {formula}
    for part in outside_previously:
        if isinstance(part, Public) and part.name in _ATOMS_THAT_DEPEND_ON_THE_ANSWER:
            return True
        if not isinstance(part, syntax.Previously):
            outside_previously += [each for each in syntax.parts_of(part) if each not in seen]
            seen.update(syntax.parts_of(part))

    def after_a_show(atom: Formula) -> Formula:
        is_other_action = isinstance(atom, Public) and atom.name in ("asks", "accuses")
        return FALSE if is_other_action else atom

    def is_unchanged_by_a_show(part: Formula) -> bool:
        if isinstance(part, Public):
            return part.name != "shows"
        return isinstance(part, At | syntax.Not | syntax.And | syntax.Or | syntax.AtLeast)

    return not all(map(is_unchanged_by_a_show, subformulas(substitute(formula, after_a_show))))
