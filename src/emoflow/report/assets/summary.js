// The summary of many conversations. It stands in front of the report, which shows its examples.

const { summary, limits } = JSON.parse(byId("more").textContent);
const FEW = 10;
const FIRST_THEMES = 12;
const number = (count) => count.toLocaleString("en");
const share = (part, whole) => (whole ? `${((100 * part) / whole).toFixed(part < 0.1 * whole ? 1 : 0)}%` : "–");
const quoted = (text, most) => html("q", { dir: "auto" }, shortened(text, most));
const overview = html("div", { id: "overview" });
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

// A bar for each period: the theme's share of that period's conversations, against its highest.
function trend(theme) {
  const periods = Object.entries(summary.periods);
  if (periods.length < 2) return null;
  const shares = periods.map(([name, all]) => (theme.periods[name] ?? 0) / all);
  const highest = Math.max(...shares) || 1;
  const said = periods.map(([name, all]) => `${name}: ${theme.periods[name] ?? 0} of ${all}`);
  const bars = periods.map(([, all], index) => {
    const height = Math.max((30 * shares[index]) / highest, 0.6);
    return svg("rect", { x: index + 0.1, width: 0.8, y: 30 - height, height, class: all < FEW ? "few" : "" }, svg("title", {}, said[index]));
  });
  return svg("svg", { class: "trend", viewBox: `0 0 ${periods.length} 30`, preserveAspectRatio: "none", role: "img", "aria-label": said.join("; ") }, bars);
}

function themeItem(theme, emotion) {
  const count = emotion ? theme.emotions[emotion] : theme.conversations;
  const felt = Object.entries(theme.emotions).map(([name, own]) => html("span", {}, chip(name), ` ${number(own)}`));
  const head = html(
    "summary",
    {},
    html("span", { class: "share" }, html("b", {}, share(count, summary.conversations)), quiet(number(count))),
    html("span", { class: "name" }, quoted(theme.name, 140), html("span", { class: "reactions" }, felt)),
    trend(theme),
  );
  const examples = theme.examples.filter((each) => !emotion || each.emotion === emotion);
  return html("li", {}, html("details", {}, head, exampleList(examples)));
}

function themesPart() {
  const list = html("ol", { id: "themes" });
  const more = html("button", { type: "button", click: () => drawThemes(true) }, "Show more");
  const kinds = [option("", "Any emotion"), ...Object.keys(summary.emotions).map((name) => option(name, name))];
  const picker = html("select", { id: "theme-emotion", change: () => drawThemes(false) }, kinds);
  const groups = html("div", {});

  function drawThemes(showsAll) {
    const emotion = picker.value;
    const own = emotion
      ? summary.themes.filter((theme) => theme.emotions[emotion]).sort((a, b) => b.emotions[emotion] - a.emotions[emotion]).slice(0, limits.one)
      : summary.themes.slice(0, limits.all);
    const listed = showsAll ? own : own.slice(0, FIRST_THEMES);
    fill(list, own.length ? listed.map((theme) => themeItem(theme, emotion)) : [html("li", {}, "No cause recurs.")]);
    more.hidden = listed.length === own.length;
    fill(groups, [summary.by && groupsPart(listed)]);
  }

  drawThemes(false);
  const periods = Object.keys(summary.periods);
  const note = [
    "Causes grouped by meaning, each under its most central quote, with its share of all conversations. Open one for examples.",
    periods.length > 1
      ? `Bars show its share in each ${summary.period} that has conversations, from ${periods[0]} to ${periods.at(-1)}; a pale one rests on fewer than ${FEW}.`
      : "There is no trend, since the conversations have no dates or only one.",
  ];
  const rest = `${counted(summary.triplets, "cause")} gave ${counted(limits.found, "theme")}. In none are ${number(summary.stock_triplets)} stock phrases, such as thanks, and ${number(summary.lone_triplets)} that do not recur.`;
  const controls = html("div", { class: "controls" }, html("label", {}, "What causes", picker));
  return [section("themes-part", "Themes", note.join(" "), controls, list, more, html("p", { class: "quiet" }, rest)), groups];
}

function groupsPart(themes) {
  const row = (name, countOf) => [name, ...summary.groups.map((group) => share(countOf(group) ?? 0, group.conversations))];
  const ownCount = (counts, name) => (Object.hasOwn(counts, name) ? counts[name] : 0);
  return section("groups", `By ${summary.by}`, "The share of each group’s conversations, for the emotions and for the themes above.", table(
    ["", ...summary.groups.map((group) => html("bdi", {}, shortened(group.name, 30)))],
    [
      ["conversations", ...summary.groups.map((group) => number(group.conversations))],
      ...Object.keys(summary.emotions).map((name) => row(chip(name), (group) => group.emotions[name])),
      ...themes.map((theme) => row(quoted(theme.name, 70), (group) => ownCount(theme.groups, group.name))),
    ],
  ));
}

function partiesPart() {
  const felt = Object.keys(summary.emotions);
  const row = (party) => [html("bdi", {}, shortened(party.name, 40)), number(party.turns), ...felt.map((name) => number(party.caused[name] ?? 0))];
  const tables = [["role", summary.roles], ["speaker", summary.speakers]].filter(([, own]) => own.length);
  return tables.length && section(
    "parties",
    "Whose turns move others",
    "How many of other people’s emotional turns have a cause in theirs. The bearer of bad news counts as its cause.",
    tables.map(([kind, own]) => table([kind, "turns", ...felt.map(chip)], own.map(row))),
  );
}

function shiftsPart() {
  const all = summary.shifts.reduce((sum, shift) => sum + shift.count, 0);
  const row = (shift) => [html("span", {}, chip(shift.from), " → ", chip(shift.to)), number(shift.count), share(shift.count, all)];
  return all && section("shifts", "Common shifts", "From one of a speaker’s turns to their next.", table(["shift", "times", "of all shifts"], summary.shifts.slice(0, 10).map(row)));
}

function recoveriesPart() {
  const item = (reply) =>
    html("li", {}, html("details", {}, html(
      "summary",
      {},
      html("span", { class: "share" }, html("b", {}, share(reply.recoveries, reply.replies)), quiet(`${number(reply.recoveries)} of ${number(reply.replies)}`)),
      html("span", { class: "name" }, quoted(reply.name, 140)),
    ), exampleList(reply.examples)));
  const note =
    "What another person said last between a negative turn and that speaker’s next, and how often the next was neutral or glad." +
    ` Over all ${number(summary.replies)} such replies it was ${share(summary.recoveries, summary.replies)}. Coming before is no proof of helping.`;
  return summary.replies && section("recoveries", "Before a recovery", note, html("ol", {}, summary.before_recovery.map(item)));
}

function drawSummary() {
  const about = [
    counted(summary.conversations, "conversation"),
    summary.whose && `only the emotions of ${summary.whose}`,
    summary.failures && `${number(summary.failures)} more were not analysed`,
    summary.redacted && "names, addresses and numbers are masked",
  ];
  const felt = Object.entries(summary.emotions).map(([name, count]) => html("span", {}, chip(name), ` in ${share(count, summary.conversations)}`));
  const made = summary.models.length
    ? `Made by emoflow with ${summary.models.join(", ")}. These are a model’s guesses, and often wrong: read the examples before you act on them.`
    : "Made by emoflow from the labels in the input.";
  fill(overview, [
    html("h1", {}, "What moves people here"),
    html("p", { class: "quiet" }, about.filter(Boolean).join(" · ")),
    html("p", { class: "reactions" }, felt),
    themesPart(),
    partiesPart(),
    shiftsPart(),
    recoveriesPart(),
    html("footer", { class: "quiet" }, made),
  ]);
  byId("picker").hidden = true;
  const back = html("button", { id: "back", type: "button", click: () => history.back() }, "← Back to the summary");
  report.append(back, ...document.querySelectorAll("body > :not(script)"));
  document.body.prepend(overview, report);
  addEventListener("popstate", closeExample);
  closeExample();
}

drawSummary();
