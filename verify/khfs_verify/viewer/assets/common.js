// The game's data, and what every panel needs. Text only ever enters the page as a text node.
"use strict";

const game = JSON.parse(document.getElementById("game").textContent);
const cardLabels = game.kinds.flatMap((kind) => kind.cards);
const centre = game.names.length; // places are the seats, and then the centre
const lastStep = game.views[0].scenes.length - 1;
const reckoners = game.views.filter((view) => view.odds); // everyone but the dealer

const byId = (id) => document.getElementById(id);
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

function seatName(seat, name) {
  const dot = element("i", { class: "dot", style: `background: ${seatColour(seat)}` });
  return element("span", { class: "seat-name", title: name }, dot, element("bdi", {}, name));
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
