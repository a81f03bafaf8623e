"""The viewer in Chromium, read from a file with the network off."""

from dataclasses import replace
from math import factorial

import pytest
from playwright.sync_api import expect

from khfs_ref import Rules, deal, load_record, parse_record
from khfs_verify import replay_page
from support import FULL_HEADER, ROOT
from viewer.browsing import PHONE, is_dark, scrolls_sideways

GAME = load_record(ROOT / "examples" / "games" / "first-game.txt")


@pytest.fixture
def show(page, tmp_path):
    def open_page(record, **options):
        path = tmp_path / "game.html"
        path.write_text(replay_page(record, **options), encoding="utf-8")
        page.goto(path.as_uri())

    return open_page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def row(page, card):
    return page.locator(f"#notepad tr:has(th:text-is('{card}')) td").all_inner_texts()


def faces(page, place):
    return page.locator(f"[data-place='{place}'] .card:not(.back)").all_text_contents()


def test_keys_step_through_the_game_and_stop_at_its_ends(page, show):
    show(GAME)
    for keys, position, words in (
        (["ArrowLeft"], 0, "The cards are dealt."),
        (["ArrowRight"], 1, "three sons.” East passes. South owes a card."),
        (["End", "ArrowRight"], 19, "West wins."),
        (["ArrowLeft", "Alt+ArrowRight"], 18, "West shows J♠ to North."),
        (["Home"], 0, "North may ask first."),
    ):
        press(page, *keys)
        expect(page.locator("#position")).to_have_text(f"{position} / 19")
        expect(page.locator("#narration")).to_contain_text(words)


def test_every_control_is_reached_by_tab_and_works(page, show):
    show(GAME)
    press(page, "Tab", "Tab", "Enter")
    expect(page.get_by_role("button", pressed=True)).to_have_text("North")
    press(page, *["Tab"] * 6, "Space", "Enter")
    expect(page.get_by_label("Step forward")).to_be_focused()
    press(page, "Tab", "Tab", "ArrowRight")
    expect(page.get_by_role("slider")).to_be_focused()
    expect(page.locator("#position")).to_have_text("3 / 19")
    press(page, "Tab", "Space")
    expect(page.locator("#notepad-key")).to_contain_text("Numbers of deals")


def test_the_mouse_moves_by_buttons_slider_and_plot(page, show):
    show(GAME)
    page.get_by_label("Last step").click()
    page.get_by_label("Step back").click()
    expect(page.locator("#position")).to_have_text("18 / 19")
    page.get_by_role("slider").fill("4")
    expect(page.locator("#log li")).to_have_count(5)
    page.locator("#plot").click(position={"x": 38, "y": 50})
    expect(page.locator("#position")).to_have_text("0 / 19")


def test_each_seat_sees_its_own_side_and_the_dealer_sees_all(page, show):
    show(GAME)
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
    show(GAME)
    press(page, "0")
    # North holds 3 of the 12 pictures and 2 of the 10 numbers.
    deals = 9 * 8 * factorial(15) // factorial(5) ** 3
    assert row(page, "K♥") == ["·", "30", "30", "30", "11"]
    expect(page.locator("#legend tr").first).to_contain_text(f"{deals:,} deals")
    cells = page.locator("#notepad tbody tr").nth(1).locator("td")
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
    show(GAME, seat=0)
    shown = page.evaluate("['0', '1', '999', '1000'].map(count => percent(count, '1000'))")
    assert shown == ["0", "<1", ">99", "100"]


def test_names_stay_text(page, show):
    names = ("</script><script>alert(1)</script>", "<img src=x onerror=alert(1)>", "<!--$data")
    deck = {"<u>kind": ["<s>one", "&amp;", "</td>"], "other": ["'\"", "$script"]}
    game = deal(3, Rules(deck), seed=1).ask(0, "<s>one", "'\"")
    show(replace(game.record(), names=names), title="</title><u>&lt;")
    press(page, "End", "1")
    assert page.title() == "</title><u>&lt;"
    assert page.locator("#views button").all_text_contents() == ["Dealer", *names]
    cards = page.locator("#notepad tbody th").all_text_contents()
    assert cards == list(game.rules.deck.cards)
    expect(page.locator("#narration")).to_contain_text(f"{names[0]} asks")
    assert (page.locator("img, u, s").count(), page.locator("script").count()) == (0, 2)


def test_an_illegal_game_says_so_where_it_stops(page, show):
    show(parse_record(f"{FULL_HEADER}0 asks QS 3H\n1 shows QS"))
    expect(page.locator("#rules")).to_contain_text("stops at a fault")
    expect(page.locator("#fault")).to_be_hidden()
    press(page, "End")
    expect(page.get_by_role("alert")).to_contain_text("breaks SHOW-3")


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
