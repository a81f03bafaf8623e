"""The cases for a program that deduces: three for each kind of reasoning, and three whole games.

A program that lays cards face down gets three more, which ask about those cards.

Listing them loads neither NumPy nor Z3. Running one does.
"""

from collections.abc import Iterator
from functools import partial
from random import Random

from khfs_ref import BadInput, Record, Rules
from khfs_verify.conformance.checks.check import Check, CheckContext, Unsupported
from khfs_verify.conformance.generation.random_games import face_down_start, random_rules
from khfs_verify.conformance.notepads.reference import FACE_DOWN_GAME, REASONING
from khfs_verify.conformance.protocol.capabilities import Capabilities
from khfs_verify.runtime import preload

_RECORDS_EACH = 3
_OTHER_RULE_SETS = 5


def notepad_checks(capabilities: Capabilities) -> Iterator[Check]:
    covers = tuple(rule for rule in ("NOTE-1", "NOTE-2") if not capabilities.why_hidden(rule))
    face_down = [FACE_DOWN_GAME] if capabilities.lays_face_down else []
    for reasoning in (*REASONING, None, *face_down):
        for number in range(_RECORDS_EACH):
            case = f"notepad.{reasoning or 'whole-game'}.{number}"
            records = partial(_records, reasoning, number)
            yield Check(case, covers, partial(_run, reasoning, number), records=records)


def _run(reasoning: str | None, number: int, context: CheckContext) -> None:
    preload("khfs_verify.conformance.notepads.comparison")
    from khfs_verify.conformance.notepads.comparison import NoSuchRecord, NotepadTest

    capabilities = context.capabilities
    tables = _tables(reasoning, capabilities, number, context.random)
    if not tables:
        raise Unsupported
    has_options = capabilities.rules is None
    test = NotepadTest(context.program.send, tables, context.random, takes_any_deck=has_options)
    try:
        violation = test.violation(reasoning, complete="completeness" not in capabilities.lacks)
    except NoSuchRecord:
        raise Unsupported from None
    if violation:
        raise violation


def _records(
    reasoning: str | None, number: int, capabilities: Capabilities, random: Random
) -> list[Record]:
    preload("khfs_verify.conformance.notepads.comparison")
    from khfs_verify.conformance.notepads.comparison import NoSuchRecord, scenarios_for

    tables = _tables(reasoning, capabilities, number, random)
    try:
        scenarios = scenarios_for(reasoning, tables, random) if tables else []
    except (NoSuchRecord, BadInput):
        return []
    return [scenario.record() for scenario in scenarios]


def _tables(
    reasoning: str | None, capabilities: Capabilities, number: int, random: Random
) -> list[tuple[Rules, int]]:
    """Only the first case of each kind is at the plainest table that allows one."""
    if reasoning == FACE_DOWN_GAME:
        if not capabilities.face_down_tables:
            return []
        game = face_down_start(capabilities, random, plain=number == 0)
        return [(game.rules, game.players)]
    tables = _plainest_first(capabilities, random)
    return random.sample(tables, len(tables)) if number else tables


def _plainest_first(capabilities: Capabilities, random: Random) -> list[tuple[Rules, int]]:
    """Rules with a number of seats: the plainest at the table nearest to four, and then others."""
    plain = random_rules(capabilities, random, plain=True)
    seats = sorted(capabilities.tables(plain), key=lambda players: abs(players - 4.1))
    if capabilities.rules:
        return [(plain, players) for players in seats]
    others = [random_rules(capabilities, random, plain=False) for _ in range(_OTHER_RULE_SETS)]
    return [(plain, seats[0]), *((r, random.choice(capabilities.tables(r))) for r in others)]
