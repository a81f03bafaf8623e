"""Say whether recorded games are legal and, if one is not, which event breaks which rule."""

import argparse

from khfs_ref import BadInput, Record, load_record, rule_book
from khfs_ref.errors import printable
from khfs_ref.records.notation.writer import event_to_text
from khfs_verify.cli.arguments import add_json
from khfs_verify.cli.terminal import BAD_INPUT, FAILS, HOLDS, complain, print_json, wrapped
from khfs_verify.knowledge.checking import Verdict, check


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("records", nargs="+", metavar="RECORD", help="a record, as JSON or text")
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    return max(_check_file(path, arguments.json) for path in arguments.records)


def _check_file(path: str, as_json: bool) -> int:
    try:
        record = load_record(path)
    except BadInput as error:
        complain(str(error))
        if as_json:
            print_json({"file": path, "ok": False, "error": str(error)})
        return BAD_INPUT
    verdict = check(record)
    if as_json:
        print_json({"file": path, **verdict.to_json()})
    else:
        print(f"{printable(path)}: {describe(verdict, record)}")
    return HOLDS if verdict.ok else FAILS


def report_illegal(verdict: Verdict, record: Record, arguments: argparse.Namespace) -> int:
    """For the commands that need a legal record."""
    if arguments.json:
        print_json(verdict.to_json())
    else:
        print(f"{printable(arguments.record)}: {describe(verdict, record)}")
    return FAILS


def describe(verdict: Verdict, record: Record) -> str:
    if verdict.rule is None:
        return "legal" if record.is_full else "legal; at least one deal fits"
    rule = rule_book()[verdict.rule]
    place = "the deal" if verdict.event is None else record.place_of(verdict.event)
    lines = [f"{place} breaks {rule.id}: {verdict.reason}"]
    if verdict.event is not None:
        for index in (*verdict.conflicts, verdict.event):
            mark = ">" if index == verdict.event else " "
            text = event_to_text(record.events[index], record)
            lines.append(f"  {mark} {record.place_of(index)}: {text[:200]}")
    if verdict.conflicts:
        lines.append("  These events cannot all be true, given the hand sizes and any hand given.")
    lines.append(wrapped(f"{rule.id} {rule.title}. {rule.statement}", "  "))
    return "\n".join(lines)
