// The picture of the structure: an icicle on its side, so that every label reads across.

// In pixels. A row is never lower than its label and the gap under it, so small folders are drawn too large.
const ROW = 31;
const GAP = 3;
const ICICLE_HEIGHT = 16 * ROW;
const COLUMN_WIDTH = 270;

// trail leads from the root to the folder in view. toneOf gives a page's severity, or "",
// and `others` is what the legend says of those that have none.
const icicle = { trail: [], columns: 0, toneOf: worstOf, others: "" };

function tonesIn(node) {
  const counts = { error: 0, warning: 0, notice: 0, clear: 0 };
  for (const page of node.pages) counts[icicle.toneOf(page) || "clear"]++;
  return counts;
}

function drawStack(counts) {
  return el("span", "stack", ...Object.entries(counts).map(([tone, n]) => {
    const part = n > 0 && el("span", tone);
    if (part) part.style.flexGrow = n;
    return part;
  }));
}

function drawCell(node, trail, columns) {
  const counts = tonesIn(node);
  const { error, warning } = counts;
  const isPage = !node.children;
  const tone = isPage ? icicle.toneOf(node.pages[0]) : "";
  const cell = button(`cell ${isPage ? "" : "folder"}`, () => (isPage ? showPage(node.pages[0]) : lookInside(trail)),
    el("span", "url", node.name),
    isPage ? el("bdi", "size title", node.pages[0].title) : el("span", "size", plural(node.pages.length, "page")),
    isPage ? tone && el("span", "marks", el("span", `mark ${tone}`, unseen(tone)))
      : marks({ error, warning }, (n, severity) => `${plural(n, "page")} with ${severity}s`),
    drawStack(counts));
  cell.title = isPage ? node.pages[0].url : `${node.name}: ${plural(node.pages.length, "page")}`;
  cell.style.width = `calc((100% - ${(columns - 1) * GAP}px) / ${columns})`;
  return cell;
}

// fitting returns as many of a node's children as a height has room for, the rest as one.
function fitting(node, height) {
  const room = Math.floor((height + 0.5) / ROW);
  if (node.children.length <= room) return node.children;
  if (room < 2 || node.children[0].isFiller) return [];
  return [...node.children.slice(0, room - 1), restOf(namedIn(node.children.slice(room - 1)))];
}

// heightsOf shares a height by pages, once those too small for a label have had their minimum.
function heightsOf(nodes, height) {
  let space = height;
  let sharing = nodes.reduce((sum, node) => sum + node.pages.length, 0);
  for (const size of nodes.map((node) => node.pages.length).sort((a, b) => a - b)) {
    if (size * space / sharing >= ROW) break;
    [space, sharing] = [space - ROW, sharing - size];
  }
  return nodes.map((node) => Math.max(ROW, sharing && node.pages.length * space / sharing));
}

// drawGlimpse names what is in a folder that is too low for cells beside it.
function drawGlimpse(node) {
  const names = namedIn(node.children).map((child) => child.name);
  const glimpse = el("span", "glimpse url", (names.length > 12 ? [...names.slice(0, 12), "…"] : names).join(" · "));
  glimpse.setAttribute("aria-hidden", "true");
  return glimpse;
}

function drawBranches(nodes, trail, height, columns) {
  const heights = heightsOf(nodes, height);
  return el("ul", "", ...nodes.map((node, i) => {
    const below = [...trail, node];
    const children = node.children && columns > 1 ? fitting(node, heights[i]) : [];
    const inside = children.length > 0 ? drawBranches(children, below, heights[i], columns - 1) : node.children && columns > 1 && drawGlimpse(node);
    const branch = el("li", "branch", drawCell(node, below, columns), inside);
    branch.style.height = `${heights[i]}px`;
    return branch;
  }));
}

// levelsIn counts the columns that a node would fill at a height.
function levelsIn(nodes, height, most) {
  if (most === 1) return 1;
  const heights = heightsOf(nodes, height);
  return 1 + Math.max(...nodes.map((node, i) => {
    const children = node.children ? fitting(node, heights[i]) : [];
    return children.length ? levelsIn(children, heights[i], most - 1) : 0;
  }));
}

function drawLegend(node) {
  const key = ([tone, n]) => n > 0 && el("span", `mark ${tone}`, `${plural(n, "page")} ${tone === "clear" ? icicle.others : `with ${tone}s`}`);
  document.querySelector(".legend").replaceChildren(...Object.entries(tonesIn(node)).map(key).filter(Boolean));
}

function drawIcicle() {
  const { trail } = icicle;
  const node = trail.at(-1);
  const least = ROW * node.children.length;
  // A small site gets a line for every page. With one column, extra height would show little.
  const roomy = node.pages.length <= 22 ? ROW * node.pages.length : Math.max(ICICLE_HEIGHT, least * 1.5);
  const height = icicle.columns > 1 ? roomy : Math.min(roomy, least * 1.4);
  document.querySelector(".icicle").replaceChildren(drawBranches(node.children, trail, height, levelsIn(node.children, height, icicle.columns)));
  document.querySelector(".trail").replaceChildren(...trail.map((step, i) => {
    const crumb = button("opener url", () => lookInside(trail.slice(0, i + 1)), step.name);
    if (step === node) crumb.setAttribute("aria-current", "location");
    return el("li", "", crumb);
  }));
  drawLegend(node);
}

function lookInside(trail) {
  icicle.trail = trail;
  drawIcicle();
  document.querySelector(".trail [aria-current]").focus();
}

function tonesFor(choice) {
  if (choice === "all") return { toneOf: worstOf, others: "without findings" };
  if (choice === "own") return { toneOf: (page) => page.ownWorst, others: "with none, site-wide causes aside" };
  const { urls, isWhole } = urlsOf(openLists[choice]);
  const severity = texts[openLists[choice].causes[0].sev];
  return {
    toneOf: (page) => (urls.has(page.index) ? severity : ""),
    others: isWhole ? "without this finding" : "unknown, as this file has only some of these findings",
  };
}

function startStructure() {
  const view = byId("structure-view");
  if (!view) return;
  view.hidden = false;
  const show = byId("structure-show");
  show.append(...openLists.map((list, i) => new Option(`${list.title} (${texts[list.causes[0].sev]})`, i)));
  show.addEventListener("change", () => {
    Object.assign(icicle, tonesFor(show.value));
    drawIcicle();
  });
  view.querySelector(".structure-foot button").addEventListener("click", () => scopeRows(icicle.trail.at(-1).name, icicle.trail.at(-1).pages));
  Object.assign(icicle, tonesFor(show.value));
  icicle.trail = [siteTree()];
  const fit = () => {
    const columns = Math.min(3, Math.max(1, Math.floor(view.querySelector(".icicle").clientWidth / COLUMN_WIDTH)));
    if (columns === icicle.columns) return;
    icicle.columns = columns;
    drawIcicle();
  };
  addEventListener("resize", fit);
  fit();
}
