"""The two statistical tests: they see what they should, and raise no false alarm."""

from random import Random

import pytest

from khfs_ref import PRESETS, Accusation, Ask, Pass, Rules, Show, deal, parse_record
from khfs_verify import check
from khfs_verify.conformance.checks.fairness import Dealt, bias
from khfs_verify.conformance.checks.noninterference import long_twins, random_twins
from khfs_verify.conformance.generation.sweeps import sweep
from khfs_verify.conformance.runner import conform
from tests.fakes import command, in_process
from tests.fakes.correct import VARIANTS
from tests.fakes.overriding import in_view
from tests.fakes.plain import Plain


@pytest.mark.parametrize("seed", range(20))
def test_twins_differ_but_not_for_their_viewer(seed):
    random, viewer = Random(seed), (None, 0, 1, 2, 3)[seed % 5]
    presets = [rules for rules in PRESETS.values() if not rules.hand_size]
    rules = [*presets, Rules(answers="chosen", out_hand="revealed")][seed // 4]
    twins = random_twins(
        deal(4, rules, seed=seed), viewer, random, same_centre=seed % 2 == 1, swaps=3
    )
    assert twins.one != twins.other
    for one, other in zip(twins.one.games(), twins.other.games(), strict=True):
        assert one.view(viewer) == other.view(viewer)


def test_long_twins_are_legal_for_hundreds_of_questions():
    twins = long_twins(deal(5, seed=1), 1, Random(1))
    assert twins.look_alike()
    assert sum(isinstance(event, Ask) for event in twins.other.games()[-1].events) >= 200


@pytest.mark.parametrize("variant", VARIANTS)
def test_honest_extras_raise_no_alarm(variant):
    assert conform(in_process(variant), cases=["leak.[15]5", "view-[37]*"]).ok


@pytest.mark.parametrize(
    "secret",
    [
        lambda g: f"{g.random.random()} {g.solution[0]}",
        lambda g: g.random.sample([{"card": card} for card in g.solution], len(g.solution)),
        lambda g: {card: g.random.random() for card in g.solution},
    ],
    ids=["in a text", "in a shuffled list", "as keys"],
)
def test_noise_does_not_hide_a_leak_beside_it(secret):
    (failure,) = conform(in_process(in_view("extra", secret)), cases=["leak.0[0-4]"]).failures
    assert failure.rules == ("VIEW-7",)
    assert "the key 'extra'" in failure.summary
    games = failure.game.split("# and its twin:")
    assert [check(parse_record(game)).ok for game in games] == [True, True]


@pytest.mark.parametrize(
    ("secret", "path"),
    [
        (lambda g: {"log": ["x" * 900], "notes": [{}, {"a b": g.solution[0]}]}, "notes[1]['a b']"),
        (lambda g: {"log": f"{'so far ' * 200}{g.solution[0]}{' and on' * 200}"}, "log"),
    ],
)
def test_a_leak_is_shown_at_its_first_difference(secret, path):
    (failure,) = conform(in_process(in_view("extra", secret)), cases=["leak.0[0-4]"]).failures
    assert failure.summary.endswith(f"first at extra.{path}")
    for shown, game in ((failure.expected, failure.record), (failure.actual, failure.twin)):
        assert game["solution"][0] in shown
        assert len(shown) < 100


def test_a_leak_that_starts_late_is_cut_down_to_the_questions_that_it_needs():
    late = in_view("hint", lambda g: g.solution if len(g.logged("ask")) >= 20 else None)
    (failure,) = conform(in_process(late), cases=["leak.long.seat"]).failures
    assert sum(action["type"] == "ask" for action in failure.actions) == 20
    assert failure.actions[-1]["type"] == "ask"


def test_a_leak_that_needs_one_answer_is_cut_down_to_it():
    def choices(g):
        return [len(set(g.named) & set(g.hands[e["player"]])) for e in g.logged("show")[-1:]]

    (failure,) = conform(in_process(in_view("of", choices)), cases=["leak.[01]?"]).failures
    assert [action["type"] for action in failure.actions] == ["ask", "show"]
    assert failure.record["hands"] != failure.twin["hands"]


def test_a_leak_in_a_refusal_is_found_with_no_views():
    telling = {Plain.refuse: lambda g, *_: str(g.solution)}
    (failure,) = conform(in_process("lacks all five", telling), cases=["leak.00"]).failures
    assert (failure.rules, len(failure.actions)) == (("VIEW-7",), 1)


def test_the_order_of_the_cards_that_lie_face_up_must_not_follow_the_centre():
    def turned(g, view):
        return view | {"face_up": sorted(view["face_up"], reverse=min(g.solution) < "5")}

    assert conform(in_process({Plain.view: turned}), cases=["leak.face-up"]).counts == {"fail": 1}


def test_a_shuffle_must_start_anew_in_each_process():
    seeded = command("the shuffle starts from the same seed in every process")
    (failure,) = conform(seeded, cases=["deal.new-seed"]).failures
    assert failure.rules == ("DEAL-5",)
    assert conform(command(), cases=["deal.new-seed"]).ok


@pytest.mark.parametrize(
    ("rules", "players"),
    [
        (Rules(), 4),
        (PRESETS["master-detective"], 5),
        (Rules("cluedo", "face_up", "after_shower", accusers="asker"), 4),
    ],
)
def test_a_sweep_uses_every_card_and_seat_in_every_role(rules, players):
    games = [script.games()[-1] for script in sweep(rules, players)]
    cards, seats = set(rules.deck.cards), set(range(players))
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
    ("rules", "players"),
    [
        (Rules(), 4),
        (Rules(leftovers="dealt"), 6),
        (Rules("cluedo", "face_up"), 4),
        (PRESETS["cluedo-duel"], 2),
    ],
)
def test_fair_deals_stay_within_the_false_alarm_rate(rules, players):
    # One in a million cannot be observed, so the same bounds are set to allow one in twelve.
    random = Random(1)

    def sample(size):
        games = (deal(players, rules, seed=random) for _ in range(size))
        return list(map(Dealt.of, games))

    alarms = [bias(rules.deck, sample(size), rate=1.0) for size in [300] * 23 + [2000]]
    assert sum(alarm is not None for alarm in alarms) <= 2


def test_a_bias_of_the_cards_left_over_is_not_blamed_on_a_hand():
    rules, random = Rules(leftovers="face_down"), Random(1)
    games = (deal(3, rules, seed=random) for _ in range(1500))
    pictures = set(rules.deck.kinds[0])
    sample = [Dealt.of(game) for game in games if not pictures & set(game.face_down)]
    assert bias(rules.deck, sample).startswith("the cards left over have ")
