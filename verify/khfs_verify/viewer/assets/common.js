// What every panel needs: the game's data, numbers and elements. Text only ever enters the page as
// a text node.
"use strict";

// `game` has the form that replay_data.py gives it. A live page has one view with one step, and
// calls `useGame` again whenever that changes.
let game, cardLabels, shortNames;
let centre, faceDown; // places are the seats, the centre, and any cards face down
let piles; // the places that are no hand
let reckoners; // everyone but the dealer

function useGame(data) {
  game = data;
  cardLabels = game.kinds.flatMap((kind) => kind.cards);
  shortNames = shortened(game.names);
  centre = game.names.length;
  faceDown = centre + 1;
  piles = game.faceDownCount ? [centre, faceDown] : [centre];
  reckoners = game.views.filter((view) => view.odds);
}

const byId = (id) => document.getElementById(id);
const pileName = (place) => (place === centre ? "Centre" : "Face down");
const sceneAt = (view, step) => game.scenes[view.scenes[step]];
const oddsAt = (view, step) => (view.odds && game.odds[view.odds[step]]) || null;
const withCommas = (count) => BigInt(count).toLocaleString("en");
const counted = (count, noun) => `${withCommas(count)} ${noun}${String(count) === "1" ? "" : "s"}`;
const seatColour = (seat) => (seat === null ? "var(--quiet)" : `var(--seat-${seat})`);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

// Right-to-left text must not reorder what stands around it.
const isolated = (text) => element("bdi", {}, text);

// The parts of a text, in which each count stays on one line. A very long one is set smaller.
function withWholeCounts(text) {
  const whole = (count) => element("span", { class: "count", style: `--length: ${count.length}` }, count);
  return text.split(/(\d{1,3}(?:,\d{3})+)/).map((part, index) => (index % 2 ? whole(part) : part));
}

const isRedLabel = (label) => game.isPack && /[♥♦]$/.test(label);
const isRed = (card) => isRedLabel(cardLabels[card]);

function share(count, deals) {
  return Number((BigInt(count) * 1000000n) / BigInt(deals)) / 1000000;
}

// Rounding never turns a doubt into a certainty.
function percent(count, deals) {
  const rounded = Math.round(100 * share(count, deals));
  if (rounded === 0 && count !== "0") return "<1";
  if (rounded === 100 && count !== deals) return ">99";
  return String(rounded);
}
