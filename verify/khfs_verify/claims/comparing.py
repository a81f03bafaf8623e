"""The shortest game on which two rule sets differ, or a proof that there is none."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import z3

from khfs_ref import Record, Refused, Rules, deal, record_to_json, replay
from khfs_ref.core.dealing import checked_deal
from khfs_ref.records.notation.writer import event_to_text
from khfs_verify.bridge import found_record, model_for
from khfs_verify.claims.encoding import Deals
from khfs_verify.errors import Undecided
from khfs_verify.model.logic import Bool, and_, iff, implies, not_
from khfs_verify.model.runs import Run, Step, is_action
from khfs_verify.model.sight import Model
from khfs_verify.proofs.prover import Prover
from khfs_verify.proofs.scopes import tables_for
from khfs_verify.solving import Solver

MAX_ACTIONS = 20


@dataclass(frozen=True)
class Comparison:
    """Whether two rule sets are the ``same`` at the tables in ``players``.

    If not, ``game`` is a shortest one that shows it, under rules that allow it, and ``outcomes``
    says what each rule set makes of its deal or of its last action.
    """

    same: bool
    players: tuple[int, ...]
    game: Record | None = None
    outcomes: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """The result as ``khfs compare --json`` prints it."""
        return {**vars(self), "game": self.game and record_to_json(self.game)}


def compare(one: Rules, other: Rules, players: int | None = None) -> Comparison:
    """Two rule sets differ where only one allows a deal or an action, where somebody sees
    something else, or where the game ends otherwise.

    With no ``players``, the tables are those of 3 to 6 that have a deal under either.
    """
    tables = list(dict.fromkeys(_tables(one, other, players)))
    scope = tuple(sorted(tables))
    for seats in tables:
        for rules, rival in ((one, other), (other, one)):
            if game := _deal_of_one_only(rules, rival, seats):
                return Comparison(False, scope, game, _outcomes(game, one, other))
    # From here on the decks have the same kinds of the same cards, perhaps in another order.
    other = replace(other, deck=one.deck)
    searches = [_Search(one, other, seats) for seats in tables]
    searches = [search for search in searches if not search.is_proved_same()]
    for _ in range(MAX_ACTIONS if searches else 0):
        if game := next(filter(None, (search.one_action_longer() for search in searches)), None):
            return Comparison(False, scope, game, _outcomes(game, one, other))
    if searches:
        raise Undecided(f"no proof, and no difference within {MAX_ACTIONS} actions")
    return Comparison(True, scope)


def _tables(one: Rules, other: Rules, players: int | None) -> list[int]:
    tables = []
    for rules in (one, other):
        with suppress(Refused):
            tables += tables_for(rules, players)
    return tables or tables_for(one, players)


def _deal_of_one_only(rules: Rules, rival: Rules, seats: int) -> Record | None:
    try:
        game = deal(seats, rules, seed=1)
    except Refused:
        return None
    # Decks may differ in one card's kind only, which shows once that card is in the centre.
    for solution in (game.solution, *rules.deck.combinations):
        pack = iter(card for card in rules.deck.cards if card not in solution)
        hands = tuple(tuple(next(pack) for _ in hand) for hand in game.hands)
        try:
            checked_deal(rival, solution, hands)
        except Refused:
            return Record(rules, seats, solution, hands)
        if set(rules.deck.kind_sets) == set(rival.deck.kind_sets):
            break
    return None


class _Search:
    def __init__(self, one: Rules, other: Rules, seats: int) -> None:
        self._rules = one, other
        self._model, self._rival = model_for(one, seats), model_for(other, seats)
        deals = Deals(self._model)
        self._run, self._solver = Run(self._model, deals.deal(0)), Solver(deals.is_legal(0))

    def is_proved_same(self) -> bool:
        induction = Prover(self._model)
        step = induction.scene.step
        named = [*step.before.question, *step.action.cards, step.action.card]
        differs = _differs(step, self._rival)
        return not Solver(induction.reachable(step.before, named), differs).is_possible()

    def one_action_longer(self) -> Record | None:
        run, step = self._run, self._run.next_step()
        if not (value := self._solver.example(_differs(step, self._rival))):
            self._solver.add(run.extend(step))
            return None
        game = found_record(self._rules[0].deck, run, [*run.steps, step], value)
        return game if value(step.legal) else replace(game, rules=self._rules[1])


def _differs(step: Step, rival: Model) -> Bool:
    model, there, viewer = step.model, Step(rival, step.before, step.action), z3.Int("viewer")
    alike = and_(
        model.same_observation(step.seen_by(viewer), there.seen_by(viewer)),
        model.same_status(step.after, there.after),
    )
    agrees = and_(iff(step.legal, there.legal), implies(step.legal, alike))
    return and_(is_action(step.action), model.is_viewer(viewer), not_(agrees))


def _outcomes(game: Record, one: Rules, other: Rules) -> tuple[str, ...]:
    """Told by the engine, which so confirms what the model found."""
    told = [list(_told(replace(game, rules=rules))) for rules in (one, other)]
    return next(pair for pair in zip(*told, strict=False) if pair[0] != pair[1])


def _told(record: Record) -> Iterator[str]:
    subject = "the last action" if record.events else "the deal"
    try:
        game = replay(record)
    except Refused as refusal:
        yield f"{subject} is refused: {str(refusal).partition(': ')[2]}"
        return
    yield f"{subject} is legal"
    ending = "nobody" if game.winner is None else f"seat {game.winner}"
    yield f"the game is over, and {ending} has won" if game.phase == "over" else "play goes on"
    for event in game.view(None).events[-1:]:
        yield f'everyone sees "{event_to_text(event, game.record_for(None))}"'
