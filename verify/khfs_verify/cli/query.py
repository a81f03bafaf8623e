"""Evaluate a formula, such as "K(0, not solved(1))", in a full record."""

import argparse

from khfs_ref import load_record, record_to_text
from khfs_verify.cli.arguments import add_after, add_json, add_timeout, whole_number
from khfs_verify.cli.check import report_illegal
from khfs_verify.cli.terminal import FAILS, HOLDS, print_json, progress, wrapped
from khfs_verify.knowledge.checking import IllegalRecord
from khfs_verify.knowledge.nested.querying import query
from khfs_verify.knowledge.nested.space import DEFAULT_MEGABYTES, DEFAULT_SECONDS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("record", metavar="RECORD", help="a full record, as JSON or text")
    parser.add_argument("formula", metavar="FORMULA", help="what to evaluate")
    add_after(parser)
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
    record = load_record(arguments.record)
    budget = {"seconds": arguments.timeout, "megabytes": arguments.memory}
    try:
        with progress() as show:
            show("working through the worlds")
            answer = query(record, arguments.formula, after=arguments.after, **budget)
    except IllegalRecord as illegal:
        return report_illegal(illegal.verdict, record, arguments)
    if arguments.json:
        print_json(answer.to_json())
    else:
        print("true" if answer.value else "false")
        if answer.world:
            chain = " that ".join(f"{record.name_of(s)} cannot rule out" for s in answer.seats)
            print(f"\n{wrapped(f'{chain} this world:', '# ')}")
            print(record_to_text(answer.world), end="")
    return HOLDS if answer.value else FAILS
