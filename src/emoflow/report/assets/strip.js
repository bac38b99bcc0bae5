// The strip shows a whole conversation in one line, and stays in sight while the transcript scrolls.

const STRIP_TOP = 16;
const STRIP_HEIGHT = 44;
const MAX_STRIP_BARS = 400;
// A finger cannot hit a thin bar, so a click this close to one goes to its turn.
const SNAP_PIXELS = 10;

const hasFeeling = (turn) => turn.emotion !== "neutral";
const stripX = (view, turnCount) => `${(100 * turnCount) / view.conversation.turns.length}%`;

// From 0 to 1. Upset turns are the tallest. A neutral turn rises a little with its upset score.
function barHeight(turn) {
  if (NEGATIVE.includes(turn.emotion)) return 0.6 + 0.4 * turn.upset;
  return hasFeeling(turn) ? 0.5 : 0.04 + 0.4 * turn.upset;
}

// In a long conversation, one bar stands for several turns and shows the strongest.
function stripBars(view) {
  const { turns } = view.conversation;
  const turnsPerBar = Math.ceil(turns.length / MAX_STRIP_BARS);
  const priority = (turn) => barHeight(turn) + view.matches(turn.id);
  const groups = groupBy(turns, (turn) => Math.floor((turn.id - 1) / turnsPerBar));
  return [...groups.values()].map((group) => {
    const turn = group.reduce((a, b) => (priority(b) > priority(a) ? b : a));
    const height = STRIP_HEIGHT * barHeight(turn);
    const bar = {
      class: `bar ${turn.emotion}${view.matches(turn.id) ? "" : " filtered-out"}`,
      x: stripX(view, group[0].id - 1 + 0.1 * group.length),
      width: stripX(view, 0.8 * group.length),
      y: STRIP_TOP + STRIP_HEIGHT - height,
      height,
    };
    const title = `${turn.id} ${turn.feeling ?? turn.emotion}: ${shortened(turn.text, 120)}`;
    return svg("rect", bar, svg("title", {}, title));
  });
}

function drawStrip(view) {
  const { turns, moments } = view.conversation;
  const fullHeight = { y: STRIP_TOP, height: STRIP_HEIGHT };
  // A band is a little narrower than its turns, so that two moments do not merge.
  const bands = moments.flatMap(({ first, last }, index) => [
    svg("rect", { class: "moment", x: stripX(view, first - 0.95), width: stripX(view, last - first + 0.9), ...fullHeight }),
    svg("text", { x: stripX(view, (first - 1 + last) / 2), y: STRIP_TOP - 5 }, String(index + 1)),
  ]);
  fill(byId("strip"), [
    svg("rect", { class: "ground", width: "100%", ...fullHeight }),
    bands,
    stripBars(view),
    svg("rect", { id: "strip-window", ...fullHeight }),
  ]);
  const chips = emotionCounts(turns).map(([emotion, count]) => chip(emotion, `${count} ${emotion}`));
  fill(byId("legend"), [chips, html("span", { class: "hint" }, "The whole conversation. Click it to jump to a turn.")]);
}

// Each emotion with its number of turns, the most frequent first.
function emotionCounts(turns) {
  const groups = groupBy(turns.filter(hasFeeling), (turn) => turn.emotion);
  return [...groups].map(([emotion, group]) => [emotion, group.length]).sort((a, b) => b[1] - a[1]);
}

// The index in view.turns of the first row that ends below `y`, by binary search.
function firstRowBelow(view, y) {
  let [low, high] = [0, view.turns.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rowOf(view.turns[middle].id).getBoundingClientRect().bottom > y) high = middle;
    else low = middle + 1;
  }
  return low;
}

function turnsOnScreen(view) {
  if (byId("transcript").getBoundingClientRect().top >= innerHeight) return [];
  const top = byId("strip-bar").getBoundingClientRect().bottom;
  return view.turns.slice(firstRowBelow(view, top), firstRowBelow(view, innerHeight) + 1);
}

function drawStripWindow(view) {
  const turns = turnsOnScreen(view);
  const [start, end] = turns.length ? [turns[0].id - 1, turns.at(-1).id] : [0, 0];
  byId("strip-window").setAttribute("x", stripX(view, start));
  byId("strip-window").setAttribute("width", stripX(view, end - start));
}

function turnAtClick(view, { clientX }) {
  const { left, width } = byId("strip").getBoundingClientRect();
  const distance = (turn) => Math.abs(left + (width * (turn.id - 0.5)) / view.conversation.turns.length - clientX);
  const nearest = (turns) => turns.reduce((a, b) => (distance(b) < distance(a) ? b : a), turns[0]);
  const closeFeelings = view.turns.filter((turn) => hasFeeling(turn) && distance(turn) <= SNAP_PIXELS);
  return nearest(closeFeelings) ?? nearest(view.turns);
}

// The next of `targets`, in the direction of `step`, from where the reader is. It wraps at the ends.
function nextTarget(view, targets, chosenId, step) {
  const onScreen = turnsOnScreen(view).map((turn) => turn.id);
  const from = onScreen.includes(chosenId) ? chosenId : (onScreen[0] ?? 1) - 0.5;
  if (step > 0) return targets.find((turn) => turn.id > from) ?? targets[0];
  return targets.findLast((turn) => turn.id < from) ?? targets.at(-1);
}
