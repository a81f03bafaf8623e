"""Notes with gaps, for the differential tests: how to make them, and which deals fit them.

A deal fits if the engine can play every question on it so that the viewer sees what was noted. That
is tried deal by deal, with no constraints and no referee, so it shares nothing with ``deduce``.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from khfs_ref import Accusation, Ask, Fact, Game, Record, Show
from khfs_ref.core import engine, moves
from khfs_ref.core.events import FACE_DOWN, Gap, RecordEvent
from khfs_verify.selfcheck.brute_force import all_deals


def with_gaps(record: Record, gaps: int, random: Random) -> Record:
    """A viewer's record, which has every pass, with up to so many answers blurred into gaps."""
    turns = turns_of(record.events)
    # A question that waits for a card has no answer to blur.
    complete = turns[:-1] if record.card_owed else turns
    answered = [turn for turn in complete if isinstance(turn[0], Ask)]
    table = moves.stand_in(record.rules, record.players)
    for turn in random.sample(answered, min(gaps, len(answered))):
        ask, *answers = turn
        assert isinstance(ask, Ask)
        noted = random.choice((0, random.randrange(len(answers))))
        waiting = engine.answerers(table, ask.player, ask.to)[noted:]
        shower = _next_to_show(answers[noted:])
        share = random.choice((0.5, 1))  # of the other seats that are suspected too
        showed = tuple(seat for seat in waiting if seat == shower or random.random() < share)
        turn[1 + noted :] = [Gap(None if shower is None or random.random() < 0.1 else showed)]
    return replace(record, events=tuple(event for turn in turns for event in turn), lines=())


def with_a_look_face_down(record: Record, game: Game, random: Random) -> Record:
    """The record with a true fact about the cards that lie face down, if there are any."""
    if not game.face_down:
        return record
    cards = tuple(random.sample(game.rules.deck.cards, 2))
    fact = Fact(FACE_DOWN, None, not set(cards).isdisjoint(game.face_down), cards)
    return replace(record, events=(fact, *record.events), lines=())


def deals_that_fit(record: Record, start: Game) -> list[Game]:
    """Among the deals of the table of ``start``. The record has no guess, and no card owed."""
    owner = record.owner
    turns = turns_of(record.events)
    deals = all_deals(start)
    if owner is not None:
        deals = [deal for deal in deals if deal.hands[owner] == start.hands[owner]]
    return [deal for deal in deals if _fits(deal, turns, owner)]


def _fits(game: Game, turns: Sequence[Sequence[RecordEvent]], viewer: int | None) -> bool:
    for first, *noted in turns:
        if isinstance(first, Fact):
            assert first.player == FACE_DOWN
            if set(first.named).isdisjoint(game.face_down) == first.holds:
                return False
            continue
        assert isinstance(first, Ask)
        answers_from = len(game.events) + 1
        # Which card was shown has no bearing on later questions, so one way is enough.
        for later in _answered(game.apply(first)):
            if agrees(later.view(viewer).events[answers_from:], noted):
                game = later
                break
        else:
            return False
    return True


def _answered(game: Game) -> Iterator[Game]:
    """The game after each way to answer its question."""
    if game.phase != "show":
        yield game
        return
    for show in game.legal_actions():
        yield from _answered(game.apply(show))


def agrees(seen: Sequence[RecordEvent], noted: Sequence[RecordEvent]) -> bool:
    *before, last = noted
    if not isinstance(last, Gap):
        return list(seen) == list(noted)
    rest = seen[len(before) :]
    is_shown_so = last.showed is None or _next_to_show(rest) in last.showed
    return list(seen[: len(before)]) == before and is_shown_so


def _next_to_show(answers: Sequence[RecordEvent]) -> int | None:
    return next((event.player for event in answers if isinstance(event, Show)), None)


def turns_of(events: Sequence[RecordEvent]) -> list[list[RecordEvent]]:
    """Each question with its answers, and each guess or fact alone."""
    turns: list[list[RecordEvent]] = []
    for event in events:
        if isinstance(event, Ask | Accusation | Fact):
            turns.append([])
        turns[-1].append(event)
    return turns
