// The filter by template or segment. One choice narrows both the causes and the page table.

const parts = (data.parts ?? []).map(({ urls, ...part }) => {
  const bits = atob(urls);
  return { ...part, has: (index) => (bits.charCodeAt(index >> 3) >> (index & 7) & 1) === 1 };
});

// narrowed returns a cause as it is with only its findings in a part.
function narrowed(cause, part) {
  const hits = cause.hits.filter((_, i) => part.has(cause.hits[i - i % 2]));
  const urls = new Set(hits.filter((_, i) => i % 2 === 0));
  const fresh = hits.filter((note, i) => i % 2 === 1 && data.notes.isNew[note] === 1);
  return { ...cause, part, hits, n: hits.length / 2, urls: urls.size, new: fresh.length };
}

// narrowGroup draws a group again for a part, or for the whole site if that is undefined. It returns the causes that it then has.
function narrowGroup(group, part) {
  const box = group.querySelector("[data-list]");
  const whole = lists[box.dataset.list];
  const causes = part ? whole.causes.map((cause) => narrowed(cause, part)).filter((cause) => cause.n > 0) : whole.causes;
  const list = el("ul");
  box.replaceChildren(list, inSteps(list, {
    count: causes.length, total: part ? causes.length : whole.total, first: 5, step: 25, noun: "cause", exported: "findings",
    draw: (i) => drawCause(causes[i], whole.kind),
  }));
  if (causes.length === 1) unfold(list.querySelector(".cause"));
  const reach = group.querySelector(".reach > span");
  reach.dataset.whole ??= reach.textContent;
  const extent = plural(urlsOf({ causes }).urls.size, "URL");
  reach.textContent = !part ? reach.dataset.whole : causes.length > 1 ? `${plural(causes.length, "cause")} · ${extent}` : extent;
  group.parentElement.hidden = causes.length === 0;
  return causes;
}

function narrowCauses(part) {
  const section = byId("fix");
  const causes = [...section.querySelectorAll(".group")].flatMap((group) => narrowGroup(group, part));
  section.classList.toggle("narrowed", Boolean(part));
  for (const box of section.querySelectorAll("[data-groups]")) box.hidden = !box.querySelector(".groups > li:not([hidden])");
  const status = byId("part-status");
  if (!status) return;
  status.replaceChildren();
  if (!part) return;
  const findings = causes.reduce((sum, cause) => sum + cause.n, 0);
  const found = findings ? `${plural(causes.length, "cause")} of ${plural(findings, "finding")}` : "Nothing to fix";
  status.append(`${found} in the ${part.kind} `, quoted(part.name), ".");
  if (openLists.some((list) => !urlsOf(list).isWhole)) {
    status.append(" This file lacks some findings.", ...hasThemAll(part.command));
  }
}

// choosePart takes a part's index, or "" for the whole site.
function choosePart(index) {
  for (const select of document.querySelectorAll("[data-parts]")) select.value = index;
  narrowCauses(parts[index]);
  table.part = parts[index];
  if (byId("page-table")) filterRows();
}

function fillPartMenu(select) {
  select.append(new Option("Whole site", ""));
  for (const [kind, members] of groupBy(parts, (part) => part.kind)) {
    const group = el("optgroup", "", ...members.map((part) => new Option(part.name, parts.indexOf(part))));
    group.label = kind === "template" ? "Templates" : "Segments";
    select.append(group);
  }
  select.addEventListener("change", () => choosePart(select.value));
  select.closest("[hidden]").hidden = false;
}

function startParts() {
  if (parts.length === 0) return;
  document.querySelectorAll("[data-parts]").forEach(fillPartMenu);
  for (const details of document.querySelectorAll("[data-part]")) {
    const goTo = (id) => () => {
      if (id === "pages") scopeRows("", null);
      choosePart(details.dataset.part);
      byId(id).querySelector("[data-parts]").focus({ preventScroll: true });
      byId(id).scrollIntoView();
    };
    details.querySelector(".fold-body").append(el("p", "more",
      details.querySelector(".findings") && button("button", goTo("fix"), "Show all its causes"),
      byId("pages") && button("button", goTo("pages"), "List its pages")));
  }
}
