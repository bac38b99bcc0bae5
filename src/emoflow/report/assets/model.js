// A view is one conversation with the filters applied.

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

const meetsConfidence = (item, filters) => (item.confidence ?? 1) >= filters.confidence;
const filtersTurns = ({ role, speaker, emotion, confidence }) => Boolean(role || speaker || emotion || confidence);

// A role or a speaker alone matches calm turns too. The other filters match only emotions.
function matchesFilters(turn, filters) {
  const { role, speaker, emotion, confidence } = filters;
  if ((role && turn.role !== role) || (speaker && turn.speaker !== speaker)) return false;
  if (!emotion && !confidence) return true;
  if (turn.emotion === "neutral" || !meetsConfidence(turn, filters)) return false;
  return emotion === "upset" ? NEGATIVE.includes(turn.emotion) : !emotion || turn.emotion === emotion;
}

function viewOf(conversation, filters) {
  const turn = (id) => conversation.turns[id - 1];
  const matches = (id) => matchesFilters(turn(id), filters);
  const links = conversation.links.filter(
    (link) => turn(link.felt).emotion !== "neutral" && matches(link.felt) && meetsConfidence(link, filters),
  );
  const byFelt = groupBy(links, (link) => link.felt);
  const byCause = groupBy(links, (link) => link.cause);
  const isShown = (id) => Boolean(turn(id)) && (matches(id) || byCause.has(id));
  return {
    conversation,
    turn,
    links,
    isFiltered: filtersTurns(filters),
    matches,
    isShown,
    turns: conversation.turns.filter((each) => isShown(each.id)),
    causeIds: [...byCause.keys()],
    causesOf: (id) => byFelt.get(id) ?? [],
    effectsOf: (id) => byCause.get(id) ?? [],
    shiftFrom: new Map(conversation.shifts.map(([from, to]) => [to, turn(from).emotion])),
  };
}

// The causes of this turn's emotion and the turns that reacted to it, each with its link.
function relatedTo(view, id) {
  return new Map([
    ...view.causesOf(id).map((link) => [link.cause, link]),
    ...view.effectsOf(id).map((link) => [link.felt, link]),
  ]);
}

// Spans count code points, but JavaScript's string indices count UTF-16 units.
function charactersOf(turn) {
  turn.characters ??= Array.from(turn.text);
  return turn.characters;
}

function quoteOf(view, link, maxChars) {
  const characters = charactersOf(view.turn(link.cause));
  const [start, end] = link.span ?? [0, characters.length];
  const words = characters.slice(start, Math.min(end, start + maxChars + 1)).join("");
  return html("q", { dir: "auto" }, shortened(words, maxChars));
}

// The start of a turn, without the parts that the model skipped, such as a quoted e-mail.
function excerpt(turn, maxChars) {
  if (!turn.skip.length) return shortened(turn.text, maxChars);
  const characters = [...charactersOf(turn)];
  for (const [start, end] of turn.skip) characters.fill("", start, end);
  return shortened(characters.join("").trim(), maxChars);
}
