// The table of all conversations.

const ROWS_PER_PAGE = 50;
const LIST_QUOTE_CHARS = 160;
const textOrder = new Intl.Collator("en", { numeric: true }).compare;

const peakOf = ({ turns, triage }) => turns[triage.peak - 1];
const startTimeOf = ({ turns }) => turns.find((turn) => turn.sentAt)?.sentAt;

// `value` is what a column sorts by. `largestFirst` is its order after the first click.
const listColumns = {
  score: { title: "Score", value: (each) => (each.error ? null : each.triage.score), cell: scoreCell, largestFirst: true },
  conversation: { title: "Conversation", value: (each) => each.id, cell: conversationCell },
  ending: { title: "Ending", value: (each) => ENDING_ORDER.indexOf(endingOf(each)), cell: endingCell },
  feeling: { title: "Feeling", value: (each) => peakOf(each)?.feeling ?? peakOf(each)?.emotion, cell: feelingCell },
  reason: { title: "Reason", value: (each) => each.triage.reason, cell: reasonCell },
  began: { title: "Began", value: (each) => each.triage.first },
  peak: { title: "Peak", value: (each) => each.triage.peak },
  turns: { title: "Turns", value: (each) => each.turns.length, largestFirst: true },
  date: { title: "Date", value: startTimeOf, cell: (each) => startTimeOf(each)?.slice(0, 10), largestFirst: true },
  number: { title: "No.", value: (each) => each.number },
};
// A column's name, with a minus sign before it for the largest first.
let defaultSort = "-score";

function scoreCell({ error, triage }) {
  if (error) return null;
  const cell = html("span", { class: "score" }, triage.score.toFixed(2));
  cell.style.setProperty("--score", percent(triage.score));
  return cell;
}

function conversationCell(conversation, { place, hasOneSource }) {
  const href = addressOf({ ...place, conversation: conversation.number });
  return [html("a", { href, dir: "auto" }, shortened(conversation.id, 60)), !hasOneSource && quiet(conversation.source)];
}

function endingCell(conversation) {
  const ending = endingOf(conversation);
  return html("span", { class: "ending", "data-ending": ending }, ending);
}

function feelingCell(conversation) {
  const peak = peakOf(conversation);
  return peak && chip(peak.emotion, peak.feeling);
}

// Under the reason stands the worst turn, or the first turn of a calm conversation.
function reasonCell(conversation) {
  const { error, triage, turns } = conversation;
  if (error) return quiet(shortened(error, LIST_QUOTE_CHARS));
  const turn = peakOf(conversation) ?? turns[0];
  const words = excerpt(turn, LIST_QUOTE_CHARS);
  return [
    triage.reason && html("q", { dir: "auto" }, triage.reason),
    words !== triage.reason && quiet(turn.speaker && [nameOf(turn), ": "], html("bdi", {}, words)),
  ];
}

function sortIn(place) {
  const name = place.sort?.replace(/^-/, "");
  if (!Object.hasOwn(listColumns, name)) return sortIn({ sort: defaultSort });
  return { name, isDescending: place.sort.startsWith("-") };
}

// Empty values come last. Equal values keep the order of `conversations`.
function sortedBy(conversations, { name, isDescending }) {
  const sign = isDescending ? -1 : 1;
  const compare = ([a], [b]) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return sign * (typeof a === "string" ? textOrder(a, b) : a - b);
  };
  return conversations.map((each) => [listColumns[name].value(each) ?? null, each]).sort(compare).map(([, each]) => each);
}

function drawListHead(place, onSort) {
  const current = sortIn(place);
  const heading = ([name, column]) => {
    const isCurrent = name === current.name;
    const nextIsDescending = isCurrent ? !current.isDescending : column.largestFirst;
    function click() {
      onSort(nextIsDescending ? `-${name}` : name);
      byId(`sort-${name}`).focus();
    }
    const order = isCurrent && { "aria-sort": current.isDescending ? "descending" : "ascending" };
    return html("th", { scope: "col", ...order }, html("button", { id: `sort-${name}`, type: "button", click }, column.title));
  };
  fill(byId("list-head"), Object.entries(listColumns).map(heading));
}

function drawListRows(listed, rowCount, context) {
  const cell = (conversation, [name, column]) => {
    if (column.cell) return html("td", { class: `column-${name}` }, column.cell(conversation, context));
    // A narrow screen has no columns, so there a bare number is shown with its title.
    return html("td", { class: `column-${name}`, "data-title": column.title }, String(column.value(conversation) ?? ""));
  };
  const row = (each) =>
    html("tr", { id: `row-${each.number}`, "data-number": each.number }, Object.entries(listColumns).map((column) => cell(each, column)));
  fill(byId("list-rows"), listed.slice(0, rowCount).map(row));
  byId("more-rows").hidden = listed.length <= rowCount;
}
