"""Arguments that several commands share: how each is declared, parsed and loaded."""

import argparse
import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from os.path import isfile
from pathlib import Path

from khfs_ref import PRESETS, BadInput, Record, Rules, load_record, load_rules
from khfs_ref.core.dealing import MAX_PLAYERS, MIN_PLAYERS
from khfs_ref.core.deck import DECKS
from khfs_ref.core.rules import OPTIONS
from khfs_ref.errors import quote
from khfs_ref.records.files import (
    file_name,
    place_of_formula,
    with_definitions,
    with_house_rules,
    with_named_house_rules,
)
from khfs_verify.runtime import preload

_CHOICES = ", ".join(
    f"{option}={'|'.join(str(value).lower() for value in values)}"
    for option, values in {"deck": DECKS, **OPTIONS}.items()
)
RECORD_HELP = "a record, as text, JSON, CSV or TSV; - reads standard input"
RULES_HELP = (
    f"a rules file (- reads standard input), or a preset ({', '.join(PRESETS)}) and options, "
    f"with commas between. The standard value comes first: {_CHOICES}. "
    "With leftovers face up or face down, hand_size=N deals each seat just N cards"
)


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
    add_house(parser)


def add_house(parser: argparse.ArgumentParser) -> None:
    """``--house`` and ``--define``, which :func:`with_house_and_define` applies."""
    parser.add_argument(
        "--house",
        action="append",
        default=[],
        metavar="NAME=FORMULA",
        help="add a house rule, which every action must keep true, or those of a rules file; "
        "may be repeated",
    )
    parser.add_argument(
        "--define",
        action="append",
        default=[],
        metavar="NAME=FORMULA",
        help='define an atom for other formulas, as in "silent(s)=not once(asks(s))"; '
        "may be repeated",
    )


def says_rules(arguments: argparse.Namespace) -> bool:
    return bool(arguments.rules is not None or arguments.house or arguments.define)


def rules_given(arguments: argparse.Namespace) -> Rules | None:
    """What ``--rules``, ``--house`` and ``--define`` say together; None if none says anything."""
    if not says_rules(arguments):
        return None
    source = "standard" if arguments.rules is None else arguments.rules
    return with_house_and_define(load_rules(source), arguments, source)


def with_house_and_define(
    rules: Rules,
    arguments: argparse.Namespace,
    source: str = "",
    names: tuple[str, ...] | None = None,
) -> Rules:
    """``rules`` with what ``--house`` and ``--define`` add. Every formula is checked.

    ``source`` is what the rules were loaded from, so that an error can name its line. ``names``
    are the players', if they have any.
    """
    rules = _with_flags(rules, arguments)
    players = len(names) if names else getattr(arguments, "players", None)
    check_rules(rules, source, players, names)
    return rules


def check_rules(
    rules: Rules, source: str, players: int | None, names: tuple[str, ...] | None = None
) -> None:
    """Raises :class:`BadInput` for a bad formula, with its line if ``source`` is a file."""
    _check_definitions(rules, players or MIN_PLAYERS, names, source)
    _check_house(rules, players, names, source)


def record_given(
    arguments: argparse.Namespace, path: str | None = None, *, reads_formulas: bool = True
) -> Record:
    """The record at ``path``, or else at the argument ``record``, with the flags' formulas."""
    path = arguments.record if path is None else path
    record = load_record(path)
    if arguments.house or arguments.define:
        record = replace(record, rules=_with_flags(record.rules, arguments))
    if reads_formulas:
        _check_definitions(record.rules, record.players, record.names, path)
    return record


def _with_flags(rules: Rules, arguments: argparse.Namespace) -> Rules:
    defined = with_definitions(rules, map(_definition, arguments.define))
    return reduce(_with_house, arguments.house, defined)


def _with_house(rules: Rules, given: str) -> Rules:
    if "=" in given or not isfile(given):
        return with_house_rules(rules, [given])
    theirs = load_rules(Path(given))
    if not theirs.house:
        raise BadInput(f"{file_name(given)}: there is no house rule in this file")
    rules = with_named_house_rules(with_definitions(rules, theirs.define), theirs.house)
    return replace(rules, wording=tuple(dict(theirs.wording + rules.wording).items()))


def _definition(text: str) -> tuple[str, str]:
    head, sign, formula = text.partition("=")
    if not sign:
        raise BadInput(f'a definition is written as "name=FORMULA", not {quote(text)}')
    return head, formula.strip()


def _check_definitions(
    rules: Rules, players: int, names: tuple[str, ...] | None, source: str
) -> None:
    if not rules.define:  # the parser of formulas is slow to load
        return
    preload("khfs_verify.formulas.elaborate")
    from khfs_verify.formulas.definitions import BadDefinition
    from khfs_verify.formulas.elaborate import check_definitions

    try:
        check_definitions(rules, players, names)
    except BadDefinition as error:
        raise BadInput(f"{place_of_formula(source, 'define', error.head)}{error}") from None


def _check_house(
    rules: Rules, players: int | None, names: tuple[str, ...] | None, source: str
) -> None:
    """With no ``players``, it is enough that they can be read at some table."""
    if not rules.house:
        return
    preload("khfs_verify.games.house_rules")
    from khfs_verify.formulas.elaborate import table_of
    from khfs_verify.games.house_rules import BadHouseRule, read_house

    for seats in [players] if players else range(MIN_PLAYERS, MAX_PLAYERS + 1):
        try:
            read_house(table_of(rules, seats, names))
            return
        except BadHouseRule as error:
            mistake = error
    raise BadInput(f"{place_of_formula(source, 'house', mistake.name)}{mistake}")


def add_players(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--players",
        type=whole_number(2, 10),
        metavar="N",
        help="the number of seats (default: each of 3 to 6 that has a deal)",
    )


def add_bots(parser: argparse.ArgumentParser, seconds_each: float) -> None:
    parser.add_argument(
        "--bots",
        type=bot_list,
        metavar="BOTS",
        help="deducing (the default), random, or your own: FILE.py with a function act(turn), or "
        "FILE.py:NAME; or one for each bot, with commas",
    )
    parser.add_argument(
        "--timeout",
        type=seconds,
        default=seconds_each,
        metavar="SECONDS",
        help=f"for one decision of a bot of your own (default {seconds_each:g})",
    )


def bot_list(text: str) -> list[str]:
    """Split at commas, and at blanks too, except within the name of a file."""
    bots = []
    for part in map(str.strip, text.split(",")):
        bots += [part] if _is_bot_file(part) else part.split()
    return bots


def _is_bot_file(text: str) -> bool:
    return os.path.isfile(text) or os.path.isfile(text.rpartition(":")[0])


def add_page(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="FILE", help="the page to write")
    add("--title", metavar="TEXT", help="the heading of the page")
    add_force(parser)


def add_force(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")


def add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs", type=whole_number(1, 256), metavar="N", help="processes (default: one per core)"
    )


def add_memory(parser: argparse._ActionsContainer, usual: int, default: int | None) -> None:
    parser.add_argument(
        "--memory",
        type=whole_number(101, 64_000),
        default=default,
        metavar="MB",
        help=f"give up past this much memory (default {usual})",
    )


def add_timeout(parser: argparse._ActionsContainer, default: float) -> None:
    parser.add_argument(
        "--timeout",
        type=seconds,
        default=default,
        metavar="SECONDS",
        help=f"give up after this long (default {default:g})",
    )


def whole_number(least: int, most: int = 10**9) -> Callable[[str], int]:
    """An argument type for a whole number in this range."""

    def parsed(text: str) -> int:
        if not re.fullmatch("[0-9]{1,20}", text) or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"expected a whole number from {least} to {most:,}")
        return int(text)

    return parsed


def seconds(text: str) -> float:
    """The argument type for a length of time."""
    try:
        value = float(text)
    except ValueError:
        value = 0.0
    if not 0 < value <= 86_400:
        raise argparse.ArgumentTypeError(f"{text!r} is no number of seconds above 0, up to a day")
    return value
