"""Case adaptation: the fixed cases, rewritten for a program that plays only one rule set.

In go that rule set and the program's tables, and out come cases under the same names. Each card
that a case names gets a counterpart in the new deck, which lies in the same place. Questions that
lapse are inserted wherever the new turn order needs them. A case is dropped if an option changes
the rule that it is for, or if its last action or its refusal cannot be kept.

An adapted case stores no replies: the reference engine gives them. So a poor adaptation can make a
case weaker, but cannot make a correct program fail.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from random import Random
from typing import NamedTuple

from khfs_ref import Action, Ask, Game, Rules, Show, deal
from khfs_verify.conformance.cases import Case, fixed_cases, simplest_first
from khfs_verify.conformance.generation.illegal_deals import defects_for, with_defect
from khfs_verify.conformance.generation.random_games import with_piles_shuffled
from khfs_verify.conformance.protocol.capabilities import Capabilities
from khfs_verify.conformance.scripts import (
    LEFT_OVER,
    Look,
    Script,
    ScriptBuilder,
    dealt_with,
    renumbered,
    rule_broken,
    seat_of,
    wrong_guess,
)
from khfs_verify.games.generate import question


class OptionEffect(NamedTuple):
    """The rules that name a value of an option, first the one that defines it.

    ``lifts`` are those of them that the value puts out of force.
    """

    rules: tuple[str, ...]
    lifts: tuple[str, ...] = ()


# A test holds this table to the words of the rule book.
OPTION_EFFECTS: dict[tuple[str, object], OptionEffect] = {
    ("leftovers", "none"): OptionEffect(("DEAL-3",)),
    ("leftovers", "dealt"): OptionEffect(("DEAL-4", "DEAL-3"), lifts=("DEAL-3",)),
    ("leftovers", "face_up"): OptionEffect(("DEAL-7",)),
    ("leftovers", "face_down"): OptionEffect(("DEAL-8",)),
    ("turns", "free"): OptionEffect(
        ("TURN-4", "TURN-2", "TURN-3", "ACCUSE-8"), lifts=("TURN-2", "TURN-3")
    ),
    ("turns", "after_shower"): OptionEffect(("TURN-5",)),
    ("out_players_ask", True): OptionEffect(("TURN-1",)),
    ("accusers", "asker"): OptionEffect(("ACCUSE-5",)),
    ("accusers", "turn"): OptionEffect(("ACCUSE-8", "ACCUSE-2", "ACCUSE-5"), lifts=("ACCUSE-2",)),
    ("wrong_guess", "announced"): OptionEffect(("VIEW-4",)),
    ("last_player", "wins"): OptionEffect(("END-2",)),
    ("answers", "all"): OptionEffect(("ANSWER-5",)),
    ("answers", "chosen"): OptionEffect(("ASK-4", "ANSWER-6", "ANSWER-1"), lifts=("ANSWER-1",)),
    ("shown_to", "everyone"): OptionEffect(("VIEW-8", "VIEW-3")),
    ("out_hand", "revealed"): OptionEffect(("VIEW-9",)),
}
# A case for one of these is about its exact deal, so new deals are made in its place.
_DEAL_RULES = ("OPTION-1", "DECK-2", "TABLE-1", "DEAL-1", "DEAL-2", "DEAL-3", "DEAL-4", "DEAL-7")
_WELL_FORMEDNESS_RULES = ("ASK-1", "ASK-4", "ACCUSE-1")
LEGAL_DEALS = ("table-1.seats", "deal-2.any-order")


def cases_for(capabilities: Capabilities) -> Sequence[Case]:
    """The fixed cases: as they are for a program that takes options, and otherwise adapted.

    Those with cards face down or a hand size are only for a program whose ``hello`` names that.
    """
    rules = capabilities.rules
    cases = _adapted_cases(rules, tuple(capabilities.tables(rules))) if rules else fixed_cases()
    return [case for case in cases if capabilities.has_heard_of(case.script)]


def usual_tables(tables: Sequence[int]) -> list[int]:
    """The two tables that are nearest to the four and five seats of the fixed cases."""
    return sorted(sorted(tables, key=lambda players: abs(players - 4.5))[:2])


def defining_rule(option: str, value: object) -> str:
    """The rule that says what a value of an option means, or else the rule about all options."""
    if option == "deck":
        return "DECK-2"
    if option == "hand_size":
        return "DEAL-9"
    rules = _effect(option, value).rules
    return rules[0] if rules else "OPTION-1"


def _effect(option: str, value: object) -> OptionEffect:
    """The effect of a value. A deck has none, nor has an unknown value, which may be any JSON."""
    is_named = isinstance(value, str | bool) and (option, value) in OPTION_EFFECTS
    return OPTION_EFFECTS[option, value] if is_named else OptionEffect(())


@lru_cache(maxsize=4)
def _adapted_cases(rules: Rules, tables: tuple[int, ...]) -> Sequence[Case]:
    cases = {case.id: case for case in _deal_cases(rules, tables)}
    options = rules.to_json()
    sources: dict[str, list[Case]] = {}
    for case in fixed_cases():
        has_table = len(case.script.hands) in tables or not case.replies[0]["ok"]
        if has_table and case.script.rules == options:
            cases[case.id] = case
        if _carries_over(case, rules):
            sources.setdefault(case.name, []).append(case)
    for name, variants in sources.items():
        for players in usual_tables(tables):
            if f"{name}.{players}" not in cases:
                nearest = min(variants, key=lambda case: abs(len(case.script.hands) - players))
                if adapted := _adapted(nearest, rules, players):
                    cases[adapted.id] = adapted
    return simplest_first(cases.values())


def _carries_over(case: Case, rules: Rules) -> bool:
    """Whether the options that the case sets are in force, and no other one changes its point."""
    rule = case.covers[0]
    options = rules.to_json()
    if rule in _DEAL_RULES or not case.replies[0]["ok"]:
        return False
    if rule == "DECK-1" and "deck" in options:
        return False
    if case.script.rules:
        return all(options.get(option) == value for option, value in case.script.rules.items())
    effects = [_effect(option, value) for option, value in options.items()]
    if not any(rule in effect.rules for effect in effects):
        return True
    # An option changes the rule. Only a case of something that it allows may still apply.
    is_refused = any(reply.get("rule") == rule for reply in case.replies)
    is_lifted = any(rule in effect.lifts for effect in effects)
    return not (is_refused or is_lifted or rule.startswith("VIEW-"))


def _deal_cases(rules: Rules, tables: Sequence[int]) -> Iterator[Case]:
    seats, any_order = LEGAL_DEALS
    for players in tables:
        game = deal(players, rules, seed=players)
        script = ScriptBuilder(game).script(then_look=True)
        yield Case(f"{seats}.{players}", "This table has a deal.", ("TABLE-1",), script)
        if players not in usual_tables(tables):
            continue
        script = with_piles_shuffled(replace(script, hands=script.hands[::-1]), Random(players))
        about = "Cards come in any order, and any seats may have the larger hands."
        yield Case(f"{any_order}.{players}", about, ("DEAL-2",), script)
        for defect in defects_for(rules):
            script = with_defect(game, defect, Random(defect.id))
            if script.rule_broken_by_deal == defect.rule:
                about = f"A deal is refused: {defect.name.replace('-', ' ')}."
                yield Case(f"{defect.id}.{len(script.hands)}", about, (defect.rule,), script)


class _Translation(NamedTuple):
    """A new deal, with the counterpart in it of each seat, and of each card that matters."""

    start: Game
    seats: dict[int, int]
    cards: dict[str, str]


def _adapted(case: Case, rules: Rules, players: int) -> Case | None:
    """The case under these rules, or None if its point is lost."""
    case_id = f"{case.name}.{players}"
    source = case.script
    translation = _translation(source, rules, players, Random(case_id))
    if translation is None:
        return None
    start, seats, _ = translation
    builder = ScriptBuilder(start)
    kept_rules = {case.covers[0]}
    games = source.games()
    for step, before, after in zip(source.steps, games, games[1:], strict=False):
        has_seat = seat_of(step) in seats or seat_of(step) not in range(before.players)
        if not isinstance(step, Action):
            builder.add(renumbered(step, seats) if has_seat else Look(None))
            continue
        if len(after.out) > len(before.out) >= before.players - 2:
            # The case is about the last seats left, so any that the new table adds must go out.
            for extra in set(range(players)) - set(seats.values()):
                builder.add_when_legal(wrong_guess(start, extra))
        rule = rule_broken(before, step)
        action = _translated(step, translation, before, after)
        if has_seat and _add_with_verdict(builder, action, rule):
            if rule:
                kept_rules.add(rule)
        elif rule == case.covers[0] or step is source.actions[-1]:
            return None
        if after.phase != "show":
            builder.show_owed_cards()
    if builder.game.phase != games[-1].phase:
        return None
    lost_rules = {reply.get("rule") for reply in case.replies} - kept_rules
    covers = tuple(rule for rule in case.covers if rule not in lost_rules)
    return Case(case_id, f"Re-cast from {case.id}: {case.about}", covers, builder.script())


def _add_with_verdict(builder: ScriptBuilder, action: Action, rule: str | None) -> bool:
    """Add the action if it can be refused by this rule or, with no rule, can be legal."""
    game = builder.game
    if rule is None:
        builder.lapse_until_legal(action)
    elif rule in _WELL_FORMEDNESS_RULES:  # wait for its turn, so that nothing else is wrong with it
        if isinstance(action, Ask):
            builder.lapse_until_legal(question(game, action.player, game.solution))
        else:
            builder.lapse_until_legal(wrong_guess(game, action.player))
    if rule_broken(builder.game, action) != rule:
        return False
    builder.add(action)
    return True


def _translation(source: Script, rules: Rules, players: int, random: Random) -> _Translation | None:
    """None if the new deck has too few cards, or a hand has no room for them."""
    seats = _seat_numbers(source, players)
    old = source.start()
    deck = rules.deck
    is_same_deck = old.rules.deck == deck
    shift = 0 if is_same_deck else random.randrange(len(deck.kinds))
    unused = [random.sample(kind, len(kind)) for kind in deck.kinds]
    wanted = set(old.solution)
    for action in source.actions:
        wanted.update([action.card or ""] if isinstance(action, Show) else action.cards)
    holders = {card: seat for seat, hand in enumerate(old.hands) for card in hand}
    cards: dict[str, str] = {}
    places: dict[str, int] = {}
    for index, kind in enumerate(old.rules.deck.kinds):
        pool = unused[(index + shift) % len(unused)]
        for card in filter(wanted.__contains__, kind):
            if not pool:
                return None
            cards[card] = pool.pop(pool.index(card) if is_same_deck else 0)
            if card in holders:
                places[cards[card]] = seats.get(holders[card], players - 1)
            elif card in source.leftovers:
                places[cards[card]] = LEFT_OVER
    hidden = {cards[card] for card in old.solution}
    kinds = zip(deck.kinds, unused, strict=True)
    solution = [next((c for c in kind if c in hidden), None) or pool[0] for kind, pool in kinds]
    start = dealt_with(rules, players, solution, places, random)
    return _Translation(start, seats, cards) if start else None


def _seat_numbers(source: Script, players: int) -> dict[int, int]:
    """The new number of each seat that is kept. Those that act least are dropped first.

    The last seat stays the last, and the number after it stays one that is no seat's.
    """
    old_players = len(source.hands)
    actors = [action.player for action in source.actions]
    kept = sorted(sorted(range(old_players), key=lambda seat: -actors.count(seat))[:players])
    numbers = {seat: number for number, seat in enumerate(kept)}
    return numbers | {kept[-1]: players - 1, old_players: players}


def _translated(action: Action, translation: _Translation, before: Game, after: Game) -> Action:
    """The counterpart of an action that led from ``before`` to ``after``."""
    start, seats, cards = translation
    moved = renumbered(action, seats)
    assert isinstance(moved, Action)
    if isinstance(moved, Show):
        return replace(moved, card=cards.get(moved.card or "", moved.card))
    named = [cards.get(card, card) for card in moved.cards]
    # Of each kind that the old deck does not have, the hidden card is named.
    hidden = {cards[card] for card in before.solution}
    named += [card for card in start.solution if card not in hidden]
    in_order = start.rules.deck.sorted(named)
    if len(in_order) == len(named):
        was_in_order = moved.cards == before.rules.deck.sorted(moved.cards)
        named = list(in_order if was_in_order else in_order[::-1])
    if isinstance(moved, Ask) and moved.to is None and rule_broken(before, action) != "ASK-4":
        owing = seats.get(after.to_act or 0) if after.phase == "show" else None
        return question(start, moved.player, named, owing)
    return replace(moved, cards=tuple(named))
