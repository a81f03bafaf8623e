"""Fault localisation: which rules a counterexample points at, the likeliest first.

In goes a shrunk counterexample. Whatever is still unusual in it is probably needed to show the
fault, so a decision table maps its wrong reply and those details to rules. Where the script alone
does not say enough, experiments change one factor at a time and see whether the failure goes away.

The ranking is a heuristic, and never decides whether a program passes. ``docs/kill-matrix.md``
measures how often its first rule is the right one.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from khfs_ref import Accusation, Accuse, Action, Ask, Game, Pass, Show, deal
from khfs_ref.core.deck import KHFS
from khfs_ref.core.moves import addressees
from khfs_ref.core.rules import changed
from khfs_verify.conformance.generation.case_adaptation import defining_rule
from khfs_verify.conformance.protocol.oracle import Mismatch
from khfs_verify.conformance.protocol.program import Counterexample, Factor, Program
from khfs_verify.conformance.protocol.turns import with_explicit_turns
from khfs_verify.conformance.scripts import (
    EndTurn,
    JsonObject,
    Look,
    OutOfTurn,
    Script,
    ScriptStep,
    last_question,
)
from khfs_verify.games.generate import question

_LONG_GAME = 100  # events; a refusal that needs so many points at a limit on questions
_WRONG_GUESS_RULES: dict[str | int, str] = {
    "cards": "VIEW-4",
    "solution": "VIEW-5",
    "hand": "VIEW-9",
}


def suspect_rules(found: Counterexample) -> tuple[str, ...]:
    """The IDs of the rules that the program may have got wrong."""
    script = found.script
    of_deck = _if(found.depends_on & {"names", "deck"}, "DECK-2")
    if not script.steps:
        refusal = found.expected_refusal
        return tuple(dict.fromkeys(of_deck + ([refusal] if refusal else _deal_refused(script))))
    *earlier, _ = zip(script.steps, script.legal_steps(), strict=True)
    follows_a_refusal = any(not (isinstance(step, Look) or is_legal) for step, is_legal in earlier)
    has_addressee = any(isinstance(step, Ask) and step.to is not None for step in script.steps)
    of_addressee = _if(has_addressee and script.start().rules.answers != "chosen", "ASK-4")
    of_face_down = _if("face down" in found.depends_on, "DEAL-8")
    rules = _if(follows_a_refusal, "PLAY-3") + of_deck + of_face_down + of_addressee
    rules += _last_reply_wrong(found)
    ends_on_a_turn = any(isinstance(move, EndTurn | OutOfTurn) for move in script.moves[-1:])
    of_turns = _if(ends_on_a_turn or "turn" in found.depends_on, "TURN-6")
    return tuple(dict.fromkeys(of_turns + rules))


def _if(condition: object, rule: str) -> list[str]:
    return [rule] if condition else []


def _where(conditions: dict[str, object]) -> list[str]:
    """The rules whose condition holds, in the order given."""
    return [rule for rule, condition in conditions.items() if condition]


def _last_reply_wrong(found: Counterexample) -> list[str]:
    *_, before, after = found.script.games()
    last = found.script.steps[-1]
    refusal = found.expected_refusal
    mismatch = found.mismatch
    if refusal:
        rules = [refusal, *_refusal_missed(refusal, after)]
    elif isinstance(last, Look):
        rules = _view_differs(after, mismatch, found.replies[-1] or {}) if mismatch else ["VIEW-2"]
        rules = _if(mismatch and _shows_a_card_face_down(after, mismatch), "VIEW-11") + rules
    elif not isinstance(last, Action):
        rules = []
    elif mismatch and mismatch.path[0] == "shown":
        rules = _shown_differs(after, mismatch)
    else:
        rules = _action_refused(before, last, found.depends_on)
    if found.outcome in ("crash", "timeout") and refusal in (None, "PLAY-2"):
        effects = _effect_rules(after)  # a search for the next seat may find none
        if refusal:
            return rules if "ACCUSE-6" in effects else effects + rules
        return [*effects, "ACCUSE-7"] if "END-1" in effects else effects + rules
    return rules


def _shows_a_card_face_down(game: Game, mismatch: Mismatch) -> bool:
    """Whether a hand or the centre is shown whole, with such a card added."""
    key = mismatch.path[-1]
    if key not in ("hand", "solution"):
        return False
    due, seen = mismatch.expected, mismatch.actual
    if mismatch.path[0] == "events":
        due, seen = due[key], seen.get(key)
    if not (isinstance(seen, list) and all(card in seen for card in due or ())):
        return False
    return any(card in seen for card in game.face_down)


def _refusal_missed(refusal: str, game: Game) -> list[str]:
    """The rules that bring about the state in which this refusal was due."""
    if refusal == "PLAY-2":
        return _effect_rules(game)
    if refusal in ("TURN-1", "ACCUSE-4"):
        return ["ACCUSE-7"]
    if refusal == "TURN-3":
        return _turn_rules(game)
    return _if(refusal == "ACCUSE-5" and game.rules.accusers == "turn", "ACCUSE-8")


def _effect_rules(game: Game) -> list[str]:
    """The rule for the effect of the last action, if that was a guess or a question that lapsed."""
    _, action = _last_action(game)
    if not isinstance(action, Accusation):
        return _if(isinstance(action, Ask) and game.phase == "ask", "ANSWER-4")
    if action.correct:
        return ["ACCUSE-6"]
    seats_left = game.players - len(game.out)
    return [{0: "END-1", 1: "END-2"}.get(seats_left, "ACCUSE-7")]


def _turn_rules(game: Game) -> list[str]:
    """The rules that say who asks next."""
    if game.rules.turns == "free":
        return ["TURN-4"]
    if not last_question(game):
        return ["TURN-2"]
    return [*_if(game.rules.turns == "after_shower", "TURN-5"), "TURN-3"]


def _answer_rules(game: Game) -> list[str]:
    """The rule of the option that has a say in who answers now, if one has."""
    _, action = _last_action(game)
    if game.rules.answers == "chosen" and isinstance(action, Ask) and game.to_act not in game.out:
        return ["ANSWER-6"]
    return _if(game.rules.answers == "all" and isinstance(action, Show), "ANSWER-5")


def _deal_refused(script: Script) -> list[str]:
    game = script.start()
    return _where(
        {
            "OPTION-1": script.rules != game.rules.to_json(),
            "DEAL-1": script.solution != game.solution,
            "DEAL-2": script.hands != game.hands,
            "DEAL-4": len(set(game.hand_sizes)) > 1,
            "DEAL-9": game.rules.hand_size,
            "DEAL-7": game.face_up,
            "DEAL-8": game.face_down,
            **{defining_rule(*setting): True for setting in game.rules.to_json().items()},
            "TABLE-1": game.players != 4 and not script.rules,
            "DECK-1": game.rules.deck.name == "khfs",  # with nothing unusual, the cards remain
        }
    )


def _action_refused(game: Game, action: Action, depends_on: frozenset[Factor]) -> list[str]:
    deck = game.rules.deck
    is_out = action.player in game.out
    if isinstance(action, Show):
        has_choice = len(game.legal_actions()) > 1
        unusual = _where({"ANSWER-3": is_out, "SHOW-4": has_choice})
        return [*unusual, *_answer_rules(game), "SHOW-1"]
    cards_matter = "cards" in depends_on
    is_reordered = action.cards != deck.sorted(action.cards)
    names_own_card = not set(action.cards).isdisjoint(game.hands[action.player])
    of_deck = _if(deck.name != "khfs" and (cards_matter or not game.latest), "DECK-2")
    if isinstance(action, Accuse):
        of_cards = _if(is_reordered or names_own_card or cards_matter, "ACCUSE-1")
        return [*of_cards, *_if(game.rules.accusers == "turn", "ACCUSE-8"), "ACCUSE-5", *of_deck]
    events = game.events
    is_repeated = not _cards_asked(game).isdisjoint(action.cards)
    all_lapsed = all(isinstance(event, Ask | Pass) for event in events)
    unusual = _where(
        {
            "ASK-1": is_reordered,
            "ASK-4": "to" in depends_on,
            "DEAL-7": cards_matter and not set(action.cards).isdisjoint(game.face_up),
            "TURN-1": is_out and not cards_matter,
            "ASK-2": names_own_card or is_repeated or cards_matter or len(events) > _LONG_GAME,
            "ANSWER-4": all_lapsed and len(events) > game.players**2,
        }
    )
    return unusual + _if("ended turns" in depends_on, "TURN-6") + _turn_rules(game) + of_deck


def _shown_differs(game: Game, mismatch: Mismatch) -> list[str]:
    """For a program that shows cards itself. ``game`` is at the question."""
    (_, index, *refusal), due, made = mismatch
    if refusal:
        return list(map(str, refusal))
    _, ask = _last_action(game)
    seat = made["player"] if made else -1
    return _where(
        {
            "SHOW-2": made and made["card"] not in ask.cards,
            "SHOW-3": made
            and not (seat in range(game.players) and made["card"] in game.hands[seat]),
            "ANSWER-4": seat == ask.player,
            "ANSWER-3": due and due["player"] in game.out,
            "ANSWER-6": game.rules.answers == "chosen",
            "ANSWER-5": index and game.rules.answers == "all",
            "ANSWER-1": made and due,
            "ANSWER-2": True,
        }
    )


def _view_differs(game: Game, mismatch: Mismatch, view: JsonObject) -> list[str]:
    match mismatch.path:
        case ("hand" | "hand_sizes",):
            is_withheld = not mismatch.actual and view.get("hand_sizes") == list(game.hand_sizes)
            return [*_if(game.events and not is_withheld, "DEAL-6"), "VIEW-1"]
        case ("face_up",):
            return ["VIEW-10"]
        case ("face_down_count",):
            return ["VIEW-11"]
        case ("events", _, "card"):
            return [*_if(game.rules.shown_to == "everyone", "VIEW-8"), "VIEW-3"]
        case ("events", _, "correct") if mismatch.expected["correct"]:
            return ["ACCUSE-6", "ACCUSE-7"]
        case ("events", _, "correct"):
            return ["ACCUSE-7", "ACCUSE-6"]
        case ("events", _, key) if mismatch.expected["type"] == "accuse":
            return ["VIEW-6" if mismatch.expected["correct"] else _WRONG_GUESS_RULES[key]]
        case ("events", int(index)) if _is_an_answer(game, index):
            return _answer_rules(game) + _answers_differ(game, mismatch, view)
        case ("events", *_):
            return ["VIEW-2"]
        case ("out",):
            if not isinstance(mismatch.actual, list):
                return ["VIEW-2"]
            return [*_if(game.winner in mismatch.actual, "ACCUSE-6"), "ACCUSE-7"]
        case ("to_act",) if game.phase == "ask":
            is_out = mismatch.actual in game.out or game.to_act in game.out
            return _turn_rules(game) + _if(is_out, "TURN-1")
    return _answer_rules(game) + _control_state_differs(game, mismatch)


def _answers_differ(game: Game, mismatch: Mismatch, view: JsonObject) -> list[str]:
    """The events after the last question or show are wrong: there is a wrong pass, or none."""
    asker = next(event.player for event in reversed(game.events) if isinstance(event, Ask))
    actual = mismatch.actual if isinstance(mismatch.actual, dict) else {}
    due = mismatch.expected["player"] if mismatch.expected else game.to_act
    lapsed = game.phase == "ask"
    if actual.get("player") == asker or (lapsed and mismatch.expected is None):
        return ["ANSWER-4"]
    if actual.get("type") == "show":
        return ["SHOW-4"]
    if due in game.out:
        return ["ANSWER-3"]
    if actual:
        if mismatch.expected or due is None:
            return ["ANSWER-1"]
        goes_past_holder = actual.get("player") in (due, (due + 1) % game.players)
        return [*_if(goes_past_holder, "ANSWER-2"), "ANSWER-1"]
    if (view.get("phase"), view.get("to_act")) == (game.phase, game.to_act):
        return ["ANSWER-4", "VIEW-2"] if lapsed and len(game.events) > 1 else ["VIEW-2", "ANSWER-1"]
    return ["ANSWER-1", "ANSWER-2"]


def _control_state_differs(game: Game, mismatch: Mismatch) -> list[str]:
    """The phase, the winner or the seat to act is wrong."""
    _, action = _last_action(game)
    is_wrong_seat = mismatch.path == ("to_act",)
    if isinstance(action, Show):
        return ["SHOW-1"]
    if isinstance(action, Ask):
        if game.phase == "ask" or (is_wrong_seat and mismatch.actual == action.player):
            return ["ANSWER-4"]
        is_out = game.to_act in game.out
        return _where({"ANSWER-3": is_out, "ANSWER-1": is_wrong_seat, "ANSWER-2": True})
    if action is None or is_wrong_seat:
        return ["VIEW-2"]
    return _effect_rules(game)


def _last_action(game: Game) -> tuple[int, Any]:
    """The last event that is no pass, with its index, or None before the first."""
    actions = [(i, e) for i, e in enumerate(game.events) if isinstance(e, Ask | Show | Accusation)]
    return actions[-1] if actions else (0, None)


def _is_an_answer(game: Game, index: int) -> bool:
    position, action = _last_action(game)
    return isinstance(action, Ask | Show) and index > position


def _cards_asked(game: Game) -> set[str]:
    return {card for event in game.events if isinstance(event, Ask) for card in event.cards}


def with_dependencies(found: Counterexample, program: Program) -> Counterexample:
    """The counterexample with ``depends_on`` filled in, by changing one factor at a time."""
    script = found.script
    if script.rule_broken_by_deal:
        return found
    capabilities = program.capabilities
    rules = script.start().rules
    seats = range(len(script.hands))
    factors: set[Factor] = set()

    def ending_in(actions: Iterable[Action]) -> Iterator[Script]:
        return (script.with_steps([*script.steps[:-1], action]) for action in actions)

    def any_passes(scripts: Iterable[Script]) -> bool:
        return any(program.play(other) is None for other in filter(capabilities.admits, scripts))

    def any_seat_can_begin(ask: Ask) -> bool:
        openings = ending_in(question(script.start(), seat, ask.cards) for seat in seats)
        replies = (reply for each in openings for reply in program.observe(each).replies[1:])
        return any(reply and reply.get("ok") for reply in replies)

    if rules.deck.name == "custom" and any_passes([_with_plain_names(script)]):
        factors.add("names")
    plainer = without_face_down_cards(script)
    if plainer != script and any_passes([plainer]):
        factors.add("face down")
    if not script.steps:
        rule_sets = [rules]
        if rules.hand_size or script.face_down:  # either may be what it refuses, on any deck
            rule_sets.append(changed(rules, "leftovers", "none"))
        deals = (Script.of(deal(n, r, seed=0)) for r in rule_sets for n in capabilities.tables(r))
        if rules.deck != KHFS and not any_passes(deals):
            factors.add("deck")
    elif found.expected.get("ok"):
        last = script.steps[-1]
        if any_passes(ending_in(simpler_actions(script.games()[-2], last))):
            factors.add("cards")
        elif capabilities.ends_turns and _gives_the_turn_to_another(found, program):
            factors.add("turn")
        elif capabilities.ends_turns and script.moves[1:]:
            factors.add("ended turns")
        if isinstance(last, Ask):
            others = [to for to in addressees(rules, len(seats), last.player) if to != last.to]
            if any_passes(ending_in(replace(last, to=to) for to in others)):
                factors.add("to")
            is_unexplained_opening = len(script.steps) == 1 and not factors
            if is_unexplained_opening and not any_seat_can_begin(last) and rules.deck != KHFS:
                factors.add("deck")
    return replace(found, depends_on=frozenset(factors))


def _gives_the_turn_to_another(found: Counterexample, program: Program) -> bool:
    """Whether the program refuses a seat whose turn has just come, but lets another seat move."""
    *steps, last = with_explicit_turns(found.script).moves
    game = found.script.with_steps(steps).games()[-1]
    if not (steps and isinstance(steps[-1], EndTurn | Accuse) and found.wrong_verdict):
        return False
    for seat in set(range(game.players)) - {last.player}:
        ask = question(game, seat, game.solution)
        out_of_turn = OutOfTurn(ask) if seat in game.askers else ask
        for move in (out_of_turn, OutOfTurn(EndTurn(seat))):
            other = program.play(found.script.with_steps([*steps, move]))
            if other and other.wrong_verdict == "accepted":
                return True
    return False


def simpler_actions(game: Game, step: ScriptStep) -> Iterator[Action]:
    """A question or a guess with its cards in order, or with other cards that are less special."""
    if not isinstance(step, Ask | Accuse) or not 0 <= step.player < game.players:
        return
    deck = game.rules.deck
    if len(deck.sorted(step.cards)) == len(step.cards):
        yield replace(step, cards=deck.sorted(step.cards))
    yield replace(step, cards=game.solution)  # as a question it lapses, which saves the show
    special = {*game.hands[step.player], *game.face_up, *game.face_down, *_cards_asked(game)}
    fresh = [[card for card in kind if card not in special] for kind in deck.kinds]
    width = 4 if len(fresh) == 2 else 3  # 27 combinations at most
    for cards in product(*(kind[:width] for kind in fresh[:3]), *(kind[:1] for kind in fresh[3:])):
        yield replace(step, cards=cards)


def without_face_down_cards(script: Script) -> Script:
    """The same course of play, naming as few cards face down as it can.

    A question or a show names the hidden card instead, which nobody holds either. A guess names a
    held one, and so stays wrong.
    """
    game = script.start()
    for_questions: dict[str, str] = {}
    for_guesses: dict[str, str] = {}
    for kind, hidden in zip(game.rules.deck.kind_sets, game.solution, strict=True):
        held = [card for hand in game.hands for card in hand if card in kind]
        for card in kind.intersection(game.face_down):
            for_questions[card] = hidden
            for_guesses[card] = held[-1] if held else card

    def without(step: ScriptStep) -> ScriptStep:
        if isinstance(step, Show):
            return replace(step, card=for_questions.get(step.card or "", step.card))
        if not isinstance(step, Ask | Accuse):
            return step
        instead = for_questions if isinstance(step, Ask) else for_guesses
        return replace(step, cards=tuple(instead.get(card, card) for card in step.cards))

    plainer = script.with_steps(map(without, script.steps))
    return plainer if plainer.legal_steps() == script.legal_steps() else script


def _with_plain_names(script: Script) -> Script:
    """The same game on a deck whose cards are called ``card00``, ``card01`` and so on."""
    deck = script.start().rules.deck
    names = {card: f"card{number:02}" for number, card in enumerate(deck.cards)}

    def renamed(cards: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(names.get(card, card) for card in cards)

    def renamed_step(step: ScriptStep) -> ScriptStep:
        if isinstance(step, Show):
            return replace(step, card=names.get(step.card or "", step.card))
        if isinstance(step, OutOfTurn) and not isinstance(step.move, EndTurn):
            return OutOfTurn(replace(step.move, cards=renamed(step.move.cards)))
        return replace(step, cards=renamed(step.cards)) if isinstance(step, Ask | Accuse) else step

    kinds = {f"kind{number}": list(renamed(kind)) for number, kind in enumerate(deck.kinds)}
    return Script(
        script.rules | {"deck": kinds},
        renamed(script.solution),
        tuple(map(renamed, script.hands)),
        tuple(map(renamed_step, script.steps)),
        renamed(script.face_up),
        renamed(script.face_down),
    )
