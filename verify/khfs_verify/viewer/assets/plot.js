// How many deals each viewer holds possible, step by step, on a log scale.

const PLOT = { height: 180, left: 38, right: 18, top: 10, bottom: 34 };

// Each line as the steps at which it changes, with the power of ten, or null if not counted.
const series = reckoners.map((view) => ({
  view,
  changes: view.odds.flatMap((number, step) => {
    if (step > 0 && number === view.odds[step - 1]) return [];
    const odds = oddsAt(view, step);
    return [{ step, power: odds && Math.log10(Number(odds.deals)) }];
  }),
}));
const topPower = Math.max(1, ...series.flatMap((line) => line.changes.map((at) => at.power ?? 0)));

function svg(tag, attributes, ...children) {
  return filled(document.createElementNS(byId("plot").namespaceURI, tag), attributes, children);
}

function plotWidth() {
  return Math.max(1, byId("plot").getBoundingClientRect().width - PLOT.left - PLOT.right);
}

function stepUnder(pointer) {
  const offset = pointer.clientX - byId("plot").getBoundingClientRect().left - PLOT.left;
  return Math.round((offset / plotWidth()) * lastStep);
}

function drawPlot(view, step) {
  const width = plotWidth();
  const floor = PLOT.height - PLOT.bottom;
  const x = (at) => PLOT.left + (width * at) / Math.max(1, lastStep);
  const y = (power) => floor - ((floor - PLOT.top) * power) / topPower;
  const lines = series.flatMap((line) => {
    const style = `color: ${seatColour(line.view.seat)}`;
    const emphasis = line.view === view ? "own" : "";
    const now = line.changes.findLast((change) => change.step <= step).power;
    const knew = firstKnew.get(line.view);
    const star = () => {
      const power = line.changes.findLast((change) => change.step <= knew).power;
      const place = { x: x(knew), y: y(power) + 6, "text-anchor": "middle" };
      return svg("text", { class: knew > step ? "star ahead" : "star", style, ...place }, "★");
    };
    return [
      svg("path", { class: "line ahead", style, d: path(line.changes, lastStep, x, y) }),
      svg("path", { class: `line ${emphasis}`, style, d: path(line.changes, step, x, y) }),
      ...(now === null ? [] : [svg("circle", { style, cx: x(step), cy: y(now), r: 3.5 })]),
      ...(knew < 0 ? [] : [star()]),
    ];
  });
  const cursor = svg("path", { class: "cursor", d: `M${x(step)} ${PLOT.top}V${floor}` });
  byId("plot").setAttribute("height", PLOT.height);
  byId("plot").replaceChildren(...powerAxis(x, y, width), ...questionAxis(x, width), cursor, ...lines);
  byId("legend").replaceChildren(...reckoners.map((each) => legendRow(each, step)));
}

function path(changes, until, x, y) {
  let isDrawing = false;
  let moves = "";
  for (const { step, power } of changes.filter((change) => change.step <= until)) {
    if (isDrawing) moves += `H${x(step)}`;
    if (power !== null) moves += isDrawing ? `V${y(power)}` : `M${x(step)} ${y(power)}`;
    isDrawing = power !== null;
  }
  return isDrawing ? `${moves}H${x(until)}` : moves;
}

function powerAxis(x, y, width) {
  const marks = [];
  for (let power = 0; power <= topPower; power += Math.ceil(topPower / 5)) {
    const label = power ? ["10", svg("tspan", { dy: -5, class: "power" }, String(power))] : ["1"];
    marks.push(
      svg("path", { class: "grid", d: `M${x(0)} ${y(power)}h${width}` }),
      svg("text", { x: PLOT.left - 7, y: y(power) + 4, "text-anchor": "end" }, ...label),
    );
  }
  return marks;
}

function questionAxis(x, width) {
  const room = 14 + 9 * String(questionSteps.length).length;
  const every = roundedUp((room * questionSteps.length) / width);
  const label = (at, y, text) => svg("text", { x: at, y, "text-anchor": "middle" }, text);
  const numbers = questionSteps.flatMap((step, index) =>
    (index + 1) % every === 0 ? [label(x(step), PLOT.height - 19, String(index + 1))] : [],
  );
  return [...numbers, label(PLOT.left + width / 2, PLOT.height - 3, "question")];
}

function roundedUp(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
  return power * [1, 2, 5, 10].find((multiple) => power * multiple >= least);
}

function legendRow(view, step) {
  const odds = oddsAt(view, step);
  const deals = odds ? counted(odds.deals, "deal") : "not counted";
  const knew = firstKnew.get(view);
  const isSolved = knew >= 0 && knew <= step;
  const solutions = isSolved ? ["★ ", stepLink(knew)] : [odds ? counted(odds.solutions, "solution") : ""];
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, seatName(view.seat)),
    element("td", {}, ...withWholeCounts(deals)),
    element("td", { class: isSolved ? "solved" : "quiet" }, ...solutions),
  );
}
