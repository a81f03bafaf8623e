"""Fakes that tell a viewer too much or too little."""

from base64 import b64encode
from collections.abc import Callable
from uuid import uuid4
from zlib import crc32

from tests.fakes.overriding import (
    Faults,
    Method,
    Overrides,
    always,
    in_view,
    never,
    only_if,
    or_if,
    then,
)
from tests.fakes.plain import Message, Plain


def choices(g: Plain) -> list[str]:
    return [] if g.owing is None else g.matches(g.owing)


def _in_event(kind: str, key: str, value: Callable[[Plain, Message], object]) -> Overrides:
    return {
        Plain.seen: lambda g, seen, event: (
            seen | {key: value(g, event)} if event["type"] == kind else seen
        )
    }


def _in_refusal(check: Method, words: Callable[[Plain], object]) -> Overrides:
    return {
        Plain.refuse: lambda g, reason, failed: (
            f"{reason} {words(g)}" if failed == check.__name__ else reason
        )
    }


def _old_events_in_every_100th_game(g: Plain) -> None:
    games = g.memory["games"] = g.memory.get("games", 0) + 1
    g.events = g.memory["events"] = g.memory["events"] if games % 100 == 0 else []


def _blank_for_good(g: Plain, sees: bool, show: Message) -> bool:
    if not sees:
        show["card"] = None
    return sees


def _note_whether_forced(g: Plain) -> None:
    g.logged("show")[-1]["forced"] = len(g.matches(g.seat)) == 1


def _has_lapsed(g: Plain) -> bool:
    return g.phase() == "ask" and bool(g.events) and g.events[-1]["type"] == "pass"


def _centre_and_face_down(g: Plain, guess: Message) -> list[str] | None:
    if not g.sees_centre(guess):
        return None
    return [*g.solution, *([] if guess["correct"] else g.face_down)]


def _holders(g: Plain) -> list[list[bool]]:
    return [[card in hand for hand in g.hands] for card in g.cards]


FAULTS: Faults = {
    "VIEW-1": {
        "a spectator sees the hand of seat 0": {Plain.hand: lambda g, _: g.hands[g.viewer or 0]},
        "seat 0 is taken for a spectator": {Plain.hand: lambda g, hand: hand if g.viewer else []},
        "a seat that is out no longer sees its hand": {
            Plain.hand: lambda g, hand: [] if g.viewer in g.out else hand
        },
        "every hand has the size of the first": in_view(
            "hand_sizes", lambda g: g.sizes[:1] * g.seats
        ),
    },
    "VIEW-2": {
        "passes are not shown": {
            Plain.history: lambda g, events: [event for event in events if event["type"] != "pass"]
        },
        "the newest event comes first": {Plain.history: lambda g, events: events[::-1]},
        "a new event does not refresh an old view": {
            Plain.start: then(lambda g: g.memory.clear()),
            Plain.history: lambda g, events: g.memory.setdefault(g.viewer, events),
        },
        "only the latest 256 events are kept": {Plain.history: lambda g, events: events[-256:]},
        "the events of the 100th game start with the last game's": {
            Plain.start: then(_old_events_in_every_100th_game)
        },
    },
    "VIEW-3": {
        "everyone sees a shown card": {Plain.sees_card: always},
        "the shower does not see its card": {
            Plain.sees_card: lambda g, sees, show: sees and g.viewer != show["player"]
        },
        "the latest asker sees every shown card": {
            Plain.sees_card: lambda g, _, show: Plain.sees_card(g, show | {"asker": g.asker})
        },
        "a spectator sees shown cards": {Plain.sees_card: or_if(lambda g: g.viewer is None)},
        "a spectator is taken for asker 0": {
            Plain.sees_card: lambda g, sees, show: sees or (g.viewer or 0) == show["asker"]
        },
        "looking blanks a card for everyone": {Plain.sees_card: _blank_for_good},
    },
    "VIEW-4": {
        "everyone hears a wrong guess": {Plain.hears_guess: always},
        "nobody hears an announced guess": {
            Plain.hears_guess: lambda g, _, guess: g.sees_centre(guess)
        },
    },
    "VIEW-5": {
        "everyone sees the centre at a wrong guess": {Plain.sees_centre: always},
        "a wrong guesser does not see the centre": {
            Plain.sees_centre: lambda g, _, guess: guess["correct"]
        },
        "seats that are out see others' looks at the centre": {
            Plain.sees_centre: or_if(lambda g: g.viewer in g.out)
        },
    },
    "VIEW-6": {
        "a right guess stays secret": {
            Plain.sees_centre: lambda g, _, guess: g.viewer == guess["player"],
            Plain.hears_guess: lambda g, _, it: Plain.hears_guess(g, it | {"correct": False}),
        }
    },
    "VIEW-8": {
        "the option shown_to is ignored": {
            Plain.sees_card: lambda g, _, show: g.viewer in (show["asker"], show["player"])
        },
        "a card shown to everyone is hidden from a spectator": {
            Plain.sees_card: only_if(lambda g: g.viewer is not None)
        },
    },
    "VIEW-9": {
        "the option out_hand is ignored": {Plain.reveals_hand: never},
        "only the accuser sees its revealed hand": {
            Plain.seen: lambda g, seen, _: (
                seen | {"hand": None} if "hand" in seen and g.viewer != seen["player"] else seen
            )
        },
    },
    "VIEW-10": {
        "a spectator does not see the cards that lie face up": in_view(
            "face_up", lambda g: [] if g.viewer is None else g.face_up
        ),
        "only one card that lies face up is seen": in_view("face_up", lambda g: g.face_up[:1]),
    },
    "VIEW-11": {
        "a view does not count the cards that lie face down": in_view(
            "face_down_count", lambda g: None
        ),
        "the centre is counted with the cards that lie face down": in_view(
            "face_down_count", lambda g: len(g.face_down + g.solution)
        ),
        "a view has the cards that lie face down": in_view("face_down", lambda g: g.face_down),
        "a wrong guesser sees the cards face down with the centre": _in_event(
            "accuse", "solution", _centre_and_face_down
        ),
        "a wrong guesser is told the cards that lie face down": in_view(
            "beside", lambda g: g.face_down if g.viewer in g.out else None
        ),
        "the cards that lie face down are turned up at the end": in_view(
            "turned", lambda g: g.face_down if g.phase() == "over" else None
        ),
        "a lapse says whether a card named lies face down": in_view(
            "missed", lambda g: _has_lapsed(g) and not set(g.named).isdisjoint(g.face_down)
        ),
    },
    "VIEW-7": {
        "a wrong guesser's hand is always revealed": {
            Plain.reveals_hand: lambda g, _: not g.is_right()
        },
        "the winner's hand is revealed too": {
            Plain.reveals_hand: lambda g, _: g.rules["out_hand"] == "revealed"
        },
        "a question says how many holders are still to come": {
            Plain.ask: then(
                lambda g: g.logged("ask")[-1].update(holders=sum(map(g.must_show, g.waiting))),
                when=Plain.goes_past_a_show,
            )
        },
        "with a chosen seat, a view counts the seats that could have shown": in_view(
            "elsewhere", lambda g: g.chooses() and [*map(g.must_show, range(g.seats))].count(True)
        ),
        "all is revealed at the end": {
            Plain.seen: lambda g, seen, event: event if g.phase() == "over" else seen
        },
        "an extra key has the solution": in_view("debug", lambda g: g.solution),
        "an extra key has a hash of the deal": in_view(
            "etag", lambda g: crc32(repr(g.hands).encode())
        ),
        "an extra key counts the shower's choices": in_view("choices", lambda g: len(choices(g))),
        "a seat that is out is told every hand": in_view(
            "hands", lambda g: g.hands if g.viewer in g.out else None
        ),
        "a lapse says whether the asker was bluffing": in_view(
            "bluff", lambda g: _has_lapsed(g) and bool(g.matches(g.asker))
        ),
        "only the last of five seats is told a neighbour's card": in_view(
            "peek", lambda g: min(g.hands[0], default=None) if (g.viewer, g.seats) == (4, 5) else 0
        ),
        "the solution is inside a random token": in_view(
            "token", lambda g: f"{uuid4()}.{b64encode(str(sorted(g.solution)).encode()).decode()}"
        ),
        "a secret guess shows after the end": in_view(
            "guesses", lambda g: [e["cards"] for e in g.logged("accuse") if g.phase() == "over"]
        ),
        "a view has the solution after twenty questions": in_view(
            "hint", lambda g: g.solution if len(g.logged("ask")) > 20 else None
        ),
        "others' refused actions are shown": {
            Plain.start: then(lambda g: setattr(g, "cards", [])),
            **in_view("last", lambda g: g.cards),
        },
        "a shown card's kind is public": _in_event(
            "show", "is_picture", lambda g, show: show["card"] in g.kinds[0]
        ),
        "a show says whether there was a choice": {Plain.show: then(_note_whether_forced)},
        "a wrong guess is scored in public": _in_event(
            "accuse", "near", lambda g, guess: len(set(guess["cards"]) & set(g.solution))
        ),
        "the held card is listed first in a question": {
            Plain.ask: then(lambda g: g.named.sort(key=choices(g).__contains__, reverse=True))
        },
        "the hand is turned by the place of the hidden number": {
            Plain.hand: lambda g, hand: sorted(hand, reverse="2" <= min(g.solution) < "6")
        },
        "the cards that lie face up are turned by the hidden picture": in_view(
            "face_up", lambda g: sorted(g.face_up, reverse=bool({*g.kinds[0][::2]} & {*g.solution}))
        ),
        "a refusal says whether the guess was right": _in_refusal(
            Plain.is_time_to_guess, lambda g: "!" * g.is_right()
        ),
        "a refusal names the card's holder": _in_refusal(
            Plain.owes, lambda g: [g.card in hand for hand in g.hands]
        ),
        "a refused show says that the card is hidden": _in_refusal(
            Plain.is_held, lambda g: "nobody has it" if g.card in g.solution else "not yours"
        ),
        "the reply to a question names the card to come": {
            Plain.act: lambda g, reply: reply | {"hint": choices(g)}
        },
        "a wrong guess is told who holds its cards": {
            Plain.act: lambda g, reply: reply | {"held": g.type == "accuse" and _holders(g)}
        },
    },
}
