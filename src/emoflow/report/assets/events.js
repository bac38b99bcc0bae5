// The ranked causes at the top of the page.

const FIRST_EVENTS = 4;

function drawEvents(view, choose, showAll) {
  const reactionsTo = (id) => new Set(view.effectsOf(id).map((link) => link.felt)).size;
  const ids = view.isFiltered
    ? view.causeIds.sort((a, b) => reactionsTo(b) - reactionsTo(a) || a - b)
    : view.conversation.core;
  const sum = (some) => some.reduce((total, id) => total + reactionsTo(id), 0);
  const shown = showAll ? ids : ids.slice(0, FIRST_EVENTS);

  byId("events-title").textContent = view.isFiltered ? "Causes under these filters" : "Core events";
  byId("events-note").textContent = ids.length
    ? `Behind ${sum(shown)} of the ${counted(sum(view.causeIds), "link")} from a cause to an emotion:`
    : "No cause of an emotion was found.";
  fill(byId("events"), shown.map((id) => html("li", {}, eventCard(view, id, choose))));
  byId("more-events").hidden = ids.length <= FIRST_EVENTS;
  byId("more-events").textContent = showAll ? "Show fewer" : `Show all ${ids.length}`;
}

function eventCard(view, id, choose) {
  const links = view.effectsOf(id);
  const likeliest = links.reduce((a, b) => ((b.confidence ?? 0) > (a.confidence ?? 0) ? b : a));
  const alike = groupBy(links, (link) => `${link.emotion} ${view.turn(link.felt).speaker}`);
  const reactions = [...alike.values()].map((same) => {
    const turns = [...new Set(same.map((link) => link.felt))];
    const where = quiet(` turn${turns.length > 1 ? "s" : ""} ${turns.join(", ")}`);
    return html("span", {}, chip(same[0].emotion), " ", nameOf(view.turn(turns[0])), where);
  });
  return html(
    "button",
    { class: "event", type: "button", click: () => choose(id, true) },
    quoteOf(view, likeliest, 240),
    quiet(" ", nameOf(view.turn(id)), `, turn ${id}`),
    html("span", { class: "reactions" }, reactions),
  );
}
