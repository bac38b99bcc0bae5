// The confusion matrix and the counts of each kind of error. Every count opens all its cases.

const { errorKinds } = JSON.parse(byId("more").textContent);
const MATRIX_LABELS = ["neutral", ...EMOTIONS];

// A case is a turn or an error, with its conversation. The key of its group stands in the address.
const casesByKey = groupBy(
  conversations.flatMap((conversation) => [
    ...conversation.turns.map((turn) => ({ conversation, turn, key: `${turn.gold}-${conversation.error ? "failed" : turn.emotion}` })),
    ...conversation.errors.map((error) => ({ conversation, turn: conversation.turns[error.turn - 1], key: error.kind, note: error.note })),
  ]),
  (each) => each.key,
);
const titleByKey = new Map();
const caseCount = (key) => casesByKey.get(key)?.length ?? 0;

function countButton(key, title) {
  titleByKey.set(key, title);
  function click() {
    goTo({ cases: key });
    byId("cases-title").scrollIntoView({ block: "nearest" });
  }
  return html("button", { type: "button", "aria-label": title, "data-cases": key, click }, caseCount(key).toLocaleString("en"));
}

function confusionMatrix() {
  const columns = conversations.some((each) => each.error) ? [...MATRIX_LABELS, "failed"] : MATRIX_LABELS;
  function cell(gold, predicted) {
    const count = caseCount(`${gold}-${predicted}`);
    if (!count) return html("td", { class: "quiet" }, "0");
    const button = countButton(`${gold}-${predicted}`, `${counted(count, "turn")} with gold ${gold}, predicted ${predicted}`);
    const rowTotal = columns.reduce((sum, column) => sum + caseCount(`${gold}-${column}`), 0);
    button.style.setProperty("--share", percent((0.6 * count) / rowTotal));
    return html("td", { class: gold === predicted ? "right" : "wrong" }, button);
  }
  const head = html("tr", {}, html("td", { class: "quiet" }, "gold ↓ predicted →"), columns.map((label) => html("th", { scope: "col" }, label)));
  const row = (gold) => html("tr", {}, html("th", { scope: "row" }, gold), columns.map((label) => cell(gold, label)));
  return html("div", { id: "confusion" }, html("table", {}, head, MATRIX_LABELS.map(row)));
}

function errorCounts() {
  const found = Object.entries(errorKinds).filter(([kind]) => caseCount(kind));
  const item = ([kind, title]) => html("li", {}, countButton(kind, `${title} (${caseCount(kind)})`), title);
  return html("ul", { id: "error-counts" }, found.map(item));
}

function caseItem({ conversation, turn, note }) {
  const click = () => openConversation(conversation.number, { ...NO_FILTERS, turn: turn?.id });
  const where = quiet(shortened(conversation.id, 40), turn && `, turn ${turn.id}`, " ");
  const words = turn && html("bdi", {}, shortened(turn.text, 120));
  return html("li", {}, html("button", { type: "button", click }, where, words, note && html("span", { class: "notes" }, note)));
}

// The list is kept while a conversation is open, so that Back returns to the same place in it.
function drawCases() {
  const key = titleByKey.has(readerPlace.cases) ? readerPlace.cases : "";
  if (byId("cases").dataset.key === key) return;
  byId("cases").dataset.key = key;
  byId("cases-title").textContent = titleByKey.get(key) ?? "";
  fill(byId("cases"), (casesByKey.get(key) ?? []).map(caseItem));
}

function startErrorsPage() {
  const part = html(
    "section",
    { id: "errors", class: hasList ? "in-list" : "" },
    html("h2", {}, "Errors"),
    html("p", { class: "quiet" }, "Choose a count to list all its cases. The matrix counts the emotions of turns."),
    confusionMatrix(),
    errorCounts(),
    html("p", { id: "cases-title", role: "status" }),
    html("ol", { id: "cases" }),
  );
  byId("main").prepend(part);
  listColumns.errors = { title: "Errors", value: (each) => each.errors.length, largestFirst: true };
  defaultSort = "-errors";
  addEventListener("pagedrawn", drawCases);
  showPlaceInAddress();
}

if (conversations.length) startErrorsPage();
