"""The seeded games of one line-up of bots under one set of rules, and what is kept of each.

A game's deal and chance depend only on the seed and the game's number, so the games can be played
in any order and in any process.
"""

import json
from collections.abc import Sequence
from random import Random
from typing import NamedTuple
from zlib import crc32

from khfs_ref import Accusation, BadInput, Record, Rules, Show, record_to_json
from khfs_ref.errors import quote
from khfs_verify.bots.loading import BotFault, BotLoader, BotSpec, name_of
from khfs_verify.bots.table import Ending, ending_of, next_asker, play_out
from khfs_verify.formulas.elaborate import read_formula, table_of
from khfs_verify.formulas.monitor import Monitor
from khfs_verify.formulas.syntax import Formula, Public, Secret, is_epistemic, subformulas
from khfs_verify.games.position import Position, dealt
from khfs_verify.runtime.solver_thread import on_solver_thread

LOG_START = r'\{"simulation": \{"side": \d, "game": \d+, "deal": '  # matches each line of a log


class Hand(NamedTuple):
    """For each kind: how many cards a seat was dealt, and whether its questions were shown one."""

    shape: tuple[int, ...]
    was_shown: tuple[bool, ...]


class GameResult(NamedTuple):
    """What the statistics need of one game."""

    questions: int
    winner: int | None
    ending: Ending | None
    shift: int  # each bot sat this many seats to the left of where it was named
    first_true: tuple[int | None, ...]  # for each watched formula, the questions until it held
    deal_checksum: int
    stuck_record: Record | None  # the game, if it ended with no legal move
    log_line: str | None
    is_forced_guess: bool = False  # it ended in a guess at a moment with no legal question
    deal_meets: tuple[bool, ...] = ()  # for each formula that splits the games
    hands: tuple[Hand, ...] = ()


class Series(NamedTuple):
    """Each deal is played ``rotations`` times, and the bots move one seat left each time.

    ``side`` is 1 for the second series of a comparison. With ``is_logged``, each game's result has
    the whole game as a line of JSON, and with ``by_hand`` its ``hands``. ``splits`` are formulas
    about the deal. They only sort the games, so unlike a house rule they tell the players nothing.
    """

    rules: Rules
    bots: tuple[BotSpec, ...]
    seed: int
    rotations: int
    watched: tuple[str, ...]
    side: int
    is_logged: bool
    splits: tuple[str, ...] = ()
    by_hand: bool = False

    def play(self, numbers: range, loader: BotLoader) -> list[GameResult]:
        """Play the games with these numbers."""
        seats = len(self.bots)
        factories = loader.load(self.bots)
        formulas = [self._read(text) for text in self.watched]
        splits = [self._read(text, is_split=True) for text in self.splits]
        results = []
        for number in numbers:
            start = dealt(self.rules, seats, Random(f"{self.seed} {number // self.rotations} deal"))
            players = [factories[index]() for index in self._seating(number)]
            try:
                positions = [start, *play_out(start, players, f"{self.seed} {number}")]
            except BotFault as fault:
                raise BotFault(fault.bot, fault.seat, fault.cause, fault.record, number) from None
            results.append(self._result(number, positions, formulas, splits))
        return results

    def _read(self, text: str, *, is_split: bool = False) -> Formula:
        try:
            formula = read_formula(text, table_of(self.rules, len(self.bots))).formula
            is_of_play = any(isinstance(part, Public | Secret) for part in subformulas(formula))
            if is_split and (is_of_play or is_epistemic(formula)):
                raise BadInput("a split is about the deal alone, by holds and hidden; try --watch")
        except BadInput as error:
            raise BadInput(f"the formula {quote(text)}: {error}") from None
        return formula

    def _seating(self, number: int) -> list[int]:
        """For each seat in this game, the index of its bot in ``bots``."""
        seats = len(self.bots)
        return [(seat - number % self.rotations) % seats for seat in range(seats)]

    def _result(
        self,
        number: int,
        positions: Sequence[Position],
        formulas: Sequence[Formula],
        splits: Sequence[Formula],
    ) -> GameResult:
        last = positions[-1]
        ending = ending_of(last)
        result = GameResult(
            questions=last.questions,
            winner=last.game.winner,
            ending=ending,
            shift=number % self.rotations,
            first_true=tuple(_first_true(formula, positions) for formula in formulas),
            deal_checksum=crc32(repr((last.game.solution, last.game.hands)).encode()),
            stuck_record=last.record() if ending == "no legal move" else None,
            log_line=None,
            is_forced_guess=_is_forced_guess(last),
            deal_meets=Monitor.start(splits, positions[0].game).truths if splits else (),
            hands=_hands(positions) if self.by_hand else (),
        )
        if self.is_logged:
            return result._replace(log_line=self._log_line(number, result, last.record()))
        return result

    def _log_line(self, number: int, result: GameResult, record: Record) -> str:
        """A record, so that every command opens it, with one key more."""
        about = {
            "side": self.side,
            "game": number,
            "deal": number // self.rotations,
            "bots": [name_of(self.bots[index]) for index in self._seating(number)],
            "questions": result.questions,
            "winner": result.winner,
            "ending": result.ending,
            "forced_guess": result.is_forced_guess,
            "first_true": dict(zip(self.watched, result.first_true, strict=True)),
        }
        return json.dumps({"simulation": about, **record_to_json(record)})


def _is_forced_guess(last: Position) -> bool:
    if last.before is None or not isinstance(last.game.latest[0], Accusation):
        return False
    return next_asker(last.before) is None


def _hands(positions: Sequence[Position]) -> tuple[Hand, ...]:
    game = positions[0].game
    shown: list[set[str | None]] = [set() for _ in game.hands]
    for position in positions[1:]:
        if isinstance(action := position.game.latest[0], Show):
            shown[position.asker].add(action.card)
    kinds = game.rules.deck.kind_sets
    return tuple(
        Hand(
            tuple(len(kind.intersection(hand)) for kind in kinds),
            tuple(not kind.isdisjoint(cards) for kind in kinds),
        )
        for hand, cards in zip(game.hands, shown, strict=True)
    )


def _first_true(formula: Formula, positions: Sequence[Position]) -> int | None:
    """How many questions had been asked when the formula first held. None if it never does."""
    if is_epistemic(formula):
        return _first_known(formula, positions)
    monitor = None
    for position in positions:
        game = position.game
        monitor = monitor.after(game) if monitor else Monitor.start([formula], game)
        if monitor.truths[0]:
            return position.questions
    return None


@on_solver_thread
def _first_known(formula: Formula, positions: Sequence[Position]) -> int | None:
    """The same for a formula about knowledge, which takes a query."""
    from khfs_verify.epistemic.query import truths  # slow to import

    values = truths(positions[-1].record(), formula)
    for position, holds in zip(positions, values, strict=True):
        if holds:
            return position.questions
    return None
