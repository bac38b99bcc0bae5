// The settings that say how to read the input. They belong to one input, and the next starts with none.

const SETUP = JSON.parse(document.body.dataset.setup);
// The list of columns that the fields were last drawn for.
let drawnColumns = null;

const chosenFields = () => [...byId("setting-fields").querySelectorAll("select, input")].filter((field) => field.value);
const chosenSettings = () => Object.fromEntries(chosenFields().map((field) => [field.id, field.value]));

function resetSettings() {
  fill(byId("setting-fields"), []);
  drawnColumns = null;
  byId("settings").hidden = true;
  byId("settings").open = false;
}

// `messages` are the errors and warnings. The settings open if one of them names a setting.
function drawSettings(inputName, columns, messages) {
  const isNamed = ({ label }) => messages.some((message) => message.includes(`“${label}”`));
  const isColumn = ({ choices }) => !choices;
  const chosen = chosenSettings();
  // Drawing the fields again would take the focus from the one that was just changed.
  if (drawnColumns !== JSON.stringify(columns)) {
    drawnColumns = JSON.stringify(columns);
    fill(byId("setting-fields"), SETUP.settings.map((setting) => settingField(setting, columns, chosen[setting.name] ?? "")));
  }
  const hasColumns = columns.length > 0 || SETUP.settings.filter(isColumn).some((each) => isNamed(each) || each.name in chosen);
  for (const setting of SETUP.settings) byId(setting.name).parentElement.hidden = isColumn(setting) && !hasColumns;
  const count = chosenFields().length;
  fill(byId("settings-title"), ["Settings for ", html("bdi", {}, inputName), count ? ` (${count} changed)` : ""]);
  byId("settings").hidden = false;
  if (hasColumns || SETUP.settings.some(isNamed)) byId("settings").open = true;
}

function settingField({ name, label, choices }, columns, value) {
  const describe = (column) => [shortened(column.name, 80), column.example && `“${shortened(column.example, 40)}”`].filter(Boolean).join(" · ");
  const options = new Map(choices ?? columns.map((column) => [column.name, describe(column)]));
  // Without a list, such as for JSON or for a zip of tables, the user types the column's name.
  if (!options.size) return html("label", {}, label, html("input", { id: name, value, placeholder: "Automatic", autocomplete: "off" }));
  if (value && !options.has(value)) options.set(value, value);
  const list = html("select", { id: name }, [["", "Automatic"], ...options].map(([each, text]) => html("option", { value: each }, text)));
  list.value = value;
  return html("label", {}, label, list);
}
