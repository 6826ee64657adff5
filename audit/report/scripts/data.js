// Reading the embedded data, which data.go writes.

const data = JSON.parse(byId("data").textContent);
const texts = data.texts;
const lists = data.lists ?? [];
const SEVERITIES = ["error", "warning", "notice"];

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

const fullURL = (index) => (data.urls[index].startsWith("/") ? data.origin : "") + data.urls[index];

// shownURL is the twin of newLink in text.go.
function shownURL(index) {
  return data.urls[index].replace(/[\u202a-\u202e\u2066-\u2069]/g, "").replace(/(?:%[89a-f][0-9a-f])+/gi, (escaped) => {
    try {
      const letters = decodeURIComponent(escaped);
      return /[\p{C}\p{Z}]/u.test(letters) ? escaped : letters;
    } catch {
      return escaped;
    }
  });
}

// A page's index is also its URL's.
const pages = (data.pages.outcome ?? []).map((outcome, index) => {
  const at = (column) => data.pages[column][index];
  const isRead = texts[outcome] === "ok";
  const inGraph = (value) => (isRead && data.hasGraph && value >= 0 ? value : null);
  return {
    index,
    isRead,
    url: shownURL(index),
    outcome: texts[outcome],
    title: texts[at("title")],
    detail: texts[at("detail")],
    notIndexable: texts[at("notIndexable")],
    ownWorst: texts[at("ownWorst")],
    template: texts[at("template")],
    family: texts[at("family")],
    status: at("status") || null,
    inSitemap: at("inSitemap") === 1,
    depth: inGraph(at("depth")),
    inbound: inGraph(at("inbound")),
    outbound: inGraph(at("outbound")),
    score: inGraph(at("score")),
    words: isRead && data.hasContent ? at("words") : null,
    duplicate: at("duplicate"),
    counts: { error: at("errors"), warning: at("warnings"), notice: at("notices") },
  };
});

// Utility URLs are there only to be looked up.
const ownPages = pages.filter((page) => !page.family);

const addressOf = (page) => (page.url.startsWith("/") ? data.origin + page.url : page.url);
const worstOf = (page) => SEVERITIES.find((severity) => page.counts[severity]) ?? "";

function findingAt(cause, i) {
  const note = cause.hits[2 * i + 1];
  return {
    url: cause.hits[2 * i],
    severity: texts[data.notes.severity[note]],
    message: texts[data.notes.message[note]],
    evidence: texts[data.notes.evidence[note]],
    isNew: data.notes.isNew[note] === 1,
  };
}

const openLists = lists.filter((list) => list.kind === "open");

// findingsOf returns the findings at a page, and those at other pages that are about it, such
// as the links to a broken URL. Scanning them all takes milliseconds, and saves keeping an index.
function findingsOf(page) {
  const [here, elsewhere] = [[], []];
  for (const cause of openLists.flatMap((list) => list.causes)) {
    for (let i = 0; 2 * i < cause.hits.length; i++) {
      if (cause.hits[2 * i] === page.index) here.push({ cause, ...findingAt(cause, i) });
      else if (data.notes.target[cause.hits[2 * i + 1]] === page.index) elsewhere.push({ cause, ...findingAt(cause, i) });
    }
  }
  here.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  return { here, elsewhere };
}

// urlsOf returns the URLs of a list's findings, and whether the file has all of those.
function urlsOf(list) {
  const urls = new Set();
  for (const cause of list.causes) {
    for (let i = 0; i < cause.hits.length; i += 2) urls.add(cause.hits[i]);
  }
  return { urls, isWhole: list.causes.length === list.total && list.causes.every((cause) => cause.hits.length === 2 * cause.n) };
}
