// What is said of a step: the events, who has just worked the solution out, the record's comments.

let loggedView = null;

function narrationOf(view, step) {
  const knowers = (view.odds ? [view] : reckoners).filter((each) => firstKnew.get(each) === step);
  const names = knowers.flatMap((each) => [", ", isolated(each.name)]).slice(1);
  if (knowers.length > 1) names[names.length - 2] = " and ";
  const verb = knowers.length === 1 ? "knows" : "know";
  const news = element("b", { class: "solved" }, "★ ", ...names, ` now ${verb} the solution.`);
  const comments = (game.comments[step] ?? []).map((text) => element("i", { class: "comment" }, isolated(text)));
  return [sceneAt(view, step).text, ...(knowers.length ? [" ", news] : []), ...comments];
}

// Only the lines that differ are touched, so that a very long game stays quick.
function drawLog(view, step) {
  const log = byId("log");
  if (view !== loggedView) log.replaceChildren();
  loggedView = view;
  const logged = log.childElementCount;
  for (let next = logged; next <= step; next += 1) {
    const number = sceneAt(view, next).part === "question" ? questionsBy[next] : "";
    log.append(element("li", { "data-question": number }, element("span", {}, ...narrationOf(view, next))));
  }
  for (let surplus = logged - 1; surplus > step; surplus -= 1) log.lastChild.remove();
  log.scrollTop = log.scrollHeight;
}

// Before the last step the notice is one line, with a link to there.
function layOutFault() {
  if (!game.fault) return;
  const { lead, events, rule } = game.fault;
  const lines = events.map(({ place, text, isAtFault }) =>
    element("li", {}, `${place}: `, element(isAtFault ? "b" : "span", {}, text)),
  );
  const link = element("button", { class: "link", "data-step": lastStep }, "Go to the fault");
  byId("fault").hidden = false;
  byId("fault").append(element("p", { class: "ahead" }, "This record breaks a rule. ", link), element("p", {}, lead));
  if (lines.length) byId("fault").append(element("ul", {}, ...lines));
  if (rule) byId("fault").append(element("p", { class: "quiet" }, rule));
}
