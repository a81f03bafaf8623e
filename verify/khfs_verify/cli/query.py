"""Evaluate a formula, such as "K(0, not solved(1))", in a full record."""

import argparse
from typing import Any

from khfs_ref import BadInput, Record, record_to_text
from khfs_ref.records.excerpts import viewer_named
from khfs_verify.cli.arguments import (
    add_after,
    add_house,
    add_json,
    add_timeout,
    record_given,
    whole_number,
)
from khfs_verify.cli.check import report_illegal
from khfs_verify.cli.query_report import timeline_lines, why_lines
from khfs_verify.cli.terminal import (
    FAILS,
    HOLDS,
    UNDECIDED,
    complain,
    print_json,
    print_lines,
    progress,
    wrapped,
)
from khfs_verify.knowledge.checking import IllegalRecord
from khfs_verify.knowledge.diagrams import DEFAULT_MEGABYTES, DEFAULT_SECONDS
from khfs_verify.knowledge.nested.querying import query
from khfs_verify.knowledge.nested.timeline import timeline


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("record", metavar="RECORD", help="a full record, as JSON or text")
    parser.add_argument("formula", metavar="FORMULA", nargs="+", help="what to evaluate")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--why", action="store_true", help="explain the value, true or false")
    what.add_argument(
        "--timeline", action="store_true", help="give the value of each formula at every moment"
    )
    parser.add_argument(
        "--seat", metavar="S", help="with --timeline: only what this seat or a spectator can tell"
    )
    add_after(parser)
    add_house(parser)
    add_timeout(parser, DEFAULT_SECONDS)
    parser.add_argument(
        "--memory",
        type=whole_number(101, 64_000),
        default=DEFAULT_MEGABYTES,
        metavar="MB",
        help=f"give up past this much memory (default {DEFAULT_MEGABYTES})",
    )
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    if len(arguments.formula) > 1 and not arguments.timeline:
        raise BadInput("put the formula in quotes; for several formulas, add --timeline")
    if arguments.seat is not None and not arguments.timeline:
        raise BadInput("--seat goes with --timeline; otherwise ask K(seat, formula)")
    record = record_given(arguments)
    try:
        return (_timeline if arguments.timeline else _one)(record, arguments)
    except IllegalRecord as illegal:
        return report_illegal(illegal.verdict, record, arguments)


def _one(record: Record, arguments: argparse.Namespace) -> int:
    with progress() as show:
        show("working through the worlds")
        answer = query(record, arguments.formula[0], why=arguments.why, **_limits(arguments))
    if arguments.json:
        print_json(answer.to_json())
    else:
        print("true" if answer.value else "false")
        if answer.why:
            print_lines(["", *why_lines(answer.why)])
        elif answer.world:
            print(f"\n{wrapped(f'{answer.doubt}:', '# ')}")
            print(record_to_text(answer.world), end="")
    return HOLDS if answer.value else FAILS


def _timeline(record: Record, arguments: argparse.Namespace) -> int:
    seat = viewer_named(arguments.seat, record)
    with progress() as show:
        found = timeline(record, arguments.formula, seat, progress=show, **_limits(arguments))
    if arguments.json:
        print_json(found.to_json())
    else:
        print_lines(timeline_lines(found, record, seat))
    for index, reason in found.gave_up.items():
        complain(f"formula {index + 1} is undecided in the end: {reason}")
    return UNDECIDED if found.gave_up else HOLDS


def _limits(arguments: argparse.Namespace) -> dict[str, Any]:
    return {"after": arguments.after, "seconds": arguments.timeout, "megabytes": arguments.memory}
