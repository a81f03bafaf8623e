"""Play many seeded games between bots. Report their length, who wins and when formulas come true,
for one set-up or for two side by side on the same deals."""

import argparse
import re
from collections.abc import Callable
from functools import partial
from tempfile import TemporaryFile

from khfs_ref import load_rules, record_to_text
from khfs_ref.records.files import with_house_rules
from khfs_verify.bots.loading import DEFAULT_SECONDS, BotFault
from khfs_verify.bots.report import PAGE_START, hand_tables, legend, rows, sides_of, simulation_page
from khfs_verify.bots.series import LOG_START
from khfs_verify.bots.simulation import simulate
from khfs_verify.bots.statistics import Simulation
from khfs_verify.bots.table import default_players, why_stuck
from khfs_verify.cli.arguments import (
    add_bots,
    add_jobs,
    add_json,
    add_rules,
    bot_list,
    whole_number,
    with_house_and_define,
)
from khfs_verify.cli.terminal import (
    FAILS,
    HOLDS,
    columns,
    complain,
    print_json,
    print_lines,
    progress,
)
from khfs_verify.games.position import replayed
from khfs_verify.runtime.files import OutputFile, Outputs, starts_with


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--games", type=whole_number(2, 10**6), default=1000, metavar="N", help="default 1,000")
    seats = "the number of seats (default: 4, or the nearest that has a deal)"
    add("--players", type=whole_number(2, 10), metavar="N", help=seats)
    add_rules(parser)
    add_bots(parser, DEFAULT_SECONDS)
    add("--fixed-seats", action="store_true", help="do not rotate unlike bots over each deal")
    add(
        "--watch",
        action="append",
        default=[],
        metavar="FORMULA",
        help="report how often and how early it comes true; may be repeated",
    )
    add(
        "--split",
        action="append",
        default=[],
        metavar="FORMULA",
        help="also give the figures of the deals on which it holds, and of the others; the "
        "players are not told; may be repeated",
    )
    add("--by-hand", action="store_true", help="give the wins by the cards of each kind in a hand")
    add("--versus-rules", metavar="R", help="play the same deals again under these rules")
    add(
        "--versus-house",
        action="append",
        default=[],
        metavar="NAME=FORMULA",
        help="play the same deals again with this house rule added",
    )
    add("--versus-bots", type=bot_list, metavar="BOTS", help="play the same deals with these bots")
    add("--log", metavar="FILE", help="write each game as a line of JSON, which is a full record")
    add("--plot", metavar="FILE", help="write the results as a web page")
    add(
        "--seed", type=whole_number(0), default=1, metavar="N", help="the same seed, the same games"
    )
    add_jobs(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    outputs = Outputs()
    log = plot = None
    if arguments.log is not None:
        log = outputs.add(arguments.log, starts_with(LOG_START))
    if arguments.plot is not None:
        plot = outputs.add(arguments.plot, starts_with(re.escape(PAGE_START)))
    try:
        found = _simulate_and_log(arguments, log) if log else _simulate(arguments)
    except BotFault as fault:
        return _report_fault(fault, arguments)
    if plot:
        plot.write(simulation_page(found))
    if arguments.json:
        print_json(found.to_json())
        return HOLDS
    print_lines([*legend(found), *columns(list(rows(found)))])
    for label, table in hand_tables(found).items():
        print_lines(["", f"{label}:", *columns(table)])
    for name, side in sides_of(found).items():
        if side.stuck_game:
            which = f" of the {name} side" if found.versus else ""
            print(f"\n# The shortest game{which} with no legal move left.")
            print(f"# {why_stuck(replayed(side.stuck_game))}.")
            print(record_to_text(side.stuck_game), end="")
    return HOLDS


def _simulate_and_log(arguments: argparse.Namespace, log: OutputFile) -> Simulation:
    """The lines wait in a temporary file, so that only a whole log replaces an earlier one."""
    with TemporaryFile("w+", encoding="utf-8") as lines:
        found = _simulate(arguments, on_game=partial(print, file=lines))
        lines.seek(0)
        log.write(lines)
    return found


def _simulate(
    arguments: argparse.Namespace, on_game: Callable[[str], object] | None = None
) -> Simulation:
    rules = load_rules(arguments.rules)
    other = None if arguments.versus_rules is None else load_rules(arguments.versus_rules)
    # Formulas are checked at the table that is played, so its size is settled first.
    arguments.players = arguments.players or default_players(rules, other or rules)
    rules = with_house_and_define(rules, arguments, arguments.rules)
    if other:
        other = with_house_and_define(other, arguments, arguments.versus_rules)
    if arguments.versus_house:
        other = with_house_rules(other or rules, arguments.versus_house)
    with progress() as show:
        return simulate(
            arguments.games,
            arguments.players,
            rules,
            bots=arguments.bots or ["deducing"],
            seed=arguments.seed,
            jobs=arguments.jobs,
            progress=show,
            watch=arguments.watch,
            versus_rules=other,
            versus_bots=arguments.versus_bots,
            rotate=not arguments.fixed_seats,
            seconds=arguments.timeout,
            on_game=on_game,
            split=arguments.split,
            by_hand=arguments.by_hand,
        )


def _report_fault(fault: BotFault, arguments: argparse.Namespace) -> int:
    if arguments.json:
        print_json({"fault": fault.to_json()})
    else:
        print(f"# The game up to the decision of seat {fault.seat}.")
        print(record_to_text(fault.record), end="", flush=True)
    complain(str(fault))
    return FAILS
