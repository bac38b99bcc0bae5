"use strict";
// Helpers that build elements. Strings become text nodes, so users' text is never parsed as HTML.

const byId = (id) => document.getElementById(id);

// An attribute whose value is a function is an event listener. Empty children are skipped.
function addContent(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) =>
  addContent(document.createElement(tag), attributes, children);

const svg = (tag, attributes, ...children) =>
  addContent(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function fill(element, children) {
  element.replaceChildren();
  addContent(element, {}, children);
}

const chip = (emotion, word) => html("span", { class: `chip ${emotion}` }, word ?? emotion);
const quiet = (...children) => html("span", { class: "quiet" }, ...children);
// <bdi> stops a right-to-left name from reordering the words around it.
const nameOf = (turn) => html("bdi", {}, shortened(turn.speaker ?? "Unknown speaker", 100));
const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function shortened(text, maxChars) {
  const characters = Array.from(text.slice(0, 2 * maxChars + 2));
  return characters.length > maxChars ? `${characters.slice(0, maxChars - 1).join("")}…` : text;
}
