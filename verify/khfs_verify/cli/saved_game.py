"""The file in which ``khfs play`` keeps its game: a full record, whose names say who plays."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Self

from khfs_ref import BadInput, Game, Refused, load_record, record_to_text, replay
from khfs_ref.records.record_json import record_to_json_text
from khfs_verify.cli.terminal import write_file

PERSON = "person"
_NAMES = {PERSON: "Guest", "deducing": "Sleuth", "random": "Dicer"}
_WARNING = "# Kept by khfs play. It shows every hand, so do not read on before the game is over.\n"


@dataclass(frozen=True)
class SavedGame:
    """``kinds`` has the kind of bot in each seat, and PERSON in one."""

    path: Path
    game: Game
    kinds: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return _names(self.kinds)

    @classmethod
    def load(cls, path: Path) -> Self:
        record = load_record(path)
        kind_of = {name: kind for kind, name in _NAMES.items()}
        kinds = tuple(kind_of.get(name.split(" ")[0], "random") for name in record.names or ())
        if kinds.count(PERSON) != 1 or _names(kinds) != record.names or not record.is_full:
            raise BadInput(f"{path}: the file is no game of khfs play; choose another name")
        try:
            return cls(path, replay(record), kinds)
        except Refused as refusal:
            raise BadInput(f"{path}: {refusal}") from None

    def save(self) -> None:
        record = replace(self.game.record(), names=self.names)
        is_json = self.path.suffix.casefold() == ".json"
        text = record_to_json_text(record) if is_json else _WARNING + record_to_text(record)
        write_file(self.path, text, overwrite=True)


def _names(kinds: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(
        _NAMES[kind] + ("" if kind == PERSON else f" {seat}") for seat, kind in enumerate(kinds)
    )


def usual_paths() -> Iterator[Path]:
    yield Path("khfs-game.txt")
    yield from (Path(f"khfs-game-{number}.txt") for number in count(2))
