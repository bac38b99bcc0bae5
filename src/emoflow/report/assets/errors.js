// The confusion matrix of the utterances' emotions. A cell lists its turns, and each opens below.

const LISTED_TURNS = 200;

function drawConfusion() {
  const turns = conversations.flatMap((each, index) =>
    each.turns.map((turn) => ({ index, turn, predicted: each.error ? "failed" : turn.emotion })),
  );
  const labels = ["neutral", ...EMOTIONS];
  const columns = conversations.some((each) => each.error) ? [...labels, "failed"] : labels;
  const cells = groupBy(turns, ({ turn, predicted }) => `${turn.gold} ${predicted}`);
  const rowTotals = groupBy(turns, ({ turn }) => turn.gold);
  const listed = html("ol", { id: "confused" });
  const note = html("p", { class: "quiet", role: "status" });

  function list(own, title) {
    const more = own.length > LISTED_TURNS ? `; the first ${LISTED_TURNS} are listed` : "";
    note.textContent = `${title}${more}.`;
    const button = (each) =>
      html("button", { type: "button", dir: "auto", click: () => openTurn(each.index, each.turn.id) }, shortened(each.turn.text, 120) || "(no text)");
    fill(listed, own.slice(0, LISTED_TURNS).map((each) => html("li", {}, button(each))));
  }

  function cell(gold, predicted) {
    const own = cells.get(`${gold} ${predicted}`);
    if (!own) return html("td", { class: "quiet" }, "0");
    const title = `${counted(own.length, "turn")} with gold ${gold}, predicted ${predicted}`;
    const button = html("button", { type: "button", "aria-label": title, click: () => list(own, title) }, String(own.length));
    button.style.setProperty("--share", percent((0.6 * own.length) / rowTotals.get(gold).length));
    return html("td", { class: gold === predicted ? "right" : "wrong" }, button);
  }

  const head = html("tr", {}, html("td", { class: "quiet" }, "gold ↓ predicted →"), columns.map((label) => html("th", { scope: "col" }, label)));
  const rows = labels.map((gold) => html("tr", {}, html("th", { scope: "row" }, gold), columns.map((label) => cell(gold, label))));
  document.body.prepend(
    html(
      "section",
      { id: "confusion" },
      html("h2", {}, "Emotions of all conversations"),
      html("p", { class: "quiet" }, "Choose a cell to list its turns. Below, the conversations with the most misses come first."),
      html("div", {}, html("table", {}, head, rows)),
      note,
      listed,
    ),
  );
  byId("order").firstElementChild.textContent = "Most misses first";
}

drawConfusion();
