"""Turn a record from the text notation into JSON, or back. It need not be legal."""

import argparse
import sys

from khfs_ref import load_record, record_to_text
from khfs_ref.records.record_json import record_to_json_text
from khfs_verify.cli.terminal import HOLDS, write_file


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("record", metavar="RECORD", help="a record, as JSON or text")
    parser.add_argument("-o", "--output", metavar="FILE", help="write here; *.json means JSON")
    parser.add_argument("--json", action="store_true", help="write JSON instead of text")
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")


def run(arguments: argparse.Namespace) -> int:
    record = load_record(arguments.record)
    as_json = arguments.json or (arguments.output or "").casefold().endswith(".json")
    text = record_to_json_text(record) if as_json else record_to_text(record)
    if arguments.output is None:
        sys.stdout.buffer.write(text.encode())  # a record is UTF-8, whatever the locale
    else:
        write_file(arguments.output, text, overwrite=arguments.force)
    return HOLDS
