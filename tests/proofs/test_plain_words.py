import re

import pytest

from khfs_ref import PRESETS
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.plain_words import plain_words

WITHOUT_A_WITNESS = [
    "engine-equals-model",
    "engine-and-model-allow-the-same-deals",
    "the-seat-to-act-has-a-move",
    "a-guess-is-never-forced",
]
FORBIDDEN = [
    *("that option", "unless"),
    *("picture", "number", "suspect", "weapon", "room"),
    *("twin", "viewer", "world", "premise", "state", "invariant", "model"),
]


def test_the_ids_are_those_of_the_theorems_in_order_and_four_others():
    assert list(plain_words()) == [*THEOREMS, *WITHOUT_A_WITNESS]


@pytest.mark.parametrize("name", plain_words())
def test_each_part_is_one_or_two_sentences_of_plain_text(name):
    says, limit, witness = plain_words()[name]
    assert bool(witness) == (name in THEOREMS)
    for text in (says, limit, witness) if witness else (says, limit):
        assert re.fullmatch(r"[A-Z][^.]+\.( [A-Z][^.]+\.)?", text)
        assert not re.search(r"[`*_=\[\]{}<>]|[A-Z]+-\d", text)


@pytest.mark.parametrize("name", plain_words())
def test_what_a_theorem_says_can_stand_alone_under_any_rules_and_deck(name):
    cards = {card for rules in PRESETS.values() for card in rules.deck.cards}
    phrases = "|".join([*FORBIDDEN, *sorted(cards)])
    assert not re.findall(rf"\b(?:{phrases})s?\b", plain_words()[name].says, re.IGNORECASE)
