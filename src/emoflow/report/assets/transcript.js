// The transcript, and the bar that lists the chosen turn's causes and effects.

const FOLDED_CHARS = 40;
const rowOf = (id) => byId(`turn-${id}`);

function drawTranscript(view) {
  fill(byId("transcript"), view.turns.map((turn) => turnRow(view, turn)));
  byId("transcript").firstChild?.setAttribute("tabindex", 0);
  const total = view.conversation.turns.length;
  byId("filter-note").textContent = view.isFiltered
    ? `Filtered: ${view.turns.length} of ${counted(total, "turn")}, causes included.`
    : "";
}

function turnRow(view, turn) {
  const about = [turn.role !== turn.speaker?.toLowerCase() && turn.role, timeOf(turn)];
  return html(
    "div",
    { id: `turn-${turn.id}`, class: "turn", role: "option", tabindex: -1, "data-turn": turn.id },
    html("span", { class: "number" }, String(turn.id)),
    html("span", { class: "who" }, html("b", {}, nameOf(turn)), about.filter(Boolean).map((text) => quiet(text)), turn.mp3 && playButton(turn, -1)),
    html(
      "div",
      { class: "body" },
      html("div", { class: "said", dir: "auto" }, wordsOf(view, turn, [], false)),
      Object.entries(turn.cues ?? {}).map(([kind, cue]) => html("div", { class: "cue quiet", dir: "auto" }, `${kind}: ${cue}`)),
      emotionLine(view, turn),
    ),
    notesOf(view.conversation.notes?.[turn.id]),
  );
}

// The notes on one turn. A label at the start of a line, such as "Missed:", is bold.
function notesOf(notes) {
  const lineOf = (line) => {
    const [, name = "", rest] = line.match(/^([\w &]{1,24}:)?(.*)/s);
    return html("div", { dir: "auto" }, html("b", {}, name), rest);
  };
  return notes && html("div", { class: "notes" }, notes.flatMap((note) => note.split("\n")).map(lineOf));
}

function timeOf({ sentAt, startS }) {
  if (sentAt) return sentAt.replace(/^(\d{4}-\d\d-\d\d)T(\d\d:\d\d)[\d:.]*/, "$1 $2 ").replace(/(\+00:00|Z)$/, "UTC");
  if (startS === null) return "";
  return `${Math.floor(startS / 60)}:${String(Math.floor(startS % 60)).padStart(2, "0")}`;
}

function emotionLine(view, turn) {
  const before = view.shiftFrom.get(turn.id);
  if (turn.emotion === "neutral") return before && quiet(`» neutral, from ${before}`);
  const causes = view.causesOf(turn.id).map((link, index) => [
    index ? ", " : " · because of ",
    quoteOf(view, link, 70),
    ` (${link.cause})`,
  ]);
  const confidence = turn.confidence !== null && ` ${percent(turn.confidence)}`;
  return html("div", {}, chip(turn.emotion, turn.feeling), quiet(confidence, before && ` » from ${before}`, causes.flat()));
}

// The turn's text in pieces. A piece ends at each edge of a cause's words or of a skipped part.
function wordsOf(view, turn, litLinks, isUnfolded) {
  const characters = charactersOf(turn);
  const rangeOf = (link) => link.span ?? [0, characters.length];
  const links = view.effectsOf(turn.id);
  const bounds = [0, characters.length, ...links.flatMap(rangeOf), ...turn.skip.flat()];
  const cuts = [...new Set(bounds)].sort((a, b) => a - b);
  const skipped = new Uint8Array(characters.length);
  for (const [start, end] of turn.skip) skipped.fill(1, start, end);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const text = characters.slice(start, end).join("");
    if (skipped[start]) {
      const title = "The model did not read this. Choose the turn to see all of it.";
      const isFolded = !isUnfolded && end - start > FOLDED_CHARS;
      return html("span", { class: isFolded ? "skipped folded" : "skipped", title }, html("span", {}, text));
    }
    const holds = (link) => rangeOf(link)[0] <= start && end <= rangeOf(link)[1];
    const lit = litLinks.find(holds);
    return links.some(holds) ? html("mark", { class: lit ? `lit ${lit.emotion}` : "" }, text) : text;
  });
}

function lightTranscript(view, id, related) {
  const redraw = (turn, links) =>
    fill(rowOf(turn).querySelector(".said"), wordsOf(view, view.turn(turn), links, turn === id));
  for (const row of byId("transcript").querySelectorAll(".turn.lit, [aria-selected]")) {
    row.className = "turn";
    row.removeAttribute("aria-selected");
    redraw(Number(row.dataset.turn), []);
  }
  if (!id) return;
  for (const [other, link] of related) {
    rowOf(other).className = `turn lit ${link.emotion}`;
    redraw(other, view.causesOf(id).filter((cause) => cause.cause === other));
  }
  rowOf(id).setAttribute("aria-selected", true);
  redraw(id, view.effectsOf(id));
}

function drawDetail(view, id, choose) {
  if (!id) return fill(byId("detail"), []);
  const jump = (turn, ...children) =>
    html("button", { type: "button", click: () => choose(turn, true) }, children, quiet(` turn ${turn}`));
  const causes = view.causesOf(id).map((link) => {
    const confidence = link.confidence !== null && quiet(` ${percent(link.confidence)} ·`);
    return jump(link.cause, quoteOf(view, link, 70), confidence);
  });
  const effects = view
    .effectsOf(id)
    .filter((link) => link.felt !== id)
    .map((link) => jump(link.felt, chip(link.emotion, view.turn(link.felt).feeling), " ", nameOf(view.turn(link.felt))));
  const turn = view.turn(id);
  fill(byId("detail"), [
    html("b", {}, `${id} `, nameOf(turn)),
    turn.mp3 && playButton(turn, 0),
    chip(turn.emotion, turn.feeling),
    causes.length ? [html("span", {}, "because of"), ...causes] : [],
    effects.length ? [html("span", {}, "led to"), ...effects] : [],
    html("button", { type: "button", click: () => choose(null) }, "Clear"),
  ]);
}
