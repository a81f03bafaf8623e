"""From the text of a formula to a verdict: ``prove_claim`` and ``find_game``.

The two ask one question. A claim is refuted by a game at whose end it is false, and a formula is
possible if there is a game at whose end it is true. ``check`` looks for that game. Around it, this
module adds three safeguards:

- A game that is found is evaluated again by ``query``, which works on the engine's game.
- A proved claim gets a vacuity check: a search for a game in which its premise arises.
- An undecided question is tried on a smaller deck. That is reported as a hint, never as the
  verdict.
"""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias

from khfs_ref import BadInput, Deck, Record, Rules, record_to_json
from khfs_ref.core.rules import STANDARD
from khfs_verify.claims.check import (
    DEFAULT_SECONDS,
    Budget,
    check,
    formula_problem,
    ruled_out,
    why_undecided,
)
from khfs_verify.claims.instance import Instance, with_named_seats
from khfs_verify.deduction.counting.model_counting import check_deck_size
from khfs_verify.epistemic.query import holds
from khfs_verify.formulas.elaborate import Reading, WrittenPart, read_formula, table_of
from khfs_verify.formulas.syntax import (
    TRUE,
    Formula,
    conjunction,
    disjunction,
    is_epistemic,
    negation,
)
from khfs_verify.mc.portfolio import Outcome
from khfs_verify.proofs.run import ProofStatus
from khfs_verify.proofs.scopes import tables_for
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.solver_thread import on_solver_thread

PossibilityStatus: TypeAlias = Literal["possible", "impossible", "unknown"]

_SHARE_FOR_THE_FULL_DECK = 0.85
_SHARE_FOR_VACUITY = 1 / 6
_PATIENCE = 6.0  # seconds of processor time, for each step from a random game to a shortest one
_SECONDS_TO_CONFIRM = 60.0


@dataclass(frozen=True)
class ClaimResult:
    """``status`` is ``"proved"``, ``"refuted"`` or ``"unknown"``, for the tables in ``players``.

    A ``counterexample`` is a full record at whose end the claim is false, and has ``depth``
    actions: the fewest possible, if ``shortest``. If unknown, no game of up to ``depth`` actions
    refutes the claim (-1: not even the deal was searched), and ``smaller_deck`` may have the answer
    for a smaller deck. A claim that is ``vacuous`` is proved because its premise never arises.
    """

    claim: str
    status: ProofStatus
    players: tuple[int, ...]
    depth: int
    counterexample: Record | None = None
    shortest: bool | None = None
    vacuous: bool = False
    note: str = ""
    smaller_deck: "tuple[Rules, ClaimResult] | None" = None
    scripts: dict[str, str] = field(default_factory=dict, repr=False)

    def to_json(self) -> dict[str, Any]:
        """The result as ``khfs prove --claim --json`` prints it."""
        return _to_json(self, "counterexample", self.counterexample)


@dataclass(frozen=True)
class Possibility:
    """``status`` is ``"possible"``, ``"impossible"`` or ``"unknown"``. An ``example`` is a full
    record at whose end the formula is true. The rest is as in :class:`ClaimResult`."""

    formula: str
    status: PossibilityStatus
    players: tuple[int, ...]
    depth: int
    example: Record | None = None
    shortest: bool | None = None
    note: str = ""
    smaller_deck: "tuple[Rules, Possibility] | None" = None
    scripts: dict[str, str] = field(default_factory=dict, repr=False)

    def to_json(self) -> dict[str, Any]:
        """The result as ``khfs prove --can --json`` prints it."""
        return _to_json(self, "example", self.example)


@on_solver_thread
def prove_claim(
    claim: str,
    rules: Rules = STANDARD,
    players: int | None = None,
    *,
    depth: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    progress: Callable[[str], None] = lambda _: None,
    export: bool = False,
) -> ClaimResult:
    """Decide a claim within ``seconds``. With a ``depth``, longer games are not reported.

    With no ``players`` it is about each table of 3 to 6 that has a deal and the seats it names.
    With ``export``, a proof comes with its obligations as SMT-LIB ``scripts``.
    """
    question = _Question(claim, False, rules, players, export)
    budget = Budget(Deadline(seconds), progress, math.inf if depth is None else depth)
    return _as_claim(_decide(question, budget), question, budget)


@on_solver_thread
def find_game(
    formula: str,
    rules: Rules = STANDARD,
    players: int | None = None,
    *,
    depth: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    progress: Callable[[str], None] = lambda _: None,
    export: bool = False,
) -> Possibility:
    """Find a shortest game at whose end the formula is true, or prove that there is none.

    The arguments are those of :func:`prove_claim`.
    """
    budget = Budget(Deadline(seconds), progress, math.inf if depth is None else depth)
    return _decide(_Question(formula, True, rules, players, export), budget)


def readings_of(text: str, rules: Rules, players: int | None) -> dict[int, Reading]:
    """The formula at each of its tables. Raises :class:`BadInput` if it can be read at none."""
    tables = with_named_seats(tables_for(rules, players), rules)
    readings = {}
    for seats in tables:
        try:
            readings[seats] = read_formula(text, table_of(rules, seats))
        except BadInput:
            if seats == max(tables):
                raise
    if any(is_epistemic(reading.formula) for reading in readings.values()):
        check_deck_size(rules.deck)
    return readings


class _Question(NamedTuple):
    """Is there a game at whose end the formula has this value?"""

    text: str
    value: bool
    rules: Rules
    players: int | None
    export: bool = False
    is_on_full_deck: bool = True

    def readings(self) -> dict[int, Reading]:
        return readings_of(self.text, self.rules, self.players)


def _decide(question: _Question, budget: Budget) -> Possibility:
    readings = question.readings()
    share = _SHARE_FOR_THE_FULL_DECK if question.is_on_full_deck else 1
    has_knowledge = any(is_epistemic(reading.formula) for reading in readings.values())
    outcome = _search(
        question,
        lambda reading: reading.formula if question.value else negation(reading.formula),
        budget._replace(
            deadline=budget.deadline.share(share), patience=_PATIENCE if has_knowledge else math.inf
        ),
    )
    result = Possibility(question.text, "unknown", tuple(sorted(readings)), outcome.cleared)
    if outcome.found:
        seats, game, actions = outcome.found
        if holds(game, readings[seats].formula, seconds=_SECONDS_TO_CONFIRM) != question.value:
            raise AssertionError(f"query does not confirm the game found for {question.text!r}")
        result = replace(result, status="possible", depth=actions, example=game, shortest=True)
        if outcome.is_shortest:
            return result
        return replace(
            result, shortest=False, note=f"{ruled_out(outcome)}; a shorter game may exist"
        )
    if outcome.is_unreachable:
        result = replace(result, status="impossible", depth=max(0, outcome.cleared))
        if not all(task.certificate for task in outcome.tasks.values()):
            note = f"only games of up to {outcome.cleared} actions matter; all were searched"
            return replace(result, note=note)
        return replace(result, scripts=_scripts(outcome) if question.export else {})
    if outcome.cleared == budget.depth:
        return replace(result, note=f"{ruled_out(outcome)}; try a greater --depth, or none")
    advice = "try a longer --timeout, one table (--players) or a narrower formula"
    note = f"{ruled_out(outcome)}; {why_undecided(outcome, budget.deadline)}; {advice}"
    return replace(result, note=note, smaller_deck=_on_a_smaller_deck(question, outcome, budget))


def _search(
    question: _Question, sought: Callable[[Reading], Formula], budget: Budget
) -> Outcome[Record]:
    problems = [
        formula_problem(
            Instance(question.rules, seats), sought(reading), reading.named_cards, budget.deadline
        )
        for seats, reading in question.readings().items()
    ]
    return check(problems, budget)


def _scripts(outcome: Outcome[Record]) -> dict[str, str]:
    """The certificates as SMT-LIB. Told that they have no quantifiers, cvc5 is far quicker."""
    return {
        f"{seats}-seats/{obligation.name}.smt2": obligation.script("QF_UFLIA")
        for seats, task in outcome.tasks.items()
        if task.certificate
        for obligation in task.certificate()
    }


def _as_claim(refutation: Possibility, question: _Question, budget: Budget) -> ClaimResult:
    """The verdict on a claim, from that on a game in which it is false."""
    statuses: dict[PossibilityStatus, ProofStatus] = {
        "possible": "refuted",
        "impossible": "proved",
        "unknown": "unknown",
    }
    result = ClaimResult(
        refutation.formula,
        statuses[refutation.status],
        refutation.players,
        refutation.depth,
        refutation.example,
        refutation.shortest,
        note=refutation.note,
        scripts=refutation.scripts,
    )
    if refutation.smaller_deck:
        rules, smaller = refutation.smaller_deck
        asked = question._replace(rules=rules, players=smaller.players[0])
        return replace(result, smaller_deck=(rules, _as_claim(smaller, asked, budget)))
    return _check_vacuity(result, question, budget) if result.status == "proved" else result


def _check_vacuity(proved: ClaimResult, question: _Question, budget: Budget) -> ClaimResult:
    """Look for a game in which the premise arises. House rules may allow no game at all."""
    readings = question.readings().values()
    has_premise = any(_premise(reading.written) is not TRUE for reading in readings)
    if not has_premise and not question.rules.house:
        return proved
    deadline = budget.deadline
    seconds = min(deadline.left, deadline.seconds * _SHARE_FOR_VACUITY, DEFAULT_SECONDS)
    any_game_will_do = Budget(Deadline(seconds), budget.progress, patience=0)
    outcome = _search(question, lambda reading: _premise(reading.written), any_game_will_do)
    if outcome.found:
        return proved
    if not outcome.is_unreachable:
        note = "no game was found in which its premise arises"
    elif has_premise:
        note = "says nothing: its premise never arises"
    else:
        note = "says nothing: the house rules allow no deal"
    note = f"{proved.note}; {note}" if proved.note else note
    return replace(proved, vacuous=outcome.is_unreachable, note=note)


def _premise(clause: WrittenPart) -> Formula:
    """The condition under which a claim says something: that any of its premises holds."""
    if clause.operator == "implication":
        return conjunction((clause.parts[0].formula, _premise(clause.parts[1])))
    if clause.operator in ("forall", "conjunction", "so_far"):
        return disjunction(map(_premise, clause.parts))
    return TRUE


def _on_a_smaller_deck(
    question: _Question, outcome: Outcome[Record], budget: Budget
) -> tuple[Rules, Possibility] | None:
    """The same question at the first table that is undecided, with as few cards as will do."""
    if not (question.is_on_full_deck and budget.deadline.left):
        return None
    seats = next(seats for seats, task in outcome.tasks.items() if not task.is_unreachable)
    named = question.readings()[seats].named_cards | Instance(question.rules, seats).named_cards
    rules = smaller_deck(question.rules, seats, named)
    if rules is None:
        return None
    smaller = _Question(question.text, question.value, rules, seats, is_on_full_deck=False)
    try:
        smaller.readings()
    except BadInput:  # a card's long name may be known only in the full deck
        return None
    return rules, _decide(smaller, budget)


def smaller_deck(rules: Rules, seats: int, named: Collection[int]) -> Rules | None:
    """The rules with the ``named`` cards and the smallest even hands; None if that is all cards."""
    deck = rules.deck
    kept = [[card for card in kind if deck.cards.index(card) in named] for kind in deck.kinds]
    while min(map(len, kept)) < 2 or (sum(map(len, kept)) - len(kept)) % seats:
        pairs = zip(kept, deck.kinds, strict=True)
        incomplete = [(cards, kind) for cards, kind in pairs if len(cards) < len(kind)]
        if not incomplete:
            return None
        cards, kind = min(incomplete, key=lambda pair: len(pair[0]))
        cards.append(next(card for card in kind if card not in cards))
    if sum(map(len, kept)) == len(deck.cards):
        return None
    return replace(rules, deck=Deck.custom(dict(zip(deck.kind_names, kept, strict=True))))


def _to_json(result: ClaimResult | Possibility, key: str, game: Record | None) -> dict[str, Any]:
    as_json = {name: value for name, value in vars(result).items() if name != "scripts"}
    as_json["players"] = list(result.players)
    as_json[key] = record_to_json(game) if game else None
    if result.smaller_deck:
        rules, smaller = result.smaller_deck
        as_json["smaller_deck"] = {"deck": rules.deck.to_json(), **smaller.to_json()}
    return as_json
