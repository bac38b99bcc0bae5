// Sends what was pasted or dropped, and shows the report in a frame that can reach nothing.

const HTTP_UNAUTHORIZED = 401;
const PASTED_TEXT = "the pasted text";

// Null while the input is the pasted text.
let chosenFile = null;
let runningRequest = null;

function megabytes(bytes) {
  return `${(bytes / 2 ** 20).toLocaleString("en", { maximumSignificantDigits: 3 })} MB`;
}

// What to send, and what the user should know about it.
async function readInput() {
  const whole = chosenFile ?? new Blob([byId("chat").value]);
  const unreadable = () => {
    throw new Error("The file cannot be read. If it has changed, choose it again. If it is a folder, zip it first.");
  };
  const { content, mediaCount } =
    whole.size > SETUP.maxBytes ? await withoutMedia(whole, SETUP.mediaEndings).catch(unreadable) : { content: whole };
  // The size is checked here because a browser shows a refusal during an upload as a broken connection.
  if (content.size > SETUP.maxBytes) {
    const size = `${mediaCount ? "Without its photos and other media, it" : "It"} has ${megabytes(content.size)}`;
    throw new Error(`${size}, which is over this service’s limit of ${megabytes(SETUP.maxBytes)}. Split it into smaller parts.`);
  }
  const notes = mediaCount ? [`Photos and other media are not analysed, and were not sent: ${counted(mediaCount, "file")}.`] : [];
  return { body: await content.arrayBuffer().catch(unreadable), notes };
}

// A token is always ASCII, and a browser refuses to put most other characters into a header.
const canBeToken = (text) => !/[^ -~]/.test(text);

function callService(path, token, options) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  return fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The service could not be reached. Check that it is still running.");
  });
}

function tokenError(token) {
  byId("token").setAttribute("aria-invalid", true);
  byId("token").focus();
  if (!token) return new Error("This service needs a token. Type it into “Token”, and analyse again.");
  return new Error("The token is wrong. Check it with the person who runs this service, and analyse again.");
}

// The answer has `columns`, and either `error` or both `report` and `warnings`.
async function requestReport(body, signal) {
  const query = new URLSearchParams({ name: shortened(chosenFile?.name ?? "pasted text", 200), ...chosenSettings() });
  const token = byId("token").value.trim();
  if (!canBeToken(token)) throw tokenError(token);
  const response = await callService(`report?${query}`, token, { method: "POST", body, signal });
  if (response.status === HTTP_UNAUTHORIZED) throw tokenError(token);
  const answer = await response.json().catch(() => {
    throw new Error(`The service, or a proxy before it, gave an answer that cannot be read (status ${response.status}).`);
  });
  if (typeof answer.detail === "string") throw new Error(answer.detail);
  return answer.detail ?? answer;
}

function showReport(report) {
  URL.revokeObjectURL(byId("save").href);
  byId("save").href = URL.createObjectURL(new Blob([report], { type: "text/html" }));
  byId("result").hidden = false;
  // Each report gets a new frame: Chromium leaves a frame blank if it loads again after it was hidden.
  fill(byId("report-holder"), [html("iframe", { id: "report", title: "The report", sandbox: "allow-scripts", srcdoc: report })]);
}

function clearOutcome() {
  runningRequest?.abort();
  byId("result").hidden = true;
  byId("token").removeAttribute("aria-invalid");
  for (const id of ["report-holder", "warnings", "error", "status"]) fill(byId(id), []);
}

async function analyse() {
  clearOutcome();
  const { signal } = (runningRequest = new AbortController());
  const inputName = chosenFile?.name ?? PASTED_TEXT;
  byId("status").textContent = `Analysing ${inputName}…`;
  try {
    const { body, notes } = await readInput();
    const { report, error = "", warnings = [], columns } = await requestReport(body, signal);
    if (signal.aborted) return;
    byId("error").textContent = error;
    fill(byId("warnings"), [...notes, ...warnings].map((warning) => html("li", {}, warning)));
    drawSettings(inputName, columns, [error, ...warnings]);
    if (report) showReport(report);
  } catch (error) {
    if (signal.aborted) return;
    byId("error").textContent = error.message;
  }
  byId("status").textContent = "";
  byId("outcome").scrollIntoView({ block: byId("result").hidden ? "nearest" : "start" });
}

function setInput(file) {
  chosenFile = file;
  byId("analyse").textContent = file ? `Analyse ${shortened(file.name, 30)}` : "Analyse";
  resetSettings();
}

function onFiles(files) {
  if (files.length > 1) byId("error").textContent = "Give one file at a time, or a zip of them.";
  if (files.length !== 1) return;
  setInput(files[0]);
  byId("file").files = files;
  analyse();
}

function onTyping() {
  // An answer that is still on its way would bring back the settings of the earlier input.
  runningRequest?.abort();
  byId("status").textContent = "";
  byId("file").value = "";
  setInput(null);
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  analyse();
});
byId("chat").addEventListener("input", onTyping);
byId("setting-fields").addEventListener("change", analyse);
// Without this, choosing the same file again after correcting it would do nothing.
byId("file").addEventListener("click", ({ target }) => (target.value = ""));
byId("file").addEventListener("change", ({ target }) => onFiles(target.files));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") onFiles(event.dataTransfer.files);
  });
}
