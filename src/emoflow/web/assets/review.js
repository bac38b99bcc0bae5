// The review page's state, and the keys and buttons that change it.

// A second Accept that comes sooner than this is a slip: nobody has read the new conversation.
const MIN_READING_MS = 400;

let current;
let chosenTurn = 1;
let view;
let drawnTranscript = "";
// When Accept last opened a conversation. Null after any other action.
let autoOpenedAt = null;
// The reason for each entry whose change was refused. It stays until the reviewer dismisses it.
const refusals = new Map();

// Messages

const showStatus = (message) => (byId("saved").textContent = message);
const showWarning = (...children) => fill(byId("warning"), children);
const actionButton = (click, ...children) => html("button", { type: "button", click }, ...children);

function drawRefusals() {
  const row = ([entry, reason]) =>
    html(
      "p",
      {},
      `Not saved, in ${shortened(entry.id, 40)}: ${reason} `,
      entry === current
        ? actionButton(() => forgetRefusal(entry), "Dismiss")
        : actionButton(() => openEntry(entry), "Go back to it"),
    );
  fill(byId("refusals"), [...refusals].map(row));
}

function forgetRefusal(entry) {
  refusals.delete(entry);
  delete entry.conflictingEdit;
  draw();
}

// Work that is typed or selected, but not saved

const unsavedWork = () => (current?.shown.trace ? unsavedTraceWork() : unsavedCauseWork());

// Returns true if there is such work. Every action that would drop it must then stop.
function warnOfUnsavedWork() {
  const warning = unsavedWork();
  if (warning) showWarning(`${warning} `, actionButton(discardWork, "Discard ", html("kbd", {}, "D")));
  return Boolean(warning);
}

function discardWork() {
  if (!unsavedWork()) return;
  // One stray key must not erase a long edit.
  if (hasUnsavedEdit() && !confirm("Discard your edit of this trace?")) return;
  discardTraceWork();
  discardCauseWork();
  showWarning();
  showStatus("Discarded.");
}

// Drawing

function draw() {
  const item = current.shown;
  const hadFocus = document.activeElement;
  drawQueue(current);
  drawRefusals();
  byId("transcript-title").textContent = `Conversation ${shortened(current.id, 60)}`;
  byId("failure").textContent = failureText(item);
  byId("transcript").classList.toggle("unlabelled", !item.hasLabels);
  byId("undo").disabled = !undoableChanges.length;
  byId("restore").disabled = !item.status;
  byId("trace").hidden = !item.trace;
  byId("labels").hidden = Boolean(item.trace);
  drawTurns(item);
  if (item.trace) drawTrace(current);
  else drawLabels(item, chosenTurn);
  const isFocusLost = document.activeElement !== hadFocus || hadFocus.disabled || hadFocus === document.body;
  if (isFocusLost) rowOf(chosenTurn).focus({ preventScroll: true });
}

function failureText({ hasLabels, failure }) {
  if (hasLabels) return failure ? "The analysis of this conversation failed. Every turn that you do not label is saved as neutral." : "";
  const problem = failure ? `The analysis failed: ${failure}.` : "This conversation was not analysed.";
  return `${problem} It has no labels. Label its turns yourself, or skip it with Next.`;
}

function drawTurns(item) {
  // Shifts are left out: the server derives them, and its answer would make the rows jump.
  view = viewOf({ ...item.conversation, shifts: [] }, { confidence: 0 });
  const labels = view.turns.map((turn) => [turn.emotion, turn.feeling ?? null, turn.confidence]);
  const content = JSON.stringify([current.index, labels, item.triplets, Boolean(item.conversation.notes)]);
  // Replacing the rows for no reason would swallow a click that has begun on one of them.
  if (content === drawnTranscript) return;
  drawnTranscript = content;
  drawTranscript(view);
  highlightTurn();
}

function highlightTurn() {
  lightTranscript(view, chosenTurn, relatedTo(view, chosenTurn));
  byId("transcript").querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
  rowOf(chosenTurn).tabIndex = 0;
}

// Moving

function chooseTurn(id) {
  if (!view.turn(id)) return;
  if (id !== chosenTurn && !current.shown.trace && warnOfUnsavedWork()) return;
  chosenTurn = id;
  lastAddedCause = autoOpenedAt = null;
  showWarning();
  highlightTurn();
  if (!current.shown.trace) drawLabels(current.shown, id);
  rowOf(id).focus();
}

function openEntry(entry, { turn, keepFocus } = {}) {
  if (!entry || warnOfUnsavedWork()) return drawQueue(current);
  current = entry;
  chosenTurn = turn ?? (findTurn(entry, searchText()) || 1);
  lastAddedCause = autoOpenedAt = null;
  showWarning();
  draw();
  highlightTurn();
  if (keepFocus) rowOf(chosenTurn).scrollIntoView({ block: "nearest" });
  else rowOf(chosenTurn).focus();
}

const openNeighbour = (step) => openEntry(listed[listed.indexOf(current) + step]);

function openNextToReview() {
  const next = nextToReview(current);
  openEntry(next ?? current);
  if (next) autoOpenedAt = performance.now();
  else showWarning("No other conversation in the list is left to review.");
}

function onFilterChange() {
  const [first] = applyFilters();
  if (first) return openEntry(first, { keepFocus: true });
  drawQueue(current);
  showWarning("No conversation matches the search and the status.");
}

// Deciding

function decide(change) {
  saveChange({ entry: current, turn: chosenTurn, ...change });
  afterChange();
}

function afterChange() {
  autoOpenedAt = null;
  showWarning();
  showStatus("Saving…");
  draw();
}

function accept(event) {
  if (autoOpenedAt !== null && event.timeStamp - autoOpenedAt < MIN_READING_MS) {
    return showWarning("This conversation has only just opened, so it was not accepted. Read it, then accept it.");
  }
  if (!current.shown.hasLabels) {
    return showWarning("There are no labels to accept. Label a turn first; choose neutral if no turn shows an emotion.");
  }
  const hasEdit = hasUnsavedEdit();
  if (hasEdit) saveEdit();
  if (warnOfUnsavedWork()) return;
  if (!hasEdit) {
    decide({
      predict: (item) => ({ ...item, status: item.status === "edited" ? "edited" : "accepted" }),
      decision: () => ({ action: "accept" }),
    });
  }
  openNextToReview();
}

function undo() {
  if (warnOfUnsavedWork()) return;
  if (!undoableChanges.length) return showStatus("There is nothing to undo.");
  const { entry, turn } = undoLastChange();
  openEntry(entry, { turn });
  afterChange();
}

function restoreOriginal() {
  if (warnOfUnsavedWork() || !confirm("Drop every decision about this conversation?")) return;
  decide({ predict: (item) => ({ ...item, status: null }), decision: () => ({ action: "restore" }) });
}

function onRefusal(entry, reason, typed, isConflict) {
  refusals.set(entry, reason);
  if (entry.saved.trace) keepTypedText(entry, typed, isConflict);
}

function onServerAnswer(entry) {
  drawOption(entry);
  draw();
  if (unsentChanges.length) return;
  showStatus(refusals.has(entry) ? "" : `Saved ${shortened(entry.id, 40)}: ${statusOf(entry)}.`);
}

// Keys and clicks

const focusAndSelect = (id) => (byId(id).focus(), byId(id).select());

const COMMON_KEYS = {
  arrowdown: () => chooseTurn(chosenTurn + 1),
  arrowup: () => chooseTurn(chosenTurn - 1),
  a: accept,
  n: () => openNeighbour(1),
  p: () => openNeighbour(-1),
  u: undo,
  d: discardWork,
  "/": () => focusAndSelect("search"),
};
const LABEL_KEYS = {
  ...Object.fromEntries(LABELS.map((emotion, key) => [key, () => setEmotion(emotion)])),
  f: setNextFeeling,
  c: () => focusAndSelect("cause"),
  w: focusCauseWords,
};
const TRACE_KEYS = { e: () => byId("reasoning").focus(), r: () => byId("note").focus() };

function actionOfKey({ key, target, ctrlKey, metaKey, altKey, shiftKey }) {
  const hasCommandKey = ctrlKey || metaKey;
  if (key === "Escape" || (key === "Enter" && target.id === "search")) return () => rowOf(chosenTurn).focus();
  if (key === "Enter" && hasCommandKey && current.shown.trace) return target.id === "note" ? askForNewTrace : saveEdit;
  if (target.matches("input, textarea") || altKey) return null;
  if (hasCommandKey) return key.toLowerCase() === "z" && !shiftKey ? undo : null;
  if (key.startsWith("Arrow") && (shiftKey || target.matches("select"))) return null;
  return { ...COMMON_KEYS, ...(current.shown.trace ? TRACE_KEYS : LABEL_KEYS) }[key.toLowerCase()];
}

function onKey(event) {
  const action = !event.isComposing && actionOfKey(event);
  if (!action) return;
  event.preventDefault();
  // A key that is held down acts once, except for the arrows.
  if (!event.repeat || event.key.startsWith("Arrow")) action(event);
}

// The first click of a double click changes the page, so the second would act on something unseen.
function ignoreSecondClick(event) {
  const button = event.target.closest("button");
  if (event.detail > 1 && button && !button.matches("#previous, #next")) {
    event.preventDefault();
    event.stopPropagation();
  }
}

function warnBeforeClosing(event) {
  if (unsavedWork() || unsentChanges.length || refusals.size) event.preventDefault();
}

async function start() {
  const queue = await loadEntries((count, total) => showStatus(`Loading ${count} of ${counted(total, "conversation")}…`));
  entries = queue.entries;
  showStatus("");
  document.title = byId("title").textContent = `Review of ${queue.name}`;
  const on = (id, type, handler) => byId(id).addEventListener(type, handler);
  const onSubmit = (id, handler) => on(id, "submit", (event) => (event.preventDefault(), handler()));
  on("search", "input", onFilterChange);
  on("status", "change", onFilterChange);
  on("queue", "change", ({ target }) => openEntry(listed[target.selectedIndex]));
  on("previous", "click", COMMON_KEYS.p);
  on("next", "click", COMMON_KEYS.n);
  on("accept", "click", accept);
  on("undo", "click", undo);
  on("restore", "click", restoreOriginal);
  on("save", "click", saveEdit);
  on("discard", "click", discardWork);
  on("transcript", "click", ({ target }) => chooseTurn(Number(target.closest("[data-turn]")?.dataset.turn)));
  onSubmit("add-cause", addCause);
  onSubmit("regenerate", askForNewTrace);
  addEventListener("keydown", onKey);
  addEventListener("click", ignoreSecondClick, { capture: true });
  addEventListener("beforeunload", warnBeforeClosing);
  setUpLabels();
  // The browser may have kept the filters from before a reload.
  byId("search").value = byId("status").value = "";
  openEntry(applyFilters()[0]);
}

start().catch((error) => showWarning(`The conversations could not be loaded: ${error.message}.`));
