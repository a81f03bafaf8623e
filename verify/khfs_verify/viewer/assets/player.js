// Which step is shown, to whom, and the buttons and keys that change it.

const LOG_LENGTH = 200; // steps, so that a very long game stays quick
const shown = { view: game.views[0], step: 0 };

function draw() {
  const { view, step } = shown;
  byId("slider").value = step;
  byId("position").textContent = `${step} / ${lastStep}`;
  byId("narration").textContent = sceneAt(view, step).text;
  byId("fault").hidden = !game.fault || step < lastStep;
  for (const id of ["first", "back"]) byId(id).setAttribute("aria-disabled", step === 0);
  for (const id of ["forward", "last"]) byId(id).setAttribute("aria-disabled", step === lastStep);
  [...byId("views").querySelectorAll("button")].forEach((button, index) =>
    button.setAttribute("aria-pressed", game.views[index] === view),
  );
  drawTable(view, step);
  drawNotepad(view, step, byId("exact").checked);
  drawPlot(view, step);
  drawLog(view, step);
}

function drawLog(view, step) {
  const lines = [];
  for (let earlier = Math.max(0, step - LOG_LENGTH); earlier <= step; earlier += 1) {
    const scene = sceneAt(view, earlier);
    const number = scene.isQuestion ? String(questionSteps.indexOf(earlier) + 1) : "";
    lines.push(element("li", { "data-question": number }, scene.text));
  }
  byId("log").replaceChildren(...lines);
  byId("log").scrollTop = byId("log").scrollHeight;
}

function goTo(step) {
  shown.step = Math.max(0, Math.min(lastStep, step));
  draw();
}

function seeAs(view) {
  shown.view = view ?? shown.view;
  draw();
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
  }[key.toLowerCase()];
}

function onKey(event) {
  const { target } = event;
  const scrollsSideways = target.matches(".scroller") && target.scrollWidth > target.clientWidth;
  const isTaken = event.altKey || event.ctrlKey || event.metaKey;
  const action = actionOf(event.key);
  if (action && !isTaken && !(scrollsSideways && event.key.startsWith("Arrow"))) {
    event.preventDefault();
    action();
  }
}

function viewButton(view) {
  const label = view.seat === null ? view.name : seatName(view.seat, view.name);
  const button = element("button", {}, label);
  button.addEventListener("click", () => seeAs(view));
  return button;
}

function start() {
  const rules = game.options.join(", ") || "standard rules";
  const ending = game.fault ? " · stops at a fault in the record" : "";
  byId("rules").textContent = `${game.names.length} players · ${rules}${ending}`;
  byId("fault").textContent = game.fault;
  byId("slider").max = lastStep;
  byId("log").style.setProperty("--digits", String(questionSteps.length).length);
  byId("plot-panel").hidden = game.odds.length === 0;
  byId("view-keys").hidden = game.views.length === 1;
  byId("views").append(element("span", { class: "quiet" }, "Seen by"), ...game.views.map(viewButton));

  const buttons = { first: "Home", back: "ArrowLeft", forward: "ArrowRight", last: "End" };
  for (const [id, key] of Object.entries(buttons)) byId(id).addEventListener("click", actionOf(key));
  byId("slider").addEventListener("input", (event) => goTo(Number(event.target.value)));
  byId("exact").addEventListener("change", draw);
  byId("plot").addEventListener("click", (event) => goTo(stepUnder(event)));
  document.addEventListener("keydown", onKey);
  window.addEventListener("resize", draw);
  draw();

  if (window.parent !== window) {
    // Tell a page that frames this one how much room it needs.
    document.documentElement.classList.add("framed");
    const report = () => window.parent.postMessage({ replayHeight: document.body.offsetHeight }, "*");
    new ResizeObserver(report).observe(document.body);
  }
}

start();
