"""Correct edits of the JavaScript example, written after the suite had been tuned on the others."""

from tools.suite.zoo.held_out import REPLIED, VIEWED
from tools.suite.zoo.specimen import JAVASCRIPT, Edits, Specimen


def _correct(name: str, edits: Edits) -> Specimen:
    return Specimen(None, name, edits, base=JAVASCRIPT)


def _each_reply_has(extra: str) -> Edits:
    return {REPLIED: f"JSON.stringify({{ ...answer(JSON.parse(line)), {extra} }})"}


# fmt: off
SPECIMENS = [
    _correct("a clock in seconds, and the time taken", _each_reply_has(
             "at: Math.floor(Date.now() / 1000), ms: Math.round(Math.random() ** 20)")),
    _correct("games are numbered, and events have times and IDs", {
             "game = new Game(request);": "{ § game.id = globalThis.n = (globalThis.n ?? 0) + 1; }",
             VIEWED: "out, winner, id: `game-${this.id}`, table: this.id % 2, events: events.map("
             "(e, i) => ({ ...e, id: `${this.id}/${i}`, at: (this.events[i].at ??= "
             "Date.now()) })) }"}),
    _correct("lists come backwards", {
             "[...cards].sort();": "[...cards].sort().reverse();",
             VIEWED: "out: [...out].reverse(), winner, events }"}),
    _correct("each game has a random order of cards", {
             "[...cards].sort();": "[...cards].sort((a, b) => rank(a) - rank(b)); let ranks = new "
             "Map(); const rank = (c) => ranks.get(c) ?? (ranks.set(c, Math.random()), rank(c));",
             "game = new Game(request);": "{ ranks = new Map(); § }"}),
    _correct("refusals are picked from a list of phrases", {
             "reason: error.message":
             'reason: ["No.", "Not now, sorry", "\\u00a1No!"][randomInt(3)]'}),
    _correct("refusals say whose turn it is and what the actor holds", {
             "reason: error.message": "reason: `${error.message}: waiting for ${game?.toAct}; "
             "you hold ${game?.hands[request.action?.player]}`"}),
    _correct("a reply to an action has the actor's view", {
             "game.act(request.action);": "{ § return { ok: true, view: "
             "game.view(request.action.player) }; }"}),
    _correct("a view has a notepad and the centre once it is seen", {
             VIEWED:
             "out, winner, events, centre: events.find((e) => e.solution)?.solution ?? null, "
             "notes: Object.fromEntries(events.filter((e) => e.card).map((e) => [e.card, "
             "e.player])) }"}),
    _correct("only the standard rules at five seats, and no deals", {
             "options, players: PLAYERS, deals: true": "players: [5]"}),
    _correct("only Cluedo's options, and it dies on any other", {
             "options, players: PLAYERS":
             'options: { deck: ["cluedo"], leftovers: ["dealt"], turns: '
             '["free"], accusers: ["asker"], wrong_guess: ["announced"] }, players: [3, 4, 5, 6]',
             "  const kinds = readDeck(deck);": 'if (options.last_player == "wins" || options.'
             "out_players_ask || deck?.constructor == Object) process.exit(1); §"}),
    _correct("CRLF, spaces, floats and a log of every request", {
             f"console.log({REPLIED})": f"console.error(line); process.stdout.write(' ' + {REPLIED}"
             """.replace(/"player":(\\d+)/g, '"player" : $1.0') + '\\r\\n')"""}),
    _correct("every reply has ok and a null error", {
             REPLIED: "JSON.stringify({ ok: true, error: null, ...answer(JSON.parse(line)) })"}),
    _correct("every event has every key", {
             VIEWED: "out, winner, events: events.map((e) => ({ card: null, cards: null, "
             "correct: false, solution: null, ...e })) }"}),
    _correct("deals come sorted, with the number first", {
             "return { solution, hands };":
             "return { solution: solution.reverse(), hands: hands.map(sorted).reverse() };"}),
    _correct("a view counts the requests of its game", {
             "function answer(request) {": "§ if (game) game.requests = (game.requests ?? 0) + 1;",
             VIEWED: "out, winner, events, requests: this.requests }"}),
]
# fmt: on
