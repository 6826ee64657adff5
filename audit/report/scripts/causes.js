// Lists of causes. templates/causes.html has the first few of each, in the same markup.

const newTag = (n) => n > 0 && el("span", "tag", `${number(n)} new`);
const evidenceOf = (finding) => finding.evidence && el("p", "evidence", quoted(finding.evidence));

// One cause can raise several findings at a URL, which is then named once.
function drawFinding(finding, previous) {
  const tag = finding.isNew && el("span", "tag", "new");
  const about = [finding.message && el("p", "", quoted(finding.message)), evidenceOf(finding)];
  if (previous?.url === finding.url) return el("li", "again", tag, ...about);
  const title = pages[finding.url]?.title;
  return el("li", "", urlControl(finding.url), " ", tag, title && el("bdi", "title", title), ...about);
}

function wireCause(details, cause, kind) {
  onFirstOpen(details, () => {
    const all = Array.from({ length: cause.hits.length / 2 }, (_, i) => findingAt(cause, i));
    const findings = [...groupBy(all, (finding) => finding.url).values()].flat();
    const list = el("ul", "findings");
    const more = inSteps(list, {
      count: findings.length, total: cause.n, first: 5, step: 50, noun: "finding", exported: "findings",
      draw: (i) => drawFinding(findings[i], findings[i - 1]),
    });
    const command = kind === "open" && !cause.untracked && howToTrack(cause);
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
  for (const id of document.querySelectorAll("#tracking .tracked > .id")) {
    const page = serviceLink("fix", id.textContent, id.textContent);
    if (page) id.replaceChildren(page);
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

// howToTrack links to the host's page for it, or else gives the command. Either keeps to the part that the cause is narrowed to.
function howToTrack({ id, part }) {
  const page = serviceLink("fix", id, "Track this fix");
  if (page && part) page.search += `${page.search && "&"}${part.kind}=${encodeURIComponent(part.name)}`;
  if (page) return el("p", "command", page);
  const command = ["sitewalk fix open", id, part?.flag, data.commands.fixFlags].filter(Boolean).join(" ");
  return data.commands.fixFlags && el("p", "command", "To track the fix: ", el("code", "", command));
}
