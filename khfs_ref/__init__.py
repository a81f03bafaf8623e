"""The reference engine of The King of Hearts Has Five Sons.

>>> game = deal(players=4, seed=1).ask(0, "QS", "3H")
>>> game.phase
'show'

The names in ``__all__`` are the public interface. The modules behind them are not.
"""

from khfs_ref.card_names import parse_cards, sentence
from khfs_ref.deck import Deck
from khfs_ref.errors import BadInput, Refused
from khfs_ref.events import Accusation, Accuse, Action, Ask, Event, Fact, Pass, Show
from khfs_ref.excerpts import replay
from khfs_ref.files import load_record, load_rules, parse_record
from khfs_ref.game import Game, View, deal, new_game
from khfs_ref.notation_writer import record_to_text
from khfs_ref.protocol import Server
from khfs_ref.record import Record
from khfs_ref.record_json import record_from_json, record_to_json
from khfs_ref.rulebook import Rule, rule_book
from khfs_ref.rules import PRESETS, Rules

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
