"""The mutants that no fixed case could tell from the engine, and why."""

import tomllib
from pathlib import Path
from typing import NamedTuple


class Group(NamedTuple):
    """``outside`` mutants do differ, but only on requests that no case can hold."""

    reason: str
    mutants: list[str]
    outside: bool = False


def groups() -> list[Group]:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    return [Group(**group) for group in tomllib.loads(text)["group"]]


def excused() -> set[str]:
    return {name for group in groups() for name in group.mutants}
