// Which step is shown, to whom, and the buttons and keys that change it.

const shown = { view: game.views[0], step: 0, cell: null };
const isFramed = window.parent !== window;
let savingPlace;

function draw() {
  const { view, step } = shown;
  byId("slider").value = step;
  byId("slider").setAttribute("aria-valuetext", when(step));
  byId("position").replaceChildren(...position(step).map((line) => element("span", {}, line)));
  byId("narration").replaceChildren(element("span", {}, ...narrationOf(view, step)));
  byId("fault").classList.toggle("reached", step === lastStep);
  for (const id of ["first", "back"]) byId(id).setAttribute("aria-disabled", step === 0);
  for (const id of ["forward", "last"]) byId(id).setAttribute("aria-disabled", step === lastStep);
  byId("views").querySelectorAll("button").forEach((button, index) =>
    button.setAttribute("aria-pressed", game.views[index] === view),
  );
  drawTable(view, step);
  drawNotepad(shown, byId("exact").checked);
  drawReason(shown, storedReason);
  drawTimeline(step);
  if (game.odds.length) drawPlot(view, step);
  drawLog(view, step);
  document.body.style.setProperty("--player-height", `${byId("player").offsetHeight}px`);
  savePlace();
}

function storedReason(view, card, place) {
  const reason = game.reasons[view.reasons[card][place]];
  return [...argument(view, reason), element("p", { class: "quiet" }, "First known ", stepLink(reason.step), ".")];
}

function position(step) {
  if (questionsBy[step] === 0) return ["The ", "deal"];
  return ["Question ", `${questionsBy[step]} of ${questionSteps.length}`];
}

// The address keeps the place, for a reload or a link. Browsers limit how often it may change.
function savePlace() {
  if (isFramed) return;
  const { view, step } = shown;
  const place = new URLSearchParams(view === game.views[0] ? { step } : { step, seat: view.seat });
  clearTimeout(savingPlace);
  savingPlace = setTimeout(() => history.replaceState(null, "", `#${place}`), 100);
}

function restorePlace(address) {
  const place = new URLSearchParams(new URL(address).hash.slice(1));
  const step = place.has("question") ? questionSteps[place.get("question") - 1] : place.get("step");
  setView(game.views.find((view) => String(view.seat) === place.get("seat")) ?? game.views[0]);
  goTo(Math.trunc(step ?? game.firstStep) || 0);
}

function goTo(step) {
  shown.step = Math.max(0, Math.min(lastStep, step));
  draw();
}

function setView(view) {
  if (!view.odds !== !shown.view.odds) shown.cell = null; // the dealer's columns are not places
  shown.view = view;
  offerCells(view);
}

function seeAs(view) {
  setView(view ?? shown.view);
  draw();
}

function choose(card, column) {
  shown.cell = card === "" ? null : { card: Number(card), column: Number(column) };
  draw();
  byId("notepad").querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
}

function actionOf(key) {
  if (/^[0-9]$/.test(key)) return () => seeAs(game.views.find((view) => view.seat === Number(key)));
  return {
    arrowleft: () => goTo(shown.step - 1),
    arrowright: () => goTo(shown.step + 1),
    home: () => goTo(0),
    end: () => goTo(lastStep),
    d: () => seeAs(game.views.find((view) => !view.odds)),
    e: () => byId("exact").click(),
    escape: () => choose(""),
  }[key.toLowerCase()];
}

function onKey(event) {
  const { target, key } = event;
  const isTaken = event.altKey || event.ctrlKey || event.metaKey;
  const isListsOwn = target.matches("select") && key !== "Escape";
  const scrolls = target.matches(".scrolling") && key.startsWith("Arrow");
  const action = actionOf(key);
  if (action && !isTaken && !isListsOwn && !scrolls) {
    event.preventDefault();
    action();
  }
}

function onClick(event) {
  const found = (selector) => event.target.closest(selector);
  if (found("[data-step]")) goTo(Number(found("[data-step]").dataset.step));
  else if (found("#plot")) goTo(stepUnder(event));
  else if (found(".strip")) goTo(stepOnStrip(found(".strip"), event));
}

function viewButton(view) {
  const button = element("button", {}, view.odds ? seatName(view.seat) : view.name);
  button.addEventListener("click", () => seeAs(view));
  return button;
}

function start() {
  document.documentElement.classList.toggle("framed", isFramed);
  byId("rules").textContent = game.subtitle;
  byId("slider").max = lastStep;
  byId("log").style.setProperty("--digits", String(questionSteps.length).length);
  document.body.classList.toggle("without-odds", !game.withOdds);
  byId("plot-panel").hidden = game.odds.length === 0;
  byId("view-keys").hidden = game.views.length === 1;
  byId("views").append(...game.views.map(viewButton));
  layOutFault();
  layOutTimeline();

  const buttons = { first: "Home", back: "ArrowLeft", forward: "ArrowRight", last: "End" };
  for (const [id, key] of Object.entries(buttons)) byId(id).addEventListener("click", actionOf(key));
  byId("slider").addEventListener("input", (event) => goTo(Number(event.target.value)));
  byId("exact").addEventListener("change", draw);
  listenForCells(choose);
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  window.addEventListener("resize", draw);
  // A pending save may overwrite `location` before this event arrives.
  window.addEventListener("hashchange", (event) => restorePlace(event.newURL));
  restorePlace(location.href);
}

start();
