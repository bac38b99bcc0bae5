// The page's state, and the controls that change it.

const conversations = JSON.parse(byId("data").textContent);
let view;
let chosen = null;
let showsAllEvents = false;

const option = (value, text) => html("option", { value }, text);
const turnsWith = ({ turns }, emotions) => turns.filter((t) => emotions.includes(t.emotion)).length;

function tally(conversation) {
  if (conversation.error) return "not analysed";
  const counts = EMOTIONS.map((emotion) => [emotion, turnsWith(conversation, [emotion])]);
  const felt = counts.filter(([, count]) => count).sort((a, b) => b[1] - a[1]);
  return felt.map(([emotion, count]) => `${count} ${emotion}`).join(", ") || "no emotion";
}

function listConversations() {
  const listed = conversations.map((each, index) => [each, index, turnsWith(each, NEGATIVE)]);
  if (byId("order").value === "negative") listed.sort((a, b) => b[2] - a[2]);
  const label = (each) => `${shortened(each.id, 40)} · ${tally(each)} · ${each.source}`;
  fill(byId("conversation"), listed.map(([each, index]) => option(index, label(each))));
  openConversation();
}

function openConversation() {
  const picker = byId("conversation");
  const conversation = conversations[picker.value];
  const speakers = [...new Set(conversation.turns.map((turn) => turn.speaker))];
  const named = speakers.filter((speaker) => speaker !== null);
  const kept = byId("speaker").value;
  fill(byId("speaker"), [option("", "Everyone"), named.map((name) => option(name, shortened(name, 40)))]);
  byId("speaker").value = named.includes(kept) ? kept : "";
  byId("previous").disabled = picker.selectedIndex === 0;
  byId("next").disabled = picker.selectedIndex === picker.length - 1;

  const title = [conversation.source, conversations.length > 1 && conversation.id];
  document.title = title.filter(Boolean).join(" · ") || "Conversation";
  byId("title").textContent = document.title;
  byId("summary").textContent = [
    conversations.length > 1 && `Conversation ${picker.selectedIndex + 1} of ${conversations.length}`,
    counted(conversation.turns.length, "turn"),
    named.length && counted(named.length, "speaker"),
    tally(conversation),
    speakers.includes(null) && "no shifts can be told where the speaker is unknown",
  ].filter(Boolean).join(" · ");
  byId("footer").textContent = conversation.model
    ? `Made by emoflow with ${conversation.model}. These are a model’s guesses,` +
      " and often wrong: read the turns before you act on them."
    : "Made by emoflow from the labels in the input.";
  byId("error").textContent = conversation.error ? `Not analysed: ${conversation.error}` : "";
  for (const id of ["events-part", "filters", "timeline-part"]) byId(id).hidden = Boolean(conversation.error);
  byId("macro").hidden = !conversation.macro;
  byId("macro").lastChild.textContent = conversation.macro ?? "";
  byId("play-hint").hidden = !conversation.turns.some((turn) => turn.mp3);
  stopPlaying();
  showsAllEvents = false;
  draw();
}

function draw() {
  const confidence = byId("confidence").value / 100;
  const filters = { speaker: byId("speaker").value, emotion: byId("emotion").value, confidence };
  byId("confidence-value").textContent = percent(confidence);
  view = viewOf(conversations[byId("conversation").value], filters);
  drawEvents(view, choose, showsAllEvents);
  drawTimeline(view);
  drawTranscript(view);
  choose(null);
}

function choose(id, reveal = false) {
  const left = chosen;
  const wasInDetail = byId("detail").contains(document.activeElement);
  chosen = id;
  const related = relatedTo(view, id);
  lightTranscript(view, id, related);
  lightTimeline(id, related);
  drawDetail(view, id, choose);
  if (reveal || wasInDetail) rowOf(id ?? left)?.focus();
}

// One row at a time takes the Tab key, so that a long transcript is one stop and not thousands.
function onRowFocus({ target }) {
  if (!target.matches(".turn")) return;
  byId("transcript").querySelector('[tabindex="0"]').tabIndex = -1;
  target.tabIndex = 0;
}

function onTurnClick({ target }) {
  const id = Number(target.closest("[data-turn]")?.dataset.turn);
  // A drag that selects text to copy is not a choice.
  if (id && getSelection().isCollapsed) choose(id === chosen ? null : id);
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
  else if (event.key === "Enter" || event.key === " ") choose(Number(row.dataset.turn));
  else if (event.key === "p" && !event.ctrlKey && !event.metaKey) row.querySelector(".play")?.click();
  else return;
  event.preventDefault();
}

function onTimelineKey(event) {
  const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const next = view.turns[view.turns.findIndex((turn) => turn.id === chosen) + step];
  if (next) choose(next.id);
}

// One turn of any conversation, with no filter left to hide it.
function openTurn(index, id) {
  byId("conversation").value = index;
  byId("reset").click();
  openConversation();
  choose(id, true);
}

function turnPage(step) {
  byId("conversation").selectedIndex += step;
  openConversation();
}

function start() {
  const on = (id, type, handler) => byId(id).addEventListener(type, handler);
  fill(byId("emotion"), [option("", "All"), EMOTIONS.map((emotion) => option(emotion, emotion))]);
  byId("picker").hidden = conversations.length < 2;
  on("order", "change", listConversations);
  on("conversation", "change", openConversation);
  on("previous", "click", () => turnPage(-1));
  on("next", "click", () => turnPage(1));
  on("filters", "change", draw);
  on("confidence", "input", ({ target }) => (byId("confidence-value").textContent = `${target.value}%`));
  on("reset", "click", () => {
    byId("speaker").value = byId("emotion").value = "";
    byId("confidence").value = 0;
    draw();
  });
  on("more-events", "click", () => drawEvents(view, choose, (showsAllEvents = !showsAllEvents)));
  on("timeline", "click", onTurnClick);
  on("timeline", "keydown", onTimelineKey);
  on("transcript", "click", onTurnClick);
  on("transcript", "focusin", onRowFocus);
  on("transcript", "keydown", onTranscriptKey);
  addEventListener("keydown", ({ key }) => key === "Escape" && choose(null));
  addEventListener("beforeprint", () => drawPrintedTimeline(view));
  listConversations();
}

if (conversations.length) start();
else byId("summary").textContent = "There is no conversation to show.";
