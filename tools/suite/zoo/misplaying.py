"""Implementations that set up or play a game wrongly."""

from tools.suite.zoo.specimen import Specimen as Wrong
from tools.suite.zoo.specimen import after, before, unchecked

ASKED = "self.asker, self.named = seat, cards"
_SHOWN = 'need(card in self.hands[seat], "not held")'
_ASKING = 'need(self.one_of_each(cards), "bad question")'
_GUESSING = 'need(self.one_of_each(cards), "bad guess")'
_HOLDS = "any(card in self.hands[other] for card in cards)"
_ANSWERERS = "self.left_of(seat)[:-1]"
_NEXT = "next(filter(self.may_ask, self.left_of(self.asker)), None)"
_CORRECT = "set(cards) == set(self.solution)"
_OUT = "self.out.append(seat)"

# fmt: off
SPECIMENS = [
    Wrong("OPTION-1", "unknown options are ignored",
          {'rules.keys() - {"deck"}': "rules.keys() & OPTIONS.keys()"}),
    Wrong("OPTION-1", "unknown values are accepted", unchecked("unknown value")),
    Wrong("OPTION-1", "a standard value cannot be spelt out",
          {"map(repr, OPTIONS[name])": "map(repr, OPTIONS[name][1:])"}),
    Wrong("DECK-1", "the ace is called 1H", {'"AH 2H': '"1H 2H'}),
    Wrong("DECK-1", "the King of Hearts is a number", {' KH KS", "AH': ' KS", "KH AH'}),
    Wrong("DECK-2", "a kind may have one card", {"len(kind) >= 2": "len(kind) >= 1"}),
    Wrong("DECK-2", "a question always has two cards",
          before(_ASKING, 'need(len(cards) == 2, "two cards")')),
    Wrong("TABLE-1", "one player is enough", {"2 <= players": "1 <= players"}),
    Wrong("TABLE-1", "ten players are too many", {"players <= 10": "players < 10"}),
    Wrong("DEAL-1", "any two cards may be hidden",
          {"self.one_of_each(solution)": "len(solution) == len(self.kinds)"}),
    Wrong("DEAL-1", "the centre must be given picture first",
          {"self.one_of_each(solution)": "§ and solution[0] in self.kinds[0]"}),
    Wrong("DEAL-2", "one card may be in two hands",
          {"sorted(held) == sorted(pack)": "len(held) == len(pack) and set(held) <= set(pack)"}),
    Wrong("DEAL-2", "hands are compared as sets",
          {"sorted(held) == sorted(pack)": "set(held) == set(pack)"}),
    Wrong("DEAL-3", "hand sizes are ignored", unchecked("bad sizes")),
    Wrong("DEAL-3", "leftovers are always dealt", {'== "dealt" else 0': '== "dealt" else 1'}),
    Wrong("DEAL-4", "uneven hands may differ by two", {"(1 if self": "(2 if self"}),
    Wrong("DEAL-4", "only the first seats may hold extra cards", before(
          "self.asker = -1", 'need(hands == sorted(hands, key=len, reverse=True), "sizes")')),
    Wrong("DEAL-6", "a shown card is handed over",
          after(_SHOWN, "self.hands[seat].remove(card)", "self.hands[self.asker].append(card)")),
    Wrong("DEAL-6", "a wrong guesser throws in its hand", after(_OUT, "self.hands[seat] = []")),
    Wrong("PLAY-1", "negative seats count from the end", {"0 <= seat <": "seat <"}),
    Wrong("PLAY-1", "seat numbers wrap round", {'seat = action["player"]': "§ % self.seats"}),
    Wrong("PLAY-2", "play goes on after the end", unchecked("game over")),
    Wrong("PLAY-2", "a second player may win",
          {'self.phase() != "over"': '§ or action["type"] == "accuse"'}),
    Wrong("PLAY-3", "a refused question replaces the open one",
          before('need(self.owing is None, "answer first")', "self.named = cards")),
    Wrong("PLAY-3", "a refused show settles the question",
          before('need(card in self.named, "not named")', "self.owing = None")),
    Wrong("PLAY-3", "a malformed guess puts the accuser out",
          before(_GUESSING, f"if not self.one_of_each(cards): {_OUT}")),
    Wrong("ASK-1", "a question may name two pictures",
          {_ASKING: 'need(len(cards) == len(self.kinds), "bad question")'}),
    Wrong("ASK-1", "the picture must be named first",
          after(_ASKING, 'need(cards[0] in self.kinds[0], "order")')),
    Wrong("ASK-2", "own cards may not be named",
          before(ASKED, 'need(not set(cards) & set(self.hands[seat]), "own card")')),
    Wrong("ASK-2", "a question may not be repeated",
          before(ASKED, 'need(cards != self.named, "asked already")')),
    Wrong("ASK-3", "a question may be asked while a card is owed", unchecked("answer first")),
    Wrong("TURN-1", "players who are out still ask",
          {'self.rules["out_players_ask"] or': "True or"}),
    Wrong("TURN-1", "the option out_players_ask is ignored",
          {'self.rules["out_players_ask"] or': ""}),
    Wrong("TURN-1", "play sticks after a wrong guess", {_NEXT: "self.left_of(self.asker)[0]"}),
    Wrong("TURN-2", "seat 1 begins", {"self.asker = -1": "self.asker = 0"}),
    Wrong("TURN-2", "any seat may begin", {"self.to_act() in (None, seat)": "§ or not self.named"}),
    Wrong("TURN-3", "the turn follows the shower",
          {'"to": self.asker})': "§; self.asker = seat"}),
    Wrong("TURN-3", "the turn follows a wrong guesser", {
          _NEXT: 'next(filter(self.may_ask, self.left_of(self.events[-1]["player"] if self.events'
                 ' and "correct" in self.events[-1] else self.asker)), None)'}),
    Wrong("TURN-3", "seats may ask out of turn",
          {"self.to_act() in (None, seat)": "§ or self.named"}),
    Wrong("TURN-3", "the last player gets no second turn",
          {"self.left_of(self.asker))": "self.left_of(self.asker)[:-1])"}),
    Wrong("TURN-4", "free turns go in order", {' or self.rules["turns"] == "free"': ""}),
    Wrong("TURN-4", "no seat asks twice running", before(
          ASKED, 'need(self.rules["turns"] != "free" or seat != self.asker, "twice")')),
    Wrong("ANSWER-1", "the question goes right", {_ANSWERERS: "§[::-1]"}),
    Wrong("ANSWER-1", "seats answer from seat 0 up", {_ANSWERERS: "sorted(§)"}),
    Wrong("ANSWER-1", "the question stops at the last seat",
          {_ANSWERERS: "range(seat + 1, self.seats)"}),
    Wrong("ANSWER-2", "only a seat with both cards shows", {_HOLDS: "all" + _HOLDS[3:]}),
    Wrong("ANSWER-2", "only the first named card counts",
          {_HOLDS: "cards[0] in self.hands[other]"}),
    Wrong("ANSWER-2", "the question goes on past the first holder", {"break": "continue"}),
    Wrong("ANSWER-3", "players who are out are skipped",
          {_ANSWERERS: "[other for other in § if other not in self.out]"}),
    Wrong("ANSWER-3", "players who are out always pass", {_HOLDS: "§ and other not in self.out"}),
    Wrong("ANSWER-3", "players who are out may not show",
          after(_SHOWN, 'need(seat not in self.out, "out")')),
    Wrong("ANSWER-4", "the asker answers too", {_ANSWERERS: "self.left_of(seat)"}),
    Wrong("ANSWER-4", "a lapsed question has no passes", after(
          '"player": other})', "if self.owing is None: del self.events[1 - self.seats:]")),
    Wrong("SHOW-1", "any holder may show", {"seat == self.owing": "self.owing is not None"}),
    Wrong("SHOW-1", "a show does not settle the question",
          {"\n        self.owing = None\n": "\n"}),
    Wrong("SHOW-2", "any card in the hand may be shown", unchecked("not named")),
    Wrong("SHOW-3", "any named card may be shown", unchecked("not held")),
    Wrong("SHOW-4", "the first held card must be shown", after(
          _SHOWN, 'need(card == next(c for c in self.named if c in self.hands[seat]), "first")')),
    Wrong("SHOW-4", "a lone card shows itself", after(
          "self.owing = other", "held = set(cards) & set(self.hands[other])",
          "if len(held) == 1: self.show(other, *held)", depth=4)),
    Wrong("ACCUSE-1", "a malformed guess counts as wrong", unchecked("bad guess")),
    Wrong("ACCUSE-1", "a guess may not name own cards",
          after(_GUESSING, 'need(not set(cards) & set(self.hands[seat]), "own card")')),
    Wrong("ACCUSE-1", "a wrong guess rules out each of its cards", after(
          _GUESSING, 'tried = {c for e in self.events if "correct" in e for c in e["cards"]}',
          'need(not tried & set(cards), "ruled out")')),
    Wrong("ACCUSE-2", "a guess may come before any question", unchecked("too early")),
    Wrong("ACCUSE-3", "a guess may come while a card is owed", unchecked("wait for the card")),
    Wrong("ACCUSE-4", "a player may guess again", unchecked("no second guess")),
    Wrong("ACCUSE-4", "whoever may ask may guess",
          {"need(seat not in self.out,": "need(self.may_ask(seat),"}),
    Wrong("ACCUSE-5", "only the asker may guess", {'self.rules["accusers"] == "anyone" or': ""}),
    Wrong("ACCUSE-5", "the option accusers is ignored", unchecked("not the asker")),
    Wrong("ACCUSE-5", "one guess for each question",
          before("correct = ", 'need("correct" not in self.events[-1], "one guess")')),
    Wrong("ACCUSE-6", "a guess is right only in order", {_CORRECT: "cards == self.solution"}),
    Wrong("ACCUSE-6", "the asker wins", {"self.winner = seat": "self.winner = self.asker"}),
    Wrong("ACCUSE-6", "seat 0 cannot win", {"self.winner is not None": "self.winner"}),
    Wrong("ACCUSE-6", "the winner is put out too", before("self.winner = seat", _OUT, depth=3)),
    Wrong("ACCUSE-7", "half right is right", {_CORRECT: "bool(set(cards) & set(self.solution))"}),
    Wrong("ACCUSE-7", "a wrong guess costs nothing", {_OUT: "pass"}),
    Wrong("ACCUSE-7", "a player is out until the next question", after(ASKED, "self.out = []")),
    Wrong("END-1", "the game goes on when all are out", {" or len(self.out) == self.seats": ""}),
    Wrong("END-1", "the last to go out wins", after(
          _OUT, "if len(self.out) == self.seats: self.winner = seat")),
    Wrong("END-2", "the last player always wins", {' and self.rules["last_player"] == "wins"': ""}),
    Wrong("END-2", "the option last_player is ignored", {"len(left) == 1 and": "False and"}),
]
# fmt: on
