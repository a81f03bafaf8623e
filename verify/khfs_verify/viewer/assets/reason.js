// Why the chosen cell of the notepad reads as it does. Two lists choose one without a mouse.

function offerCells(view) {
  const option = (text, value) => element("option", { value }, text);
  const cards = cardLabels.map(option).filter((_, card) => !game.faceUp.includes(card));
  const places = columnsOf(view).map(({ seat, place }) => shortNames[seat] ?? pileName(place));
  byId("why-card").replaceChildren(option("card", ""), ...cards);
  byId("why-column").replaceChildren(...places.map(option));
}

// `choose` gets a card and a column, or "" once the reason is closed.
function listenForCells(choose) {
  byId("why").addEventListener("change", () => choose(byId("why-card").value, byId("why-column").value));
  byId("close").addEventListener("click", () => choose(""));
  byId("notepad").addEventListener("click", ({ target }) => {
    if (target.dataset.column) choose(target.closest("tr").dataset.card, target.dataset.column);
  });
}

// `settled` gives the paragraphs for a cell on which all deals agree.
function drawReason({ view, step, cell }, settled) {
  const column = cell && columnsOf(view)[cell.column];
  const odds = column && oddsAt(column.view, step);
  byId("why-card").value = cell?.card ?? "";
  if (cell) byId("why-column").value = cell.column;
  byId("reason").hidden = !odds;
  if (odds) byId("reason-text").replaceChildren(...reasonFor(column, cell.card, odds, settled));
}

const viewerName = (view) => isolated(view.seat === null ? "A spectator" : view.name);

function reasonFor({ view, place }, card, odds, settled) {
  const count = odds.counts[card][place];
  const label = isolated(cardLabels[card]);
  if (count !== "0" && count !== odds.deals) {
    const inPile = place === centre ? "in the centre" : "face down";
    const where = place < centre ? ["with ", isolated(game.names[place])] : [inPile];
    const numbers = `${withCommas(count)} of the ${counted(odds.deals, "deal")} that fit`;
    return [
      element("p", { class: "conclusion" }, viewerName(view), " cannot tell yet."),
      element("p", {}, label, " is ", ...where, ...withWholeCounts(` in ${numbers}, and elsewhere in the rest.`)),
    ];
  }
  return settled(view, card, place);
}

function argument(view, { conclusion, sentences }) {
  return [
    element("p", { class: "conclusion" }, viewerName(view), ` knows that ${conclusion}.`),
    element("ol", {}, ...sentences.map((sentence) => element("li", {}, sentence))),
  ];
}
