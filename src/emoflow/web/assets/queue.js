// The list of conversations, with its search box and its status filter.

let entries = [];
// The entries in the list. It changes only with the filters, so that it does not move during work.
let listed = [];

const forSearch = (text) => text.normalize("NFKC").toLowerCase().replaceAll("’", "'").replace(/\s+/g, " ");
const searchText = () => forSearch(byId("search").value).trim();

function statusOf({ shown }) {
  return shown.status ?? (shown.hasLabels ? "to do" : "not analysed");
}

// The id of the first turn that has the searched text. 0 if there is none.
function findTurn(entry, text) {
  entry.searchableTurns ??= entry.shown.conversation.turns.map((turn) => forSearch(`${turn.speaker ?? ""}: ${turn.text}`));
  return entry.searchableTurns.findIndex((turn) => turn.includes(text)) + 1;
}

// Returns the entries that match. One whose id is exactly the searched text comes first.
function applyFilters() {
  const text = searchText();
  const status = byId("status").value;
  const hasStatus = (entry) => !status || statusOf(entry) === status || (status === "to do" && !entry.shown.status);
  const hasText = (entry) => !text || forSearch(entry.id).includes(text) || findTurn(entry, text);
  const isExact = (entry) => Number(forSearch(entry.id) === text);
  listed = entries.filter((entry) => hasStatus(entry) && hasText(entry));
  if (text) listed.sort((a, b) => isExact(b) - isExact(a));
  fill(byId("queue"), listed.map((entry) => html("option", {}, optionText(entry))));
  byId("matches").textContent = text || status ? `${listed.length.toLocaleString("en")} found` : "";
  return listed;
}

function optionText(entry) {
  const status = entry.shown.status ? `✓ ${entry.shown.status}` : "to do";
  return [status, shortened(entry.id, 40), entry.why].filter(Boolean).join(" · ");
}

function drawOption(entry) {
  const option = byId("queue").options[listed.indexOf(entry)];
  if (option && option.textContent !== optionText(entry)) option.textContent = optionText(entry);
}

function drawQueue(current) {
  const position = listed.indexOf(current);
  drawOption(current);
  if (byId("queue").selectedIndex !== position) byId("queue").selectedIndex = position;
  const reviewed = entries.filter((entry) => entry.saved.status).length;
  byId("progress").textContent = `${reviewed.toLocaleString("en")} of ${counted(entries.length, "conversation")} reviewed`;
  byId("previous").disabled = position <= 0;
  byId("next").disabled = position === listed.length - 1;
}

// After the end of the list, the search goes on from its start.
function nextToReview(current) {
  const position = listed.indexOf(current);
  const isToDo = (entry) => entry !== current && !entry.shown.status;
  return listed.slice(position + 1).find(isToDo) ?? listed.find(isToDo);
}
