"""A person at the keyboard, as a player. All that it shows comes from that seat's view."""

from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches

from khfs_ref import Accuse, Ask, BadInput, Record, Show, View, parse_cards, sentence
from khfs_ref.core.engine import one_of_each_kind
from khfs_ref.errors import printable
from khfs_verify.bots.players import last_question, showable
from khfs_verify.cli.narration import narrate
from khfs_verify.cli.notepad_report import advice_lines, notepad_lines, reason_lines, spaced
from khfs_verify.cli.terminal import print_lines, wrapped
from khfs_verify.errors import Undecided
from khfs_verify.knowledge.notepads import deduce
from khfs_verify.stopping import winding_up

_VERBS = {
    **{verb: verb for verb in ("ask", "show", "accuse", "notepad", "hint", "why", "hand", "log")},
    "guess": "accuse",
    "notes": "notepad",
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


class Person:
    """``seen`` gives this seat's record of the game so far, and whether it asks next and may accuse."""

    def __init__(self, seat: int, seen: Callable[[], tuple[Record, bool, bool]]) -> None:
        self._seat, self._seen = seat, seen

    def question(self, view: View) -> Ask | Accuse:
        while True:
            verb, cards = self._read("Your question> ", "ask")
            if verb == "ask" and self._is_whole(cards):
                return Ask(self._seat, cards)
            if verb == "accuse" and not self._seen()[2]:
                print("You may not accuse now; ask a question first.")
            elif verb == "accuse" and self._is_whole(cards):
                return Accuse(self._seat, cards)
            elif verb not in ("ask", "accuse"):
                print("It is your turn to ask. Type help to see how.")

    def answer(self, view: View) -> Show:
        cards = showable(view)
        while len(cards) > 1:
            choice = " or ".join(map(printable, cards))
            verb, chosen = self._read(f"Show which card, {choice}> ", "show")
            if verb == "show" and len(chosen) == 1 and chosen[0] in cards:
                return Show(self._seat, chosen[0])
        return Show(self._seat, cards[0])

    def accusation(self, view: View) -> Accuse | None:
        if self._seen()[1] and not (view.events and last_question(view).player == self._seat):
            return None  # the prompt for a question comes next, and takes an accusation too
        while True:
            verb, cards = self._read("Enter to go on, or accuse> ", "ask")
            if not verb:
                return None
            if verb != "accuse":
                print('It is not your turn to ask. To name the solution, start with "accuse".')
            elif self._is_whole(cards):
                return Accuse(self._seat, cards)

    def help(self) -> str:
        deck = self._seen()[0].rules.deck
        cards = tuple(kind[len(kind) * 2 // 3] for kind in deck.kinds)
        return wrapped(
            f'To ask, type the cards, as in "{spaced(cards)}" or "{sentence(cards, deck)}". '
            "You can also type: accuse CARDS, notepad, hint, why CARD, hand, log, help, quit."
        )

    def _is_whole(self, cards: tuple[str, ...]) -> bool:
        rules = self._seen()[0].rules
        if not (is_whole := one_of_each_kind(rules, cards)):
            print(printable(f"Name one card of each kind: {', '.join(rules.deck.kind_names)}."))
        return is_whole

    def _read(self, prompt: str, usual: str) -> tuple[str, tuple[str, ...]]:
        """A move, or "" for none. Requests for information are answered on the way."""
        while True:
            try:
                with winding_up():  # so that the terminal is put back as it was
                    line = input(prompt)
                verb, rest = self._split(line.strip()[:1000], usual)
                if verb == "quit":
                    raise EOFError
                if verb in ("ask", "show", "accuse", ""):
                    return verb, parse_cards(rest, self._seen()[0].rules.deck)
                self._inform(verb, rest)
            except (BadInput, Undecided, UnicodeError) as error:
                print(f"Sorry, {printable(str(error))}")

    def _split(self, line: str, usual: str) -> tuple[str, str]:
        if not line or line.casefold() in _LETTERS:
            return _LETTERS.get(line.casefold(), ""), ""
        first, *rest = line.split()[line.casefold().startswith("i ") :]
        word = first.casefold().rstrip(":.,!")
        near = get_close_matches(word, _VERBS, n=1, cutoff=0.75)
        with suppress(BadInput):  # a deck may have a card that looks like a command
            if parse_cards(line, self._seen()[0].rules.deck):
                near = []
        return (_VERBS[near[0]], " ".join(rest)) if near else (usual, line)

    def _inform(self, verb: str, rest: str) -> None:
        record = self._seen()[0]
        if verb == "help":
            print(self.help())
        elif verb == "hand":
            print(f"Your hand: {spaced(record.hands[self._seat] or ())}")
        elif verb == "log":
            print_lines(narrate(record, 0) or ["Nothing has happened yet."])
        elif verb == "notepad":
            print_lines(notepad_lines(deduce(record), record))
        elif verb == "why":
            print_lines(reason_lines(deduce(record).why(rest), record))
        elif solution := (notepad := deduce(record)).solution:
            print(f"You know enough: accuse {spaced(solution)}. To see how, type why and a card.")
        else:
            print_lines(advice_lines(notepad.advice(), record.rules.deck, 3))
