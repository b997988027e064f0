// The dialog that shows one finding.

let evidenceLines;

// `nth` tells apart a result's findings of one requirement.
function findingAddress(result, requirement, nth = 0) {
  return address({ run: result.run, open: slotOf(result), finding: requirement, nth });
}

function copyButton(label, text) {
  const click = async ({ target }) => {
    try {
      await navigator.clipboard.writeText(text);
      target.textContent = "Copied";
    } catch {
      target.textContent = "Cannot copy here";
    }
  };
  return h("button", { type: "button", click, blur: ({ target }) => (target.textContent = label) }, label);
}

function textBlock(title, text, copyLabel) {
  if (!text?.trim()) return null;
  const shown = printable(text.trimEnd());
  return [h("h3", {}, title, copyLabel && copyButton(copyLabel, shown)), h("pre", { tabindex: "0" }, shown)];
}

function markedEvent(title, result, mark) {
  const event = result.transcript?.[mark?.event];
  if (!event) return null;
  const where = `step ${mark.event + 1}, ${direction(event)}`;
  const heading = h("figcaption", {}, h("b", {}, title), " ", h("span", { class: "muted" }, where));
  return h("figure", {}, heading, messageView(event, mark.path));
}

function siblings(listed, findings, shown) {
  const tab = (finding) => {
    const nth = findings.filter((each) => each.requirement === finding.requirement).indexOf(finding);
    const href = findingAddress(listed, finding.requirement, nth);
    return h("a", { href, "aria-current": finding === shown }, finding.requirement, nth > 0 && ` (${nth + 1})`);
  };
  return findings.length > 1 && h("nav", { class: "chips", "aria-label": "Findings of this case" }, findings.map(tab));
}

function findingView(listed, result, finding) {
  const requirement = requirements.get(finding.requirement);
  const clause = requirement.links[result.revision];
  const notes = [
    result.about,
    finding.known && "Known: the baseline lists this finding, so it does not fail the run.",
    finding.relayed && "Relayed: the kit handed the target this illegal value, and the target passed it on.",
    finding.unrepeated && "The finding did not recur when the case was played again.",
    !result.transcript && "This report does not keep the exchange.",
  ];
  const said = (title, text) => text && h("div", { class: title.toLowerCase() }, h("dt", {}, title), h("dd", {}, text));
  return [
    siblings(listed, result.findings, finding),
    h(
      "blockquote",
      {},
      h("p", {}, requirement.text),
      /^https:\/\//.test(clause) && h("a", { href: clause, rel: "noreferrer" }, clause.slice("https://".length)),
    ),
    notes.map((note) => note && h("p", { class: "muted" }, note)),
    h("dl", { class: "pair" }, said("Expected", finding.expected), said("Actual", finding.message)),
    h("div", { class: "pair" }, markedEvent("Sent", result, finding.sent), markedEvent("Got", result, finding.got)),
    result.transcript && [h("h3", {}, "Exchange"), exchangeView(result.transcript, finding, listed.role)],
    textBlock("The target's stderr", result.stderr),
    textBlock("Smallest case, to save under --sampling-cases", finding.example, "Copy case"),
    textBlock("Rerun", result.rerun, "Copy command"),
  ];
}

function fillDialog(title, subtitle, body) {
  const dialog = byId("finding");
  const close = h("button", { type: "button", autofocus: true, click: () => dialog.close() }, "Close");
  const heading = h("div", {}, h("h2", { id: "finding-title" }, title), h("p", { class: "muted" }, subtitle));
  dialog.replaceChildren(h("header", {}, heading, copyButton("Copy link", location.href), close), h("article", {}, body));
  if (dialog.open) close.focus();
  else dialog.showModal();
  dialog.scrollTop = 0;
  for (const mark of dialog.querySelectorAll("figure mark")) {
    const view = mark.closest("pre");
    view.scrollTop = mark.offsetTop - view.clientHeight / 3;
  }
}

function openFinding(wanted) {
  // An address cannot hold a lone surrogate, so names are compared as addresses.
  const key = (run, open) => address({ run, open });
  const sought = key(wanted.get("run"), wanted.get("open"));
  const at = index.results.findIndex((each) => each.findings.length && key(each.run, slotOf(each)) === sought);
  evidenceLines ??= byId("evidence").textContent.split("\n");
  const result = at < 0 ? null : parseExactly(evidenceLines[at]);
  const named = result?.findings.filter((each) => [null, each.requirement].includes(wanted.get("finding")));
  const finding = named?.[Number(wanted.get("nth"))];
  if (!finding) {
    return fillDialog("No such finding", wanted.get("open"), "This report does not have it. The link may be from another run.");
  }
  const listed = index.results[at];
  const subtitle = [listed.run, result.case, laneOf(result), result.outcome].filter(Boolean).join(" · ");
  fillDialog([levelTag(finding.level), " ", finding.requirement], subtitle, findingView(listed, result, finding));
}
