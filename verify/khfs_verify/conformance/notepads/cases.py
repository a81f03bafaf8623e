"""The cases for a program that deduces: three for each kind of reasoning, and three whole games.

Listing them loads neither NumPy nor Z3. Running one does.
"""

from collections.abc import Iterator
from functools import partial
from random import Random

from khfs_ref import Rules, record_to_json, record_to_text
from khfs_verify.conformance.checks.check import Check, CheckContext, Unsupported, Violation
from khfs_verify.conformance.generation.random_games import random_rules
from khfs_verify.conformance.notepads.reference import REASONING
from khfs_verify.conformance.protocol.capabilities import Capabilities
from khfs_verify.conformance.report import Failure
from khfs_verify.runtime import preload

_RECORDS_EACH = 3
_OTHER_RULE_SETS = 5


def notepad_checks(capabilities: Capabilities) -> Iterator[Check]:
    covers = tuple(rule for rule in ("NOTE-1", "NOTE-2") if not capabilities.why_hidden(rule))
    for reasoning in (*REASONING, None):
        for number in range(_RECORDS_EACH):
            case = f"notepad.{reasoning or 'whole-game'}.{number}"
            yield Check(case, covers, partial(_run, reasoning, number))


def _run(reasoning: str | None, number: int, context: CheckContext) -> None:
    preload("khfs_verify.conformance.notepads.comparison")
    from khfs_verify.conformance.notepads.comparison import NoSuchRecord, try_notepad

    random = context.random
    tables = _tables(context.capabilities, random)
    if number > 0:  # only the first record of each kind is at the plainest table that allows one
        tables = random.sample(tables, len(tables))
    complete = "completeness" not in context.capabilities.lacks
    try:
        wrong = try_notepad(reasoning, context.program.send, tables, random, complete=complete)
    except NoSuchRecord:
        raise Unsupported from None
    if wrong:
        failure = Failure(
            "",
            "fail",
            (wrong.rule,),
            wrong.summary,
            game=record_to_text(wrong.record),
            expected={wrong.card: wrong.expected},
            actual={wrong.card: wrong.actual},
            hints=wrong.hints,
            record=record_to_json(wrong.record),
        )
        raise Violation(failure, wrong.cause)


def _tables(capabilities: Capabilities, random: Random) -> list[tuple[Rules, int]]:
    """Rules with a number of seats: the plainest at the table nearest to four, and then others."""
    plain = random_rules(capabilities, random, plain=True)
    seats = sorted(capabilities.tables(plain), key=lambda players: abs(players - 4.1))
    if capabilities.rules:
        return [(plain, players) for players in seats]
    others = [random_rules(capabilities, random, plain=False) for _ in range(_OTHER_RULE_SETS)]
    return [(plain, seats[0]), *((r, random.choice(capabilities.tables(r))) for r in others)]
