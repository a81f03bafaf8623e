"""The cases for a program that deduces. The work is done in ``notepads``."""

from collections.abc import Iterator
from functools import partial
from random import Random

from khfs_ref import Rules, record_to_json, record_to_text
from khfs_verify.conformance.checks.check import Check, CheckContext, Complaint, Unsupported
from khfs_verify.conformance.generation.random_games import random_rules
from khfs_verify.conformance.notepads.testing import CASES, NoSuchRecord, NotepadCase, try_notepad
from khfs_verify.conformance.protocol.capabilities import Offer
from khfs_verify.conformance.report import Failure

_RULE_SETS = 5


def notepad_checks(offer: Offer) -> Iterator[Check]:
    for case in CASES:
        covers = tuple(rule for rule in case.covers if not offer.hides(rule))
        yield Check(case.id, covers, partial(_try, case))


def _try(case: NotepadCase, context: CheckContext) -> None:
    offer, random = context.offer, context.random
    tables, is_complete = _tables(offer, random), "completeness" not in offer.lacks
    try:
        wrong = try_notepad(case, context.program.send, tables, random, complete=is_complete)
    except NoSuchRecord:
        raise Unsupported from None
    if wrong:
        failure = Failure(case.id, "fail", (wrong.rule,), wrong.summary, hints=wrong.hints)
        failure.expected, failure.actual = {wrong.card: wrong.expected}, {wrong.card: wrong.actual}
        failure.game, failure.record = record_to_text(wrong.record), record_to_json(wrong.record)
        raise Complaint(failure, wrong.cause)


def _tables(offer: Offer, random: Random) -> list[tuple[Rules, int]]:
    """The plainest rules first, at the tables nearest to four seats; then some others."""
    plain = random_rules(offer, random, plain=True)
    seats = sorted(offer.tables(plain), key=lambda players: abs(players - 4.1))
    if offer.rules:
        return [(plain, players) for players in seats]
    others = [random_rules(offer, random, plain=False) for _ in range(_RULE_SETS)]
    return [(plain, seats[0]), *((rules, random.choice(offer.tables(rules))) for rules in others)]
