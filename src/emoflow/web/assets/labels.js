// The panel that corrects the emotion and the feeling of one turn.

const LABELS = ["neutral", ...EMOTIONS];
const EMOTION_BY_FEELING = JSON.parse(byId("feeling").dataset.feelings);

const feelingsOfEmotion = (emotion) => Object.keys(EMOTION_BY_FEELING).filter((each) => EMOTION_BY_FEELING[each] === emotion);

// The item's labels after `edit`, in the form that the server takes.
function editedLabels(item, edit) {
  const emotions = item.conversation.turns.map((turn) => turn.emotion);
  const labels = structuredClone({ emotions, feelings: item.feelings, triplets: item.triplets });
  edit?.(labels);
  return labels;
}

function itemWithLabels(item, { emotions, feelings, triplets }) {
  const turns = item.conversation.turns.map((turn, index) => ({
    ...turn,
    emotion: emotions[index],
    feeling: feelings[index],
    confidence: null,
  }));
  const links = triplets
    .filter((each) => each.cause_id !== null)
    .map((each) => ({ felt: each.emotion_id, cause: each.cause_id, emotion: each.emotion, span: each.span, confidence: null }));
  const conversation = { ...item.conversation, turns, links, notes: null };
  return { ...item, conversation, feelings, triplets, status: "edited", hasLabels: true };
}

function changeLabels(edit) {
  const item = current.shown;
  const isSame = JSON.stringify(editedLabels(item, edit)) === JSON.stringify(editedLabels(item));
  if (isSame && item.hasLabels) return showStatus("Nothing has changed.");
  decide({
    predict: (each) => itemWithLabels(each, editedLabels(each, edit)),
    decision: (each) => ({ action: "label", ...editedLabels(each, edit) }),
  });
}

function putEmotion(labels, id, emotion) {
  if (labels.emotions[id - 1] !== emotion) labels.feelings[id - 1] = null;
  labels.emotions[id - 1] = emotion;
  labels.triplets = labels.triplets.flatMap((triplet) => {
    if (triplet.emotion_id !== id) return [triplet];
    return emotion === "neutral" ? [] : [{ ...triplet, emotion }];
  });
}

function setEmotion(emotion) {
  const id = chosenTurn;
  changeLabels((labels) => putEmotion(labels, id, emotion));
}

// A feeling also sets the emotion that it belongs to.
function setFeeling(feeling) {
  const id = chosenTurn;
  changeLabels((labels) => {
    if (feeling) putEmotion(labels, id, EMOTION_BY_FEELING[feeling]);
    labels.feelings[id - 1] = feeling;
  });
}

// Steps through the feelings of the turn's emotion, and then to no feeling.
function setNextFeeling() {
  const feelings = feelingsOfEmotion(view.turn(chosenTurn).emotion);
  if (!feelings.length) return showWarning("A neutral turn has no feeling. Choose an emotion first.");
  setFeeling(feelings[feelings.indexOf(current.shown.feelings[chosenTurn - 1]) + 1] ?? null);
}

function drawLabels(item, id) {
  const turn = view.turn(id);
  fill(byId("turn-title"), [`Turn ${id}, `, nameOf(turn)]);
  LABELS.forEach((emotion, index) =>
    byId("emotions").children[index].setAttribute("aria-pressed", item.hasLabels && emotion === turn.emotion),
  );
  byId("feeling").value = item.feelings[id - 1] ?? "";
  drawCauses(item, id);
}

function setUpLabels() {
  const button = (emotion, key) =>
    html("button", { type: "button", click: () => setEmotion(emotion) }, chip(emotion), " ", html("kbd", {}, String(key)));
  const group = (emotion) => html("optgroup", { label: emotion }, feelingsOfEmotion(emotion).map((each) => html("option", {}, each)));
  fill(byId("emotions"), LABELS.map(button));
  fill(byId("feeling"), [html("option", { value: "" }, "none"), EMOTIONS.map(group)]);
  byId("feeling").addEventListener("change", ({ target }) => {
    setFeeling(target.value || null);
    // If the list kept the focus, the next arrow key would change the feeling again.
    rowOf(chosenTurn).focus();
  });
}
