"""Play against bots. The game is saved after every move, and the same command resumes it."""

import argparse
import secrets
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from random import Random, SystemRandom

from khfs_ref import BadInput, Rules
from khfs_ref.errors import printable
from khfs_verify.bots.loading import DEFAULT_SECONDS, BotFault, bot_makers, one_for_each
from khfs_verify.bots.simulation import warn_of_leaks
from khfs_verify.bots.table import Round, ending_of
from khfs_verify.bots.turn import Bot
from khfs_verify.cli.arguments import add_bots, add_rules, rules_given, whole_number
from khfs_verify.cli.narration import introduce, narrate, why_stuck
from khfs_verify.cli.notepad_report import spaced
from khfs_verify.cli.person import decide, how_to_play
from khfs_verify.cli.saved_game import OWN_BOT, PERSON, SavedGame, names_for, usual_paths
from khfs_verify.cli.terminal import FAILS, HOLDS, INTERRUPTED, complain, print_lines
from khfs_verify.deduction.counting.model_counting import check_deck_size
from khfs_verify.games.position import Position, dealt


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("record", nargs="?", metavar="FILE", help="where the game is kept (default khfs-game.txt)")
    add("--players", type=whole_number(2, 10), metavar="N", help="the number of seats (default 4)")
    add("--seat", type=whole_number(0, 9), metavar="N", help="your seat (default 0)")
    add_rules(parser, default=None)
    add_bots(parser, DEFAULT_SECONDS)
    add("--seed", type=whole_number(0), metavar="N", help="the same seed, the same deal")


def run(arguments: argparse.Namespace) -> int:
    if sys.stdin is None:
        raise BadInput("standard input is closed, so nobody can play")
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (gives input() line editing)
    saved = _game_to_play(arguments)
    seat, bots = saved.kinds.index(PERSON), _bots(arguments, saved, saved.position.game.players)
    players: list[Bot] = [make() for make in bot_makers(bots, arguments.timeout)]
    players.insert(seat, decide)
    if "deducing" in bots:
        check_deck_size(saved.position.table.rules.deck)
    warn_of_leaks(saved.position.table)
    again = [str(saved.path), *(["--bots", ",".join(bots)] if OWN_BOT in saved.kinds else [])]
    resume = f"The game is saved. To go on: khfs play {printable(shlex.join(again))}"
    try:
        _play(saved, players, secrets.token_hex() if arguments.seed is None else arguments.seed)
    except (EOFError, KeyboardInterrupt) as stop:
        print(f"\n{resume}")
        return INTERRUPTED if isinstance(stop, KeyboardInterrupt) else HOLDS
    except BotFault as fault:
        complain(f"{fault}\n{resume}")
        return FAILS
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
    if saved and ending_of(saved.position):
        raise BadInput(f"{path}: that game is over; choose another name for a new one")
    players = arguments.players or (saved.position.game.players if saved else 4)
    rules = rules_given(arguments) or (saved.position.table.rules if saved else Rules())
    seat = arguments.seat
    if seat is None:
        seat = saved.kinds.index(PERSON) if saved else 0
    if seat >= players:
        raise BadInput(f"there is no seat {seat}; the seats are 0 to {players - 1}")
    kinds = _bots(arguments, saved, players)
    kinds.insert(seat, PERSON)
    random = SystemRandom() if arguments.seed is None else Random(arguments.seed)
    fresh = dealt(rules, players, random, names_for(kinds))
    if saved and (
        saved.position.table != fresh.table
        or (arguments.seed is not None and saved.position.game.hands != fresh.game.hands)
    ):
        raise BadInput(
            f"{path} holds another game; resume it with no options, or choose a new name"
        )
    return saved or SavedGame(path, fresh)


def _bots(arguments: argparse.Namespace, saved: SavedGame | None, players: int) -> list[str]:
    earlier = [kind for kind in saved.kinds if kind != PERSON] if saved else []
    if saved and OWN_BOT in earlier and not arguments.bots:
        raise BadInput(f"{saved.path}: a bot of your own plays in it; name the bots with --bots")
    return list(map(str, one_for_each(arguments.bots or earlier or ["deducing"], players - 1)))


def _play(saved: SavedGame, players: list[Bot], seed: object) -> None:
    position, seat = saved.position, saved.kinds.index(PERSON)
    file, record = printable(shlex.quote(str(saved.path))), position.record_for(seat)
    saved.save()
    print(f"{'Resuming the' if record.events else 'A new'} game, kept in {file}.")
    print_lines([*introduce(record), how_to_play(record), *narrate(record, 0)])
    for position in Round(saved.position, players, seed).play():
        SavedGame(saved.path, position).save()
        told, record = len(record.events), position.record_for(seat)
        print_lines(narrate(record, told))
    print(f"\n{_outcome(position, seat)} The solution was {spaced(position.game.solution)}.")
    print(f"To see who knew what, and when: khfs deduce {file} --review")


def _outcome(last: Position, seat: int) -> str:
    game, ending = last.game, ending_of(last)
    if ending == "given up":
        return f"The game is given up after {last.questions:,} questions."
    if ending == "no legal move":
        return f"{why_stuck(last)}."
    if game.winner is None:
        return "Nobody won."
    return f"{'You' if game.winner == seat else last.table.name_of(game.winner)} won."
