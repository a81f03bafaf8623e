"""Show what a seat or a spectator knows: exact odds, reasons, advice, or a review of the game."""

import argparse
from collections.abc import Iterator

from khfs_ref import BadInput, Record
from khfs_ref.records.allowances import has_face_down
from khfs_ref.records.excerpts import after_question, seen_by, viewer_named, viewer_of
from khfs_ref.records.notation.writer import as_understood, event_to_text
from khfs_ref.records.referee import transcribe
from khfs_verify.cli.arguments import RECORD_HELP, add_after, add_house, add_json, record_given
from khfs_verify.cli.check import report_illegal
from khfs_verify.cli.notepad_report import (
    advice_lines,
    argument_lines,
    notepad_lines,
    percentage,
    reason_lines,
)
from khfs_verify.cli.terminal import FAILS, HOLDS, print_json, print_lines, progress
from khfs_verify.deduction.advice import ASSUMPTION, cards_to_name
from khfs_verify.deduction.legality import IllegalRecord, require_legal
from khfs_verify.deduction.notepad import Contradiction, deduce
from khfs_verify.deduction.review import Discovery, Review, review
from khfs_verify.games.names import Names, spaced


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("record", metavar="RECORD", help=RECORD_HELP)
    add("--seat", metavar="N", help="for a full record: a seat's number or name, or spectator")
    add_after(parser)
    add("--why", metavar="CARD", help='explain what is known of this card, or of the "solution"')
    add("--advice", action="store_true", help="rank the questions that the seat could ask next")
    add(
        "--naming",
        action="append",
        default=[],
        metavar="CARD",
        help="advise only questions that name this card, such as the room that you are in; "
        "may be repeated",
    )
    add(
        "--understood",
        action="store_true",
        help="print the record as it was read, with the passes that it implies",
    )
    add("--review", action="store_true", help="for a full record: who could have known, and when")
    add_house(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    record = record_given(arguments)
    try:
        if arguments.understood:
            _print_understood(record, arguments)
        elif arguments.review:
            _print_review(record, arguments)
        else:
            _print_notepad(record, arguments)
    except Contradiction as found:
        if arguments.json:
            counts = {card: [0] * (record.players + 1) for card in record.rules.deck.cards}
            keys = "conflict", "is_smallest", "sentences", "suspects", "misheard"
            details = {key: getattr(found, key) for key in keys}
            if has_face_down(record.rules):
                details["face_down"] = dict.fromkeys(counts, 0)
            print_json({**found.verdict.to_json(), "deals": 0, "counts": counts, **details})
        else:
            print_lines(_contradiction_lines(found, record))
        return FAILS
    except IllegalRecord as illegal:
        return report_illegal(illegal.verdict, record, arguments)
    return HOLDS


def _print_notepad(record: Record, arguments: argparse.Namespace) -> None:
    if record.is_full and arguments.seat is None:
        raise BadInput("a full record needs --seat N, --seat spectator or --review")
    naming = cards_to_name(record.rules.deck, arguments.naming)
    with progress() as show:
        show("working out the odds")
        notepad = deduce(record, viewer_named(arguments.seat, record), after=arguments.after)
        reason = None if arguments.why is None else notepad.why(arguments.why)
        advice = notepad.advice(naming) if arguments.advice or naming else []
    if arguments.json:
        data = {"ok": True, **notepad.to_json()}
        if reason:
            data["why"] = reason.to_json()
        if advice:
            data |= {"advice": [each.to_json() for each in advice], "assumption": ASSUMPTION}
        print_json(data)
        return
    if reason:
        viewer = Names(record).unambiguous_viewer(notepad.seat)
        print_lines([f"As {viewer} sees it:", *reason_lines(reason, record)])
    else:
        print_lines(notepad_lines(notepad, record))
    if advice:
        print_lines(["", *advice_lines(advice, record, naming=naming)])


def _asks_of_a_notepad(arguments: argparse.Namespace) -> bool:
    return arguments.why is not None or arguments.advice or bool(arguments.naming)


def _print_understood(record: Record, arguments: argparse.Namespace) -> None:
    """No deal need fit, since that is just when one wants to see how the notes were read."""
    if arguments.review or _asks_of_a_notepad(arguments):
        raise BadInput(
            "--understood prints the record alone; leave out --why, --advice, --naming and --review"
        )
    seat = viewer_named(arguments.seat, record)
    viewer = None if seat is None else viewer_of(record, seat)
    transcript = transcribe(record)
    if arguments.after is not None:
        transcript = after_question(transcript, arguments.after)
    if transcript.breach:
        require_legal(transcript)
    if record.is_full and seat is not None:
        transcript = seen_by(transcript, viewer)
    if arguments.json:
        print_json({"ok": True, "understood": as_understood(transcript)})
    else:
        print_lines(as_understood(transcript).splitlines())


def _print_review(record: Record, arguments: argparse.Namespace) -> None:
    if arguments.seat is not None or _asks_of_a_notepad(arguments):
        raise BadInput("--review covers every seat; leave out --seat, --why, --advice and --naming")
    found = review(record, after=arguments.after)
    if arguments.json:
        print_json({"ok": True, **found.to_json()})
    else:
        print_lines(_review_lines(found, record))


def _review_lines(found: Review, record: Record) -> Iterator[str]:
    names = Names(record)
    yield "When each seat could first have known the solution:"
    for discovery in found.discoveries:
        yield f"  {names.seat(discovery.seat)}: {_when(discovery, record)}"
    yield "Accusations:" if found.guesses else "Nobody accused."
    for guess in found.guesses:
        knowledge = "knowing the solution"
        if not guess.knew:
            knowledge = f"without knowing: a {percentage(guess.right_in, guess.deals)} chance"
        yield (
            f"  {names.seat(guess.seat)} guessed {spaced(guess.cards)} at "
            f"{record.place_of(guess.event)}, {'rightly' if guess.correct else 'wrongly'}, "
            f"{knowledge}"
        )


def _when(discovery: Discovery, record: Record) -> str:
    if discovery.event is None:
        return "never" if discovery.by is None else "from its hand alone"
    when = f"after question {discovery.questions}, at {record.place_of(discovery.event)}"
    if discovery.by == "guess":
        return f"only by guessing, {when}"
    if discovery.by == "win":
        return f"only when the game was won, {when}"
    return when


def _contradiction_lines(found: Contradiction, record: Record) -> Iterator[str]:
    yield "No deal fits this record:"
    yield from argument_lines(found.sentences, found.cites)
    if not found.is_smallest:
        yield "None of these can be left out, but a shorter conflict may exist."
    for heading, positions in (
        ("Any one of these events, if wrong, would explain it:", found.suspects),
        ("One of these questions, if misheard, would explain it:", found.misheard),
    ):
        if positions:
            yield heading
        for position in positions:
            yield f"  {record.place_of(position)}: {event_to_text(record.events[position], record)}"
    if not found.suspects and not found.misheard:
        given = "the house rules, the hand" if record.rules.house else "the hand"
        yield f"No single event explains it. Check {given} and its size, or look for two mistakes."
