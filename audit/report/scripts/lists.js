// The lists of near-duplicates and of redirect chains.

function drawDuplicates(members, isOpen) {
  const details = el("details", "fold duplicate plain", el("summary", "",
    el("strong", "", plural(members.length, "page")), " like ", el("span", "url", members[0].url), " ",
    members[0].title && el("small", "", quoted(members[0].title))));
  details.open = isOpen;
  onFirstOpen(details, () => {
    const list = el("ul", "findings");
    const draw = (i) => {
      const { index, title, notIndexable } = members[i];
      return el("li", "", urlControl(index), " ", notIndexable && el("span", "tag", "not indexable"), title && el("bdi", "title", title));
    };
    details.append(el("div", "fold-body", list, inSteps(list, { count: members.length, first: 10, step: 50, noun: "page", draw })));
  });
  return el("li", "", details);
}

function startDuplicates() {
  const box = byId("duplicate-list");
  if (!box) return;
  // The pages are in order of link score, so each group is named after its best-linked one.
  const groups = [...groupBy(ownPages.filter((page) => page.duplicate), (page) => page.duplicate).values()]
    .filter((members) => members.length > 1).sort((a, b) => b.length - a.length);
  const list = el("ul", "card folds");
  box.append(list, inSteps(list, {
    count: groups.length, total: Number(box.dataset.total), first: 6, step: 25, noun: "group", exported: "pages",
    draw: (i) => drawDuplicates(groups[i], groups.length <= 2),
  }));
}

function drawChain({ urls, statuses, tone, label }) {
  const hops = urls.map((url, i) => {
    const answer = statuses[i] ? String(statuses[i]) : urls.indexOf(url) < i ? "again" : "no answer recorded";
    return el("li", "", urlControl(url), " ", el("code", "", answer));
  });
  return el("li", "chain", el("span", `badge mark ${tone}`, label), el("ol", "hops", ...hops));
}

function startChains() {
  const box = byId("chain-list");
  if (!box) return;
  const list = el("ul", "card rows");
  box.append(list, inSteps(list, {
    count: data.chains.length, total: Number(box.dataset.total), first: 6, step: 25, noun: "chain", exported: "pages",
    draw: (i) => drawChain(data.chains[i]),
  }));
}
