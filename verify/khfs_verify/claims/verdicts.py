"""From the text of a formula to a verdict: ``prove_claim`` and ``find_game``.

The two ask one question. A claim is refuted by a game at whose end it is false, and a formula is
possible if there is a game at whose end it is true. ``check`` looks for that game. Around it, this
module adds these safeguards, of which the first three fail with an error and no verdict:

- A game that is found is replayed by the engine, and evaluated again by ``query``.
- If any length was ruled out, the system is simulated beside some seeded games of the engine.
- If there is no game at all, the formula is evaluated on such games, and must be false there.
- A proved claim gets a vacuity check: a search for a game in which its premise arises.
- An undecided question is tried on a smaller deck. That is reported as a hint, never as the
  verdict.
"""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from khfs_ref import BadInput, Deck, Record, Rules, record_to_json
from khfs_ref.core.dealing import face_down_count
from khfs_ref.core.rules import STANDARD
from khfs_verify.claims.check import check
from khfs_verify.claims.findings import (
    checks_of_a_proof,
    in_actions,
    joined,
    limits_hit,
    ruled_out,
    scripts_of,
    why_uncertified,
    why_undecided,
)
from khfs_verify.claims.formula_problem import FormulaProblem
from khfs_verify.claims.instance import Instance, with_named_seats
from khfs_verify.claims.problem import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Budget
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
from khfs_verify.proofs.run import Check, ProofStatus
from khfs_verify.proofs.scopes import tables_for
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import CheckFailed
from khfs_verify.runtime.solver_thread import on_solver_thread

PossibilityStatus: TypeAlias = Literal["possible", "impossible", "unknown"]

_SHARE_FOR_THE_FULL_DECK = 0.85
_SHARE_FOR_VACUITY = 1 / 6
_SECONDS_TO_CONFIRM = 60.0
_NOT_IN_JSON = ("scripts", "_is_vacuous")


@dataclass(frozen=True)
class ClaimResult:
    """``status`` is ``"proved"``, ``"refuted"`` or ``"unknown"``, for the tables in ``players``.

    A ``counterexample`` is a full record at whose end the claim is false, and has ``depth``
    actions: the fewest possible, if ``shortest``. If unknown, no game of up to ``depth`` actions
    refutes the claim (-1: not even the deal was searched), and ``smaller_deck`` may have the answer
    for a smaller deck. A claim that is ``vacuous`` is proved because its premise never arises.

    ``checked`` has the independent checks that the verdict has passed: ``"replay"`` of its game by
    the engine, evaluation on seeded ``"games"``, and Z3's acceptance of its ``"invariant"``.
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
    checked: tuple[Check, ...] = ()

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
    checked: tuple[Check, ...] = ()
    _is_vacuous: bool = field(default=False, repr=False, compare=False)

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
    any_game: bool = False,
    megabytes: float = DEFAULT_MEGABYTES,
) -> ClaimResult:
    """Decide a claim within ``seconds``. With a ``depth``, longer games are not reported.

    With no ``players`` it is about each table of 3 to 6 that has a deal (if none has, each that
    does) and the seats it names. With ``export``, a proof comes with its obligations as SMT-LIB
    ``scripts``. With ``any_game``, the first game that is found will do. ``megabytes`` is the limit
    of memory.
    """
    limit = math.inf if depth is None else depth
    budget = Budget(Deadline(seconds), progress, limit, megabytes, any_game)
    return _as_claim(_decide(_Question(claim, False, rules, players, export), budget))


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
    any_game: bool = False,
    megabytes: float = DEFAULT_MEGABYTES,
) -> Possibility:
    """Find a shortest game at whose end the formula is true, or prove that there is none.

    The arguments are those of :func:`prove_claim`.
    """
    limit = math.inf if depth is None else depth
    budget = Budget(Deadline(seconds), progress, limit, megabytes, any_game)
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


@dataclass(frozen=True)
class _Question:
    """Is there a game at whose end the formula has this value?"""

    text: str
    value: bool
    rules: Rules
    players: int | None
    export: bool = False
    is_on_full_deck: bool = True

    @cached_property
    def readings(self) -> dict[int, Reading]:
        return readings_of(self.text, self.rules, self.players)

    def sought(self, reading: Reading) -> Formula:
        return reading.formula if self.value else negation(reading.formula)


def _decide(question: _Question, budget: Budget) -> Possibility:
    readings = question.readings
    seconds = budget.deadline.seconds
    share = _SHARE_FOR_THE_FULL_DECK if question.is_on_full_deck else 1
    whole, budget = budget, budget._replace(deadline=budget.deadline.share(share))
    problems = _problems(question, question.sought, budget)
    outcome = check([each.problem() for each in problems.values()], budget)
    result = Possibility(question.text, "unknown", tuple(sorted(readings)), outcome.cleared)
    if outcome.cleared >= 0 or outcome.is_unreachable:  # the answer rests on the systems
        for problem in problems.values():
            problem.validate_translation()

    if outcome.found:
        seats, game, actions = outcome.found
        if holds(game, readings[seats].formula, seconds=_SECONDS_TO_CONFIRM) != question.value:
            raise CheckFailed(f"query does not confirm the game found for {question.text!r}")
        result = replace(
            result, status="possible", depth=actions, example=game, checked=("replay",)
        )
        if outcome.is_shortest:
            return replace(result, shortest=True)
        why = "" if budget.any_game else f"; {limits_hit(outcome, budget, seconds)}"
        so_far = f"{ruled_out(outcome)}; " if outcome.cleared >= 0 else ""
        note = f"{so_far}a shorter game may exist{why}"
        return replace(result, shortest=False, note=note)

    if outcome.is_unreachable:
        result = replace(result, status="impossible", depth=max(0, outcome.cleared))
        premise = _Vacuity() if question.value else _vacuity(question, whole)
        tried = [each.try_on_games(*premise.games_at(seats)) for seats, each in problems.items()]
        lemmas = {seats: problem.lemmas() for seats, problem in problems.items()}
        notes = _if_bounded(outcome), why_uncertified(outcome, budget, seconds), premise.note
        return replace(
            result,
            note=joined(*notes),
            scripts=scripts_of(outcome, lemmas) if question.export else {},
            checked=checks_of_a_proof(outcome, on_games=all(tried)),
            _is_vacuous=premise.is_vacuous,
        )

    note = why_undecided(outcome, budget, seconds)
    if outcome.cleared == budget.depth:
        return replace(result, note=note)
    return replace(result, note=note, smaller_deck=_on_a_smaller_deck(question, outcome, whole))


def _problems(
    question: _Question, sought: Callable[[Reading], Formula], budget: Budget
) -> dict[int, FormulaProblem]:
    return {
        seats: FormulaProblem(
            Instance(question.rules, seats), sought(each), each.named_cards, budget
        )
        for seats, each in question.readings.items()
    }


def _if_bounded(outcome: Outcome[Record]) -> str:
    bounds = [task.longest for task in outcome.tasks.values() if 0 <= task.longest <= task.cleared]
    if not bounds:
        return ""
    return f"only games of up to {in_actions(max(bounds))} matter; all were searched"


def _as_claim(refutation: Possibility) -> ClaimResult:
    """The verdict on a claim, from that on a game in which it is false."""
    statuses: dict[PossibilityStatus, ProofStatus] = {
        "possible": "refuted",
        "impossible": "proved",
        "unknown": "unknown",
    }
    smaller = refutation.smaller_deck
    return ClaimResult(
        refutation.formula,
        statuses[refutation.status],
        refutation.players,
        refutation.depth,
        refutation.example,
        refutation.shortest,
        refutation._is_vacuous,
        refutation.note,
        smaller and (smaller[0], _as_claim(smaller[1])),
        refutation.scripts,
        refutation.checked,
    )


class _Vacuity(NamedTuple):
    """What is known of a proved claim's premise. ``game`` is one in which it arises."""

    note: str = ""
    is_vacuous: bool = False
    game: Record | None = None

    def games_at(self, seats: int) -> list[Record]:
        return [self.game] if self.game and self.game.players == seats else []


def _vacuity(question: _Question, budget: Budget) -> _Vacuity:
    """Look for a game in which the premise arises. House rules may allow no game at all."""
    readings = question.readings.values()
    has_premise = any(_premise(reading.written) is not TRUE for reading in readings)
    if not has_premise and not question.rules.house:
        return _Vacuity()
    deadline = budget.deadline
    seconds = min(deadline.left, deadline.seconds * _SHARE_FOR_VACUITY, DEFAULT_SECONDS)
    budget = budget._replace(deadline=Deadline(seconds), depth=math.inf, any_game=True)
    problems = _problems(question, lambda reading: _premise(reading.written), budget)
    outcome = check([each.problem(shrinks=False) for each in problems.values()], budget)
    if outcome.found:
        return _Vacuity(game=outcome.found.witness)
    if not outcome.is_unreachable:
        return _Vacuity("a brief search did not meet its premise; --can searches longer")
    cause = "its premise never arises" if has_premise else "the house rules allow no deal"
    return _Vacuity(f"says nothing: {cause}", is_vacuous=True)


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
    named = question.readings[seats].named_cards | Instance(question.rules, seats).named_cards
    rules = smaller_deck(question.rules, seats, named)
    if rules is None:
        return None
    smaller = _Question(question.text, question.value, rules, seats, is_on_full_deck=False)
    try:
        readings_of(smaller.text, rules, seats)
    except BadInput:  # a card's long name may be known only in the full deck
        return None
    return rules, _decide(smaller, budget)


def smaller_deck(rules: Rules, seats: int, named: Collection[int]) -> Rules | None:
    """The rules with the ``named`` cards and the smallest even hands; None if that is all cards.

    If any cards lie face down, one still does, since a lapse means more without it.
    """
    deck, spare = rules.deck, min(face_down_count(rules, seats), 1)
    kept = [[card for card in kind if deck.cards.index(card) in named] for kind in deck.kinds]
    while min(map(len, kept)) < 2 or (sum(map(len, kept)) - len(kept)) % seats != spare:
        pairs = zip(kept, deck.kinds, strict=True)
        incomplete = [(cards, kind) for cards, kind in pairs if len(cards) < len(kind)]
        if not incomplete:
            return None
        cards, kind = min(incomplete, key=lambda pair: len(pair[0]))
        cards.append(next(card for card in kind if card not in cards))
    if sum(map(len, kept)) == len(deck.cards):
        return None
    smaller = Deck.custom(dict(zip(deck.kind_names, kept, strict=True)))
    return replace(rules, deck=smaller, hand_size=None)


def _to_json(result: ClaimResult | Possibility, key: str, game: Record | None) -> dict[str, Any]:
    as_json = {name: value for name, value in vars(result).items() if name not in _NOT_IN_JSON}
    as_json["checked"] = list(result.checked)
    as_json["players"] = list(result.players)
    as_json[key] = record_to_json(game) if game else None
    if result.smaller_deck:
        rules, smaller = result.smaller_deck
        as_json["smaller_deck"] = {"deck": rules.deck.to_json(), **smaller.to_json()}
    return as_json
