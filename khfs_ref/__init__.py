"""The reference engine of The King of Hearts Has Five Sons.

>>> game = deal(players=4, seed=1).ask(0, "QS", "3H")
>>> game.phase
'show'

The names in ``__all__`` are the public interface. The modules behind them are not.
"""

from khfs_ref.core.deck import Deck
from khfs_ref.core.events import Accusation, Accuse, Action, Ask, Event, Fact, Gap, Pass, Show
from khfs_ref.core.rules import PRESETS, Rules
from khfs_ref.errors import BadInput, Refused
from khfs_ref.game import Game, View, deal, new_game
from khfs_ref.protocol import Server
from khfs_ref.records.card_names import parse_cards, sentence
from khfs_ref.records.excerpts import replay
from khfs_ref.records.files import load_record, load_rules, parse_record
from khfs_ref.records.notation.writer import record_to_text
from khfs_ref.records.record import Record
from khfs_ref.records.record_json import record_from_json, record_to_json
from khfs_ref.rulebook import Rule, rule_book

__all__ = [
    "PRESETS",
    "Accusation",
    "Accuse",
    "Action",
    "Ask",
    "BadInput",
    "Deck",
    "Event",
    "Fact",
    "Game",
    "Gap",
    "Pass",
    "Record",
    "Refused",
    "Rule",
    "Rules",
    "Server",
    "Show",
    "View",
    "deal",
    "load_record",
    "load_rules",
    "new_game",
    "parse_cards",
    "parse_record",
    "record_from_json",
    "record_to_json",
    "record_to_text",
    "replay",
    "rule_book",
    "sentence",
]
