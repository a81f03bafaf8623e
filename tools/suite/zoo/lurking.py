"""Faults that no short game shows: of the shuffle, of long games, of one card, or left behind."""

from tools.suite.zoo.misplaying import ASKED
from tools.suite.zoo.specimen import Specimen as Wrong
from tools.suite.zoo.specimen import after, before

_SHUFFLE = "RANDOM.shuffle(pack)"
_DRAW = "RANDOM.choice(kind)"
_SWAP = "for i in range({}): j = RANDOM.randrange({}); pack[i], pack[j] = pack[j], pack[i]"


# fmt: off
SPECIMENS = [
    Wrong("DEAL-5", "the solution is never shuffled", {_DRAW: "kind[0]"}),
    Wrong("DEAL-5", "the last card of a kind is never hidden", {_DRAW: "RANDOM.choice(kind[:-1])"}),
    Wrong("DEAL-5", "one random number picks the whole solution", {
          f"[{_DRAW} for": "[kind[int(x * len(kind))] for x in [RANDOM.random()] for"}),
    Wrong("DEAL-5", "cards are dealt kind by kind", {_SHUFFLE:
          "§; pack.sort(key=kinds[0].__contains__)"}),
    Wrong("DEAL-5", "each card is swapped with any card", {_SHUFFLE: _SWAP.format(*[
          "len(pack)"] * 2)}),
    Wrong("DEAL-5", "no card stays in its place", {_SHUFFLE: _SWAP.format("1, len(pack)", "i")}),
    Wrong("DEAL-5", "the pack is sorted by coin tosses", {
          "import sys": "import functools, sys",
          _SHUFFLE: "pack.sort(key=functools.cmp_to_key(lambda *_: RANDOM.random() - 0.5))"}),
    Wrong("DEAL-5", "the pack is only cut",
          {_SHUFFLE: "cut = RANDOM.randrange(len(pack)); pack = pack[cut:] + pack[:cut]"}),
    Wrong("DEAL-5", "the shuffle has a 16-bit seed", before(
          "solution = [RANDOM", "RANDOM = random.Random(SEEDS.getrandbits(16))", depth=1)
          | {"RANDOM = random.Random(1)": "SEEDS = random.Random(1)"}),
    Wrong("DEAL-2", "its own deal drops the leftovers",
          {"pack[seat::players]": "§[: len(pack) // players]"}),
    Wrong("DEAL-3", "it deals to a table with no even deal",
          {"len(pack) % players == 0": "True"}),
    Wrong("VIEW-2", "only the latest 256 events are kept",
          {"for event in self.events]": "for event in self.events[-256:]]"}),
    Wrong("ASK-2", "a game has at most 500 questions", before(
          ASKED, 'need(sum(e["type"] == "ask" for e in self.events) < 500, "enough")')),
    Wrong("ANSWER-2", "seat 4 overlooks the nine", {
          "card in self.hands[other]": '§ and (other, card) != (4, "9H")'}),
    Wrong("ACCUSE-6", "a right guess of KS is wrong",
          {"set(cards) == set(self.solution)": '§ and "KS" not in cards'}),
    Wrong("ACCUSE-7", "players stay out in the next game", {
          "self.out: list[int] = []": "self.out = OUT", **after("RANDOM = random.Random(1)",
          "OUT = []", depth=0)}),
    Wrong("OPTION-1", "options carry over to the next game", {
          "{name: values[0] for name, values in OPTIONS.items()} | rules":
          "RULES; RULES.update(rules)", **after("RANDOM = random.Random(1)",
          "RULES = {name: values[0] for name, values in OPTIONS.items()}", depth=0)}),
]
# fmt: on
