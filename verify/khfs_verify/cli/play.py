"""Play against bots. The game is saved after every move, and the same command resumes it."""

import argparse
import secrets
import shlex
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from khfs_ref import BadInput, Record, deal, load_rules
from khfs_ref.errors import printable
from khfs_verify.bots.players import Player
from khfs_verify.bots.table import bot_kinds, next_action, next_asker, seat_bots
from khfs_verify.cli.arguments import add_bots, add_rules, whole_number
from khfs_verify.cli.narration import narrate
from khfs_verify.cli.notepad_report import spaced
from khfs_verify.cli.person import Person
from khfs_verify.cli.saved_game import PERSON, SavedGame, usual_paths
from khfs_verify.cli.terminal import HOLDS, INTERRUPTED, print_lines, wrapped


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("record", nargs="?", metavar="FILE", help="where the game is kept (default khfs-game.txt)")
    add("--players", type=whole_number(2, 10), metavar="N", help="the number of seats (default 4)")
    add("--seat", type=whole_number(0, 9), metavar="N", help="your seat (default 0)")
    add_rules(parser, default=None)
    add_bots(parser)
    add("--seed", type=whole_number(0), metavar="N", help="the same seed, the same deal")


def run(arguments: argparse.Namespace) -> int:
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (gives input() line editing)
    sitting = _Sitting(_game_to_play(arguments), arguments.seed)
    try:
        sitting.play()
    except (EOFError, KeyboardInterrupt) as stop:
        print(f"\nThe game is saved. To go on: khfs play {sitting.file}")
        return INTERRUPTED if isinstance(stop, KeyboardInterrupt) else HOLDS
    return HOLDS


def _game_to_play(arguments: argparse.Namespace) -> SavedGame:
    """No file is ever replaced by another game."""
    if arguments.record is not None:
        return _game_in(Path(arguments.record), arguments)
    paths = usual_paths()
    while (path := next(paths)).exists():
        with suppress(BadInput):
            return _game_in(path, arguments)
    return _game_in(path, arguments)


def _game_in(path: Path, arguments: argparse.Namespace) -> SavedGame:
    saved = SavedGame.load(path) if path.exists() else None
    if saved and saved.game.phase == "over":
        raise BadInput(f"{path}: that game is over; choose another name for a new one")
    players = arguments.players or (saved.game.players if saved else 4)
    rules = (
        saved.game.rules
        if saved and not arguments.rules
        else load_rules(arguments.rules or "standard")
    )
    seat = arguments.seat
    if seat is None:
        seat = saved.kinds.index(PERSON) if saved else 0
    if seat >= players:
        raise BadInput(f"there is no seat {seat}; the seats are 0 to {players - 1}")
    earlier = [kind for kind in saved.kinds if kind != PERSON] if saved else []
    kinds = bot_kinds(arguments.bots or earlier or ["deducing"], players - 1)
    kinds.insert(seat, PERSON)
    fresh = SavedGame(path, deal(players, rules, seed=arguments.seed), tuple(kinds))
    if saved and (
        (saved.kinds, saved.game.rules) != (fresh.kinds, rules)
        or (arguments.seed is not None and saved.game.hands != fresh.game.hands)
    ):
        raise BadInput(
            f"{path} holds another game; resume it with no options, or choose a new name"
        )
    return saved or fresh


class _Sitting:
    def __init__(self, saved: SavedGame, seed: int | None) -> None:
        self._saved, self._seat = saved, saved.kinds.index(PERSON)
        self.file = printable(shlex.quote(str(saved.path)))
        kinds = ["random" if kind == PERSON else kind for kind in saved.kinds]
        bots = seat_bots(kinds, saved.game.rules, secrets.token_hex() if seed is None else seed)
        self._person = Person(self._seat, self._seen)
        self._players: list[Player] = [*bots[: self._seat], self._person, *bots[self._seat + 1 :]]

    def _seen(self) -> tuple[Record, bool, bool]:
        game = self._saved.game
        is_next = game.phase == "ask" and next_asker(game) == self._seat
        record = replace(game.record_for(self._seat), names=self._saved.names)
        return record, is_next, self._seat in game.accusers

    def play(self) -> None:
        self._saved.save()
        game, told = self._saved.game, 0
        print(f"{'Resuming the' if game.events else 'A new'} game, kept in {self.file}.")
        print(wrapped(f"Going left: {', '.join(self._saved.names)}. You are the guest."))
        print(f"Your hand: {spaced(game.hands[self._seat])}\n{self._person.help()}")
        while True:
            if lines := narrate(self._seen()[0], told):
                print_lines(lines)
            told = len(game.events)
            if game.phase == "over":
                break
            game = game.apply(next_action(game, self._players))
            self._saved = replace(self._saved, game=game)
            self._saved.save()
        winner = "Nobody" if game.winner is None else self._saved.names[game.winner]
        winner = "You" if game.winner == self._seat else winner
        print(f"\n{winner} won. The solution was {spaced(game.solution)}.")
        print(f"To see who knew what, and when: khfs deduce {self.file} --review")
