// The panel that corrects one turn of an analysis: its emotion, its causes and their words.

const LABELS = ["neutral", ...EMOTIONS];

// The decision that `change` makes of the labels as they are saved now.
function relabel(change) {
  const emotions = item.conversation.turns.map((turn) => turn.emotion);
  const labels = structuredClone({ emotions, triplets: item.triplets });
  change(labels);
  return { action: "label", ...labels };
}

function withEmotion(id, emotion) {
  return relabel((labels) => {
    labels.emotions[id - 1] = emotion;
    labels.triplets = labels.triplets.flatMap((triplet) => {
      if (triplet.emotion_id !== id) return [triplet];
      return emotion === "neutral" ? [] : [{ ...triplet, emotion }];
    });
  });
}

function withCause(id, cause) {
  return relabel(({ emotions, triplets }) => {
    if (triplets.some((triplet) => triplet.emotion_id === id && triplet.cause_id === cause)) return;
    triplets.push({ emotion_id: id, cause_id: cause, emotion: emotions[id - 1], span: null });
  });
}

// With no `changes`, the triplet goes.
function withChanges(triplet, changes) {
  const keyOf = (each) => JSON.stringify([each.emotion_id, each.cause_id, each.span]);
  return relabel((labels) => {
    labels.triplets = labels.triplets.flatMap((each) => {
      if (keyOf(each) !== keyOf(triplet)) return [each];
      return changes ? [{ ...each, ...changes }] : [];
    });
  });
}

function drawLabels(view, id, triplets) {
  const turn = view.turn(id);
  fill(byId("turn-title"), [`Turn ${id}, `, nameOf(turn)]);
  const buttonOf = (emotion, key) =>
    html(
      "button",
      { type: "button", "aria-pressed": emotion === turn.emotion, click: () => decide(() => withEmotion(id, emotion)) },
      chip(emotion),
      " ",
      html("kbd", {}, String(key)),
    );
  fill(byId("emotions"), LABELS.map(buttonOf));
  fill(byId("causes"), triplets.filter((each) => each.emotion_id === id).map((each) => causeCard(view, each)));
  byId("add-cause").hidden = turn.emotion === "neutral";
  byId("cause").max = view.conversation.turns.length;
  byId("cause").value = id;
}

function causeCard(view, triplet) {
  const remove = html("button", { type: "button", click: () => decide(() => withChanges(triplet)) }, "Remove");
  if (triplet.cause_id === null) return html("div", { class: "cause" }, html("p", {}, "Outside the text"), remove);
  const cause = view.turn(triplet.cause_id);
  const words = wordPicker(cause, triplet.span);
  const useSelection = () => decide(() => withChanges(triplet, { span: selectedSpan(words) }));
  words.addEventListener("keydown", (event) => event.key === "Enter" && useSelection());
  const quote = triplet.span ? quoteOf(view, { cause: cause.id, span: triplet.span }, 200) : quiet("the whole turn");
  return html(
    "div",
    { class: "cause" },
    html("p", {}, `Caused by turn ${cause.id}: `, quote),
    words,
    html("button", { type: "button", click: useSelection }, "Use the selected words ", html("kbd", {}, "W"), html("kbd", {}, "Enter")),
    remove,
  );
}

// Text to select in. It refuses edits by itself, since a read-only box has no caret to move.
function wordPicker(turn, span) {
  const about = { dir: "auto", rows: 3, spellcheck: false, "aria-label": `Select the cause’s words in turn ${turn.id}` };
  const box = html("textarea", { ...about, beforeinput: (event) => event.preventDefault() });
  // A box drops the CR of a CRLF, which would move every later position.
  box.value = turn.text.replaceAll("\r", " ");
  const units = (count) => charactersOf(turn).slice(0, count).join("").length;
  box.setSelectionRange(...(span ?? [0, 0]).map(units));
  return box;
}

// In code points, without the spaces at its ends. With nothing selected, the whole turn is the cause.
function selectedSpan({ value, selectionStart, selectionEnd }) {
  const selected = value.slice(selectionStart, selectionEnd);
  const start = Array.from(value.slice(0, selectionEnd - selected.trimStart().length)).length;
  return selected.trim() ? [start, start + Array.from(selected.trim()).length] : null;
}
