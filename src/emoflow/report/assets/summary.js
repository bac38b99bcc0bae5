// The summary of many conversations. It stands in front of the report, which shows its examples.

// The first summary is of all emotions, or of the one that was asked for. Each other is of one emotion.
const { summaries } = JSON.parse(byId("more").textContent);
const FEW = 10;
const FIRST_THEMES = 12;
const ENDING_NOTES = {
  upset: "the last turn is upset",
  unclear: "the complaints stop, with no sign of a fix",
  recovered: "relief, gratitude or a stated fix",
  calm: "never upset",
};
const number = (count) => count.toLocaleString("en");
const share = (part, whole) => (whole ? `${((100 * part) / whole).toFixed(part < 0.1 * whole ? 1 : 0)}%` : "–");
const quoted = (text, most) => html("q", { dir: "auto" }, shortened(text, most));
const overview = html("div", { id: "overview" });
const figures = html("div", {});
const report = html("div", { id: "example", hidden: "" });
let opener = null;

function openExample(example, button) {
  opener = button;
  overview.hidden = true;
  report.hidden = false;
  openTurn(example.view, example.emotion_id);
  byId("summary").textContent = tally(conversations[example.view]);
  history.pushState("example", "");
}

function closeExample() {
  report.hidden = true;
  overview.hidden = false;
  document.title = "emoflow summary";
  opener?.focus();
}

function exampleList(examples) {
  const item = (each) =>
    html("li", {}, html("button", { type: "button", click: ({ currentTarget }) => openExample(each, currentTarget) }, chip(each.emotion), " ", quoted(each.quote, 200)));
  return html("ul", { class: "examples" }, examples.map(item));
}

function section(id, title, note, ...children) {
  return html("section", { id }, html("h2", {}, title), html("p", { class: "quiet" }, note), ...children);
}

function table(header, rows) {
  const head = html("tr", {}, header.map((cell) => html("th", { scope: "col" }, cell)));
  const line = ([first, ...cells]) => html("tr", {}, html("th", { scope: "row" }, first), cells.map((cell) => html("td", {}, cell)));
  return html("div", { class: "grid" }, html("table", {}, head, rows.map(line)));
}

// A bar for each period: the theme's share of that period's conversations. The highest fills the box,
// but a period with few conversations does not set that scale.
function trend(summary, theme) {
  const periods = Object.entries(summary.periods);
  if (periods.length < 2) return null;
  const shares = periods.map(([name, all]) => (theme.periods[name] ?? 0) / all);
  const highest = Math.max(...shares.filter((_, index) => periods[index][1] >= FEW), 0) || Math.max(...shares) || 1;
  const labels = periods.map(([name, all]) => `${name}: ${theme.periods[name] ?? 0} of ${all}`);
  const bars = periods.map(([, all], index) => {
    const height = Math.max(30 * Math.min(shares[index] / highest, 1), 0.6);
    return svg("rect", { x: index + 0.1, width: 0.8, y: 30 - height, height, class: all < FEW ? "few" : "" }, svg("title", {}, labels[index]));
  });
  return svg("svg", { class: "trend", viewBox: `0 0 ${periods.length} 30`, preserveAspectRatio: "none", role: "img", "aria-label": labels.join("; ") }, bars);
}

function themeItem(summary, theme) {
  const felt = Object.entries(theme.emotions).map(([name, count]) => html("span", {}, chip(name), ` ${number(count)}`));
  const title = html("span", { class: "title" }, html("bdi", {}, theme.name), theme.is_category && html("small", { class: "category" }, "your category"));
  const head = html(
    "summary",
    {},
    html("span", { class: "share" }, html("b", {}, share(theme.conversations, summary.conversations)), quiet(number(theme.conversations))),
    html("span", { class: "name" }, title, theme.quote ? quoted(theme.quote, 140) : quiet("No cause is in this category."), html("span", { class: "reactions" }, felt)),
    trend(summary, theme),
  );
  return html("li", {}, html("details", {}, head, exampleList(theme.examples)));
}

function themesPart(summary, themes) {
  const periods = Object.keys(summary.periods);
  const note = [
    "Causes grouped by meaning. Each theme has its share of all conversations, and a typical quote. Open one for examples.",
    periods.length > 1
      ? `The bars show its share in each ${summary.period} that has conversations, from ${periods[0]} to ${periods.at(-1)}. A bar is pale if its ${summary.period} has fewer than ${FEW} conversations.`
      : "There is no trend, because the conversations have no dates or only one.",
  ];
  const rest = [
    `${counted(summary.triplets, "cause")} gave ${counted(summary.theme_count, "theme")}.`,
    summary.themes.length < summary.theme_count && `This page has ${summary.themes.length} of them; a summary in CSV or JSON has all.`,
    `Not in any theme: ${counted(summary.stock_triplets, "stock phrase")} and ${counted(summary.lone_triplets, "one-off cause")}.`,
  ];
  const items = themes.length ? themes.map((theme) => themeItem(summary, theme)) : html("li", {}, "No cause recurs.");
  const showMore = () => {
    drawFigures(summary, summary.themes);
    const firstAdded = summary.themes.findIndex((theme) => !themes.includes(theme));
    byId("themes").children[firstAdded].querySelector("summary").focus();
  };
  return section(
    "themes-part",
    summary.emotion ? `What causes ${summary.emotion}` : "Themes",
    note.join(" "),
    html("ol", { id: "themes" }, items),
    themes.length < summary.themes.length && html("button", { id: "more-themes", type: "button", click: showMore }, "Show more"),
    html("p", { id: "rest", class: "quiet" }, rest.filter(Boolean).join(" ")),
  );
}

function groupsPart(summary, themes) {
  const cell = (count, group) => (count ? share(count, group.conversations) : quiet("–"));
  const row = (name, countOf) => [name, ...summary.groups.map((group) => cell(countOf(group), group))];
  // A group may have the name of a built-in property, such as "constructor".
  const countIn = (counts, name) => (Object.hasOwn(counts, name) ? counts[name] : 0);
  return summary.by && section("groups", `By ${summary.by}`, "The share of each group’s conversations, for the emotions and for the themes above.", table(
    ["", ...summary.groups.map((group) => html("bdi", {}, shortened(group.name, 30)))],
    [
      ["all conversations", ...summary.groups.map((group) => number(group.conversations))],
      ...Object.keys(summary.emotions).map((name) => row(chip(name), (group) => group.emotions[name])),
      ...themes.map((theme) => row(html("bdi", {}, theme.name), (group) => countIn(theme.groups, group.name))),
    ],
  ));
}

function partiesPart(summary) {
  const felt = Object.keys(summary.emotions);
  const row = (party) => [html("bdi", {}, shortened(party.name, 40)), number(party.turns), ...felt.map((name) => number(party.caused[name] ?? 0))];
  const tables = [["role", summary.roles], ["speaker", summary.speakers]].filter(([, parties]) => parties.length);
  return tables.length && section(
    "parties",
    "Whose turns cause emotions in others",
    "How many emotional turns of other people have a cause in theirs. Someone who only reports bad news counts too.",
    tables.map(([kind, parties]) => table([kind, "turns", ...felt.map(chip)], parties.map(row))),
  );
}

function shiftsPart(summary) {
  const all = summary.shifts.reduce((sum, shift) => sum + shift.count, 0);
  const row = (shift) => [html("span", {}, chip(shift.from), " → ", chip(shift.to)), number(shift.count), share(shift.count, all)];
  const note = `From one of a speaker’s turns to their next${summary.emotion ? `, into or out of ${summary.emotion}` : ""}.`;
  return all && section("shifts", "Common shifts", note, table(["shift", "times", "share"], summary.shifts.slice(0, 10).map(row)));
}

function endingsPart(summary) {
  const all = Object.values(summary.endings).reduce((sum, count) => sum + count, 0);
  const rows = Object.entries(summary.endings).map(([ending, count]) => [`${ending}: ${ENDING_NOTES[ending]}`, number(count), share(count, all)]);
  const note = summary.emotion ? `The conversations with ${summary.emotion}.` : "All conversations. If several people were upset, the worst ending counts.";
  return all && section("endings", "How they ended", note, table(["ending", "conversations", "share"], rows));
}

function recoveriesPart(summary) {
  const item = (reply) =>
    html("li", {}, html("details", {}, html(
      "summary",
      {},
      html("span", { class: "share" }, html("b", {}, share(reply.recoveries, reply.replies)), quiet(`${number(reply.recoveries)} of ${number(reply.replies)}`)),
      html("span", { class: "name" }, quoted(reply.name, 140)),
    ), exampleList(reply.examples)));
  const note = [
    `Replies to ${summary.emotion ?? "an upset turn"}, after which the same speaker wrote again.`,
    `After ${number(summary.recoveries)} of ${number(summary.replies)}, that speaker showed relief, gratitude or a fix, and did not end upset.`,
    summary.before_recovery.length ? "That does not prove that the reply helped." : summary.recoveries && "No kind of reply did so twice.",
  ];
  return summary.replies && section("recoveries", "Before a recovery", note.filter(Boolean).join(" "), html("ol", {}, summary.before_recovery.map(item)));
}

function drawFigures(summary, themes = summary.themes.filter((theme) => theme.rank <= FIRST_THEMES || theme.is_category)) {
  const felt = Object.entries(summary.emotions).map(([name, count]) => html("span", {}, chip(name), ` in ${share(count, summary.conversations)}`));
  fill(figures, [
    html("p", { id: "emotion-shares", class: "reactions" }, felt),
    themesPart(summary, themes),
    groupsPart(summary, themes),
    endingsPart(summary),
    recoveriesPart(summary),
    partiesPart(summary),
    shiftsPart(summary),
  ]);
}

function emotionPicker(chosen) {
  const choices = summaries.map(({ emotion }) => html("option", { value: emotion ?? "" }, emotion ?? "All emotions"));
  const change = ({ target }) => {
    drawFigures(summaries[target.selectedIndex]);
    if (window === top) history.replaceState(null, "", addressOf({ emotion: target.value }));
  };
  const picker = html("select", { id: "theme-emotion", autocomplete: "off", change }, choices);
  picker.selectedIndex = summaries.indexOf(chosen);
  picker.disabled = summaries.length === 1;
  return html("div", { class: "controls" }, html("label", {}, "Emotion", picker));
}

function drawSummary() {
  const summary = summaries.find(({ emotion }) => emotion === placeInAddress().emotion) ?? summaries[0];
  const about = [
    counted(summary.conversations, "conversation"),
    summary.whose && `only the emotions of ${summary.whose}`,
    summary.failures && `${number(summary.failures)} more were not analysed`,
    summary.redacted && "names, addresses and long numbers are masked, but some may remain",
  ];
  const made = summary.models.length
    ? `Made by emoflow with ${summary.models.join(", ")}. These are a model’s guesses, and often wrong: read the examples before you act on them.`
    : "Made by emoflow from the labels in the input.";
  fill(overview, [
    html("h1", {}, "What keeps coming up"),
    html("p", { class: "quiet" }, about.filter(Boolean).join(" · ")),
    emotionPicker(summary),
    figures,
    html("footer", { class: "quiet" }, made),
  ]);
  drawFigures(summary);
  byId("picker").hidden = true;
  const back = html("button", { id: "back", type: "button", click: () => history.back() }, "← Back to the summary");
  report.append(back, ...document.querySelectorAll("body > :not(script)"));
  document.body.prepend(overview, report);
  addEventListener("popstate", closeExample);
  closeExample();
}

drawSummary();
