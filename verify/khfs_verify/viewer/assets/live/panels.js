// All that follows from the entries. The notepad comes with them, and the slower parts after it.

const SHORT_REASON = 2; // sentences; a longer one is folded away
const FAINT_CHANCE = 0.03; // below this, a phone has room for only one likeliest solution
const shown = { view: null, step: 0, cell: null };
let slowParts = new AbortController();
let reasons = new Map(); // by cell; null while it is being fetched
let advice = null;

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const quiet = (...parts) => element("p", { class: "quiet" }, ...parts);

function drawPanels() {
  useGame(state.game);
  shown.view = game.views[0];
  if (shown.cell && !(cardLabels[shown.cell.card] && columnsOf(shown.view)[shown.cell.column])) shown.cell = null;
  slowParts.abort();
  slowParts = new AbortController();
  reasons = new Map();
  offerCells(shown.view);
  drawNews();
  drawOdds();
  drawTable(shown.view, 0);
  drawEntries();
  drawConflict();
  const isAdvised = !state.isOver && !state.conflict && oddsAt(shown.view, 0);
  byId("advice-panel").hidden = !isAdvised || shown.view.seat === null || oddsAt(shown.view, 0).solutions === 1;
  byId("tip").replaceChildren();
  byId("rivals-panel").hidden = !isAdvised;
  follow("mends", "corrections", drawMends);
  follow("advice", "advice", (reply) => drawAdvice((advice = reply)));
  follow("rivals", "rivals", drawRivals);
}

// The reply is for this version alone. Without a connection, it is asked for again.
async function fetchPart(path) {
  const { signal } = slowParts;
  while (!signal.aborted) {
    const reply = await call(`${state.version}/${path}`, null, signal).catch(() => null);
    if (reply) return signal.aborted || reply.status === 409 ? null : reply;
    await new Promise((resolve) => setTimeout(resolve, 1000 * SECONDS_BETWEEN_POLLS));
  }
  return null;
}

async function follow(id, path, draw) {
  const box = byId(id);
  if (box.closest("[hidden]:not(#uncovered, #play)")) return;
  box.style.minHeight = `${box.offsetHeight}px`; // so that the page does not jump
  box.replaceChildren(quiet("Working it out…"));
  const reply = await fetchPart(path);
  if (!reply) return;
  box.style.minHeight = "";
  if (reply.trouble) box.replaceChildren(quiet(reply.trouble));
  else draw(reply);
}

function drawNews() {
  const odds = oddsAt(shown.view, 0);
  const isCertain = odds?.solutions === 1 && !state.conflict;
  const learnt = state.learnt.length ? [element("mark", {}, "New"), ` ${state.learnt.join("; ")}.`] : [];
  byId("said").replaceChildren(...state.said.map((text) => element("p", {}, text)));
  byId("learnt").replaceChildren(...learnt);
  byId("verdict").replaceChildren(...(isCertain ? ["Certain. ", ...likeliest(odds)] : []));
  byId("likeliest").hidden = isCertain;
  byId("likeliest").classList.toggle("faint", Boolean(odds) && share(odds.likeliest[0].deals, odds.deals) < FAINT_CHANCE);
  byId("warnings").replaceChildren(...state.warnings.map((text) => element("p", { class: "notice" }, text)));
  byId("rules").replaceChildren(...[game.subtitle, ...state.house].map((text) => element("p", {}, text)));
}

function drawOdds() {
  drawNotepad(shown, byId("exact").checked);
  for (const [card, place] of state.changed) {
    byId("notepad").querySelector(`[data-card="${card}"] [data-column="${place}"]`)?.classList.add("changed");
  }
  if (state.changed.length) byId("notepad-key").append(" What has just changed is framed.");
  drawReason(shown, fetchedReason);
}

function choose(card, column) {
  shown.cell = card === "" ? null : { card: Number(card), column: Number(column) };
  drawOdds();
}

function fetchedReason(view, card, place) {
  const path = `reason/${card}/${place}`;
  if (!reasons.has(path)) {
    reasons.set(path, null);
    fetchPart(path).then((reply) => {
      if (!reply) return;
      reasons.set(path, reply);
      drawReason(shown, fetchedReason);
    });
  }
  const reason = reasons.get(path);
  return reason?.sentences ? argument(view, reason) : [quiet(reason?.trouble ?? "Working it out…")];
}

// The latest is first, next to the form.
function drawEntries() {
  const lines = state.entries.map(({ name, text, command }, number) => {
    const parts = [element("b", {}, `${capitalised(name)}. `), text];
    const line = element("li", {}, command ? commandButton({ command }, ...parts) : element("span", {}, ...parts));
    line.classList.toggle("at-fault", Boolean(state.conflict?.entries.includes(number)));
    return line;
  });
  byId("entries").replaceChildren(...lines.reverse());
  byId("entries-panel").hidden = lines.length === 0;
  byId("entries-hint").hidden = !state.setup;
}

function drawConflict() {
  byId("conflict").hidden = !state.conflict;
  if (!state.conflict) return;
  const named = ({ name, text, command }) =>
    element("li", {}, filled(commandButton({ command }, capitalised(name)), { class: "link" }, []), `: ${text}`);
  const { entries, sentences, restsOnHand } = state.conflict;
  const hand = restsOnHand ? [element("li", {}, "Your hand, as it was set up.")] : [];
  byId("conflict-entries").replaceChildren(...entries.map((number) => named(state.entries[number])), ...hand);
  byId("conflict-reason").replaceChildren(...sentences.map((text) => element("li", {}, text)));
  byId("conflict-why").open = sentences.length <= SHORT_REASON;
  byId("mends-heading").textContent = "";
}

function drawMends({ rows, isComplete }) {
  const none = isComplete ? "No single correction would mend them. Look for two mistakes." : "";
  const found = rows.length ? "Any one of these would mend them:" : none;
  byId("mends-heading").textContent = found + (isComplete ? "" : " Not every correction could be tried in time.");
  byId("mends").replaceChildren(...rows.map(buttonRow));
}

function drawAdvice({ rooms }) {
  const room = rooms.find(({ name }) => name === kept("room")) ?? rooms[0];
  const names = rooms.map(({ name }) => name);
  if (String(names) !== String([...byId("room").options].map(({ value }) => value))) {
    byId("room").replaceChildren(...names.map((name) => element("option", { value: name }, name)));
  }
  byId("room").value = room.name;
  byId("room-label").hidden = rooms.length === 1;
  const questions = room.questions.map(({ label, command, bits, solves, alike }) => {
    const chance = solves ? `, solves it ${Math.max(1, Math.floor(100 * solves))}%` : "";
    const worth = `${bits.toFixed(2)} bits${chance}${alike ? `; ${alike} more as good` : ""}`;
    const node = commandButton({ command }, element("b", {}, label), element("span", { class: "quiet" }, worth));
    node.disabled = !state.setup && !state.isOwnTurn;
    return node;
  });
  const none = room === rooms[0] ? "No question can tell you more. It comes down to a guess." : "No question here can tell you more.";
  const key = questions.length ? "One bit halves the doubt about the solution." : none;
  byId("advice").replaceChildren(...questions, quiet(key));
  const more = onTap(element("button", { class: "link" }, "More"), () => byId("advice-panel").scrollIntoView());
  const best = questions.length ? ["Your best question: ", element("b", {}, room.questions[0].label), "."] : [none];
  byId("tip").replaceChildren(...(state.isOwnTurn ? [...best, " ", more] : []));
}

function drawRivals({ rivals }) {
  const chance = ({ deals, certain, possible }) => {
    if (certain === deals) return element("b", { class: "solved" }, "knows");
    if (possible === "0") return element("span", { class: "quiet" }, "cannot know yet");
    const range = new Set([percent(certain, deals), percent(possible, deals)]);
    return element("b", {}, `${[...range].join(" to ")}% likely`);
  };
  const hasRange = rivals.some(({ certain, possible }) => certain !== possible);
  byId("rivals").replaceChildren(
    element("ul", {}, ...rivals.map((rival) => element("li", {}, seatName(rival.seat, game.names), chance(rival)))),
    quiet(rivals.length ? "If they keep perfect notes." : "Everyone else is out.", hasRange ? " A range allows for cards that were shown out of your sight." : ""),
  );
}
