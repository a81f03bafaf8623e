"""One case against one program. Importing this loads neither NumPy nor Z3."""

from collections.abc import Sequence
from functools import cache, partial
from random import Random
from typing import TYPE_CHECKING

from khfs_ref import BadInput, Rules
from khfs_verify.conformance.notepads.cases import CASES as CASES
from khfs_verify.conformance.notepads.cases import REASONING, WHOLE_GAMES
from khfs_verify.conformance.notepads.cases import NotepadCase as NotepadCase
from khfs_verify.runtime.errors import Undecided

if TYPE_CHECKING:
    from khfs_verify.conformance.notepads.judging import Send
    from khfs_verify.conformance.notepads.judging import WrongNotepad as WrongNotepad
    from khfs_verify.conformance.notepads.scenarios import Sitting


class NoSuchRecord(Exception):
    """The case cannot be tried at any of the tables. The message says why."""


def try_notepad(
    case: NotepadCase,
    send: "Send",
    tables: Sequence[tuple[Rules, int]],
    random: Random,
    *,
    complete: bool = True,
) -> "WrongNotepad | None":
    """``tables`` are the rules and seats that the program takes. Unless it claims to be
    ``complete``, only NOTE-1 is judged. A malformed reply raises ``Breakdown``."""
    from khfs_verify.conformance.notepads.judging import NotepadReply
    from khfs_verify.conformance.notepads.scenarios import random_sitting
    from khfs_verify.conformance.notepads.search import shortest, sitting_that_needs
    from khfs_verify.deduction.counting.model_counting import check_deck_size

    reply = cache(partial(NotepadReply, send=send))
    # The first record of each kind is at the first table that allows one; the others, anywhere.
    tables = random.sample(tables, len(tables)) if case.number else tables
    try:
        for rules, _ in tables:
            check_deck_size(rules.deck)
        if case.reasoning == WHOLE_GAMES:
            sittings = list(random_sitting(*tables[0], random).beginnings())
        elif found := sitting_that_needs(case.reasoning, tables, random):
            sittings = [found]
        else:
            raise NoSuchRecord(f"no record was found that takes {REASONING[case.reasoning]}")
        for rule in ("NOTE-1", "NOTE-2") if complete else ("NOTE-1",):

            def fails(sitting: "Sitting", rule: str = rule) -> bool:
                return bool(reply(sitting.record()).wrong[rule])

            if failing := next(filter(fails, sittings), None):
                return reply(shortest(failing, fails).record()).explained(rule)
    except (BadInput, Undecided) as error:
        raise NoSuchRecord(f"khfs has no exact notepad to compare with: {error}") from None
    return None
