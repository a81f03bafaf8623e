"""The fixed cases, carried over to the one rule set that a program plays.

Each card that a case names gets a counterpart that lies in the same place, and questions are let
lapse wherever the new rules need that to give a seat its turn. The replies are the reference's.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from random import Random

from khfs_ref import Action, Ask, Game, Rules, Show, deal
from khfs_verify.conformance.cases import Case, fixed_cases, plainest_first
from khfs_verify.conformance.generation.illegal_deals import SPOILERS, spoilt_deal
from khfs_verify.conformance.generation.random_games import scrambled
from khfs_verify.conformance.generation.script_builder import (
    FACE_UP,
    Draft,
    dealt_with,
    question,
    wrong_guess,
)
from khfs_verify.conformance.option_rules import is_lifted, rules_changed_by
from khfs_verify.conformance.protocol.capabilities import Offer
from khfs_verify.conformance.scripts import Look, Script, renumbered, rule_broken, seat_of

# A case of these rules is about its very deal, which does not carry over.
_OF_THE_DEAL = ("OPTION-1", "DECK-2", "TABLE-1", "DEAL-1", "DEAL-2", "DEAL-3", "DEAL-4", "DEAL-7")
_OF_CARDS_NAMED = ("ASK-1", "ASK-4", "ACCUSE-1")
LEGAL_DEALS = ("table-1.seats", "deal-2.any-order")


def cases_for(offer: Offer) -> Sequence[Case]:
    if offer.rules is None:
        return fixed_cases()
    return _recast_cases(offer.rules, tuple(offer.tables(offer.rules)))


def usual_tables(tables: Sequence[int]) -> list[int]:
    """The two that are nearest to the four and five seats of the fixed cases."""
    return sorted(sorted(tables, key=lambda players: abs(players - 4.5))[:2])


@lru_cache(maxsize=4)
def _recast_cases(rules: Rules, tables: tuple[int, ...]) -> Sequence[Case]:
    options, by_name = rules.to_json(), dict[str, list[Case]]()
    cases = {case.id: case for case in _deals(rules, tables)}
    for case in fixed_cases():
        has_table = len(case.script.hands) in tables or not case.replies[0]["ok"]
        if has_table and case.script.rules == options:
            cases[case.id] = case
        if _carries_over(case, rules):
            by_name.setdefault(case.name, []).append(case)
    for name, sources in by_name.items():
        for players in usual_tables(tables):
            nearest = min(sources, key=lambda case: abs(len(case.script.hands) - players))
            if f"{name}.{players}" not in cases and (new := _recast(nearest, rules, players)):
                cases[new.id] = new
    return plainest_first(cases.values())


def _carries_over(case: Case, rules: Rules) -> bool:
    """Whether the options that it sets are in force, and no other one changes what it shows."""
    main, needed, options = case.covers[0], case.script.rules, rules.to_json()
    if main in _OF_THE_DEAL or not case.replies[0]["ok"]:
        return False
    if main == "DECK-1" and "deck" in options:
        return False
    if needed:
        return all(options.get(option) == value for option, value in needed.items())
    if main in rules_changed_by(options):  # what was allowed may be so still
        is_refused = any(reply.get("rule") == main for reply in case.replies)
        return not (is_refused or is_lifted(main, options) or main.startswith("VIEW-"))
    return True


def _deals(rules: Rules, tables: Sequence[int]) -> Iterator[Case]:
    seats, any_order = LEGAL_DEALS
    for players in tables:
        game = deal(players, rules, seed=players)
        script = Script.of(game, Script.of(game).all_looks)
        yield Case(f"{seats}.{players}", "This table has a deal.", ("TABLE-1",), script)
        if players not in usual_tables(tables):
            continue
        script = scrambled(replace(script, hands=script.hands[::-1]), Random(players))
        about = "Cards come in any order, and any seats may have the larger hands."
        yield Case(f"{any_order}.{players}", about, ("DEAL-2",), script)
        for name in SPOILERS:
            script, (rule, how) = spoilt_deal(game, name, Random(name)), name.split(".")
            if script.rule_broken_by_deal == rule.upper():
                about = f"A deal is refused: {how.replace('-', ' ')}."
                yield Case(f"{name}.{len(script.hands)}", about, (rule.upper(),), script)


def _recast(case: Case, rules: Rules, players: int) -> Case | None:
    """None if the point of the case is lost: its last action, or a refusal by its rule."""
    name, source = f"{case.name}.{players}", case.script
    games, seats = source.games(), _seats(source, players)
    if not (dealt := _deal_like(games[0], source.actions, seats, rules, Random(name))):
        return None
    start, cards = dealt
    draft, kept, last = Draft(start), list[str](), source.actions[-1:]
    for step, before, after in zip(source.steps, games, games[1:], strict=False):
        is_seated = seat_of(step) in seats or seat_of(step) not in range(before.players)
        moved = renumbered(step, seats)
        if isinstance(moved, Look) or isinstance(step, Look):
            draft.add(moved if is_seated else Look(None))
            continue
        rule = rule_broken(before, step)
        action = _with_cards(moved, cards, before, start)
        if isinstance(action, Ask) and action.to is None and rule != "ASK-4":
            owing = seats.get(after.to_act or 0) if after.phase == "show" else None
            action = question(start, action.player, action.cards, owing)
        if len(after.out) > len(before.out) >= before.players - 2:  # the end is near
            for extra in set(range(players)) - set(seats.values()):
                draft.bring_about(wrong_guess(start, extra))
        if is_seated and _is_added(draft, action, rule):
            kept += [rule] if rule else []
        elif rule == case.covers[0] or step is last[0]:
            return None
        if after.phase != "show":
            draft.settle()
    if draft.game.phase != games[-1].phase:
        return None
    lost = {reply.get("rule") for reply in case.replies} - {*kept, case.covers[0]}
    covers = tuple(rule for rule in case.covers if rule not in lost)
    return Case(name, f"Re-cast from {case.id}: {case.about}", covers, draft.script())


def _is_added(draft: Draft, action: Action, rule: str | None) -> bool:
    """Add the action if it can be legal, or can be refused by this rule, as it was before."""
    if rule is None:
        draft.make_way_for(action)
    elif rule in _OF_CARDS_NAMED:  # so that nothing else is wrong with it
        game, seat = draft.game, action.player
        is_question = isinstance(action, Ask)
        draft.make_way_for(
            question(game, seat, game.solution) if is_question else wrong_guess(game, seat)
        )
    if is_alike := rule_broken(draft.game, action) == rule:
        draft.add(action)
    return is_alike


def _seats(source: Script, players: int) -> dict[int, int]:
    """The new number of each seat. The last stays the last, and the idlest go first."""
    old, busy = len(source.hands), [action.player for action in source.actions]
    kept = sorted(sorted(range(old), key=lambda seat: -busy.count(seat))[:players])
    numbers = {seat: number for number, seat in enumerate(kept)}
    return numbers | {kept[-1]: players - 1, old: players}


def _deal_like(
    source: Game, actions: list[Action], seats: dict[int, int], rules: Rules, random: Random
) -> tuple[Game, dict[str, str]] | None:
    """A deal, and the counterpart in it of each card that matters."""
    old, deck, players = source.rules.deck, rules.deck, seats[source.players]
    shift = random.randrange(len(deck.kinds)) if old != deck else 0
    spare = [random.sample(kind, len(kind)) for kind in deck.kinds]
    named = {c for a in actions for c in ((a.card,) if isinstance(a, Show) else a.cards)}
    holders = {card: seat for seat, hand in enumerate(source.hands) for card in hand}
    cards, places = dict[str, str](), dict[str, int]()
    for index, kind in enumerate(old.kinds):
        pool = spare[(index + shift) % len(spare)]
        for card in kind:
            if card in named or card in source.solution:
                if not pool:
                    return None
                cards[card] = pool.pop(pool.index(card) if old == deck else 0)
                if card in holders:
                    places[cards[card]] = seats.get(holders[card], players - 1)
                elif card in source.face_up:
                    places[cards[card]] = FACE_UP
    hidden = {cards[card] for card in source.solution}
    kinds = zip(deck.kinds, spare, strict=True)
    solution = [next((c for c in kind if c in hidden), None) or pool[0] for kind, pool in kinds]
    game = dealt_with(rules, players, solution, places, random)
    return (game, cards) if game else None


def _with_cards(action: Action, cards: dict[str, str], source: Game, game: Game) -> Action:
    """Of a kind that the case's own deck does not have, the hidden card is named."""
    if isinstance(action, Show):
        return replace(action, card=cards.get(action.card or "", action.card))
    hidden = {cards[card] for card in source.solution}
    named = [cards.get(card, card) for card in action.cards]
    named += [card for card in game.solution if card not in hidden]
    in_order, sorted_now = source.rules.deck.sorted(action.cards), game.rules.deck.sorted(named)
    if len(sorted_now) == len(named):
        named = list(sorted_now if action.cards == in_order else sorted_now[::-1])
    return replace(action, cards=tuple(named))
