"""The two statistical tests: they see what they should, and raise no false alarm."""

from random import Random

import pytest
from tools.suite.zoo import unusual
from tools.suite.zoo.specimen import in_view

from khfs_ref import Accusation, Ask, Pass, Rules, Show, deal, parse_record
from khfs_verify import check
from khfs_verify.conformance.checks.fairness import Dealt, bias
from khfs_verify.conformance.games.thorough_games import sweep
from khfs_verify.conformance.games.twins import long_twins, random_twins
from khfs_verify.conformance.runner import conform


@pytest.mark.parametrize("seed", range(20))
def test_twins_differ_but_not_for_their_viewer(seed):
    random, viewer = Random(seed), (None, 0, 1, 2, 3)[seed % 5]
    twins = random_twins(deal(4, seed=seed), viewer, random, same_centre=seed % 2 == 1, swaps=3)
    assert twins.one != twins.other
    for one, other in zip(twins.one.games(), twins.other.games(), strict=True):
        assert one.view(viewer) == other.view(viewer)


def test_long_twins_are_legal_for_hundreds_of_questions():
    twins = long_twins(deal(5, seed=1), 1, Random(1))
    assert twins.look_alike()
    assert sum(isinstance(event, Ask) for event in twins.other.games()[-1].events) >= 200


@pytest.mark.parametrize("specimen", unusual.SPECIMENS[3:], ids=lambda s: s.name)
def test_honest_extras_raise_no_alarm(edited, specimen):
    assert conform(edited(specimen.edits), cases=["leak.?[05]", "deal.legal", "view-*"]).ok


@pytest.mark.parametrize(
    "secret",
    [
        "f'{RANDOM.random()} {self.solution[0]}'",
        "RANDOM.sample([{'card': card} for card in self.solution], len(self.solution))",
        "{card: RANDOM.random() for card in self.solution}",
    ],
    ids=["in a text", "in a shuffled list", "as keys"],
)
def test_noise_does_not_hide_a_leak_beside_it(edited, secret):
    (failure,) = conform(edited(in_view("extra", secret)), cases=["leak.0[0-4]"]).failures
    assert failure.rules == ("VIEW-7",)
    assert "the key 'extra'" in failure.summary
    games = failure.game.split("# and its twin:")
    assert [check(parse_record(game)).ok for game in games] == [True, True]


def test_a_leak_that_starts_late_is_found(edited):
    late = edited(in_view("hint", "self.solution if len(self.events) > 20 else None"))
    assert conform(late, cases=["leak.long.seat"]).counts == {"fail": 1}


@pytest.mark.parametrize("players", [4, 5])
def test_a_sweep_uses_every_card_and_seat_in_every_role(players):
    games = [script.games()[-1] for script in sweep(Rules(), players)]
    cards, seats = set(Rules().deck.cards), set(range(players))
    events = [event for game in games for event in game.events]
    shown = {(e.player, e.card) for e in events if isinstance(e, Show)}
    assert shown == {(seat, card) for seat in seats for card in cards}
    for kind in (Ask, Pass):
        assert {e.player for e in events if isinstance(e, kind)} == seats
    for correct in (False, True):
        guesses = [e for e in events if isinstance(e, Accusation) and e.correct == correct]
        assert {guess.player for guess in guesses} == seats
        assert {card for guess in guesses for card in guess.cards} == cards


@pytest.mark.parametrize(
    ("rules", "players"), [(Rules(), 4), (Rules(leftovers="dealt"), 6), (Rules("cluedo"), 3)]
)
def test_fair_deals_stay_within_the_false_alarm_rate(rules, players):
    # One in a million cannot be observed, so the same bounds are set to allow one in twelve.
    random = Random(1)

    def sample(size):
        games = (deal(players, rules, seed=random) for _ in range(size))
        return list(map(Dealt.of, games))

    alarms = [bias(rules.deck, sample(size), rate=1.0) for size in [300] * 23 + [5000]]
    assert sum(alarm is not None for alarm in alarms) <= 2
