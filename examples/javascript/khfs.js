// The King of Hearts Has Five Sons, with every option. IDs such as ASK-1 are in spec/rules.md.
// Speaks spec/protocol.md on standard input and output: node examples/javascript/khfs.js
"use strict";
const { randomInt } = require("node:crypto");
const readline = require("node:readline");

const WEAPONS = "knife candlestick revolver rope pipe wrench";
const ROOMS = "hall lounge dining kitchen ballroom conservatory billiard library study";
const DECKS = {
  khfs: ["JC JD JH JS QC QD QH QS KC KD KH KS", "AH 2H 3H 4H 5H 6H 7H 8H 9H 10H"],
  cluedo: ["scarlet mustard white green peacock plum", WEAPONS, ROOMS],
  orchid: ["scarlet mustard orchid green peacock plum", WEAPONS, ROOMS],
  master: [
    "scarlet mustard white green peacock plum rose gray brunette peach",
    `${WEAPONS} poison horseshoe`,
    "dining kitchen conservatory billiard library studio " +
      "courtyard gazebo drawing carriage trophy fountain",
  ],
};
// The standard value of each option, then the others.
const OPTIONS = {
  leftovers: ["none", "dealt", "face_up", "face_down"],
  turns: ["in_order", "free", "after_shower"],
  out_players_ask: [false, true],
  accusers: ["anyone", "asker", "turn"],
  wrong_guess: ["secret", "announced"],
  last_player: ["plays_on", "wins"],
  answers: ["first", "all", "chosen"],
  shown_to: ["asker", "everyone"],
  out_hand: ["kept", "revealed"],
};
const UNDEALT = ["face_up", "face_down"]; // each is also the key for the cards that lie so
const HAND_SIZES = Array.from({ length: 31 }, (_, i) => i + 1); // no deck reaches further
const PLAYERS = [2, 3, 4, 5, 6, 7, 8, 9, 10];

// A broken rule throws. Every check comes before any change, so nothing needs undoing (PLAY-3).
class Refusal extends Error {}
function need(condition, rule) {
  if (!condition) throw new Refusal(rule);
}

const isName = (name) => typeof name === "string" && name !== "" && [...name].length <= 40;
const sorted = (cards) => [...cards].sort(); // a fixed order gives nothing away (VIEW-7)
const same = (a, b) => JSON.stringify(sorted(a)) === JSON.stringify(sorted(b));
const oneOfEach = (kinds, cards) =>
  cards.length === kinds.length && kinds.every((kind) => cards.some((c) => kind.includes(c)));

// Returns the deck as a list of kinds, each a list of cards.
function readDeck(deck) {
  if (Object.keys(DECKS).includes(deck)) return DECKS[deck].map((kind) => kind.split(" "));
  need(typeof deck === "object" && deck !== null && !Array.isArray(deck), "OPTION-1");
  const kinds = Object.values(deck);
  const cards = kinds.flat();
  need(kinds.length >= 2 && kinds.length <= 8, "DECK-2");
  need(kinds.every((kind) => Array.isArray(kind) && kind.length >= 2), "DECK-2");
  need(Object.keys(deck).every(isName) && cards.every(isName), "DECK-2");
  need(cards.length <= 64 && new Set(cards).size === cards.length, "DECK-2");
  need(kinds.reduce((ways, kind) => ways * kind.length, 1) <= 50000, "DECK-2");
  return kinds;
}

// The checks that `new` and `deal` share. Returns the kinds of the deck.
function checkTable({ deck = "khfs", hand_size, ...options }, players) {
  for (const [name, value] of Object.entries(options)) {
    need(Object.hasOwn(OPTIONS, name) && OPTIONS[name].includes(value), "OPTION-1");
  }
  if (hand_size !== undefined) {
    need(HAND_SIZES.includes(hand_size) && UNDEALT.includes(options.leftovers), "OPTION-1");
  }
  const kinds = readDeck(deck);
  need(PLAYERS.includes(players), "TABLE-1");
  return kinds;
}

function deal({ rules, players }) {
  const kinds = checkTable(rules, players);
  const solution = kinds.map((kind) => kind[randomInt(kind.length)]); // DEAL-1
  const pack = kinds.flat().filter((card) => !solution.includes(card));
  const each = rules.hand_size ?? Math.floor(pack.length / players);
  const leftOver = rules.leftovers === "dealt" ? 0 : pack.length - each * players;
  need(leftOver >= 0, "DEAL-9");
  need(leftOver === 0 || UNDEALT.includes(rules.leftovers), "DEAL-3");
  const hands = Array.from({ length: players }, () => []);
  for (let i = 0; pack.length > leftOver; i++) {
    hands[i % players].push(...pack.splice(randomInt(pack.length), 1)); // DEAL-5
  }
  return { solution, hands, ...(UNDEALT.includes(rules.leftovers) && { [rules.leftovers]: pack }) };
}

class Game {
  asker = null; // who asked the last question
  named = []; // the cards of that question
  waiting = []; // the seats that it has yet to go to
  owing = null; // who owes a card
  showed = null; // who last showed a card for it
  accused = false; // whether anyone has accused since
  out = [];
  winner = null;
  events = []; // in full: view() hides what a viewer did not see

  constructor({ rules, solution, hands, face_up = [], face_down = [] }) {
    const kinds = checkTable(rules, hands.length);
    this.faceUp = rules.leftovers === "face_up" ? sorted(face_up) : [];
    const faceDown = rules.leftovers === "face_down" ? face_down : [];
    this.faceDownCount = faceDown.length; // play needs no more of them, so none can leak (VIEW-11)
    need(oneOfEach(kinds, solution), "DEAL-1");
    need(same([...solution, ...hands.flat(), ...this.faceUp, ...faceDown], kinds.flat()), "DEAL-2");
    const sizes = hands.map((hand) => hand.length);
    const spread = Math.max(...sizes) - Math.min(...sizes);
    if (rules.leftovers === "dealt") need(spread <= 1, "DEAL-4");
    else need(spread === 0, "DEAL-3");
    if (rules.hand_size) {
      need(sizes[0] === rules.hand_size, "DEAL-9");
    } else {
      need(this.faceUp.length < hands.length, "DEAL-7");
      need(faceDown.length < hands.length, "DEAL-8");
    }
    Object.assign(this, { rules, kinds, solution: sorted(solution), hands: hands.map(sorted) });
  }

  get phase() {
    if (this.winner !== null || this.out.length === this.hands.length) return "over"; // END-1
    return this.owing === null ? "ask" : "show";
  }

  get toAct() {
    if (this.phase === "show") return this.owing;
    if (this.phase === "over" || this.rules.turns === "free") return null; // TURN-4
    const shower = this.rules.turns === "after_shower" ? this.showed : null; // TURN-5
    const last = shower ?? this.asker ?? -1; // TURN-2
    return this.leftOf(last).find((seat) => this.mayAsk(seat)); // TURN-3
  }

  // Every seat, going left from `seat` and ending with it.
  leftOf(seat) {
    return this.hands.map((_, i) => (seat + 1 + i) % this.hands.length);
  }

  mayAsk(seat) {
    return this.rules.out_players_ask || !this.out.includes(seat);
  }

  hasTurn(seat) {
    return this.toAct === null || this.toAct === seat;
  }

  act({ type, player, cards, card, to }) {
    need(player >= 0 && player < this.hands.length, "PLAY-1");
    need(this.phase !== "over", "PLAY-2");
    if (type === "ask") this.ask(player, sorted(cards), to);
    if (type === "show") this.show(player, card);
    if (type === "accuse") this.accuse(player, sorted(cards));
  }

  ask(player, cards, to) {
    const others = this.leftOf(player).slice(0, -1); // never the asker (ANSWER-4)
    const chosen = this.rules.answers === "chosen";
    need(oneOfEach(this.kinds, cards), "ASK-1");
    need(this.owing === null, "ASK-3");
    need(!chosen || others.includes(to), "ASK-4");
    need(this.mayAsk(player), "TURN-1");
    need(this.hasTurn(player), this.asker === null ? "TURN-2" : "TURN-3");
    Object.assign(this, { asker: player, named: cards, showed: null, accused: false });
    this.events.push({ type: "ask", player, cards, ...(chosen && { to }) });
    this.waiting = chosen ? [to] : others; // ANSWER-6
    this.goRound();
  }

  goRound() {
    while (this.owing === null && this.waiting.length > 0) {
      const seat = this.waiting.shift();
      if (this.named.some((card) => this.hands[seat].includes(card))) this.owing = seat; // ANSWER-2
      else this.events.push({ type: "pass", player: seat }); // ANSWER-1
    }
  }

  show(player, card) {
    need(player === this.owing, "SHOW-1");
    need(this.named.includes(card), "SHOW-2");
    need(this.hands[player].includes(card), "SHOW-3");
    this.owing = null;
    this.showed = player;
    this.events.push({ type: "show", player, card, asker: this.asker });
    if (this.rules.answers === "all") this.goRound(); // ANSWER-5
  }

  accuse(player, cards) {
    const { accusers, out_hand } = this.rules;
    need(oneOfEach(this.kinds, cards), "ACCUSE-1");
    need(this.asker !== null || accusers === "turn", "ACCUSE-2");
    need(this.owing === null, "ACCUSE-3");
    need(!this.out.includes(player), "ACCUSE-4");
    const hasJustAsked = player === this.asker && !this.accused;
    if (accusers === "asker") need(hasJustAsked, "ACCUSE-5");
    if (accusers === "turn") need(hasJustAsked || this.hasTurn(player), "ACCUSE-5"); // ACCUSE-8
    this.accused = true;
    const correct = same(cards, this.solution);
    const event = { type: "accuse", player, cards, correct, solution: this.solution };
    if (!correct && out_hand === "revealed") event.hand = this.hands[player]; // VIEW-9
    this.events.push(event);
    if (correct) this.winner = player; // ACCUSE-6
    else this.out.push(player); // ACCUSE-7
    const left = this.leftOf(player).filter((seat) => !this.out.includes(seat));
    if (this.rules.last_player === "wins" && left.length === 1) this.winner = left[0]; // END-2
  }

  // `viewer` is a seat, or null for a spectator.
  view(viewer) {
    const events = this.events.map(({ asker, ...event }) => {
      if (viewer === event.player) return event;
      const seesCard = viewer === asker || this.rules.shown_to === "everyone"; // VIEW-3, VIEW-8
      if (event.type === "show" && !seesCard) event.card = null;
      if (event.type === "accuse" && !event.correct) {
        if (this.rules.wrong_guess !== "announced") event.cards = null; // VIEW-4
        event.solution = null; // VIEW-5
      }
      return event;
    });
    const { hands, faceUp, phase, toAct, out, winner } = this;
    const hand = viewer === null ? [] : hands[viewer]; // VIEW-1
    const sizes = hands.map((cards) => cards.length);
    const leftOver = { face_up: faceUp, face_down_count: this.faceDownCount }; // VIEW-10, VIEW-11
    return { hand, hand_sizes: sizes, ...leftOver, phase, to_act: toAct, out, winner, events };
  }
}

function hello() {
  const options = { deck: ["cluedo", "orchid", "master", "custom"], hand_size: HAND_SIZES };
  for (const [name, values] of Object.entries(OPTIONS)) options[name] = values.slice(1);
  return { protocol: 1, name: "khfs JavaScript example", options, players: PLAYERS, deals: true };
}

let game;
function answer(request) {
  try {
    if (request.op === "hello") return hello();
    if (request.op === "deal") return deal(request);
    if (request.op === "view") return game.view(request.player);
    if (request.op === "new") game = new Game(request);
    if (request.op === "act") game.act(request.action);
    return { ok: true };
  } catch (error) {
    if (error instanceof Refusal) return { ok: false, reason: error.message };
    throw error;
  }
}

readline.createInterface({ input: process.stdin, crlfDelay: Infinity }).on("line", (line) => {
  console.log(JSON.stringify(answer(JSON.parse(line))));
});
