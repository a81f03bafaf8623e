// The set-up. The page holds the choices, and the server says how many cards they call for.

let setting = null; // while the set-up is shown
let preview = {};

function toggle(label, isPressed, action, name = label) {
  const node = element("button", { "aria-pressed": isPressed, "data-name": name }, isolated(label));
  node.addEventListener("click", action);
  return node;
}

function textBox(label, value, attributes, onInput) {
  const box = element("input", { "aria-label": label, autocomplete: "off", value, ...attributes });
  box.addEventListener("input", () => {
    onInput(box.value);
    settle();
  });
  return box;
}

// Drawing replaces the control that has the focus, so its successor takes it.
function keepingFocus(draw) {
  const name = document.activeElement?.dataset.name;
  draw();
  const successor = [...byId("setup").querySelectorAll("[data-name]")].find((each) => each.dataset.name === name);
  successor?.focus({ preventScroll: true });
}

const changing = (change) => () => {
  change();
  keepingFocus(drawSetup);
  settle();
};

function openSetup(first) {
  setting = structuredClone(first ?? state.setup.setting ?? state.setup.editions[0].setting);
  keep("setting before", JSON.stringify(state.setup.setting));
  drawSetup();
  settle();
}

function closeSetup() {
  setting = null;
  keep("setting", null);
  keep("new game", null);
}

async function settle() {
  const asked = JSON.stringify(setting);
  keep("setting", setting);
  const reply = await call("preview", setting).catch(tellOffline);
  if (reply && JSON.stringify(setting) === asked) {
    preview = reply;
    keepingFocus(drawCardsInSight);
  }
}

function drawSetup() {
  const { editions, seats } = state.setup;
  const rulesOf = ({ kinds, options, handSize }) => JSON.stringify([kinds, options, handSize]);
  const counts = Array.from({ length: seats[1] - seats[0] + 1 }, (_, index) => seats[0] + index);
  byId("editions").replaceChildren(
    ...editions.map((each) =>
      toggle(each.name, rulesOf(each.setting) === rulesOf(setting), changing(() => chooseEdition(each.setting))),
    ),
  );
  byId("card-names").replaceChildren(...setting.kinds.map(cardNames));
  byId("options").replaceChildren(...state.setup.options.map(optionList), ...handSizeBox());
  byId("seat-counts").replaceChildren(
    ...counts.map((count) => toggle(String(count), count === setting.names.length, changing(() => seat(count)))),
  );
  byId("seats").replaceChildren(...setting.names.map(seatRow));
  byId("save-setup").textContent = kept("new game") ? "Start a new game" : state.setup.setting ? "Save" : "Start";
  byId("leave-setup").hidden = !state.game;
}

function chooseEdition({ kinds, options, handSize, names }) {
  const shape = (some) => String(some.map(([, cards]) => cards.length));
  const [before, after] = [setting.kinds, kinds].map((some) => some.flatMap(([, cards]) => cards));
  const byName = (cards) => cards.map((card) => after.indexOf(before[card])).filter((card) => card >= 0);
  if (shape(kinds) !== shape(setting.kinds)) Object.assign(setting, { hand: byName(setting.hand), faceUp: byName(setting.faceUp) });
  Object.assign(setting, structuredClone({ kinds, options, handSize }));
  if (handSize) seat(names.length);
}

function seat(count) {
  setting.names = Array.from({ length: count }, (_, index) => setting.names[index] ?? "");
  setting.larger = [];
  if (setting.seat >= count) setting.seat = 0;
}

function cardNames([kind, cards]) {
  const boxes = cards.map((card, index) =>
    textBox(`${kind} ${index + 1}`, card, { maxlength: 40 }, (name) => (cards[index] = name)),
  );
  return element("fieldset", {}, element("legend", {}, isolated(kind)), ...boxes);
}

function optionList({ name, title, values }) {
  const list = element("select", { "data-name": name }, ...values.map(([, words]) => element("option", {}, words)));
  list.selectedIndex = values.findIndex(([value]) => value === setting.options[name]);
  list.addEventListener("change", changing(() => (setting.options[name] = values[list.selectedIndex][0])));
  return element("label", {}, title, list);
}

function handSizeBox() {
  if (!state.setup.undealt.includes(setting.options.leftovers)) return [];
  const label = "Cards in each hand";
  const attributes = { type: "number", min: 1, placeholder: "as many as go round" };
  const box = textBox(label, setting.handSize ?? "", attributes, (size) => (setting.handSize = parseInt(size) || null));
  return [element("label", {}, label, box)];
}

function seatRow(name, number) {
  const player = `Player ${number + 1}`;
  const box = textBox(player, name, { placeholder: `P${number + 1}`, maxlength: 200 }, (text) => (setting.names[number] = text));
  const isOwn = setting.seat === number;
  const own = toggle("Me", isOwn, changing(() => (setting.seat = isOwn ? null : number)), player);
  const up = element("button", { "aria-label": `Move player ${number + 1} up`, "data-name": `up ${number}` }, "↑");
  up.addEventListener("click", changing(() => swapSeats(number, (number || setting.names.length) - 1)));
  return element("li", {}, box, filled(own, { "aria-label": `Me: player ${number + 1}` }, []), up);
}

function swapSeats(one, other) {
  const moved = (number) => (number === one ? other : number === other ? one : number);
  setting.names = setting.names.map((_, number) => setting.names[moved(number)]);
  setting.seat = moved(setting.seat);
  setting.larger = setting.larger.map(moved);
}

// Nothing here has a text box, so it can be drawn again while one is typed in.
function drawCardsInSight() {
  const { trouble, labels, handSizes, faceUp, larger } = preview;
  tell("setup-trouble", trouble ?? (setting.seat === null ? "No player is marked “Me”, so you only watch." : ""));
  byId("hand-part").hidden = trouble || setting.seat === null;
  byId("face-up-part").hidden = !faceUp;
  byId("larger-part").hidden = !larger;
  if (trouble) return;
  if (!faceUp) setting.faceUp = [];
  if (!larger) setting.larger = [];
  const among = (key, label, number) => {
    const isPicked = setting[key].includes(number);
    const flip = () => {
      setting[key] = isPicked ? setting[key].filter((each) => each !== number) : [...setting[key], number];
      keep("setting", setting);
      keepingFocus(drawCardsInSight);
    };
    return toggle(label, isPicked, flip, `${key} ${number}`);
  };
  const cardRows = (key) => {
    let card = -1;
    const row = (cards) => cards.map(() => among(key, labels[(card += 1)], card));
    return setting.kinds.map(([, cards]) => element("div", { class: "chips" }, ...row(cards)));
  };
  byId("hand").replaceChildren(...cardRows("hand"));
  byId("face-up-cards").replaceChildren(...(faceUp ? cardRows("faceUp") : []));
  byId("larger").replaceChildren(...setting.names.map((name, number) => among("larger", name || `P${number + 1}`, number)));
  byId("hand-count").textContent = `${setting.hand.length} of ${handSizes.join(" or ")}`;
  byId("face-up-count").textContent = `${setting.faceUp.length} of ${faceUp}`;
  byId("larger-count").textContent = `${setting.larger.length} of ${larger}; or none, if you do not know`;
}
