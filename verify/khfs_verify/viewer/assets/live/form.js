// The form for the next entry. The server sends each step as buttons, and each has its command.

const SHORT_LABEL = 3; // letters; such buttons are set closer
let step = null;

// The second click of a double click would land on the next step's button. Two quick touches
// in one place are more likely two picks.
function onTap(node, action) {
  node.addEventListener("click", (event) => (event.detail < 2 || event.pointerType === "touch") && action());
  return node;
}

function commandButton({ label, note, pressed, command }, ...content) {
  const small = note ? [element("small", {}, isolated(note))] : [];
  const node = element("button", {}, ...(label ? [isolated(label), ...small] : content));
  if (pressed) node.setAttribute("aria-pressed", true);
  node.classList.toggle("red", isRedLabel(label ?? ""));
  return onTap(node, () => (command ? send(command) : showStep(state.step, true)));
}

function buttonRow({ heading, buttons }) {
  const title = heading ? [element("span", { class: "heading" }, heading)] : [];
  const row = element("div", { class: "chips" }, ...title, ...buttons.map((each) => commandButton(each)));
  row.classList.toggle("short", buttons.every(({ label }) => label.length <= SHORT_LABEL));
  return heading ? filled(row, { role: "group", "aria-label": heading }, []) : row;
}

function showStep(next, takesFocus) {
  const hadFocus = byId("form").contains(document.activeElement);
  step = next;
  keep("form", step !== state.step && { version: state.version, entries: state.entries.length, again: step.again });
  byId("form-title").textContent = step.title;
  byId("picked").replaceChildren(...step.picked.map((each) => commandButton(each)));
  byId("prompt").textContent = step.prompt;
  byId("rows").replaceChildren(...step.rows.map(buttonRow));
  byId("unlikely").hidden = step.unlikely.length === 0;
  byId("unlikely").open = false;
  byId("unlikely").lastChild.replaceChildren(...step.unlikely.map(buttonRow));
  byId("links").replaceChildren(...step.links.map((each) => commandButton(each)));
  if (takesFocus || hadFocus) byId("prompt").focus(); // so a key that is held down enters nothing
}

// A half-made entry outlasts a reload. It outlasts a change to the notes too, unless that may have
// been this very entry, or has moved the entry that it corrects.
function resume(form) {
  if (!form?.again || state.trouble || state.isOver) return;
  const isStillNext = state.setup && form.again.at === null && form.entries === state.entries.length;
  if (form.version === state.version || isStillNext) send(form.again, { isTap: false });
  else if (state.setup && byId("refusal").hidden) tell("refusal", "The notes have changed, so the entry that you had begun is put aside. Look at the last entry.");
}
