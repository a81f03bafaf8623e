// The table from above. Play goes clockwise: down the right side and up the left.

function drawTable(view, step) {
  const scene = sceneAt(view, step);
  const odds = oddsAt(view, step);
  const drawn = (place, heading, attributes) => {
    const cards = element("div", { class: "cards" }, ...cardsOf(place, view, odds, scene));
    return element("div", { ...attributes, "data-place": place }, heading, cards);
  };
  const placed = (place, kind) => ({ class: kind, style: `grid-area: ${gridArea(place)}` });
  const seats = [...game.names.keys()].map((seat) =>
    drawn(seat, seatHeading(seat, scene), placed(seat, seat === view.seat ? "seat own" : "seat")),
  );
  const drawnPiles = piles.map((pile) => drawn(pile, element("span", {}, pileName(pile)), { class: "centre" }));
  const middle = element("div", placed(centre, "middle"), ...drawnPiles);
  const faceUp = element("div", { class: "cards" }, ...game.faceUp.map((card) => face(card, scene)));
  const leftOver = element("div", { class: "centre", id: "face-up" }, element("span", {}, "Face up"), faceUp);
  byId("table").replaceChildren(...seats, middle, ...(game.faceUp.length ? [leftOver] : []));
  byId("known-key").hidden = !odds;
  byId("unsure-key").hidden = !byId("table").querySelector(".unsure");
}

function gridArea(place) {
  const seats = game.names.length;
  const middle = Math.max(1, Math.floor((seats + 1) / 4)); // rows of seats above the centre
  if (place === centre) return `${middle + 1} / 1 / auto / 3`;
  const isRight = place >= 1 && place <= seats / 2;
  const depth = isRight ? place - 1 : (seats - place) % seats;
  const row = depth + (depth < middle ? 1 : 2);
  if (seats % 2 === 1 && place === (seats + 1) / 2) return `${row} / 1 / auto / 3`;
  return `${row} / ${isRight ? 2 : 1}`;
}

function seatHeading(seat, scene) {
  const role = scene.roles[seat];
  const badge = role ? [element("span", { class: "role", "data-role": role }, role)] : [];
  return element("div", { class: "seat-head" }, seatName(seat, game.names), ...badge);
}

function cardsOf(place, view, odds, scene) {
  const seen = view.places[place];
  const isCertain = (card) => odds !== null && odds.counts[card][place] === odds.deals;
  const faces = [...cardLabels.keys()]
    .filter((card) => seen.includes(card) || isCertain(card))
    .map((card) => face(card, scene, !seen.includes(card)));
  const [least, most] = sizeOf(place, odds);
  const back = (label, style) => element("span", { class: `card back ${style}`, role: "img", "aria-label": label });
  const backs = Array.from({ length: least - faces.length }, () => back("unseen card", ""));
  return [...faces, ...backs, ...(most > least ? [back("perhaps one more", "unsure")] : [])];
}

// Where nobody noted a hand's size, its mean over the deals tells whether the game has settled it.
function sizeOf(place, odds) {
  if (place === centre) return [game.kinds.length, game.kinds.length];
  if (place === faceDown) return [game.faceDownCount, game.faceDownCount];
  if (!odds) return game.handSizes[place];
  const held = odds.counts.reduce((sum, counts) => sum + BigInt(counts[place]), 0n);
  const least = Number(held / BigInt(odds.deals));
  return [least, held % BigInt(odds.deals) ? least + 1 : least];
}

function face(card, scene, isDeduced = false) {
  const label = game.isPack ? pips(cardLabels[card]) : [isolated(cardLabels[card])];
  const node = element("span", { class: game.isPack ? "card pack" : "card" }, ...label);
  node.classList.toggle("red", isRed(card));
  node.classList.toggle("known", isDeduced);
  node.classList.toggle("named", scene.named.includes(card));
  return node;
}

function pips(label) {
  return [label.slice(0, -1), label.slice(-1)].map((part) => element("span", {}, part));
}
