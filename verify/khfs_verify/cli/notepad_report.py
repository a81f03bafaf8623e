"""A notepad, its reasons and its advice as text, for ``deduce`` and for ``play``."""

from collections.abc import Iterator, Sequence
from itertools import islice

from khfs_ref import Record, sentence
from khfs_ref.errors import quote
from khfs_verify.cli.terminal import columns, wrapped
from khfs_verify.deduction.advice import ASSUMPTION, Advice
from khfs_verify.deduction.explain import Cites, Reason
from khfs_verify.deduction.notepad import Notepad
from khfs_verify.games.names import Names, spaced

_LISTED = 5  # solutions, or questions


def notepad_lines(notepad: Notepad, record: Record) -> Iterator[str]:
    """A table of the odds of each card in each place, and the likeliest solutions."""
    names = Names(record)
    who = names.unambiguous_viewer(notepad.seat)
    fit = "1 deal fits" if notepad.deals == 1 else f"{notepad.deals:,} deals fit"
    yield f"The notepad of {who}: {fit}. The odds count each deal once.\n"

    def cell(count: int) -> str:
        if count == notepad.deals:
            return "yes"
        return percentage(count, notepad.deals) if count else "-"

    width = 12 if record.players <= 5 else 8
    rows = [["", *(names.seat(seat)[:width] for seat in range(record.players)), "centre"]]
    rows[0] += ["face down"] if notepad.face_down else []
    for kind in record.rules.deck.kinds:
        rows += [[names.card(card), *map(cell, notepad.row(card))] for card in kind]
        rows.append([])
    yield from columns(rows)
    if record.face_up:
        yield f"Face up: {spaced(record.face_up)}."
    if notepad.sizes_are_open:
        yield "The hand sizes are not given, so every way to place the larger hands is counted."
    if record.rules.house:
        house = ", ".join(quote(name) for name, _ in record.rules.house)
        yield f"Only deals that keep the house rules are counted: {house}."
    if notepad.solution:
        yield f"The solution is {spaced(notepad.solution)}."
        return
    yield f"{len(notepad.solutions):,} solutions are possible. The likeliest:"
    likeliest = islice(notepad.solutions.items(), _LISTED)
    yield from columns([[f"  {spaced(cards)}", cell(count)] for cards, count in likeliest])


def reason_lines(reason: Reason, record: Record) -> Iterator[str]:
    """What is known of a card or the solution, and why; if it is open, two deals that disagree."""
    names = Names(record)
    yield wrapped(f"Conclusion: {reason.conclusion}.", "", "  ")
    yield from argument_lines(reason.sentences, reason.cites)
    if reason.deals:
        subject = names.card(reason.card) if reason.card in names.deck.cards else "the solution"
        yield f"\nThese two deals both fit, and disagree on {subject}:"
    for deal in reason.deals:
        yield f"\n  centre: {spaced(deal.solution or ())}"
        for seat, hand in enumerate(deal.hands):
            yield f"  {names.seat(seat)}: {spaced(hand or ())}"
        if deal.face_down:
            yield f"  face down: {spaced(deal.face_down)}"


def argument_lines(sentences: Sequence[str], cites: Cites) -> Iterator[str]:
    """An argument of several steps is numbered, so that each can say what it follows from."""
    if sum(map(bool, cites)) < 2:
        yield from (wrapped(f"- {said}", "  ", "    ") for said in sentences)
        return
    for number, (said, earlier) in enumerate(zip(sentences, cites, strict=True), 1):
        source = f" [{', '.join(str(index + 1) for index in earlier)}]" if earlier else ""
        yield wrapped(said + source, f"{number:3}. ", "     ")


def advice_lines(
    advice: Sequence[Advice], record: Record, listed: int = _LISTED, naming: Sequence[str] = ()
) -> Iterator[str]:
    """The best questions. Those worth the same, as for interchangeable cards, share a line."""
    names = Names(record)
    naming_cards = f" naming {names.cards(naming)}" if naming else ""
    best = advice[0]
    if not best.bits:
        yield f"No question{naming_cards} can tell any more about the solution."
        return
    yield f"The most telling questions{naming_cards}, by expected information about the solution:"
    by_worth: dict[tuple[str, str], list[Advice]] = {}
    for each in advice:
        worth = f"{each.bits:.3f} bits", f"solves it: {percentage(each.solves)}"
        by_worth.setdefault(worth, []).append(each)
    rows = []
    for worth, (first, *others) in islice(by_worth.items(), listed):
        to = "" if first.to is None else f" to {names.seat(first.to)}"
        alike = f"and {len(others):,} as good" if others else ""
        rows.append([f"  {spaced(first.cards)}{to}", *worth, alike])
    yield from columns(rows)
    whom = "" if best.to is None else f" {names.seat(best.to)}"
    yield f'Ask{whom}: "{sentence(best.cards, record.rules.deck)}."'
    yield wrapped(f"This assumes that {ASSUMPTION}.")


def percentage(part: float, whole: float = 1) -> str:
    """A share that is never rounded to certainty."""
    percent = 100 * part / whole
    if 0 < part < whole and not 0.1 <= percent <= 99.9:
        return "<0.1%" if percent < 0.1 else ">99.9%"
    return f"{percent:.1f}%"
