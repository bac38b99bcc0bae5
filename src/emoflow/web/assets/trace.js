// The panel that shows a trace, with its locked answer and its history.

// The reasoning that the box was last filled from. Any other text in the box is an unsaved edit.
let reasoningBeforeEdit = "";

const hasUnsavedEdit = () => byId("reasoning").value.trim() !== reasoningBeforeEdit.trim();

function drawTrace(entry) {
  const { reasoning, answer, history } = entry.shown.trace;
  const { draft = {}, conflictingEdit } = entry;
  const text = draft.reasoning ?? (hasUnsavedEdit() ? byId("reasoning").value : reasoning);
  // Setting the value moves the caret, and the reviewer may be typing.
  if (byId("reasoning").value.trim() !== text.trim()) byId("reasoning").value = text;
  reasoningBeforeEdit = reasoning.replace(/\r\n?/g, "\n");
  if (draft.note) byId("note").value = draft.note;
  delete entry.draft;
  byId("refused").hidden = !conflictingEdit;
  byId("refused").lastChild.value = conflictingEdit ?? "";
  byId("answer").textContent = answer;
  fill(byId("history"), history.map(eventRow));
}

function eventRow({ stage, model, outcome, faults, note, diagnostic }) {
  const findings = (diagnostic?.errors ?? []).map(({ utterance_ids, reason }) =>
    html("div", {}, utterance_ids.map((id) => `[${id}] `), reason),
  );
  const details = faults || note || diagnostic?.summary;
  return html("li", {}, html("b", {}, stage), model && ` (${model})`, `: ${outcome}`, details && ` · ${details}`, findings);
}

function saveEdit() {
  if (!hasUnsavedEdit()) return showStatus("Nothing has changed.");
  const reasoning = byId("reasoning").value;
  // This edit replaces any earlier one that was refused.
  forgetRefusal(current);
  decide({
    predict: (item) => ({ ...item, status: "edited", trace: { ...item.trace, reasoning } }),
    decision: () => ({ action: "edit", reasoning }),
    typed: { reasoning },
  });
}

function askForNewTrace() {
  if (hasUnsavedEdit()) return warnOfUnsavedWork();
  const note = byId("note").value;
  byId("note").value = "";
  decide({
    predict: (item) => ({ ...item, status: "regenerate" }),
    decision: () => ({ action: "regenerate", note }),
    typed: { note },
  });
  openNextToReview();
}

// Text of a refused change waits in its entry until that conversation is drawn.
function keepTypedText(entry, typed, isConflict) {
  if (entry === current && hasUnsavedEdit()) typed.reasoning = byId("reasoning").value;
  if (isConflict && typed.reasoning !== undefined) {
    // The main box must show the other tab's version, so this one goes into a box below it.
    entry.conflictingEdit = typed.reasoning;
    typed.reasoning = entry.saved.trace.reasoning;
  }
  entry.draft = typed;
}

function unsavedTraceWork() {
  if (hasUnsavedEdit()) return "Save the edit or discard it first.";
  if (byId("note").value.trim()) return "Your note is not sent. Ask for a new trace, or discard the note first.";
  return null;
}

function discardTraceWork() {
  byId("reasoning").value = reasoningBeforeEdit;
  byId("note").value = "";
}
