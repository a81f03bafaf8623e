"""Find the shortest game on which two rule sets differ, or prove that there is none."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace

from khfs_ref import Record, load_rules, record_to_text
from khfs_ref.errors import printable, quote
from khfs_verify.claims.compare import Comparison, compare
from khfs_verify.claims.findings import second_opinion
from khfs_verify.claims.problem import DEFAULT_MEGABYTES, DEFAULT_SECONDS
from khfs_verify.cli.arguments import (
    RULES_HELP,
    add_house,
    add_json,
    add_memory,
    add_players,
    add_timeout,
    check_rules,
    with_house_and_define,
)
from khfs_verify.cli.rechecking import (
    NO_CVC5_FOR_A_GAME,
    add_rechecking,
    checks_line,
    folder_for_obligations,
    wants_obligations,
)
from khfs_verify.cli.terminal import FAILS, HOLDS, print_json, print_lines, progress, seats_in_words
from khfs_verify.runtime.errors import Undecided


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("one", metavar="R1", help=RULES_HELP)
    add("other", metavar="R2", help="the rules to compare them with; --house adds to these")
    add("--all", action="store_true", help="give a shortest game for each rule on which they part")
    add_house(parser)
    add_players(parser)
    add_timeout(parser, DEFAULT_SECONDS)
    add_memory(parser, DEFAULT_MEGABYTES, DEFAULT_MEGABYTES)
    add_json(parser)
    add_rechecking(parser)


def run(arguments: argparse.Namespace) -> int:
    one = load_rules(arguments.one)
    check_rules(one, arguments.one, arguments.players)
    other = with_house_and_define(load_rules(arguments.other), arguments, arguments.other)
    folder = folder_for_obligations(arguments)
    with progress() as show:
        found = compare(
            one,
            other,
            arguments.players,
            seconds=arguments.timeout,
            progress=show,
            every_rule=arguments.all,
            export=wants_obligations(arguments),
            megabytes=arguments.memory,
        )
        if arguments.cvc5 and found.same:
            show("cvc5")
            found = _with_cvc5_verdict(found, arguments.timeout)
    if arguments.json:
        print_json(found.to_json())
    else:
        print_lines(_lines(found, arguments))
    if folder:
        folder.write(found.scripts)
    return HOLDS if found.same else FAILS


def _with_cvc5_verdict(same: Comparison, seconds: float) -> Comparison:
    opinion = second_opinion(same.scripts, seconds)
    if opinion.objects:
        raise Undecided(opinion.note)
    return replace(same, **opinion.added_to(same.checked, same.note))


def _lines(found: Comparison, arguments: argparse.Namespace) -> Iterator[str]:
    note = f" ({found.note})" if found.note else ""
    names = arguments.one, arguments.other + (" with the house rules" if arguments.house else "")
    if found.game is None:
        tables = seats_in_words(found.players)
        yield f"The same: proved for games of any length, for {tables}{note}."
    elif found.differences is None:
        yield "# They differ, and no shorter game shows it."
        yield from _game_lines(found.game, found.outcomes, names)
    else:
        number = len(found.differences)
        yield f"# They part on {number} {'rule' if number == 1 else 'rules'}{note}."
        for each in found.differences:
            house = "" if each.house is None else f", the house rule {quote(each.house)}"
            yield f"\n# {each.rule}{house}: no shorter game shows it."
            yield from _game_lines(each.game, each.outcomes, names)
    yield checks_line(found.checked)
    if arguments.cvc5 and not found.same:
        yield NO_CVC5_FOR_A_GAME


def _game_lines(game: Record, outcomes: Sequence[str], names: Sequence[str]) -> Iterator[str]:
    yield record_to_text(game)
    for name, outcome in zip(names, outcomes, strict=True):
        yield printable(f"# Under {name}, {outcome}.")
