"""A set of rules at one table: what a claim is checked against."""

from khfs_ref import BadInput, Game, Record, Refused, Rules
from khfs_ref.errors import listed, quote
from khfs_ref.records.notation.writer import event_to_text
from khfs_verify.claims.encoding import World, symbolic_game
from khfs_verify.formulas.elaborate import table_of
from khfs_verify.formulas.syntax import conjunction
from khfs_verify.games.house_rules import HouseRule, read_house, rule_on_knowledge
from khfs_verify.games.names import viewer_by_number
from khfs_verify.games.position import Position
from khfs_verify.mc.system import Trace
from khfs_verify.runtime.errors import CheckFailed


class Instance:
    """The model's ``game`` under the rule book, and the ``house`` rules as one formula."""

    def __init__(self, rules: Rules, seats: int) -> None:
        self.seats = seats
        self.table = table_of(rules, seats)
        self.game = symbolic_game(rules.without_house(), seats)
        self.house_rules = house_rules = _provable_house(self.table)
        self.house = conjunction(rule.formula for rule in house_rules)
        self.named_cards = frozenset(card for rule in house_rules for card in rule.named_cards)

    def replay(self, trace: Trace, world: World | None = None) -> Position:
        """A run of the model, played on the engine: the real game, or a twin's.

        Every game that is reported goes through the engine, so a fault in the search cannot show
        up as an illegal game.
        """
        variables = (world or self.game.real).variables
        actions = (self.game.decode_action(inputs, world) for inputs in trace.steps)
        dealt = variables.decode(trace.parameters)
        try:
            return Position.start(self.table, dealt).after_all(actions)
        except Refused as refusal:
            raise CheckFailed(f"the engine refuses a game of the model: {refusal}") from None

    def record(self, trace: Trace) -> Record:
        return self.replay(trace).record()


def _provable_house(table: Record) -> tuple[HouseRule, ...]:
    if (name := rule_on_knowledge(table)) is not None:
        raise BadInput(
            f"the house rule {quote(name)} speaks of knowledge, and nothing can be proved under "
            "such a rule; check, deduce, query, replay, simulate and play take it"
        )
    return read_house(table)


def with_named_seats(tables: list[int], *rule_sets: Rules) -> list[int]:
    """Those of the tables that have all the seats which the house rules name.

    Raises :class:`BadInput` if the house rules cannot be read even at the largest.
    """
    readable = []
    for seats in tables:
        try:
            for rules in rule_sets:
                _provable_house(table_of(rules, seats))
            readable.append(seats)
        except BadInput:
            if seats == max(tables):
                raise
    return readable


def situation(game: Game) -> str:
    """How play stands, in words: who has won, or who is to act and who is out."""
    if game.phase == "over":
        winner = "nobody" if game.winner is None else viewer_by_number(game.winner)
        return f"the game is over, and {winner} has won"
    if game.to_act is None:
        turn = "no seat has the turn"
    else:
        due = "owes a card" if game.phase == "show" else "asks next"
        turn = f"{viewer_by_number(game.to_act)} {due}"
    if not game.out:
        return turn
    out = listed(map(str, game.out))
    return f"{turn}; seat {out} is out" if len(game.out) == 1 else f"{turn}; seats {out} are out"


def last_action_as_seen(game: Game, viewer: int | None) -> str:
    """What a viewer has seen of the last action and its passes, in the text notation."""
    events = game.view(viewer).events[-len(game.latest) :]
    return "; ".join(event_to_text(event, game.record_for(viewer)) for event in events)
