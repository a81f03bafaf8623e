"""Writing a game step by step under any rules, by asking the engine what may happen next."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import Random

from khfs_ref import Accuse, Action, Ask, Game, Rules, Show, new_game
from khfs_ref.core.dealing import face_up_count, usual_hand_sizes
from khfs_ref.core.moves import addressees
from khfs_verify.conformance.scripts import Script, ScriptStep, attempt

FACE_UP = -1  # as a card's place, beside the seats


class Draft:
    def __init__(self, start: Game) -> None:
        self.game = self._start = start
        self.steps: list[ScriptStep] = []

    def script(self, *, then_look: bool = False) -> Script:
        script = Script.of(self._start, self.steps)
        return script.with_steps([*self.steps, *script.all_looks]) if then_look else script

    def add(self, *steps: ScriptStep) -> None:
        for step in steps:
            self.steps.append(step)
            self.game = attempt(self.game, step)

    def settle(self, random: Random | None = None) -> None:
        """Show the cards that are owed."""
        while self.game.phase == "show":
            shows = self.game.legal_actions()
            self.add(random.choice(shows) if random else shows[0])

    def lapse(self, rather_by: int | None = None) -> None:
        askers = self.game.askers
        asker = next((seat for seat in askers if seat == rather_by), askers[0])
        self.add(question(self.game, asker, self.game.solution))

    def make_way_for(self, action: Action) -> bool:
        """Let questions lapse until the action is legal. If it never is, change nothing."""
        game, count = self.game, len(self.steps)
        for _ in range(game.players + 2):
            if attempt(self.game, action) is not self.game:
                return True
            if self.game.phase != "ask":
                break
            self.lapse(rather_by=action.player)
        self.game, self.steps[count:] = game, []
        return False

    def bring_about(self, action: Action) -> None:
        if self.make_way_for(action):
            self.add(action)


def question(game: Game, asker: int, cards: Iterable[str], rather_to: int | None = None) -> Ask:
    """A question that is put to a seat, if the rules have it so."""
    seats = addressees(game.rules, game.players, asker)
    return Ask(asker, tuple(cards), rather_to if rather_to in seats else seats[0])


def with_card(game: Game, card: str) -> tuple[str, ...]:
    """The solution, with this card in place of the one of its kind."""
    kinds = zip(game.rules.deck.kind_sets, game.solution, strict=True)
    return tuple(card if card in kind else hidden for kind, hidden in kinds)


def wrong_guess(game: Game, seat: int) -> Accuse:
    spare = next(card for card in game.rules.deck.cards if card not in game.solution)
    return Accuse(seat, with_card(game, spare))


def last_question(game: Game) -> tuple[str, ...]:
    return next((event.cards for event in reversed(game.events) if isinstance(event, Ask)), ())


def refused_moves(game: Game) -> Iterator[Action]:
    """Each well-formed move that some seat might try now, but may not."""
    named, wrong = last_question(game), wrong_guess(game, 0).cards
    for seat, hand in enumerate(game.hands):
        if seat not in game.askers:
            yield question(game, seat, game.solution)
        if seat not in game.accusers:
            yield Accuse(seat, game.solution if (seat + len(game.out)) % 2 else wrong)
        held = [card for card in named if card in hand]
        if held and (game.phase, game.to_act) != ("show", seat):
            yield Show(seat, held[0])


def dealt_with(
    rules: Rules, players: int, solution: Sequence[str], places: Mapping[str, int], random: Random
) -> Game | None:
    """A deal with these cards in these places, if they have room for them."""
    pack = [card for card in rules.deck.cards if card not in solution and card not in places]
    random.shuffle(pack)
    sizes = *usual_hand_sizes(rules, players), face_up_count(rules, players)
    piles: list[list[str]] = [[] for _ in sizes]
    for card, place in places.items():
        piles[place].append(card)
    if any(len(pile) > size for pile, size in zip(piles, sizes, strict=True)):
        return None
    for pile, size in zip(piles, sizes, strict=True):
        pile += [pack.pop() for _ in range(size - len(pile))]
    return new_game(solution, piles[:FACE_UP], rules, piles[FACE_UP])
