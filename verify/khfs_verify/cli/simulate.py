"""Play many seeded games between bots, and report their length and the wins of each seat."""

import argparse

from khfs_ref import load_rules
from khfs_verify.bots.simulation import Estimate, simulate
from khfs_verify.cli.arguments import (
    add_bots,
    add_jobs,
    add_json,
    add_players,
    add_rules,
    whole_number,
)
from khfs_verify.cli.terminal import HOLDS, columns, print_json, print_lines, progress


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--games", type=whole_number(2, 10**6), default=1000, metavar="N", help="default 1,000")
    add_players(parser, 4)
    add_rules(parser)
    add_bots(parser)
    add(
        "--seed", type=whole_number(0), default=1, metavar="N", help="the same seed, the same games"
    )
    add_jobs(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    with progress() as show:
        found = simulate(
            arguments.games,
            arguments.players,
            load_rules(arguments.rules),
            bots=arguments.bots or ["deducing"],
            seed=arguments.seed,
            jobs=arguments.jobs,
            progress=show,
        )
    if arguments.json:
        print_json(found.to_json())
        return HOLDS
    rows = [
        [f"{found.games:,} games", "", "95% interval"],
        _row("questions", found.questions, ".1f"),
    ]
    for seat, (bot, wins) in enumerate(zip(found.bots, found.wins, strict=True)):
        rows.append(_row(f"seat {seat} ({bot}) wins", wins, ".1%"))
    print_lines(columns([*rows, _row("nobody wins", found.no_winner, ".1%")]))
    return HOLDS


def _row(what: str, estimate: Estimate, form: str) -> list[str]:
    return [what, f"{estimate.value:{form}}", f"{estimate.low:{form}} to {estimate.high:{form}}"]
