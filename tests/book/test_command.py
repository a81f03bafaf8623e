"""``khfs book`` on a small deck: its verdicts, its pages in a browser, and its folder."""

import json
import re
import shutil
from html import unescape

import pytest
from playwright.sync_api import expect
from sphinx.cmd.build import build_main

from khfs_ref import Rules, load_record, load_rules, record_from_json
from khfs_verify import TheoremResult, Undecided, check
from khfs_verify.book import verdicts
from khfs_verify.book.playability import PROBLEMS, Playability
from khfs_verify.bots.series import Series
from khfs_verify.cli.main import main
from khfs_verify.games.position import replayed
from khfs_verify.theorems import THEOREMS
from support import khfs as khfs_in_a_process
from viewer.browsing import PHONE, barriers, broken_words, scrolls_sideways

DECK = "kind picture: p0 p1 p2\nkind number: n0 n1\n"
TINY = "kind picture: p0 p1\nkind number: n0 n1\n"
NO_BLUFFS = "forall s in seats: forall c in cards: asks(s) and named(c) -> not holds(s, c)"
TITLE = "<script>alert(1)</script> *Farm* {khfs:rule}`ASK-1` & ``` [a](b) Ann's -- |x|"
NAME = "``` <b>no</b> bluffs"
WORDING = "```{include} conf.py .. raw:: html <img src=x onerror=alert(2)> **Don't** bluff..."
RULES = f"""title: {TITLE}
rules: standard, wrong_guess=announced
kind animal: ^cat, <i>dog, snowy owl
kind *place*: barn, {{pond}}
house {NAME}: {NO_BLUFFS}
wording {NAME}: {WORDING}
"""
CLAIMS = """```{raw} html <u>true: forall c in cards: lapsed and named(c) -> hidden(c)
nobody is out: not out(1)
a quick win: can winner(2)
idle: lapsed and phase(show) -> winner(0)
"""
OPTIONS = "--claims", "claims.txt", "--players", "3", "--games", "30", "-o", "book"
PAGES = "index", "how-to-play", "rules", "differences", "playable", "claims", "fair"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A folder with a book, and what the command said of it."""
    folder = tmp_path_factory.mktemp("made")
    (folder / "rules.txt").write_text(RULES, encoding="utf-8")
    (folder / "claims.txt").write_text(CLAIMS, encoding="utf-8")
    result = khfs_in_a_process("book", "rules.txt", *OPTIONS, "--json", cwd=folder)
    assert (result.returncode, result.stderr) == (1, "")
    return folder, json.loads(result.stdout)


@pytest.fixture
def book(tmp_path, monkeypatch, capsys):
    """Runs the command on these rules. Gives its status and all that it said."""
    monkeypatch.chdir(tmp_path)

    def run(rules, *arguments):
        (tmp_path / "rules.txt").write_text(rules, encoding="utf-8")
        usual = "--players", "3", "--games", "0", "-o", "book"
        status = main(["book", "rules.txt", "--jobs", "1", *usual, *arguments])
        return status, "".join(capsys.readouterr())

    return run


def words(folder, page):
    markup = (folder / "book" / f"{page}.html").read_text(encoding="utf-8")
    article = markup.split("<article")[1].split("</article>")[0]
    return " ".join(unescape(re.sub("<[^>]+>", "", article)).split())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.filterwarnings("ignore:::myst_parser")  # its own deprecations
def test_a_book_from_its_verdicts_to_its_pages(made, page, tmp_path, book, monkeypatch):
    """One test, so that one worker makes the book once."""
    folder, said = made
    check_the_verdicts(folder, said)
    check_the_words(folder)
    check_in_a_browser(folder, page)

    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    for name in ("start_proofs", "prove_claim", "find_game", "compare", "some_deal"):
        monkeypatch.setattr(verdicts, name, None)
    monkeypatch.setattr(Series, "play", None)
    (tmp_path / "book" / "CNAME").write_text("mine")
    status, text = book(RULES.replace("bluff...", "pretend.").replace("Farm", "Zoo"), *OPTIONS)
    assert (status, text.splitlines()[0]) == (1, "playable, for 3 seats")
    assert "**Don't** pretend." in words(tmp_path, "how-to-play")
    assert not any(b"bluff..." in text for text in contents(tmp_path / "book").values())
    assert (tmp_path / "book" / "CNAME").read_text() == "mine"
    assert build_main(["-qW", "book/source", "again"]) == 0
    assert "*Zoo*" in (tmp_path / "again" / "index.html").read_text(encoding="utf-8")


def check_the_verdicts(folder, said):
    assert (said["playable"], said["problems"], said["players"]) == (True, [], [3])
    statuses = [(claim["status"], claim.get("vacuous")) for claim in said["claims"]]
    assert statuses == [("proved", False), ("refuted", False), ("possible", None), ("proved", True)]
    assert replayed(record_from_json(said["claims"][1]["counterexample"])).game.out == (1,)
    games = [load_record(path) for path in (folder / "book" / "_downloads").glob("*/game.txt")]
    assert len(games) > 8
    assert all(check(game).ok for game in games)
    assert load_rules(folder / "book/source/rules.json") == load_rules(folder / "rules.txt")


def check_the_words(folder):
    how, rules = words(folder, "how-to-play"), words(folder, "rules")
    for text in (how, rules):
        assert all(each in text for each in (TITLE, NAME, WORDING, "<i>dog", "*place*", "{pond}"))
        assert not re.search(r"(?i)\bunless\b|\w=\w+\b(?!\()(?<!src=x)", text.replace(WORDING, ""))
    assert "Say aloud" in how
    assert "your own too" not in how
    assert "VIEW-4 A wrong guess¶ The cards of a wrong guess are seen by everyone." in rules
    assert "VIEW-8" not in rules
    differences = words(folder, "differences")
    assert differences.count("Step through this game") == 2
    assert f"HOUSE-1 The house rule “{NAME}”" in differences
    playable = words(folder, "playable")
    assert playable.index("yes") < playable.index("Broken by any ban, as expected: 2")
    claims = words(folder, "claims")
    assert "```{raw} html <u>true" in claims
    assert all(each in claims for each in ("says nothing", "replay (the", "invariant (Z3"))
    assert "1 animal card" in words(folder, "fair")


def check_in_a_browser(folder, page):
    page.set_viewport_size(PHONE)
    for name in PAGES:
        page.goto((folder / "book" / f"{name}.html").as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
        assert not scrolls_sideways(page), name
        assert broken_words(page) == []
        assert page.locator(".sidebar-brand-text").text_content() == TITLE
    page.goto((folder / "book" / "differences.html").as_uri())
    page.get_by_text("Step through this game").last.click()
    expect(page.locator("iframe").last.content_frame.locator("#narration")).to_contain_text("wrong")
    page.goto((folder / "book" / "search.html").as_uri() + "?q=bluffs")
    expect(page.locator("#search-results a").first).to_have_text(NAME)
    page.goto((folder / "book" / "how-to-play.html").as_uri())
    expect(page.get_by_text("forall s in seats")).to_be_hidden()
    assert barriers(page) == []
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1


def test_each_problem_has_its_game(book, tmp_path, monkeypatch):
    of_problems = {name: THEOREMS[name] for name in PROBLEMS if name in THEOREMS}
    monkeypatch.setattr("khfs_verify.book.survey.THEOREMS", of_problems)
    house = "house mute: not asks(1)\nhouse lucky: not lapsed\n"
    status, text = book(f"rules: accusers=asker\n{TINY}{house}", "--players", "2", "--json")
    said = json.loads(text.splitlines()[0])
    assert (status, said["playable"], said["claims"]) == (1, False, [])
    problems = {each["theorem"]: record_from_json(each["game"]) for each in said["problems"]}
    assert problems.keys() == {
        "there-is-always-a-move",
        "the-seat-to-act-has-a-move",
        "the-game-can-always-be-ended",
        "a-refusal-tells-nothing",
    }
    stuck = replayed(problems["there-is-always-a-move"])
    assert not any(map(stuck.attempt, stuck.game.legal_actions()))
    assert "'mute' has no wording" in text
    page = words(tmp_path, "playable")
    assert page.startswith("no There are 4 problems", page.index("Is it playable?¶ ") + 17)
    assert "cannot always be played" in words(tmp_path, "how-to-play")
    assert not (tmp_path / "book" / "fair.html").exists()


@pytest.mark.parametrize(("most", "is_forced"), [(1, True), (0, False)])
def test_a_forced_guess_is_no_problem_and_a_halt_is_no_forced_guess(most, is_forced):
    rules = Rules({"a": ["a0", "a1"], "b": ["b0", "b1"]}, house={"few": f"questions <= {most}"})
    found = verdicts.theorems(rules, 2, [2], ["there-is-always-a-move"], verdicts.Limits(600, 1000))
    playability = Playability(verdicts.Tables([2]), list(map(TheoremResult.from_json, found)))
    assert (playability.is_playable, bool(playability.forced_guess)) == (is_forced, is_forced)


def test_what_is_undecided_is_not_called_playable(book, tmp_path, monkeypatch):
    def theorems(rules, players, seats, ids, limits) -> list[dict]:
        results = [verdicts.start_proofs(verdicts.Workers(), rules, 3, only=ids[:1])()[0]]
        doubt = {"id": "a-refusal-tells-nothing", "status": "unknown", "note": "no time"}
        return [each.to_json() | doubt for each in results if "cards-never-move" in ids]

    def give_up(*_, **__):
        raise Undecided("no time either")

    monkeypatch.setattr(verdicts, "theorems", theorems)
    monkeypatch.setattr(verdicts, "compare", give_up)
    status, text = book(f"rules: answers=all\n{DECK}", "--json")
    assert (status, json.loads(text)["playable"]) == (3, None)
    assert "undecided No problem was found" in words(tmp_path, "playable")
    assert "not listed: no time either" in words(tmp_path, "differences")


@pytest.mark.parametrize(
    ("rules", "rule"), [("rules: standard", "DEAL-3"), (f"{DECK}house none: false", "HOUSE-1")]
)
def test_a_variant_with_no_deal_gets_its_book(book, tmp_path, rules, rule):
    (tmp_path / "claims.txt").write_text("any: true")
    status, text = book(rules, "--claims", "claims.txt", "--games", "10")
    assert status == 1
    assert re.search(rf"NOT PLAYABLE: .* \(rule {rule}\)", text)
    assert "There is no deal" in words(tmp_path, "playable")
    assert "no claim is checked" in words(tmp_path, "claims")


def test_the_sheet_for_the_game_for_two_with_a_kind_replaced(book, tmp_path):
    """Three players have no deal, so nothing is proved."""
    status, text = book("rules: cluedo-duel\nkind suspect: ann bob cy di eve flo\n")
    assert (status, "3 hands of 7 (rule DEAL-9)" in text) == (1, True)
    sheet = words(tmp_path, "how-to-play")
    assert "eve flo weapon Knife Candlestick" in sheet
    assert "deal 7 to each player. Lay any that are left over face down" in sheet
    assert "Every hand has 7 cards." in words(tmp_path, "rules")


@pytest.mark.parametrize(
    ("rules", "arguments", "message"),
    [
        (f"{DECK}house a: true\nhouse b: holds(0, p9)", (), "rules.txt: line 4, house rule 'b'"),
        (f"{DECK}house a: solved(0)", (), "rules.txt: line 3, house rule 'a'"),
        (f"{DECK}house a: not asks(3)", (), "rules.txt: line 3, house rule 'a'"),
        (f"{DECK}house a: true\nwording b: So.", (), "line 4: there is no house rule 'b'"),
        ("title: T\nrules: turns=odd", (), "rules.txt: line 2"),
        (
            '{"format": "khfs-rules", "version":1,\n"rules":{"house":\n{"a":"oops"}}}',
            (),
            "line 3",
        ),
        (DECK, ("--claims", "claims.txt"), "claims.txt: line 2"),
        (DECK, ("--base", "cludo"), "did you mean 'cluedo'"),
        (DECK, ("--games", "1"), "at least 2 games"),
        (DECK, ("-o", "claims.txt"), "is a file"),
        (DECK, ("-o", ".", "--force"), "neither empty nor a book of khfs"),
    ],
)
def test_bad_input_is_refused_before_anything_is_built(book, tmp_path, rules, arguments, message):
    (tmp_path / "claims.txt").write_text("a: true\nb: holds(0, QS)")
    status, text = book(rules, *arguments)
    assert status == 2
    assert message in text
    assert {path.name for path in tmp_path.iterdir()} == {"rules.txt", "claims.txt"}
