"""Capabilities: what a program declares in its reply to ``hello``, and so what it may be sent."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from khfs_ref import PRESETS, BadInput, Refused, Rules
from khfs_ref.core.dealing import MAX_PLAYERS, MIN_PLAYERS, usual_hand_sizes
from khfs_ref.core.deck import DECKS
from khfs_ref.core.rules import OPTIONS
from khfs_ref.errors import listed, quote, suggestion
from khfs_ref.protocol import PROTOCOL
from khfs_ref.records.jsontext import field, optional_field, strings, typed
from khfs_verify.conformance.protocol.connection import ReplyError
from khfs_verify.conformance.scripts import JsonObject, Script

HELLO = {"op": "hello", "protocol": PROTOCOL}
TABLES = tuple(range(MIN_PLAYERS, MAX_PLAYERS + 1))
_VALUES: dict[str, tuple[Any, ...]] = {"deck": (*DECKS, "custom"), **OPTIONS}
# Every program knows the options of the first release. It may never have heard of a later one.
_FIRST_OPTIONS = frozenset(
    {"deck", "leftovers", "turns", "out_players_ask", "accusers", "wrong_guess", "last_player"}
)


class Lack(NamedTuple):
    """A part of the protocol left out: the rules that it hides, and the report's reason."""

    rules: tuple[str, ...]
    reason: str


_EVENT_RULES = ("VIEW-2", "VIEW-3", "VIEW-4", "VIEW-5", "VIEW-6", "VIEW-8", "VIEW-9")
LACKS = {
    "views": Lack(("VIEW-1", "VIEW-10", *_EVENT_RULES), "it lacks views"),
    "events": Lack(_EVENT_RULES, "its views lack events"),
    "spectator": Lack((), "it lacks a spectator's view"),
    "show_action": Lack(
        ("ASK-3", "ACCUSE-3", "SHOW-1", "SHOW-4"), "it shows cards itself, so none is ever owed"
    ),
    "deal_checks": Lack(
        ("OPTION-1", "TABLE-1", "DEAL-1", "DEAL-2", "DEAL-3", "DEAL-4", "DEAL-7"),
        "it lacks deal checks, so only legal deals were sent",
    ),
    "completeness": Lack(("NOTE-2",), "it lacks completeness"),
}


@dataclass(frozen=True)
class Capabilities:
    """A checked reply to ``hello``.

    ``values`` has the values that the program plays of each option, the standard one first.
    ``rules`` is the one rule set that it plays, or None if it takes options.
    """

    hello: JsonObject
    values: dict[str, tuple[Any, ...]]
    rules: Rules | None
    players: tuple[int, ...]
    lacks: frozenset[str]

    @classmethod
    def from_hello(cls, reply: JsonObject) -> "Capabilities":
        """Raises :class:`ReplyError` if the reply is malformed, or leaves nothing to test."""
        try:
            return _read_hello(reply)
        except BadInput as error:
            raise ReplyError("protocol error", f"in the reply to hello, {error}") from None

    @classmethod
    def of_everything(cls, rules: Rules | None = None) -> "Capabilities":
        """Those of a program that speaks the whole protocol, under one rule set or all."""
        options = {option: list(values) for option, values in _VALUES.items()}
        rules = rules and replace(rules, define=())  # they are no part of the game
        plays = {"options": options} if rules is None else {"rules": rules.to_json()}
        rest = {"players": list(TABLES), "deals": True, "deduces": True}
        try:
            return cls.from_hello({"protocol": PROTOCOL, "name": "", **plays, **rest})
        except ReplyError as error:
            raise BadInput(f"no program could be tested on these rules: {error}") from None

    @property
    def plays(self) -> bool:
        return self.hello.get("plays") is not False

    @property
    def deals(self) -> bool:
        return self.hello.get("deals") is True

    @property
    def deduces(self) -> bool:
        return self.hello.get("deduces") is True

    @property
    def ends_turns(self) -> bool:
        return self.hello.get("ends_turns") is True

    def admits(self, script: Script) -> bool:
        """Whether the script may be sent. An illegal deal must be refused at any table."""
        if not self.has_options(script.rules):
            return False
        if script.rule_broken_by_deal:
            return "deal_checks" not in self.lacks
        return len(script.hands) in self.players

    def has_options(self, rules: JsonObject) -> bool:
        """Whether these options may be sent. Unknown ones may, since all must refuse them."""
        if self.rules:
            return rules == self.rules.to_json()
        known = _FIRST_OPTIONS.union(self.hello.get("options") or ())
        if isinstance(rules.get("deck"), dict):
            rules = rules | {"deck": "custom"}
        return all(
            option in known and (value in self.values[option] or value not in _VALUES[option])
            for option, value in rules.items()
            if option in _VALUES
        )

    def tables(self, rules: Rules) -> list[int]:
        """The supported numbers of seats at which these rules deal every seat a card."""
        return [players for players in self.players if _deals_to_all(rules, players)]

    @cached_property
    def plain_rule_sets(self) -> list[Rules]:
        """The supported rule sets that have a deal and set only a named deck and the leftovers.

        The standard values come first. A program with one rule set has just that.
        """
        if self.rules:
            return [self.rules] if self.tables(self.rules) else []
        pairs = product(self.values["deck"], self.values["leftovers"])
        rule_sets = (Rules(deck, leftovers) for deck, leftovers in pairs if deck != "custom")
        return [rules for rules in rule_sets if self.tables(rules)]

    def why_hidden(self, rule: str, apart_from: str = "") -> str | None:
        """Why something that the program lacks keeps this rule from being tested in full."""
        for name, lack in LACKS.items():
            if name in self.lacks and name != apart_from and rule in lack.rules:
                return lack.reason
        return None


def can_end_turns(rules: Rules) -> bool:
    """Whether these rules leave one seat at a time to act, as TURN-6 needs."""
    has_one_asker = rules.turns != "after_shower" and not rules.out_players_ask
    return has_one_asker and rules.accusers != "anyone"


def _deals_to_all(rules: Rules, players: int) -> bool:
    try:
        return min(usual_hand_sizes(rules, players)) > 0
    except Refused:
        return False


def _read_hello(reply: JsonObject) -> Capabilities:
    if field(reply, "protocol", int) != PROTOCOL:
        raise BadInput(f'"protocol" must be {PROTOCOL}')
    field(reply, "name", str)
    for key in ("deals", "plays", "deduces", "ends_turns"):
        optional_field(reply, key, bool)
    rules = _read_rules(reply)
    if rules:
        values = {option: (getattr(rules, option),) for option in _VALUES}
    else:
        options = optional_field(reply, "options", dict) or {}
        values = {option: _read_values(option, options) for option in _VALUES}
    found = Capabilities(reply, values, rules, _read_players(reply), _read_lacks(reply))
    if not (found.plays or found.deals or found.deduces):
        raise BadInput("it says that it neither plays, deals nor deduces")
    if found.ends_turns and not (rules and can_end_turns(rules)):
        raise BadInput(
            '"ends_turns" needs "rules" in which accusers is turn or asker, turns is in_order or '
            "free, and players who are out do not ask (TURN-6)"
        )
    # A program with no legal deal would pass by refusing everything.
    if not (found.plain_rule_sets or (found.players and "custom" in values["deck"])):
        raise BadInput('no number of "players" has a deal under the rules offered')
    return found


def _read_rules(reply: JsonObject) -> Rules | None:
    written = reply.get("rules")
    if isinstance(written, str) and written in PRESETS:
        spelt_out = json.dumps(PRESETS[written].to_json())
        raise BadInput(f'"rules" names no preset; for {written}, write {spelt_out}')
    options = optional_field(reply, "rules", dict)
    if options is None:
        return None
    try:
        rules = Rules.from_json(options)
    except Refused as refusal:
        raise BadInput(f'"rules" cannot be played: {refusal}') from None
    if rules.house or rules.define:
        what = "house rules" if rules.house else "definitions"
        raise BadInput(f'"rules" has {what}, which the protocol cannot carry (OPTION-1)')
    return rules


def _read_values(option: str, options: JsonObject) -> tuple[Any, ...]:
    known = _VALUES[option]
    given = optional_field(options, option, list) or []
    for value in given:
        if not any(type(value) is type(other) and value == other for other in known):
            hint = suggestion(value, map(str, known)) if isinstance(known[0], str) else ""
            raise BadInput(f"{quote(value)} is no value of {option}{hint}")
    return tuple(value for value in known if value == known[0] or value in given)


def _read_players(reply: JsonObject) -> tuple[int, ...]:
    given = optional_field(reply, "players", list)
    seats = {4, 5} if given is None else {typed(number, int, "a table") for number in given}
    return tuple(players for players in TABLES if players in seats)


def _read_lacks(reply: JsonObject) -> frozenset[str]:
    lacks = strings(optional_field(reply, "lacks", list) or [], '"lacks"')
    for lack in lacks:
        if lack not in LACKS:
            hint = suggestion(lack, LACKS) or f"; it may lack {listed(LACKS, 'or')}"
            raise BadInput(f'"lacks" cannot hold {quote(lack)}{hint}')
    return frozenset(lacks)
