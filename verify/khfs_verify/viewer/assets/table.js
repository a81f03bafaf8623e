// The table from above. Play goes clockwise: down the right side and up the left.

function drawTable(view, step) {
  const scene = sceneAt(view, step);
  const odds = oddsAt(view, step);
  const places = [...game.names.keys(), centre].map((place) => {
    const size = place === centre ? game.kinds.length : game.handSizes[place];
    const cards = element("div", { class: "cards" }, ...cardsOf(place, size, view, odds, scene));
    const heading = place === centre ? element("span", {}, "Centre") : seatHeading(place, scene);
    const style = `grid-area: ${gridArea(place)}`;
    const kind = place === centre ? "centre" : `seat ${place === view.seat ? "own" : ""}`;
    return element("div", { class: kind, style, "data-place": place }, heading, cards);
  });
  byId("table").replaceChildren(...places);
  byId("table-key").hidden = !view.odds;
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
  return element("div", { class: "seat-head" }, seatName(seat, game.names[seat]), ...badge);
}

function cardsOf(place, size, view, odds, scene) {
  const seen = view.places[place];
  const isCertain = (card) => odds !== null && odds.counts[card][place] === odds.deals;
  const faces = [...cardLabels.keys()]
    .filter((card) => seen.includes(card) || isCertain(card))
    .map((card) => {
      const face = element("span", { class: game.isPack ? "card pack" : "card" });
      face.append(...(game.isPack ? pips(cardLabels[card]) : [cardLabels[card]]));
      face.classList.toggle("red", isRed(card));
      face.classList.toggle("known", !seen.includes(card));
      face.classList.toggle("named", scene.named.includes(card));
      return face;
    });
  const back = () => element("span", { class: "card back", role: "img", "aria-label": "face down" });
  return [...faces, ...Array.from({ length: size - faces.length }, back)];
}

function pips(label) {
  return [label.slice(0, -1), label.slice(-1)].map((part) => element("span", {}, part));
}
