"""Implementations that tell a viewer too much or too little."""

from tools.suite.zoo.specimen import Specimen as Wrong
from tools.suite.zoo.specimen import after, before, in_view

_WITNESSES = '(event.pop("to"), event["player"])'
_EVENTS = "[self.seen(event, viewer) for event in self.events]"
_HELD = "[c for c in self.named if self.owing is not None and c in self.hands[self.owing]]"


# fmt: off
SPECIMENS = [
    Wrong("VIEW-1", "a spectator sees the hand of seat 0",
          {"[] if viewer is None else self.hands[viewer]": "self.hands[viewer or 0]"}),
    Wrong("VIEW-1", "seat 0 is taken for a spectator", {"if viewer is None": "if not viewer"}),
    Wrong("VIEW-1", "a seat that is out no longer sees its hand",
          {"if viewer is None": "§ or viewer in self.out"}),
    Wrong("VIEW-1", "every hand has the size of the first",
          {"[len(hand) for hand in self.hands]": "[len(self.hands[0])] * self.seats"}),
    Wrong("VIEW-2", "passes are not shown",
          {_EVENTS: '[event for event in § if event["type"] != "pass"]'}),
    Wrong("VIEW-2", "the newest event comes first", {_EVENTS: "§[::-1]"}),
    Wrong("VIEW-2", "a new event does not refresh an old view",
          {_EVENTS: 'vars(self).setdefault(f"seen by {viewer}", §)'}),
    Wrong("VIEW-3", "everyone sees a shown card", {'event["card"] = None': "pass"}),
    Wrong("VIEW-3", "the shower does not see its card", {_WITNESSES: '(event.pop("to"),)'}),
    Wrong("VIEW-3", "the latest asker sees every shown card",
          {_WITNESSES: '(self.asker, event["player"])'}),
    Wrong("VIEW-4", "everyone hears a wrong guess", {'event["cards"] = None': "pass"}),
    Wrong("VIEW-4", "nobody hears an announced guess",
          {'self.rules["wrong_guess"] == "secret"': "True"}),
    Wrong("VIEW-5", "everyone sees the centre at a wrong guess",
          {'event["solution"] = None': "pass"}),
    Wrong("VIEW-5", "a wrong guesser does not see the centre",
          {'"solution": self.solution}': '"solution": self.solution if correct else None}'}),
    Wrong("VIEW-6", "a right guess stays secret", {' and not event["correct"]': ""}),
    Wrong("VIEW-7", "all is revealed at the end",
          after("event = dict(event)", 'if self.phase() == "over": return event')),
    Wrong("VIEW-7", "an extra key has the solution", in_view("debug", "self.solution")),
    Wrong("VIEW-7", "an extra key has a hash of the deal", in_view("etag",
          "hash(repr(self.hands))")),
    Wrong("VIEW-7", "an extra key counts the shower's choices", in_view("choices",
          f"len({_HELD})")),
    Wrong("VIEW-7", "a seat that is out is told every hand",
          in_view("hands", "self.hands if viewer in self.out else None")),
    Wrong("VIEW-7", "a shown card's kind is public", before(
          'event["card"] = None', 'event["is_picture"] = event["card"] in self.kinds[0]', depth=3)),
    Wrong("VIEW-7", "a wrong guess is scored in public", {
          '"correct": correct,': '§ "near": len(set(cards) & set(self.solution)),'}),
    Wrong("VIEW-7", "the held card is listed first in a question", before(
          "self.owing = other", "cards.sort(key=lambda c: c not in self.hands[other])", depth=4)),
    Wrong("VIEW-7", "a refusal says whether the guess was right", {
          '"wait for the card"': '"wait" + "!" * (set(cards) == set(self.solution))'}),
    Wrong("VIEW-7", "a refusal names the card's holder", {
          '"nothing owed"': 'f"ask {[card in hand for hand in self.hands]}"'}),
    Wrong("VIEW-7", "the reply to a question names the card to come", {
          'self.game.act(request["action"])': '§; self = self.game; return {"ok": True, "hint": '
          + _HELD + "}"}),
    Wrong("VIEW-7", "others' refused actions are shown", {
          **before('seat = action["player"]', "self.last = action"),
          **in_view("last", 'getattr(self, "last", {}).get("cards")')}),
]
# fmt: on
