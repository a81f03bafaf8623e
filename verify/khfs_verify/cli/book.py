"""Make a site for a variant: how to play it, its rule book, what is different, whether it is
playable and fair, and the verdicts on your claims. It opens with no network."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from khfs_ref import BadInput
from khfs_ref.errors import printable, quote
from khfs_ref.records.files import load_rules_file, place_of_formula
from khfs_ref.records.record import RulesFile
from khfs_verify.book.build import Order, make_book
from khfs_verify.book.fairness import Outlier, Side
from khfs_verify.book.folder import BookFolder
from khfs_verify.book.playability import PROBLEMS, Playability
from khfs_verify.book.survey import Survey
from khfs_verify.book.variant import Variant, default_base, name_of_base, readable_tables
from khfs_verify.book.verdicts import Limits
from khfs_verify.claims.claim_file import check_formulas, read_claims
from khfs_verify.claims.problem import DEFAULT_MEGABYTES, DEFAULT_SECONDS
from khfs_verify.cli.arguments import (
    RULES_HELP,
    add_jobs,
    add_json,
    add_memory,
    add_players,
    add_timeout,
    check_rules,
    whole_number,
)
from khfs_verify.cli.terminal import (
    complain,
    exit_status,
    print_json,
    print_lines,
    progress,
    seats_in_words,
)
from khfs_verify.games.house_rules import BadHouseRule

_AS_STATUS = {True: "proved", False: "refuted", None: "unknown"}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("rules", metavar="RULES", help=RULES_HELP)
    add("-o", "--output", required=True, metavar="FOLDER", help="a new folder, or an earlier book")
    add(
        "--base",
        metavar="R",
        help="the rules to compare it with (default: the preset that it names, or else the "
        "nearest, on its own deck)",
    )
    add("--claims", metavar="FILE", help='a file with "name: formula" on each line')
    add_players(parser)
    add(
        "--games",
        type=whole_number(0, 100_000),
        default=500,
        metavar="N",
        help="to simulate, of the variant and of its base (default 500); 0 for none",
    )
    limits = parser.add_argument_group(
        "for each claim, each theorem under house rules, and the comparison"
    )
    add_timeout(limits, DEFAULT_SECONDS)
    add_memory(limits, DEFAULT_MEGABYTES, DEFAULT_MEGABYTES)
    add("--force", action="store_true", help="replace sources of the book that have been edited")
    add_jobs(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    order = _order(arguments)
    folder = BookFolder(arguments.output, force=arguments.force)
    rules = order.variant.rules
    for name in dict(rules.house).keys() - dict(rules.wording).keys():
        complain(f"warning: the house rule {quote(name)} has no wording, so its formula is shown")
    with progress() as show:
        found = make_book(order, folder, arguments.jobs, show)
    if arguments.json:
        print_json(found.to_json())
    else:
        print_lines(map(printable, [*_lines(found), f"base game: {order.variant.base_name}"]))
        print(f"wrote {printable(str(Path(arguments.output, 'index.html')))}")
    verdicts = (answer.verdict for answer in found.answers)
    of_claims = ("refuted" if each.fails else each.status for each in verdicts)
    return exit_status([_AS_STATUS[found.playability.is_playable], *of_claims])


def _order(arguments: argparse.Namespace) -> Order:
    """Every file is read and checked here, before any work."""
    players = arguments.players
    if arguments.games == 1:
        raise BadInput("a confidence interval needs at least 2 games; --games 0 plays none")
    file = _checked_file(arguments.rules, players)
    base = default_base(file) if arguments.base is None else _checked_file(arguments.base, players)
    title = (file.title or "").strip() or Path(arguments.rules).stem
    base_name = name_of_base(base, Path(arguments.base or "").name)
    variant = Variant(title, file.rules, base.rules, base_name, players)
    limits = Limits(float(arguments.timeout), float(arguments.memory))
    if arguments.claims is None:
        return Order(variant, [], "", arguments.games, limits)
    text, claims = read_claims(arguments.claims, file.rules, players)
    if readable_tables(file.rules, players):
        check_formulas(arguments.claims, claims, file.rules, players)
    return Order(variant, claims, text, arguments.games, limits)


def _checked_file(source: str, players: int | None) -> RulesFile:
    file = load_rules_file(source)
    check_rules(file.rules, source, players)
    try:
        readable_tables(file.rules, players)
    except BadHouseRule as error:
        raise BadInput(f"{place_of_formula(source, 'house', error.name)}{error}") from None
    return file


def _lines(found: Survey) -> Iterator[str]:
    yield from _playability_lines(found.playability)
    for answer in found.answers:
        idle = ", but it says nothing" if answer.verdict.vacuous else ""
        yield f"claim {quote(answer.claim.name)}: {answer.verdict.status}{idle}"
    if found.fairness and found.fairness.here:
        yield from _fairness_lines(found.fairness.here, found.fairness.outliers)


def _fairness_lines(side: Side, outliers: list[Outlier]) -> Iterator[str]:
    if side.no_winner.value:
        yield f"Between bots, {side.no_winner.value:.1%} of the games have no winner."
    for outlier in outliers:
        label, here, base, _ = outlier.row
        against = f", where an even share is {side.even_share:.0%}; so too in the base game"
        if outlier.is_news:
            against = f", against {base.value:.0%} in the base game" if base else ""
        yield f"{label} wins {here and here.value:.0%} of its games{against}."
        if outlier.remark:
            yield f"  {outlier.remark}"


def _playability_lines(found: Playability) -> Iterator[str]:
    if not found.tables.seats:
        yield f"NOT PLAYABLE: {found.tables.reason} (rule {found.tables.rule})"
        return
    verdict = {True: "playable", False: "NOT PLAYABLE", None: "UNKNOWN whether it is playable"}
    yield f"{verdict[found.is_playable]}, for {seats_in_words(sorted(found.tables.seats))}"
    for problem in found.problems:
        yield f"  {PROBLEMS[problem.id].headline} ({problem.id})."
    if found.tables.unsure:
        yield f"  No deal was found for {seats_in_words(found.tables.unsure)}; raise --timeout."
    for doubt in found.doubts:
        yield f"  {doubt.id} is undecided: {doubt.note}."
    if found.forced_guess and found.forced_guess.counterexample:
        yield "  A guess can be forced, which is no problem."
