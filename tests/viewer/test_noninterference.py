"""A seat's page depends only on what that seat saw before the record's first illegal event."""

from dataclasses import replace
from functools import partial
from itertools import product
from random import Random

import pytest

from khfs_ref import Accusation, Ask, Deck, Pass, Rules, Show, deal, parse_record
from khfs_ref.core.rules import OPTIONS
from khfs_ref.records.excerpts import seen_by
from khfs_ref.records.referee import transcribe
from khfs_verify import replay_page, timeline
from khfs_verify.deduction.legality import judge
from khfs_verify.viewer.replay_data import tell
from support import FULL_HEADER

PAIRS = 24
DECK = Deck.custom({"letter": list("abcd"), "mark": list("wxyz")})
FORMULAS = [
    "hidden(a) or hidden(b)",
    "lapsed or passes(2)",
    "asks(0) or K(1, holds(2, w) or holds(0, w))",
]
HOUSE_RULES = [
    {},
    {"no bluffs": "forall s in seats: forall c in cards: asks(s) and named(c) -> not holds(s, c)"},
    {"no second lapse": "not (lapsed and asked(2))"},
]
# What an event of a full record can break. The others are about the deal, or only permit.
BREAKABLE = {
    *("PLAY-1", "PLAY-2", "ASK-1", "ASK-3", "ASK-4", "TURN-1", "TURN-2", "TURN-3", "HOUSE-1"),
    *(f"ANSWER-{number}" for number in range(1, 7)),
    *(f"SHOW-{number}" for number in range(1, 4)),
    *(f"ACCUSE-{number}" for number in range(1, 8)),
    *("VIEW-5", "VIEW-6", "VIEW-9"),
}


def is_legal(record):
    return judge(transcribe(record, hints=False)).ok


def random_record(random, house):
    """A game of three that is legal but for the house rules, cut at any event, with passes lost."""
    options = {option: random.choice(values) for option, values in OPTIONS.items()}
    game = deal(3, Rules(DECK, **options), seed=random)
    for _ in range(random.randint(0, 6)):
        if game.phase != "over":
            game = game.apply(random.choice(game.legal_actions()))
    events = game.events[: len(game.events) - random.randint(0, 1)]
    events = [event for event in events if not isinstance(event, Pass) or random.random() < 0.5]
    return replace(game.record(), rules=replace(game.rules, house=house), events=tuple(events))


def any_events(record):
    """Events of every kind, by every seat, of which most are illegal."""
    solution = record.solution
    for seat in range(4):
        yield Pass(seat)
        yield from (Show(seat, card) for card in DECK.cards)
        for cards in (("a", "w"), ("a", "b"), solution):
            yield from (Ask(seat, cards, to) for to in (None, 0, 1))
            for is_right, centre, hand in product(
                (True, False), (solution, ("a", "b")), (None, ("a",))
            ):
                yield Accusation(seat, cards, is_right, centre, hand)


def twin(record, seat, random):
    """A record with other secrets, that is legal and looks the same to the seat; or None."""

    def view(full):
        seen = seen_by(transcribe(full, hints=False), seat).record
        return seen.events, seen.hands

    for _ in range(60):
        other = deal(3, record.rules.without_house(), seed=random).record()
        events = []
        for event in record.events:
            if isinstance(event, Ask):
                question = event
            elif isinstance(event, Show) and seat not in (event.player, question.player):
                event = replace(event, card=random.choice(question.cards))
            elif isinstance(event, Accusation):
                is_secret = seat != event.player and record.rules.wrong_guess != "announced"
                guess = random.choice(DECK.combinations) if is_secret else event.cards
                event = replace(event, cards=guess, solution=other.solution)
            events.append(event)
        other = replace(other, rules=record.rules, events=tuple(events))
        if other.solution != record.solution and view(other) == view(record) and is_legal(other):
            return other
    return None


def illegal_endings(record, random):
    """For each rule that one more event can break, a record that ends with such an event."""
    events = list(any_events(record))
    random.shuffle(events)
    by_rule = {}
    for event in events:
        longer = replace(record, events=(*record.events, event))
        verdict = judge(transcribe(longer, hints=False))
        if verdict.event == len(record.events):
            by_rule[verdict.rule] = longer
    return by_rule


def test_twins_that_end_in_any_illegal_event_give_the_same_page():
    random = Random(1)
    untried = set(BREAKABLE)
    pairs = 0
    for _ in range(300):
        record = random_record(random, random.choice(HOUSE_RULES))
        seat = random.choice([0, 1, 2, None])
        if not is_legal(record):
            continue
        endings = illegal_endings(record, random)
        rules = sorted(untried.intersection(endings))
        if not rules and pairs < PAIRS:
            rules = [random.choice(sorted(endings))]
        other = twin(record, seat, random) if rules else None
        if other is None:
            continue
        page = partial(replay_page, seat="spectator" if seat is None else seat, formulas=FORMULAS)
        expected = page(random.choice(list(illegal_endings(other, random).values())))
        for rule in rules:
            assert page(endings[rule]) == expected, (rule, endings[rule], other, seat)
        untried.difference_update(rules)
        pairs += 1
        if pairs >= PAIRS and not untried:
            return
    pytest.fail(f"only {pairs} pairs were compared, and none broke {untried}")


def values_on_page(record, seat, formulas):
    data = tell(record, seat, formulas=formulas, with_odds=False).data
    steps = range(len(data["views"][0]["scenes"]))
    return [
        tuple([value for at, value in row["changes"] if at <= step][-1] for row in data["timeline"])
        for step in steps
    ]


def test_a_seats_timeline_is_what_that_seat_knows_in_the_real_game():
    random = Random(2)
    words = {True: "true", False: "false", None: "unknown"}
    for _ in range(20):
        record = random_record(random, random.choice(HOUSE_RULES))
        seat = random.choice([0, 1, 2, "spectator"])
        if is_legal(record):
            moments = timeline(record, FORMULAS, seat).moments
            known = [tuple(map(words.get, moment.values)) for moment in moments]
            assert values_on_page(record, seat, FORMULAS) == known


@pytest.mark.parametrize(
    ("events", "values"),
    [
        ("0 asks KH 5H; 3 shows 5H", ("unknown", "unknown", "false", "true")),
        ("0 asks KH 5H; 2 passes; 3 shows 5H", ("unknown", "unknown", "false", "true")),
        ("0 asks KH 5H; 3 passes; 3 shows 5H", ("true", "true", "false", "true")),
        ("0 asks JC AH; 3 shows 5H", ("unknown", "true", "false", "true")),
    ],
)
def test_an_illegal_answer_does_not_tell_how_the_question_would_have_ended(events, values):
    formulas = ["hidden(KH)", "lapsed", "hidden(JC)", "asks(0)"]
    assert values_on_page(parse_record(FULL_HEADER + events), 0, formulas)[-1] == values
