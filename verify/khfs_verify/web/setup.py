"""The choices before play: the edition, how the table plays, the players, and the cards in sight.

A :class:`Setting` is those choices as the page holds them. It becomes the headers of a record.
"""

from dataclasses import replace
from functools import cache

from khfs_ref import PRESETS, Accusation, Ask, BadInput, Deck, Fact, Gap, Record, Rules, Show
from khfs_ref.core import dealing
from khfs_ref.core.deck import DECKS
from khfs_ref.core.events import RecordEvent
from khfs_ref.core.rules import OPTIONS, UNDEALT
from khfs_ref.errors import Refused, quote
from khfs_ref.records.allowances import has_addressees
from khfs_ref.records.card_names import folded
from khfs_ref.rulebook import option_meanings
from khfs_verify.deduction.legality import check
from khfs_verify.viewer.narration import card_label
from khfs_verify.web.commands import Json, Setting, in_one_line
from khfs_verify.web.entries import (
    Edit,
    ending_of,
    entries_of,
    unanswered,
    with_ending,
    without_implied_passes,
)

_BOXED = PRESETS["cluedo-box"]
_EDITIONS = {
    "Cluedo or Clue": _BOXED,
    "With Dr Orchid": replace(_BOXED, deck=DECKS["orchid"]),
    "Cluedo for two": PRESETS["cluedo-duel"],
    "Master Detective": PRESETS["master-detective"],
    "The King of Hearts": Rules(leftovers="dealt"),
}
# What each option is about, and its standard value in words. The rule book words the others.
_STANDARD = {
    "leftovers": ("Cards left over", "hands must be even"),
    "turns": ("Who asks", "the players ask in turn"),
    "out_players_ask": ("After a wrong guess", "players who are out no longer ask"),
    "accusers": ("Who guesses", "anyone may accuse between questions"),
    "wrong_guess": ("A wrong guess", "wrong guesses stay secret"),
    "last_player": ("The last player in", "the last player in must still guess"),
    "answers": ("Who answers", "the first holder shows a card"),
    "shown_to": ("Who sees the card", "cards are shown to the asker alone"),
    "out_hand": ("A loser's hand", "a wrong guesser's hand stays hidden"),
}


def option_in_words(option: str, value: object) -> str:
    return option_meanings().get((option, value), _STANDARD[option][1])


@cache
def choices() -> Json:
    """What the page offers: the editions, each as a setting, and the options in words."""
    editions = []
    for name, rules in _EDITIONS.items():
        players = 2 if rules.hand_size else 4
        blank = setting_of(Record(rules, players, None, ((), *[None] * (players - 1))))
        editions.append({"name": name, "setting": blank})
    options = [
        {
            "name": option,
            "title": _STANDARD[option][0],
            "values": [(value, option_in_words(option, value)) for value in values],
        }
        for option, values in OPTIONS.items()
    ]
    seats = dealing.MIN_PLAYERS, dealing.MAX_PLAYERS
    return {"editions": editions, "options": options, "undealt": UNDEALT, "seats": seats}


def setting_of(record: Record) -> Setting:
    rules = record.rules
    deck = rules.deck
    hand = () if record.owner is None else record.hands[record.owner] or ()
    sizes = record.hand_sizes or ()
    # A typed record may have too few players or too many, and the page must be able to mend that.
    players = min(max(record.players, dealing.MIN_PLAYERS), dealing.MAX_PLAYERS)
    names = [*(record.names or ()), *[""] * players]
    return Setting(
        kinds=[
            (name, list(cards)) for name, cards in zip(deck.kind_names, deck.kinds, strict=True)
        ],
        options={option: getattr(rules, option) for option in OPTIONS},
        hand_size=rules.hand_size,
        names=names[:players],
        seat=record.owner,
        hand=[deck.cards.index(card) for card in hand if card in deck.cards],
        face_up=[deck.cards.index(card) for card in record.face_up if card in deck.cards],
        larger=[seat for seat, size in enumerate(sizes) if size > min(sizes)],
    )


def preview(setting: Setting) -> Json:
    """The labels of the cards and how many are to be picked, or the ``trouble`` with the table."""
    players = len(setting.names)
    try:
        rules = _rules(setting)
        sizes = dealing.usual_hand_sizes(rules, players)
    except (BadInput, Refused) as error:
        return {"trouble": _sentence(error)}
    return {
        "labels": [card_label(rules.deck, card) for card in rules.deck.cards],
        "handSizes": sorted(set(sizes)),
        "larger": sizes.count(sizes[-1] + 1),
        "faceUp": dealing.face_up_count(rules, players),
    }


def _sentence(error: Exception) -> str:
    if isinstance(error, Refused) and error.rule == "DEAL-3":
        return "The cards do not go round evenly. Say what this table does with those left over."
    text = in_one_line(error)
    return f"{text[:1].upper()}{text[1:]}."


def record_of(setting: Setting, old: Record | None) -> Record:
    """The record before any event, with the house rules of the ``old`` one.

    Raises :class:`BadInput` or :class:`Refused` unless some deal fits it.
    """
    rules = _rules(setting)
    if old:
        rules = replace(
            rules, house=old.rules.house, define=old.rules.define, wording=old.rules.wording
        )
    players = len(setting.names)
    deck = dict(enumerate(rules.deck.cards))
    hand, face_up = (
        tuple(deck[number] for number in dict.fromkeys(numbers) if number in deck)
        for numbers in (setting.hand, setting.face_up)
    )
    hands = tuple(hand if seat == setting.seat else None for seat in range(players))
    usual = dealing.usual_hand_sizes(rules, players)
    larger = {*setting.larger, *([setting.seat] if len(hand) > usual[-1] else [])}
    sizes = tuple(usual[-1] + (seat in larger) for seat in range(players))
    if setting.larger and sum(sizes) != sum(usual):
        many = usual.count(usual[-1] + 1)
        raise BadInput(f"{many} of the players have a card more; mark just so many, or none")
    names = _names(setting, old)
    noted = sizes if setting.larger else None
    record = Record(rules, players, None, hands, names=names, hand_sizes=noted, face_up=face_up)
    verdict = check(record)
    if not verdict.ok:
        raise BadInput(verdict.reason)
    return record


def _rules(setting: Setting) -> Rules:
    kinds = {name: [" ".join(card.split()) for card in cards] for name, cards in setting.kinds}
    deck = Deck.custom(kinds)
    _check_distinct("cards", deck.cards)
    for named in DECKS.values():
        if replace(named, name=deck.name) == deck:
            deck = named
            break
    size = setting.hand_size if setting.options.get("leftovers") in UNDEALT else None
    options = {option: value for option, value in setting.options.items() if option in OPTIONS}
    return Rules.from_json({**options, "deck": deck, "hand_size": size})


def _names(setting: Setting, old: Record | None) -> tuple[str, ...] | None:
    names = [" ".join(name.split()) for name in setting.names]
    if old and old.names is None and not any(names):
        return None
    named = tuple(name or f"P{seat + 1}" for seat, name in enumerate(names))
    _check_distinct("players", named)
    return named


def _check_distinct(what: str, names: tuple[str, ...]) -> None:
    spellings = list(map(folded, names))
    for name, spelling in zip(names, spellings, strict=True):
        if spellings.count(spelling) > 1:
            raise BadInput(f"two {what} are called {quote(name)}")


def moved_entries(old: Record, new: Record) -> Edit:
    """The edit that carries the entries of ``old`` over to the setting of ``new``.

    A card keeps its place in the deck. A player is followed by name, or else keeps their seat.
    """
    entries = entries_of(old)
    if not entries:
        return {}
    old_deck, new_deck = old.rules.deck, new.rules.deck
    if list(map(len, old_deck.kinds)) != list(map(len, new_deck.kinds)):
        raise BadInput("the entries name cards of another edition; undo them first")
    cards = dict(zip(old_deck.cards, new_deck.cards, strict=True))
    seat_of = {name: seat for seat, name in enumerate(new.names or ())}
    old_names = old.names or [None] * old.players
    seats = {seat: seat_of.get(name or "", seat) for seat, name in enumerate(old_names)}
    for seat, now in seats.items():
        is_replaced = old_names[seat] not in seat_of and list(seats.values()).count(now) > 1
        if now >= new.players or is_replaced:
            raise BadInput(
                f"the entries are of a game with {old.name_of(seat)}, who would have no seat; "
                "rename and move players in two steps, or start a new game"
            )
    is_reseated = old.players != new.players or any(was != now for was, now in seats.items())
    edit = {}
    for number, events in enumerate(entries):
        start, ending = ending_of(without_implied_passes(events), old)
        moved = tuple(_moved(event, seats, cards, new.rules) for event in start)
        is_widened = has_addressees(old.rules) and len(unanswered(moved, new)) > 1
        if is_widened:
            raise BadInput(
                "a question was put to one player, and the notes do not say how the others would "
                "have answered; remove it first"
            )
        moved = with_ending(moved, ending, new)
        if moved != without_implied_passes(events) or is_reseated:
            edit[number] = [moved]
    return edit


def _moved(
    event: RecordEvent, seats: dict[int, int], cards: dict[str, str], rules: Rules
) -> RecordEvent:
    def seat(number: int) -> int:
        return seats.get(number, number)

    def named(some: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(cards.get(card, card) for card in some)

    match event:
        case Ask(asker, asked, to):
            return Ask(
                seat(asker),
                named(asked),
                seat(to) if to is not None and has_addressees(rules) else None,
            )
        case Show(shower, card):
            return Show(seat(shower), card and cards.get(card, card))
        case Gap(showed):
            return Gap(showed and tuple(map(seat, showed)))
        case Fact(place, card, holds, several):
            place = seat(place) if isinstance(place, int) else place
            return Fact(place, card and cards.get(card, card), holds, named(several))
        case Accusation(accuser, guess, is_right, centre, hand):
            guess, centre, hand = (some and named(some) for some in (guess, centre, hand))
            return Accusation(seat(accuser), guess, is_right, centre, hand)
    return replace(event, player=seat(event.player))
