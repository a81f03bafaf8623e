"""Finding what a failure depends on, by playing its game with one thing changed."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product

from khfs_ref import Action, Ask, Game, Show, deal
from khfs_ref.core.deck import KHFS
from khfs_ref.core.moves import addressees
from khfs_verify.conformance.generation.script_builder import question
from khfs_verify.conformance.protocol.program import Difference, Program
from khfs_verify.conformance.scripts import Look, Script, ScriptStep


def contrasted(found: Difference, program: Program) -> Difference:
    script, offer = found.script, program.offer
    if script.rule_broken_by_deal:
        return found
    rules, players = script.start().rules, len(script.hands)

    def ending(actions: Iterable[Action]) -> Iterator[Script]:
        return (script.with_steps([*script.steps[:-1], action]) for action in actions)

    def goes_right(scripts: Iterable[Script]) -> bool:
        return any(program.play(other) is None for other in filter(offer.admits, scripts))

    matters = {"names": rules.deck.name == "custom" and goes_right([_plainly_named(script)])}
    if not script.steps:
        deals = (Script.of(deal(seats, rules, seed=0)) for seats in offer.tables(rules))
        matters["deck"] = rules.deck != KHFS and not goes_right(deals)
    elif found.expected.get("ok"):
        last = script.steps[-1]
        matters["cards"] = goes_right(ending(plainer(script.games()[-2], last)))
        if isinstance(last, Ask):
            others = (replace(last, to=to) for to in addressees(rules, players, last.player))
            matters["to"] = goes_right(ending(other for other in others if other != last))
        if isinstance(last, Ask) and len(script.steps) == 1 and not any(matters.values()):
            firsts = ending(question(script.start(), seat, last.cards) for seat in range(players))
            verdicts = (program.listen(first).replies[1:] for first in firsts)
            can_begin = any(reply and reply.get("ok") for each in verdicts for reply in each)
            matters["deck"] = rules.deck != KHFS and not can_begin
    return replace(found, matters=frozenset(filter(matters.__getitem__, matters)))


def plainer(game: Game, step: ScriptStep) -> Iterator[Action]:
    """The same kind of action with its cards in order, or about other cards."""
    if isinstance(step, Look | Show) or not 0 <= step.player < game.players:
        return
    deck = game.rules.deck
    if len(deck.sorted(step.cards)) == len(step.cards):
        yield replace(step, cards=deck.sorted(step.cards))
    yield replace(step, cards=game.solution)  # as a question it lapses, which saves the show
    asked = {card for event in game.events if isinstance(event, Ask) for card in event.cards}
    taken = {*game.hands[step.player], *game.face_up, *asked}
    fresh = [[card for card in kind if card not in taken] for kind in deck.kinds]
    width = 4 if len(fresh) == 2 else 3
    for cards in product(*(cards[:width] for cards in fresh[:3]), *(c[:1] for c in fresh[3:])):
        yield replace(step, cards=cards)


def _plainly_named(script: Script) -> Script:
    deck = script.start().rules.deck
    names = {card: f"card{number:02}" for number, card in enumerate(deck.cards)}

    def named(cards: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(names.get(card, card) for card in cards)

    def renamed(step: ScriptStep) -> ScriptStep:
        if isinstance(step, Show):
            return replace(step, card=names.get(step.card or "", step.card))
        return step if isinstance(step, Look) else replace(step, cards=named(step.cards))

    kinds = {f"kind{number}": list(named(kind)) for number, kind in enumerate(deck.kinds)}
    hands, steps = tuple(map(named, script.hands)), tuple(map(renamed, script.steps))
    rules = script.rules | {"deck": kinds}
    return Script(rules, named(script.solution), hands, steps, named(script.face_up))
