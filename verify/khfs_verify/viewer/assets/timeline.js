// The formulas that were asked for, each as a strip that is filled where it is true.

const CHANGES_LISTED = 6;

function layOutTimeline() {
  byId("timeline-panel").hidden = game.timeline.length === 0;
  byId("timeline-key").hidden = game.views.length > 1;
  byId("timeline").replaceChildren(...game.timeline.map(timelineRow));
}

// `changes` has each step at which the formula takes another value, and that value.
function timelineRow({ formula, changes }) {
  const runs = changes.map(([step, value], index) => {
    const length = (changes[index + 1]?.[0] ?? lastStep + 1) - step;
    return element("span", { "data-value": value, style: `flex-grow: ${length}` });
  });
  const told = changes
    .slice(0, CHANGES_LISTED)
    .flatMap(([step, value]) => [", ", `${value} `, stepLink(step)]);
  const untold = changes.length - CHANGES_LISTED;
  const story = changes.length === 1 ? [`${changes[0][1]} throughout`] : told.slice(1);
  return element(
    "li",
    {},
    element("code", { dir: "ltr" }, ...withNamesApart(formula)),
    element("b", { class: "value" }),
    element("div", { class: "strip" }, ...runs),
    element("p", { class: "quiet" }, ...story, untold > 0 ? `, and ${counted(untold, "more change")}` : ""),
  );
}

// Two right-to-left names would otherwise change places, and take the brackets between them along.
function withNamesApart(formula) {
  const parts = formula.split(/("(?:[^"\\]|\\.)*"|[^\s"(),:]*[^\0-\x7f][^\s"(),:]*)/);
  return parts.map((part, index) => (index % 2 ? isolated(part) : part));
}

function drawTimeline(step) {
  byId("timeline").style.setProperty("--now", `${(100 * (step + 0.5)) / (lastStep + 1)}%`);
  byId("timeline").querySelectorAll(".value").forEach((badge, row) => {
    const [, value] = game.timeline[row].changes.findLast(([from]) => from <= step);
    badge.textContent = value;
    badge.dataset.value = value;
  });
}

function stepOnStrip(strip, pointer) {
  const { left, width } = strip.getBoundingClientRect();
  return Math.floor(((pointer.clientX - left) / width) * (lastStep + 1));
}
