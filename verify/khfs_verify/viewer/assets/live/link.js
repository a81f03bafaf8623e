// The link to the server. A command is sent until it is answered, and no other goes before that.

const SECONDS_BETWEEN_POLLS = 1;
const SECONDS_WHILE_BOTS_PLAY = 0.2;
const SECONDS_OF_PATIENCE = 10;

let state = null; // as the server last sent it
let unanswered = null;
let isSending = false;
let commandsSent = 0;

function tell(id, text) {
  byId(id).hidden = !text;
  if (byId(id).textContent !== (text ?? "")) byId(id).textContent = text ?? "";
}

// What this tab keeps over a reload: never an entry, only one that is half made, and the like.
const kept = (name) => JSON.parse(sessionStorage.getItem(location.pathname + name));
const keep = (name, value) => sessionStorage.setItem(location.pathname + name, JSON.stringify(value ?? null));

// The reply's JSON and status. It throws if the server cannot be reached, or does not know this page.
async function call(path, body, signal = AbortSignal.timeout(1000 * SECONDS_OF_PATIENCE)) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, { signal, ...(body ? post : {}) });
  if (response.status === 403) throw new Error("another server has this port");
  const isJson = response.headers.get("Content-Type") === "application/json";
  const reply = isJson ? await response.json() : { trouble: `khfs answered “${response.statusText}”` };
  return { ...reply, status: response.status };
}

function tellOffline() {
  const lost = unanswered ? "Your last tap may not be saved; this page keeps trying." : "Trying again.";
  const stopped = "If khfs was stopped, start it again, open its new address, and check the last entry there.";
  tell("offline", `No connection to khfs. ${lost} ${stopped}`);
}

function send(command, { isTap } = { isTap: true }) {
  if (unanswered) return;
  if (isTap) tell("refusal");
  unanswered = { version: state.version, id: crypto.getRandomValues(new Uint32Array(3)).join("-"), command };
  commandsSent += 1;
  deliver();
}

async function deliver() {
  if (isSending) return;
  isSending = true;
  document.body.setAttribute("aria-busy", true);
  const reply = await call("command", unanswered).catch(tellOffline);
  isSending = false;
  document.body.removeAttribute("aria-busy");
  if (!reply) return;
  unanswered = null;
  tell("offline");
  onReply(reply);
}

// This is how an edit to the file, another tab's entry or a bot's move shows up.
async function poll() {
  if (unanswered) return deliver();
  const sentBefore = commandsSent;
  const reply = await call(`state?unless=${state?.version}`).catch(tellOffline);
  if (!reply || commandsSent !== sentBefore) return; // a command's own reply is the newer
  tell("offline", reply.trouble);
  if (reply.state) onOutsideChange(reply.state);
}

async function keepPolling() {
  try {
    await poll();
  } finally {
    setTimeout(keepPolling, 1000 * (state?.areBotsPlaying ? SECONDS_WHILE_BOTS_PLAY : SECONDS_BETWEEN_POLLS));
  }
}
