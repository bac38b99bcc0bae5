// Sends what was pasted or dropped, and shows the report in a frame that can reach nothing.

let lastFile = null;
let underWay = null;

function showReport(report, warnings) {
  fill(byId("warnings"), warnings.map((warning) => html("li", {}, warning)));
  URL.revokeObjectURL(byId("save").href);
  byId("save").href = URL.createObjectURL(new Blob([report], { type: "text/html" }));
  byId("report").srcdoc = report;
  byId("result").hidden = false;
  byId("result").scrollIntoView();
}

async function ask(content, name, signal) {
  const most = Number(byId("form").dataset.mostBytes);
  // A browser reports a refusal in mid-upload as a broken connection.
  if (content.size > most) throw new Error(`It is over the limit of ${counted(most, "byte")}. Split it, or use the command line.`);
  const query = new URLSearchParams({ format: "html", name: shortened(name, 200) });
  for (const key of ["date_order", "text_column"]) if (byId(key).value) query.set(key, byId(key).value);
  const token = byId("token").value.trim();
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(`v1/analyze?${query}`, { method: "POST", body: content, headers, signal }).catch(() => {
    throw new Error("The service could not be reached. Check that it is still running.");
  });
  if (response.status === 401) throw new Error("Enter this service’s token.");
  if (!response.ok) throw new Error((await response.json()).detail);
  showReport(await response.text(), JSON.parse(response.headers.get("Emoflow-Warnings")));
}

async function analyse() {
  underWay?.abort();
  const { signal } = (underWay = new AbortController());
  const name = lastFile?.name ?? "pasted text";
  byId("result").hidden = true;
  byId("error").textContent = "";
  byId("status").textContent = `Analysing ${name}…`;
  try {
    await ask(lastFile ?? new Blob([byId("chat").value]), name, signal);
  } catch (error) {
    if (!signal.aborted) byId("error").textContent = error.message;
  }
  if (!signal.aborted) byId("status").textContent = "";
}

function take(files) {
  if (files.length > 1) byId("error").textContent = "Give one file at a time, or a zip of them.";
  if (files.length !== 1) return;
  [lastFile] = files;
  byId("file").files = files;
  analyse();
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  analyse();
});
byId("chat").addEventListener("input", () => {
  lastFile = null;
  byId("file").value = "";
});
byId("file").addEventListener("change", ({ target }) => take(target.files));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") take(event.dataTransfer.files);
  });
}
