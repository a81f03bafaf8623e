"""Play against bots. The game is saved after every move, and the same command resumes it."""

import argparse
import secrets
import shlex
import sys
from contextlib import closing, suppress
from functools import partial
from itertools import count
from pathlib import Path
from random import Random, SystemRandom

from khfs_ref import BadInput, Refused, load_record, load_rules, record_to_text
from khfs_ref.errors import printable
from khfs_ref.records.record_json import record_to_json_text
from khfs_verify.bots.guest import OWN_BOT, PERSON, kinds_of, names_for, outcome
from khfs_verify.bots.loading import (
    DEFAULT_SECONDS,
    BotFault,
    BotLoader,
    BotSpec,
    find_bots,
    name_of,
)
from khfs_verify.bots.simulation import warn_of_leaks
from khfs_verify.bots.table import default_players, ending_of, play_out
from khfs_verify.bots.turn import Bot
from khfs_verify.cli.arguments import (
    add_bots,
    add_rules,
    says_rules,
    whole_number,
    with_house_and_define,
)
from khfs_verify.cli.person import Person, how_to_play, introduce, narrate
from khfs_verify.cli.serving import add_serving, start_serving, wait_for_ctrl_c
from khfs_verify.cli.terminal import FAILS, HOLDS, INTERRUPTED, complain, print_lines
from khfs_verify.deduction.counting.model_counting import check_deck_size
from khfs_verify.games.names import spaced
from khfs_verify.games.position import Position, dealt, replayed
from khfs_verify.runtime.files import OutputFile, Outputs
from khfs_verify.runtime.signals import winding_up

_WARNING = "# Kept by khfs play. It shows every hand, so do not read on before the game is over.\n"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("record", nargs="?", metavar="FILE", help="where the game is kept (default khfs-game.txt)")
    seats = "the number of seats (default: 4, or the nearest that has a deal)"
    add("--players", type=whole_number(2, 10), metavar="N", help=seats)
    add("--seat", type=whole_number(0, 9), metavar="N", help="your seat (default 0)")
    add_rules(parser, default=None)
    add_bots(parser, DEFAULT_SECONDS)
    add("--seed", type=whole_number(0), metavar="N", help="the same seed, the same deal")
    web = parser.add_argument_group("in a browser")
    web.add_argument("--web", action="store_true", help="play on a page, as khfs table serves it")
    add_serving(web)


def run(arguments: argparse.Namespace) -> int:
    if not arguments.web:
        _prepare_terminal(arguments)
    path, position = _game_to_play(arguments)
    file = Outputs().add(path, force=True)  # it is new, or it holds this very game
    kinds = kinds_of(position.table.names)
    seat = kinds.index(PERSON)
    bots = _bots(arguments, kinds, len(kinds), path)
    again = ["khfs", "play", str(path)]
    again += [flag for flag in ("--web", "--lan") if getattr(arguments, flag[2:])]
    if OWN_BOT in kinds:
        again += ["--bots", ",".join(map(name_of, bots))]
    resume = f"The game is saved. To go on: {printable(shlex.join(again))}"
    seed = secrets.token_hex() if arguments.seed is None else arguments.seed

    with closing(BotLoader(arguments.timeout)) as loader:
        others = [new_player() for new_player in loader.load(bots)]
        if "deducing" in bots:
            check_deck_size(position.table.rules.deck)
        warn_of_leaks(position.table.rules, len(kinds))
        try:
            if arguments.web:
                _play_on_a_page(position, others, seat, seed, file, arguments)
            else:
                _play(position, others, seat, seed, file)
        except (EOFError, KeyboardInterrupt) as stop:
            print(f"\n{resume}")
            return INTERRUPTED if isinstance(stop, KeyboardInterrupt) else HOLDS
        except BotFault as fault:
            complain(f"{fault}\n{resume}")
            return FAILS
    return HOLDS


def _prepare_terminal(arguments: argparse.Namespace) -> None:
    if arguments.port is not None or arguments.lan or arguments.no_browser:
        raise BadInput("--port, --lan and --no-browser go with --web")
    if sys.stdin is None:
        raise BadInput("standard input is closed, so nobody can play")
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (gives input() line editing)


def _play_on_a_page(
    start: Position,
    bots: list[Bot],
    seat: int,
    seed: object,
    file: OutputFile,
    arguments: argparse.Namespace,
) -> None:
    """The page stays up after the game, for its replay."""
    from khfs_verify.web.game import BotGame  # slow to import

    game = BotGame(start, seat, partial(_save, file=file), file.name)
    _save(start, file)
    with winding_up():
        start_serving(game, arguments, f"The game is kept in {printable(file.name)}.")
        last = game.play([*bots[:seat], game.decide, *bots[seat:]], seed)
        with suppress(KeyboardInterrupt):
            _print_ending(last, seat, file)
            wait_for_ctrl_c()


def _play(start: Position, bots: list[Bot], seat: int, seed: object, file: OutputFile) -> None:
    """Play to the end, and after each action save the game and tell what ``seat`` saw."""
    record = start.record_for(seat)
    _save(start, file)
    print(f"{'Resuming the' if record.events else 'A new'} game, kept in {_as_typed(file)}.")
    print_lines([*introduce(record), how_to_play(record), *narrate(record, 0)])
    position = start
    for position in play_out(start, [*bots[:seat], Person(start).decide, *bots[seat:]], seed):
        _save(position, file)
        told = len(record.events)
        record = position.record_for(seat)
        print_lines(narrate(record, told))
    _print_ending(position, seat, file)


def _print_ending(last: Position, seat: int, file: OutputFile) -> None:
    print(f"\n{outcome(last, seat)} The solution was {spaced(last.game.solution)}.")
    if last.game.face_down:
        print(f"Face down: {spaced(last.game.face_down)}")
    print(f"To see who knew what, and when: khfs deduce {_as_typed(file)} --review", flush=True)


def _as_typed(file: OutputFile) -> str:
    return printable(shlex.quote(file.name))


def _game_to_play(arguments: argparse.Namespace) -> tuple[Path, Position]:
    """The file that is named, or else the first usual one that is free or can be resumed."""
    if arguments.record is not None:
        path = Path(arguments.record)
        return path, _game_in(path, arguments)
    path = Path("khfs-game.txt")
    numbers = count(2)
    while path.exists():
        with suppress(BadInput):
            return path, _game_in(path, arguments)
        path = Path(f"khfs-game-{next(numbers)}.txt")
    return path, _game_in(path, arguments)


def _game_in(path: Path, arguments: argparse.Namespace) -> Position:
    """A new game if there is no file. A saved game is resumed only if no option contradicts it."""
    if not path.exists():
        return _new_game(arguments, None, path)
    saved = _load(path)
    if ending_of(saved):
        raise BadInput(f"{path}: that game is over; choose another name for a new one")
    asked_for = _new_game(arguments, saved, path)
    is_other_deal = arguments.seed is not None and saved.game.hands != asked_for.game.hands
    if saved.table != asked_for.table or is_other_deal:
        raise BadInput(
            f"{path} holds another game; resume it with no options, or choose a new name"
        )
    return saved


def _new_game(arguments: argparse.Namespace, saved: Position | None, path: Path) -> Position:
    """The game that the options ask for. What they leave open is as in ``saved``, or standard."""
    saved_kinds = kinds_of(saved.table.names) if saved else []
    source = "standard" if arguments.rules is None else arguments.rules
    rules = load_rules(source)
    players = arguments.players or len(saved_kinds) or default_players(rules)
    seat = arguments.seat
    if seat is None:
        seat = saved_kinds.index(PERSON) if saved else 0
    if seat >= players:
        raise BadInput(f"there is no seat {seat}; the seats are 0 to {players - 1}")
    bots = _bots(arguments, saved_kinds, players, path)
    kinds = [bot if isinstance(bot, str) else OWN_BOT for bot in bots]
    kinds.insert(seat, PERSON)
    names = names_for(kinds, rules, arguments.house + arguments.define)
    if saved and kinds == saved_kinds:
        names = saved.table.names or names
    if saved and not says_rules(arguments):
        rules = saved.table.rules
    else:
        rules = with_house_and_define(rules, arguments, source, names)
    random = SystemRandom() if arguments.seed is None else Random(arguments.seed)
    return dealt(rules, players, random, names)


def _bots(
    arguments: argparse.Namespace, saved_kinds: list[str], players: int, path: Path
) -> tuple[BotSpec, ...]:
    """A bot for each seat but the person's: those of ``--bots``, or else of the saved game."""
    if OWN_BOT in saved_kinds and not arguments.bots:
        raise BadInput(f"{path}: a bot of your own plays in it; name the bots with --bots")
    saved_bots = [kind for kind in saved_kinds if kind != PERSON]
    return find_bots(arguments.bots or saved_bots or ["deducing"], players - 1)


def _load(path: Path) -> Position:
    record = load_record(path)
    if not kinds_of(record.names) or not record.is_full:
        raise BadInput(f"{path}: the file is no game of khfs play; choose another name")
    try:
        return replayed(record)
    except (Refused, BadInput) as refusal:
        raise BadInput(f"{path}: {refusal}") from None


def _save(position: Position, file: OutputFile) -> None:
    if Path(file.name).suffix.casefold() == ".json":
        file.write(record_to_json_text(position.record()))
    else:
        file.write(_WARNING + record_to_text(position.record()))
