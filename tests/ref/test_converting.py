"""Whatever is written reads back the same, however the players and the cards are called."""

import csv
import io
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from khfs_ref import (
    Accusation,
    Ask,
    Deck,
    Fact,
    Gap,
    Pass,
    Record,
    Rules,
    Show,
    deal,
    parse_record,
    record_to_text,
)
from khfs_ref.core.rules import OPTIONS
from khfs_ref.records.notation.matching import verbs
from khfs_ref.records.notation.sheet_writer import record_to_sheet
from khfs_ref.records.notation.words import RESERVED
from khfs_ref.records.record_json import record_to_json_text
from khfs_verify import strategies

pytestmark = pytest.mark.filterwarnings("ignore::khfs_ref.errors.InputWarning")

KEYWORDS = sorted({*RESERVED, *verbs()})
PHRASE_WORDS = [
    *("nobody", "no one", "everyone", "centre", "the centre", "face up", "house", "my", "me"),
    *("or", "and", "for", "to", "of", "one", "none", "a", "card", "the", "reveals", "asker"),
    *("1", "2", "Ann", "Bo", "Ann and Bo", "lead", "pipe", "=1+1", "-", "@x", "Ann's", "“q”"),
    *("someone", "not noted", "not", "noted", "face down", "face", "down", "Ann or Bo"),
]
ODD_TEXT = st.text(min_size=1, max_size=8) | st.sampled_from([*KEYWORDS, *PHRASE_WORDS])


def assert_converts(record):
    assert parse_record(record_to_text(record)) == record
    assert parse_record(record_to_json_text(record)) == record
    for delimiter in ",\t":
        sheet = record_to_sheet(record, delimiter)
        assert parse_record(sheet) == record
        cells = [
            cell for row in csv.reader(io.StringIO(sheet), delimiter=delimiter) for cell in row
        ]
        assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for cell in cells)


@given(strategies.games(max_actions=10), st.data())
def test_any_game_converts_with_any_names(game, data):
    names = data.draw(st.lists(ODD_TEXT, min_size=game.players, max_size=game.players))
    assert_converts(replace(game.record(), names=tuple(names)))
    assert_converts(replace(game.record_for(1), names=tuple(names)))


@given(st.lists(ODD_TEXT, min_size=6, max_size=6, unique=True), st.data())
def test_any_deck_converts(names, data):
    rules = Rules(Deck.custom({names[0]: names[:3], names[1]: names[3:]}))
    game = data.draw(strategies.games(st.just(deal(2, rules, seed=1)), max_actions=10))
    assert_converts(game.record())
    assert_converts(game.record_for(0))


@given(st.dictionaries(ODD_TEXT, ODD_TEXT | st.just('holds(0, "C#") # x'), max_size=3), ODD_TEXT)
def test_any_house_rules_convert(house, name):
    assert_converts(Record(Rules(house=house), 2, None, (None, None), names=(name, "house a")))


def awkward_record(random):
    """Any options, names that are the words of phrases, and events that need not be legal."""

    def word():
        return random.choice(PHRASE_WORDS if random.random() < 0.8 else KEYWORDS)

    def some_cards(least=0):
        return tuple(random.choices([*cards, "joker"], k=random.randint(least, 3)))

    def maybe(value):
        return random.choice([value, None])

    cards = random.sample(PHRASE_WORDS, 7)
    options = {option: random.choice(values) for option, values in OPTIONS.items()}
    rules = Rules(
        Deck.custom({"a": cards[:3], "b": cards[3:]}), **options | {"leftovers": "face_up"}
    )
    game = deal(3, rules, seed=random)
    for _ in range(4):
        game = game.apply(random.choice(game.legal_actions())) if game.phase != "over" else game
    seat, hand = random.randint(-1, 3), some_cards() if rules.out_hand == "revealed" else None
    has_gaps = rules.turns != "after_shower"
    events = (
        *game.view(0).events,
        Fact(maybe(seat), random.choice(cards), random.random() < 0.5),
        Fact(maybe(seat), None, random.random() < 0.5, some_cards(1)),
        Fact("face_down", random.choice(cards), random.random() < 0.5),
        Fact("face_down", None, random.random() < 0.5, some_cards(1)),
        Ask(0, (cards[0], cards[3])),
        *[Gap(maybe(tuple(random.sample(range(3), random.randint(1, 2)))))] * has_gaps,
        Ask(seat, some_cards()),
        Pass(seat),
        Show(seat, maybe(random.choice(cards))),
        Accusation(seat, maybe(some_cards()), random.random() < 0.5, maybe(some_cards()), hand),
    )
    names = tuple(word() if random.random() < 0.7 else f"{word()} {word()}" for _ in range(3))
    return replace(game.record_for(0), names=names, events=events)


def test_a_declared_name_beats_every_phrase():
    random = Random(1)
    for _ in range(150):
        assert_converts(awkward_record(random))


def test_a_sheet_has_a_question_in_each_row_and_no_formula():
    text = 'players: "=Ann", Bo, Cy, Di\n0 asks QS 3H; Cy shows QS; Bo asks KH 5H; Cy asks JD 2H'
    assert record_to_sheet(parse_record(f"{text}; nobody shows; Di lacks QS")).splitlines()[2:] == [
        "asker,picture,number,shower,card",
        '"""=Ann""",QS,3H,Cy,QS',
        "Bo,KH,5H,,",
        "Cy,JD,2H,nobody,",
        "Di lacks QS,,,,",
    ]
