"""A person at the keyboard: reading their moves, and telling the game as they would hear it.

They play as a bot would, so all that is shown comes from their own view.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from khfs_ref import (
    Accusation,
    Accuse,
    Action,
    Ask,
    BadInput,
    Event,
    Pass,
    Record,
    Refused,
    Rules,
    Show,
    parse_cards,
    sentence,
)
from khfs_ref.core.dealing import face_down_count
from khfs_ref.core.deck import KHFS
from khfs_ref.core.engine import one_of_each_kind
from khfs_ref.core.moves import addressees
from khfs_ref.errors import printable
from khfs_ref.records.notation.writer import rules_to_text
from khfs_verify.bots.guest import Guest, house_rule
from khfs_verify.bots.turn import Turn
from khfs_verify.cli.notepad_report import advice_lines, notepad_lines, percentage, reason_lines
from khfs_verify.cli.terminal import print_lines, wrapped
from khfs_verify.games.names import Names, example_question, spaced
from khfs_verify.games.position import HouseRuleBroken
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.signals import winding_up

# Each word that may start a line, and the command that it means.
_COMMANDS = {
    **{word: word for word in ("ask", "show", "accuse", "notepad", "hint", "why", "hand", "log")},
    **{word: word for word in ("rules", "help", "quit")},
    **dict.fromkeys(("pass", "no", "go", "ok"), "wait"),
    "guess": "accuse",
    "notes": "notepad",
    "advice": "hint",
    "history": "log",
    "?": "help",
    "exit": "quit",
}
_WHOLE_LINES = {"": "wait", "n": "notepad", "h": "hint", "q": "quit"}
_MOVES = ("ask", "show", "accuse", "wait")


class Person(Guest):
    """The guest in a terminal."""

    def decide(self, turn: Turn) -> Action | None:
        """Prompt until a legal move is typed. Raises ``EOFError`` if the person leaves."""
        if not self.has_a_say(turn):
            return next(iter(turn.shows), None)
        while True:
            try:
                command, rest = _parse(_typed(_prompt(turn)), turn)
                if command == "quit":
                    raise EOFError
                if command == "wait" and turn.may_wait:
                    return None
                if command not in _MOVES:
                    _inform(command, rest, turn)
                elif command == "accuse" and not (turn.accusations and (rest or turn.may_wait)):
                    self._ask_for_a_chance(turn)
                elif action := _action(command, rest, turn):
                    turn._position.after(action)  # raises Refused, which names the rule
                    return action
            except (BadInput, Refused, Undecided, UnicodeError) as error:
                print(f"Sorry, {printable(str(error))}")
                if isinstance(error, HouseRuleBroken) and error.name in dict(turn.rules.wording):
                    print(_house_rule(error.name, turn.rules))

    def _ask_for_a_chance(self, turn: Turn) -> None:
        if turn.seat in turn.view.out:
            print("You may not accuse: you are out.")
            return
        self.wants_to_guess = True
        now = "To accuse now, add the cards." if turn.accusations else "You may not accuse now."
        print(f"{now} The game will stop at your next chance.")


def how_to_play(record: Record) -> str:
    deck = record.rules.deck
    cards = example_question(deck)
    whom = addressees(record.rules.without_house(), record.players, record.owner or 0)[0]
    text = f'To ask, type the cards, as in "{spaced(cards)}" or "{sentence(cards, deck)}". '
    if whom is not None:
        text += f'Say whom you ask, as in "{Names(record).seat(whom)} {spaced(cards)}". '
    return wrapped(
        f"{text}You can also type: accuse CARDS, notepad, hint, why CARD, hand, log, rules, help, "
        'quit. To accuse between your turns, type just "accuse" beforehand.'
    )


def _prompt(turn: Turn) -> str:
    if turn.shows:
        choice = " or ".join(printable(show.card or "") for show in turn.shows)
        return f"Show which card, {choice}> "
    if turn.may_wait:
        return "Enter to go on, or accuse> "
    return "Your question> " if turn.questions else "No question is allowed, so accuse> "


def _typed(prompt: str) -> str:
    with winding_up():  # so that the terminal is put back as it was
        return input(prompt).strip()[:1000]


def _parse(line: str, turn: Turn) -> tuple[str, str]:
    """The command, even if misspelt, and the rest. A line with none is a show or a question."""
    if line.casefold() in _WHOLE_LINES:
        return _WHOLE_LINES[line.casefold()], ""
    words = line.split()
    if line.casefold().startswith("i "):  # as in "I accuse"
        del words[0]
    near = get_close_matches(words[0].casefold().rstrip(":.,!"), _COMMANDS, n=1, cutoff=0.75)
    if near and not _names_cards(line, turn):  # a deck may have a card that looks like a command
        return _COMMANDS[near[0]], " ".join(words[1:])
    return "show" if turn.shows else "ask", line


def _names_cards(text: str, turn: Turn) -> bool:
    try:
        return bool(parse_cards(text, turn.rules.deck))
    except BadInput:
        return False


def _action(command: str, rest: str, turn: Turn) -> Action | None:
    """The move that was typed, or None if the person has to be prompted again."""
    if turn.shows:
        cards = parse_cards(rest, turn.rules.deck)
        if command == "show" and len(cards) == 1:
            return Show(turn.seat, cards[0])
        print("You owe a card. Type the one that you show.")
        return None
    if command == "ask" and turn.questions:
        return _question(rest, turn)
    if command == "accuse":
        guess = _one_of_each_kind(rest, turn)
        return Accuse(turn.seat, guess) if guess else None
    if turn.questions:
        print("It is your turn to ask. Type help to see how.")
    else:
        print('It is not your turn to ask. To name the solution, start with "accuse".')
    return None


def _question(text: str, turn: Turn) -> Ask | None:
    """Where the asker picks who answers, and the text names nobody, this prompts for that too."""
    seats = addressees(turn.rules.without_house(), turn.record.players, turn.seat)
    choices = [seat for seat in seats if seat is not None]
    to, rest = _addressee(text, choices, turn)
    cards = _one_of_each_kind(rest, turn)
    if not cards:
        return None
    if len(choices) == 1:
        to = choices[0]
    while choices and to is None:
        said = _typed(f"Ask whom, {Names(turn.record).viewers(choices, 'or')}> ")
        if not said or _parse(said, turn)[0] == "quit":
            return None
        to, _ = _addressee(said, choices, turn)
    return Ask(turn.seat, cards, to)


def _addressee(text: str, choices: list[int], turn: Turn) -> tuple[int | None, str]:
    """The seat that is named anywhere in the text, if any, and the rest of the text.

    A bare number may be a card, so it is a seat only after "to", or alone.
    """
    for seat in choices:
        name = re.escape(Names(turn.record).seat(seat)).replace(r"\ ", r"\s*")
        pattern = rf"(\bto\s+)?\b({name}|seat\s*{seat})\b[,:]?|\bto\s+{seat}\b|^{seat}$"
        found = re.search(pattern, text, re.IGNORECASE)
        if found:
            return seat, f"{text[: found.start()]} {text[found.end() :]}"
    return None, text


def _one_of_each_kind(text: str, turn: Turn) -> tuple[str, ...] | None:
    """The cards in the text. If they are not one of each kind, it says so and returns None."""
    cards = parse_cards(text, turn.rules.deck)
    if one_of_each_kind(turn.rules, cards):
        return cards
    print(printable(f"Name one card of each kind: {', '.join(turn.rules.deck.kind_names)}."))
    return None


def _inform(command: str, rest: str, turn: Turn) -> None:
    record = turn.record
    match command:
        case "help":
            print(how_to_play(record))
        case "hand":
            print_lines(cards_in_sight(record))
        case "rules":
            print_lines(introduce(record))
        case "log":
            print_lines(narrate(record, 0) or ["Nothing has happened yet."])
        case "notepad":
            print_lines(notepad_lines(turn.notepad, record))
        case "why":
            print_lines(reason_lines(turn.notepad.why(rest), record))
        case "hint" if turn.notepad.solution:
            solution = spaced(turn.notepad.solution)
            print(f"You know enough: accuse {solution}. To see how, type why and a card.")
        case "hint":
            advice = turn.notepad.advice()
            print_lines(advice_lines(advice, record, 3))
            if not advice[0].bits:
                cards, deals = next(iter(turn.notepad.solutions.items()))
                chance = percentage(deals, turn.notepad.deals)
                print(f"No guess is likelier than {spaced(cards)}, at {chance}.")


def introduce(record: Record) -> Iterator[str]:
    """All that a seat knows before the first question."""
    players = ", ".join(map(Names(record).seat, range(record.players)))
    yield wrapped(f"Going left: {players}. You are the guest.")
    if record.rules.without_house() != Rules():
        yield wrapped(f"Rules: {rules_to_text(record.rules)}", "", "  ")
    for name, _ in record.rules.house:
        yield _house_rule(name, record.rules)
    shows_a_formula = len(record.rules.wording) < len(record.rules.house)
    for head, formula in record.rules.define if shows_a_formula else ():
        yield wrapped(printable(f"Definition: {head} = {formula}"), "", "  ")
    yield from cards_in_sight(record)


def _house_rule(name: str, rules: Rules) -> str:
    return wrapped(house_rule(name, rules), "", "  ")


def cards_in_sight(record: Record) -> Iterator[str]:
    yield f"Your hand: {spaced(next(hand for hand in record.hands if hand is not None))}"
    if record.face_up:
        yield f"Face up: {spaced(record.face_up)}"
    if count := face_down_count(record.rules, record.players):
        cards = "1 card" if count == 1 else f"{count} cards"
        yield f"Face down: {cards} beside the centre, for which nobody answers."


def narrate(record: Record, start: int) -> list[str]:
    """The events from ``start`` on. A game that is played here has no facts and no gaps."""
    events = (event for event in record.events[start:] if isinstance(event, Event))
    return [line for event in events for line in _event_lines(event, record)]


def _event_lines(event: Event, record: Record) -> Iterator[str]:
    names = Names(record)
    deck = record.rules.deck
    is_own = event.player == record.owner
    who = "You" if is_own else names.seat(event.player)

    def does(own_form: str, others_form: str) -> str:
        return f"{who} {own_form if is_own else others_form}"

    match event:
        case Ask(_, cards, to):
            whom = ""
            if to is not None:
                whom = f", to {'you' if to == record.owner else names.seat(to)}"
            short = f" ({spaced(deck.sorted(cards))})" if deck == KHFS else ""
            yield ""
            yield wrapped(f'{who}{whom}: "{sentence(cards, deck)}."{short}')
        case Pass():
            yield f"  {does('pass', 'passes')}."
        case Show(card=card):
            yield f"  {does('show', 'shows')} {names.card(card) if card else 'a card'}."
        case Accusation(_, guess, correct, centre, hand):
            said = f'"{sentence(guess, deck)}!"' if guess else "a secret guess."
            verdict = "Right!" if correct else f"Wrong. {does('are', 'is')} out."
            yield ""
            yield wrapped(f"{does('accuse', 'accuses')}: {said} {verdict}")
            if centre and not correct:
                yield f"  The centre holds {spaced(centre)}."
            if hand is not None:
                yield wrapped(f"{does('lay', 'lays')} open {spaced(hand) or 'no cards'}.", "  ")
