"""``khfs table`` in Chromium, as seeded games of Cluedo for six are entered tap by tap."""

import threading
from collections.abc import Iterator
from dataclasses import replace
from statistics import median
from time import perf_counter

import psutil
from playwright.sync_api import Page

from khfs_ref import PRESETS, Ask, Record, Show, record_to_text
from khfs_verify.web.entries import entries_of
from tools.benchmarks.knowledge import random_questions
from tools.benchmarks.measuring import Row, cost, duration, file_with, spread
from tools.phone import phone, table, tap

_NAMES = ("Ann", "Bo", "Cy", "Di", "Ed", "Flo")
# Notes the seconds from each click to the end of the frame in which a part is next drawn whole.
_STOPWATCH = """() => {
  window.seconds = { notepad: [], advice: [], rivals: [] };
  let clicked;
  document.addEventListener("click", (event) => (clicked = event.timeStamp), true);
  for (const [id, all] of Object.entries(seconds)) {
    const part = document.getElementById(id);
    new MutationObserver(() => {
      const since = clicked;
      const note = () => all.push((performance.now() - since) / 1000);
      if (!part.textContent.includes("Working")) requestAnimationFrame(() => setTimeout(note));
    }).observe(part, { childList: true });
  }
}"""


def at_the_table() -> Iterator[Row]:
    games = [random_questions(PRESETS["cluedo-box"], 6, seed, 30)[-1] for seed in range(4)]
    records = [replace(game.record_for(0), names=_NAMES, hand_sizes=None) for game in games]
    starts, peaks, odds, advice, rivals = [], [], [], [], []
    with phone() as page:
        for number, record in enumerate(records):
            is_patient = number % 2 == 0
            began = perf_counter()
            with table(page, record_to_text(replace(record, events=()))) as server:
                starts.append(perf_counter() - began)
                peaks.append(_entered(page, record, server, is_patient=is_patient))
                seconds = page.evaluate("seconds")
            odds += seconds["notepad"]
            if is_patient:
                advice += seconds["advice"]
                rivals += seconds["rivals"]
    with file_with(record_to_text(records[0])) as path:
        deduce = cost("deduce", path)
        with_advice = cost("deduce", path, "--advice")
        query = cost("query", path, "solved(1)", status=(0, 1, 3))
    yield Row(
        "`khfs table`, Cluedo for 6, from the last tap to the new odds on the screen",
        spread(odds),
        f"`khfs deduce` on the file: {duration(deduce.seconds)}",
        "median 0.1 s, worst 0.3 s",
        median(odds) <= 0.1 and max(odds) <= 0.3,
    )
    yield Row(
        "The same, to the advice for every room, and to all five rivals",
        f"{spread(advice)}; {spread(rivals)}",
        f"`khfs deduce --advice`: {duration(with_advice.seconds)}; "
        f"`khfs query`, for one rival: {duration(query.seconds)}",
        "none",
        True,
    )
    yield Row(
        "`khfs table`, from the command to its page, and its memory over a game",
        f"worst {duration(max(starts))}, {max(peaks):.0f} MB",
        f"`khfs deduce`: {deduce}",
        "1.5 s, 200 MB",
        max(starts) <= 1.5 and max(peaks) <= 200,
    )


def _entered(page: Page, record: Record, server: psutil.Process, *, is_patient: bool) -> float:
    """Enter each question, and return the server's peak in megabytes.

    Only a patient player waits for the rivals. The other taps while they are being worked out.
    """
    family = [server, *server.children()]
    sizes = []
    is_done = threading.Event()

    def weigh() -> None:
        while not is_done.wait(0.02):
            sizes.append(sum(member.memory_info().rss for member in family))

    weighing = threading.Thread(target=weigh)
    weighing.start()
    try:
        page.locator("#rivals li").first.wait_for()
        page.evaluate(_STOPWATCH)
        for ask, *_, answer in entries_of(record):
            assert isinstance(ask, Ask)
            label = "Nobody shows"
            if isinstance(answer, Show):
                label = f"{_NAMES[answer.player]} shows{f': {answer.card}' if answer.card else ''}"
            tap(page, *ask.cards, label)
            if is_patient:
                page.locator("#rivals li").first.wait_for()
    finally:
        is_done.set()
        weighing.join()
    return max(sizes) / 1e6
