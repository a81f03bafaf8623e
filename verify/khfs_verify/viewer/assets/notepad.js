// The heat map. A seat's has a column for each place; the dealer's compares the seats instead.

function drawNotepad({ view, step, cell: chosen }, isExact) {
  const odds = oddsAt(view, step);
  const columns = columnsOf(view).map((column) => ({ ...column, odds: oddsAt(column.view, step) }));
  const isCounted = columns.some((column) => column.odds);

  const title = view.odds ? [isolated(view.name), "’s notepad"] : ["Who suspects what"];
  byId("notepad-title").replaceChildren(...title);
  const deals = isCounted ? summary(odds) : "There are too many deals to count here.";
  byId("deals").replaceChildren(...withWholeCounts(deals));
  byId("notepad").replaceChildren(...(isCounted ? grid(columns, view, step, isExact) : []));
  byId("likeliest").replaceChildren(...(odds ? likeliest(odds) : []));
  const unit = isExact ? "Numbers of deals" : "Per cent of deals";
  const truth = view.odds ? "" : " The cards that are really there are framed.";
  byId("notepad-key").textContent = isCounted ? `${unit}; ✓ is all and · is none.${truth}` : "";
  byId("why").hidden = !isCounted;
  if (chosen) {
    const selector = `[data-card="${chosen.card}"] [data-column="${chosen.column}"]`;
    byId("notepad").querySelector(selector)?.classList.add("chosen");
  }
  fitNotepad();
}

// Each column is what one viewer thinks of one place. `seat` names it, and is null for a pile.
function columnsOf(view) {
  if (!view.odds) return reckoners.map((each) => ({ view: each, place: centre, seat: each.seat }));
  return [...game.names.keys(), ...piles].map((place) => ({ view, place, seat: place < centre ? place : null }));
}

// Names stand upright only where they do not fit side by side, and scrolling is the last resort.
function fitNotepad() {
  const notepad = byId("notepad");
  const box = notepad.parentElement;
  const overflows = () => notepad.offsetWidth > box.clientWidth;
  box.classList.remove("crowded", "scrolling");
  box.classList.toggle("crowded", overflows());
  box.classList.toggle("scrolling", overflows());
}

function summary(odds) {
  if (!odds) return "Each seat’s odds that a card is in the centre.";
  return `${counted(odds.deals, "deal")} and ${counted(odds.solutions, "solution")} fit.`;
}

function grid(columns, view, step, isExact) {
  const heads = columns.map(({ seat, place }) =>
    element("th", { scope: "col" }, seat === null ? element("span", { class: "pile" }, pileName(place)) : seatName(seat)),
  );
  const { named } = sceneAt(view, step);
  let card = -1;
  const kinds = game.kinds.map((kind) => {
    const rows = kind.cards.map((label) => {
      card += 1;
      const name = element("th", { scope: "row", class: isRed(card) ? "red" : "" }, isolated(label));
      const cells = game.faceUp.includes(card)
        ? [element("td", { class: "face-up", colspan: columns.length }, "face up")]
        : columns.map((column, index) => cell(column, index, card, isExact));
      const row = element("tr", { "data-card": card }, name, ...cells);
      row.classList.toggle("named", named.includes(card));
      row.classList.toggle("truth", view.places[centre].includes(card));
      return row;
    });
    const heading = element("th", { scope: "rowgroup", colspan: columns.length + 1 }, isolated(kind.name));
    return element("tbody", {}, element("tr", { class: "kind" }, heading), ...rows);
  });
  return [element("thead", {}, element("tr", {}, element("td"), ...heads)), ...kinds];
}

function cell({ odds, place }, index, card, isExact) {
  if (!odds) return element("td", { title: "not counted" }, "?");
  const count = odds.counts[card][place];
  const heat = share(count, odds.deals);
  let text = isExact ? withCommas(count) : percent(count, odds.deals);
  if (count === odds.deals) text = "✓";
  if (count === "0") text = "·";
  const title = `${withCommas(count)} of ${counted(odds.deals, "deal")}`;
  const classes = `${place === centre ? "hidden" : "held"} ${heat > 0.62 ? "hot" : ""}`;
  // Ink stays legible if the shades stop short of the middle, where neither black nor white is.
  const shade = heat > 0.62 ? 0.6 + 0.4 * heat : 0.55 * Math.sqrt(heat);
  const style = `--shade: ${100 * shade}%`;
  return element("td", { class: classes, title, style, "data-column": index }, text);
}

function likeliest(odds) {
  const named = ({ cards }) => {
    const parts = cards.flatMap((card) => [game.isPack ? " " : " + ", isolated(cardLabels[card])]);
    return element("b", {}, ...parts.slice(1));
  };
  if (odds.solutions === 1) return ["The solution is ", named(odds.likeliest[0]), "."];
  const listed = odds.likeliest.flatMap((solution) => [
    " ",
    element("span", {}, named(solution), ` ${percent(solution.deals, odds.deals)}%`),
  ]);
  return ["Among the likeliest:", ...listed];
}
