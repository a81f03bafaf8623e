"""Find the shortest game on which two rule sets differ, or prove that there is none."""

import argparse

from khfs_ref import load_rules, record_to_text
from khfs_ref.errors import printable
from khfs_verify.claims.comparing import compare
from khfs_verify.cli.arguments import RULES_HELP, add_json, add_players
from khfs_verify.cli.terminal import FAILS, HOLDS, print_json, progress, seats_in_words


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("one", metavar="R1", help=RULES_HELP)
    parser.add_argument("other", metavar="R2", help="the rules to compare them with")
    add_players(parser, None)
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    names = arguments.one, arguments.other
    with progress() as show:
        show("comparing")
        found = compare(load_rules(names[0]), load_rules(names[1]), arguments.players)
    if arguments.json:
        print_json(found.to_json())
    elif found.game is None:
        print(f"The same: proved for games of any length, for {seats_in_words(found.players)}.")
    else:
        print("# They differ, and no shorter game shows it.")
        print(record_to_text(found.game))
        for name, outcome in zip(names, found.outcomes, strict=True):
            print(printable(f"# Under {name}, {outcome}."))
    return HOLDS if found.same else FAILS
