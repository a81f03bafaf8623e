"""The viewer in Chromium, read from a file with the network off."""

import re
from dataclasses import replace
from functools import cache
from math import factorial

import pytest
from playwright.sync_api import expect

from khfs_ref import PRESETS, Ask, Rules, deal, load_record, parse_record
from khfs_ref.records.record import Comment
from khfs_verify import replay_page, simulate
from khfs_verify.bots.report import simulation_page
from support import FULL_HEADER, ROOT, example_game
from viewer.browsing import PHONE, barriers, is_dark, scrolls_sideways

GAME = load_record(ROOT / "examples" / "games" / "first-game.txt")


@cache
def first_game():
    return replay_page(GAME, formulas=["solved(West)", "C(true)"])


@pytest.fixture
def show(page, tmp_path):
    def open_page(record=None, **options):
        path = tmp_path / "game.html"
        text = replay_page(record, **options) if record else first_game()
        path.write_text(text, encoding="utf-8")
        page.goto(path.as_uri())

    return open_page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def row(page, card):
    return page.locator(f"#notepad tr:has(th bdi:text-is('{card}')) td").all_inner_texts()


def faces(page, place):
    return page.locator(f"[data-place='{place}'] .card:not(.back)").all_text_contents()


def test_keys_step_through_the_game_and_stop_at_its_ends(page, show):
    show()
    for keys, position, words in (
        (["ArrowLeft"], "The deal", "The cards are dealt."),
        (["ArrowRight"], "Question 1 of 9", "three sons.” East passes. South owes a card."),
        (["End", "ArrowRight"], "Question 9 of 9", "West wins."),
        (["ArrowLeft", "Alt+ArrowRight"], "Question 9 of 9", "West shows J♠ to North."),
        (["Home"], "The deal", "North may ask first."),
    ):
        press(page, *keys)
        expect(page.locator("#position")).to_have_text(position)
        expect(page.locator("#narration")).to_contain_text(words)


def test_every_control_is_reached_by_tab_and_works(page, show):
    show()
    press(page, "Tab", "Tab", "Enter")
    expect(page.get_by_role("button", pressed=True)).to_have_text("North")
    press(page, *["Tab"] * 6, "Space", "Enter")
    expect(page.get_by_label("Step forward")).to_be_focused()
    press(page, "Tab", "Tab", "ArrowRight")
    expect(page.get_by_role("slider")).to_be_focused()
    expect(page.get_by_role("slider")).to_have_value("3")
    press(page, *["Tab"] * 4, "Space")
    expect(page.locator("#notepad-key")).to_contain_text("Numbers of deals")


def test_the_mouse_moves_by_buttons_slider_and_plot(page, show):
    show()
    page.get_by_label("Last step").click()
    page.get_by_label("Step back").click()
    expect(page.get_by_role("slider")).to_have_value("18")
    page.get_by_role("slider").fill("4")
    expect(page.locator("#log li")).to_have_count(5)
    page.locator("#plot").click(position={"x": 38, "y": 50})
    expect(page.locator("#position")).to_have_text("The deal")


def test_each_seat_sees_its_own_side_and_the_dealer_sees_all(page, show):
    show()
    press(page, "ArrowRight", "ArrowRight", "1")
    expect(page.locator("#narration")).to_have_text("South shows a card to North.")
    assert [len(faces(page, place)) for place in range(5)] == [0, 5, 0, 0, 0]
    press(page, "3")  # West holds the other named card, and so knows which was shown
    assert faces(page, 2) == ["Q♠"]
    assert row(page, "Q♠") == ["·", "·", "✓", "·", "·"]
    press(page, "d")
    expect(page.locator("#narration")).to_have_text("South shows Q♠ to North.")
    assert faces(page, 4) == ["K♥", "5♥"]


def test_the_heat_map_and_the_plot_follow_the_counts(page, show):
    show()
    press(page, "0")
    # North holds 3 of the 12 pictures and 2 of the 10 numbers.
    deals = 9 * 8 * factorial(15) // factorial(5) ** 3
    assert row(page, "K♥") == ["·", "30", "30", "30", "11"]
    expect(page.locator("#legend tr").first).to_contain_text(f"{deals:,} deals")
    cells = page.locator("#notepad [data-card]").nth(1).locator("td")
    assert len(set(cells.evaluate_all("all => all.map(c => getComputedStyle(c).background)"))) == 3

    def heights():
        return page.locator("#plot circle").evaluate_all("all => all.map(c => c.cy.baseVal.value)")

    before = heights()
    press(page, "End", "ArrowLeft")
    assert len(before) == 4
    assert all(late > early for early, late in zip(before, heights(), strict=True))
    expect(page.locator("#legend tr:has(.solved) th")).to_have_text(["West"])


def test_counts_past_the_reach_of_a_float_stay_exact(page, show):
    deck = {kind: [f"{kind}{number}" for number in range(19)] for kind in "ab"}
    show(deal(6, Rules(deck), seed=1).record(), seat="spectator")
    deals = 19 * 19 * factorial(36) // factorial(6) ** 6
    assert int(float(deals)) != deals
    expect(page.locator("#deals")).to_contain_text(f"{deals:,} deals")
    press(page, "e")
    assert row(page, "a0")[-1] == f"{deals // 19:,}"


def test_rounding_never_shows_a_doubt_as_a_certainty(page, show):
    show()
    shown = page.evaluate("['0', '1', '999', '1000'].map(count => percent(count, '1000'))")
    assert shown == ["0", "<1", ">99", "100"]


def test_names_stay_text(page, show):
    names = ("</script><script>alert(1)</script>", "<img src=x onerror=alert(1)>", "<!--{{ data }}")
    deck = {"<u>kind": ["<s>one", "&amp;", "</td>"], "other": ["'\"", "$script"]}
    game = deal(3, Rules(deck), seed=1).ask(0, "<s>one", "'\"")
    record = replace(game.record(), names=names, comments=(Comment(1, "<img src=x>", False),))
    show(record, title="</title><u>&lt;", formulas=['hidden("</td>")'])
    press(page, "End", "1")
    page.locator("[data-column='1']").first.click()
    expect(page.locator("#reason")).to_contain_text("<s>one")
    expect(page.locator("#narration")).to_contain_text("<img src=x>")
    assert page.title() == "</title><u>&lt;"
    assert set(page.locator("#table .seat-name").all_text_contents()) == set(names)
    cards = page.locator("[data-card] th").all_text_contents()
    assert cards == list(game.rules.deck.cards)
    expect(page.locator("#narration")).to_contain_text(f"{names[0]} asks")
    assert (page.locator("img, u, s").count(), page.locator("script").count()) == (0, 2)


def test_an_illegal_game_says_so_from_the_start_with_a_link_to_where_it_stops(page, show):
    show(parse_record(f"{FULL_HEADER}0 asks QS 3H\n1 shows QS"))
    expect(page.locator("#rules")).to_contain_text("stops at a fault")
    assert page.get_by_role("alert").inner_text() == "This record breaks a rule. Go to the fault"
    page.get_by_role("button", name="Go to the fault").click()
    expect(page.locator("#fault li")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("breaks SHOW-3")
    expect(page.locator("#fault li")).to_have_text(["Event 1 (line 8): 1 shows QS"])
    assert barriers(page) == []


def test_a_deck_too_large_to_count_says_so(page, show):
    deck = {kind: [f"{kind}{number}" for number in range(32)] for kind in "ab"}
    show(deal(2, Rules(deck), seed=1).record(), seat=1)
    expect(page.locator("#deals")).to_contain_text("too many deals")
    assert len(faces(page, 1)) == 31


@pytest.mark.parametrize(("players", "scheme"), [(2, "light"), (7, "dark"), (10, "light")])
def test_any_table_fits_a_phone_in_light_and_dark(page, show, players, scheme):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme=scheme)
    record = deal(players, Rules("cluedo", "dealt"), seed=1).record()
    show(replace(record, names=("W" * 200,) * players), seat=1)
    press(page, "e")
    assert not scrolls_sideways(page)
    assert is_dark(page) == (scheme == "dark")
    boxes = [seat.bounding_box() for seat in page.locator(".seat").all()]
    assert len({(box["x"], box["y"]) for box in boxes}) == players


def test_a_reload_and_a_link_keep_the_place(page, show):
    show()
    press(page, "ArrowRight", "ArrowRight", "3")
    expect(page).to_have_url(re.compile("#step=2&seat=3$"))
    page.reload()
    expect(page.locator("#narration")).to_have_text("South shows a card to North.")
    expect(page.get_by_role("button", pressed=True)).to_have_text("West")
    for address, position in (("question=5", "Question 5 of 9"), ("step=x&seat=y", "The deal")):
        page.goto(f"{page.url.partition('#')[0]}#{address}")
        expect(page.locator("#position")).to_have_text(position)


def test_a_link_wins_over_a_place_that_is_saved_as_it_is_followed(page, show):
    show()
    page.evaluate("""() => {
        window.setTimeout = (save) => (window.pendingSave = save);
        goTo(1);
        location.hash = "question=5";
        pendingSave();
    }""")
    expect(page.locator("#position")).to_have_text("Question 5 of 9")


def test_a_chosen_cell_gives_its_reason_only_once_it_is_known(page, show):
    show()
    press(page, "3")
    page.get_by_label("The card to explain").select_option(label="Q♠")
    page.get_by_label("The column to explain").select_option(label="South")
    expect(page.locator("#reason")).to_contain_text("West cannot tell yet.")
    page.get_by_label("Last step").click()
    expect(page.locator("#reason")).to_contain_text("West knows that South holds Q♠.")
    assert barriers(page) == []
    page.locator("#reason").get_by_role("button", name="at question 1").click()
    expect(page.get_by_role("slider")).to_have_value("1")
    press(page, "d")
    expect(page.locator("#reason")).to_be_hidden()
    page.locator("tr:has(bdi:text-is('K♥')) [data-column='0']").click()
    expect(page.locator("#reason")).to_contain_text("North cannot tell yet.K♥ is in the centre in")


def test_the_timeline_and_the_star_agree_on_when_a_seat_first_knew(page, show):
    show()
    expect(page.locator("#timeline .value")).to_have_text(["false", "true"])
    page.locator("#timeline").get_by_role("button", name="at question 9").click()
    expect(page.locator("#timeline .value")).to_have_text(["true", "true"])
    expect(page.locator("#narration")).to_contain_text("West now knows the solution.")
    press(page, "0")
    expect(page.locator("#narration")).not_to_contain_text("knows")


def test_cards_face_up_and_hands_of_unknown_size_are_drawn(page, show):
    show(parse_record("rules: leftovers=face_up\nplayers: 3\nface up: 9H 10H"))
    assert page.locator("#face-up .card").all_text_contents() == ["9♥", "10♥"]
    assert row(page, "9♥") == ["face up"]
    show(parse_record("rules: leftovers=dealt\nplayers: 3\nhand 0: JC JD JH JS QC QD QH"))
    assert [page.locator(f"[data-place='{at}'] .unsure").count() for at in range(3)] == [0, 1, 1]


def test_cards_face_down_are_faces_to_the_dealer_and_a_column_to_a_seat(page, show):
    page.set_viewport_size(PHONE)
    record = deal(2, PRESETS["cluedo-duel"], seed=1).record()
    show(record)
    assert faces(page, 3) == list(record.face_down)
    press(page, "0")
    assert (faces(page, 3), page.locator("[data-place='3'] .back").count()) == ([], 4)
    page.get_by_label("The card to explain").select_option(label=record.solution[0])
    page.get_by_label("The column to explain").select_option(label="Face down")
    expect(page.locator("#reason")).to_contain_text(f"{record.solution[0]} is face down in")
    assert row(page, record.hands[0][0]) == ["✓", "·", "·", "·"]
    assert not scrolls_sideways(page)


def test_long_names_leave_the_odds_and_their_headings_on_a_phone(page, show):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    deck = {kind: [f"{'W' * 30} {kind}{n}" for n in range(7)] for kind in ("weapon", "room")}
    names = tuple(f"Alexandra Montgomery-{end}" for end in ("Smith", "Smythe", "Jones", "Jonas"))
    show(replace(deal(4, Rules(deck), seed=1).record(), names=names), seat=1)
    assert page.locator("#notepad .kind").all_text_contents() == ["weapon", "room"]
    assert " + " in page.locator("#likeliest b").first.text_content()
    assert len(set(page.locator("#notepad thead th").all_text_contents())) == 5
    last = page.locator("[data-column]").last
    last.evaluate("cell => cell.scrollIntoView({block: 'end', inline: 'nearest'})")
    assert page.locator("#notepad-box").evaluate("box => box.scrollWidth <= box.clientWidth")
    player, headings = (page.locator(part).bounding_box() for part in ("#player", "#notepad thead"))
    assert abs(headings["y"] - player["height"]) < 2
    for button in page.locator("nav button, #views button").all():
        assert min(button.bounding_box()[side] for side in ("width", "height")) >= 44
    assert barriers(page) == []


def test_the_plot_and_the_log_reach_the_end_of_a_long_game(page, show):
    record = example_game(turns="free").record()
    show(replace(record, events=(Ask(0, ("KH", "5H")),) * 250), seat=1)
    press(page, "End")
    expect(page.locator("#position")).to_have_text("Question 250 of 250")
    expect(page.locator("#log li")).to_have_count(251)
    assert (
        page.locator("#log").evaluate("log => log.scrollHeight - log.scrollTop - log.clientHeight")
        < 2
    )
    plot, label = (page.locator(part).bounding_box() for part in ("#plot", "#plot :text-is('250')"))
    assert label["x"] + label["width"] <= plot["x"] + plot["width"]


@pytest.mark.parametrize("written", ["K({0}, solved({1}))", 'K("{0}", solved("{1}"))'])
def test_right_to_left_names_keep_their_places_in_a_formula(page, show, written):
    names = ("אבי", "דנה", "\u200fדנה ב", "Mont\xadgomery")
    show(replace(example_game().record(), names=names), formulas=[written.format(*names[1::-1])])
    left_edges = page.locator("#timeline code").evaluate(
        """(code) => [...code.childNodes].filter((part) => part.textContent).map((part) => {
            const range = new Range();
            range.selectNode(part);
            return range.getBoundingClientRect().left;
        })"""
    )
    assert len(left_edges) == 5
    assert left_edges == sorted(left_edges)
    assert sorted(page.locator("#table .seat-name").all_text_contents()) == sorted(names)


@pytest.mark.parametrize(("cards", "players"), [(11, 4), (20, 10)])
def test_a_large_count_stays_on_one_line_of_a_phone(page, show, cards, players):
    page.set_viewport_size(PHONE)
    deck = {kind: [f"{kind}{number}" for number in range(cards)] for kind in "ab"}
    show(deal(players, Rules(deck, "dealt"), seed=1).record(), seat="spectator")
    page.locator("[data-column]").first.click()
    counts = page.locator(".count")
    assert counts.evaluate_all("all => all.map(count => count.getClientRects().length)") == [1] * 4
    assert not scrolls_sideways(page)


def test_the_intervals_of_a_simulation_are_on_a_phones_screen(page, tmp_path):
    page.set_viewport_size(PHONE)
    path = tmp_path / "simulation.html"
    found = simulate(games=4, bots=["random"], versus_rules=Rules(turns="free"))
    path.write_text(simulation_page(found), encoding="utf-8")
    page.goto(path.as_uri())
    assert page.locator("thead th").last.text_content() == "95% interval"
    assert page.locator(".table").evaluate("box => box.scrollWidth <= box.clientWidth")
    assert barriers(page) == []
