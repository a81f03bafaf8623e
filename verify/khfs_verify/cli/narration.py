"""A seat's record told as it would be heard at the table."""

from khfs_ref import Accusation, Ask, Pass, Record, Show, sentence
from khfs_verify.cli.notepad_report import spaced


def narrate(record: Record, start: int) -> list[str]:
    """The events from ``start`` on."""
    deck, lines = record.rules.deck, []
    for event in record.events[start:]:
        is_mine = event.player == record.owner
        who, s = ("You", "") if is_mine else (record.name_of(event.player), "s")
        match event:
            case Ask(cards=cards):
                lines.append(f'\n{who}: "{sentence(cards, deck)}." ({spaced(deck.sorted(cards))})')
            case Pass():
                lines.append(f"  {who} pass{s and 'es'}.")
            case Show(card=card):
                lines.append(f"  {who} show{s} {spaced([card or 'a card'])}.")
            case Accusation(_, guess, correct, centre):
                said = f'"{sentence(guess, deck)}!"' if guess else "a secret guess."
                verdict = "Right!" if correct else f"Wrong. {who} {'are' if is_mine else 'is'} out."
                lines.append(f"\n{who} accuse{s}: {said} {verdict}")
                if centre and not correct:
                    lines.append(f"  The centre holds {spaced(centre)}.")
    return lines
