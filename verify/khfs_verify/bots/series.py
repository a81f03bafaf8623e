"""When formulas first come true in a game that has been played.

The seeded games of one line-up of bots under one set of rules.
"""

import json
from collections.abc import Sequence
from random import Random
from typing import NamedTuple
from zlib import crc32

from khfs_ref import BadInput, Record, Rules, record_to_json
from khfs_ref.errors import quote
from khfs_verify.bots.loading import BotFault, BotSource, bot_makers, name_of
from khfs_verify.bots.table import Ending, Round, ending_of
from khfs_verify.formulas.elaborate import read_formula, table_of
from khfs_verify.formulas.monitor import Monitor
from khfs_verify.formulas.syntax import Formula, is_epistemic
from khfs_verify.games.position import Position, dealt


def read_watched(texts: Sequence[str], table: Record) -> list[Formula]:
    formulas = []
    for text in texts:
        try:
            formulas.append(read_formula(text, table).formula)
        except BadInput as error:
            raise BadInput(f"the formula {quote(text)}: {error}") from None
    return formulas


def first_true(formula: Formula, moments: Sequence[Position]) -> int | None:
    """How many questions had been asked by then; None if it never holds."""
    if is_epistemic(formula):
        from khfs_verify.epistemic.query import truths  # slow to import

        values = truths(moments[-1].record(), formula)
        return next(
            (at.questions for at, holds in zip(moments, values, strict=True) if holds), None
        )
    monitor = None
    for at in moments:
        monitor = monitor.after(at.game) if monitor else Monitor.start([formula], at.game)
        if monitor.truths[0]:
            return at.questions
    return None


LINE_START = '{"simulation": '


class GameResult(NamedTuple):
    """One game. The bots sat ``shift`` seats to the left of where they were named.

    ``cards`` tells deals apart. The ``record`` is kept only if nobody could move.
    """

    questions: int
    winner: int | None
    ending: Ending | None
    shift: int
    first_true: tuple[int | None, ...]
    cards: int
    record: Record | None


class Series(NamedTuple):
    """Each deal is played ``rotations`` times, and the bots move one seat left each time."""

    rules: Rules
    bots: tuple[BotSource, ...]
    seed: int
    rotations: int
    watched: tuple[str, ...]
    seconds: float
    side: int = 0

    def play(self, numbers: range, with_lines: bool = False) -> tuple[list[GameResult], list[str]]:
        """The games and, if wanted, each as a line of JSON."""
        seats = len(self.bots)
        makers = bot_makers(self.bots, self.seconds)
        formulas = read_watched(self.watched, table_of(self.rules, seats))
        games, lines = [], []
        for number in numbers:
            deal, shift = divmod(number, self.rotations)
            order = [(seat - shift) % seats for seat in range(seats)]
            start = dealt(self.rules, seats, Random(f"{self.seed} {deal} deal"))
            players = [makers[index]() for index in order]
            try:
                moments = [start, *Round(start, players, f"{self.seed} {number}").play()]
            except BotFault as fault:
                raise BotFault(fault.bot, fault.seat, fault.cause, fault.record, number) from None
            firsts = tuple(first_true(formula, moments) for formula in formulas)
            games.append(_result(moments[-1], shift, firsts))
            if with_lines:
                lines.append(self._line(number, order, games[-1], moments[-1].record()))
        return games, lines

    def _line(self, number: int, order: list[int], game: GameResult, record: Record) -> str:
        """A record, so that every command opens it, with one key more."""
        about = {
            "side": self.side,
            "game": number,
            "deal": number // self.rotations,
            "bots": [name_of(self.bots[index]) for index in order],
            "questions": game.questions,
            "winner": game.winner,
            "ending": game.ending,
            "first_true": dict(zip(self.watched, game.first_true, strict=True)),
        }
        return json.dumps({"simulation": about, **record_to_json(record)})


def _result(last: Position, shift: int, firsts: tuple[int | None, ...]) -> GameResult:
    game, ending = last.game, ending_of(last)
    cards = crc32(repr((game.solution, game.hands)).encode())
    record = last.record() if ending == "no legal move" else None
    return GameResult(last.questions, game.winner, ending, shift, firsts, cards, record)
