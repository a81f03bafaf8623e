"""Say whether recorded games are legal and, if one is not, which event breaks which rule."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from khfs_ref import BadInput, Record, rule_book
from khfs_ref.core.events import RecordEvent
from khfs_ref.errors import printable
from khfs_ref.records.files import file_name
from khfs_ref.records.notation.writer import event_to_text
from khfs_ref.records.referee import transcribe
from khfs_ref.records.seat_logs import LogFault, first_fault, load_log
from khfs_verify.cli.arguments import RECORD_HELP, add_house, add_json, record_given
from khfs_verify.cli.terminal import BAD_INPUT, FAILS, HOLDS, complain, print_json, wrapped
from khfs_verify.deduction.legality import Verdict, check, judge
from khfs_verify.games.names import Names

_LONGEST_EVENT = 200  # characters


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("records", nargs="+", metavar="RECORD", help=RECORD_HELP)
    parser.add_argument(
        "--seen",
        nargs="+",
        action="extend",
        metavar="SEAT_RECORD",
        help="what seats were told in the one full RECORD; each must be what the rules release",
    )
    add_house(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.seen and len(arguments.records) > 1:
        raise BadInput("--seen goes with one full record: khfs check FULL --seen SEAT_RECORD...")
    return max(_check_file(path, arguments) for path in arguments.records)


def _check_file(path: str, arguments: argparse.Namespace) -> int:
    try:
        record = record_given(arguments, path)
        if arguments.seen:
            report, text = _check_with_logs(path, record, arguments.seen)
        else:
            with _in_file(path):
                verdict = check(record)
            report = verdict.to_json()
            text = f"{file_name(path)}: {describe(verdict, record)}"
    except BadInput as error:
        for message in error.messages:
            complain(message)
        if arguments.json:
            print_json({"file": path, "ok": False, "error": str(error)})
        return BAD_INPUT
    if arguments.json:
        print_json({"file": path, **report})
    else:
        print(text)
    return HOLDS if report["ok"] else FAILS


@contextmanager
def _in_file(path: str) -> Iterator[None]:
    """Put the name of the file before any message of bad input."""
    try:
        yield
    except BadInput as error:
        raise BadInput.at(f"{file_name(path)}: ", error) from None


def _check_with_logs(path: str, full: Record, log_paths: list[str]) -> tuple[dict[str, Any], str]:
    """Judge a game and what its seats were told. Returns the report as JSON and as text.

    The top level of the JSON is the first log that is at fault.
    """
    with _in_file(path):
        if not full.is_full:
            raise BadInput("--seen needs a full record, with every hand and the solution")
        game = transcribe(full)
        verdict = judge(game)
    lines = [f"{file_name(path)}: {describe(verdict, full)}"]
    if not verdict.ok:
        return {**verdict.to_json(), "seat": None, "logs": []}, lines[0]
    reports = []
    for log_path in log_paths:
        log = load_log(log_path)
        with _in_file(log_path):
            fault = first_fault(game, log)
        reports.append({"log": log_path, "ok": not fault, "seat": log.owner})
        if fault:
            reports[-1] |= {"event": fault.event, "rule": fault.rule, "reason": fault.reason}
        lines.append(f"{file_name(log_path)}: {_describe_log(fault, log, full)}")
    first = next((report for report in reports if not report["ok"]), {"ok": True})
    return {**first, "logs": reports}, "\n".join(lines)


def _describe_log(fault: LogFault | None, log: Record, full: Record) -> str:
    has_several_hands = log.owner is None and any(hand is not None for hand in log.hands)
    who = "a player" if has_several_hands else Names(full).viewer(log.owner)
    if fault is None:
        return f"exactly what {who} may see"
    lines = [f"what {who} was told breaks {fault.rule}: {fault.reason}"]
    if fault.event is not None and fault.expected is not None:
        lines.append(f"    game, {full.place_of(fault.event)}: {_text(fault.expected, log)}")
    if fault.log_event is not None:
        told = log.events[fault.log_event]
        lines.append(f"  > log, {log.place_of(fault.log_event)}: {_text(told, log)}")
    return "\n".join([*lines, _statement(fault.rule)])


def report_illegal(verdict: Verdict, record: Record, arguments: argparse.Namespace) -> int:
    """Say why the record is illegal, for a command that needs a legal one. Returns the status."""
    if arguments.json:
        print_json(verdict.to_json())
    else:
        print(f"{file_name(arguments.record)}: {describe(verdict, record)}")
    return FAILS


def describe(verdict: Verdict, record: Record) -> str:
    """A verdict as text, with the events that conflict and the wording of the broken rule."""
    if verdict.rule is None:
        return "legal" if record.is_full else "legal; at least one deal fits"
    place = "the deal" if verdict.event is None else record.place_of(verdict.event)
    lines = [f"{place} breaks {verdict.rule}: {verdict.reason}"]
    if verdict.event is not None:
        for index in (*verdict.conflicts, verdict.event):
            mark = ">" if index == verdict.event else " "
            lines.append(
                f"  {mark} {record.place_of(index)}: {_text(record.events[index], record)}"
            )
    if verdict.house is not None:
        formula = dict(record.rules.house)[verdict.house]
        lines.append(wrapped(printable(f"house {verdict.house}: {formula}"), "  ", "    "))
    if verdict.conflicts:
        given = "the hand sizes and any hand given"
        if record.rules.house:  # a rule may speak of the past, and of what was known in it
            given += ", and what the house rules demanded after all that had happened"
        lines.append(wrapped(f"These events cannot all be true, given {given}.", "  "))
    return "\n".join([*lines, _statement(verdict.rule)])


def _text(event: RecordEvent, record: Record) -> str:
    return event_to_text(event, record)[:_LONGEST_EVENT]


def _statement(rule_id: str) -> str:
    rule = rule_book()[rule_id]
    return wrapped(f"{rule.id} {rule.title}. {rule.statement}", "  ")
