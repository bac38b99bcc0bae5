// What happened in a conversation: how it ended, its moments and its core events.

const ENDING_SENTENCES = {
  upset: "Ends upset.",
  unclear: "Was upset, and the ending is unclear.",
  recovered: "Was upset, and recovered.",
};
const CARD_QUOTE_CHARS = 240;
const MAX_LISTED_IDS = 8;

function drawVerdict({ triage, countsEveryone }, choose) {
  byId("verdict").dataset.ending = triage.ending;
  const score = `Score ${triage.score.toFixed(2)}`;
  if (triage.ending === "calm") {
    const sentence = countsEveryone ? "Calm: nobody is upset." : "Calm: no customer is upset.";
    return fill(byId("verdict"), [html("b", {}, sentence), " ", quiet(score)]);
  }
  const link = (id) => html("button", { type: "button", click: () => choose(id, true) }, `turn ${id}`);
  fill(byId("verdict"), [
    html("b", {}, ENDING_SENTENCES[triage.ending]),
    triage.reason && [" Reason: ", html("q", { dir: "auto" }, triage.reason)],
    html("div", { class: "quiet" }, `${score} · began at `, link(triage.first), " · worst at ", link(triage.peak)),
  ]);
}

// Who felt what. A speaker's same feeling is named once, with its turns.
function reactionList(view, ids) {
  const turns = [...new Set(ids)].map(view.turn);
  const groups = groupBy(turns, (turn) => `${turn.feeling ?? turn.emotion} ${turn.speaker}`);
  const reactions = [...groups.values()].map((group) => {
    const [first] = group;
    const listed = group.slice(0, MAX_LISTED_IDS).map((turn) => turn.id).join(", ");
    const rest = group.length > MAX_LISTED_IDS ? ` and ${group.length - MAX_LISTED_IDS} more` : "";
    const where = quiet(` turn${group.length > 1 ? "s" : ""} ${listed}${rest}`);
    return html("span", {}, chip(first.emotion, first.feeling), " ", nameOf(first), where);
  });
  return html("span", { class: "reactions" }, reactions);
}

const rankedCard = (rank, click, ...children) =>
  html("li", {}, html("button", { class: "card", type: "button", "data-rank": rank, click }, ...children));

function causeQuote(view, link) {
  return [quoteOf(view, link, CARD_QUOTE_CHARS), quiet(" ", nameOf(view.turn(link.cause)), `, turn ${link.cause}`)];
}

function momentCard(view, moment, rank, choose) {
  const ids = moment.felt.filter(view.matches);
  if (!ids.length) return null;
  const reactionsToCause = ids.filter((id) => view.causesOf(id).some((link) => link.cause === moment.cause));
  const strongest = (reactionsToCause.length ? reactionsToCause : ids).map(view.turn).reduce((a, b) => (b.upset > a.upset ? b : a));
  const cause = moment.cause ?? strongest.id;
  // A few cause words say little without the turn in which the feeling was strongest.
  const needsContext = moment.span || cause !== strongest.id;
  return rankedCard(
    rank,
    () => choose(strongest.id, true),
    causeQuote(view, { cause, span: moment.span }),
    needsContext && html("span", { class: "reply quiet" }, nameOf(strongest), ": ", html("bdi", {}, excerpt(strongest, CARD_QUOTE_CHARS))),
    reactionList(view, ids),
  );
}

// Call it after drawTranscript, because it also marks the row in which each moment starts.
function drawMoments(view, choose) {
  const { moments } = view.conversation;
  const cards = moments.map((moment, index) => momentCard(view, moment, index + 1, choose)).filter(Boolean);
  fill(byId("moments"), cards);
  const note = moments.length ? "No moment matches the filters." : "No feeling stands out.";
  byId("moments-note").textContent = cards.length ? "" : note;
  for (const [index, { first, last }] of moments.entries()) {
    const start = view.turns.find((turn) => first <= turn.id && turn.id <= last);
    if (start) rowOf(start.id).dataset.moment = index + 1;
  }
}

function drawEvents(view, choose) {
  const reactionCount = (id) => new Set(view.effectsOf(id).map((link) => link.felt)).size;
  const ids = view.isFiltered
    ? view.causeIds.toSorted((a, b) => reactionCount(b) - reactionCount(a) || a - b)
    : view.conversation.core.filter((id) => view.effectsOf(id).length);
  const total = (causeIds) => causeIds.reduce((sum, id) => sum + reactionCount(id), 0);
  const card = (id, index) => {
    const links = view.effectsOf(id);
    const likeliest = links.reduce((a, b) => ((b.confidence ?? 0) > (a.confidence ?? 0) ? b : a));
    const reactions = reactionList(view, links.map((link) => link.felt));
    return rankedCard(index + 1, () => choose(id, true), causeQuote(view, likeliest), reactions);
  };
  byId("events-title").textContent = view.isFiltered ? "Causes under these filters" : "Core events";
  byId("events-note").textContent = ids.length
    ? `They explain ${total(ids)} of the ${counted(total(view.causeIds), "link")} from a cause to an emotion.`
    : "No cause of an emotion was found.";
  fill(byId("events"), ids.map(card));
}
