"""Write a game as one web page: step through it as any seat, with the exact odds and reasons."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from khfs_ref import BadInput, Record
from khfs_ref.errors import printable
from khfs_ref.records.excerpts import Viewer, viewer_named, viewer_of
from khfs_verify.cli.arguments import add_house, record_given
from khfs_verify.cli.check import describe
from khfs_verify.cli.terminal import FAILS, HOLDS, check_writable, complain, progress, write_file
from khfs_verify.deduction.legality import IllegalRecord
from khfs_verify.viewer.page import page_of
from khfs_verify.viewer.replay_data import tell


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("record", metavar="RECORD", help="a record, as JSON or text")
    add_output(parser)
    add("--seat", metavar="N", help='put in only what it saw: a number, a name or "spectator"')
    add(
        "--formula",
        action="append",
        default=[],
        metavar="F",
        help="show when this formula is true; may be given several times",
    )
    add_house(parser)


def add_output(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="FILE", help="the page to write")
    add("--title", metavar="TEXT", help="the heading of the page")
    add("--force", action="store_true", help="replace FILE if it exists")


def run(arguments: argparse.Namespace) -> int:
    record = record_given(arguments)
    seat = viewer_named(arguments.seat, record)
    check_output(arguments, [arguments.record])
    try:
        with progress() as show:
            show("checking the record")
            story = tell(record, seat, formulas=arguments.formula, progress=show)
    except IllegalRecord as error:
        complain(f"{arguments.record}: {describe(error.verdict, record)}\nNo page is written.")
        return FAILS
    page = page_of(story.data, arguments.title or record.title)
    write_file(arguments.output, page, overwrite=arguments.force)
    for gap in story.gaps:
        complain(gap)
    say_written(arguments.output, _whose(record, seat))
    if not story.verdict.ok:
        complain(f"{arguments.record}: {describe(story.verdict, record)}")
        complain(f"{arguments.output} shows the game up to that event")
    return HOLDS if story.verdict.ok else FAILS


def check_output(arguments: argparse.Namespace, sources: Sequence[str]) -> None:
    """Refuse before the work, which may be long."""
    output = arguments.output
    check_writable(output, starts_with="")
    if Path(output).is_file() and any(map(Path(output).samefile, sources)):
        raise BadInput(f"{output}: the page is made from that very file; choose another name")
    if Path(output).is_file() and not arguments.force:
        raise BadInput(f"{output}: the file exists; choose another name, or add --force")


def say_written(output: str, what: str) -> None:
    if Path(output).is_file():  # otherwise the page itself may be on standard output
        print(f"wrote {printable(output)}: {what}")


def _whose(record: Record, seat: Viewer) -> str:
    if record.is_full and seat is None:
        return "every card, and what each seat saw"
    viewer = viewer_of(record, seat)
    if viewer is None:
        return "only what a spectator saw"
    name, number = record.name_of(viewer), f"seat {viewer}"
    return f"only what {name if name == number else f'{name} ({number})'} saw"
