// The replay's data, and its steps as people count them.

useGame(JSON.parse(byId("game").textContent));
const lastStep = game.views[0].scenes.length - 1;

const questionSteps = [];
const questionsBy = game.views[0].scenes.map((number, step) => {
  if (game.scenes[number].part === "question") questionSteps.push(step);
  return questionSteps.length;
});

// The first step at which each viewer knew the solution, or -1.
const firstKnew = new Map(
  reckoners.map((view) => [view, view.odds.findIndex((odds) => game.odds[odds]?.solutions === 1)]),
);

// A step as people count: "at question 3" is the question or an answer to it.
function when(step) {
  if (step === 0) return "at the deal";
  if (questionsBy[step] === 0) return "before question 1";
  const isAside = sceneAt(game.views[0], step).part === "aside";
  return `${isAside ? "after" : "at"} question ${questionsBy[step]}`;
}

function stepLink(step) {
  return element("button", { class: "link", "data-step": step }, when(step));
}
