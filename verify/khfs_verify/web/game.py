"""A person's seat in a game against bots.

The game is played on one thread, as in a terminal, with :meth:`BotGame.decide` as the person's bot.
That waits for the page's move. All that the page is sent is made from the seat's own record, so two
deals that look alike from that seat give the same replies.
"""

import time
from collections.abc import Callable
from pathlib import Path

from khfs_ref import Accuse, Action, BadInput, Show, sentence
from khfs_ref.errors import printable
from khfs_ref.records.referee import transcribe
from khfs_verify.bots.guest import Guest, house_rule, outcome
from khfs_verify.bots.table import play_out
from khfs_verify.bots.turn import Bot, Turn
from khfs_verify.games.position import HouseRuleBroken, Position
from khfs_verify.runtime.solver_thread import POLL_SECONDS
from khfs_verify.web.analysis import Analysis
from khfs_verify.web.commands import (
    Command,
    FormName,
    Json,
    StopForGuess,
    Tap,
    Wait,
    button,
    in_one_line,
)
from khfs_verify.web.desk import Desk
from khfs_verify.web.forms import Form, Option, by_kind, plain_step

_FORMS: tuple[FormName, ...] = ("show", "question", "guess")
_SECONDS_FOR_THE_BOTS = 2  # that a reply waits; after that, the page sees their moves as they come
_SECONDS_BETWEEN_SAVES = 1  # after one has failed


class BotGame(Desk):
    """``save`` raises :class:`BadInput` if it fails. ``file`` is the name that it saves under."""

    def __init__(
        self, start: Position, seat: int, save: Callable[[Position], None], file: str
    ) -> None:
        super().__init__()
        self._start = start
        self._seat = seat
        self._save = save
        self._title = printable(Path(file).name)
        self._record = start.record_for(seat)
        self._now: Analysis | None = None
        self._at_last_move: Analysis | None = None
        self._turn: Turn | None = None  # while play waits for the person
        self._action: Action | None = None
        self._moves = 0  # of the person
        self._guest = Guest(start)
        self._trouble = ""
        self.outcome = ""

    def play(self, bots: list[Bot], seed: object) -> Position:
        """Play to the end. The page is shown a move only once it has been saved."""
        position = self._start
        for position in play_out(self._start, bots, seed):
            self._keep(position)
            with self.lock:
                if self._now:
                    self._now.rivals.abandon()
                self._record, self._now, self._trouble = position.record_for(self._seat), None, ""
        with self.lock:
            self.outcome = outcome(position, self._seat)
            self.lock.notify_all()
        return position

    def _keep(self, position: Position) -> None:
        while True:
            try:
                return self._save(position)
            except BadInput as error:
                with self.lock:
                    self._trouble = f"{in_one_line(error)}. The game goes on once it is saved."
                    self.lock.notify_all()
            time.sleep(_SECONDS_BETWEEN_SAVES)

    def decide(self, turn: Turn) -> Action | None:
        with self.lock:
            if not self._guest.has_a_say(turn):
                return next(iter(turn.shows), None)
            self._turn = turn
            self.lock.notify_all()
            while self._turn:  # in short waits, as a signal may wake another thread and not this
                self.lock.wait(POLL_SECONDS)
            return self._action

    def _version(self) -> str:
        flags = self._turn, self._guest.wants_to_guess, self._trouble, self.outcome
        bits = "".join(str(int(bool(flag))) for flag in flags)
        return f"{len(self._record.events)}-{self._moves}-{bits}"

    def _analysis(self) -> Analysis:
        self._now = self._now or Analysis(transcribe(self._record, hints=False))
        return self._now

    def _state(self) -> Json:
        analysis = self._analysis()
        state = analysis.to_json(self._at_last_move)
        before = self._at_last_move
        if before is None:  # a resumed game is told from its last round on
            first_new = max(0, len(analysis.entries) - analysis.record.players)
        else:
            first_new = len(before.entries) if before.open_entry is None else before.open_entry
        said = [entry["text"] for entry in state["entries"][first_new:]]
        if len(said) > analysis.record.players + 2:  # as when the person is out
            said[1:-2] = [f"({len(said) - 3} more are listed below.)"]
        return state | {
            "title": self._title,
            "said": said or [f"You are {analysis.names.seat(self._seat)}. The cards are dealt."],
            "trouble": self._trouble,
            "isOver": bool(self.outcome),
            "areBotsPlaying": not (self._turn or self.outcome),
            "isOwnTurn": self._is_asked_for("question"),
            "step": self._first_step(),
        }

    def _is_asked_for(self, form: str) -> bool:
        turn = self._turn
        if turn is None:
            return False
        actions = {"question": turn.questions, "show": turn.shows, "guess": turn.accusations}
        return bool(actions.get(form))

    def _first_step(self) -> Json:
        if self.outcome:
            return plain_step(self.outcome, [])
        if self._turn is None:
            return plain_step("The others are playing…", [])
        notepad = self._analysis().notepad
        if self._is_asked_for("guess") and notepad and notepad.solution:
            tap = Tap("guess", by_kind("card", notepad.solution, self._record.rules.deck))
        else:
            tap = next(Tap(form) for form in _FORMS if self._is_asked_for(form))
        return self._do(tap) or {}

    def _do(self, command: Command) -> Json | None:
        turn = self._turn
        match command:
            case StopForGuess(is_wanted):
                self._guest.wants_to_guess = is_wanted
            case Wait() if turn and turn.may_wait:
                self._move(None)
            case Tap(form=name) if turn and self._is_asked_for(name):
                form = Form(command, self._analysis().names)
                action = form.run(self._fill)
                if action is None or command.asking is not None:
                    return form.step(self._links(command, turn))
                self._move(_accepted(action, turn))
            case _:
                raise BadInput("it is not your turn for that")
        return None

    def _fill(self, form: Form) -> Action:
        """The options come from the seat's record. The legal actions might tell of other hands."""
        analysis = self._analysis()
        deck = analysis.names.deck
        if form.tap.form == "show":
            state = analysis.transcript.state
            hand = self._record.hands[self._seat] or ()
            held = [card for card in state.question if card in hand]
            prompt = f"Which card do you show to {analysis.names.seat(state.asker)}?"
            return Show(self._seat, form.pick("card", prompt, form.cards(held)))
        if form.tap.form == "question":
            ask = form.question(self._seat, self._may_ask, analysis.holders)
            return form.pick("sure", f"“{sentence(ask.cards, deck)}.”", {"yes": Option(ask, "Ask")})

        def may_be_right(first: tuple[str, ...]) -> bool:
            solutions = analysis.notepad.solutions if analysis.notepad else [first]
            return any(solution[: len(first)] == first for solution in solutions)

        cards = form.one_of_each_kind("card", "Your guess names", may_be_right, analysis.holders)
        accuse = Option(Accuse(self._seat, cards), "Accuse")
        return form.pick("sure", f"“{sentence(cards, deck)}!”", {"yes": accuse})

    def _may_ask(self, first: tuple[str, ...], to: int | None) -> bool:
        allowed = self._analysis().allowed_questions
        return allowed is None or any(
            ask.cards[: len(first)] == first and to in (None, ask.to) for ask in allowed
        )

    def _links(self, tap: Tap, turn: Turn) -> list[Json]:
        others = {"Question": Tap("question"), "Guess": Tap("guess")}
        links = [
            button(label, other)
            for label, other in others.items()
            if other.form != tap.form and self._is_asked_for(other.form)
        ]
        if turn.may_wait:
            links.append(button("Play on", Wait()))
        elif self._seat not in turn.view.out:
            stop = StopForGuess(not self._guest.wants_to_guess)
            links.append(
                button("Let me guess after this", stop, pressed=self._guest.wants_to_guess)
            )
        return links

    def _move(self, action: Action | None) -> None:
        self._at_last_move = self._analysis()
        self._action, self._turn = action, None
        self._moves += 1
        self.lock.notify_all()
        self.lock.wait_for(
            lambda: self._turn or self.outcome or self._trouble, _SECONDS_FOR_THE_BOTS
        )


def _accepted(action: Action, turn: Turn) -> Action:
    refusal = turn._position.refusal(action)
    if isinstance(refusal, HouseRuleBroken):
        raise BadInput(f"that is not allowed. {house_rule(refusal.name, turn.rules)}")
    if refusal:
        raise refusal
    return action
