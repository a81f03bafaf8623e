"""What a book is about: a variant, the base game that it is set beside, and its tables."""

from dataclasses import dataclass, replace

from khfs_ref import PRESETS, Refused, Rules
from khfs_ref.core.rules import OPTIONS
from khfs_ref.records.record import RulesFile
from khfs_verify.claims.instance import with_named_seats
from khfs_verify.proofs.scopes import tables_for

_NAMES = {
    "standard": "the standard game",
    "cluedo": "boardless Cluedo",
    "cluedo-box": "boardless Cluedo in its preset cluedo-box",
    "cluedo-duel": "boardless Cluedo for two",
    "master-detective": "boardless Master Detective",
}


@dataclass(frozen=True)
class Variant:
    """With no ``players``, it is about each usual table that has a deal."""

    title: str
    rules: Rules
    base: Rules
    base_name: str
    players: int | None


def dealt_as(rules: Rules, other: Rules) -> Rules:
    """The ``rules``, with the way of dealing that the ``other`` rules have."""
    return replace(rules, leftovers=other.leftovers, hand_size=other.hand_size)


def default_base(file: RulesFile) -> RulesFile:
    """The preset that the file names, or else the nearest one, on the file's own deck.

    The way of dealing counts as one option, with its hand size.
    """

    def distance(name: str) -> tuple[int, bool]:
        preset = PRESETS[name]
        alike = dealt_as(preset, file.rules)
        options = sum(getattr(alike, key) != getattr(file.rules, key) for key in OPTIONS)
        return options + (alike != preset), preset.deck != file.rules.deck

    name = file.preset or min(PRESETS, key=distance)
    return RulesFile(replace(PRESETS[name], deck=file.rules.deck), preset=name)


def name_of_base(base: RulesFile, written: str) -> str:
    """For use within a sentence. ``written`` is how the user gave it."""
    preset = PRESETS.get(base.preset or "")
    if base.title or preset is None or replace(base.rules, deck=preset.deck) != preset:
        return f"“{base.title or written}”"
    name = _NAMES.get(base.preset or "", written)
    return name if base.rules.deck == preset.deck else f"{name} (with this deck)"


def readable_tables(rules: Rules, players: int | None) -> list[int]:
    """The tables among which the cards divide, and that have the seats which the rules name.

    Raises :class:`BadInput` for a house rule that can be read at none of them.
    """
    try:
        return with_named_seats(tables_for(rules, players), rules)
    except Refused:
        return []
