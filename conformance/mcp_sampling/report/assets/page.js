// Wiring: the address, the grid's filter, the theme and the keys.

const list = byId("filters") && new ResultList(byId("filters"));
const dialog = byId("finding");
let behindDialog = "#";

function follow() {
  const wanted = route();
  if (wanted.has("open")) return openFinding(wanted);
  const returning = dialog.open;
  dialog.close();
  if (!list || returning || ![...wanted].length) return;
  list.follow(wanted);
  byId("results").scrollIntoView();
  list.form.elements.outcome.focus({ preventScroll: true });
}

addEventListener("hashchange", ({ oldURL }) => {
  if (!dialog.open) behindDialog = new URL(oldURL).hash || "#";
  follow();
});
dialog.addEventListener("close", () => {
  if (!dialog.open && route().has("open")) history.replaceState(null, "", behindDialog);
});
dialog.addEventListener("mousedown", ({ target, offsetX }) => target === dialog && offsetX < 0 && dialog.close());

// Following a link to the address that is already shown fires no event.
addEventListener("click", ({ target }) => target.closest("a")?.href === location.href && follow());

function filterGrids(filter) {
  const query = filter.querySelector("input").value;
  const state = filter.querySelector("select").value.replace("broken", "broken, td.known");
  const rows = [...document.querySelectorAll(".grid tbody tr:not(.band)")];
  for (const row of rows) {
    row.hidden = !matches(row.cells[0].textContent, query) || (state !== "" && !row.querySelector(`td.${state}`));
  }
  for (const body of document.querySelectorAll(".grid tbody")) body.hidden = !body.querySelector("tr:not(.band, [hidden])");
  filter.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${counted(rows.length, "row")}`;
}

const gridFilter = document.querySelector(".grid-filter");
gridFilter.addEventListener("input", () => filterGrids(gridFilter));
filterGrids(gridFilter);

byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || dialog.open || event.target.matches("input, select")) return;
  event.preventDefault();
  (list?.form ?? gridFilter).querySelector("input").focus();
});

follow();
