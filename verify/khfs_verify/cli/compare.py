"""Find the shortest game on which two rule sets differ, or prove that there is none."""

import argparse

from khfs_ref import load_rules, record_to_text
from khfs_ref.errors import printable
from khfs_ref.records.files import with_house_rules
from khfs_verify.claims.check import DEFAULT_SECONDS
from khfs_verify.claims.compare import compare
from khfs_verify.cli.arguments import RULES_HELP, add_house, add_json, add_players, add_timeout
from khfs_verify.cli.terminal import FAILS, HOLDS, print_json, progress, seats_in_words


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("one", metavar="R1", help=RULES_HELP)
    parser.add_argument(
        "other", metavar="R2", help="the rules to compare them with; --house adds to these"
    )
    add_house(parser)
    add_players(parser, None)
    add_timeout(parser, DEFAULT_SECONDS)
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    one = load_rules(arguments.one)
    other = with_house_rules(load_rules(arguments.other), arguments.house)
    with progress() as show:
        found = compare(one, other, arguments.players, seconds=arguments.timeout, progress=show)
    if arguments.json:
        print_json(found.to_json())
    elif found.game is None:
        print(f"The same: proved for games of any length, for {seats_in_words(found.players)}.")
    else:
        print("# They differ, and no shorter game shows it.")
        print(record_to_text(found.game))
        names = [arguments.one, arguments.other]
        if arguments.house:
            names[1] += " with the house rules"
        for name, outcome in zip(names, found.outcomes, strict=True):
            print(printable(f"# Under {name}, {outcome}."))
    return HOLDS if found.same else FAILS
