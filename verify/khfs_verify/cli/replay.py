"""Write a game as one web page: step through it as any seat, with the exact odds and reasons."""

import argparse

from khfs_ref import Record
from khfs_ref.records.excerpts import Viewer, viewer_named, viewer_of
from khfs_ref.records.files import file_name
from khfs_verify.cli.arguments import RECORD_HELP, add_house, add_page, record_given
from khfs_verify.cli.check import describe
from khfs_verify.cli.terminal import FAILS, HOLDS, complain, progress, say_written
from khfs_verify.deduction.legality import IllegalRecord
from khfs_verify.games.names import Names
from khfs_verify.runtime.files import Outputs
from khfs_verify.viewer.page import page_of
from khfs_verify.viewer.replay_data import tell


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("record", metavar="RECORD", help=RECORD_HELP)
    add_page(parser)
    add("--seat", metavar="N", help='put in only what it saw: a number, a name or "spectator"')
    add(
        "--formula",
        action="append",
        default=[],
        metavar="F",
        help="show when this formula is true; may be given several times",
    )
    add_house(parser)


def run(arguments: argparse.Namespace) -> int:
    record = record_given(arguments)
    seat = viewer_named(arguments.seat, record)
    output = Outputs(inputs=[arguments.record]).add(arguments.output, force=arguments.force)
    try:
        with progress() as show:
            show("checking the record")
            replay = tell(record, seat, formulas=arguments.formula, progress=show)
    except IllegalRecord as error:
        complain(
            f"{file_name(arguments.record)}: {describe(error.verdict, record)}\nNo page is written."
        )
        return FAILS
    output.write(page_of(replay.data, arguments.title or record.title))
    for gap in replay.gaps:
        complain(gap)
    say_written(output, _contents(record, seat))
    if not replay.verdict.ok:
        complain(f"{file_name(arguments.record)}: {describe(replay.verdict, record)}")
        complain(f"{arguments.output} shows the game up to that event")
    return HOLDS if replay.verdict.ok else FAILS


def _contents(record: Record, seat: Viewer) -> str:
    """What the page gives away, so that nobody shares more than they meant to."""
    if record.is_full and seat is None:
        return "every card, and what each seat saw"
    viewer = viewer_of(record, seat)
    if viewer is None:
        return "only what a spectator saw"
    return f"only what {Names(record).seat_with_number(viewer)} saw"
