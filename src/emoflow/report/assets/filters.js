// The search box and the filters, which the list and a conversation share.

const FILTER_NAMES = ["search", "ending", "role", "speaker", "emotion", "confidence"];
const NO_FILTERS = Object.fromEntries(FILTER_NAMES.map((name) => [name, ""]));
const ENDING_ORDER = ["upset", "unclear", "recovered", "calm", "not analysed"];
// A longer menu is slow and hard to use. The search finds the other speakers.
const MAX_MENU_NAMES = 200;

const option = (value, text) => html("option", { value }, text);
const endingOf = (conversation) => (conversation.error ? "not analysed" : conversation.triage.ending);

// Matches the word in any case, with either apostrophe, and with accents stored in either way.
function patternOf(word) {
  const escape = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/['’]/g, "['’]");
  return new RegExp(`${escape(word.normalize("NFC"))}|${escape(word.normalize("NFD"))}`, "iu");
}

function filtersIn(place) {
  const words = (place.search ?? "").split(/\s+/).filter(Boolean).map(patternOf);
  return { ...place, words, confidence: (Number(place.confidence) || 0) / 100 };
}

const turnHasWord = ({ text, speaker, feeling }, word) => word.test(text) || word.test(speaker ?? "") || word.test(feeling ?? "");

function conversationMatches(conversation, filters) {
  if (filters.ending && endingOf(conversation) !== filters.ending) return false;
  if (!conversation.turns.some((turn) => matchesFilters(turn, filters))) return false;
  const { id, source, turns } = conversation;
  return filters.words.every((word) => word.test(id) || word.test(source) || turns.some((turn) => turnHasWord(turn, word)));
}

// The values of "role" or "speaker" in these conversations, the most frequent first.
function commonValues(conversations, key) {
  const counts = new Map();
  for (const { turns } of conversations) {
    for (const { [key]: value } of turns) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1]).slice(0, MAX_MENU_NAMES).map(([value]) => value);
}

function menusFor(conversations) {
  const endings = new Set(conversations.map(endingOf));
  return {
    ending: ENDING_ORDER.filter((ending) => endings.has(ending)),
    role: commonValues(conversations, "role"),
    speaker: commonValues(conversations, "speaker"),
    emotion: ["upset", ...EMOTIONS],
  };
}

function drawFilters(place, menus) {
  for (const [name, values] of Object.entries(menus)) {
    // A filter that is in force stays in its menu, even if nothing here has that value.
    const offered = [...new Set([...values, place[name]])].filter(Boolean);
    fill(byId(name), [option("", "All"), offered.map((value) => option(value, shortened(value, 40)))]);
    byId(name).value = place[name] ?? "";
    byId(name).parentNode.hidden = !offered.length;
  }
  if (byId("search").value !== (place.search ?? "")) byId("search").value = place.search ?? "";
  byId("confidence").value = Number(place.confidence) || 0;
  drawConfidence();
  const inForce = FILTER_NAMES.filter((name) => place[name]).map((name) => `${name}: ${place[name]}`);
  byId("printed-filters").textContent = inForce.length ? `Filtered by ${inForce.join(", ")}` : "";
}

function drawConfidence() {
  byId("confidence-value").textContent = `${byId("confidence").value}%`;
}
