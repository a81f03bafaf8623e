"""A person at the keyboard, as a player. All that it shows comes from that seat's view."""

import re
from contextlib import suppress
from difflib import get_close_matches

from khfs_ref import Accuse, Action, Ask, BadInput, Record, Refused, Show, parse_cards, sentence
from khfs_ref.core.engine import one_of_each_kind
from khfs_ref.core.moves import addressees
from khfs_ref.errors import listed, printable
from khfs_verify.bots.table import next_asker
from khfs_verify.bots.turn import Turn
from khfs_verify.cli.narration import cards_in_sight, introduce, narrate
from khfs_verify.cli.notepad_report import advice_lines, notepad_lines, reason_lines, spaced
from khfs_verify.cli.terminal import print_lines, wrapped
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.signals import winding_up

_VERBS = {
    **{verb: verb for verb in ("ask", "show", "accuse", "notepad", "hint", "why", "hand", "log")},
    "guess": "accuse",
    "notes": "notepad",
    "rules": "rules",
    "history": "log",
    "help": "help",
    "?": "help",
    "quit": "quit",
    "exit": "quit",
    "pass": "",
    "no": "",
    "go": "",
    "ok": "",
}
_LETTERS = {"n": "notepad", "h": "hint", "q": "quit"}


def decide(turn: Turn) -> Action | None:
    """Ask until a legal move is typed. Raises ``EOFError`` if the person leaves."""
    if len(turn.shows) == 1:
        return turn.shows[0]
    position = turn._position
    if turn.may_wait and position.asker != turn.seat and next_asker(position) == turn.seat:
        return None  # the prompt for a question comes next, and takes an accusation too
    prompt, usual = _prompt(turn)
    while True:
        try:
            verb, rest = _split(_typed(prompt), usual, turn)
            if verb == "quit":
                raise EOFError
            if not verb and turn.may_wait:
                return None
            if verb not in ("ask", "show", "accuse", ""):
                _inform(verb, rest, turn)
            elif action := _action(verb, rest, turn):
                position.after(action)
                return action
        except (BadInput, Refused, Undecided, UnicodeError) as error:
            print(f"Sorry, {printable(str(error))}")


def how_to_play(record: Record) -> str:
    deck = record.rules.deck
    cards = tuple(kind[len(kind) * 2 // 3] for kind in deck.kinds)
    whom = addressees(record.rules.without_house(), record.players, record.owner or 0)[0]
    text = f'To ask, type the cards, as in "{spaced(cards)}" or "{sentence(cards, deck)}". '
    if whom is not None:
        text += f'Say whom you ask, as in "{record.name_of(whom)} {spaced(cards)}". '
    return wrapped(
        f"{text}You can also type: accuse CARDS, notepad, hint, why CARD, hand, log, rules, help, "
        "quit."
    )


def _prompt(turn: Turn) -> tuple[str, str]:
    """The prompt, and what cards mean if they are typed alone."""
    if turn.shows:
        choice = " or ".join(printable(show.card or "") for show in turn.shows)
        return f"Show which card, {choice}> ", "show"
    if turn.may_wait:
        return "Enter to go on, or accuse> ", "ask"
    return "Your question> " if turn.questions else "No question is allowed, so accuse> ", "ask"


def _typed(prompt: str) -> str:
    with winding_up():  # so that the terminal is put back as it was
        return input(prompt).strip()[:1000]


def _split(line: str, usual: str, turn: Turn) -> tuple[str, str]:
    """The verb, which is "" for no move, and the rest."""
    if not line or line.casefold() in _LETTERS:
        return _LETTERS.get(line.casefold(), ""), ""
    first, *rest = line.split()[line.casefold().startswith("i ") :]
    word = first.casefold().rstrip(":.,!")
    near = get_close_matches(word, _VERBS, n=1, cutoff=0.75)
    with suppress(BadInput):  # a deck may have a card that looks like a command
        if parse_cards(line, turn.rules.deck):
            near = []
    return (_VERBS[near[0]], " ".join(rest)) if near else (usual, line)


def _action(verb: str, rest: str, turn: Turn) -> Action | None:
    """None once the person has been told what is wrong."""
    if turn.shows:
        cards = parse_cards(rest, turn.rules.deck)
        return Show(turn.seat, cards[0]) if verb == "show" and len(cards) == 1 else None
    if verb == "ask" and turn.questions:
        return _question(rest, turn)
    if verb == "accuse" and turn.seat in turn._position.game.accusers:
        cards = parse_cards(rest, turn.rules.deck)
        return Accuse(turn.seat, cards) if _is_whole(cards, turn) else None
    if verb == "accuse":
        print(f"You may not accuse now{'' if turn.seat in turn.view.out else '; ask first'}.")
    elif turn.questions:
        print("It is your turn to ask. Type help to see how.")
    else:
        print('It is not your turn to ask. To name the solution, start with "accuse".')
    return None


def _question(text: str, turn: Turn) -> Ask | None:
    seats = addressees(turn.rules.without_house(), turn.record.players, turn.seat)
    others = [seat for seat in seats if seat is not None]
    to, text = _addressee(text, others, turn) if others else (None, text)
    if not _is_whole(cards := parse_cards(text, turn.rules.deck), turn):
        return None
    if len(others) == 1:
        to = others[0]
    while others and to is None:
        said = _typed(f"Ask whom, {listed(map(turn.record.name_of, others), 'or')}> ")
        if not said or _split(said, "", turn)[0] == "quit":
            return None
        to = _addressee(said, others, turn)[0]
    return Ask(turn.seat, cards, to)


def _addressee(text: str, others: list[int], turn: Turn) -> tuple[int | None, str]:
    """The seat that is named anywhere in the text, and the rest. A bare number may be a card, so
    it is a seat only after "to", or alone."""
    for seat in others:
        name = re.escape(turn.record.name_of(seat)).replace(r"\ ", r"\s*")
        named = rf"(\bto\s+)?\b({name}|seat\s*{seat})\b[,:]?|\bto\s+{seat}\b|^{seat}$"
        if found := re.search(named, text, re.IGNORECASE):
            return seat, f"{text[: found.start()]} {text[found.end() :]}"
    return None, text


def _is_whole(cards: tuple[str, ...], turn: Turn) -> bool:
    if not (is_whole := one_of_each_kind(turn.rules, cards)):
        print(printable(f"Name one card of each kind: {', '.join(turn.rules.deck.kind_names)}."))
    return is_whole


def _inform(verb: str, rest: str, turn: Turn) -> None:
    record = turn.record
    if verb == "help":
        print(how_to_play(record))
    elif verb == "hand":
        print_lines(cards_in_sight(record))
    elif verb == "rules":
        print_lines(introduce(record))
    elif verb == "log":
        print_lines(narrate(record, 0) or ["Nothing has happened yet."])
    elif verb == "notepad":
        print_lines(notepad_lines(turn.notepad, record))
    elif verb == "why":
        print_lines(reason_lines(turn.notepad.why(rest), record))
    elif solution := turn.notepad.solution:
        print(f"You know enough: accuse {spaced(solution)}. To see how, type why and a card.")
    else:
        print_lines(advice_lines(turn.notepad.advice(), record, 3))
