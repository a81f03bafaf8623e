"""What a page holds: the right odds at every step, and nothing that its viewer did not see."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from khfs_ref import (
    PRESETS,
    Accusation,
    Accuse,
    Ask,
    BadInput,
    Pass,
    Rules,
    deal,
    load_record,
    load_rules,
    new_game,
    parse_record,
)
from khfs_ref.core.rules import OPTIONS
from khfs_verify import IllegalRecord, deduce, query, replay_page
from khfs_verify.strategies import games
from khfs_verify.viewer.replay_data import tell
from support import FULL_HEADER, HANDS, ROOT, SEAT_0_HEADER, example_game, outside_data

LESSON = load_record(ROOT / "examples" / "games" / "lesson.txt")
NO_BLUFFS = (
    "house no bluffs: forall s in seats: forall c in cards: "
    "asks(s) and named(c) -> not holds(s, c)\n"
)


def scenes(replay, key="text", view=0):
    return [replay.data["scenes"][number][key] for number in replay.data["views"][view]["scenes"]]


def deals(replay):
    numbers = replay.data["views"][0]["odds"]
    return [None if n is None else int(replay.data["odds"][n]["deals"]) for n in numbers]


def reason_for(replay, view, card, place):
    number = replay.data["views"][view]["reasons"][Rules().deck.cards.index(card)][place]
    return replay.data["reasons"][number]


def moments(game):
    now = new_game(game.solution, game.hands, game.rules, game.face_up, game.face_down)
    yield now
    for event in game.events:
        if not isinstance(event, Pass):
            is_guess = isinstance(event, Accusation)
            now = now.apply(Accuse(event.player, event.cards) if is_guess else event)
            yield now


@settings(max_examples=25)
@given(games(max_actions=10), st.data())
def test_each_step_has_the_odds_and_the_status_of_the_view_at_that_moment(game, data):
    seat = data.draw(st.integers(0, game.players - 1))
    replay = tell(game.record(), seat)
    told = zip(moments(game), replay.data["views"][0]["odds"], scenes(replay, "roles"), strict=True)
    for now, number, roles in told:
        counts = map(deduce(now.record_for(seat)).row, game.rules.deck.cards)
        assert replay.data["odds"][number]["counts"] == [list(map(str, row)) for row in counts]
        words = [role.split(", ") for role in roles]
        for other in range(game.players):
            assert ("out" in words[other]) == (other in now.out)
            assert ("wins" in words[other]) == (other == now.winner)
            assert ("owes" in words[other]) == (now.phase == "show" and other == now.to_act)
            assert "asks next" not in words[other] or (now.phase, now.to_act) == ("ask", other)


@settings(max_examples=12)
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
    one, other = (replay_page(g.record(), seat=seat, formulas=["hidden(KH)"]) for g in twins())
    assert (one == other) == (seat in (0, "spectator"))


def test_a_seats_page_does_not_say_why_a_full_record_is_illegal():
    start = f"{FULL_HEADER}0 asks JD 3H; 1 shows JD; 1 asks JH 9H\n"
    not_held, not_named = (parse_record(f"{start}2 shows {card}") for card in ("9H", "QH"))
    assert replay_page(not_held, seat=0) == replay_page(not_named, seat=0)
    assert "breaks a rule" in tell(not_held, 0).data["fault"]["lead"]
    assert "Event 3 (line 8) breaks SHOW-3" in tell(not_held).data["fault"]["lead"]


def test_the_notice_gives_the_event_and_its_conflict_by_name():
    header = SEAT_0_HEADER.replace("players: 4", "players: Ann, Bo, Cy, Di")
    record = parse_record(f"{header}Ann asks QS 3H; Bo shows QS\nBo asks QS 4H; Cy shows QS")
    events = tell(record).data["fault"]["events"]
    assert [(e["text"], e["isAtFault"]) for e in events] == [
        ("Bo shows QS", False),
        ("Cy shows QS", True),
    ]
    out_of_turn = parse_record(f"{header}Ann asks KH 5H; nobody shows; Cy asks QS 3H")
    lead = tell(out_of_turn).data["fault"]["lead"]
    assert "Bo asks next, not Cy" in lead


def test_comments_are_told_with_their_lines_but_never_to_one_seat():
    lines = "# Watch.\n0 asks QS 3H  # Aim.\n# Next.\n1 shows 3H; 1 asks KH 5H  # Lucky.\n# Fin.\n"
    record = parse_record(f"title: Twice\n{FULL_HEADER}{lines}")
    told = {0: ["Watch."], 1: ["Aim."], 2: ["Next."], 3: ["Lucky.", "Fin."]}
    assert tell(record).data["comments"] == told
    page = replay_page(record, seat=2)
    assert "<title>Twice</title>" in page
    assert "Lucky" not in page


@pytest.mark.parametrize(
    ("header", "events", "told"),
    [
        (
            "rules: answers=all",
            "0 asks QS 3H; 1 shows 3H; 3 shows QS",
            "Seat 1 shows 3♥ to Seat 0. Seat 2 passes. Seat 3 owes a card.",
        ),
        ("rules: answers=chosen", "0 asks 2 QS 3H; 2 passes", "Seat 0 asks Seat 2: “The Queen"),
        (
            "rules: answers=chosen",
            "0 asks 2 QS 3H; 2 passes",
            "Seat 2 passes. The question lapses.",
        ),
        (
            "rules: out_hand=revealed, accusers=turn",
            "0 accuses KH 6H: wrong",
            "is out. Seat 0 lays down J♣, Q♣, K♣, A♥ and 2♥.",
        ),
    ],
)
def test_each_way_to_play_is_told(header, events, told):
    record = parse_record(f"{header}\n{FULL_HEADER}{events}")
    assert told in " ".join(scenes(tell(record, with_odds=False)))


def test_every_option_has_words_for_the_subtitle():
    for option, (_, *others) in OPTIONS.items():
        for value in others:
            subtitle = tell(example_game(**{option: value}).record(), with_odds=False).data[
                "subtitle"
            ]
            assert not {"=", "_"} & set(subtitle)
            assert "standard" not in subtitle


def test_a_question_that_a_record_leaves_open_has_not_lapsed():
    for events in ("0 asks QS 3H", "0 asks QS 3H; 1 passes; 2 passes"):
        replay = tell(parse_record(SEAT_0_HEADER + events), with_odds=False)
        assert "lapses" not in scenes(replay)[-1]
        assert "asks next" not in scenes(replay, "roles")[-1]


def test_facts_of_every_kind_are_told():
    facts = "centre lacks QS; 1 holds JD or 3H; 2 lacks JD"
    assert scenes(tell(parse_record(SEAT_0_HEADER + facts)))[1:] == [
        "Learnt on the side: the centre does not hold Q♠.",
        "Learnt on the side: Seat 1 holds J♦ or 3♥.",
        "Learnt on the side: Seat 2 does not hold J♦.",
    ]


def test_cards_face_down_are_told_and_only_the_dealer_sees_them():
    hands = "rules: leftovers=face_down, hand_size=2\nplayers: 2\nhand 0: JC AH\n"
    events = "0 asks KH 5H; 1 passes"
    looks = "KH is face down; 5H is not face down"
    replay = tell(parse_record(f"{hands}{events}; {looks}"))
    assert scenes(replay) == [
        "The cards are dealt. 16 cards lie face down beside the centre. Seat 0 may ask first.",
        "Seat 0 asks: “The King of Hearts has five sons.” Seat 1 passes. "
        "The question lapses: each named card is with Seat 0, in the centre or face down.",
        "Learnt on the side: K♥ lies face down.",
        "Learnt on the side: 5♥ does not lie face down.",
    ]
    assert reason_for(replay, 0, "5H", 2)["conclusion"] == "5♥ is in the centre"
    assert reason_for(replay, 0, "KH", 3)["conclusion"] == "K♥ is face down"

    full = deal(2, PRESETS["cluedo-duel"], seed=1).record()
    views = tell(full, with_odds=False).data["views"]
    assert [len(view["places"][3]) for view in views] == [4, 0, 0]
    held, lying = full.hands[1], full.face_down
    swapped = replace(full, hands=(full.hands[0], lying + held[4:]), face_down=held[:4])
    assert replay_page(full, seat=0) == replay_page(swapped, seat=0)


def test_a_lapse_before_one_seat_of_several_says_nothing_of_the_others():
    header = "rules: leftovers=face_down, answers=chosen\nplayers: 3\n"
    replay = tell(parse_record(f"{header}0 asks 2 KH 5H; 2 passes"), with_odds=False)
    assert scenes(replay)[-1].endswith("Seat 2 passes. The question lapses.")


@pytest.mark.parametrize(
    ("answers", "events", "told", "roles"),
    [
        ("first", "answer not noted", "sons.” The answer was not noted.", ["not noted"] * 3),
        (
            "first",
            "1 passes; 3 lacks QS; answer not noted",
            "The rest of the answer was not noted.",
            ["passes", "not noted", "not noted"],
        ),
        (
            "first",
            "3 or 2 shows",
            "Seat 1 passes. Seat 2 or Seat 3 shows a card to Seat 0.",
            ["passes", "not noted", "not noted"],
        ),
        (
            "first",
            "2 passes; someone shows",
            "Seat 1 and Seat 2 pass. Seat 3 shows a card to Seat 0.",
            ["passes", "passes", "shows"],
        ),
        (
            "all",
            "1 shows 3H; someone shows",
            "Seat 2 or Seat 3 shows a card to Seat 0. Any later answer was not noted.",
            ["shows", "not noted", "not noted"],
        ),
    ],
)
def test_a_gap_is_told_as_a_gap_and_counted_as_the_notepad_counts(answers, events, told, roles):
    record = parse_record(f"rules: answers={answers}\n{SEAT_0_HEADER}0 asks QS 3H; {events}")
    replay = tell(record)
    assert scenes(replay)[-1].endswith(told)
    assert "lapses" not in " ".join(scenes(replay))
    assert scenes(replay, "roles")[-1] == ["asks", *roles]
    assert deals(replay)[-1] == deduce(record).deals


@pytest.mark.parametrize(
    ("name", "fitting"),
    [
        ("ask-anyone", 4_702_740),
        ("everyone-answers", 1_528_329),
        ("face-up-leftovers", 211_680),
        ("facts-about-the-centre", 139_025),
        ("hand-sizes-not-noted", 65_973_600),
        ("no-bluffs", 9_240),
        ("orchid", 32_298),
    ],
)
def test_games_that_real_tables_play_end_with_their_known_counts(name, fitting):
    assert deals(tell(load_record(outside_data(f"games/{name}.json"))))[-1] == fitting


def test_a_house_rule_teaches_at_the_question_and_stops_the_game_that_breaks_it():
    replay = tell(
        parse_record(f"{SEAT_0_HEADER}{NO_BLUFFS}0 asks KH 5H; nobody shows; 1 asks QS 9H; 2 shows")
    )
    reason = reason_for(replay, 0, "QS", 1)
    assert (reason["conclusion"], reason["step"]) == ("Seat 1 does not hold Q♠", 2)
    assert "no bluffs" in " ".join(reason["sentences"])
    replay = tell(parse_record(f"{FULL_HEADER}{NO_BLUFFS}0 asks KH 5H; 1 asks QD 9H"))
    assert len(scenes(replay)) == 2
    assert "HOUSE-1" in replay.data["fault"]["lead"]
    assert "no bluffs" in replay.data["fault"]["lead"]


@pytest.mark.parametrize(
    "path", sorted((ROOT / "examples" / "house").glob("*.json")), ids=lambda p: p.stem
)
def test_under_a_house_rule_no_step_knows_what_comes_later(path):
    events = "0 asks JC 3H; 1 shows 3H; 1 asks QD 6H; 2 shows 6H; 2 asks JH 3H; 1 shows 3H"
    full = parse_record(f"{FULL_HEADER}{events}")
    record = replace(full, rules=load_rules(path))
    counted = deals(tell(record, 3))
    assert counted == [
        deduce(replace(record, events=record.events[:step]), 3).deals
        for step in range(len(counted))
    ]


def test_every_settled_cell_has_a_reason_from_the_step_at_which_it_was_settled():
    replay = tell(LESSON)
    for view in replay.data["views"][1:]:
        for card, row in enumerate(view["reasons"]):
            for place, number in enumerate(row):
                by_step = [replay.data["odds"][each] for each in view["odds"]]
                settled = [odds["counts"][card][place] in ("0", odds["deals"]) for odds in by_step]
                assert (number is not None) == any(settled)
                if number is not None:
                    reason = replay.data["reasons"][number]
                    assert reason["step"] == settled.index(True)
                    assert reason["sentences"]
                    assert ("not" in reason["conclusion"].split()) == (
                        by_step[-1]["counts"][card][place] == "0"
                    )
    sentences = " ".join(reason_for(replay, 1, "9H", 3)["sentences"])
    assert "question 2, West" in sentences
    assert "question 3, West" in sentences
    assert "event" not in sentences


def test_the_timeline_changes_where_a_query_does():
    formula = "K(North, hidden(KH)) and not out(South)"
    replay = tell(LESSON, formulas=[formula])
    (start, _), (rises, _), (falls, _) = changes = replay.data["timeline"][0]["changes"]
    assert (start, [value for _, value in changes]) == (0, ["false", "true", "false"])
    asked = scenes(replay, "part")[: rises + 1].count("question")
    assert [query(LESSON, formula, after=n).value for n in (asked - 1, asked)] == [False, True]
    assert scenes(replay)[falls].startswith("South guesses")


def test_names_in_any_script_are_kept_and_cannot_reorder_the_sentence():
    names = ("می\u200cشود", "אבי", "👩\u200d👧", "山田\u3000太郎\u00a0さん")
    record = replace(example_game().ask(0, "KH", "5H").record(), names=names)
    replay = tell(record, with_odds=False)
    assert replay.data["names"] == list(names)
    assert f"\u2068{names[1]}\u2069, {names[2]} and {names[3]} pass." in scenes(replay)[1]
    overriding = tell(replace(record, names=("a\u202eb", *names[1:])), with_odds=False)
    assert "\u202e" not in json.dumps(overriding.data, ensure_ascii=False)


def test_an_accuser_sees_the_centre_even_if_the_full_record_leaves_that_out():
    record = parse_record(f"{FULL_HEADER}0 asks KH 5H; 2 accuses KH 6H: wrong, sees ?")
    assert scenes(tell(record, 2))[-1].endswith("Seat 2 sees K♥ and 5♥, and is out.")
    assert scenes(tell(record, 1))[-1] == "Seat 2 writes a guess: wrong. Seat 2 is out."


def test_facts_take_their_place_among_the_passes():
    events = "0 asks QS 3H; 1 passes; 3 lacks QS; 2 passes; 1 holds KD; 3 shows"
    replay = tell(parse_record(SEAT_0_HEADER + events))
    assert scenes(replay)[1:] == [
        "Seat 0 asks: “The Queen of Spades has three sons.” Seat 1 passes.",
        "Learnt on the side: Seat 3 does not hold Q♠.",
        "Seat 2 passes. Seat 3 owes a card.",
        "Learnt on the side: Seat 1 holds K♦.",
        "Seat 3 shows a card to Seat 0.",
    ]
    *learning, shown = deals(replay)
    assert learning == sorted(set(learning), reverse=True)
    assert shown == learning[-1]


def test_a_contradictory_record_is_told_up_to_the_contradiction():
    replay = tell(
        parse_record(f"{SEAT_0_HEADER}0 asks QS 3H; 1 shows QS\n1 asks QS 4H; 2 shows QS")
    )
    assert replay.verdict.event == 3
    assert len(deals(replay)) == 4
    assert min(deals(replay)) > 0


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


def test_a_long_game_stores_once_what_it_repeats():
    record = example_game(turns="free").record()
    replay = tell(replace(record, events=(Ask(0, ("KH", "5H")),) * 1000), 1)
    assert (len(deals(replay)), len(replay.data["odds"]), len(replay.data["scenes"])) == (
        1001,
        2,
        2,
    )


def test_what_cannot_be_shown_is_refused():
    with pytest.raises(IllegalRecord, match="DEAL-2"):
        replay_page(parse_record(FULL_HEADER.replace("JD", "JC")))
    with pytest.raises(BadInput, match="only what seat 0 saw"):
        replay_page(parse_record(SEAT_0_HEADER), seat="spectator")
    for seat in (4, -1, "North"):
        with pytest.raises(BadInput, match="seat"):
            replay_page(new_game(("KH", "5H"), HANDS, Rules()).record(), seat=seat)
