// The dialog that shows one page and its findings.

const OUTCOMES = {
  ok: "Page", redirect: "Redirect", not_html: "Not HTML", broken: "Broken",
  disallowed: "Disallowed", refused: "Refused", too_large: "Too large", skipped: "Skipped",
};
const NOT_INDEXABLE = { noindex: "No: noindex", canonicalized: "No: its canonical is elsewhere", expired: "No: expired" };

const showScore = (score) => (score < 0.05 ? "<0.1" : score.toFixed(1));

// urlControl opens a URL's details if the table has it, and otherwise the URL itself.
function urlControl(index) {
  const page = pages[index];
  if (!page) return link(fullURL(index), shownURL(index));
  const opener = button("opener url", () => openPage(page), page.url === "/" ? "/ (homepage)" : page.url);
  opener.setAttribute("aria-haspopup", "dialog");
  return opener;
}

function factsOf(page) {
  const known = (value, show = number) => value !== null && show(value);
  const facts = [
    ["Status", [page.status, !page.isRead && (OUTCOMES[page.outcome] ?? page.outcome)].filter(Boolean).join(" · ")],
    ["Template", page.template && quoted(page.template)],
    ["Utility URL", page.family && el("span", "url", page.family)],
    ["Indexable", page.isRead && (page.notIndexable ? NOT_INDEXABLE[page.notIndexable] ?? "No" : "Yes")],
    ["In a sitemap", data.hasGraph && (page.inSitemap ? "Yes" : "No")],
    ["Words", known(page.words)],
    ["Click depth", page.isRead && data.hasGraph && (known(page.depth) || "No path found")],
    ["Link score", known(page.score, showScore)],
    ["Linked from", known(page.inbound, (n) => plural(n, "page"))],
    ["Links to", known(page.outbound, (n) => plural(n, "page"))],
  ];
  return el("dl", "facts", ...facts.map(([name, value]) => value && el("div", "", el("dt", "", name), el("dd", "", value))));
}

function drawPageFinding(finding) {
  return el("li", finding.severity,
    el("span", "mark", finding.severity), " ", quoted(finding.message || texts[finding.cause.sum]), " ",
    finding.isNew && el("span", "tag", "new"), evidenceOf(finding),
    el("p", "", el("code", "id", unseen("Cause ID "), finding.cause.id)));
}

function drawElsewhere(findings) {
  const list = el("ul", "findings");
  const draw = (i) => {
    const { url, severity, message, cause } = findings[i];
    return el("li", severity, el("span", "mark", severity), " ", urlControl(url), el("p", "", quoted(message || texts[cause.sum])), evidenceOf(findings[i]));
  };
  return el("div", "", el("h3", "", "Findings elsewhere in this report that concern it"), list,
    inSteps(list, { count: findings.length, first: 5, step: 50, noun: "finding", draw }));
}

function showPage(page) {
  const dialog = byId("page-dialog");
  const { here, elsewhere } = findingsOf(page);
  const total = page.counts.error + page.counts.warning + page.counts.notice;
  const list = el("ul", "findings");
  const more = inSteps(list, {
    count: here.length, total, first: 25, step: 50, noun: "finding", exported: "findings", draw: (i) => drawPageFinding(here[i]),
  });
  const further = serviceLink("page", fullURL(page.index), "See its content and links");
  const title = el("h2", "", quoted(page.title || page.url));
  title.id = "page-dialog-title";
  dialog.replaceChildren(el("div", "sheet",
    el("header", "", title, button("button", () => dialog.close(), "Close")),
    el("p", "", link(fullURL(page.index), addressOf(page))),
    page.detail && el("p", "note", `${OUTCOMES[page.outcome] ?? page.outcome}: `, quoted(page.detail)),
    factsOf(page),
    further && el("p", "note", further),
    (total > 0 || elsewhere.length === 0) && el("h3", "", total ? plural(total, "finding") : "No findings"), list, more,
    elsewhere.length > 0 && drawElsewhere(elsewhere)));
  if (dialog.open) dialog.querySelector("button").focus();
  else dialog.showModal();
}

// The open dialog has one entry in the history, so that Back closes it and Forward opens it again. The entry keeps the address,
// as a file may not change that. shown is the page in the dialog, and isLeaving is true until a step back has been taken.
const visit = { shown: null, isLeaving: false };

function openPage(page) {
  visit.shown = page;
  showPage(page);
  if (visit.isLeaving) return;
  const state = { page: fullURL(page.index) };
  if (history.state?.page) {
    history.replaceState(state, "");
    return;
  }
  // A step back to an address that names a section would move the reader, and the focus, to its top.
  history.replaceState(null, "", location.href.replace(/#.*/, ""));
  history.pushState(state, "");
}

function followHistory() {
  const dialog = byId("page-dialog");
  const wasReopened = visit.isLeaving && dialog.open;
  visit.isLeaving = false;
  const page = wasReopened ? visit.shown : history.state?.page && pages.find(({ index }) => fullURL(index) === history.state.page);
  if (page) openPage(page);
  else dialog.close();
}

function startDialog() {
  const dialog = byId("page-dialog");
  // The sheet fills the dialog, so a click on the dialog itself is one on its backdrop.
  dialog.addEventListener("click", (event) => {
    if (event.target === dialog) dialog.close();
  });
  dialog.addEventListener("close", () => {
    if (dialog.open || visit.isLeaving || !history.state?.page) return;
    visit.isLeaving = true;
    history.back();
  });
  addEventListener("popstate", followHistory);
  followHistory(); // After a reload, or on the way back from another document.
}
