"""Finding a record that needs a kind of reasoning, and the shortest that a notepad gets wrong."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from random import Random

from khfs_ref import Accusation, Ask, Record, Rules
from khfs_ref.records.referee import transcribe
from khfs_verify.conformance.notepads.needs import CLUES_FOR, cells_needing
from khfs_verify.conformance.notepads.scenarios import Sitting, random_sitting
from khfs_verify.deduction.evidence import gather

_GAMES_AT_A_TABLE = 3  # before the next table has its turn
_FEWEST_GAMES = 12


def sitting_that_needs(
    reasoning: str, tables: Sequence[tuple[Rules, int]], random: Random
) -> Sitting | None:
    """It ends at the turn after which that reasoning first settles a cell."""
    for game in range(max(_FEWEST_GAMES, _GAMES_AT_A_TABLE * len(tables))):
        rules, players = tables[game // _GAMES_AT_A_TABLE % len(tables)]
        sitting = random_sitting(rules, players, random, None if game % 6 == 5 else reasoning)
        if (events := _events_until_needed(reasoning, sitting.record())) is not None:
            return next(s for s in sitting.beginnings() if len(s.record().events) >= events)
    return None


def _events_until_needed(reasoning: str, record: Record) -> int | None:
    evidence, is_clue = gather(transcribe(record)), CLUES_FOR.get(reasoning)
    starts = (n for n, event in enumerate(record.events) if isinstance(event, Ask | Accusation))
    notes = None
    for end in (*starts, len(record.events)):
        so_far = replace(evidence, clues=tuple(c for c in evidence.clues if c.entry.position < end))
        is_news, notes = so_far.notes != notes, so_far.notes
        has_clues = is_clue is None or any(map(is_clue, so_far.clues))
        if is_news and has_clues and cells_needing(reasoning, so_far):
            return end
    return None


def shortest(sitting: Sitting, fails: Callable[[Sitting], bool]) -> Sitting:
    """No run of turns can be left out of the result."""

    def first(candidates: Iterable[Sitting]) -> Sitting | None:
        return next(filter(fails, candidates), None)

    sitting = first(sitting.beginnings()) or sitting
    while shorter := first(sitting.shorter()):
        sitting = shorter
    return sitting
