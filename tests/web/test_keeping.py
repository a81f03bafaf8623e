"""Nothing is lost or doubled: the file's own text, a second tab, an editor and a full disk."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from khfs_ref import Accusation, BadInput, Fact, Gap, load_record
from khfs_verify.web.editing import NotesText
from khfs_verify.web.entries import edit_for, entries_of
from support import ROOT, outside_data
from web.tapping import CLUEDO, notes_tab

QUESTION = ["scarlet", "knife", "study", "Di shows knife"]
LINE = "Ann asks scarlet knife study; Di shows knife\n"
TYPED = f"""{CLUEDO}
# round one
1. A: scar kni stud   # my go
   Di had the knife
2. Bo suggests green, pipe, lounge; Ed disproves; Cy asks white knife study # two at once
Flo holds wrench or pipe
Di shows  # after the glimpse
-----
Di asks green rope dining
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "notes.txt"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_keeps_its_encoding_and_its_line_endings(path, encoding, newline):
    tab = notes_tab(path, CLUEDO.rstrip().replace("\n", newline).encode(encoding))
    tab.tap(*QUESTION)
    assert path.read_bytes() == (CLUEDO + LINE).replace("\n", newline).encode(encoding)


def test_a_correction_rewrites_only_its_own_lines_and_keeps_their_comments(path):
    tab = notes_tab(path, TYPED)
    tab.open(2).tap("white", "peacock")
    expected = TYPED.replace(
        "2. Bo suggests green, pipe, lounge; Ed disproves; Cy asks white knife study",
        "Bo asks green pipe lounge; Ed shows\n2. Cy asks peacock knife study; Di shows",
    ).replace("Di shows  # after", "# after")
    assert path.read_text() == expected


def every_edit_keeps_the_rest(data):
    text = NotesText(data)
    record = text.record
    entries = entries_of(record)
    fact = (Fact(1, record.rules.deck.cards[0], False),)
    guess = (Accusation(1, None, False, None),)
    for at in range(len(entries)):
        for new, replaces in ((fact, False), (guess, False), (fact, True), ((), True)):
            edited = text.changed(edit_for(record, new, at, replaces=replaces)).record
            expected = [*entries[:at], *filter(None, [new]), *entries[at + replaces :]]
            found = entries_of(edited)
            assert [without_a_gap(each) for each in found] == list(map(without_a_gap, expected))
            assert [c.text for c in edited.comments] == [c.text for c in record.comments]
            assert edited.title == record.title
    return len(entries)


def without_a_gap(events):
    """An open question gets one when an action follows it."""
    return events[:-1] if events[-1] == Gap() else events


def test_any_entry_of_a_typed_file_can_be_changed_and_the_others_stay():
    assert every_edit_keeps_the_rest(TYPED.encode()) == 5
    for name in ("north", "gaps", "duel", "misheard"):
        assert every_edit_keeps_the_rest((ROOT / "examples/games" / f"{name}.txt").read_bytes())


def test_so_can_any_entry_of_the_outside_notes():
    edited = 0
    for folder in ("typed", "notes", "games"):
        for path in outside_data(folder).glob("*.txt"):
            try:
                NotesText(path.read_bytes())
            except BadInput:  # a full record, or one that is made to be refused
                continue
            edited += every_edit_keeps_the_rest(path.read_bytes())
    assert edited > 20


@pytest.mark.parametrize("change", ["entry", "set-up"])
def test_a_card_that_is_owed_stays_shown_whatever_is_changed(path, change):
    tab = notes_tab(path, f"{CLUEDO}phase: show # wait\nBo asks green pipe study\nCy passes\n")
    if change == "entry":
        tab.tap("Glimpse", "Ed", "wrench")
    else:
        tab.send({"type": "SetUp", "setting": tab.state["setup"]["setting"] | {"hand": [0, 9, 12]}})
    assert "# wait\nBo asks green pipe study; Cy passes; Di shows\n" in path.read_text()
    assert "rules: cluedo-box   # as on the box\nplayers" in path.read_text()


def test_a_question_that_is_left_open_does_not_become_a_lapse(path):
    tab = notes_tab(path, f"{CLUEDO}Bo asks green pipe study\nCy passes\n")
    assert "Cy shows" not in tab.buttons("rows", "unlikely")
    tab.tap("Leave open", "white", "knife", "study", "Di shows")
    assert tab.entries[0].endswith("Cy passes. The rest was not noted.")
    tab = notes_tab(path, "players: 4\nrules: turns=after_shower\n0 asks QS 3H\n")
    tab.tap("Leave open", "Guess", "Seat 1")
    assert "no answer yet" in tab.tap("Wrong", status=422)["trouble"]


@pytest.mark.parametrize(
    ("line", "labels", "corrected"),
    [
        ("Bo asks white pipe lounge; Cy shows pipe", ["lounge", "study"], "study; Cy shows pipe"),
        ("Bo asks white pipe lounge; Cy or Di shows", ["white", "green"], "; Cy or Di shows"),
        ("Bo asks white pipe study; Cy passes; answer not noted", ["pipe", "knife"], "Cy passes;"),
        ("Bo holds pipe or knife", ["Bo", "Cy"], "Cy holds pipe or knife"),
        ("Bo accuses white pipe study: wrong, sees green pipe study", ["white", "plum"], "sees"),
    ],
)
def test_a_correction_keeps_what_was_typed_and_no_button_can_say(path, line, labels, corrected):
    tab = notes_tab(path, f"{CLUEDO}{line}\n")
    tab.open(0).tap(labels[0], among=["picked"])
    tab.tap(labels[1], among=["rows"])
    last = path.read_text().splitlines()[-1]
    assert (corrected in last, labels[1] in last) == (True, True)


def test_a_pass_that_answers_no_question_can_be_made_into_one(path):
    tab = notes_tab(path, f"{CLUEDO}Bo passes\n")
    tab.open(0).tap(*QUESTION)
    assert path.read_text() == CLUEDO + LINE


@pytest.mark.parametrize("how", ["Undo", "Remove"])
def test_a_lapse_that_only_the_next_question_implied_outlasts_that_question(path, how):
    tab = notes_tab(path, f"{CLUEDO}Bo asks green knife study\nCy asks white pipe hall; Di shows\n")
    (tab.open(1) if how == "Remove" else tab).tap(how)
    assert path.read_text() == f"{CLUEDO}Bo asks green knife study; nobody shows\n"


def test_one_players_pass_does_not_become_everyones_when_the_rules_change(path):
    text = "rules: answers=chosen\nplayers: 4\n0 asks 2 for QS 3H; 2 passes\n"
    tab = notes_tab(path, text)
    setting = tab.state["setup"]["setting"]
    setting["options"]["answers"] = "first"
    assert "put to one player" in tab.send({"type": "SetUp", "setting": setting}, 422)["trouble"]
    assert path.read_text() == text


def test_a_command_that_is_sent_again_is_entered_once(path):
    tab = notes_tab(path, CLUEDO)
    tab.tap(*QUESTION[:3])
    request = tab.request(tab.buttons("rows")[QUESTION[3]])
    assert tab.post(request) == tab.post(request)
    assert path.read_text() == CLUEDO + LINE


@pytest.mark.parametrize("servers", [1, 2])
def test_of_many_tabs_that_enter_a_question_at_once_one_does(path, servers):
    first = notes_tab(path, CLUEDO)
    apps = [first.client.application, notes_tab(path).client.application][:servers]
    first.tap(*QUESTION[:3])
    requests = [first.request(first.buttons("rows")[QUESTION[3]]) for _ in range(8)]

    def post(number):
        return apps[number % servers].test_client().post("/key/command", json=requests[number])

    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(post, range(8)))
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 7
    assert {len(reply.json["state"]["entries"]) for reply in replies} == {1}
    assert (path.read_text(), os.listdir(path.parent)) == (CLUEDO + LINE, [path.name])


def test_an_edit_from_outside_shows_up_and_is_neither_overwritten_nor_undone(path):
    tab = notes_tab(path, CLUEDO)
    tab.tap(*QUESTION, "green", "pipe", "lounge")
    edited = f"{CLUEDO}Ed holds wrench # by hand\n{LINE}"
    path.write_text(edited)
    tab.tap("Ed shows", status=409)
    assert (path.read_text(), len(tab.entries)) == (edited, 2)
    tab.tap("Undo")
    assert path.read_text() == edited.removesuffix(LINE)


def test_an_edit_that_lands_while_an_entry_is_being_written_wins(path, monkeypatch):
    tab = notes_tab(path, CLUEDO)
    monkeypatch.setattr(os, "fsync", lambda _: path.write_text(f"{CLUEDO}# mine\n"))
    tab.tap(*QUESTION, status=409)
    assert path.read_text() == f"{CLUEDO}# mine\n"


@pytest.mark.parametrize(
    ("mistake", "message"),
    [(b"Bo asks nonsense\n", "line 5: there is no card"), (b"\xff\n", "line 5: not valid UTF-8")],
)
def test_a_file_that_an_editor_has_broken_is_left_alone_until_it_is_mended(path, mistake, message):
    tab = notes_tab(path, CLUEDO)
    tab.tap(*QUESTION[:3])
    last_tap = tab.buttons("rows")[QUESTION[3]]
    path.write_bytes(CLUEDO.encode() + mistake)
    assert message in tab.reload().state["trouble"]
    tab.send(last_tap, 422)
    assert path.read_bytes() == CLUEDO.encode() + mistake
    path.write_text(CLUEDO)
    tab.reload().tap(*QUESTION)
    assert "trouble" not in tab.state


@pytest.mark.parametrize("header", ["players: 4\nhand 0: JC QC", "players: 11", "players: 3"])
def test_a_set_up_in_the_file_that_cannot_be_is_told_and_can_be_tapped_right(path, header):
    tab = notes_tab(path, header)
    assert "cannot be" in tab.state["trouble"]
    setting = tab.state["setup"]["setting"] | {"seat": None, "names": [""] * 4}
    tab.send({"type": "SetUp", "setting": setting})
    assert (path.read_text(), "trouble" in tab.state) == ("players: 4\n", False)


def test_a_full_disk_is_told_and_the_same_tap_works_once_there_is_room(path, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    tab = notes_tab(path, CLUEDO)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        assert "No space left" in tab.tap(*QUESTION, status=422)["trouble"]
    assert (path.read_text(), os.listdir(path.parent)) == (CLUEDO, [path.name])
    assert tab.get("state").json["state"]["entries"] == []
    tab.tap(QUESTION[-1])
    assert len(load_record(path).events) == 2
