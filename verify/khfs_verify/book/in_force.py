"""The rule book cut to one set of rules: only those in force, with no option left in their words.

The words are in ``spec/in-force.toml``, which explains its own form.
"""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from khfs_ref import Deck, Rules, rule_book
from khfs_ref.core.dealing import MAX_PLAYERS, MIN_PLAYERS
from khfs_ref.core.rules import OPTIONS, setting
from khfs_ref.errors import listed, printable
from khfs_ref.rulebook import SPEC, without_markup
from khfs_verify.viewer.narration import card_label


class RuleInForce(NamedTuple):
    """Its title and its statement are plain text."""

    id: str
    title: str
    statement: str


def rules_in_force(rules: Rules, tables: Sequence[int]) -> dict[str, RuleInForce]:
    """By ID, in the order of the rule book. ``tables`` are the numbers of seats, if any."""
    settings = {setting(option, getattr(rules, option)) for option in OPTIONS}
    settings |= {setting("deck", rules.deck.name), setting("house", bool(rules.house))}
    settings.add(setting("hand_size", rules.hand_size is not None))
    seats = listed(map(str, sorted(tables)), "or") if tables else f"{MIN_PLAYERS} to {MAX_PLAYERS}"
    blanks = {"cards": deck_in_words(rules.deck), "seats": seats, "hand": hand_in_words(rules)}
    found = {}
    for rule in rule_book().values():
        readings = _readings().get(rule.id, {"": True})
        match next((words for key, words in readings.items() if _fits(key, settings)), None):
            case True:
                found[rule.id] = RuleInForce(rule.id, rule.title, without_markup(rule.statement))
            case str(statement):
                found[rule.id] = RuleInForce(rule.id, rule.title, statement.format(**blanks))
            case [title, statement]:
                found[rule.id] = RuleInForce(rule.id, title, statement.format(**blanks))
    return found


def _fits(key: str, settings: set[str]) -> bool:
    conditions = (condition.split("=") for condition in key.split())
    return all(
        any(f"{option}={value}" in settings for value in values.split("|"))
        for option, values in conditions
    )


def hand_in_words(rules: Rules) -> str:
    """The set hand size, if there is one."""
    return {None: "", 1: "1 card"}.get(rules.hand_size, f"{rules.hand_size} cards")


def deck_in_words(deck: Deck) -> str:
    kinds = (
        f"the {len(cards)} {printable(kind)} cards {listed(card_label(deck, c) for c in cards)}"
        for kind, cards in zip(deck.kind_names, deck.kinds, strict=True)
    )
    return f"{len(deck.kinds)} kinds: {'; '.join(kinds)}"


@cache
def _readings() -> Mapping[str, Mapping[str, bool | str | list[str]]]:
    return tomllib.loads((SPEC / "in-force.toml").read_text(encoding="utf-8"))
