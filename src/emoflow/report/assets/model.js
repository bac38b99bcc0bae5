// One conversation as the filters leave it.

const EMOTIONS = ["anger", "disgust", "fear", "joy", "sadness", "surprise"];
const NEGATIVE = ["anger", "disgust", "fear", "sadness"];

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function viewOf(conversation, { speaker, emotion, confidence }) {
  const turn = (id) => conversation.turns[id - 1];
  const isSure = (item) => (item.confidence ?? 1) >= confidence;
  const passes = (each) =>
    each.emotion !== "neutral" &&
    (!speaker || each.speaker === speaker) &&
    (!emotion || each.emotion === emotion) &&
    isSure(each);
  const links = conversation.links.filter((link) => passes(turn(link.felt)) && isSure(link));
  const byFelt = groupBy(links, (link) => link.felt);
  const byCause = groupBy(links, (link) => link.cause);
  const isFiltered = Boolean(speaker || emotion || confidence);
  // A speaker alone keeps their calm turns too; any other filter keeps emotions and their causes.
  const isShown = (each) =>
    !isFiltered ||
    passes(each) ||
    byCause.has(each.id) ||
    (!emotion && !confidence && each.speaker === speaker);
  return {
    conversation,
    turn,
    links,
    isFiltered,
    turns: conversation.turns.filter(isShown),
    causeIds: [...byCause.keys()],
    causesOf: (id) => byFelt.get(id) ?? [],
    effectsOf: (id) => byCause.get(id) ?? [],
    shiftFrom: new Map(conversation.shifts.map(([from, to]) => [to, turn(from).emotion])),
  };
}

// The turns that caused this one's emotion or that it moved, each with its link.
function relatedTo(view, id) {
  return new Map([
    ...view.causesOf(id).map((link) => [link.cause, link]),
    ...view.effectsOf(id).map((link) => [link.felt, link]),
  ]);
}

// Spans count code points, which JavaScript's own string indices do not.
function charactersOf(turn) {
  turn.characters ??= Array.from(turn.text);
  return turn.characters;
}

function quoteOf(view, link, most) {
  const characters = charactersOf(view.turn(link.cause));
  const [start, end] = link.span ?? [0, characters.length];
  const words = characters.slice(start, Math.min(end, start + most + 1)).join("");
  return html("q", { dir: "auto" }, shortened(words, most));
}
