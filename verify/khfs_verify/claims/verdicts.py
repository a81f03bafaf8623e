"""The same rules with fewer cards, for a claim that is too hard with all of them.

Whether a formula holds at every moment of every game, or at some moment of some game.
"""

import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from khfs_ref import BadInput, Deck, Record, Rules, record_to_json
from khfs_ref.core.rules import STANDARD
from khfs_verify.claims.check import Seeker, Venue, with_named_seats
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
from khfs_verify.mc.portfolio import Clock, Outcome, race
from khfs_verify.proofs.run import ProofStatus
from khfs_verify.proofs.scopes import tables_for
from khfs_verify.solvers.obligations import Obligation


def smaller_deck(rules: Rules, seats: int, named: Collection[int]) -> Rules | None:
    """With the ``named`` cards, and the smallest even hands. None if that is no smaller."""
    deck = rules.deck
    kept = [[card for card in kind if deck.cards.index(card) in named] for kind in deck.kinds]
    while min(map(len, kept)) < 2 or (sum(map(len, kept)) - len(kept)) % seats:
        spare = [
            (own, kind) for own, kind in zip(kept, deck.kinds, strict=True) if len(own) < len(kind)
        ]
        if not spare:
            return None
        own, kind = min(spare, key=lambda pair: len(pair[0]))
        own.append(next(card for card in kind if card not in own))
    if sum(map(len, kept)) == len(deck.cards):
        return None
    return replace(rules, deck=Deck.custom(dict(zip(deck.kind_names, kept, strict=True))))


DEFAULT_SECONDS = 60.0
EMPTY = "says nothing: its premise never arises"
_SHARE_FOR_THE_FULL_DECK = 0.85
_PATIENCE = 6.0  # seconds of computing, for each step from a game found by play to a shortest one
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
        return _as_json(self, "counterexample")


@dataclass(frozen=True)
class Possibility:
    """``status`` is ``"possible"``, ``"impossible"`` or ``"unknown"``. An ``example`` is a full
    record at whose end the formula is true. The rest is as in :class:`ClaimResult`."""

    formula: str
    status: Literal["possible", "impossible", "unknown"]
    players: tuple[int, ...]
    depth: int
    example: Record | None = None
    shortest: bool | None = None
    note: str = ""
    smaller_deck: "tuple[Rules, Possibility] | None" = None
    scripts: dict[str, str] = field(default_factory=dict, repr=False)

    def to_json(self) -> dict[str, Any]:
        """The result as ``khfs prove --can --json`` prints it."""
        return _as_json(self, "example")


def _as_json(result: ClaimResult | Possibility, key: str) -> dict[str, Any]:
    game, smaller = getattr(result, key), result.smaller_deck
    return {
        **{name: value for name, value in vars(result).items() if name != "scripts"},
        "players": list(result.players),
        key: game and record_to_json(game),
        "smaller_deck": smaller and {"deck": smaller[0].deck.to_json(), **smaller[1].to_json()},
    }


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
    return _claim(_Inquiry(claim, rules, players, depth, export), Clock(seconds, progress))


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
    return _possibility(_Inquiry(formula, rules, players, depth, export), Clock(seconds, progress))


def readings_of(claim: str, rules: Rules, players: int | None) -> dict[int, Reading]:
    """The claim at each of its tables. Raises :class:`BadInput` if it can be read at none."""
    tables, readings = with_named_seats(tables_for(rules, players), rules), {}
    for seats in tables:
        try:
            readings[seats] = read_formula(claim, table_of(rules, seats))
        except BadInput:
            if seats == max(tables):
                raise
    if any(is_epistemic(reading.formula) for reading in readings.values()):
        check_deck_size(rules.deck)
    return readings


class _Inquiry(NamedTuple):
    text: str
    rules: Rules
    players: int | None
    depth: int | None
    export: bool
    may_shrink: bool = True

    @property
    def readings(self) -> dict[int, Reading]:
        return readings_of(self.text, self.rules, self.players)

    def seek(
        self, sought: Callable[[Reading], Formula], clock: Clock, patience: float
    ) -> Outcome[Record]:
        seekers = [
            Seeker(Venue(self.rules, seats), sought(reading), reading.named_cards, clock)
            for seats, reading in self.readings.items()
        ]
        depth = math.inf if self.depth is None else self.depth
        return race([seeker.standing for seeker in seekers], clock, depth, patience)

    def settle(self, value: bool, clock: Clock) -> tuple[Outcome[Record], dict[str, Any]]:
        """Seeks a game in which the formula has that value. Also gives what all results share."""
        readings = self.readings
        is_hard = any(is_epistemic(reading.formula) for reading in readings.values())
        outcome = self.seek(
            lambda reading: reading.formula if value else negation(reading.formula),
            clock.share(_SHARE_FOR_THE_FULL_DECK if self.may_shrink else 1),
            _PATIENCE if is_hard else math.inf,
        )
        shared: dict[str, Any] = {"players": tuple(sorted(readings)), "depth": outcome.cleared}
        if (best := outcome.best) and best.found:
            if (
                holds(best.found, readings[best.seats].formula, seconds=_SECONDS_TO_CONFIRM)
                != value
            ):
                raise AssertionError(f"query does not confirm the game found for {self.text!r}")
            note = "" if outcome.is_shortest else f"{outcome.ruled_out}; a shorter game may exist"
            shared |= {"depth": int(best.length), "shortest": outcome.is_shortest, "note": note}
        elif not outcome.is_impossible:
            shared["note"] = f"{outcome.ruled_out}; {self._advice(outcome, clock)}"
        else:
            shared["depth"] = max(0, outcome.cleared)
            if not all(table.proof for table in outcome.tables):
                shared["note"] = (
                    f"only games of up to {outcome.cleared} actions matter; all were searched"
                )
            elif self.export:
                shared["scripts"] = {
                    f"{table.seats}-seats/{obligation.name}.smt2": _script(obligation)
                    for table in outcome.tables
                    for obligation in (table.proof() if table.proof else ())
                }
        return outcome, shared

    def on_a_smaller_deck(self, outcome: Outcome[Record], clock: Clock) -> "_Inquiry | None":
        if not (self.may_shrink and clock.left and outcome.cleared != self.depth):
            return None
        seats = next(table.seats for table in outcome.tables if not table.is_impossible)
        named = self.readings[seats].named_cards | Venue(self.rules, seats).named_cards
        rules = smaller_deck(self.rules, seats, named)
        if rules is None:
            return None
        try:
            readings_of(self.text, rules, seats)
        except BadInput:  # a card's long name may be known only in the full deck
            return None
        return self._replace(rules=rules, players=seats, export=False, may_shrink=False)

    def _advice(self, outcome: Outcome[Record], clock: Clock) -> str:
        if outcome.cleared == self.depth:
            return "try a greater --depth, or none"
        reasons = [*outcome.gave_up, f"the time budget of {clock.seconds:g} s ran out"]
        return f"{reasons[0]}; try a longer --timeout, one table (--players) or a narrower formula"


def _script(obligation: Obligation) -> str:
    """Told that there are no quantifiers, cvc5 is far quicker."""
    return obligation.smtlib.replace("(set-logic ALL)", "(set-logic QF_UFLIA)", 1)


def _claim(inquiry: _Inquiry, clock: Clock) -> ClaimResult:
    outcome, shared = inquiry.settle(False, clock)
    if outcome.best:
        return ClaimResult(inquiry.text, "refuted", counterexample=outcome.best.found, **shared)
    if outcome.is_impossible:
        return _with_its_premise(ClaimResult(inquiry.text, "proved", **shared), inquiry, clock)
    smaller = inquiry.on_a_smaller_deck(outcome, clock)
    tried = smaller and (smaller.rules, _claim(smaller, clock))
    return ClaimResult(inquiry.text, "unknown", smaller_deck=tried, **shared)


def _possibility(inquiry: _Inquiry, clock: Clock) -> Possibility:
    outcome, shared = inquiry.settle(True, clock)
    if outcome.best:
        return Possibility(inquiry.text, "possible", example=outcome.best.found, **shared)
    if outcome.is_impossible:
        return Possibility(inquiry.text, "impossible", **shared)
    smaller = inquiry.on_a_smaller_deck(outcome, clock)
    tried = smaller and (smaller.rules, _possibility(smaller, clock))
    return Possibility(inquiry.text, "unknown", smaller_deck=tried, **shared)


def _with_its_premise(proved: ClaimResult, inquiry: _Inquiry, clock: Clock) -> ClaimResult:
    """Even a claim with no premise needs a game, which house rules can deny it."""
    premises = [_premise(reading.clause) for reading in inquiry.readings.values()]
    if not inquiry.rules.house and all(premise is TRUE for premise in premises):
        return proved
    clock = Clock(min(clock.left, clock.seconds / 6, DEFAULT_SECONDS), clock.progress)
    outcome = inquiry._replace(depth=None).seek(lambda reading: _premise(reading.clause), clock, 0)
    if outcome.best:
        return proved
    note = EMPTY if outcome.is_impossible else "no game was found in which its premise arises"
    if outcome.is_impossible and all(premise is TRUE for premise in premises):
        note = "says nothing: the house rules allow no deal"
    return replace(proved, vacuous=outcome.is_impossible, note=_joined((proved.note, note)))


def _premise(clause: WrittenPart) -> Formula:
    """Where the claim says something: of several implications, where any one does."""
    if clause.operator == "implication":
        return conjunction((clause.parts[0].formula, _premise(clause.parts[1])))
    if clause.operator in ("forall", "conjunction", "so_far"):
        return disjunction(map(_premise, clause.parts))
    return TRUE


def _joined(notes: Iterable[str]) -> str:
    return "; ".join(filter(None, notes))
