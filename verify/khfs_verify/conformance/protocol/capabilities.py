"""Capabilities: what a program declares in its reply to ``hello``, and so what it may be sent."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from khfs_ref import PRESETS, BadInput, Refused, Rules
from khfs_ref.core.dealing import (
    MAX_HAND_SIZE,
    MAX_PLAYERS,
    MIN_PLAYERS,
    face_down_count,
    usual_hand_sizes,
)
from khfs_ref.core.deck import DECKS
from khfs_ref.core.rules import OPTIONS, UNDEALT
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
    "views": Lack(("VIEW-1", "VIEW-10", "VIEW-11", *_EVENT_RULES), "it lacks views"),
    "events": Lack(_EVENT_RULES, "its views lack events"),
    "spectator": Lack((), "it lacks a spectator's view"),
    "show_action": Lack(
        ("ASK-3", "ACCUSE-3", "SHOW-1", "SHOW-4"), "it shows cards itself, so none is ever owed"
    ),
    "deal_checks": Lack(
        (
            "OPTION-1",
            "TABLE-1",
            "DEAL-1",
            "DEAL-2",
            "DEAL-3",
            "DEAL-4",
            "DEAL-7",
            "DEAL-8",
            "DEAL-9",
        ),
        "it lacks deal checks, so only legal deals were sent",
    ),
    "completeness": Lack(("NOTE-2",), "it lacks completeness"),
}


@dataclass(frozen=True)
class Capabilities:
    """A checked reply to ``hello``.

    ``values`` has the values that the program plays of each option, the standard one first.
    ``hand_sizes`` are the numbers that it plays as ``hand_size``. ``rules`` is the one rule set
    that it plays, or None if it takes options, and so also plays with no hand size.
    """

    hello: JsonObject
    values: dict[str, tuple[Any, ...]]
    hand_sizes: tuple[int, ...]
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
        options["hand_size"] = list(range(1, MAX_HAND_SIZE + 1))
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

    @property
    def lays_face_down(self) -> bool:
        return "face_down" in self.values["leftovers"]

    def has_heard_of(self, script: Script) -> bool:
        """False if the script has cards face down or a hand size, and ``hello`` names no such."""
        has_face_down = script.face_down or script.rules.get("leftovers") == "face_down"
        if has_face_down and not self.lays_face_down:
            return False
        return "hand_size" not in script.rules or bool(self.hand_sizes)

    def admits(self, script: Script) -> bool:
        """Whether the script may be sent. An illegal deal must be refused at any table."""
        if not (self.has_heard_of(script) and self.has_options(script.rules)):
            return False
        if script.rule_broken_by_deal:
            return "deal_checks" not in self.lacks
        return len(script.hands) in self.players

    def has_options(self, rules: JsonObject) -> bool:
        """Whether these options may be sent. Unknown ones may, since all must refuse them."""
        if self.rules:
            return rules == self.rules.to_json()
        if "hand_size" in rules:
            size = rules["hand_size"]
            if not self.hand_sizes or (_is_hand_size(size) and size not in self.hand_sizes):
                return False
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

    def with_hand_sizes(self, rules: Rules) -> list[Rules]:
        """These rules with each supported hand size that has a deal at the smallest table."""
        if rules.leftovers not in UNDEALT:
            return []
        most = (len(rules.deck.cards) - len(rules.deck.kinds)) // self.players[0]
        return [replace(rules, hand_size=size) for size in self.hand_sizes if size <= most]

    @cached_property
    def sized_rule_sets(self) -> list[Rules]:
        """The plain rule sets with a hand size."""
        return [sized for rules in self.plain_rule_sets for sized in self.with_hand_sizes(rules)]

    @property
    def one_of_each_hand_size(self) -> list[Rules]:
        """For each hand size and each way up, the sized rule set on the first deck that has one."""
        first: dict[object, Rules] = {}
        for rules in self.sized_rule_sets:
            first.setdefault((rules.leftovers, rules.hand_size), rules)
        return list(first.values())

    @cached_property
    def face_down_tables(self) -> list[tuple[Rules, int]]:
        """The plain and the sized rule sets, with each number of seats that has cards face down."""
        rule_sets = self.plain_rule_sets + ([] if self.rules else self.sized_rule_sets)
        return [
            (rules, players)
            for rules in rule_sets
            if rules.leftovers == "face_down"
            for players in self.tables(rules)
            if face_down_count(rules, players)
        ]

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


def _is_hand_size(value: object) -> bool:
    return type(value) is int and value >= 1


def _read_hello(reply: JsonObject) -> Capabilities:
    if field(reply, "protocol", int) != PROTOCOL:
        raise BadInput(f'"protocol" must be {PROTOCOL}')
    field(reply, "name", str)
    for key in ("deals", "plays", "deduces", "ends_turns"):
        optional_field(reply, key, bool)
    rules = _read_rules(reply)
    if rules:
        values = {option: (getattr(rules, option),) for option in _VALUES}
        sizes: tuple[int, ...] = (rules.hand_size,) if rules.hand_size else ()
    else:
        options = optional_field(reply, "options", dict) or {}
        values = {option: _read_values(option, options) for option in _VALUES}
        sizes = _read_hand_sizes(options, values["leftovers"])
    found = Capabilities(reply, values, sizes, rules, _read_players(reply), _read_lacks(reply))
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


def _read_hand_sizes(options: JsonObject, leftovers: tuple[str, ...]) -> tuple[int, ...]:
    given = optional_field(options, "hand_size", list) or []
    for size in given:
        if not _is_hand_size(size):
            raise BadInput(f"{quote(size)} is no value of hand_size, a whole number from 1")
    if given and set(leftovers).isdisjoint(UNDEALT):
        raise BadInput('"hand_size" needs "face_up" or "face_down" among the values of "leftovers"')
    return tuple(sorted(set(given)))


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
