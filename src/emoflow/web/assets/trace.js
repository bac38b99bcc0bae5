// The panel that shows a trace, with its locked answer and its history.

function drawTrace({ reasoning, answer, history }) {
  byId("reasoning").value = reasoning;
  byId("reasoning").dataset.saved = byId("reasoning").value;
  byId("answer").textContent = answer;
  byId("note").value = "";
  fill(byId("history"), history.map(eventRow));
}

function eventRow({ stage, model, outcome, faults, note, diagnostic }) {
  const findings = (diagnostic?.errors ?? []).map(({ utterance_ids, reason }) =>
    html("div", {}, utterance_ids.map((id) => `[${id}] `), reason),
  );
  const more = faults || note || diagnostic?.summary;
  return html("li", {}, html("b", {}, stage), model && ` (${model})`, `: ${outcome}`, more && ` · ${more}`, findings);
}

const hasUnsavedEdit = () => !byId("trace").hidden && byId("reasoning").value !== byId("reasoning").dataset.saved;
