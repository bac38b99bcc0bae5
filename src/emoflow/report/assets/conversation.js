// The screen that shows one conversation, and the choice of a turn in it.

// A longer flow graph is too wide to read at a glance, so it starts folded.
const MAX_TURNS_FOR_OPEN_FLOW = 30;

// Null while the list is shown.
let view = null;
let chosenId = null;
// The turns to which the arrows beside the strip jump.
let jumpTargets = [];

function tally(conversation) {
  if (conversation.error) return "not analysed";
  return emotionCounts(conversation.turns).map(([emotion, count]) => `${count} ${emotion}`).join(", ") || "no emotion";
}

function drawConversation(conversation, filters) {
  if (view?.conversation !== conversation) drawHeader(conversation);
  view = viewOf(conversation, filters);
  drawTranscript(view);
  drawMoments(view, chooseTurn);
  drawStrip(view);
  drawEvents(view, chooseTurn);
  drawTimeline(view);
  findJumpTargets(filters.words);
  highlightTurn(null);
  drawStripWindow(view);
}

function drawHeader(conversation) {
  const { turns, macro, error } = conversation;
  const speakers = new Set(turns.map((turn) => turn.speaker));
  const hasUnknownSpeaker = speakers.delete(null);
  byId("summary").textContent = [
    counted(turns.length, "turn"),
    speakers.size && counted(speakers.size, "speaker"),
    hasUnknownSpeaker && "shifts cannot be found where the speaker is unknown",
  ].filter(Boolean).join(" · ");
  byId("error").textContent = error ? `Not analysed: ${error}` : "";
  byId("macro").hidden = !macro;
  byId("macro").lastChild.textContent = macro ?? "";
  byId("play-hint").hidden = !turns.some((turn) => turn.mp3);
  byId("timeline-part").open = turns.length <= MAX_TURNS_FOR_OPEN_FLOW && turns.some(hasFeeling);
  drawVerdict(conversation, chooseTurn);
  stopPlaying();
}

// A search hides no turn, because a match is hard to understand without the turns around it.
function findJumpTargets(words) {
  const isSearch = words.length > 0;
  jumpTargets = view.turns.filter((turn) =>
    isSearch ? words.every((word) => turnHasWord(turn, word)) : hasFeeling(turn) && view.matches(turn.id),
  );
  for (const [id, direction] of [["jump-back", "Previous"], ["jump-forward", "Next"]]) {
    byId(id).title = byId(id).ariaLabel = `${direction} ${isSearch ? "search result" : "feeling"}`;
    byId(id).disabled = !jumpTargets.length;
  }
  if (!isSearch) return;
  for (const turn of jumpTargets) rowOf(turn.id).dataset.found = "";
  byId("filter-note").append(` The search found ${counted(jumpTargets.length, "turn")}. The arrows beside the strip jump to them.`);
}

function highlightTurn(id) {
  chosenId = id;
  const related = relatedTo(view, id);
  lightTranscript(view, id, related);
  lightTimeline(id, related);
  drawDetail(view, id, chooseTurn);
}

function revealTurn(id) {
  rowOf(id).focus({ preventScroll: true });
  // Centred, so that the turns before it are in sight. A tall turn is shown from its start.
  rowOf(id).scrollIntoView({ block: rowOf(id).offsetHeight > innerHeight / 2 ? "start" : "center" });
}

// An `id` of null clears the choice.
function chooseTurn(id, shouldReveal = false) {
  if (id && !view.isShown(id)) goTo(NO_FILTERS);
  const previousId = chosenId;
  const focusWasInDetail = byId("detail").contains(document.activeElement);
  highlightTurn(id);
  if (shouldReveal) revealTurn(id);
  else if (focusWasInDetail) rowOf(previousId).focus();
  rememberTurn(id);
}

function jumpTo(turn) {
  if (turn) chooseTurn(turn.id, true);
}

// Only one row takes the Tab key, so that a long transcript is one stop and not thousands.
function onRowFocus({ target }) {
  if (!target.matches(".turn")) return;
  byId("transcript").querySelector('[tabindex="0"]').tabIndex = -1;
  target.tabIndex = 0;
}

function onTurnClick({ target }) {
  const id = Number(target.closest("[data-turn]")?.dataset.turn);
  // A drag that selects text to copy does not choose the turn.
  if (id && getSelection().isCollapsed) chooseTurn(id === chosenId ? null : id);
}

function onTranscriptKey(event) {
  const row = event.target.closest(".turn");
  const moves = {
    ArrowDown: row.nextSibling,
    ArrowUp: row.previousSibling,
    Home: row.parentNode.firstChild,
    End: row.parentNode.lastChild,
  };
  if (event.key in moves) moves[event.key]?.focus();
  else if (event.key === "Enter" || event.key === " ") chooseTurn(Number(row.dataset.turn));
  else if (event.key === "p" && !event.ctrlKey && !event.metaKey) row.querySelector(".play")?.click();
  else return;
  event.preventDefault();
}

function onTimelineKey(event) {
  const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (!step || event.altKey) return;
  event.preventDefault();
  const next = view.turns[view.turns.findIndex((turn) => turn.id === chosenId) + step];
  if (next) chooseTurn(next.id);
}

function onFlowToggle() {
  const isDrawn = byId("timeline").hasChildNodes();
  if (!view || isDrawn) return;
  drawTimeline(view);
  lightTimeline(chosenId, relatedTo(view, chosenId));
}

function listenInConversation(on) {
  on("strip", "click", (event) => jumpTo(turnAtClick(view, event)));
  for (const [id, step] of [["jump-back", -1], ["jump-forward", 1]]) {
    on(id, "click", () => {
      jumpTo(nextTarget(view, jumpTargets, chosenId, step));
      byId(id).focus({ preventScroll: true });
    });
  }
  on("search", "keydown", ({ key }) => key === "Enter" && view && byId("jump-forward").click());
  on("timeline-part", "toggle", onFlowToggle);
  on("timeline", "click", onTurnClick);
  on("timeline", "keydown", onTimelineKey);
  on("transcript", "click", onTurnClick);
  on("transcript", "focusin", onRowFocus);
  on("transcript", "keydown", onTranscriptKey);
  addEventListener("keydown", ({ key }) => key === "Escape" && view && chooseTurn(null));
  addEventListener("scroll", () => view && drawStripWindow(view), { passive: true });
}
