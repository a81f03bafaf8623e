"""Seats and cards in prose."""

from khfs_ref import Deck, Record, Rules
from khfs_ref.core.deck import KHFS
from khfs_verify.games.names import Names, spaced, viewer_by_number


def names_of(*players, deck=KHFS):
    return Names(Record(Rules(deck), len(players), None, (None,) * len(players), names=players))


def test_seats_are_named_or_numbered():
    names = names_of("North", " ", "We\x1bst")
    assert [names.viewer(seat) for seat in (0, 1, 2, None)] == [
        "North",
        "seat 1",
        "We\\x1bst",
        "a spectator",
    ]
    assert [names.seat_with_number(seat) for seat in (0, 1)] == ["North (seat 0)", "seat 1"]
    assert names.viewers([1, 0], "or") == "seat 1 or North"
    assert names.viewers([]) == viewer_by_number(None) == "a spectator"
    assert viewer_by_number(0) == "seat 0"


def test_a_name_that_looks_like_another_viewer_gets_its_number():
    names = names_of("2", "Spectator", "Ann")
    assert [names.unambiguous_viewer(seat) for seat in (0, 1, 2, None)] == [
        "2 (seat 0)",
        "Spectator (seat 1)",
        "Ann",
        "a spectator",
    ]


def test_cards_are_named_by_name_or_by_number():
    names = names_of("a", "b", "c")
    assert names.cards(["5H", "KH", "JC"]) == names.cards([16, 10, 0]) == "JC, KH and 5H"
    assert names.cards([16, 10], "or") == "KH or 5H"
    assert names.cards([]) == "no card"
    assert names.spaced([16, "KH"]) == spaced(["5H", "KH"]) == "5H KH"


def test_a_custom_deck_is_safe_to_print():
    deck = Deck.custom({"w\nho": ["a\x1b", "b"], "what": ["c", "d"]})
    names = names_of("a", "b", deck=deck)
    assert names.kind(0) == "w\\nho"
    assert names.cards([0]) == names.spaced([0]) == spaced(["a\x1b"]) == "a\\x1b"
