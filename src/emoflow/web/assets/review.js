// The review page's state, and the keys and buttons that change it.

let entries = [];
let place = 0;
let item;
let view;
let chosen = 1;
// Steps run one after another, so that quick keys neither overtake a save nor conflict with it.
let steps = Promise.resolve();

function inTurn(step) {
  steps = steps.then(step).catch((error) => report(error.message));
  return steps;
}

function report(message) {
  byId("error").textContent = message;
  if (message) byId("saved").textContent = "";
}

async function ask(path, body) {
  const options = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => {
    throw new Error("Not saved: emoflow review has stopped. Start it again, and open its new address.");
  });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(`Not saved: ${answer.error}`), { status: response.status });
  return answer;
}

const fetchItem = (at) => ask(`records/${entries[at].index}`);

async function save(decision) {
  try {
    item = await ask(`records/${entries[place].index}`, { ...decision, revision: item.revision });
  } catch (error) {
    if (error.status === 409) {
      // The box shows what is saved. What was typed here is set apart, to copy from.
      const typed = hasUnsavedEdit() ? byId("reasoning").value : "";
      item = await fetchItem(place);
      draw();
      byId("refused").lastChild.value = typed;
      byId("refused").hidden = !typed;
    }
    throw error;
  }
  draw();
  byId("saved").textContent = `Saved ${entries[place].id}: ${item.status ?? "as it was at first"}.`;
}

const decide = (decisionOf) => inTurn(() => save(decisionOf()));
const edit = () => ({ action: "edit", reasoning: byId("reasoning").value });

async function open(at) {
  byId("queue").selectedIndex = place;
  if (at < 0 || at >= entries.length) return;
  if (hasUnsavedEdit()) throw new Error("Save the edit or discard it first.");
  item = await fetchItem(at);
  place = at;
  chosen = 1;
  byId("refused").hidden = true;
  draw();
}

function finish(decisionOf) {
  return inTurn(async () => {
    await save(decisionOf());
    await open(entries.findIndex((entry, at) => at > place && !entry.status));
  });
}

function labelOf({ id, status, why }) {
  return [status ? `✓ ${status}` : "to do", shortened(id, 40), why].filter(Boolean).join(" · ");
}

function draw() {
  report("");
  entries[place].status = item.status;
  byId("queue").selectedIndex = place;
  byId("queue").options[place].textContent = labelOf(entries[place]);
  const done = entries.filter((entry) => entry.status).length;
  byId("progress").textContent = `${done} of ${counted(entries.length, "conversation")} reviewed`;
  byId("previous").disabled = place === 0;
  byId("next").disabled = place === entries.length - 1;
  byId("restore").disabled = !item.status;
  byId("trace").hidden = !item.trace;
  byId("labels").hidden = Boolean(item.trace);
  view = viewOf(item.trace ? { ...item.conversation, notes: null } : item.conversation, { confidence: 0 });
  drawTranscript(view);
  rowOf(1).tabIndex = -1;
  if (item.trace) drawTrace(item.trace);
  choose(chosen);
}

function choose(id) {
  if (!view.turn(id)) return;
  rowOf(chosen).tabIndex = -1;
  chosen = id;
  lightTranscript(view, id, relatedTo(view, id));
  if (!item.trace) drawLabels(view, id, item.triplets);
  rowOf(id).tabIndex = 0;
  rowOf(id).focus();
}

const accept = () => finish(() => (hasUnsavedEdit() ? edit() : { action: "accept" }));
const move = (step) => inTurn(() => open(place + step));
const focus = (element) => element?.checkVisibility() && element.focus();

function onKey(event) {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  if (!item) return;
  const command = ctrlKey || metaKey;
  if (key === "Escape") rowOf(chosen).focus();
  else if (key === "Enter" && command && item.trace) decide(edit);
  else if (command || altKey || target.matches("input, textarea, select")) return;
  else if (/^[0-6]$/.test(key) && !item.trace) decide(() => withEmotion(chosen, LABELS[key]));
  else if (key.toLowerCase() in KEYS) {
    // A key that is held down must not accept what nobody has read.
    if (!event.repeat || key.startsWith("Arrow")) KEYS[key.toLowerCase()]();
  } else return;
  event.preventDefault();
}

const KEYS = {
  arrowdown: () => inTurn(() => choose(chosen + 1)),
  arrowup: () => inTurn(() => choose(chosen - 1)),
  a: accept,
  n: () => move(1),
  p: () => move(-1),
  c: () => inTurn(() => (focus(byId("cause")), byId("cause").select())),
  w: () => inTurn(() => focus(byId("causes").querySelector(".cause:last-child textarea"))),
  e: () => focus(byId("reasoning")),
  r: () => focus(byId("note")),
};

async function start() {
  const on = (id, type, handler) => byId(id).addEventListener(type, handler);
  const onSubmit = (id, handler) => on(id, "submit", (event) => (event.preventDefault(), handler()));
  const queue = await ask("queue");
  entries = queue.entries;
  document.title = byId("title").textContent = `Review of ${queue.name}`;
  fill(byId("queue"), entries.map((entry) => html("option", {}, labelOf(entry))));
  on("queue", "change", ({ target: { selectedIndex } }) => inTurn(() => open(selectedIndex)));
  on("previous", "click", KEYS.p);
  on("next", "click", KEYS.n);
  on("accept", "click", accept);
  on("restore", "click", () => {
    if (confirm("Drop every decision about this conversation?")) decide(() => ({ action: "restore" }));
  });
  on("save", "click", () => decide(edit));
  on("discard", "click", draw);
  on("transcript", "click", ({ target }) => choose(Number(target.closest("[data-turn]")?.dataset.turn)));
  onSubmit("add-cause", () => {
    const cause = byId("cause").valueAsNumber;
    decide(() => withCause(chosen, cause));
  });
  onSubmit("regenerate", () => finish(() => ({ action: "regenerate", note: byId("note").value })));
  addEventListener("keydown", onKey);
  addEventListener("beforeunload", (event) => hasUnsavedEdit() && event.preventDefault());
  await open(0);
}

inTurn(start);
