// The list of results. A row joins the revisions and transports on which a case ended in the same way.

const PAGE = 50;
const LEVELS = ["must", "should", "hardening"];
const SIGNS = { failed: "✕", known: "⊠", warned: "!", inconclusive: "?", "not-applicable": "–", passed: "✓" };
const OUTCOMES = Object.keys(SIGNS);

// One for each requirement that a result breaks, or one for a result that breaks none.
function entriesOf(result) {
  const firsts = new Map(result.findings.toReversed().map((finding) => [finding[0], finding]));
  if (!firsts.size) return [{ result, outcome: result.outcome, message: result.reason ?? "", text: result.reason ?? "" }];
  return [...firsts.values()].map(([requirement, message, known]) => ({
    result,
    requirement,
    message,
    known,
    outcome: result.outcome,
    level: requirements.get(requirement).level,
    text: result.findings.flatMap(([name, said]) => (name === requirement ? [name, said] : [])).join(" "),
  }));
}

function passes(entry, { q, lane, ...exact }) {
  if (Object.entries(exact).some(([name, value]) => value && entry[name] !== value)) return false;
  return (!lane || laneOf(entry.result) === lane) && (!q || matches(`${entry.result.case} ${entry.text}`, q));
}

function rowsOf(entries) {
  const rows = new Map();
  for (const entry of entries) {
    const key = `${entry.result.case}\n${entry.requirement ?? entry.outcome + entry.message}`;
    if (!rows.has(key)) rows.set(key, []);
    rows.get(key).push(entry);
  }
  const rank = ([first]) => (first.level ? LEVELS.indexOf(first.level) : LEVELS.length + OUTCOMES.indexOf(first.outcome));
  return [...rows.values()].sort((a, b) => rank(a) - rank(b) || (a[0].result.case < b[0].result.case ? -1 : 1));
}

function chip({ result, requirement, outcome, known }) {
  const state = known ? "known" : outcome;
  const attributes = { class: state, title: state, href: requirement && findingAddress(result, requirement) };
  const sign = h("i", { "aria-hidden": "true" }, SIGNS[state]);
  return h(requirement ? "a" : "span", attributes, sign, h("span", { class: "unseen" }, state), " ", laneOf(result));
}

function rowView(entries) {
  const [{ result, requirement, level, outcome, message }] = entries;
  const name = h(requirement ? "a" : "span", { class: "id", href: requirement && findingAddress(result, requirement) }, result.case);
  return h(
    "li",
    {},
    level ? levelTag(level) : h("span", { class: `level plain ${outcome}` }, outcome.replace("not-applicable", "n/a")),
    h(
      "div",
      {},
      name,
      requirement && [" breaks ", h("code", {}, requirement)],
      message && h("p", { class: "muted" }, message),
      h("p", { class: "chips" }, entries.map(chip)),
    ),
  );
}

class ResultList {
  #entries = index.results.flatMap(entriesOf);
  #rows = [];
  #drawn;

  constructor(form) {
    this.form = form;
    const update = () => {
      this.draw();
      history.replaceState(null, "", this.address);
    };
    form.addEventListener("input", update);
    form.addEventListener("reset", () => setTimeout(update)); // the event comes before the fields are cleared
    form.addEventListener("submit", (event) => event.preventDefault());
    byId("more").addEventListener("click", () => this.#extend()?.focus());
    this.draw();
  }

  get filters() {
    return Object.fromEntries(new FormData(this.form));
  }

  get address() {
    return address(this.filters).replace(/^#$/, "#results");
  }

  follow(wanted) {
    for (const field of this.form.querySelectorAll("[name]")) field.value = wanted.get(field.name) ?? "";
    this.draw();
  }

  draw() {
    if (this.#drawn === this.address) return;
    this.#drawn = this.address;
    const { filters } = this;
    const entries = this.#entries.filter((entry) => passes(entry, filters));
    const count = new Set(entries.map((entry) => entry.result)).size;
    byId("count").textContent = `${count.toLocaleString("en")} of ${counted(index.results.length, "result")}`;
    this.#rows = rowsOf(entries);
    byId("list").replaceChildren();
    this.#extend();
  }

  // Returns the first new row, so that a keyboard can go on from there.
  #extend() {
    const added = this.#rows.splice(0, PAGE).map(rowView);
    added[0]?.setAttribute("tabindex", "-1");
    byId("list").append(...added);
    byId("more").hidden = !this.#rows.length;
    byId("more").textContent = `Show more (${counted(this.#rows.length, "row")} left)`;
    return added[0];
  }
}
