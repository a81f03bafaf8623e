"""The file in which ``khfs play`` keeps its game: a full record, whose names say who plays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self

from khfs_ref import BadInput, Refused, load_record, record_to_text
from khfs_ref.records.record_json import record_to_json_text
from khfs_verify.cli.terminal import write_file
from khfs_verify.games.position import Position, replayed

PERSON, OWN_BOT = "person", "own bot"
_NAMES = {PERSON: "Guest", "deducing": "Sleuth", "random": "Dicer", OWN_BOT: "Robot"}
_WARNING = "# Kept by khfs play. It shows every hand, so do not read on before the game is over.\n"


@dataclass(frozen=True)
class SavedGame:
    path: Path
    position: Position

    @property
    def kinds(self) -> list[str]:
        """Who plays in each seat. The file never names a user's bot: opening it runs no code."""
        return _kinds(self.position.table.names or ())

    @classmethod
    def load(cls, path: Path) -> Self:
        record = load_record(path)
        kinds = _kinds(record.names or ())
        if kinds.count(PERSON) != 1 or names_for(kinds) != record.names or not record.is_full:
            raise BadInput(f"{path}: the file is no game of khfs play; choose another name")
        try:
            return cls(path, replayed(record))
        except (Refused, BadInput) as refusal:
            raise BadInput(f"{path}: {refusal}") from None

    def save(self) -> None:
        record = self.position.record()
        is_json = self.path.suffix.casefold() == ".json"
        text = record_to_json_text(record) if is_json else _WARNING + record_to_text(record)
        write_file(self.path, text, overwrite=True)


def names_for(kinds: Sequence[str]) -> tuple[str, ...]:
    return tuple(
        _NAMES.get(kind, _NAMES[OWN_BOT]) + ("" if kind == PERSON else f" {seat}")
        for seat, kind in enumerate(kinds)
    )


def _kinds(names: Sequence[str]) -> list[str]:
    kind_of = {name: kind for kind, name in _NAMES.items()}
    return [kind_of.get(name.split(" ")[0], OWN_BOT) for name in names]


def usual_paths() -> Iterator[Path]:
    yield Path("khfs-game.txt")
    yield from (Path(f"khfs-game-{number}.txt") for number in count(2))
