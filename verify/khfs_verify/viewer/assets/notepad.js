// The heat map. A seat's has a column for each place; the dealer's compares the seats instead.

function drawNotepad(view, step, isExact) {
  const odds = oddsAt(view, step);
  const columns = view.odds ? placeColumns(odds) : seatColumns(step);
  const isCounted = columns.some((column) => column.odds);
  const scene = sceneAt(view, step);

  byId("notepad-title").textContent = view.odds ? `${view.name}’s notepad` : "Who suspects what";
  byId("deals").textContent = isCounted ? summary(odds) : "There are too many deals to count here.";
  byId("notepad").replaceChildren(...(isCounted ? grid(columns, view, scene, isExact) : []));
  fitHeadings(isExact);
  byId("likeliest").replaceChildren(...(odds ? likeliest(odds) : []));
  const unit = isExact ? "Numbers of deals" : "Per cent of deals";
  const truth = view.odds ? "" : " The cards that are really there are framed.";
  byId("notepad-key").textContent = isCounted ? `${unit}; ✓ is all and · is none.${truth}` : "";
}

// Names stand upright only where they do not fit side by side.
function fitHeadings(isExact) {
  const notepad = byId("notepad");
  notepad.classList.remove("crowded");
  const overflows = notepad.offsetWidth > notepad.parentElement.clientWidth;
  notepad.classList.toggle("crowded", overflows && !isExact);
}

function summary(odds) {
  if (!odds) return "Each seat’s odds that a card is in the centre.";
  return `${counted(odds.deals, "deal")} and ${counted(odds.solutions, "solution")} fit.`;
}

function placeColumns(odds) {
  return [...game.names, "Centre"].map((name, place) => ({ name, place, odds }));
}

function seatColumns(step) {
  return reckoners.map((seat) => ({ name: seat.name, place: centre, odds: oddsAt(seat, step) }));
}

function grid(columns, view, scene, isExact) {
  const head = ({ name }) => element("th", { scope: "col", title: name }, element("bdi", {}, name));
  const heads = columns.map(head);
  let card = -1;
  const kinds = game.kinds.map((kind) => {
    const rows = kind.cards.map((label) => {
      card += 1;
      const name = element("th", { scope: "row", class: isRed(card) ? "red" : "" }, label);
      const row = element("tr", {}, name, ...columns.map((each) => cell(each, card, isExact)));
      row.classList.toggle("named", scene.named.includes(card));
      row.classList.toggle("truth", view.places[centre].includes(card));
      return row;
    });
    return element("tbody", { "aria-label": kind.name }, ...rows);
  });
  return [element("thead", {}, element("tr", {}, element("td"), ...heads)), ...kinds];
}

function cell({ odds, place }, card, isExact) {
  if (!odds) return element("td", { title: "not counted" }, "?");
  const count = odds.counts[card][place];
  const heat = share(count, odds.deals);
  let text = isExact ? withCommas(count) : percent(count, odds.deals);
  if (count === odds.deals) text = "✓";
  if (count === "0") text = "·";
  const title = `${withCommas(count)} of ${counted(odds.deals, "deal")}`;
  const classes = `${place === centre ? "hidden" : "held"} ${heat > 0.62 ? "hot" : ""}`;
  // Ink stays legible if the shades stop short of the middle, where neither black nor white is.
  const shade = heat > 0.62 ? 0.6 + 0.4 * heat : 0.62 * Math.sqrt(heat);
  return element("td", { class: classes, title, style: `--shade: ${100 * shade}%` }, text);
}

function likeliest(odds) {
  const named = ({ cards }) => element("b", {}, cards.map((card) => cardLabels[card]).join(" "));
  if (odds.solutions === 1) return ["The solution is ", named(odds.likeliest[0]), "."];
  const listed = odds.likeliest.flatMap((solution) => [
    " ",
    element("span", {}, named(solution), ` ${percent(solution.deals, odds.deals)}%`),
  ]);
  return ["Among the likeliest:", ...listed];
}
