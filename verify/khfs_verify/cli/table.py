"""Keep your notes of a real game on a page that you tap, with exact odds, reasons and advice."""

import argparse
from contextlib import suppress
from pathlib import Path

from khfs_ref import BadInput
from khfs_ref.records.files import STANDARD_INPUT, file_name
from khfs_verify.cli.serving import add_serving, start_serving, wait_for_ctrl_c
from khfs_verify.cli.terminal import HOLDS
from khfs_verify.runtime.files import Outputs
from khfs_verify.runtime.signals import winding_up
from khfs_verify.web.editing import TEXT_ONLY
from khfs_verify.web.notes import Notes


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "record",
        nargs="?",
        default="khfs-notes.txt",
        metavar="FILE",
        help="the text record that holds the notes, new or not (default khfs-notes.txt)",
    )
    add_serving(parser)


def run(arguments: argparse.Namespace) -> int:
    name = arguments.record
    file = Outputs().add(name, force=True)  # Notes refuses one that holds anything else
    if file.is_stream or name == STANDARD_INPUT:
        raise BadInput(f"{file_name(name)}: the notes need an ordinary file")
    if Path(name).suffix.casefold() in (".json", ".csv", ".tsv"):
        raise BadInput(f"{file_name(name)}: {TEXT_ONLY}")
    notes = Notes(file)
    with suppress(KeyboardInterrupt), winding_up():
        start_serving(notes, arguments, f"Each entry is saved in {file_name(name)}.")
        wait_for_ctrl_c()
    notes.lock.acquire()  # so that no entry is being written as the process ends
    return HOLDS
