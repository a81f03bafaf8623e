"""What a page holds: the right odds at every step, and nothing that its viewer did not see."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from khfs_ref import Accusation, Accuse, Ask, BadInput, Pass, Rules, new_game, parse_record
from khfs_ref.records.referee import transcribe
from khfs_verify import IllegalRecord, Undecided, replay_page
from khfs_verify.knowledge.counting.odds import count_deals
from khfs_verify.knowledge.evidence import gather
from khfs_verify.strategies import games
from khfs_verify.viewer import counting
from khfs_verify.viewer.story import tell
from support import FULL_HEADER, HANDS, SEAT_0_HEADER, example_game


def scenes(story, key="text", view=0):
    return [story.data["scenes"][number][key] for number in story.data["views"][view]["scenes"]]


def deals(story):
    numbers = story.data["views"][0]["odds"]
    return [None if n is None else int(story.data["odds"][n]["deals"]) for n in numbers]


def moments(game):
    now = new_game(game.solution, game.hands, game.rules)
    yield now
    for event in game.events:
        if not isinstance(event, Pass):
            is_guess = isinstance(event, Accusation)
            now = now.apply(Accuse(event.player, event.cards) if is_guess else event)
            yield now


@settings(max_examples=40)
@given(games(max_actions=10), st.data())
def test_each_step_has_the_odds_and_the_status_of_the_view_at_that_moment(game, data):
    seat = data.draw(st.integers(0, game.players - 1))
    story = tell(game.record(), seat)
    told = zip(moments(game), story.data["views"][0]["odds"], scenes(story, "roles"), strict=True)
    for now, number, roles in told:
        odds = count_deals(gather(transcribe(now.record_for(seat))))
        assert story.data["odds"][number]["counts"] == [list(map(str, row)) for row in odds.counts]
        words = [role.split(", ") for role in roles]
        for other in range(game.players):
            assert ("out" in words[other]) == (other in now.out)
            assert ("wins" in words[other]) == (other == now.winner)
            assert ("owes" in words[other]) == (now.phase == "show" and other == now.to_act)
            assert "asks next" not in words[other] or (now.phase, now.to_act) == ("ask", other)


@settings(max_examples=25)
@given(games(max_actions=8), st.data())
def test_a_seats_page_is_the_page_of_that_seats_own_record(game, data):
    seat = data.draw(st.sampled_from([*range(game.players), None]))
    page = replay_page(game.record(), seat="spectator" if seat is None else seat)
    assert page == replay_page(game.record_for(seat))


def twins():
    """Two games that differ in the centre, three hands, a shown card and a secret guess."""
    hands = (
        HANDS[0],
        ("JD", "QD", "KH", "3H", "6H"),
        ("10H", "QH", "JH", "5H", "8H"),
        ("JS", "QS", "KS", "9H", "4H"),
    )
    one, other = example_game(), new_game(("7H", "KD"), hands)
    return (
        game.ask(0, "JD", "AH").show(1, "JD").ask(1, "JH", "8H").show(2, card).accuse(3, "KC", sons)
        for game, card, sons in ((one, "JH", "2H"), (other, "8H", "AH"))
    )


@pytest.mark.parametrize("seat", [0, "spectator", 1, 2, 3, None])
def test_twin_games_give_the_same_bytes_to_just_those_who_cannot_tell_them_apart(seat):
    one, other = (replay_page(game.record(), seat=seat) for game in twins())
    assert (one == other) == (seat in (0, "spectator"))


def test_a_seats_page_does_not_say_why_a_full_record_is_illegal():
    start = f"{FULL_HEADER}0 asks JD 3H; 1 shows JD; 1 asks JH 9H\n"
    not_held, not_named = (parse_record(f"{start}2 shows {card}") for card in ("9H", "QH"))
    assert replay_page(not_held, seat=0) == replay_page(not_named, seat=0)
    assert "breaks a rule" in tell(not_held, 0).data["fault"]
    assert "event 3 (line 8) breaks SHOW-3" in tell(not_held).data["fault"]


def test_an_accuser_sees_the_centre_even_if_the_full_record_leaves_that_out():
    record = parse_record(f"{FULL_HEADER}0 asks KH 5H; 2 accuses KH 6H: wrong, sees ?")
    assert scenes(tell(record, 2))[-1].endswith("Seat 2 sees K♥ and 5♥, and is out.")
    assert scenes(tell(record, 1))[-1] == "Seat 2 writes a guess: wrong. Seat 2 is out."


def test_facts_take_their_place_among_the_passes():
    events = "0 asks QS 3H; 1 passes; 3 lacks QS; 2 passes; 1 holds KD; 3 shows"
    story = tell(parse_record(SEAT_0_HEADER + events))
    assert scenes(story)[1:] == [
        "Seat 0 asks: “The Queen of Spades has three sons.” Seat 1 passes.",
        "Learnt on the side: Seat 3 does not hold Q♠.",
        "Seat 2 passes. Seat 3 owes a card.",
        "Learnt on the side: Seat 1 holds K♦.",
        "Seat 3 shows a card to Seat 0.",
    ]
    *learning, shown = deals(story)
    assert learning == sorted(set(learning), reverse=True)
    assert shown == learning[-1]


def test_a_contradictory_record_is_told_up_to_the_contradiction():
    story = tell(parse_record(f"{SEAT_0_HEADER}0 asks QS 3H; 1 shows QS\n1 asks QS 4H; 2 shows QS"))
    assert story.verdict.event == 3
    assert len(deals(story)) == 4
    assert min(deals(story)) > 0


@pytest.mark.parametrize(
    ("options", "guessers", "ending"),
    [
        ({}, (0, 1, 2, 3), "Everyone is out, and nobody wins."),
        ({"last_player": "wins"}, (0, 1, 3), "Seat 2 wins as the last player in."),
    ],
)
def test_endings_are_told(options, guessers, ending):
    game = example_game(**options).ask(0, "KH", "5H")
    for seat in guessers:
        game = game.accuse(seat, "JC", "AH")
    assert scenes(tell(game.record()))[-1].endswith(ending)


def test_a_long_game_is_counted_only_when_it_teaches_something(monkeypatch):
    counts = []
    monkeypatch.setattr(counting, "count_deals", lambda e: counts.append(e) or count_deals(e))
    record = example_game(turns="free").record()
    story = tell(replace(record, events=(Ask(0, ("KH", "5H")),) * 1000), 1)
    assert (len(deals(story)), len(counts), len(story.data["scenes"])) == (1001, 2, 2)


def test_odds_past_the_budget_are_missing_and_never_stale(monkeypatch):
    def count_or_give_up(evidence):
        if len(evidence.clues) == 1:
            raise Undecided("too many")
        return count_deals(evidence)

    record = parse_record(f"{SEAT_0_HEADER}1 holds QS; 1 holds KS; 1 holds JS; 1 holds JD")
    exact = deals(tell(record))
    monkeypatch.setattr(counting, "count_deals", count_or_give_up)
    story = tell(record)
    assert deals(story) == [exact[0], None, None, *exact[3:]]
    assert not story.has_all_odds


def test_what_cannot_be_shown_is_refused():
    with pytest.raises(IllegalRecord, match="DEAL-2"):
        replay_page(parse_record(FULL_HEADER.replace("JD", "JC")))
    with pytest.raises(BadInput, match="only what seat 0 saw"):
        replay_page(parse_record(SEAT_0_HEADER), seat="spectator")
    for seat in (4, -1, "North"):
        with pytest.raises(BadInput, match="seat"):
            replay_page(new_game(("KH", "5H"), HANDS, Rules()).record(), seat=seat)
