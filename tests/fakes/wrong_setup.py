"""Fakes that read the rules, check a deal or shuffle wrongly."""

from collections.abc import Callable, Iterable
from functools import cmp_to_key
from random import Random
from unicodedata import normalize

from tests.fakes.overriding import Faults, Method, Overrides, always, only_if, or_if, then
from tests.fakes.plain import OPTIONS, STANDARD, Message, Plain

SAME_SEED = "the shuffle starts from the same seed in every process"


def _carried_over(g: Plain, rules: Message) -> Message:
    kept: Message = g.memory.setdefault("rules", {})
    kept.update({name: rules[name] for name in OPTIONS if name in g.request["rules"]})
    return rules | kept


def _king_among_numbers(g: Plain, kinds: list[list[str]]) -> list[list[str]]:
    if g.rules["deck"] == "khfs":
        kinds[0].remove("KH")
        kinds[1].append("KH")
    return kinds


def _shuffled_by(swaps: Callable[[Random, int], Iterable[tuple[int, int]]]) -> Overrides:
    def shuffled(g: Plain, _: object) -> list[str]:
        pack = g.pack()
        for i, j in swaps(g.random, len(pack)):
            pack[i], pack[j] = pack[j], pack[i]
        return pack

    return {Plain.shuffled: shuffled}


def _cut(g: Plain, _: object) -> list[str]:
    pack = g.pack()
    cut = g.random.randrange(len(pack))
    return pack[cut:] + pack[:cut]


def _one_number(g: Plain, _: object) -> list[str]:
    number = g.random.random()
    return [kind[int(number * len(kind))] for kind in g.kinds]


def _short_seed(g: Plain) -> None:
    g.random.seed(g.memory.setdefault("seeds", Random(g.random.random())).getrandbits(16))


def _has_hand_of_one_kind(g: Plain, hands: list[list[str]]) -> bool:
    return len(hands[0]) > 3 and any(set(hand) <= set(kind) for hand in hands for kind in g.kinds)


def _overwrite_the_solution(g: Plain, deal: Message) -> Message:
    g.solution = deal["solution"]
    return deal


def _joined_with(separator: str) -> Method:
    return lambda g, _: separator.join(sorted(g.cards)) == separator.join(sorted(g.solution))


def _normalised(cards: Iterable[str]) -> set[str]:
    return {normalize("NFC", card) for card in cards}


FAULTS: Faults = {
    "OPTION-1": {
        "unknown options are ignored": {Plain.knows_options: always},
        "unknown values are accepted": {Plain.knows_values: always},
        "a standard value cannot be spelt out": {
            Plain.knows_values: only_if(
                lambda g: all(g.request["rules"].get(name) != STANDARD[name] for name in OPTIONS)
            )
        },
        "options carry over to the next game": {Plain.read_rules: _carried_over},
        "a hand size is accepted with any leftovers": {
            Plain.may_set_hand_size: or_if(lambda g: g.rules["leftovers"] in ("none", "dealt"))
        },
        "values are compared loosely": {
            Plain.knows_values: or_if(lambda g: g.rules["out_players_ask"] == 1)
        },
    },
    "DECK-1": {
        "the ace is called 1H": {
            Plain.read_kinds: lambda g, kinds: (
                [kinds[0], ["1H", *kinds[1][1:]]] if g.rules["deck"] == "khfs" else kinds
            )
        },
        "the King of Hearts is a number": {Plain.read_kinds: _king_among_numbers},
        "the ten is read as the ace": {
            Plain.must_show: lambda g, _, seat: any(
                {"10H": "AH"}.get(card, card) in g.hands[seat] for card in g.named
            )
        },
    },
    "DECK-2": {
        "a kind may not have a card's name": {
            Plain.is_deck: only_if(lambda g: "cat" not in g.rules["deck"])
        },
        "cards are matched by substring": {
            Plain.must_show: lambda g, _, seat: any(c in ",".join(g.hands[seat]) for c in g.named)
        },
        "a guess is compared by joining its names": {Plain.is_right: _joined_with("")},
        "a guess is compared as a list with commas": {Plain.is_right: _joined_with(",")},
        "names in two normal forms are taken as one": {
            Plain.must_show: lambda g, _, seat: _normalised(g.named) & _normalised(g.hands[seat])
        },
        "the deck with Dr Orchid keeps white too": {
            Plain.one_of_each: lambda g, ok, cards: (
                ok or (g.rules["deck"] == "orchid" and cards[:1] == ["white"] and len(cards) == 3)
            )
        },
        "the master deck spells gray as grey": {
            Plain.read_kinds: lambda g, kinds: (
                [[card.replace("gray", "grey") for card in kind] for kind in kinds]
                if g.rules["deck"] == "master"
                else kinds
            )
        },
        "a kind may have one card": {Plain.is_deck: or_if(lambda g: 1 in map(len, g.kinds))},
        "a question always has two cards": {
            Plain.is_question: only_if(lambda g: len(g.cards) == 2)
        },
    },
    "TABLE-1": {
        "one player is enough": {Plain.is_table: or_if(lambda g: g.seats == 1)},
        "ten players are too many": {Plain.is_table: only_if(lambda g: g.seats < 10)},
    },
    "DEAL-1": {
        "any two cards may be hidden": {
            Plain.is_centre: or_if(lambda g: len(g.solution) == len(g.kinds))
        },
        "the centre must be given picture first": {
            Plain.is_centre: only_if(lambda g: g.solution[0] in g.kinds[0])
        },
    },
    "DEAL-2": {
        "a card may lie face up twice": {
            Plain.is_pack: or_if(lambda g: len(set(g.face_up)) < len(g.face_up))
        },
        "the cards that lie face down are only counted": {
            Plain.is_pack: or_if(lambda g: g.face_down and len(g.held) == len(g.pack()))
        },
        "one card may be in two hands": {
            Plain.is_pack: lambda g, _: len(g.held) == len(g.pack()) and {*g.held} <= {*g.pack()}
        },
        "hands are compared as sets": {Plain.is_pack: lambda g, _: set(g.held) == set(g.pack())},
        "the last hand is not checked": {
            Plain.is_pack: lambda g, _: (
                len({*g.held[: -g.sizes[-1] or None]} & {*g.pack()}) == sum(g.sizes[:-1])
            )
        },
        "its own deal drops the leftovers": {
            Plain.shuffled: lambda g, pack: pack[len(pack) % g.seats :]
        },
    },
    "DEAL-3": {
        "hands may be uneven when leftovers lie face up": {
            Plain.sizes_fit: or_if(lambda g: g.lays_face_up() and max(g.sizes) - min(g.sizes) == 1)
        },
        "hand sizes are ignored": {Plain.sizes_fit: always},
        "leftovers are always dealt": {
            Plain.sizes_fit: or_if(lambda g: max(g.sizes) - min(g.sizes) == 1)
        },
        "it deals to a table with no even deal": {Plain.can_deal: always},
    },
    "DEAL-4": {
        "uneven hands are compared only with the first": {
            Plain.sizes_fit: or_if(
                lambda g: (
                    g.rules["leftovers"] == "dealt"
                    and all(abs(size - g.sizes[0]) <= 1 for size in g.sizes)
                )
            )
        },
        "uneven hands may differ by two": {
            Plain.sizes_fit: or_if(
                lambda g: g.rules["leftovers"] == "dealt" and max(g.sizes) - min(g.sizes) == 2
            )
        },
        "only the first seats may hold extra cards": {
            Plain.sizes_fit: only_if(lambda g: g.sizes == sorted(g.sizes, reverse=True))
        },
    },
    "DEAL-5": {
        "the solution is never shuffled": {Plain.draw: lambda g, _: [kind[0] for kind in g.kinds]},
        "the last card of a kind is never hidden": {
            Plain.draw: lambda g, _: [g.random.choice(kind[:-1]) for kind in g.kinds]
        },
        "one random number picks the whole solution": {Plain.draw: _one_number},
        "the solution is drawn by rounding": {
            Plain.draw: lambda g, _: [k[round(g.random.uniform(0, len(k) - 1))] for k in g.kinds]
        },
        "the King of Hearts is never hidden at five seats": {
            Plain.draw: lambda g, cards: g.draw() if g.seats == 5 and "KH" in cards else cards
        },
        "the master deck's last room is never hidden": {
            Plain.draw: lambda g, cards: g.draw() if "fountain" in cards else cards
        },
        "cards are dealt kind by kind": {
            Plain.shuffled: lambda g, pack: sorted(pack, key=g.kinds[0].__contains__)
        },
        "each card is swapped with any card": _shuffled_by(
            lambda random, cards: ((i, random.randrange(cards)) for i in range(cards))
        ),
        "no card stays in its place": _shuffled_by(
            lambda random, cards: ((i, random.randrange(i)) for i in range(1, cards))
        ),
        "the pack is shuffled by ten swaps": _shuffled_by(
            lambda random, n: ((random.randrange(n), random.randrange(n)) for _ in range(10))
        ),
        "the pack is sorted by coin tosses": {
            Plain.shuffled: lambda g, _: sorted(
                g.pack(), key=cmp_to_key(lambda *_: g.random.choice((-1, 1)))
            )
        },
        "the pack is only cut": {Plain.shuffled: _cut},
        "the last card of the pack is always dealt last": {
            Plain.shuffled: lambda g, pack: sorted(pack, key=g.pack()[-1].__eq__)
        },
        SAME_SEED: {Plain.hello: then(lambda g: g.random.seed(7))},
        "the cards that lie face up are always numbers": {
            Plain.shuffled: lambda g, pack: (
                g.shuffled() if g.lays_face_up() and pack[-1] not in g.kinds[-1] else pack
            )
        },
        "the cards that lie face down are always numbers": {
            Plain.shuffled: lambda g, pack: (
                g.shuffled() if g.lays_face_down() and pack[-1] not in g.kinds[-1] else pack
            )
        },
        "with a hand size, the last two cards of the deck are dealt last": {
            Plain.shuffled: lambda g, pack: (
                sorted(pack, key=g.pack()[-2:].__contains__) if g.hand_size() else pack
            )
        },
        "the shuffle has a 16-bit seed": {Plain.deal: then(_short_seed)},
        "no hand is all of one kind": {
            Plain.dealt: lambda g, deal, _: (
                g.deal() if _has_hand_of_one_kind(g, deal["hands"]) else deal
            )
        },
    },
    "DEAL-7": {
        "any number of cards may lie face up": {Plain.few_lie_face_up: always},
        "some card must lie face up": {
            Plain.few_lie_face_up: only_if(lambda g: g.face_up or not g.lays_face_up())
        },
        "a card that lies face up may not be named": {
            Plain.is_question: only_if(lambda g: set(g.cards).isdisjoint(g.face_up))
        },
        "its own deal lays a whole round face up": {
            Plain.dealt: lambda g, deal, _: (
                deal | {"face_up": [hand.pop() for hand in deal["hands"]]}
                if deal.get("face_up") == []
                else deal
            )
        },
    },
    "DEAL-8": {
        "any number of cards may lie face down": {Plain.few_lie_face_down: always},
        "some card must lie face down": {
            Plain.few_lie_face_down: only_if(lambda g: g.face_down or not g.lays_face_down())
        },
        "a card that lies face down may not be named": {
            Plain.is_question: only_if(lambda g: set(g.cards).isdisjoint(g.face_down))
        },
        "the last seat answers for the cards that lie face down": {
            Plain.must_show: lambda g, must, seat: (
                must or (seat == g.seats - 1 and not set(g.named).isdisjoint(g.face_down))
            )
        },
        "a guess is right if nobody holds its cards": {
            Plain.is_right: or_if(lambda g: {*g.cards} <= {*g.solution, *g.face_down})
        },
    },
    "DEAL-9": {
        "the option hand_size is ignored": {Plain.hand_size: lambda *_: None},
        "the hands are not held to the hand size": {Plain.has_the_hand_size: always},
        "the hand size is only an upper limit": {
            Plain.has_the_hand_size: or_if(lambda g: g.sizes[0] < (g.hand_size() or 0))
        },
        "with a hand size, fewer cards than seats must still lie face down": {
            Plain.few_lie_face_down: lambda g, _: len(g.face_down) < g.seats
        },
        "it deals though the cards do not reach": {Plain.can_deal: or_if(Plain.hand_size)},
        "hands of nine are refused": {
            Plain.has_the_hand_size: only_if(lambda g: g.hand_size() != 9)
        },
    },
    "DEAL-6": {
        "a deal overwrites the running game's solution": {Plain.deal: _overwrite_the_solution},
        "a shown card is handed over": {
            Plain.show: lambda g, _: (
                g.hands[g.seat].remove(g.card),
                g.hands[g.asker].append(g.card),
            )
        },
        "a shown card leaves the hand": {
            Plain.show: then(lambda g: g.hands[g.seat].remove(g.card))
        },
        "a wrong guesser throws in its hand": {Plain.lose: then(lambda g: g.hands[g.seat].clear())},
    },
}
