"""Fakes that play a game wrongly."""

from tests.fakes.overriding import (
    Faults,
    always,
    never,
    on_refusal,
    only_if,
    or_if,
    then,
)
from tests.fakes.plain import Message, Plain


def _last(g: Plain) -> str:
    return str(g.events[-1]["type"]) if g.events else ""


def _names_no_own_card(g: Plain) -> bool:
    return set(g.cards).isdisjoint(g.hands[g.seat])


def _showers(g: Plain) -> list[int]:
    return [show["player"] for show in g.logged("show")]


def _showers_of_this_question(g: Plain) -> list[int]:
    return [s for s in g.answerers() if s not in g.waiting and g.must_show(s)]


def _has_ten_lapses_running(g: Plain) -> bool:
    lapse = ["ask"] + ["pass"] * (g.seats - 1)
    return [event["type"] for event in g.events[-10 * g.seats :]] == lapse * 10


def _shown_to(g: Plain, asker: int) -> set[str]:
    return {show["card"] for show in g.logged("show") if show["asker"] == asker}


def _forfeit_after_three_slips(g: Plain, reply: Message, request: Message) -> Message:
    if request["op"] in ("new", "act") and reply["ok"]:
        g.memory["refusals"] = 0
    elif request["op"] == "act" and g.phase() == "ask":
        g.memory["refusals"] += 1
        if g.memory["refusals"] == 3 and (seat := g.next_asker()) is not None:
            g.asker = seat
    return reply


def _past_the_first_holder(g: Plain) -> None:
    if g.waiting:
        g.go_round()


def _lapse_in_silence(g: Plain) -> None:
    while g.owing is None and _last(g) == "pass":
        g.events.pop()


def _show_a_lone_card(g: Plain) -> None:
    if g.owing is not None and len(cards := g.matches(g.owing)) == 1:
        g.seat, g.card = g.owing, cards[0]
        g.show()


def _is_shown_again(g: Plain) -> bool:
    return g.card in (_shown_to(g, g.asker) & set(g.matches(g.seat)) or {g.card})


def _is_further_left(g: Plain) -> bool:
    order = g.left_of(g.asker)
    return _last(g) != "accuse" or order.index(g.seat) > order.index(g.events[-1]["player"])


FAULTS: Faults = {
    "PLAY-1": {
        "negative seats count from the end": {Plain.is_seat: or_if(lambda g: g.seat < 0)},
        "seat numbers wrap round": {Plain.read_seat: lambda g, seat: seat % g.seats},
        "the seat after the last exists": {Plain.is_seat: or_if(lambda g: g.seat == g.seats)},
    },
    "PLAY-2": {
        "play goes on after the end": {Plain.goes_on: always},
        "a second player may win": {Plain.goes_on: or_if(lambda g: g.type == "accuse")},
        "a game that nobody won is open to questions": {
            Plain.goes_on: or_if(lambda g: g.winner is None)
        },
    },
    "PLAY-3": {
        "a question refused for its addressee costs the asker its guess": on_refusal(
            Plain.is_put_to_another, lambda g: setattr(g, "accused", True)
        ),
        "a refused question replaces the open one": on_refusal(
            Plain.is_time_to_ask, lambda g: setattr(g, "named", g.cards)
        ),
        "a refused show settles the question": on_refusal(
            Plain.is_named, lambda g: setattr(g, "owing", None)
        ),
        "a malformed guess puts the accuser out": on_refusal(
            Plain.is_guess, lambda g: g.out.append(g.seat)
        ),
        "a refused show is logged": on_refusal(Plain.is_held, lambda g: g.log("pass", g.seat)),
        "three refusals in a row forfeit the turn": {Plain.reply: _forfeit_after_three_slips},
    },
    "ASK-1": {
        "a question may name two pictures": {
            Plain.is_question: or_if(lambda g: len(g.cards) == len(g.kinds))
        },
        "the picture must be named first": {
            Plain.is_question: only_if(lambda g: g.cards[0] in g.kinds[0])
        },
        "repeated cards are merged": {
            Plain.read_cards: lambda g, cards: [*dict.fromkeys(cards)] if g.type == "ask" else cards
        },
    },
    "ASK-2": {
        "own cards may not be named": {Plain.is_question: only_if(_names_no_own_card)},
        "a question may not be repeated": {
            Plain.is_question: only_if(lambda g: g.cards != g.named)
        },
        "a game has at most 500 questions": {
            Plain.is_question: only_if(lambda g: len(g.logged("ask")) < 500)
        },
        "a card that the asker was shown may not be named again": {
            Plain.is_question: only_if(lambda g: _shown_to(g, g.seat).isdisjoint(g.cards))
        },
        "a third asking of one question is refused": {
            Plain.is_question: only_if(
                lambda g: sum({*ask["cards"]} == {*g.cards} for ask in g.logged("ask")) < 2
            )
        },
    },
    "ASK-3": {"a question may be asked while a card is owed": {Plain.is_time_to_ask: always}},
    "ASK-4": {
        "a later question may be put to nobody": {
            Plain.is_put_to_another: or_if(lambda g: g.to is None and g.named),
            Plain.answerers: lambda g, seats: [seat for seat in seats if seat is not None],
        },
        "a question may be put to the asker": {
            Plain.is_put_to_another: or_if(lambda g: g.to == g.seat)
        },
        "a question to nobody goes to the next seat": {
            Plain.is_put_to_another: or_if(lambda g: g.to is None),
            Plain.answerers: lambda g, seats: g.left_of(g.asker)[:1] if seats == [None] else seats,
        },
        "seat 0 cannot be asked": {
            Plain.is_put_to_another: only_if(lambda g: g.to or not g.chooses())
        },
        "a seat that is out cannot be asked": {
            Plain.is_put_to_another: only_if(lambda g: not g.chooses() or g.to not in g.out)
        },
        "an addressee is obeyed without the option": {
            Plain.answerers: lambda g, seats: [g.to] if g.to in seats else seats
        },
    },
    "TURN-5": {
        "the option after_shower is ignored": {Plain.queue: lambda g, _: g.left_of(g.asker)},
        "the shower itself asks next": {
            Plain.queue: lambda g, seats: (
                seats
                if g.rules["turns"] != "after_shower" or g.showed is None
                else g.left_of(g.showed - 1)
            )
        },
        "a shower of an earlier question still counts": {
            Plain.ask: then(lambda g: setattr(g, "showed", _showers(g)[-1]), when=_showers)
        },
        "seat 0 does not count as a shower": {
            Plain.settle: then(lambda g: setattr(g, "showed", g.showed or None))
        },
        "a guess makes it forget the shower": {
            Plain.lose: then(lambda g: setattr(g, "showed", None))
        },
    },
    "ANSWER-5": {
        "the option answers=all is ignored": {Plain.goes_past_a_show: never},
        "the question stops at the second holder": {
            Plain.goes_past_a_show: only_if(lambda g: len(_showers_of_this_question(g)) < 2)
        },
        "no passes follow the last show": {
            Plain.goes_past_a_show: only_if(lambda g: any(map(g.must_show, g.waiting)))
        },
        "after a show the question goes right round from the shower": {
            Plain.goes_past_a_show: then(
                lambda g: g.waiting.append(g.asker), lambda g: g.seat != g.asker
            )
        },
    },
    "ANSWER-6": {
        "a question goes on from the chosen seat": {
            Plain.answerers: lambda g, seats: (
                [seat for seat in g.left_of(g.to - 1) if seat != g.asker] if g.chooses() else seats
            )
        },
        "the chosen seat is noted and then ignored": {
            Plain.answerers: lambda g, _: g.left_of(g.asker)[:-1]
        },
        "the chosen seat's pass is not logged": {
            Plain.ask: then(_lapse_in_silence, when=Plain.chooses)
        },
    },
    "ACCUSE-8": {
        "on one's turn, a guess still needs a first question": {
            Plain.has_begun: lambda g, _: bool(g.named)
        },
        "only the seat to ask may guess": {Plain.has_just_asked: never},
        "a guess needs one's own question": {Plain.could_ask_next: never},
        "one guess ends every later asker's chance": {
            Plain.has_just_asked: only_if(lambda g: not g.out)
        },
    },
    "TURN-1": {
        "players who are out still ask": {Plain.may_ask: always},
        "the option out_players_ask is ignored": {
            Plain.may_ask: lambda g, _, seat: seat not in g.out
        },
        "play sticks after a wrong guess": {
            Plain.next_asker: lambda g, seat: None if seat is None else g.queue()[0]
        },
    },
    "TURN-2": {
        "seat 0 begins even when it is out": {
            Plain.next_asker: lambda g, seat: seat if g.named or seat is None else 0
        },
        "seat 1 begins": {Plain.queue: lambda g, seats: seats if g.named else g.left_of(0)},
        "any seat may begin": {Plain.is_in_turn: or_if(lambda g: not g.named)},
    },
    "TURN-3": {
        "the turn follows the shower": {Plain.show: then(lambda g: setattr(g, "asker", g.seat))},
        "the turn follows a wrong guesser": {
            Plain.queue: lambda g, seats: g.left_of(g.out[-1]) if _last(g) == "accuse" else seats
        },
        "seats may ask out of turn": {Plain.is_in_turn: or_if(lambda g: g.named)},
        "the last player gets no second turn": {Plain.queue: lambda g, seats: seats[:-1]},
        "only one seat that is out is skipped": {
            Plain.next_asker: lambda g, seat: seat if seat in (None, g.queue()[0]) else g.queue()[1]
        },
        "the asker goes again after a lapse": {
            Plain.queue: lambda g, seats: [g.asker] if _last(g) == "pass" else seats
        },
        "turns wrap at four seats": {
            Plain.queue: lambda g, seats: [seat for seat in seats if seat < 4 or g.out]
        },
        "the turn goes right after 64 questions": {
            Plain.queue: lambda g, seats: (
                [*seats[-2::-1], seats[-1]] if len(g.logged("ask")) > 64 else seats
            )
        },
    },
    "TURN-4": {
        "free turns go in order": {
            Plain.next_asker: lambda g, _: next(filter(g.may_ask, g.queue()), None)
        },
        "no seat asks twice running": {
            Plain.is_in_turn: only_if(lambda g: g.rules["turns"] != "free" or g.seat != g.asker)
        },
    },
    "ANSWER-1": {
        "the question goes right": {Plain.answerers: lambda g, seats: seats[::-1]},
        "seats answer from seat 0 up": {Plain.answerers: lambda g, seats: sorted(seats)},
        "the question stops at the last seat": {
            Plain.answerers: lambda g, seats: [seat for seat in seats if seat > g.asker]
        },
        "the question goes to three seats at most": {Plain.answerers: lambda g, seats: seats[:3]},
    },
    "ANSWER-2": {
        "only a seat with both cards shows": {
            Plain.must_show: lambda g, _, seat: g.matches(seat) == g.named
        },
        "only the first named card counts": {
            Plain.must_show: lambda g, _, seat: g.named[0] in g.hands[seat]
        },
        "the question goes on past the first holder": {
            Plain.go_round: then(_past_the_first_holder)
        },
        "seat 4 overlooks the nine": {
            Plain.must_show: lambda g, must, seat: must and (seat, g.matches(seat)) != (4, ["9H"])
        },
        "a seat with both cards passes": {
            Plain.must_show: lambda g, _, seat: len(g.matches(seat)) == 1
        },
        "a card is not shown to the same asker twice": {
            Plain.must_show: lambda g, _, seat: set(g.matches(seat)) - _shown_to(g, g.asker)
        },
        "who answers is remembered from an earlier game": {
            Plain.must_show: lambda g, must, seat: g.memory.setdefault(
                (seat, g.seats, frozenset(g.named)), must
            )
        },
    },
    "ANSWER-3": {
        "players who are out are skipped": {
            Plain.answerers: lambda g, seats: [seat for seat in seats if seat not in g.out]
        },
        "players who are out always pass": {
            Plain.must_show: lambda g, must, seat: must and seat not in g.out
        },
        "players who are out may not show": {Plain.owes: only_if(Plain.is_in)},
        "the second seat to go out stops answering": {
            Plain.must_show: lambda g, must, seat: must and seat not in g.out[1:2]
        },
    },
    "ANSWER-4": {
        "the game ends after ten lapses running": {
            Plain.phase: lambda g, now: "over" if _has_ten_lapses_running(g) else now
        },
        "the asker answers too": {Plain.answerers: lambda g, seats: [*seats, g.asker]},
        "a lapsed question has no passes": {Plain.ask: then(_lapse_in_silence)},
        "the asker passes its own lapsed question": {
            Plain.ask: then(lambda g: g.log("pass", g.asker), when=lambda g: g.owing is None)
        },
    },
    "SHOW-1": {
        "holders may show in any order": {
            Plain.owes: or_if(lambda g: g.goes_past_a_show() and g.seat in g.waiting)
        },
        "any holder may show": {Plain.owes: or_if(lambda g: g.owing is not None)},
        "a show does not settle the question": {
            Plain.show: then(lambda g: setattr(g, "owing", g.seat))
        },
        "seat 0 cannot owe a card": {Plain.phase: lambda g, now: "ask" if g.owing == 0 else now},
    },
    "SHOW-2": {
        "any card in the hand may be shown": {Plain.is_named: always},
        "cards of earlier questions may be shown": {
            Plain.is_named: lambda g, _: any(g.card in ask["cards"] for ask in g.logged("ask"))
        },
    },
    "SHOW-3": {"any named card may be shown": {Plain.is_held: always}},
    "SHOW-4": {
        "the first held card must be shown": {
            Plain.is_held: only_if(lambda g: g.card == g.matches(g.seat)[0])
        },
        "a lone card shows itself": {Plain.ask: then(_show_a_lone_card)},
        "a card that was shown before must be shown again": {
            Plain.is_held: only_if(_is_shown_again)
        },
    },
    "ACCUSE-1": {
        "a malformed guess counts as wrong": {Plain.is_guess: always},
        "a guess may not name own cards": {Plain.is_guess: only_if(_names_no_own_card)},
        "a wrong guess rules out each of its cards": {
            Plain.is_guess: only_if(
                lambda g: not any({*guess["cards"]} & {*g.cards} for guess in g.logged("accuse"))
            )
        },
    },
    "ACCUSE-2": {"a guess may come before any question": {Plain.has_begun: always}},
    "ACCUSE-3": {"a guess may come while a card is owed": {Plain.is_time_to_guess: always}},
    "ACCUSE-4": {
        "a player may guess again": {Plain.is_in: always},
        "whoever may ask may guess": {Plain.is_in: or_if(Plain.is_asking_seat)},
    },
    "ACCUSE-5": {
        "any seat may open with a guess": {Plain.could_ask_next: or_if(lambda g: not g.named)},
        "the asker may guess after another seat has": {
            Plain.has_just_asked: lambda g, _: g.seat == g.asker
        },
        "only the asker may guess": {Plain.may_accuse: only_if(lambda g: g.seat == g.asker)},
        "the option accusers is ignored": {Plain.may_accuse: always},
        "one guess for each question": {Plain.may_accuse: only_if(lambda g: _last(g) != "accuse")},
        "no guess after a lapsed question": {
            Plain.may_accuse: only_if(lambda g: _last(g) != "pass")
        },
        "guesses must go round to the left": {Plain.may_accuse: only_if(_is_further_left)},
    },
    "ACCUSE-6": {
        "a guess is right only in order": {Plain.is_right: lambda g, _: g.cards == g.solution},
        "the asker wins": {Plain.win: then(lambda g: setattr(g, "winner", g.asker))},
        "seat 0 cannot win": {Plain.phase: lambda g, now: "ask" if g.winner == 0 else now},
        "the winner is put out too": {Plain.win: then(lambda g: g.out.append(g.seat))},
        "a right guess of KS is wrong": {Plain.is_right: only_if(lambda g: "KS" not in g.cards)},
        "a guess must repeat the question to win": {
            Plain.is_right: only_if(lambda g: set(g.cards) == set(g.named))
        },
    },
    "ACCUSE-7": {
        "half right is right": {Plain.is_right: lambda g, _: bool({*g.cards} & {*g.solution})},
        "a wrong guess costs nothing": {Plain.lose: then(lambda g: g.out.pop())},
        "a player is out until the next question": {Plain.ask: then(lambda g: g.out.clear())},
        "players stay out in the next game": {
            Plain.start: then(lambda g: setattr(g, "out", g.memory.setdefault("out", [])))
        },
        "suits are ignored in a guess": {
            Plain.is_right: lambda g, _: {c[0] for c in g.cards} == {c[0] for c in g.solution}
        },
        "only the latest wrong guesser is out": {
            Plain.lose: then(lambda g: setattr(g, "out", [g.seat]))
        },
    },
    "END-1": {
        "the game goes on when all are out": {
            Plain.phase: lambda g, now: "ask" if now == "over" and g.winner is None else now
        },
        "the last to go out wins": {
            Plain.lose: then(Plain.win, when=lambda g: len(g.out) == g.seats)
        },
        "four seats out end any game": {
            Plain.phase: lambda g, now: "over" if len(g.out) == 4 else now
        },
    },
    "END-2": {
        "the last player always wins": {Plain.last_player_wins: always},
        "the option last_player is ignored": {Plain.last_player_wins: never},
        "the game ends with no winner when one player is left": {
            Plain.phase: lambda g, now: "over" if len(g.out) == g.seats - 1 else now
        },
    },
}
