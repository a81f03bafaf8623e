// The game's data, and what every panel needs. Text only ever enters the page as a text node.
"use strict";

const game = JSON.parse(document.getElementById("game").textContent);
const cardLabels = game.kinds.flatMap((kind) => kind.cards);
const centre = game.names.length; // places are the seats, the centre, and any cards face down
const faceDown = centre + 1;
const piles = game.faceDownCount ? [centre, faceDown] : [centre]; // the places that are no hand
const pileName = (place) => (place === centre ? "Centre" : "Face down");
const lastStep = game.views[0].scenes.length - 1;
const reckoners = game.views.filter((view) => view.odds); // everyone but the dealer

const byId = (id) => document.getElementById(id);
const sceneAt = (view, step) => game.scenes[view.scenes[step]];
const oddsAt = (view, step) => (view.odds && game.odds[view.odds[step]]) || null;
const withCommas = (count) => BigInt(count).toLocaleString("en");
const counted = (count, noun) => `${withCommas(count)} ${noun}${String(count) === "1" ? "" : "s"}`;
const seatColour = (seat) => (seat === null ? "var(--quiet)" : `var(--seat-${seat})`);

const questionSteps = [];
const questionsBy = game.views[0].scenes.map((number, step) => {
  if (game.scenes[number].part === "question") questionSteps.push(step);
  return questionSteps.length;
});

// The first step at which each viewer knew the solution, or -1.
const firstKnew = new Map(
  reckoners.map((view) => [view, view.odds.findIndex((odds) => game.odds[odds]?.solutions === 1)]),
);

// A step as people count: "at question 3" is the question or an answer to it.
function when(step) {
  if (step === 0) return "at the deal";
  if (questionsBy[step] === 0) return "before question 1";
  const isAside = sceneAt(game.views[0], step).part === "aside";
  return `${isAside ? "after" : "at"} question ${questionsBy[step]}`;
}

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

function stepLink(step) {
  return element("button", { class: "link", "data-step": step }, when(step));
}

function isRed(card) {
  return game.isPack && /[♥♦]/.test(cardLabels[card]);
}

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
