"""Wrong edits of the JavaScript example, written after the suite had been tuned on the others."""

from tools.suite.zoo.specimen import JAVASCRIPT, Edits, Specimen

VIEWED = "out, winner, events }"
REPLIED = "JSON.stringify(answer(JSON.parse(line)))"
_ASKED = "this.asker = player;"
_SHOWN = "this.owing = null;\n"
_HOLDS = "cards.some((card) => this.hands[seat].includes(card))"
_NEXT = "this.leftOf(this.asker).find((seat) => this.mayAsk(seat))"
_OUT = "else this.out.push(player);"
_DRAW = "pack.splice(randomInt(pack.length), 1)"
_GUESSING = 'need(oneOfEach(this.kinds, cards), "ACCUSE-1");'
_CORRECT = "same(cards, this.solution)"
_HIDING = 'event.type === "show" && viewer !== asker'


def _wrong(rule: str, name: str, edits: Edits) -> Specimen:
    return Specimen(rule, name, edits, base=JAVASCRIPT)


def _also_sees(extra: str) -> Edits:
    return {VIEWED: f"out, winner, events, {extra} }}"}


# fmt: off
SPECIMENS = [
    _wrong("OPTION-1", "values are compared loosely",
           {"OPTIONS[name].includes(value)": "OPTIONS[name].some((v) => v == value)"}),
    _wrong("DECK-1", "the ten is read as the ace", {
           _HOLDS: 'cards.some((c) => this.hands[seat].includes(c == "10H" ? "AH" : c))'}),
    _wrong("DEAL-2", "the last hand is not checked", {
           "same([...solution, ...hands.flat()], kinds.flat())":
           "hands.slice(0, -1).flat().every((c, i, all) => all.indexOf(c) == i"
           " && kinds.flat().includes(c) && !solution.includes(c))"}),
    _wrong("DEAL-6", "a shown card leaves the hand", {
           _SHOWN: "§ this.hands[player] = this.hands[player].filter((c) => c != card);"}),
    _wrong("PLAY-1", "the seat after the last exists", {"player < this": "player <= this"}),
    _wrong("PLAY-2", "a game that nobody won is open to questions", {
           'need(this.phase !== "over", "PLAY-2")': 'need(this.winner === null, "PLAY-2")'}),
    _wrong("PLAY-3", "a refused show is logged", {
           'need(this.hands[player].includes(card), "SHOW-3");':
           'if (!this.hands[player].includes(card)) this.events.push({ type: "pass", '
           'player }); §'}),
    _wrong("PLAY-3", "three refusals in a row forfeit the turn", {
           "if (error instanceof Refusal)": 'if (request.op == "act" && game.phase == "ask" && '
           "(game.slips = (game.slips ?? 0) + 1) == 3) game.asker = game.toAct; §",
           "game.act(request.action);": "{ § game.slips = 0; }"}),
    _wrong("ASK-1", "repeated cards are merged", {"this.ask(player, sorted(cards))":
           "this.ask(player, sorted(new Set(cards)))"}),
    _wrong("ASK-2", "a card that the asker was shown may not be named again", {
           _ASKED:
           "need(!this.events.some((e) => e.asker === player && cards.includes(e.card))); §"}),
    _wrong("ASK-2", "a third asking of one question is refused", {
           _ASKED: 'need(this.events.filter((e) => e.type == "ask" && same(e.cards, cards))'
           ".length < 2); §"}),
    _wrong("TURN-3", "only one seat that is out is skipped", {
           _NEXT: "this.leftOf(this.asker)[this.mayAsk(this.leftOf(this.asker)[0]) ? 0 : 1]"}),
    _wrong("TURN-3", "the asker goes again after a lapse", {
           "if (this.asker === null) return 0;": '§ if (this.events.at(-1).type == "pass") '
           "return this.asker;"}),
    _wrong("TURN-3", "turns wrap at four seats", {
           _NEXT:
           "this.leftOf(this.asker).find((s) => this.mayAsk(s) && (s < 4 || this.out.length))"}),
    _wrong("TURN-3", "the turn goes right after 64 questions", {
           _NEXT:
           '(this.events.filter((e) => e.type == "ask").length > 64 ? this.leftOf(this.asker)'
           ".slice(0, -1).reverse() : this.leftOf(this.asker)).find((s) => this.mayAsk(s))"}),
    _wrong("ANSWER-1", "the question goes to three seats at most",
           {"this.leftOf(player).slice(0, -1)": "§.slice(0, 3)"}),
    _wrong("ANSWER-2", "a seat with both cards passes", {
           _HOLDS: "cards.filter((card) => this.hands[seat].includes(card)).length == 1"}),
    _wrong("ANSWER-2", "a card is not shown to the same asker twice", {
           _HOLDS: "cards.some((card) => this.hands[seat].includes(card) && "
           "!this.events.some((e) => e.card == card && e.asker == player))"}),
    _wrong("ANSWER-3", "the second seat to go out stops answering",
           {_HOLDS: "§ && this.out[1] !== seat"}),
    _wrong("ANSWER-4", "the asker passes its own lapsed question", {
           "// ANSWER-1\n    }": '\n} if (this.owing === null) this.events.push({ type: "pass", '
           "player });"}),
    _wrong("SHOW-1", "seat 0 cannot owe a card", {
           'this.owing === null ? "ask" : "show"': 'this.owing ? "show" : "ask"'}),
    _wrong("SHOW-2", "cards of earlier questions may be shown",
           {"this.named = cards;": "this.named.push(...cards);"}),
    _wrong("SHOW-4", "a card that was shown before must be shown again", {
           _SHOWN: "const old = this.events.find((e) => e.type == 'show' && e.player == player && "
           "e.asker == this.asker && this.named.includes(e.card)); need(!old || old.card "
           "== card); §"}),
    _wrong("ACCUSE-5", "no guess after a lapsed question",
           {_GUESSING: '§ need(this.events.at(-1)?.type != "pass");'}),
    _wrong("ACCUSE-5", "guesses must go round to the left", {
           _GUESSING: '§ const last = this.events.at(-1); need(last?.type != "accuse" || '
           "this.leftOf(this.asker).indexOf(player) > "
           "this.leftOf(this.asker).indexOf(last.player));"}),
    _wrong("ACCUSE-6", "a guess must repeat the question to win",
           {_CORRECT: "§ && same(cards, this.named)"}),
    _wrong("ACCUSE-7", "suits are ignored in a guess", {
           _CORRECT: "same(cards.map((c) => c[0]), this.solution.map((c) => c[0]))"}),
    _wrong("ACCUSE-7", "only the latest wrong guesser is out", {_OUT: "else this.out = [player];"}),
    _wrong("END-1", "four seats out end any game",
           {"this.out.length === this.hands.length": "§ || this.out.length === 4"}),
    _wrong("END-2", "the game ends with no winner when one player is left",
           {"this.out.length === this.hands.length": "this.out.length >= this.hands.length - 1"}),
    _wrong("VIEW-3", "a spectator sees shown cards", {_HIDING: "§ && viewer !== null"}),
    _wrong("VIEW-3", "a spectator is taken for asker 0",
           {_HIDING: 'event.type === "show" && +viewer !== asker'}),
    _wrong("VIEW-3", "looking blanks a card for everyone", {
           "event.card = null;": "event.card = this.events[at].card = null;",
           "...event }) =>": "...event }, at) =>"}),
    _wrong("VIEW-5", "seats that are out see others' looks at the centre",
           {"event.solution = null;": "if (!this.out.includes(viewer)) §"}),
    _wrong("VIEW-7", "the hand is turned by the place of the hidden number", {
           "[] : hands[viewer]":
           '[] : /[2-5]H/.test(this.solution[0]) ? [...hands[viewer]].reverse()'
           " : hands[viewer]"}),
    _wrong("VIEW-7", "a show says whether there was a choice", {
           "card, asker: this.asker }": "card, asker: this.asker, forced: this.named.filter((c) => "
           "this.hands[player].includes(c)).length == 1 }"}),
    _wrong("VIEW-7", "a lapse says whether the asker was bluffing", _also_sees(
           'bluff: this.events.at(-1)?.type == "pass" && phase == "ask" && '
           "this.named.some((c) => hands[this.asker].includes(c))")),
    _wrong("VIEW-7", "only the last of five seats is told a neighbour's card",
           _also_sees("peek: viewer === 4 && hands.length == 5 ? hands[0][0] : null")),
    _wrong("VIEW-7", "the solution is inside a random token", _also_sees(
           'token: require("node:crypto").randomUUID() + "." + btoa(escape(this.solution))')),
    _wrong("VIEW-7", "a secret guess shows after the end",
           _also_sees('guesses: phase == "over" ? this.events.map((e) => e.cards) : []')),
    _wrong("VIEW-7", "a view has the solution after twenty questions", _also_sees(
           'hint: this.events.filter((e) => e.type == "ask").length > 20 ? this.solution : null')),
    _wrong("VIEW-7", "a refused show says that the card is hidden", {
           '"SHOW-3"': 'this.solution.includes(card) ? "nobody has it" : "not yours"'}),
    _wrong("VIEW-7", "a wrong guess is told who holds its cards", {
           "game.act(request.action);":
           '{ § if (request.action.type == "accuse") return { ok: true, '
           "held: request.action.cards.map((c) => game.hands.findIndex((h) => "
           "h.includes(c))) }; }"}),
    _wrong("DEAL-5", "the solution is drawn by rounding", {
           "kind[randomInt(kind.length)]": "kind[Math.round(Math.random() * (kind.length - 1))]"}),
    _wrong("DEAL-5", "the last card of the pack is always dealt last",
           {_DRAW: "pack.splice(randomInt(Math.max(1, pack.length - 1)), 1)"}),
    _wrong("DEAL-5", "the pack is shuffled by ten swaps", {
           _DRAW: "pack.splice(0, 1)", "const hands = Array":
           "for (let n = 0; n < 10; n++) { const "
           "[i, j] = [0, 0].map(() => randomInt(pack.length)); [pack[i], pack[j]] = [pack[j], "
           "pack[i]]; } §"}),
    _wrong("DEAL-5", "the King of Hearts is never hidden at five seats", {
           "const pack =":
           'if (players == 5 && solution[0] == "KH") return deal({ rules, players }); §'}),
    _wrong("DEAL-5", "no hand is all of one kind", {
           "return { solution, hands };": "if (hands[0].length > 3 && hands.some((h) => kinds.some("
           "(k) => h.every((c) => k.includes(c))))) return deal({ rules, players }); §"}),
    _wrong("VIEW-2", "the events of the 100th game start with the last game's", {
           "game = new Game(request);": "{ const old = game; § game.count = (old?.count ?? 0) + 1; "
           "if (game.count % 100 == 0) game.events = old.events; }"}),
    _wrong("ANSWER-2", "who answers is remembered from an earlier game", {
           _HOLDS: "((globalThis.memo ??= {})[[seat, cards, this.hands.length]] ??= §)"}),
]
# fmt: on
