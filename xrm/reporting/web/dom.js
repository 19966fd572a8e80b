// Making elements. A string only ever becomes a text node, so nothing in a document is read as markup.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const PHONE_WIDTH = "(max-width: 760px)"; // as in the style sheets

// An attribute such as `onclick` adds a listener. An attribute or a child that is false or null is left out.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (isPresent(value)) node.setAttribute(name, value === true ? "" : value);
  }
  setChildren(node, children);
  return node;
}

function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS(SVG_NAMESPACE, tag), attributes, children);
}

function setChildren(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(isPresent));
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}

function paragraph(...children) {
  return element("p", {}, children);
}

function button(text, onclick, attributes = {}) {
  return element("button", { type: "button", onclick, ...attributes }, text);
}

// `options` are pairs of a value and its text.
function dropdown(options, onChoice, attributes = {}) {
  const choices = options.map(([value, text]) => element("option", { value }, text));
  return element("select", { onchange: event => onChoice(event.target.value), ...attributes }, choices);
}

function labelled(text, control) {
  return element("label", { class: "labelled" }, element("span", {}, text), control);
}

function folded(title, attributes, ...children) {
  return element("details", attributes, element("summary", {}, title), children);
}

// `entries` are pairs of a term and what is said of the term.
function definitions(entries, attributes = {}) {
  const entry = ([term, text]) => element("div", {}, element("dt", {}, term), element("dd", {}, text));
  return element("dl", attributes, entries.map(entry));
}

function forScreenReaders(text) {
  return element("span", { class: "unseen" }, text);
}

function between(parts, separator) {
  return parts.flatMap((part, position) => (position ? [separator(position), part] : [part]));
}

// Joins texts or elements as in "a, b and c".
function inWords(parts) {
  return between(parts, position => (position === parts.length - 1 ? " and " : ", "));
}

function clipped(text, width) {
  const characters = [...text];
  return characters.length > width ? characters.slice(0, width - 1).join("") + "…" : text;
}

function isOnPhone() {
  return matchMedia(PHONE_WIDTH).matches;
}

function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

// Calls `draw` when the node gets another width, as when the node is unfolded, and when the colour scheme changes.
function redrawWhenNeeded(node, draw) {
  let drawnWidth = 0;
  const onResize = () => {
    if (node.clientWidth === drawnWidth) return;
    drawnWidth = node.clientWidth;
    requestAnimationFrame(draw);
  };
  new ResizeObserver(onResize).observe(node);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
}

let idsGiven = 0;

function newId() {
  idsGiven += 1;
  return `part-${idsGiven}`;
}

function capitalized(text) {
  return text[0].toUpperCase() + text.slice(1);
}
