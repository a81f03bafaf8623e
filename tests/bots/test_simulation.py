import json
from random import Random

import pytest

from khfs_ref import PRESETS, Ask, BadInput, Rules, Show, parse_record, replay
from khfs_verify import check, query, simulate
from khfs_verify.bots import statistics
from khfs_verify.bots.heuristics import deducing_bot
from khfs_verify.bots.loading import BotFault
from support import ROOT

EXAMPLES = ROOT / "examples" / "bots"


def logged(*arguments, **options):
    lines = []
    found = simulate(*arguments, on_game=lines.append, **options)
    return found, [(json.loads(line)["simulation"], parse_record(line)) for line in lines]


def test_results_depend_on_the_seed_but_not_on_the_processes():
    found = simulate(60, bots=["random"], jobs=2)
    assert found == simulate(60, bots=["random"], jobs=1)
    assert found != simulate(60, bots=["random"], seed=2)
    assert sum(share.value for share in (*found.wins, found.no_winner)) == pytest.approx(1)
    assert found.questions.low < found.questions.value < found.questions.high


def test_deduction_beats_chance_from_every_seat_on_the_same_deals():
    found, games = logged(18, 3, PRESETS["cluedo"], bots=["random", "deducing", "random"])
    assert found.wins[1].value > 0.9
    assert all(share.value > 0.25 for share in found.seat_wins)
    assert [about["bots"].index("deducing") for about, _ in games[:4]] == [1, 2, 0, 1]
    assert found.deals == len({record.hands for _, record in games}) == 6
    assert len({record.hands for _, record in games[:3]}) == 1
    fixed = simulate(4, 3, PRESETS["cluedo"], bots=["random", "deducing", "random"], rotate=False)
    assert (fixed.deals, fixed.wins) == (4, fixed.seat_wins)


def test_a_formula_is_dated_as_a_query_dates_it():
    formulas = ["lapsed", "solved(0)", "false"]
    found, games = logged(3, watch=formulas)
    for about, record in games:
        assert replay(record).winner == about["winner"]
        for formula in formulas:
            first = about["first_true"][formula]
            assert query(record, f"once({formula})").value == (first is not None)
            if first:
                assert not query(record, f"once({formula})", after=first - 1).value
    firsts = [about["first_true"]["solved(0)"] for about, _ in games]
    assert found.formulas[1].questions.value == pytest.approx(sum(firsts) / 3)
    assert (found.formulas[2].share.value, found.formulas[2].questions) == (0, None)


def test_two_sides_play_the_same_deals_and_differ_by_what_each_measures_alone():
    other = Rules(shown_to="everyone")
    found, alone = simulate(12, versus_rules=other), simulate(12, 4, other)
    assert (found.versus, found.same_deals) == (alone, True)
    assert found.difference.questions.value == pytest.approx(
        alone.questions.value - found.questions.value
    )
    assert not simulate(2, versus_rules=PRESETS["cluedo"]).same_deals


def test_a_position_with_no_legal_move_is_counted_and_shown():
    found = simulate(3, rules=Rules(house={"mute": "forall s in seats: not shows(s)"}))
    assert (found.no_move.value, found.no_winner.value) == (1, 1)
    assert check(found.stuck_game).ok


@pytest.mark.parametrize(
    "name",
    ["simple.py", *(f"bluffing.py:{name}" for name in ("never", "always", "trusting"))]
    + [f"showing.py:{name}" for name in ("old_card", "fresh_card", "largest_kind")],
)
def test_the_example_bots_beat_chance(name):
    found = simulate(2, 2, bots=[str(EXAMPLES / name), "random"])
    assert found.wins[0].value >= 0.5


def test_a_duel_has_two_seats_and_ends_also_for_a_bot_that_asks_what_it_knows():
    found, games = logged(
        2, rules=PRESETS["cluedo-duel"], bots=[str(EXAMPLES / "simple.py")], versus_bots="deducing"
    )
    assert (found.bots[1:], found.given_up.value) == ((str(EXAMPLES / "simple.py"),), 0)
    for about, record in games:
        game = replay(record)
        assert (game.phase, game.winner, len(game.face_down)) == ("over", about["winner"], 4)


def raising(turn):
    return {}["oops"] if len(turn.view.events) > 2 else deducing_bot(turn)


def hanging(turn):
    while True:
        try:
            sum(range(1000))
        except Exception:
            continue


@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        (raising, r"raised KeyError: 'oops'\n.*test_simulation.py\", line \d+, in raising"),
        (lambda turn: exit(0), "raised SystemExit"),
        (lambda turn: None, "no action, when a question is due"),
        (lambda turn: "QS 3H", "returned 'QS 3H', which is no action"),
        (lambda turn: Ask(0, None), "which is no action"),
        (lambda turn: Ask(1, ("QS", "3H")), "of another seat"),
        (lambda turn: Ask(0, ("QS", "KS")), "ASK-1"),
        (lambda turn: Show(0, "QS"), "SHOW-1"),
    ],
)
def test_a_bot_that_misbehaves_is_reported_with_its_game(bot, cause):
    with pytest.raises(BotFault, match=cause) as caught:
        simulate(2, bots=bot)
    assert caught.value.game == 0
    assert check(caught.value.record).ok


def test_a_bot_that_hangs_is_reported_with_where_it_was():
    with pytest.raises(BotFault, match=r"no answer within 0.5 s\n.*in hanging"):
        simulate(2, bots=hanging, seconds=0.5)


def test_a_bot_is_held_to_the_house_rules_and_to_its_turn():
    def bluffer(turn):
        return Ask(turn.seat, ["QS", "3H"])

    with pytest.raises(BotFault, match=r"'no queens' is broken \(rule HOUSE-1\)"):
        simulate(2, rules=Rules(house={"no queens": "not named(QS)"}), bots=bluffer)
    with pytest.raises(BotFault, match="it may only accuse or return None"):
        simulate(2, rules=Rules(turns="free", accusers="turn"), bots=bluffer)


def test_a_class_is_made_anew_for_each_seat_and_game():
    made = []

    class Counting:
        def __init__(self):
            made.append(self)

        def __call__(self, turn):
            return deducing_bot(turn)

    assert simulate(2, bots=Counting).wins == simulate(2).wins
    assert len(made) == 8


@pytest.mark.parametrize(
    ("bots", "code", "message"),
    [
        (["deducer"], "", "did you mean 'deducing'.*deducing, random or a Python file"),
        (["random"] * 2, "", "or 4, not 2"),
        (["absent.py"], "", "no such file"),
        (["bot.py"], "def play(turn): pass", "no function act.*bot.py:play"),
        (["bot.py"], "\ndef act(turn:", "SyntaxError.*line 2"),
        (["bot.py"], "import nothing_at_all", "ModuleNotFoundError"),
    ],
)
def test_a_bot_that_cannot_be_loaded_is_refused(tmp_path, monkeypatch, bots, code, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bot.py").write_text(code)
    with pytest.raises(BadInput, match=message):
        simulate(2, bots=bots)


def test_independent_games_get_the_textbook_intervals():
    half, none = statistics.share([[1], [0]] * 5), statistics.share([[0]] * 10)
    assert (half.low, half.high) == pytest.approx((0.2366, 0.7634), abs=1e-4)
    assert (none.low, none.high) == pytest.approx((0, 0.2775), abs=1e-4)
    students = statistics.mean([[value] for value in range(11)], 100)
    assert students.high - students.value == pytest.approx(2.228, abs=2e-3)


def test_playing_a_deal_again_to_the_same_end_narrows_no_interval():
    once, again = ([[value] * times for value in (1, 0, 0, 1, 0, 0)] for times in (1, 4))
    assert vars(statistics.share(again)) == pytest.approx(vars(statistics.share(once)))
    assert statistics.mean(again, 1) == statistics.mean(once, 1)


def test_intervals_cover_the_truth_95_times_in_100_and_pairing_narrows_them():
    random, shares, differences = Random(1), [], []
    for _ in range(400):
        luck = [random.random() for _ in range(40)]
        shares.append(statistics.share([[random.random() < p for _ in range(4)] for p in luck]))
        first, second = ([[50 * p + random.gauss(gain, 1)] for p in luck] for gain in (0, 1))
        differences.append(statistics.difference(first, second, 100))
    for estimates, truth in ((shares, 0.5), (differences, 1)):
        assert 0.92 < sum(each.low <= truth <= each.high for each in estimates) / 400 < 0.98
    assert max(each.high - each.low for each in differences) < 2


def test_a_split_sorts_the_very_games_that_are_played_without_it():
    formula = "count(c in picture: holds(0, c)) >= 3"
    found, games = logged(24, split=[formula, "hidden(KH) and hidden(KS)"], by_hand=True)
    assert games == logged(24)[1]

    def pictures(hand):
        return sum(card[0] in "JQK" for card in hand)

    split, never = found.splits
    for part, holds in ((split.holds, True), (split.fails, False)):
        kept = [about for about, game in games if (pictures(game.hands[0]) >= 3) == holds]
        assert part.games == len(kept)
        assert part.questions.value == sum(about["questions"] for about in kept) / len(kept)
        assert part.seat_wins[0].value == sum(about["winner"] == 0 for about in kept) / len(kept)
    assert (never.holds, never.fails.questions) == (None, found.questions)
    hands = [(pictures(h), a["winner"] == s) for a, g in games for s, h in enumerate(g.hands)]
    assert [(each.kind, each.cards, each.hands, each.wins.value) for each in found.hand_wins] == [
        ("picture", cards, len(wins), sum(wins) / len(wins))
        for cards in range(6)
        if (wins := [has_won for count, has_won in hands if count == cards])
    ]


@pytest.mark.parametrize("formula", ["lapsed", "solved(0)", "holds(0, KH) and not shows(0, KH)"])
def test_a_split_is_about_the_deal_alone(formula):
    with pytest.raises(BadInput, match="about the deal alone"):
        simulate(2, split=formula)


def test_a_game_with_no_question_left_ends_in_a_forced_guess():
    found, games = logged(12, rules=Rules(house={"short": "questions <= 9"}))
    forced = [about["questions"] == 9 for about, _ in games]
    assert [about["forced_guess"] for about, _ in games] == forced
    assert 0 < found.forced_guess.value == sum(forced) / 12 < 1
