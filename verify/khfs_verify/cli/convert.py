"""Write a record in the text notation, or as JSON, CSV or TSV. It need not be legal."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from khfs_ref import Record, record_to_text
from khfs_ref.records.notation.sheet_writer import record_to_sheet
from khfs_ref.records.record_json import record_to_json_text
from khfs_verify.cli.arguments import add_house, record_given
from khfs_verify.cli.terminal import HOLDS, write_file

_WRITERS: dict[str, Callable[[Record], str]] = {
    "json": record_to_json_text,
    "csv": record_to_sheet,
    "tsv": partial(record_to_sheet, delimiter="\t"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("record", metavar="RECORD", help="a record, as text, JSON, CSV or TSV")
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="write here; *.json, *.csv and *.tsv mean that format",
    )
    formats = parser.add_mutually_exclusive_group()
    for name in _WRITERS:
        formats.add_argument(
            f"--{name}", action="store_true", help=f"write {name.upper()} instead of text"
        )
    add_house(parser)
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")


def run(arguments: argparse.Namespace) -> int:
    suffix = Path(arguments.output or "").suffix.casefold().removeprefix(".")
    chosen = next((name for name in _WRITERS if getattr(arguments, name)), suffix)
    text = _WRITERS.get(chosen, record_to_text)(record_given(arguments))
    if arguments.output is None:
        sys.stdout.buffer.write(text.encode())  # a record is UTF-8, whatever the locale
    else:
        # Without the mark, Excel takes UTF-8 for the computer's own encoding.
        mark = "\ufeff" if chosen in ("csv", "tsv") and not text.isascii() else ""
        write_file(arguments.output, mark + text, overwrite=arguments.force)
    return HOLDS
