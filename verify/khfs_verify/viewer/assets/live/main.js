// What the page does with each reply, and the controls that need no server.

const STALE =
  "That was not entered: the game had just changed in another tab, or in the file. " +
  "Look at the last entry, and enter yours again if it is still missing.";

function onReply(reply) {
  if (reply.status === 409) {
    tell("refusal", STALE);
    return onOutsideChange(reply.state);
  }
  if (reply.trouble) return tell("refusal", `Not entered: ${reply.trouble}`.replace(/[^.?]$/, "$&."));
  if (reply.step) return showStep(reply.step, true);
  closeSetup();
  showState(reply.state, true);
  const isDocked = getComputedStyle(byId("form")).position === "fixed";
  byId(isDocked ? "news" : "uncovered").scrollIntoView();
}

function onOutsideChange(next) {
  const form = kept("form");
  if (kept("setting") && kept("setting before") !== JSON.stringify(next.setup.setting)) {
    closeSetup(); // or saving it would undo what was done elsewhere
    tell("refusal", "The set-up was changed elsewhere, so the one that you had begun is put aside.");
  }
  showState(next, false);
  resume(form);
}

function showState(next, takesFocus) {
  state = next;
  document.title = `${state.title} · khfs`;
  byId("title").textContent = state.title;
  tell("trouble", state.trouble);
  if (!setting && state.setup && (!state.game || kept("setting"))) openSetup(kept("setting"));
  layOut();
  if (!state.game) return;
  drawPanels();
  showStep(state.step, takesFocus);
}

function layOut() {
  byId("setup").hidden = !setting;
  byId("play").hidden = byId("replay").hidden = Boolean(setting);
  byId("change-setup").hidden = Boolean(setting) || !state.setup;
  byId("new-game").hidden = byId("change-setup").hidden || !state.entries?.length;
  document.querySelector("footer").hidden = Boolean(setting);
}

function cover(isHidden) {
  keep("hidden", isHidden);
  byId("cover").hidden = !isHidden;
  byId("uncovered").hidden = isHidden;
  if (!isHidden && state?.game) drawOdds(); // which measures the page
  byId(isHidden ? "reveal" : "prompt").focus();
}

function start() {
  for (const hide of document.querySelectorAll(".hide")) onTap(hide, () => cover(true));
  onTap(byId("reveal"), () => cover(false));
  onTap(byId("change-setup"), () => {
    openSetup();
    layOut();
  });
  onTap(byId("new-game"), () => {
    keep("new game", true);
    openSetup({ ...state.setup.setting, hand: [], faceUp: [], larger: [] });
    layOut();
  });
  onTap(byId("leave-setup"), () => {
    closeSetup();
    tell("refusal");
    showState(state, true);
  });
  onTap(byId("save-setup"), () => send({ type: "SetUp", setting, isNewGame: Boolean(kept("new game")) }));
  byId("room").addEventListener("change", () => {
    keep("room", byId("room").value);
    if (advice) drawAdvice(advice);
  });
  byId("exact").addEventListener("change", drawOdds);
  listenForCells(choose);
  document.addEventListener("keydown", ({ key }) => key === "Escape" && shown.cell && choose(""));
  window.addEventListener("resize", () => state?.game && fitNotepad());
  const measure = () => document.documentElement.style.setProperty("--form-height", `${byId("form").offsetHeight}px`);
  new ResizeObserver(measure).observe(byId("form"));
  if (kept("hidden")) cover(true);
  keepPolling();
}

start();
