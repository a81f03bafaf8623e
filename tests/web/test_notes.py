"""Entering, correcting and mending notes, through the routes that the page uses."""

import re
from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest

from khfs_ref import (
    PRESETS,
    BadInput,
    Rules,
    deal,
    load_record,
    load_rules,
    parse_record,
    record_to_text,
    replay,
)
from khfs_ref.core.rules import OPTIONS
from khfs_verify import Contradiction, check, deduce, query
from khfs_verify.selfcheck.samples import covering_options, first_deal, random_play
from khfs_verify.web.entries import as_line, entries_of, without_implied_passes
from support import ROOT
from web.tapping import CLUEDO, as_entered, buttons_of, notes_tab, taps_for

THREE_QUESTIONS = (
    "Ann asks scarlet knife study; Di shows knife\n"
    "Bo asks green pipe lounge; Ed shows\n"
    "Cy asks white knife study; Di shows\n"
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "notes.txt"


def played(start, seed, actions=24):
    games = [start, *random_play(start, actions, Random(seed), boldness=0.12)]
    return next(game for game in reversed(games) if game.phase != "show")


def starts():
    for number, options in enumerate(covering_options()):
        tables = [(PRESETS["cluedo"].deck, seats) for seats in (3 + number % 4, 6)]
        yield pytest.param(first_deal(options, tables, Random(number)), id=str(number))
    for name, players in (("standard", 4), ("cluedo-duel", 2), ("master-detective", 5)):
        yield pytest.param(deal(players, PRESETS[name], seed=1), id=name)


@pytest.mark.parametrize("start", list(starts()))
def test_any_game_is_entered_from_the_possible_buttons_in_six_taps_a_question(path, start):
    for seed, seat in enumerate((1, None)):
        seen = replace(played(start, seed).record_for(seat), hand_sizes=None)
        tab = notes_tab(path, record_to_text(replace(seen, events=())))
        for form, who, labels in taps_for(seen):
            if form == "Guess":
                tab.tap("Guess", who)
            else:
                chosen = [each["label"] for each in tab.step["picked"] if each.get("pressed")]
                assert chosen == [who] or seen.rules.turns == "free"
                assert len(labels) <= 6
                tab.tap(who, among=["picked"])
            tab.tap(*labels, among=["rows"])
            assert tab.state["said"] == [f"Saved: {tab.entries[-1]}"]
        assert (deduce(as_entered(path)), tab.state["conflict"]) == (deduce(seen), None)
        assert tab.state["game"]["odds"][0]["deals"] == str(deduce(seen).deals)


def test_just_the_answers_that_no_deal_fits_are_folded_away(path):
    tab = notes_tab(path, CLUEDO + THREE_QUESTIONS)
    tab.tap("Ann", "scarlet", "rope", "lounge")
    possible = set(tab.buttons("rows"))
    for label in possible | set(tab.buttons("unlikely")):
        written = label.replace("I missed it", "answer not noted")
        record = parse_record(f"{CLUEDO}{THREE_QUESTIONS}Ann asks scarlet rope lounge; {written}")
        assert check(record).ok == (label in possible), label
    assert {"Bo shows scarlet", "Cy shows a card", "Di shows rope"} <= set(tab.buttons("unlikely"))


def test_each_kind_of_entry_is_echoed_and_written_as_a_player_would(path):
    tab = notes_tab(path, CLUEDO)
    for labels, line, echo in (
        (
            ["scarlet", "knife", "study", "Di shows knife"],
            "Ann asks scarlet knife study; Di shows knife",
            "Ann asks about scarlet, knife and study. Bo and Cy pass. Di shows knife.",
        ),
        (
            ["green", "pipe", "lounge", "I missed it"],
            "Bo asks green pipe lounge; answer not noted",
            "Bo asks about green, pipe and lounge. The answer was not noted.",
        ),
        (
            ["white", "pipe", "dining", "Someone shows"],
            "Cy asks white pipe dining; someone shows",
            "Cy asks about white, pipe and dining. Someone shows a card.",
        ),
        (
            ["white", "knife", "library", "Nobody shows"],
            "Di asks white knife library; nobody shows",
            "Di asks about white, knife and library. Ed, Flo, Ann, Bo and Cy pass. "
            "Nobody shows a card.",
        ),
        (["Glimpse", "Ed", "wrench"], "Ed holds wrench", "Learnt on the side: Ed holds wrench."),
        (
            ["Glimpse", "It is not there", "Centre", "kitchen"],
            "centre lacks kitchen",
            "Learnt on the side: the centre does not hold kitchen.",
        ),
        (
            ["Guess", "Ed", "Wrong", "Not noted"],
            "Ed accuses: wrong",
            "Ed writes a guess: wrong. Ed is out.",
        ),
    ):
        tab.tap(*labels)
        assert path.read_text().splitlines()[-1] == line
        assert tab.state["said"] == [f"Saved: {echo}"]
    assert tab.state["warnings"] == []
    assert [each["label"] for each in tab.step["picked"] if each.get("pressed")] == ["Flo"]


MASTER = "rules: master-detective\nplayers: Ann, Bo, Cy, Di, Ed\n"


def test_a_show_that_was_seen_before_the_rest_was_missed_implies_no_pass(path):
    tab = notes_tab(path, MASTER)
    tab.tap("scarlet", "pipe", "library", "Ed shows", "I missed it")
    lines = "Ann asks scarlet pipe library; answer not noted\nEd holds scarlet or pipe or library\n"
    assert path.read_text() == MASTER + lines
    assert "pass" not in tab.state["said"][0]


def test_one_of_several_shows_can_be_taken_out(path):
    tab = notes_tab(path, f"{MASTER}Ann asks plum pipe library; Bo shows; Di shows; Ed shows\n")
    tab.open(0).tap("Di shows", among=["picked"])
    tab.tap("No card from this player")
    assert path.read_text().endswith("library; Bo shows; Ed shows\n")


def test_a_header_that_is_not_changed_keeps_its_spelling(path):
    header = "Rules: cluedo-box, leftovers=face up\nplayers: 4\nhand 0: Hall, Plum, Green, Rope\n"
    tab = notes_tab(path, f"{header}face up: knife pipe # two\n")
    set_up(tab, None, faceUp=[6, 7])
    assert path.read_text() == f"{header}face up: knife candlestick # two\n"


def test_what_has_changed_is_marked_and_a_cell_gives_its_reason(path):
    tab = notes_tab(path, CLUEDO)
    tab.tap("scarlet", "knife", "study", "Di shows knife")
    knife, scarlet, candlestick = 6, 0, 7
    assert tab.state["learnt"] == ["Di holds knife"]
    assert [scarlet, 1] in tab.state["changed"]
    assert [candlestick, 4] not in tab.state["changed"]
    assert tab.part(f"reason/{knife}/3")["sentences"] == ["At question 1, Di showed knife."]
    assert "not settled" in tab.part(f"reason/{candlestick}/3")["trouble"]
    assert "not settled" in tab.part("reason/99/0")["trouble"]


def test_advice_is_the_notepads_for_each_room_and_fills_the_question_in(path):
    tab = notes_tab(path, CLUEDO + THREE_QUESTIONS)
    rooms = {room["name"]: room["questions"] for room in tab.part("advice")["rooms"]}
    notepad = deduce(load_record(path))
    for room, questions in rooms.items():
        best = notepad.advice(() if room == "anywhere" else room)[0]
        assert (questions[0]["label"], questions[0]["bits"]) == (", ".join(best.cards), best.bits)
    assert len(rooms) == 10
    tab.send(rooms["kitchen"][0]["command"])
    tab.tap("Nobody shows")
    assert load_record(path).events[6].cards == notepad.advice("kitchen")[0].cards


def test_each_rivals_chance_to_know_is_that_of_a_query(path):
    lesson = replay(load_record(ROOT / "examples" / "games" / "lesson.txt"), after=7)
    rivals = notes_tab(path, record_to_text(lesson.record_for(1))).part("rivals")["rivals"]
    for seat, rival in zip((0, 3), rivals, strict=True):  # seat 2 is out
        answer = query(load_record(path), f"solved({seat})")
        figures = (str(getattr(answer, key)) for key in ("deals", "certain", "possible"))
        assert list(rival.values()) == [seat, *figures]
    assert any(rival["possible"] != "0" for rival in rivals)


def test_an_entry_is_corrected_inserted_and_removed_and_each_change_undone_and_redone(path):
    tab = notes_tab(path, CLUEDO + THREE_QUESTIONS)
    texts = [path.read_text()]
    for entry, labels, old, new in (
        (1, ["pipe", "wrench"], "green pipe", "green wrench"),
        (1, ["Ed shows", "Flo shows"], "Ed shows", "Flo shows"),
        (2, ["Insert before", "Glimpse", "Bo", "dining"], "Cy asks", "Bo holds dining\nCy asks"),
        (0, ["Remove"], THREE_QUESTIONS.splitlines(True)[0], ""),
    ):
        tab.open(entry).tap(*labels)
        texts.append(texts[-1].replace(old, new))
        assert path.read_text() == texts[-1]
    for label, expected in (("Undo", texts[-2::-1]), ("Redo", texts[1:])):
        for text in expected:
            tab.tap(label)
            assert path.read_text() == text


def test_after_a_restart_undo_takes_entries_off_the_end(path):
    tab = notes_tab(path, CLUEDO + THREE_QUESTIONS)
    tab.tap("Undo", "Undo", "Undo")
    assert (path.read_text(), "Undo" in tab.buttons("links")) == (CLUEDO, False)
    tab.tap("Redo", "Redo", "Redo")
    assert path.read_text() == CLUEDO + THREE_QUESTIONS


def test_a_question_that_was_typed_with_no_answer_is_asked_about_first(path):
    tab = notes_tab(path, f"{CLUEDO}Bo: green pipe lounge  # hm\n")
    assert tab.entries == ["Bo asks about green, pipe and lounge."]
    tab.tap("Di shows")
    assert path.read_text() == f"{CLUEDO}Bo asks green pipe lounge; Di shows  # hm\n"


def mends_of(tab):
    found = tab.part("corrections")
    assert found["isComplete"]
    return buttons_of(found["rows"])


def test_an_impossible_entry_is_kept_and_each_correction_on_offer_mends_it(path):
    tab = notes_tab(path, CLUEDO + THREE_QUESTIONS)
    before = tab.state["game"]["odds"]
    tab.tap("Bo", "mustard", "knife", "billiard")
    tab.tap_anyway("Ed shows")
    broken = path.read_text()
    assert broken.endswith("Bo asks mustard knife billiard; Ed shows\n")
    assert (tab.state["conflict"]["entries"], tab.state["game"]["odds"]) == ([0, 3], before)
    assert "At question 1, Di showed knife." in tab.state["conflict"]["sentences"]
    mends = mends_of(tab)
    assert {
        "Question 4: not “Ed shows” but Di shows",
        "Question 4: not “knife” but wrench",
        "Question 1: not “Di shows knife” but Di shows study",
        "Question 4 is a mistake: Remove it",
    } <= set(mends)
    assert "Question 4: not “mustard” but green" not in mends
    for command in mends.values():
        tab.send(command)
        assert (tab.state["conflict"], check(load_record(path)).ok) == (None, True)
        tab.tap("Undo")
        assert path.read_text() == broken


@pytest.mark.parametrize("start", list(starts())[::3])
def test_one_of_the_corrections_undoes_any_one_slip_that_shows(path, start):
    random = Random(0)
    seen = replace(played(start, seed=0, actions=40).record_for(0), hand_sizes=None)
    header = record_to_text(replace(seen, events=()))
    lines = [as_line(without_implied_passes(events), seen) for events in entries_of(seen)]
    kinds = [*seen.rules.deck.kinds, [str(seat) for seat in range(seen.players)]]
    words = re.split(r"([\s;:,]+)", "\n".join(lines))
    slips = 0
    while slips < 3:
        at = random.randrange(len(words))
        kind = next((kind for kind in kinds if words[at] in kind), [words[at]])
        text = header + "".join([*words[:at], random.choice(kind), *words[at + 1 :]])
        with suppress(BadInput):  # a slip that the notation itself refuses
            tab = notes_tab(path, text)
            if tab.state["conflict"]:
                slips += 1
                mended = (deals_after(tab, mend) for mend in mends_of(tab).values())
                assert str(deduce(seen).deals) in mended, (text, words[at])


def deals_after(tab, command):
    tab.send(command)
    deals = tab.state["game"]["odds"][0]["deals"]
    tab.tap("Undo")
    return deals


def test_a_slip_in_the_hand_or_in_the_tables_rules_can_be_what_is_mended(path):
    tab = notes_tab(path, f"{CLUEDO}Ann asks plum rope hall; Bo shows rope\n")
    assert tab.state["conflict"]["restsOnHand"]
    tab.send(mends_of(tab)["Your hand: not rope but pipe"])
    assert deduce(load_record(path)).counts["pipe"][0] > 0
    assert "# as on the box" in path.read_text()

    tab = notes_tab(path, "players: Ann, Bo, Cy, Di\nBo asks QS 3H; Cy shows\n")
    assert "Ann asks first, not Bo" in tab.state["conflict"]["sentences"][0]
    assert "Question 1: not “Bo asks” but Ann asks" in mends_of(tab)
    tab.send(mends_of(tab)["At this table anyone may ask next"])
    assert (load_record(path).rules, tab.state["conflict"]) == (Rules(turns="free"), None)


@pytest.mark.parametrize(
    ("notes", "mend"),
    [
        (
            f"{CLUEDO}Flo accuses: right\n{THREE_QUESTIONS}",
            "A guess before question 1: not “right” but wrong",
        ),
        (
            f"{CLUEDO}Bo accuses: wrong\n{THREE_QUESTIONS}{THREE_QUESTIONS}",
            "A guess before question 1: not “Bo” but Flo",
        ),
        (
            f"{CLUEDO}{THREE_QUESTIONS}Ann accuses green knife study: right\n",
            "The guess after question 3: not “right” but wrong",
        ),
        (f"{CLUEDO}Bo asks plum rope hall; Cy or Di shows\n", "Question 1: not “rope” but pipe"),
        (
            f"{CLUEDO}Bo holds knife\nAnn asks plum knife hall; Cy shows\nCy holds pipe",
            "Question 1: not “Cy shows” but Bo shows knife",
        ),
        (
            f"{CLUEDO}Bo holds knife\nAnn asks green knife study; Cy shows green",
            "The order of play: Cy before Bo",
        ),
        (f"{CLUEDO}Cy asks plum knife study; Bo shows plum", "You are not Ann but Bo"),
        (
            "rules: cluedo\nplayers: 4\nhand 0: plum green rope hall\n0 holds study",
            "Your hand also has study",
        ),
        (
            f"{CLUEDO}Bo holds plum or rope\n",
            "The note that Bo holds plum or rope: not “rope” but pipe",
        ),
        (
            "rules: leftovers=face_up\nplayers: 3\nface up: JC JD\n1 holds JC\n2 lacks JC\n",
            "Face up: not J♣ but Q♠",
        ),
        (
            "rules: answers=all\nplayers: 4\n0 asks QS 3H; 1 shows; nobody else shows\n2 holds QS",
            "At this table the first holder shows a card",
        ),
        (
            "rules: answers=all\nplayers: 4\n0 asks QS 3H; 1 shows; nobody else shows\n2 holds QS",
            "Question 1: not “Seat 1 shows” but Seat 1 shows, Seat 2 shows",
        ),
        (
            "rules: answers=chosen\nplayers: 4\n0 asks 1 for QS 3H; 2 shows\n",
            "At this table the first holder shows a card",
        ),
    ],
)
def test_each_kind_of_slip_has_its_correction(path, notes, mend):
    tab = notes_tab(path, notes)
    tab.send(mends_of(tab)[mend])
    assert (tab.state["said"], check(load_record(path)).ok) == ([f"Corrected. {mend}."], True)


def test_two_mistakes_have_no_single_correction(path):
    tab = notes_tab(path, f"{CLUEDO}Bo holds knife\nCy holds knife\nBo holds pipe\nCy holds pipe\n")
    with pytest.raises(Contradiction):
        deduce(load_record(path))
    assert mends_of(tab) == {}


def test_a_house_rule_in_the_file_orders_the_cards_and_takes_the_gaps_away(path):
    rule = "forall s in seats: forall c in cards: asks(s) and named(c) -> not holds(s, c)"
    tab = notes_tab(path, f"{CLUEDO}house no bluffs: {rule}\n")
    assert list(tab.buttons("unlikely")) == ["plum"]
    tab.tap("green", "pipe", "study")
    assert "I missed it" not in tab.buttons("rows", "unlikely")
    tab.tap("Bo shows green")
    assert list(tab.buttons("unlikely")) == ["green"]


def test_a_house_rule_on_turns_chooses_the_asker(path):
    rules = load_rules(ROOT / "examples" / "house" / "shower-asks-next.json")
    record = replace(parse_record("players: 4\n0 asks QS 3H; 2 shows"), rules=rules)
    tab = notes_tab(path, record_to_text(record))
    assert list(tab.buttons("picked")) == ["Seat 2", "Another…"]


def test_someone_may_be_a_player_who_is_added_later(path):
    tab = notes_tab(path, "rules: cluedo\nplayers: A, B, C\nA asks plum pipe hall; someone shows\n")
    set_up(tab, None, names=["A", "B", "C", "D"])
    assert load_record(path).events[-1].showed == (1, 2, 3)


def set_up(tab, edition, status=200, **changes):
    offered = tab.state["setup"]
    editions = {each["name"]: each["setting"] for each in offered["editions"]}
    setting = editions[edition] if edition else offered["setting"]
    return tab.send({"type": "SetUp", "setting": setting | changes}, status)


def test_each_edition_is_set_up_by_tapping_alone(path):
    for number in range(5):
        tab = notes_tab(path, "# mine\n")
        edition = tab.state["setup"]["editions"][number]
        needs = tab.client.post("/key/preview", json=edition["setting"]).json
        set_up(tab, edition["name"], hand=list(range(1, 2 * needs["handSizes"][0], 2)))
        record = load_record(path)
        assert (record.owner, record.names[1], record.comments[0].text) == (0, "P2", "mine")
        assert record.rules.deck.name != "custom"
    offered = {each["name"]: len(each["values"]) for each in tab.state["setup"]["options"]}
    assert offered == {option: len(values) for option, values in OPTIONS.items()}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"hand": [0, 6]}, "P1 has 2 cards, not 4 or 5"),
        ({"names": ["Bo", "bo", "", ""]}, "two players are called 'Bo'"),
        ({"names": ["A", "B"], "hand": list(range(9))}, "no suspect is left"),
        ({"kinds": [["a", ["x", "X"]], ["b", ["p", "q"]]]}, "two cards are called 'x'"),
        ({"options": {"leftovers": "face_up"}}, "face up must be 2"),
        ({"options": {"turns": "backwards"}}, "turns is"),
        ({"larger": [1]}, "2 of the players have a card more"),
        ({"names": ["A"]}, "length >= 2"),
    ],
)
def test_a_set_up_that_cannot_be_is_refused_in_words_and_writes_nothing(path, changes, message):
    reply = set_up(notes_tab(path), "Cluedo or Clue", 422, **{"hand": [0, 1, 6, 12]} | changes)
    assert (message in reply["trouble"], path.exists()) == (True, False)


def test_entries_follow_a_card_that_is_renamed_and_players_who_are_reordered(path):
    tab = notes_tab(path, f"{CLUEDO}Ann asks plum knife hall; nobody shows # !\nBo holds pipe\n")
    kinds = tab.state["setup"]["setting"]["kinds"]
    kinds[1][1][0] = "Bread knife"
    set_up(tab, None, kinds=kinds, names=["Cy", "Ann", "Bob", "Di", "Ed", "Flo"], status=422)
    set_up(tab, None, kinds=kinds, names=["Bo", "Ann", "Cy", "Di", "Ed", "Florence"], seat=1)
    assert path.read_text().startswith("Friday's game\n")
    assert path.read_text().endswith(
        'Ann asks plum "Bread knife" hall; nobody shows # !\nBo holds pipe\n'
    )
    assert tab.entries[0].endswith("Cy, Di, Ed, Florence and Bo pass. Nobody shows a card.")
    assert "another edition" in set_up(tab, "The King of Hearts", 422, seat=None)["trouble"]


@pytest.mark.parametrize(
    "names",
    [
        ["Nobody", "someone", "Centre", "asks"],
        ["<b>", "1", 'a"; b # c', "hand"],
        ["house", "title", "I", "plum"],
        ["אבי", "a\u202eb\x1b", "=1+1", "Nobody else"],
    ],
)
def test_any_name_stays_a_name(path, names):
    tab = notes_tab(path)
    set_up(tab, "Cluedo or Clue", names=names, hand=[0, 1, 6, 12])
    for answer in ("Someone shows", "I missed it", "Nobody shows"):
        tab.tap("plum", "pipe", "study", answer)
    tab.tap("Glimpse", "Centre", "plum")
    record = load_record(path)
    assert (record.names, len(record.events), len(tab.entries)) == (tuple(names), 9, 4)
