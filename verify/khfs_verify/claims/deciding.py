"""Whether a formula holds at every moment of every game.

For each length in turn: try to prove that no game fails at that length or later, by induction over
that many actions; and if that does not go through, search the games of just that length.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from time import monotonic
from typing import Any

import z3

from khfs_ref import BadInput, Record, Rules, record_to_json, replay
from khfs_ref.core.dealing import usual_hand_sizes
from khfs_ref.core.rules import STANDARD
from khfs_verify.bridge import found_record, model_for
from khfs_verify.claims.encoding import Deals, Moment, failure
from khfs_verify.claims.histories import Histories
from khfs_verify.errors import Undecided
from khfs_verify.formulas.reading import Reading, read_formula
from khfs_verify.formulas.syntax import And, Formula, is_epistemic
from khfs_verify.knowledge.counting.odds import check_deck_size
from khfs_verify.model.logic import ite, le, not_, plus
from khfs_verify.model.runs import Run, unknown_state
from khfs_verify.proofs.attempts import ProofStatus
from khfs_verify.proofs.prover import Prover
from khfs_verify.proofs.scopes import Scope, tables_for
from khfs_verify.solving import Solver
from khfs_verify.theorems.cards import cards_never_move
from khfs_verify.theorems.knowledge import a_look_at_the_centre_is_never_forgotten
from khfs_verify.theorems.secrecy import the_same_view_means_the_same_status

DEFAULT_SECONDS = 30.0
DEFAULT_DEPTH = 60
_SHARE_FOR_INDUCTION = 0.3  # of the time; the rest is kept for the search


@dataclass(frozen=True)
class ClaimResult:
    """``status`` is ``"proved"``, ``"refuted"`` or ``"unknown"``, for the tables in ``players``.

    A ``counterexample`` is a full record at whose end the claim is false, and has ``depth``
    actions, the fewest possible. If unknown, no game of up to ``depth`` actions refutes the claim
    (-1: not even the deal was searched). If proved, the induction was over ``depth`` actions.
    """

    claim: str
    status: ProofStatus
    players: tuple[int, ...]
    depth: int
    counterexample: Record | None = None

    def to_json(self) -> dict[str, Any]:
        """The result as ``khfs prove --claim --json`` prints it."""
        game = self.counterexample and record_to_json(self.counterexample)
        return {**vars(self), "players": list(self.players), "counterexample": game}


def prove_claim(
    claim: str,
    rules: Rules = STANDARD,
    players: int | None = None,
    *,
    depth: int = DEFAULT_DEPTH,
    seconds: float = DEFAULT_SECONDS,
    progress: Callable[[str], None] = lambda _: None,
) -> ClaimResult:
    """Decide a claim, searching games of up to ``depth`` actions for up to ``seconds``.

    With no ``players`` it is about each table of 3 to 6 that has a deal and the seats it names.
    """
    readings = readings_of(claim, rules, players)
    deadline, for_induction = monotonic() + seconds, seconds * _SHARE_FOR_INDUCTION / len(readings)
    tables = [_Table(read, rules, n, deadline, for_induction) for n, read in readings.items()]
    scope = tuple(sorted(readings))
    for actions in count():
        progress(f"games of {actions} actions")
        tables = [table for table in tables if not table.is_proved_from(actions)]
        if not tables:
            return ClaimResult(claim, "proved", scope, actions)
        try:
            if actions > depth:
                break
            if game := next(
                filter(None, (table.counterexample(actions) for table in tables)), None
            ):
                return ClaimResult(claim, "refuted", scope, actions, game)
        except Undecided:
            break
    return ClaimResult(claim, "unknown", scope, actions - 1)


def readings_of(claim: str, rules: Rules, players: int | None) -> dict[int, Reading]:
    """The claim at each of its tables. Raises :class:`BadInput` if it can be read at none."""
    tables, readings = tables_for(rules, players), {}
    for seats in tables:
        sizes = usual_hand_sizes(rules, seats)
        try:
            table = Record(rules, seats, None, (None,) * seats, hand_sizes=sizes)
            readings[seats] = read_formula(claim, table)
        except BadInput:
            if seats == max(tables):
                raise
    if any(is_epistemic(reading.formula) for reading in readings.values()):
        check_deck_size(rules.deck)
    return readings


class _Path:
    """A run with a count of its questions, and a solver that knows of it."""

    def __init__(self, run: Run, asked: Any, solver: Solver) -> None:
        self.run, self.solver, self.now = run, solver, Moment(run.states[0], asked)

    def extend(self) -> None:
        self.solver.add(self.run.extend())
        asks = ite(self.run.steps[-1].action.asks, 1, 0)
        self.now = Moment(self.run.states[-1], plus(self.now.asked, asks))


class _Table:
    def __init__(
        self, reading: Reading, rules: Rules, seats: int, deadline: float, for_induction: float
    ) -> None:
        self._reading, self._rules, self._seats = reading, rules, seats
        self._deadline, self._for_induction = deadline, for_induction
        model, self._is_exact = model_for(rules, seats), not is_epistemic(reading.formula)
        self._deals, induction = Deals(model), Prover(model)
        deal, is_legal = self._deals.deal(0), self._deals.is_legal(0)
        self._games = [_Path(Run(model, deal), 0, Solver(is_legal))]
        if self._is_exact:  # a long game is found far sooner if one deal will do
            self._games.insert(0, _Path(Run(model, Scope(rules, seats).sample_deal()), 0, Solver()))
        state, more = unknown_state(model.table, "any", deal), z3.Int("questions")
        known = Solver(is_legal, induction.reachable(state), le(1, more))
        self._anywhere = _Path(Run(model, deal, "later", state), ite(state.begun, more, 0), known)
        # Each part of a conjunction can use the same few worlds; without any, they help each other.
        self._open = [reading.formula] if self._is_exact else list(_conjuncts(reading.formula))
        ties = () if self._is_exact else _TIES
        if not all(map(induction.proves, (cards_never_move, *ties))):
            raise Undecided("a theorem that claims rest on is not proved for these rules")

    def is_proved_from(self, actions: int) -> bool:
        """Called for 0, 1, 2, ... actions, each time after all shorter games were found sound."""
        path, began = self._anywhere, monotonic()
        if self._for_induction <= 0:
            return False
        if actions:
            if self._is_exact:
                path.solver.add(not_(failure(self._deals, self._reading.formula, path.now)))
            path.extend()
        deadline = min(self._deadline, began + self._for_induction)
        with suppress(Undecided):
            for part in list(self._open):
                if self._failing(path, part, deadline) is None:
                    self._open.remove(part)
        self._for_induction -= monotonic() - began
        return not self._open

    def counterexample(self, actions: int) -> Record | None:
        for path in self._games:
            if actions:
                path.extend()
            examples = (self._failing(path, part, self._deadline) for part in self._open)
            if value := next(filter(None, examples), None):
                game = found_record(self._rules.deck, path.run, path.run.steps, value)
                if self._is_exact:
                    return game
                return self._histories.counterexample(actions, replay(game))
        return None

    def _failing(self, path: _Path, part: Formula, deadline: float) -> Any:
        if monotonic() > deadline:
            raise Undecided("out of time")
        path.solver.z3.push()
        try:
            path.solver.add(failure(self._deals, part, path.now))
            path.solver.allow(deadline - monotonic())
            return path.solver.example()
        finally:
            path.solver.z3.pop()

    @cached_property
    def _histories(self) -> Histories:
        return Histories(self._reading, self._rules, self._seats, self._deadline - monotonic())


_TIES = the_same_view_means_the_same_status, a_look_at_the_centre_is_never_forgotten


def _conjuncts(formula: Formula) -> Iterator[Formula]:
    if isinstance(formula, And):
        for part in formula.parts:
            yield from _conjuncts(part)
    else:
        yield formula
