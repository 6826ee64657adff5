// The page table. It draws one screenful, however many rows match.

const ROWS = matchMedia("(max-width: 52rem)").matches ? 10 : 25;

// Each column's first click sorts in its `order`, the one that is more often wanted.
const COLUMNS = [
  { name: "Page", order: 1, key: (page) => page.url },
  { name: "Status", order: -1, key: (page) => page.status, show: drawStatus },
  { name: "Depth", order: -1, key: (page) => page.depth, needs: data.hasGraph },
  { name: "Links in", order: -1, key: (page) => page.inbound, needs: data.hasGraph },
  { name: "Link score", order: -1, key: (page) => page.score, needs: data.hasGraph, show: (page) => page.score !== null && showScore(page.score) },
  { name: "Words", order: -1, key: (page) => page.words, needs: data.hasContent },
  {
    name: "Findings", order: -1, key: ({ counts }) => (counts.error * 1e5 + counts.warning) * 1e5 + counts.notice,
    show: (page) => worstOf(page) && marks(page.counts),
  },
].filter((column) => column.needs !== false);

const FILTERS = [
  ["All URLs", () => true],
  ["Pages read", (page) => page.isRead],
  ["With errors", (page) => page.counts.error > 0],
  ["With warnings", (page) => page.counts.warning > 0],
  ["Pages without findings", (page) => page.isRead && !worstOf(page)],
  ["Not indexable", (page) => page.notIndexable !== ""],
  ["No path from the homepage", (page) => page.isRead && data.hasGraph && page.depth === null],
  ["Near-duplicates", (page) => page.duplicate > 0],
  ["Broken", (page) => page.outcome === "broken"],
  ["Redirects", (page) => page.outcome === "redirect"],
  ["Not read", (page) => !["ok", "broken", "redirect"].includes(page.outcome)],
].map(([name, passes]) => [name, (page) => !page.family && passes(page)]).concat([
  ["Utility URLs that were read", (page) => page.family !== ""],
]);

// scope is the pages of a folder that was chosen in the picture of the structure, and part the chosen template or segment.
const table = { column: null, order: 1, sorted: [], matching: [], start: 0, scope: null, part: undefined };

function drawStatus(page) {
  if (page.outcome === "broken") return el("span", "mark error", String(page.status ?? "None"));
  return page.status && String(page.status);
}

function drawRow(page) {
  const about = page.isRead ? page.title : [OUTCOMES[page.outcome], page.detail].filter(Boolean).join(": ");
  const head = el("th", "", urlControl(page.index), about && el("small", "", quoted(about)));
  head.scope = "row";
  return el("tr", "", head, ...COLUMNS.slice(1).map((column) => {
    const content = column.show ? column.show(page) : column.key(page) !== null && number(column.key(page));
    const cell = el("td", content ? "" : "blank", content || "–");
    cell.dataset.label = column.name;
    return cell;
  }));
}

function showRows(start) {
  const count = table.matching.length;
  if (start < 0 || (start > 0 && start >= count)) return;
  table.start = start;
  const rows = table.matching.slice(start, start + ROWS);
  document.querySelector(".pages tbody").replaceChildren(...rows.map(drawRow));
  byId("page-range").textContent = `${number(start + 1)} to ${number(start + rows.length)} of ${number(count)}`;
  byId("page-range").parentElement.hidden = count <= ROWS;
  // Not `disabled`, which would drop the keyboard's focus.
  byId("page-previous").setAttribute("aria-disabled", start === 0);
  byId("page-next").setAttribute("aria-disabled", start + ROWS >= count);
}

function filterRows() {
  const { matches, isNamed } = search(byId("page-search").value);
  const filter = Number(byId("page-filter").value);
  const isChosen = (page) => (table.scope?.has(page) ?? true) && (table.part?.has(page.index) ?? true);
  // A URL that is asked for by its address comes first, and is among "All URLs" even if it is a utility URL.
  const passes = (page) => FILTERS[filter][1](page) || (filter === 0 && isNamed(page));
  const found = table.sorted.filter((page) => passes(page) && isChosen(page) && matches(page));
  table.matching = [...found.filter(isNamed), ...found.filter((page) => !isNamed(page))];
  const count = table.matching.length;
  const total = filter === FILTERS.length - 1 ? pages.length - ownPages.length : Math.max(count, ownPages.length);
  byId("page-count").textContent = count === 0 ? "No URL matches."
    : count === total ? plural(count, "URL") : `${number(count)} of ${plural(total, "URL")}`;
  showRows(0);
}

function sortRows(column, order) {
  Object.assign(table, { column, order });
  // Rows without a value come last in either order.
  table.sorted = [...pages].sort((a, b) => {
    const [x, y] = [column.key(a), column.key(b)];
    return (x === null) - (y === null) || order * ((x > y) - (x < y));
  });
  document.querySelectorAll(".pages thead th").forEach((head, i) => {
    if (COLUMNS[i] === column) head.setAttribute("aria-sort", order > 0 ? "ascending" : "descending");
    else head.removeAttribute("aria-sort");
  });
  byId("page-sort").value = COLUMNS.indexOf(column);
  byId("page-order").value = order;
  filterRows();
}

function scopeRows(name, scope) {
  if (scope && table.part) choosePart("");
  table.scope = scope && new Set(scope);
  const clear = byId("page-scope");
  clear.hidden = !scope;
  clear.replaceChildren("Only ", el("span", "url", name), " ×", unseen(" Show all again"));
  byId("page-search").value = "";
  byId("page-filter").value = 0;
  filterRows();
  byId("page-search").focus({ preventScroll: true });
  byId("pages").scrollIntoView();
}

function startTable() {
  if (!byId("page-table")) return;
  byId("page-table").hidden = false;
  COLUMNS.forEach((column, i) => {
    const head = el("th", "", button("", () => sortRows(column, table.column === column ? -table.order : column.order), column.name));
    head.scope = "col";
    document.querySelector(".pages thead tr").append(head);
    byId("page-sort").append(new Option(column.name, i));
  });
  FILTERS.forEach(([name, passes], i) => {
    const count = pages.filter(passes).length;
    if (count || i === 0) byId("page-filter").append(new Option(i === 0 ? name : `${name} (${number(count)})`, i));
  });
  const turn = (by) => () => {
    showRows(table.start + by);
    byId("page-table").scrollIntoView({ block: "nearest" });
  };
  byId("page-search").addEventListener("input", filterRows);
  byId("page-filter").addEventListener("change", filterRows);
  byId("page-sort").addEventListener("change", ({ target }) => sortRows(COLUMNS[target.value], COLUMNS[target.value].order));
  byId("page-order").addEventListener("change", ({ target }) => sortRows(table.column, Number(target.value)));
  byId("page-scope").addEventListener("click", () => scopeRows("", null));
  byId("page-previous").addEventListener("click", turn(-ROWS));
  byId("page-next").addEventListener("click", turn(ROWS));
  const first = COLUMNS.find((column) => column.name === "Link score") ?? COLUMNS[0];
  sortRows(first, first.order);
}
