import io
import json
import re
from pathlib import Path
from typing import NamedTuple

import pytest

from khfs_ref import PRESETS, Ask, Rules, deal, load_record, replay
from khfs_verify import check
from khfs_verify.cli.main import main
from support import FULL_HEADER, ROOT

GAME = deal(4, seed=3)
NO_BLUFFS = ROOT / "examples" / "house" / "no-bluffs.json"


class Said(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def khfs(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return Said(main(list(map(str, arguments))), *capfd.readouterr())

    return run


@pytest.fixture
def play(khfs):
    return lambda typed, *arguments: khfs("play", "--seed", 3, *arguments, typed=typed)


def test_typing_is_forgiven_and_the_game_speaks_its_sentence(play):
    result = play(
        "\nqs\nqx 3\naccuse qs 3\nnotpad\nhint\nthe queen of spades has THREE sons.\nwhy 3h\n"
    )
    for said in (
        "Name one card of each kind",
        "did you mean 'QS'",
        "You may not accuse now",
        "deals fit",
        "bits",
        'You: "The Queen of Spades has three sons."',
        "Badger holds 3H",
        "khfs play khfs-game.txt",
    ):
        assert said in result.out
    assert result.status == 0


@pytest.mark.parametrize("name", ["game.txt", "game.json"])
def test_an_interrupted_game_resumes_where_it_was(khfs, play, name):
    play("accuse\nQS 3H\n", name)
    saved = load_record(name)
    assert (saved.hands, len(saved.events)) == (GAME.hands, 2)
    result = khfs("play", name, typed=f"I accuse {' '.join(GAME.solution)}\n")
    assert "Resuming" in result.out
    assert "You won" in result.out
    assert replay(load_record(name)).winner == 0
    assert play("", name).status == 2


def test_after_a_wrong_guess_the_bots_play_on_and_no_secret_is_told(play):
    answers = "\n".join(GAME.hands[0]) + "\n"
    result = play("accuse\nQS 3H\naccuse QS 3H\n" + answers * 30)
    record = load_record("khfs-game.txt")
    assert check(record).ok
    assert replay(record).winner in (1, 2, 3)
    told = [line for line in result.out.splitlines() if " shows " in line]
    assert [line for line in told if "a card" not in line] == ["  Badger shows 3H."]


def test_no_other_file_or_game_is_replaced(play):
    Path("khfs-game.txt").write_text(FULL_HEADER)
    assert play("", "khfs-game.txt").status == 2
    assert "khfs-game-2.txt" in play("QS 3H\n").out
    before = Path("khfs-game-2.txt").read_text()
    assert play("", "khfs-game-2.txt", "--players", 5).status == 2
    assert play("", "khfs-game-2.txt", "--rules", NO_BLUFFS).status == 2
    assert "khfs-game-3.txt" in play("", "--players", 5).out
    assert Path("khfs-game.txt").read_text() == FULL_HEADER
    assert Path("khfs-game-2.txt").read_text() == before


@pytest.mark.parametrize(
    "typed", ["ask crow QS 3", "Crow: QS 3", "QS 3 to 2", "seat 2, QS 3H", "QS 3\nme\n2"]
)
def test_a_person_chooses_whom_to_ask(play, typed):
    assert "You, to Crow:" in play(f"{typed}\n", "--rules", "answers=chosen").out
    assert load_record("khfs-game.txt").events[0] == Ask(0, ("QS", "3H"), 2)


def test_the_boxed_rules_let_a_person_accuse_without_asking(play):
    solution = deal(4, PRESETS["cluedo-box"], seed=3).solution
    assert "You won" in play(f"\naccuse {' '.join(solution)}\n", "--rules", "cluedo-box").out


@pytest.mark.parametrize("name", ["game.txt", "game.json"])
def test_face_up_cards_several_shows_and_a_revealed_hand_are_told_and_saved(khfs, play, name):
    rules = Rules(leftovers="face_up", answers="all", out_hand="revealed")
    game = deal(3, rules, seed=3)
    cards = f"{game.hands[1][0]} {game.hands[2][-1]}"
    options = "--players", 3, "--rules", "leftovers=face_up,answers=all,out_hand=revealed"
    first = play(f"{cards}\n", name, *options).out
    assert f"Face up: {' '.join(game.face_up)}" in first
    assert len(re.findall(r"(?:Badger|Crow) shows \w+H?\.", first)) == 2
    answers = "\n".join(game.hands[0]) + "\n"
    later = khfs("play", name, typed=(f"accuse {cards}\n" + answers) * 30).out
    assert f"You lay open {' '.join(game.hands[0])}." in later
    assert replay(load_record(name)).winner in (1, 2)


@pytest.mark.parametrize("name", ["game.txt", "game.json"])
def test_a_duel_counts_the_cards_face_down_and_shows_them_only_at_the_end(khfs, play, name):
    game = deal(2, PRESETS["cluedo-duel"], seed=3)
    first = play("\nnotepad\n", name, "--rules", "cluedo-duel").out
    assert "Face down: 4 cards" in first
    assert re.search(r"Guest +Badger +centre +face down", first)
    assert " ".join(game.face_down) not in first
    assert load_record(name).face_down == game.face_down
    later = khfs("play", name, typed=f"accuse {' '.join(game.solution)}\n").out
    assert f"Face down: {' '.join(game.face_down)}\n" in later


def test_a_hint_gives_the_likeliest_guess_when_no_question_can_help(khfs):
    Path("game.txt").write_text(
        'rules: leftovers=face_down, hand_size=1\nplayers: Guest, "Sleuth 1"\n'
        "kind letter: a b c\nkind mark: x y z\nsolution: a x\nface down: b y\n"
        "hand 0: c\nhand 1: z\n0 asks a z; 1 shows z\n"
    )
    said = khfs("play", "game.txt", typed="hint\n").out
    assert "No guess is likelier than a x, at 25.0%." in said


def test_simulate_takes_a_table_that_both_sides_can_deal(khfs):
    said = khfs("simulate", "--games", 2, "--versus-rules", "cluedo-duel").out
    assert "second: cluedo-duel; 2 × deducing\nNobody looks at the cards" in said


def test_a_house_rule_is_told_enforced_by_name_and_kept_in_the_file(khfs, play):
    bluff = f"{GAME.hands[0][0]} 3H\n"
    assert "House rule 'no bluffs'" in play("", "--rules", NO_BLUFFS).out
    assert "'no bluffs' is broken" in khfs("play", typed=bluff).out
    assert load_record("khfs-game.txt").events == ()


def test_a_game_with_no_legal_move_says_who_is_stuck(khfs, play):
    result = play("QS 3H\n", "game.txt", "--house", "mute=forall s in seats: not shows(s)")
    assert "Badger owes a card, but the house rules allow none" in result.out
    assert "over" in khfs("play", "game.txt").err


def test_a_bot_of_ones_own_is_named_again_to_resume_and_its_fault_loses_nothing(khfs, play):
    Path("my bot.py").write_text("def act(turn):\n    return turn.shows[0]\n")
    result = play("QS 3H\n\n", "game.txt", "--bots", "my bot.py")
    assert result.status == 1
    assert "seat 1 raised IndexError" in result.err
    assert "khfs play game.txt --bots 'my bot.py,my bot.py,my bot.py'" in result.err
    assert len(load_record("game.txt").events) == 2
    assert "--bots" in khfs("play", "game.txt").err
    simple = ROOT / "examples" / "bots" / "simple.py"
    assert "Bolt:" in khfs("play", "game.txt", "--bots", simple, typed="\n").out


@pytest.mark.parametrize("command", [["play"], ["simulate", "--games", 2]])
def test_a_house_rule_that_rests_on_unseen_cards_is_not_played_in_silence(khfs, command):
    assert "cannot see" in khfs(*command, "--house", "no lapses=not lapsed").err
    assert khfs(*command, "--rules", NO_BLUFFS).err == ""


def test_simulate_writes_games_that_other_commands_open_and_a_page_of_text(khfs):
    house = "<b>&=not named(QS)"
    words = "simulate", "--games", 3, "--watch", "questions < 2", "--versus-house", house
    result = khfs(*words, "--log", "games.jsonl", "--plot", "plot.html", "--json")
    assert json.loads(result.out)["versus"]["rules"] == {"house": {"<b>&": "not named(QS)"}}
    lines = Path("games.jsonl").read_text().splitlines()
    Path("last.json").write_text(lines[-1])
    assert (len(lines), khfs("check", "last.json")[::2]) == (6, (0, ""))
    page = Path("plot.html").read_text()
    assert ("<b>" in page, "&lt;b&gt;&amp;" in page, "http" in page) == (False, True, False)
    assert "difference" in khfs(*words, "--log", "games.jsonl", "--plot", "plot.html").out


def test_what_a_bot_prints_stays_out_of_the_json_of_its_fault(khfs):
    Path("bot.py").write_text("def act(turn):\n    print('thinking')\n")
    result = khfs("simulate", "--bots", "bot.py", "--json", "--jobs", 1, "--log", "log")
    assert (result.status, json.loads(result.out)["fault"]["game"]) == (1, 0)
    assert ("thinking" in result.err, Path("log").exists()) == (True, False)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--players", 3], "leftovers=dealt"),
        (["--watch", "solved(9)"], "solved(9)"),
        (["--house", "wise=K(0, true)"], "knowledge"),
        (["--house", "no name"], "FORMULA"),
        (["--log", "mine.txt"], "not one of ours"),
        (["--log", "same", "--plot", "./same"], "the same file"),
    ],
)
def test_simulate_refuses_bad_input_before_any_work(khfs, words, message):
    Path("mine.txt").write_text("precious")
    result = khfs("simulate", *words)
    assert (result.status, message in result.err) == (2, True)
    assert Path("mine.txt").read_text() == "precious"


def test_a_house_rule_is_told_in_its_wording_also_after_a_break(khfs, play):
    words = "A question may not name a card from your own hand."
    bluff = f"{GAME.hands[0][0]} 5H"
    assert play(f"{bluff}\n", "--rules", NO_BLUFFS).out.count(words) == 2
    resumed = khfs("play", typed="rules\n").out
    assert resumed.count(words) == 2
    assert "forall" not in resumed


@pytest.mark.parametrize("rules", ["standard", "cluedo", "cluedo-box"])
def test_the_game_stops_for_a_guess_only_when_the_person_knows_or_has_asked(
    khfs, monkeypatch, rules
):
    game = deal(4, PRESETS[rules], seed=3)
    question = " ".join(game.solution)
    prompts = []

    def answer(prompt):
        prompts.append(prompt.split()[0])
        return next(lines)

    monkeypatch.setattr("builtins.input", answer)
    lines = iter([f"{question}", f"accuse {question}"])  # which lapses, so they know
    assert "You won" in khfs("play", "--seed", 3, "--rules", rules, "known.txt").out
    assert prompts == ["Your", "Enter"]

    in_hand = " ".join(
        next(c for c in kind if c not in game.solution) for kind in game.rules.deck.kinds
    )
    for name, first, is_stopped in (("on.txt", [], False), ("stop.txt", ["accuse"], True)):
        prompts.clear()
        lines = iter([*first, in_hand, "quit"])
        khfs("play", "--seed", 3, "--rules", rules, name)
        assert (prompts[-1] == "Enter") == is_stopped
        left_at, lines = prompts[-1], iter(["quit"])
        khfs("play", name)
        assert prompts[-1] == left_at


@pytest.mark.parametrize("bots", ["deducing", "random", "random,deducing," * 4 + "random"])
def test_no_two_players_have_the_same_initial_and_the_names_tell_the_bots(khfs, play, bots):
    play("", "--players", 10, "--seat", 3, "--bots", bots)
    assert len({name[0] for name in load_record("khfs-game.txt").names}) == 10
    assert khfs("play", "khfs-game.txt", "--bots", bots).status == 0
    other = "random" if bots == "deducing" else "deducing"
    assert khfs("play", "khfs-game.txt", "--bots", other).status == 2


def test_bots_are_numbered_if_a_rule_says_so_or_a_card_has_the_name(play):
    assert "Guest, Sleuth 1" in play("", "a.txt", "--house", 'x=not out("Sleuth 1")').out
    Path("zoo.txt").write_text("kind animal: crow owl cat\nkind place: barn pond yard\n")
    assert "Guest, Sleuth 1" in play("", "b.txt", "--rules", "zoo.txt").out
