// Saving and undoing changes.
//
// No key ever waits for the server: the page holds every conversation, shows each change at once,
// and sends the changes in order in the background. So a key acts the same at any speed.
//
// An "item" is one version of a record, as the server gives it. An "entry" is one conversation of
// the queue. It has two items: `saved` is on the disk, and `shown` includes the unsent changes.

const HTTP_CONFLICT = 409;
const unsentChanges = [];
const undoableChanges = [];

async function request(path, body) {
  const options = body && { method: "POST", body: JSON.stringify(body) };
  let response, answer;
  try {
    response = await fetch(path, options);
    answer = await response.json();
  } catch {
    throw new Error("emoflow review has stopped; start it again, and open its new address");
  }
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status, item: answer.item });
  return answer;
}

async function loadEntries(showProgress) {
  const { name, entries } = await request("queue");
  const items = [];
  while (items.length < entries.length) {
    showProgress(items.length, entries.length);
    items.push(...(await request(`records?from=${items.length}`)).items);
  }
  const withItems = ({ index, id, why }) => ({ index, id, why, saved: items[index], shown: items[index] });
  return { name, entries: entries.map(withItems) };
}

// A change has:
//   entry, turn      where it was made
//   predict(item)    the item to show until the server answers
//   decision(item)   what to send, given the saved item
//   typed            optional: text that must return to its box if the change is refused
function saveChange(change) {
  change.itemBefore = change.entry.shown;
  undoableChanges.push(change);
  enqueue(change);
}

function undoLastChange() {
  const change = undoableChanges.pop();
  const decision = () => ({ action: "undo", to: change.revisionBefore });
  enqueue({ entry: change.entry, predict: () => change.itemBefore, decision });
  return change;
}

function enqueue(change) {
  change.entry.shown = change.predict(change.entry.shown);
  unsentChanges.push(change);
  if (unsentChanges.length === 1) sendChanges();
}

async function sendChanges() {
  while (unsentChanges.length) {
    const [change] = unsentChanges;
    const { entry } = change;
    change.revisionBefore = entry.saved.revision;
    try {
      const decision = { ...change.decision(entry.saved), revision: entry.saved.revision };
      entry.saved = await request(`records/${entry.index}`, decision);
      unsentChanges.shift();
      const later = unsentChanges.filter((each) => each.entry === entry);
      entry.shown = later.reduce((item, each) => each.predict(item), entry.saved);
    } catch (error) {
      dropChanges(entry, error);
    }
    onServerAnswer(entry);
  }
}

// The later changes to the same conversation are dropped too, because they build on the refused one.
function dropChanges(entry, error) {
  const isConflict = error.status === HTTP_CONFLICT;
  const dropped = removeWhere(unsentChanges, (change) => change.entry === entry);
  // After a conflict, an undo would erase the other tab's work.
  removeWhere(undoableChanges, (change) => (isConflict ? change.entry === entry : dropped.includes(change)));
  entry.shown = entry.saved = error.item ?? entry.saved;
  const typed = Object.assign({}, ...dropped.map((change) => change.typed));
  onRefusal(entry, error.message, typed, isConflict);
}

function removeWhere(list, isRemoved) {
  const removed = list.filter(isRemoved);
  for (const item of removed) list.splice(list.indexOf(item), 1);
  return removed;
}
