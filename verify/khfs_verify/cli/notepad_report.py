"""A notepad, its reasons and its advice as text."""

from collections.abc import Iterator, Sequence
from itertools import islice

from khfs_ref import Record, sentence
from khfs_ref.errors import printable, quote
from khfs_verify.cli.terminal import columns, wrapped
from khfs_verify.deduction.advice import ASSUMPTION, Advice
from khfs_verify.deduction.explain import Reason
from khfs_verify.deduction.notepad import Notepad

LISTED = 5


def share(part: float, whole: float = 1) -> str:
    """A percentage that is never rounded to certainty."""
    percent = 100 * part / whole
    if 0 < part < whole and not 0.1 <= percent <= 99.9:
        return "<0.1%" if percent < 0.1 else ">99.9%"
    return f"{percent:.1f}%"


def spaced(cards: Sequence[str]) -> str:
    return printable(" ".join(cards))


def viewer_name(notepad: Notepad, record: Record) -> str:
    if notepad.seat is None:
        return "a spectator"
    name, number = record.name_of(notepad.seat), f"seat {notepad.seat}"
    # A name that could be taken for a seat's number, or for no seat, needs the number beside it.
    return f"{name} ({number})" if name.isdigit() or name.casefold() == "spectator" else name


def notepad_lines(notepad: Notepad, record: Record) -> Iterator[str]:
    who = viewer_name(notepad, record)
    fit = "1 deal fits" if notepad.deals == 1 else f"{notepad.deals:,} deals fit"
    yield f"The notepad of {who}: {fit}. The odds count each deal once.\n"

    def cell(count: int) -> str:
        return "yes" if count == notepad.deals else share(count, notepad.deals) if count else "-"

    width = 12 if record.players <= 5 else 8
    rows = [["", *(record.name_of(seat)[:width] for seat in range(record.players)), "centre"]]
    for kind in record.rules.deck.kinds:
        rows += [[printable(card), *map(cell, notepad.counts[card])] for card in kind]
        rows.append([])
    yield from columns(rows)
    if record.face_up:
        yield f"Face up: {spaced(record.face_up)}."
    if notepad.sizes_are_open:
        yield "The hand sizes are not given, so every way to place the larger hands is counted."
    if record.rules.house:
        names = ", ".join(quote(name) for name, _ in record.rules.house)
        yield f"Only deals that keep the house rules are counted: {names}."
    if notepad.solution:
        yield f"The solution is {spaced(notepad.solution)}."
        return
    yield f"{len(notepad.solutions):,} solutions are possible. The likeliest:"
    likeliest = islice(notepad.solutions.items(), LISTED)
    yield from columns([[f"  {spaced(cards)}", cell(count)] for cards, count in likeliest])


def reason_lines(reason: Reason, record: Record) -> Iterator[str]:
    yield f"Conclusion: {reason.conclusion}."
    yield from (wrapped(f"- {said}", "  ", "    ") for said in reason.sentences)
    if reason.deals:
        yield f"\nThese two deals both fit, and disagree on {printable(reason.card)}:"
    for deal in reason.deals:
        yield f"\n  centre: {spaced(deal.solution or ())}"
        for seat, hand in enumerate(deal.hands):
            yield f"  {record.name_of(seat)}: {spaced(hand or ())}"


def advice_lines(advice: Sequence[Advice], record: Record, listed: int = LISTED) -> Iterator[str]:
    """Questions that are worth the same, such as those alike by symmetry, share a line."""
    best = advice[0]
    if not best.bits:
        yield "No question can tell any more about the solution."
        return
    yield "The most telling questions, by expected information about the solution:"
    by_worth: dict[tuple[str, str], list[Advice]] = {}
    for each in advice:
        worth = f"{each.bits:.3f} bits", f"solves it: {share(each.solves)}"
        by_worth.setdefault(worth, []).append(each)
    rows = []
    for worth, (first, *others) in islice(by_worth.items(), listed):
        to = "" if first.to is None else f" to {record.name_of(first.to)}"
        alike = f"and {len(others):,} as good" if others else ""
        rows.append([f"  {spaced(first.cards)}{to}", *worth, alike])
    yield from columns(rows)
    whom = "" if best.to is None else f" {record.name_of(best.to)}"
    yield f'Ask{whom}: "{sentence(best.cards, record.rules.deck)}."'
    yield wrapped(f"This assumes that {ASSUMPTION}.")
