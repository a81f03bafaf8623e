"""Which rules an option's value bears on, read from the rule book's own words."""

from functools import cache

from khfs_ref import rule_book
from khfs_verify.conformance.scripts import JsonObject


def rules_changed_by(options: JsonObject) -> set[str]:
    return {rule for option, value in options.items() for rule in _naming(option, str(value))}


def is_lifted(rule: str, options: JsonObject) -> bool:
    """Whether these options put the rule out of force."""
    settings = (_setting(option, str(value)) for option, value in options.items())
    return rule_book()[rule].statement.startswith(tuple(f"Unless {each}" for each in settings))


def rule_of(option: str, value: object) -> str:
    """The rule that says what a value other than the standard one means."""
    return "DECK-2" if option == "deck" else (*_naming(option, str(value)), "OPTION-1")[0]


@cache
def _naming(option: str, value: str) -> tuple[str, ...]:
    """The rules that name this value, first those that begin "With" it."""
    setting = _setting(option, value)
    rules = [rule for rule in rule_book().values() if setting in rule.statement]
    rules.sort(key=lambda rule: not rule.statement.startswith(f"With {setting}"))
    return tuple(rule.id for rule in rules)


def _setting(option: str, value: str) -> str:
    return f"`{option}={value.lower()}`"
