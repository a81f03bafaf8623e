"""A seat's record told as it would be heard at the table."""

from collections.abc import Iterator

from khfs_ref import Accusation, Ask, Fact, Pass, Record, Rules, Show, sentence
from khfs_ref.core.deck import KHFS
from khfs_ref.errors import printable, quote
from khfs_ref.records.notation.writer import rules_to_text
from khfs_verify.cli.terminal import wrapped
from khfs_verify.games.names import Names, spaced


def introduce(record: Record) -> Iterator[str]:
    """All that a seat knows before the first question."""
    players = ", ".join(map(Names(record).seat, range(record.players)))
    yield wrapped(f"Going left: {players}. You are the guest.")
    if record.rules.without_house() != Rules():
        yield wrapped(f"Rules: {rules_to_text(record.rules)}", "", "  ")
    for name, formula in record.rules.house:
        yield wrapped(printable(f"House rule {quote(name)}: {formula}"), "", "  ")
    yield from cards_in_sight(record)


def cards_in_sight(record: Record) -> Iterator[str]:
    yield f"Your hand: {spaced(next(hand for hand in record.hands if hand is not None))}"
    if record.face_up:
        yield f"Face up: {spaced(record.face_up)}"


def narrate(record: Record, start: int) -> list[str]:
    """The events from ``start`` on. A fact is left out, since nobody at the table says one."""
    events = (event for event in record.events[start:] if not isinstance(event, Fact))
    return [line for event in events for line in _event_lines(event, record)]


def _event_lines(event: Ask | Pass | Show | Accusation, record: Record) -> Iterator[str]:
    names = Names(record)
    deck = record.rules.deck
    is_own = event.player == record.owner
    who = "You" if is_own else names.seat(event.player)

    def does(own_form: str, others_form: str) -> str:
        return f"{who} {own_form if is_own else others_form}"

    match event:
        case Ask(_, cards, to):
            whom = ""
            if to is not None:
                whom = f", to {'you' if to == record.owner else names.seat(to)}"
            short = f" ({spaced(deck.sorted(cards))})" if deck == KHFS else ""
            yield ""
            yield wrapped(f'{who}{whom}: "{sentence(cards, deck)}."{short}')
        case Pass():
            yield f"  {does('pass', 'passes')}."
        case Show(card=card):
            yield f"  {does('show', 'shows')} {names.card(card) if card else 'a card'}."
        case Accusation(_, guess, correct, centre, hand):
            said = f'"{sentence(guess, deck)}!"' if guess else "a secret guess."
            verdict = "Right!" if correct else f"Wrong. {does('are', 'is')} out."
            yield ""
            yield wrapped(f"{does('accuse', 'accuses')}: {said} {verdict}")
            if centre and not correct:
                yield f"  The centre holds {spaced(centre)}."
            if hand is not None:
                yield wrapped(f"{does('lay', 'lays')} open {spaced(hand) or 'no cards'}.", "  ")
