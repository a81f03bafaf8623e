"""Arguments that several commands share."""

import argparse
import re
from collections.abc import Callable

from khfs_ref import Record
from khfs_ref.records.excerpts import Viewer

RULES_HELP = "a rules file, a preset (standard, cluedo), or options such as turns=free"


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")


def add_after(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--after",
        type=whole_number(0),
        metavar="N",
        help="stop after the Nth question and its answer, before any accusation",
    )


def add_rules(parser: argparse.ArgumentParser, default: str | None = "standard") -> None:
    parser.add_argument("--rules", default=default, metavar="R", help=RULES_HELP)


def add_players(parser: argparse.ArgumentParser, default: int | None) -> None:
    usual = default or "each of 3 to 6 that has a deal"
    parser.add_argument(
        "--players",
        type=whole_number(2, 10),
        default=default,
        metavar="N",
        help=f"the number of seats (default: {usual})",
    )


def add_bots(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--bots",
        type=lambda text: text.replace(",", " ").split(),
        metavar="KINDS",
        help="deducing (the default) or random; or one for each bot, with commas",
    )


def add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs", type=whole_number(1, 256), metavar="N", help="processes (default: one per core)"
    )


def add_timeout(parser: argparse.ArgumentParser, default: float) -> None:
    parser.add_argument(
        "--timeout",
        type=seconds,
        default=default,
        metavar="SECONDS",
        help=f"give up after this long (default {default:g})",
    )


def viewer_named(word: str | None, record: Record) -> Viewer:
    if word is None:
        return None
    return "spectator" if word.casefold() == "spectator" else record.seat_of(word)


def whole_number(least: int, most: int = 10**9) -> Callable[[str], int]:
    def parsed(text: str) -> int:
        if not re.fullmatch("[0-9]{1,20}", text) or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"expected a whole number from {least} to {most:,}")
        return int(text)

    return parsed


def seconds(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = 0.0
    if not 0 < value <= 86_400:
        raise argparse.ArgumentTypeError(f"{text!r} is no number of seconds above 0, up to a day")
    return value
