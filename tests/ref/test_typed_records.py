"""Records as people type them: read as meant, or refused or warned of with the line."""

import warnings

import pytest

from khfs_ref import Ask, BadInput, Pass, Show, load_record, parse_record
from khfs_ref.errors import InputWarning
from khfs_ref.records.record import Comment
from support import outside_data

pytestmark = pytest.mark.filterwarnings("error::khfs_ref.errors.InputWarning")

PLAYERS = "players: Ann, Bo, Cy, Di\n"
HEAD = PLAYERS + "hand Ann: JC QC KC AH 2H\n"
ASKED = HEAD + "Ann asks QS 3H\n"
SUSPECTS = "rules: cluedo\nplayers: Plum, Green, Mrs. White\n"
CHOSEN = "rules: answers=chosen\n" + PLAYERS
TABLE = HEAD + "asker,picture,number,shower,card\n"


@pytest.mark.parametrize(
    ("head", "typed", "plain"),
    [
        (HEAD, "I asked for QS or 3H and Bo showed me a card", "0 asks QS 3H; 1 shows"),
        (
            HEAD,
            "Ann asks QS 3H. Bo can’t. Cy refutes with QS.",
            "0 asks QS 3H; 1 passes; 2 shows QS",
        ),
        (HEAD, "Ann asks QS 3H, Bo, Cy and Di pass", "0 asks QS 3H; 1 passes; 2 passes; 3 passes"),
        (HEAD, "Ann asks QS 3H, 1 has JD", "0 asks QS 3H; 1 holds JD"),
        (HEAD, "Ann asks QS 3H (Cy shows)", "0 asks QS 3H; 2 shows"),
        (ASKED, "Cy passes; no one showed a card", "2 passes; 3 passes"),
        (ASKED, "Cy shows; nobody else shows", "2 shows"),
        ("rules: answers=all\n" + ASKED, "Cy shows; nobody else shows", "2 shows; 3 passes"),
        (HEAD, "nobody holds QS", "0 lacks QS; 1 lacks QS; 2 lacks QS; 3 lacks QS"),
        (HEAD, "Bo and Cy lack QS 3H", "1 lacks QS; 1 lacks 3H; 2 lacks QS; 2 lacks 3H"),
        (CHOSEN, "0 asks 3 QS 3H; nobody shows", "Ann asks Di for QS 3H; Di passes"),
        (CHOSEN, "Ann asks if Di has QS or 3H", "Ann asks Di QS 3H"),
        (SUSPECTS, "Plum has rope, Green has hall", "0 holds rope; 1 holds hall"),
        (
            SUSPECTS,
            "Plum asks plum, rope, hall, Green, Mrs White pass",
            "0 asks plum rope hall; 1 passes; 2 passes",
        ),
        ("players: “Smith, J”, O’Neil\n", "“Smith, J” passes, O'Neil passes", "0 passes; 1 passes"),
        ("players: Player 1, Player 2\n", "Player 1 passes", "0 passes"),
        (
            "players: Nobody, House\n",
            "Nobody shows\nHouse accuses: wrong",
            "0 shows; 1 accuses: wrong",
        ),
        (
            "players: 2\nkind who: Miss Scarlet, orchid\nkind card: QS pipe\n",
            "0 asks Scarlett, the queen of spades; 1 lacks Dr. Orchid and the Lead Pipe",
            '0 asks "Miss Scarlet" QS; 1 lacks orchid; 1 lacks pipe',
        ),
        (
            "players: 2\nkind x: a b\nkind y: card d\n",
            "0 accuses a card: wrong",
            '0 accuses "a" "card": wrong',
        ),
        ("players: 2\nkind a: lead x\nkind b: pipe y\n", "0 asks Lead Pipe", "0 asks lead pipe"),
    ],
)
def test_ordinary_wording(head, typed, plain):
    assert parse_record(head + typed) == parse_record(head + plain)


@pytest.mark.parametrize(
    "mark", ["– ", "—", "◦ ", "\uf0b7\t", "(1) ", "1.", "1: ", "Turn 1: ", "> - "]
)
def test_any_list_mark(mark):
    marked = "".join(f"{mark}{line}\n" for line in ASKED.splitlines())
    assert parse_record(f"```\n{marked}---\nRound 2\n```") == parse_record(ASKED)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ASKED + "Bo has QS?", "line 4: a doubt is no fact"),
        (ASKED + "Bo shows 3H (?)", "line 4: a doubt is no fact"),
        (ASKED + "Bo probably has QS", "line 4: a doubt is no fact"),
        (PLAYERS + "hand Ann: JC QC?", "line 2: a doubt is no fact"),
        (ASKED + "Bo has !QS", 'line 4: .*write "lacks"'),
        (ASKED + "Bo shows 3H to Cy", "line 4: .*asker, who is Ann, not Cy"),
        (ASKED + "Cy shows; nobody shows", "line 4: Cy has shown a card"),
        (ASKED + "Bo holds QS 3H or KH", 'line 4: put "or" between'),
        (ASKED + "Bo lacks QS or 3H", "line 4: for neither card"),
        (ASKED + "Bo and Cy have QS", "line 4: a card is in one hand"),
        (ASKED + "Bo passes QS", 'line 4: .*the form is "Bo passes"'),
        (ASKED + "Ann asks for QX 3H", "line 4: there is no card 'QX'"),
        (HEAD + "1-3 lack QS", "line 3: there is no player '1-3'"),
        ("players: J. Smith, Bo\nJ. Smith asks QX 3H", "line 2: there is no card 'QX'"),
        (HEAD + "nobody shows", "line 3: there is no question"),
        (HEAD + "- " * 4000 + "x", "line 3: .*expected a player"),
        (TABLE.replace(",shower", ""), "line 3: .*both asker and shower"),
        (SUSPECTS + "Plum has rope, Green, Mrs White lack hall", "line 3: 'Green' could belong"),
        (SUSPECTS + "Plum has rope, Scarlet has hall", "line 3: expected a player before"),
        ("My hand: JC QC KC AH 2X\n" + PLAYERS, "line 1: whose hand"),
        ("JC QC KC AH 2H\n" + PLAYERS, "line 1: whose hand"),
        (PLAYERS + "My hand: JC QC KC AH 2H", "line 2: whose hand"),
        ("Answer: KH 5H\n" + PLAYERS, 'line 1: .*"solution:"'),
        ("Bo and Cy lack QS\n" + PLAYERS, "line 1: this event stands above"),
        ("turns: free\n" + PLAYERS, 'line 1: .*"rules: turns=..."'),
        ("Hand sizes 7 7 6\n" + PLAYERS, 'line 1: .*"hand sizes: ..."'),
        ("players: Ann, Bo; rules: cluedo", "line 1: .*a line of its own"),
        (PLAYERS + "house: not lapsed", 'line 2: .*"house NAME: FORMULA"'),
        (TABLE + "Ann,QS,3H,,3H", "line 4: .*who showed '3H'"),
        (TABLE + "Ann,QS,3H,?,", "line 4: say who showed"),
        (TABLE + "Ann,QS,3H,Bo,none", "line 4: 'none' could be a pass"),
        (TABLE + "Ann,QS,3H,Bo,3H,QS", "line 4: 'QS' is in a column with no heading"),
        (TABLE + "Ann,QS,3H,Bo,3H,2", "line 4: '2' is in a column with no heading"),
        (TABLE + ",QS,3H,Bo,3H", "line 4: .*who asks"),
        (TABLE + "\nEve,QS,3H,Bo,3H", "line 5: there is no player 'Eve'"),
        (TABLE.replace("card\n", "card,score\n"), "line 3: there is no column 'score'"),
        ('"players: Ann, Bo",,\nAnn asks QS 3H,Bo shows 3X,', "line 2: there is no card '3X'"),
    ],
    ids=lambda value: value[-30:],
)
def test_what_cannot_be_read_is_refused_with_its_line(text, message):
    with pytest.raises(BadInput, match=message):
        parse_record(text)


@pytest.mark.parametrize(
    ("text", "edit"),
    [
        (HEAD + "Ann asks Cy QS 3H", "answers=chosen would allow it"),
        (HEAD + "0 asks 2 QS 3H", "answers=chosen would allow it"),
        (HEAD + "face up: QS", "leftovers=face_up would allow it"),
        (ASKED + "Bo shows 3H to everyone", "shown_to=everyone would allow it"),
        (ASKED + "Bo accuses: wrong, reveals QS", "out_hand=revealed would allow it"),
        (SUSPECTS + "Plum asks Dr Orchid rope hall", "'Dr Orchid'; deck=orchid has it"),
        (SUSPECTS + "hand Plum: gazebo", "deck=master or the preset master-detective has it"),
        ("rules: orchid\n" + PLAYERS, "did you mean deck=orchid"),
    ],
)
def test_a_refusal_names_the_rules_that_would_allow_it(text, edit):
    with pytest.raises(BadInput, match=edit):
        parse_record(text)


@pytest.mark.parametrize(
    ("text", "message", "plain"),
    [
        ("players: Ann, Cy and Di", "line 1: .*'Cy' and 'Di'", 'players: Ann, "Cy and Di"'),
        ("players: 1, 2", "line 1: .*a bare number is a seat", 'players: "1", "2"'),
        (HEAD + "Bo has QS/3H", "line 3: read as holding all", HEAD + "Bo has QS 3H"),
        (ASKED + "#2 Bo shows", "line 4: this comment reads as events", ASKED),
        (HEAD + "# Ann asks QS 3H", "line 3: this comment reads as events", HEAD),
        ("How QS and 3H won it\n" + HEAD, "line 1: .*read as a title", HEAD),
        ("House rules: no bluffs\n" + HEAD, "line 1: .*read as a title", HEAD),
    ],
)
def test_what_may_be_misread_is_warned_of(text, message, plain):
    with pytest.warns(InputWarning, match=message):
        record = parse_record(text)
    assert record == parse_record(plain)


@pytest.mark.parametrize(
    "players",
    ["Ann, Bo, Cy and Di", "Ann, Bo, Cy, and Di", "Ann Bo Cy & Di", "Ann and Bo, Cy and Di"],
)
def test_two_names_with_and_between_are_two_players_if_one_acts_alone(players):
    assert parse_record(f"players: {players}\nAnn lacks QS; Di lacks QS").players == 4


def test_a_title_and_comments_are_kept_with_their_places():
    title = "The King of Hearts Has Five Sons"
    record = parse_record(f"{title}\n====\n{ASKED}# Bo shows QS\nBo passes; Cy shows  # at last")
    assert record.title == title
    assert record.comments == (Comment(1, "Bo shows QS", True), Comment(3, "at last", False))
    assert parse_record("title: Game 3:  QS, 3H\n" + HEAD).title == "Game 3:  QS, 3H"


@pytest.mark.parametrize("padding", ["", ",,,"])
def test_a_run_of_comments_is_kept_whole_and_later_lines_keep_their_numbers(padding):
    remarks = [f"remark {number}" for number in range(3000)]
    run = "".join(f"# {remark}{padding}\n\n" for remark in remarks)
    head = TABLE if padding else HEAD
    record = parse_record(f"{head}Ann asks QS 3H\n{run}Bo shows")
    assert [comment.text for comment in record.comments] == remarks
    assert record.lines[-1] == head.count("\n") + 6002


def test_a_very_long_title_is_kept_whole_and_says_where_it_is_no_longer_searched():
    lines = [f"Evening {number}" for number in range(3000)]
    with pytest.warns(InputWarning, match="line 1001: the title is very long"):
        record = parse_record("\n".join(lines) + f"\n{ASKED}")
    assert (record.title, record.lines) == (" ".join(lines), (3003,))
    assert record == parse_record(ASKED)


def test_very_many_numbered_comments_say_where_they_are_no_longer_searched():
    with pytest.warns(InputWarning, match="line 1004: the comments are very long"):
        parse_record(ASKED + "#1 a remark\n" * 3000)


@pytest.mark.parametrize("blank", ["\f", "\t,,", "\u2028"])
def test_a_row_of_any_blanks_is_skipped(blank):
    assert parse_record(f"{TABLE}{blank}\nAnn,QS,3H,Bo,") == parse_record(ASKED + "Bo shows")


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "sheet",
    [
        '"players: Ann, Bo, Cy, Di"||\nhand Ann: JC QC KC AH 2H||\n'
        "Ann asks QS 3H|Bo shows 3H|\nBo asks KH 9H|Di shows|\nCy asks KH 5H|nobody shows|",
        "players|Ann|Bo|Cy|Di\nhand|Ann|JC|QC|KC|AH|2H\n"
        "Ann|asks|QS|3H|Bo|shows|3H\nBo|asks|KH|9H\nDi|shows\nCy|asks|KH|5H\neveryone|passes",
        HEAD + "\nasker|picture|number|shower|card\n"
        "Ann|QS|3H|Bo|3H\nBo|KH|9H|Di|\n||||\nCy|KH|5H|nobody|",
        "Friday|||\n" + HEAD + "#|Asker|Cards|Card shown|Shown by|Notes\n"
        '1|Ann|"Q♠, 3♥"|3|Bo|"two\nlines"\n2|Bo|KH 9H|?|Di|\n3|Cy|KH 5H|-|no one|',
    ],
    ids=["events in cells", "words in cells", "table", "other headings"],
)
def test_a_spreadsheet(sheet, delimiter):
    plain = "0 asks QS 3H; 1 shows 3H; 1 asks KH 9H; 3 shows; 2 asks KH 5H; 3, 0 and 1 pass"
    assert parse_record(sheet.replace("|", delimiter)) == parse_record(HEAD + plain)


def test_the_number_of_a_row_is_no_seat():
    sheet = HEAD + "turn,asker,cards,shower\n1,Ann,QS 3H,Bo\n2,Di lacks QS\n3,,,"
    assert parse_record(sheet) == parse_record(ASKED + "Bo shows; Di lacks QS")


def test_a_seat_with_a_decimal_point_is_that_seat_and_no_list_mark():
    sheet = HEAD + "asker,cards,passes,shower\n1.0,QS 3H,2.0,3.00"
    assert parse_record(sheet) == parse_record(HEAD + "Bo asks QS 3H; Cy passes; Di shows")


def test_a_seat_with_a_decimal_point_may_begin_a_row_of_the_notation():
    sheet = HEAD + "asker,cards,shower\n2.0,lacks QS,"
    assert parse_record(sheet) == parse_record(HEAD + "Cy lacks QS")


def test_a_name_with_a_decimal_point_stays_that_players():
    sheet = "players: 2.0, 1.0, 3.0, Di\nasker,cards,shower\n2.0,QS 3H,1.0"
    assert parse_record(sheet).events == (Ask(0, ("QS", "3H")), Show(1, None))


def test_a_note_beside_the_notation_is_a_comment():
    record = parse_record(HEAD + "asker,cards,shower,notes\nDi lacks QS,,,3H too")
    assert (len(record.events), record.comments[0].text) == (1, "3H too")


def test_the_samples_of_what_people_type():
    found = {}
    for path in outside_data("typed").iterdir():
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            try:
                found[path.stem] = load_record(path).events, len(warned)
            except BadInput:
                found[path.stem] = "refused"
    asked, shown = Ask(0, ("QS", "3H")), Show(1, "3H")
    assert {name for name in found if found[name] == "refused"} == {
        "my-hand-above-players",
        "has-question-mark",
    }
    assert found["comma-between-events"] == found["smart-quoted-name"] == ((asked, shown), 0)
    assert found["hash-numbered"] == ((), 1)
    assert found["players-with-and"][1] == 1
    assert found["own-deck-long-names"][0][0] == Ask(0, ("orchid", "pipe"))
    assert found["no-one-showed"][0][1:] == (Pass(1), Pass(2), Pass(3))
    assert found["spreadsheet"][0][-3:] == (Pass(3), Pass(0), Pass(1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ASKED + "Nobody had QS or 3H", "line 4: read as true of the asker too"),
        (SUSPECTS + "Plum asks plum rope hall; Green shows Plum", "line 3: 'plum' is read as the"),
        ("My family never bluffs\n" + HEAD, "line 1: .*house no bluffs: forall"),
        ("Everyone answers\n" + HEAD, "line 1: .*answers=all"),
        ("I am Ann\n" + PLAYERS, "line 1: .*hand Ann:"),
        (PLAYERS + "House rule: no bluffing", "line 2: this house rule is no formula"),
        (PLAYERS + "Ann: JC QC KC AH 2H", "line 2: read as a question"),
    ],
)
def test_wording_that_often_means_something_else_is_warned_of(text, message):
    with pytest.warns(InputWarning, match=message):
        parse_record(text)


@pytest.mark.parametrize(
    ("line", "form"),
    [("I am Ann", "hand Ann:"), ("I have QS KS", "hand Ann:"), ("Envelope: KH", "centre holds")],
)
def test_saying_who_one_is_or_what_was_dealt_gets_the_form_to_use(line, form):
    with pytest.raises(BadInput, match=f"line 2: .*{form}"):
        parse_record(PLAYERS + line)
