"""Write a game as one web page: step through it as any seat, with the exact odds."""

import argparse
from pathlib import Path

from khfs_ref import BadInput, load_record
from khfs_ref.errors import printable
from khfs_verify.cli.arguments import viewer_named
from khfs_verify.cli.check import describe
from khfs_verify.cli.terminal import FAILS, HOLDS, check_writable, complain, progress, write_file
from khfs_verify.knowledge.checking import IllegalRecord
from khfs_verify.knowledge.counting.odds import MAX_CARDS
from khfs_verify.viewer.page import DEFAULT_TITLE, page_of
from khfs_verify.viewer.story import tell


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("record", metavar="RECORD", help="a record, as JSON or text")
    add("-o", "--output", required=True, metavar="FILE", help="the page to write")
    add("--seat", metavar="N", help='put in only what it saw: a number, a name or "spectator"')
    add("--title", default=DEFAULT_TITLE, metavar="TEXT", help="the heading of the page")
    add("--force", action="store_true", help="replace FILE if it exists")


def run(arguments: argparse.Namespace) -> int:
    record = load_record(arguments.record)
    seat = viewer_named(arguments.seat, record)
    _check_output(arguments.output, arguments.record, overwrite=arguments.force)
    try:
        with progress() as show:
            show("checking the record")
            story = tell(record, seat, show)
    except IllegalRecord as error:
        complain(f"{arguments.record}: {describe(error.verdict, record)}\nNo page is written.")
        return FAILS
    write_file(arguments.output, page_of(story, arguments.title), overwrite=arguments.force)
    if not story.has_all_odds:
        cards = len(record.rules.deck.cards)
        why = f"the deck has over {MAX_CARDS} cards" if cards > MAX_CARDS else "counting gave up"
        complain(f"the page lacks some or all of the odds, and says so: {why}")
    if not story.verdict.ok:
        complain(f"{arguments.record}: {describe(story.verdict, record)}")
        complain(f"{arguments.output} shows the game up to that event")
        return FAILS
    if Path(arguments.output).is_file():  # otherwise the page itself may be on standard output
        print(f"wrote {printable(arguments.output)}")
    return HOLDS


def _check_output(output: str, record: str, *, overwrite: bool) -> None:
    """Refuse before the counting, which may be long."""
    check_writable(output, starts_with="")
    if Path(output).is_file() and Path(output).samefile(record):
        raise BadInput(f"{output}: that is the record itself; choose another name")
    if Path(output).is_file() and not overwrite:
        raise BadInput(f"{output}: the file exists; choose another name, or add --force")
