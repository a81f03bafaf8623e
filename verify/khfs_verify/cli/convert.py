"""Write a record in the text notation, or as JSON, CSV or TSV. It need not be legal."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from khfs_ref import Record, record_to_text
from khfs_ref.records.notation.sheet_writer import record_to_sheet
from khfs_ref.records.record_json import record_to_json_text
from khfs_verify.cli.arguments import RECORD_HELP, add_force, add_house, record_given
from khfs_verify.cli.terminal import HOLDS
from khfs_verify.runtime.files import Outputs

_WRITERS: dict[str, Callable[[Record], str]] = {
    "json": record_to_json_text,
    "csv": record_to_sheet,
    "tsv": partial(record_to_sheet, delimiter="\t"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("record", metavar="RECORD", help=RECORD_HELP)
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
    add_force(parser)


def run(arguments: argparse.Namespace) -> int:
    record = record_given(arguments, reads_formulas=False)
    suffix = Path(arguments.output or "").suffix.casefold().removeprefix(".")
    chosen = next((name for name in _WRITERS if getattr(arguments, name)), suffix)
    write = _WRITERS.get(chosen, record_to_text)
    if arguments.output is None:
        sys.stdout.buffer.write(write(record).encode())  # a record is UTF-8, whatever the locale
        return HOLDS
    # The record is not named as an input: with --force, it may be rewritten in place.
    output = Outputs().add(arguments.output, force=arguments.force)
    text = write(record)
    if chosen in ("csv", "tsv") and not text.isascii():
        text = "\ufeff" + text  # without the mark, Excel takes UTF-8 for the local encoding
    output.write(text)
    return HOLDS
