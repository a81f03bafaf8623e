"""A seat's record told as it would be heard at the table."""

from collections.abc import Iterator

from khfs_ref import Accusation, Ask, Fact, Pass, Record, Rules, Show, sentence
from khfs_ref.core.deck import KHFS
from khfs_ref.errors import printable, quote
from khfs_ref.records.notation.writer import rules_to_text
from khfs_verify.cli.notepad_report import spaced
from khfs_verify.cli.terminal import wrapped
from khfs_verify.games.position import Position


def introduce(record: Record) -> Iterator[str]:
    """All that a seat knows before the first question."""
    yield wrapped(f"Going left: {', '.join(record.names or ())}. You are the guest.")
    if record.rules.without_house() != Rules():
        yield wrapped(f"Rules: {rules_to_text(record.rules)}", "", "  ")
    for name, formula in record.rules.house:
        yield wrapped(printable(f"House rule {quote(name)}: {formula}"), "", "  ")
    yield from cards_in_sight(record)


def cards_in_sight(record: Record) -> Iterator[str]:
    yield f"Your hand: {spaced(next(hand for hand in record.hands if hand is not None))}"
    if record.face_up:
        yield f"Face up: {spaced(record.face_up)}"


def why_stuck(position: Position) -> str:
    game = position.game
    if game.phase == "show" and game.to_act is not None:
        return f"{position.table.name_of(game.to_act)} owes a card, but the house rules allow none"
    return "The house rules allow no question and no accusation"


def narrate(record: Record, start: int) -> list[str]:
    """The events from ``start`` on."""
    deck, lines = record.rules.deck, []
    for event in record.events[start:]:
        if isinstance(event, Fact):  # nobody at the table says one
            continue
        is_mine = event.player == record.owner
        who, s = ("You", "") if is_mine else (record.name_of(event.player), "s")
        match event:
            case Ask(_, cards, to):
                if to is not None:
                    who += f", to {'you' if to == record.owner else record.name_of(to)}"
                short = f" ({spaced(deck.sorted(cards))})" if deck == KHFS else ""
                lines += ["", wrapped(f'{who}: "{sentence(cards, deck)}."{short}')]
            case Pass():
                lines.append(f"  {who} pass{s and 'es'}.")
            case Show(card=card):
                lines.append(f"  {who} show{s} {spaced([card or 'a card'])}.")
            case Accusation(_, guess, correct, centre, hand):
                said = f'"{sentence(guess, deck)}!"' if guess else "a secret guess."
                verdict = "Right!" if correct else f"Wrong. {who} {'are' if is_mine else 'is'} out."
                lines += ["", wrapped(f"{who} accuse{s}: {said} {verdict}")]
                if centre and not correct:
                    lines.append(f"  The centre holds {spaced(centre)}.")
                if hand is not None:
                    lines.append(wrapped(f"{who} lay{s} open {spaced(hand) or 'no cards'}.", "  "))
    return lines
