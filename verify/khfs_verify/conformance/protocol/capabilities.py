"""What an implementation says, in its reply to ``hello``, that it can be sent."""

import json
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

from khfs_ref import PRESETS, BadInput, Refused, Rules
from khfs_ref.core.dealing import MAX_PLAYERS, MIN_PLAYERS, usual_hand_sizes
from khfs_ref.core.deck import DECKS
from khfs_ref.core.rules import OPTIONS
from khfs_ref.errors import listed, quote, suggestion
from khfs_ref.protocol import PROTOCOL
from khfs_ref.records.jsontext import field, optional_field, strings, typed
from khfs_verify.conformance.protocol.connection import Breakdown
from khfs_verify.conformance.scripts import JsonObject, Script

HELLO = {"op": "hello", "protocol": PROTOCOL}
TABLES = tuple(range(MIN_PLAYERS, MAX_PLAYERS + 1))
_VALUES: dict[str, tuple[Any, ...]] = {"deck": (*DECKS, "custom"), **OPTIONS}
# Every program knows these. Any other option is one that a program may never have heard of.
_FIRST_OPTIONS = "deck leftovers turns out_players_ask accusers wrong_guess last_player"
_IN_EVENTS = "VIEW-2 VIEW-3 VIEW-4 VIEW-5 VIEW-6 VIEW-8 VIEW-9"
# What a program may lack: the rules that can then not be tried in full, and why.
LACKS = {
    "views": (f"VIEW-1 VIEW-10 {_IN_EVENTS}", "it lacks views"),
    "events": (_IN_EVENTS, "its views lack events"),
    "spectator": ("", "it lacks a spectator's view"),
    "show_action": ("ASK-3 ACCUSE-3 SHOW-1 SHOW-4", "it shows cards itself, so none is ever owed"),
    "deal_checks": (
        "OPTION-1 TABLE-1 DEAL-1 DEAL-2 DEAL-3 DEAL-4 DEAL-7",
        "it lacks deal checks, so only legal deals were sent",
    ),
    "completeness": ("NOTE-2", "it lacks completeness"),
}


@dataclass(frozen=True)
class Offer:
    """``values`` has every value of each option that it plays, the standard one first.

    ``rules`` is the one rule set that it plays, if it has no options.
    """

    hello: JsonObject
    values: dict[str, tuple[Any, ...]]
    rules: Rules | None
    players: tuple[int, ...]
    lacks: frozenset[str]

    @classmethod
    def from_hello(cls, reply: JsonObject) -> "Offer":
        try:
            if field(reply, "protocol", int) != PROTOCOL:
                raise BadInput(f'"protocol" must be {PROTOCOL}')
            field(reply, "name", str)
            for key in ("deals", "plays", "deduces"):
                optional_field(reply, key, bool)
            rules = _one_rule_set(reply)
            offered = {} if rules else optional_field(reply, "options", dict) or {}
            values = {
                option: (getattr(rules, option),) if rules else _values(option, offered)
                for option in _VALUES
            }
            players = optional_field(reply, "players", list)
            seats = {4, 5} if players is None else {typed(n, int, "a table") for n in players}
            tables = tuple(filter(seats.__contains__, TABLES))
            offer = cls(reply, values, rules, tables, _lacks(reply))
            if not (offer.plays or offer.deals or offer.deduces):
                raise BadInput("it says that it neither plays, deals nor deduces")
            # Or it would pass by refusing everything.
            if not (offer.plain_rule_sets or (tables and "custom" in values["deck"])):
                raise BadInput('no number of "players" has a deal under the rules offered')
        except BadInput as error:
            raise Breakdown("protocol error", f"in the reply to hello, {error}") from None
        return offer

    @classmethod
    def of_everything(cls, rules: Rules | None = None) -> "Offer":
        """The offer of a program that speaks the whole protocol, under one rule set or all."""
        options = {option: list(values) for option, values in _VALUES.items()}
        plays = {"options": options} if rules is None else {"rules": rules.to_json()}
        rest = {"players": list(TABLES), "deals": True, "deduces": True}
        try:
            return cls.from_hello({"protocol": PROTOCOL, "name": "", **plays, **rest})
        except Breakdown as error:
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

    def admits(self, script: Script) -> bool:
        """An illegal deal must be refused at any table, supported or not."""
        if not self.has_options(script.rules):
            return False
        if script.rule_broken_by_deal:
            return "deal_checks" not in self.lacks
        return len(script.hands) in self.players

    def has_options(self, rules: JsonObject) -> bool:
        """Unknown options and values count as supported, for everyone must refuse them."""
        if self.rules:
            return rules == self.rules.to_json()
        known = {*_FIRST_OPTIONS.split(), *(self.hello.get("options") or ())}
        chosen = rules | ({"deck": "custom"} if isinstance(rules.get("deck"), dict) else {})
        return all(
            option in known and (value in self.values[option] or value not in _VALUES[option])
            for option, value in chosen.items()
            if option in _VALUES
        )

    def tables(self, rules: Rules) -> list[int]:
        """The supported tables at which these rules deal every seat a card."""
        return [players for players in self.players if _deals_to_all(rules, players)]

    @cached_property
    def plain_rule_sets(self) -> list[Rules]:
        """Each named deck with each use of leftovers that has a table, the standard ones first."""
        if self.rules:
            return [self.rules] if self.tables(self.rules) else []
        pairs = product(self.values["deck"], self.values["leftovers"])
        rule_sets = (Rules(deck, leftovers) for deck, leftovers in pairs if deck != "custom")
        return [rules for rules in rule_sets if self.tables(rules)]

    def hides(self, rule: str, apart_from: str = "") -> str | None:
        """Why what it lacks keeps this rule from being tried in full, if it does."""
        lacking = (LACKS[lack] for lack in LACKS if lack in self.lacks - {apart_from})
        return next((reason for rules, reason in lacking if rule in rules.split()), None)


def _deals_to_all(rules: Rules, players: int) -> bool:
    try:
        return min(usual_hand_sizes(rules, players)) > 0
    except Refused:
        return False


def _one_rule_set(reply: JsonObject) -> Rules | None:
    written = reply.get("rules")
    if isinstance(written, str) and written in PRESETS:
        spelt_out = json.dumps(PRESETS[written].to_json())
        raise BadInput(f'"rules" names no preset; for {written}, write {spelt_out}')
    if (options := optional_field(reply, "rules", dict)) is None:
        return None
    try:
        rules = Rules.from_json(options)
    except Refused as refusal:
        raise BadInput(f'"rules" cannot be played: {refusal}') from None
    if rules.house:
        raise BadInput('"rules" has house rules, which the protocol cannot carry (OPTION-1)')
    return rules


def _lacks(reply: JsonObject) -> frozenset[str]:
    lacks = strings(optional_field(reply, "lacks", list) or [], '"lacks"')
    for lack in lacks:
        if lack not in LACKS:
            hint = suggestion(lack, LACKS) or f"; it may lack {listed(LACKS, 'or')}"
            raise BadInput(f'"lacks" cannot hold {quote(lack)}{hint}')
    return frozenset(lacks)


def _values(option: str, offered: JsonObject) -> tuple[Any, ...]:
    known = _VALUES[option]
    given = optional_field(offered, option, list) or []
    for value in given:
        if not any(type(value) is type(other) and value == other for other in known):
            hint = suggestion(value, map(str, known)) if isinstance(known[0], str) else ""
            raise BadInput(f"{quote(value)} is no value of {option}{hint}")
    return tuple(value for value in known if value == known[0] or value in given)
