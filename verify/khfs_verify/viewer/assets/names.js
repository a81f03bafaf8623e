// Players' names where room is short. A long one keeps the part that tells it from the others.

const SHORT_NAME = 12; // letters as a reader sees them
const NAME_START = 4;

function shortened(names) {
  const segmenter = new Intl.Segmenter();
  const spelt = names.map((name) => Array.from(segmenter.segment(name), (part) => part.segment));
  const cut = (letters, room) =>
    letters.length <= room ? letters.join("") : `${letters.slice(0, room - 1).join("")}…`;
  const short = spelt.map((letters) => {
    const shared = Math.max(...spelt.map((other) => (other === letters ? 0 : inCommon(letters, other))));
    if (letters.length <= SHORT_NAME || shared < SHORT_NAME - 1) return cut(letters, SHORT_NAME);
    const room = SHORT_NAME - NAME_START - 1;
    const rest = letters.slice(Math.min(shared, letters.length - room));
    return `${letters.slice(0, NAME_START).join("")}…${cut(rest, room)}`;
  });
  const isUnique = (name) => short.indexOf(name) === short.lastIndexOf(name);
  return short.map((name, seat) => (isUnique(name) ? name : `${name} (${seat})`));
}

function inCommon(letters, others) {
  const differs = letters.findIndex((letter, index) => letter !== others[index]);
  return differs < 0 ? letters.length : differs;
}

// A seat's colour and name. A spectator has no seat.
function seatName(seat, names = shortNames) {
  const dot = element("i", { class: "dot", style: `background: ${seatColour(seat)}` });
  const title = game.names[seat] ?? "Spectator";
  return element("span", { class: "seat-name", title }, dot, isolated(names[seat] ?? title));
}
