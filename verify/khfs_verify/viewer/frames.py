"""A transcript cut into the steps that the viewer shows, with the state of play after each."""

from collections.abc import Iterator
from dataclasses import dataclass

from khfs_ref import Accusation, Accuse, Ask, Fact, Pass, Show
from khfs_ref.core import engine
from khfs_ref.core.engine import NOBODY, Deal, State
from khfs_ref.core.events import RecordEvent
from khfs_ref.records.referee import Transcript


@dataclass(frozen=True)
class Frame:
    """A question with its passes, a show, an accusation or a fact. The deal has no ``events``.

    ``passed`` are the seats that have passed on the last question. ``state.shower`` is known
    as soon as the passes are, one step before the show.
    """

    events: tuple[RecordEvent, ...]
    state: State
    passed: tuple[int, ...]
    next_asker: int


def frames_of(transcript: Transcript) -> list[Frame]:
    """The steps of a transcript in which every entry is legal."""
    record = transcript.record
    # Turns and endings do not depend on the hands, so the engine can tell them from empty ones.
    deal = Deal(record.rules, (), (frozenset(),) * record.players)
    state, passed, is_open = State(), tuple[int, ...](), False
    steps = [Frame((), state, passed, engine.to_act(deal, state))]
    owing = NOBODY
    for events, then_owes in _groups(transcript):
        if isinstance(first := events[0], Ask):
            state, passed, is_open = engine.step(deal, state, first)[0], (), True
        elif isinstance(first, Accusation):
            state = _after_accusation(deal, state, first)
        passed += tuple(event.player for event in events if isinstance(event, Pass))
        is_open = is_open and not isinstance(first, Show) and len(passed) < record.players - 1
        owing = owing if isinstance(first, Fact) else then_owes
        next_asker = NOBODY if is_open else engine.to_act(deal, state)
        steps.append(Frame(events, state._replace(shower=owing), passed, next_asker))
    return steps


def _groups(transcript: Transcript) -> Iterator[tuple[tuple[RecordEvent, ...], int]]:
    """The events of each step, and the seat whose show is the next thing to happen in play."""
    groups: list[list[RecordEvent]] = []
    for entry in transcript.entries:
        if isinstance(entry.event, Pass) and isinstance(groups[-1][-1], Ask | Pass):
            groups[-1].append(entry.event)
        else:
            groups.append([entry.event])
    owing = [NOBODY if transcript.owing is None else transcript.owing]
    for first, *_ in reversed(groups[1:]):
        shower = first.player if isinstance(first, Show) else NOBODY
        owing.append(owing[-1] if isinstance(first, Fact) else shower)
    return zip(map(tuple, groups), reversed(owing), strict=False)


def _after_accusation(deal: Deal, state: State, accusation: Accusation) -> State:
    guess = deal.rules.deck.combinations[0]
    stand_in = deal._replace(solution=guess if accusation.correct else ())
    return engine.step(stand_in, state, Accuse(accusation.player, guess))[0]
