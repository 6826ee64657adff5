// Lists of causes. templates/causes.html has the first few of each, in the same markup.

const newTag = (n) => n > 0 && el("span", "tag", `${number(n)} new`);
const evidenceOf = (finding) => finding.evidence && el("p", "evidence", quoted(finding.evidence));

function drawFinding(finding) {
  const title = pages[finding.url]?.title;
  return el("li", finding.severity,
    urlControl(finding.url), " ", finding.isNew && el("span", "tag", "new"), title && el("bdi", "title", title),
    finding.message && el("p", "", quoted(finding.message)), evidenceOf(finding));
}

function wireCause(details, cause, kind) {
  onFirstOpen(details, () => {
    const list = el("ul", "findings");
    const more = inSteps(list, {
      count: cause.hits.length / 2, total: cause.n, first: 10, step: 50, noun: "finding", exported: "findings",
      draw: (i) => drawFinding(findingAt(cause, i)),
    });
    const command = kind === "open" && el("p", "command", "To track the fix: ", el("code", "", `sitewalk fix open ${cause.id}`));
    details.append(el("div", "", list, more, command));
  });
}

function drawCause(cause, kind) {
  const url = shownURL(cause.hits[0]);
  const severity = kind !== "open" && el("span", "mark", unseen(`${texts[cause.sev]}: `));
  const where = el("span", "where", "At ", url === "/" ? "the homepage" : el("span", "url", url), cause.urls > 1 && ` and ${number(cause.urls - 1)} more`);
  const details = el("details", `cause ${texts[cause.sev]}`, el("summary", "",
    el("span", "cause-text", severity, quoted(texts[cause.sum]), " ", newTag(cause.new), where),
    el("code", "id", unseen("Cause ID "), cause.id)));
  wireCause(details, cause, kind);
  return el("li", "", details);
}

function startCauses() {
  for (const box of document.querySelectorAll("[data-list]")) {
    const { kind, causes, total } = lists[box.dataset.list];
    const list = box.firstElementChild;
    const drawn = list.querySelectorAll(".cause");
    drawn.forEach((details, i) => wireCause(details, causes[i], kind));
    box.append(inSteps(list, {
      count: causes.length, total, first: drawn.length, step: 25, noun: "cause", exported: "findings",
      draw: (i) => drawCause(causes[i], kind),
    }));
    // With one cause there is nothing to choose, so its pages need no second click.
    const group = box.closest(".group");
    if (group && total === 1) onFirstOpen(group, () => unfold(drawn[0]));
  }
  // A click on an ID selects it for copying, and should not fold the cause as well.
  document.addEventListener("click", (event) => {
    if (event.target.closest("summary .id")) event.preventDefault();
  });
}

function unfold(details) {
  details.open = true;
  details.dispatchEvent(new Event("fill"));
}
