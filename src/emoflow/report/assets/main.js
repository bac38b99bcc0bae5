// Chooses between the list and one conversation, and moves the reader from place to place.

const conversations = JSON.parse(byId("data").textContent);
conversations.forEach((conversation, index) => (conversation.number = index + 1));
const hasList = conversations.length > 1;
const hasOneSource = conversations.every((each) => each.source === conversations[0].source);
const listMenus = menusFor(conversations);
// Rows that are equal in the sorted column stay in this order.
const worstFirst = sortedBy(sortedBy(conversations, { name: "ending" }), { name: "score", isDescending: true });

let readerPlace = placeInAddress();
// The conversations that match the filters, in the chosen order.
let listedConversations = [];
let listRowCount = ROWS_PER_PAGE;

function drawPage() {
  const filters = filtersIn(readerPlace);
  const matching = worstFirst.filter((each) => conversationMatches(each, filters));
  listedConversations = sortedBy(matching, sortIn(readerPlace));
  const open = hasList ? conversations[readerPlace.conversation - 1] : conversations[0];
  document.body.dataset.screen = !open ? "list" : open.error ? "failure" : "conversation";
  drawFilters(readerPlace, open ? menusFor([open]) : listMenus);
  drawFooter(open ? [open] : conversations);
  if (open) showConversation(open, filters);
  else showList();
  dispatchEvent(new Event("pagedrawn"));
}

function setTitle(...parts) {
  document.title = byId("title").textContent = parts.filter(Boolean).join(" · ") || "Conversation";
}

function drawFooter(shown) {
  const models = [...new Set(shown.map((each) => each.model))].filter(Boolean);
  byId("footer").textContent = models.length
    ? `Made by emoflow with ${models.join(", ")}. These are a model’s guesses,` +
      " and often wrong: read the turns before you act on them."
    : "Made by emoflow from the labels in the input.";
}

function showList() {
  view = null;
  stopPlaying();
  setTitle(hasOneSource && conversations[0].source, counted(conversations.length, "conversation"));
  const byEnding = groupBy(conversations, endingOf);
  const endings = listMenus.ending.map((ending) => `${byEnding.get(ending).length.toLocaleString("en")} ${ending}`);
  byId("summary").textContent = `How they ended: ${endings.join(" · ")}`;
  byId("list-note").textContent =
    listedConversations.length < conversations.length
      ? `Filtered: ${listedConversations.length.toLocaleString("en")} of ${counted(conversations.length, "conversation")}.`
      : "The score runs from 0 to 1. Began and Peak are the first and the most upset turn. Click a heading to sort.";
  drawListHead(readerPlace, (sort) => goTo({ sort }));
  showListRows(listRowCount);
}

const showListRows = (count) => drawListRows(listedConversations, count, { place: readerPlace, hasOneSource });

function showConversation(conversation, filters) {
  setTitle(conversation.source, hasList && shortened(conversation.id, 100));
  const index = listedConversations.indexOf(conversation);
  byId("position").textContent = index < 0 ? "Not in the filtered list" : `${index + 1} of ${listedConversations.length}`;
  byId("previous").disabled = index <= 0;
  byId("next").disabled = index === listedConversations.length - 1;
  drawConversation(conversation, filters);
  const turnId = Number(readerPlace.turn);
  if (view.isShown(turnId)) highlightTurn(turnId);
}

function goTo(changes, isNewStep = true) {
  readerPlace = { ...readerPlace, ...changes };
  // First, so that the browser stores the scroll position of the place that is left.
  writeAddress(readerPlace, isNewStep);
  drawPage();
}

function rememberTurn(turn) {
  readerPlace = { ...readerPlace, turn };
  writeAddress(readerPlace, false);
}

function openConversation(number, changes = {}) {
  goTo({ conversation: number, turn: null, ...changes });
  if (chosenId) return revealTurn(chosenId);
  scrollTo(0, 0);
  if (!byId("picker").contains(document.activeElement)) byId("title").focus();
}

// For a page that shows the report inside its own screens, and keeps its own history.
function openTurn(index, id) {
  usesAddress = false;
  openConversation(index + 1, { ...NO_FILTERS, turn: id });
}

function openNeighbour(step) {
  openConversation(listedConversations[listedConversations.indexOf(view.conversation) + step].number);
}

function returnToList() {
  const { conversation } = view;
  listRowCount = Math.max(listRowCount, listedConversations.indexOf(conversation) + 1);
  goTo({ conversation: null, turn: null });
  byId(`row-${conversation.number}`)?.querySelector("a").focus();
}

function onListClick(event) {
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  if (opensElsewhere && usesAddress) return;
  event.preventDefault();
  const selectsText = !getSelection().isCollapsed && !event.target.closest("a");
  if (!selectsText) openConversation(event.target.closest("tr").dataset.number);
}

function onFilterChange({ target }) {
  const value = target.id === "confidence" ? target.valueAsNumber : target.value;
  // Back undoes a whole search, not its last letter.
  const continuesSearch = target.id === "search" && readerPlace.search;
  listRowCount = ROWS_PER_PAGE;
  goTo({ [target.id]: value }, !continuesSearch);
}

function showPlaceInAddress() {
  readerPlace = placeInAddress();
  drawPage();
  if (view && chosenId) revealTurn(chosenId);
}

// A print holds every row that matches the filters, not only the first ones.
function onBeforePrint() {
  if (!view) showListRows(Infinity);
  else if (byId("timeline-part").open) drawPrintedTimeline(view);
}

function startReport() {
  const on = (id, type, handler) => byId(id).addEventListener(type, handler);
  byId("main").hidden = false;
  byId("picker").hidden = !hasList;
  if (!conversations.some(startTimeOf)) delete listColumns.date;
  for (const name of FILTER_NAMES) on(name, name === "search" ? "input" : "change", onFilterChange);
  on("confidence", "input", drawConfidence);
  on("reset", "click", () => goTo(NO_FILTERS));
  on("list-rows", "click", onListClick);
  on("more-rows", "click", () => showListRows((listRowCount *= 2)));
  on("to-list", "click", returnToList);
  on("previous", "click", () => openNeighbour(-1));
  on("next", "click", () => openNeighbour(1));
  listenInConversation(on);
  addEventListener("popstate", () => usesAddress && showPlaceInAddress());
  addEventListener("beforeprint", onBeforePrint);
  addEventListener("afterprint", () => view || showListRows(listRowCount));
  showPlaceInAddress();
}

if (conversations.length) startReport();
else byId("summary").textContent = "There is no conversation to show.";
