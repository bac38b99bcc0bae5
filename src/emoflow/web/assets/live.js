// The two tabs, and the live one's list of open conversations. A sample can be replayed into it.

const REFRESH_MS = 1000;
const SAMPLE_GAP_MS = 400;
const TABS = [byId("analyse-tab"), byId("live-tab")];
const STATES = { upset: "Upset", unclear: "Was upset", recovered: "Recovered", calm: "Calm" };

let runningRefresh = null;
let refreshTimer = null;
let sampleSocket = null;
// The list's own problem is shown first, because it usually explains the sample's too.
const problems = { list: "", sample: "" };

function showTab(chosen) {
  for (const tab of TABS) {
    const panel = byId(tab.getAttribute("aria-controls"));
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    panel.hidden = tab !== chosen;
    // Both tabs use the one token.
    if (tab === chosen) panel.querySelector(".controls").append(byId("token-field"));
  }
  refreshList();
}

// A screen reader would read a message again each time that it is set.
function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

function setProblem(kind, message) {
  problems[kind] = message;
  setText("live-error", problems.list || problems.sample);
}

function liveToken() {
  const token = byId("token").value.trim();
  return canBeToken(token) ? token : "";
}

async function requestList(signal) {
  const response = await callService("v1/live/conversations", liveToken(), { signal });
  if (response.status === HTTP_UNAUTHORIZED) {
    if (!byId("token").value.trim()) throw new Error("This service needs a token. Type it into “Token”.");
    throw new Error("The token is wrong. Check it with the person who runs this service.");
  }
  const answer = await response.json().catch(() => ({}));
  if (!answer.conversations) throw new Error(answer.detail ?? `The answer cannot be read (status ${response.status}).`);
  return answer;
}

async function refreshList() {
  clearTimeout(refreshTimer);
  runningRefresh?.abort();
  if (byId("live-panel").hidden) return;
  const { signal } = (runningRefresh = new AbortController());
  const { open, conversations = [], message = "" } = await requestList(signal).catch((error) => error);
  if (signal.aborted) return;
  setProblem("list", message);
  // After a failure the list is emptied, so that nobody takes an old one for the present.
  drawList(conversations);
  setText("live-count", message ? "" : countSentence(open, conversations));
  refreshTimer = setTimeout(refreshList, REFRESH_MS);
}

function countSentence(open, listed) {
  if (!open) return "No conversation is open.";
  const alerts = listed.filter(({ alerting }) => alerting).length;
  const part = listed.length < open ? `. The worst ${listed.length} are shown` : "";
  return `${counted(open, "open conversation")}${part}, ${alerts} with an alert.`;
}

function drawList(conversations) {
  const list = html("ol", { id: "live-list" }, conversations.map(conversationItem));
  // Drawing the same list again would undo the user's selection of its text.
  if (!list.isEqualNode(byId("live-list"))) byId("live-list").replaceWith(list);
}

function conversationItem({ conversation, turns, idle_s, score, ending, alerting, peak }) {
  const facts = [`score ${percent(score)}`, counted(turns, "turn")];
  if (idle_s >= 60) facts.push(`silent for ${counted(Math.floor(idle_s / 60), "minute")}`);
  const state = html("span", { class: "state" }, alerting ? "Alert" : STATES[ending]);
  const title = html("p", {}, html("b", {}, html("bdi", {}, conversation)), state, quiet(facts.join(" · ")));
  return html("li", { class: alerting ? "alerting" : "" }, title, peak && reasonLine(peak));
}

function reasonLine(peak) {
  const feeling = chip(peak.emotion, peak.feeling);
  const words = html("q", {}, html("bdi", {}, peak.reason.span_text));
  return html("p", { class: "reason" }, nameOf(peak), feeling, words, quiet(`turn ${peak.reason.cause_id}`));
}

// A browser cannot set a header on a WebSocket, so the token goes in a subprotocol.
function openSocket() {
  const url = new URL("v1/live", location.href);
  url.protocol = url.protocol.replace("http", "ws");
  const encoded = btoa(liveToken()).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new WebSocket(url, encoded ? ["emoflow", `bearer.${encoded}`] : ["emoflow"]);
}

// Ends the sample's conversations, and then sends `turns`, each after the answer to the one before.
function restartSample(turns) {
  const ids = new Set(SETUP.sample.map(({ conversation }) => conversation));
  const lines = [...[...ids].map((conversation) => ({ conversation, close: true })), ...turns];
  sampleSocket?.close();
  const socket = (sampleSocket = openSocket());
  const sendNext = () => socket === sampleSocket && socket.send(JSON.stringify(lines.shift()));
  const finish = (problem) => {
    if (socket !== sampleSocket) return;
    sampleSocket = null;
    socket.close();
    setProblem("sample", problem);
  };
  setProblem("sample", "");
  socket.onopen = sendNext;
  socket.onclose = () => finish("The sample could not be sent. Try again. If there is a proxy, it must allow WebSockets.");
  socket.onmessage = ({ data }) => {
    const { error, closed } = JSON.parse(data);
    if (error) finish("The service refused the sample. It may have too many open conversations.");
    else if (lines.length) setTimeout(sendNext, closed ? 0 : SAMPLE_GAP_MS);
    else finish("");
    refreshList();
  };
}

for (const [index, tab] of TABS.entries()) {
  tab.addEventListener("click", () => showTab(tab));
  tab.addEventListener("keydown", ({ key }) => {
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    showTab(TABS[1 - index]);
    TABS[1 - index].focus();
  });
}
byId("replay").addEventListener("click", () => restartSample(SETUP.sample));
byId("remove-sample").addEventListener("click", () => restartSample([]));
byId("token").addEventListener("input", () => {
  setProblem("sample", "");
  refreshList();
});
addEventListener("drop", ({ dataTransfer }) => dataTransfer.files.length && showTab(TABS[0]));
// With this address, a screen on the wall opens on the live tab.
if (location.hash === "#live") showTab(TABS[1]);
