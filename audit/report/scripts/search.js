// Finding pages by words, or by an address in any of the forms in which people type and paste one.

// fold drops the differences that escapes, case and composed accents make.
function fold(text) {
  const plain = text.replace(/(?:%[0-9a-f]{2})+/gi, (escaped) => {
    try {
      return decodeURIComponent(escaped);
    } catch {
      return escaped;
    }
  });
  return plain.normalize("NFC").toLowerCase();
}

// placeOf returns an address without its scheme, www. and fragment, or null if it is none. `bare` also lacks a path's last slash.
function placeOf(address) {
  try {
    const url = /^(https?:)?\//i.test(address) ? new URL(address, data.origin) : new URL(`http://${address}`);
    const host = url.host.replace(/^www\./, "");
    return { whole: fold(host + url.pathname + url.search), bare: fold(host + url.pathname.replace(/\/$/, "") + url.search), host };
  } catch {
    return null;
  }
}

const textOfPage = (page) => (page.text ??= fold(`${data.urls[page.index]} ${page.title}`));
const placeOfPage = (page) => (page.place ??= placeOf(fullURL(page.index)) ?? { whole: "" });

// readTerm returns tests for whether a page has a term, and for whether the term is its very address.
function readTerm(term) {
  const word = fold(term);
  if (!/[./:]/.test(term)) return { has: (page) => textOfPage(page).includes(word), names: () => false };
  const address = term.replace(/^[<("'“‘]+|[>)"'”’.,;]+$/g, "") || term;
  const part = fold(address.replace(/(.)#.*/, "$1"));
  const places = [placeOf(term), placeOf(address)].filter(Boolean);
  // A host alone may be still being typed.
  const starts = places.map(({ whole, bare, host }) => (bare === host && !address.endsWith("/") ? host : whole));
  const names = (page) => places.some(({ bare }) => bare === placeOfPage(page).bare);
  return {
    names,
    has: (page) => textOfPage(page).includes(part) || names(page) || starts.some((start) => placeOfPage(page).whole.startsWith(start)),
  };
}

// search returns tests for the pages that match a query, and for those that it names. An address that finds nothing is tried
// without its parameters, which often only say where its visitor came from.
function search(query) {
  const read = (text) => text.split(/\s+/).filter(Boolean).map(readTerm);
  const whole = readTerm(query.trim()); // An address may have spaces.
  let terms = pages.some(whole.names) ? [whole] : read(query);
  const matches = (page) => terms.every((term) => term.has(page));
  if (query.includes("?") && !pages.some(matches)) terms = read(query.replace(/([./]\S*?)\?\S*/g, "$1"));
  return { matches, isNamed: (page) => terms.length === 1 && terms[0].names(page) };
}
