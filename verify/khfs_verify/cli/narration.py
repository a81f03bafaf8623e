"""A seat's record told as it would be heard at the table."""

from khfs_ref import Accusation, Ask, Pass, Record, Show, sentence
from khfs_ref.core.deck import KHFS
from khfs_verify.cli.notepad_report import spaced
from khfs_verify.cli.terminal import wrapped


def narrate(record: Record, start: int) -> list[str]:
    """The events from ``start`` on."""
    deck, lines = record.rules.deck, []
    for event in record.events[start:]:
        is_mine = event.player == record.owner
        who, s = ("You", "") if is_mine else (record.name_of(event.player), "s")
        match event:
            case Ask(cards=cards):
                short = f" ({spaced(deck.sorted(cards))})" if deck == KHFS else ""
                lines += ["", wrapped(f'{who}: "{sentence(cards, deck)}."{short}')]
            case Pass():
                lines.append(f"  {who} pass{s and 'es'}.")
            case Show(card=card):
                lines.append(f"  {who} show{s} {spaced([card or 'a card'])}.")
            case Accusation(_, guess, correct, centre):
                said = f'"{sentence(guess, deck)}!"' if guess else "a secret guess."
                verdict = "Right!" if correct else f"Wrong. {who} {'are' if is_mine else 'is'} out."
                lines += ["", wrapped(f"{who} accuse{s}: {said} {verdict}")]
                if centre and not correct:
                    lines.append(f"  The centre holds {spaced(centre)}.")
    return lines
