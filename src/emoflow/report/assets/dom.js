"use strict";
// Building elements. Strings become text nodes, so nothing that a user wrote is ever parsed.

const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function fill(element, children) {
  element.replaceChildren();
  filled(element, {}, children);
}

const chip = (emotion) => html("span", { class: `chip ${emotion}` }, emotion);
const quiet = (...children) => html("span", { class: "quiet" }, ...children);
// Isolated, so that right-to-left text cannot reorder the words around it.
const nameOf = (turn) => html("bdi", {}, turn.speaker ?? "Unknown speaker");
const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function shortened(text, most) {
  const characters = Array.from(text.slice(0, 2 * most + 2));
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}
