// Building elements. Text enters the page only through `h`, as text nodes, so nothing in a report can become markup.

const UNPRINTABLE = /[\0-\t\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]/gu;

function printable(text) {
  return text.replace(UNPRINTABLE, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

// Children that are null, undefined, false or "" are left out, so that `condition && h(...)` works.
function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child instanceof Node ? child : printable(String(child)));
  }
  return element;
}

const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const levelTag = (level) => h("span", { class: `level ${level}` }, level === "hardening" ? level : level.toUpperCase());

function matches(text, query) {
  const lower = text.toLowerCase();
  return query.toLowerCase().split(/\s+/).every((word) => lower.includes(word));
}

// The filters and the open finding live in the address, so that any view can be linked to.
const route = () => new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");

function address(members) {
  const kept = Object.entries(members).filter(([, value]) => value);
  return `#${new URLSearchParams(kept)}`.replaceAll("%2F", "/").replaceAll("%3A", ":");
}

const index = JSON.parse(byId("index").textContent);
const requirements = new Map(Object.entries(index.requirements));
const slotOf = (result) => `${result.revision}/${result.transport}/${result.case}`;
const laneOf = (result) => `${result.revision} ${result.transport}`;
