// The part of the panel that corrects one turn's causes and their words.

// The cards on the page, by key. A redraw reuses them, so that a selection of words is not lost.
let causeCards = new Map();
let lastAddedCause = null;

const tripletKey = (triplet) => JSON.stringify([triplet.emotion_id, triplet.cause_id, triplet.span]);

function addCause() {
  const [id, cause] = [chosenTurn, byId("cause").valueAsNumber];
  byId("cause").value = "";
  rowOf(id).focus();
  if (view.turn(id).emotion === "neutral") {
    return showWarning("The cause was not added, because a neutral turn has none. Choose an emotion first.");
  }
  // An empty box means the turn itself.
  const causeId = Number.isNaN(cause) ? id : cause;
  if (!view.turn(causeId)) return showWarning(`The cause was not added, because there is no turn ${causeId}.`);
  lastAddedCause = causeId;
  changeLabels(({ emotions, triplets }) => {
    if (triplets.some((triplet) => triplet.emotion_id === id && triplet.cause_id === causeId)) return;
    triplets.push({ emotion_id: id, cause_id: causeId, emotion: emotions[id - 1], span: null });
  });
}

function replaceTriplet(triplet, replacements) {
  changeLabels((labels) => {
    labels.triplets = labels.triplets.flatMap((each) => (tripletKey(each) === tripletKey(triplet) ? replacements(each) : [each]));
  });
}

function drawCauses(item, id) {
  const before = causeCards;
  causeCards = new Map();
  for (const triplet of item.triplets.filter((each) => each.emotion_id === id)) {
    const key = `${current.index} ${tripletKey(triplet)}`;
    causeCards.set(key, before.get(key) ?? causeCard(triplet));
  }
  // Moving an element takes the focus from it, so the cards stay where they are if they can.
  if (String([...before.keys()]) !== String([...causeCards.keys()])) {
    fill(byId("causes"), [...causeCards.values()].map((card) => card.element));
  }
  byId("cause").placeholder = id;
}

function causeCard(triplet) {
  const remove = html("button", { type: "button", click: () => replaceTriplet(triplet, () => []) }, "Remove");
  if (triplet.cause_id === null) {
    return { triplet, element: html("div", { class: "cause" }, html("p", {}, "Caused by something outside the text"), remove) };
  }
  const cause = view.turn(triplet.cause_id);
  const box = wordBox(cause);
  const confirmSelection = () => {
    const span = selectedSpan(box);
    rowOf(chosenTurn).focus();
    replaceTriplet(triplet, (each) => [{ ...each, span }]);
  };
  box.addEventListener("keydown", (event) => event.key === "Enter" && confirmSelection());
  selectSpan(box, triplet.span);
  const quote = triplet.span ? quoteOf(view, { cause: cause.id, span: triplet.span }, 200) : quiet("the whole turn");
  const element = html(
    "div",
    { class: "cause" },
    html("p", {}, `Caused by turn ${cause.id}: `, quote),
    box,
    html("button", { type: "button", click: confirmSelection }, "Use the selected words ", html("kbd", {}, "W"), html("kbd", {}, "Enter")),
    remove,
  );
  return { triplet, element, box, firstSelection: String(selectedSpan(box)) };
}

// A box in which to select words. It is not `readonly`, because such a box has no caret to move.
function wordBox(turn) {
  const attributes = { dir: "auto", rows: 3, spellcheck: false, "aria-label": `Select the cause’s words in turn ${turn.id}` };
  const box = html("textarea", { ...attributes, beforeinput: (event) => event.preventDefault() });
  // A textarea drops the CR of a CRLF, which would move every later position.
  box.value = turn.text.replaceAll("\r", " ");
  return box;
}

// A span counts code points, but a selection counts UTF-16 units.
function selectSpan(box, span) {
  const characters = Array.from(box.value);
  box.setSelectionRange(...(span ?? [0, 0]).map((count) => characters.slice(0, count).join("").length));
}

// The selection without the spaces at its ends. Null means that the whole turn is the cause.
function selectedSpan({ value, selectionStart, selectionEnd }) {
  const selected = value.slice(selectionStart, selectionEnd);
  const start = Array.from(value.slice(0, selectionEnd - selected.trimStart().length)).length;
  return selected.trim() ? [start, start + Array.from(selected.trim()).length] : null;
}

const cardsWithWords = () => [...causeCards.values()].filter((card) => card.box);
const hasNewSelection = ({ box, firstSelection }) => selectedSpan(box) && String(selectedSpan(box)) !== firstSelection;

function focusCauseWords() {
  const cards = cardsWithWords();
  const card = cards.find(hasNewSelection) ?? cards.find(({ triplet }) => triplet.cause_id === lastAddedCause) ?? cards.at(-1);
  if (card) card.box.focus();
  else showWarning("This turn has no cause whose words you can select. Add a cause first.");
}

function unsavedCauseWork() {
  const { box } = cardsWithWords().find(hasNewSelection) ?? {};
  if (box) {
    // A box without the focus does not show its selection, so the warning quotes it.
    const words = shortened(box.value.slice(box.selectionStart, box.selectionEnd).trim(), 60);
    return `The selected words “${words}” are not saved. Use them or discard the selection first.`;
  }
  if (byId("cause").value) return "The cause that you typed is not saved. Add it or discard it first.";
  return null;
}

function discardCauseWork() {
  for (const { box, triplet } of cardsWithWords()) selectSpan(box, triplet.span);
  byId("cause").value = "";
}
