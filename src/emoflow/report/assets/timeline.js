// The flow graph: one lane a speaker, one column a turn, and arcs from cause to emotion.

const LANE_HEIGHT = 66;
const LINE_HEIGHT = 14;
const TOP_MARGIN = 62;
const MIN_COLUMN_WIDTH = 82;
const MAX_COLUMN_WIDTH = 110;
const MAX_LANES = 12;
const PRINTED_COLUMNS = 9;

// The speakers who talk most get a lane each, and the rest share the last.
function lanesOf(turns) {
  const groups = [...groupBy(turns, (turn) => turn.speaker)];
  const busiest = [...groups].sort((a, b) => b[1].length - a[1].length);
  const own = new Set(busiest.slice(0, MAX_LANES - (groups.length > MAX_LANES)));
  const speakers = groups.filter((group) => own.has(group)).map(([speaker]) => speaker);
  const names = speakers.map((speaker) => speaker ?? "Unknown");
  if (speakers.length < groups.length) names.push(`${groups.length - speakers.length} others`);
  const laneOf = (turn) =>
    speakers.includes(turn.speaker) ? speakers.indexOf(turn.speaker) : speakers.length;
  return { names, yOf: (turn) => TOP_MARGIN + LANE_HEIGHT * laneOf(turn) };
}

// Draws the view's columns from `first` up to `stop`. They fit into `width` if they can.
function timelineOf(view, first, stop, width) {
  const { names, yOf } = lanesOf(view.turns);
  const margin = width < 500 ? 84 : 124;
  const step = Math.min(Math.max((width - margin - 16) / (stop - first), MIN_COLUMN_WIDTH), MAX_COLUMN_WIDTH);
  const columns = new Map(view.turns.map((turn, column) => [turn.id, column]));
  const at = (id) => [8 + step * (columns.get(id) - first + 0.5), yOf(view.turn(id))];
  const size = { width: step * (stop - first) + 8, height: TOP_MARGIN + LANE_HEIGHT * names.length - 24 };
  const crosses = (link) => {
    const ends = [columns.get(link.felt), columns.get(link.cause)];
    return link.felt !== link.cause && Math.max(...ends) >= first && Math.min(...ends) < stop;
  };
  const laneY = (lane) => TOP_MARGIN + LANE_HEIGHT * lane;
  const labels = names.map((name, lane) => laneLabel(name, laneY(lane), margin < 100 ? 8 : 12));
  return [
    svg("svg", { class: "lanes", width: margin, height: size.height, "aria-hidden": true }, labels),
    svg(
      "svg",
      { ...size, role: "img", "aria-label": "The flow graph. The transcript gives the same in words." },
      names.map((_, lane) => svg("path", { class: "lane", d: `M0 ${laneY(lane)}H${size.width}` })),
      view.links.filter(crosses).map((link) => arcOf(link, at(link.cause), at(link.felt))),
      view.turns.slice(first, stop).map((turn) => nodeOf(view, turn, at(turn.id), step, size.height)),
    ),
  ];
}

// SVG does not wrap text, so a long name is split into lines here.
function laneLabel(name, y, lineChars) {
  const line = new RegExp(`\\S.{0,${lineChars - 1}}(?=\\s|$)|\\S{1,${lineChars}}`, "gu");
  const lines = (shortened(name, 3 * lineChars).match(line) ?? []).slice(0, 4);
  const top = y + 4 - (LINE_HEIGHT * (lines.length - 1)) / 2;
  const spans = lines.map((text, index) => svg("tspan", { x: 8, y: top + LINE_HEIGHT * index }, text));
  return svg("text", {}, spans, svg("title", {}, name));
}

function arcOf(link, [x0, y0], [x1, y1]) {
  // Within a lane, the arc bends over the turns between its ends. Across lanes, it arrives from the side.
  const [bendX, bendY] =
    y0 === y1
      ? [(x0 + x1) / 2, y0 - Math.min(34 + Math.abs(x1 - x0) / 10, 70)]
      : [x0 + 0.4 * (x1 - x0), y0 + (y1 > y0 ? 0.15 : 0.85) * (y1 - y0)];
  const angle = Math.atan2(y1 - bendY, x1 - bendX);
  const [x, y] = [x1 - 22 * Math.cos(angle), y1 - 22 * Math.sin(angle)];
  const transform = `translate(${x} ${y}) rotate(${(180 * angle) / Math.PI})`;
  return svg(
    "g",
    { class: `arc ${link.emotion}`, "data-felt": link.felt, "data-cause": link.cause },
    svg("path", { d: `M${x0} ${y0}Q${bendX} ${bendY} ${x} ${y}` }),
    svg("polygon", { points: "8,0 -2,5 -2,-5", transform }),
  );
}

function nodeOf(view, turn, [x, y], step, height) {
  const isCalm = turn.emotion === "neutral";
  const word = turn.feeling ?? turn.emotion;
  const isOwnCause = view.causesOf(turn.id).some((link) => link.cause === turn.id);
  return svg(
    "g",
    { class: `node ${turn.emotion}`, "data-turn": turn.id },
    svg("title", {}, `${turn.speaker ?? "Unknown"}: ${shortened(turn.text, 200)}`),
    svg("rect", { x: x - step / 2, width: step, height }),
    svg("text", { class: "number", x, y: 15 }, String(turn.id)),
    isOwnCause && svg("circle", { class: "ring", cx: x, cy: y, r: 13 }),
    svg("circle", { class: "dot", cx: x, cy: y, r: isCalm ? 6 : 10 }),
    view.shiftFrom.has(turn.id)
      ? svg("text", { class: "shift", x, y: y + 28 }, `» ${word}`)
      : !isCalm && svg("text", { x, y: y + 28 }, word),
  );
}

function drawTimeline(view) {
  const box = byId("timeline");
  const isVisible = byId("timeline-part").open && view.turns.length;
  fill(box, isVisible ? timelineOf(view, 0, view.turns.length, box.clientWidth) : []);
}

// Paper cannot scroll, so a printed timeline is split into rows.
function drawPrintedTimeline(view) {
  const rows = [];
  for (let first = 0; first < view.turns.length; first += PRINTED_COLUMNS) {
    const stop = Math.min(first + PRINTED_COLUMNS, view.turns.length);
    const width = 140 + MIN_COLUMN_WIDTH * (stop - first);
    rows.push(html("div", { class: "timeline-row" }, timelineOf(view, first, stop, width)));
  }
  fill(byId("printed-timeline"), rows);
}

function lightTimeline(id, related) {
  const box = byId("timeline");
  for (const lit of box.querySelectorAll(".lit, .chosen")) lit.classList.remove("lit", "chosen");
  const arcs = box.querySelectorAll(`[data-felt="${id}"], [data-cause="${id}"]`);
  for (const arc of arcs) arc.classList.add("lit");
  const node = (turn) => box.querySelector(`[data-turn="${turn}"]`);
  for (const other of related.keys()) node(other)?.classList.add("lit");
  if (!node(id)) return;
  node(id).classList.add("chosen");
  const x = node(id).getBBox().x - box.scrollLeft;
  if (x < 0 || x > box.clientWidth - 190) box.scrollLeft += x - box.clientWidth / 3;
}
