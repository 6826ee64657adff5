// Keeps a page up to date while something is under way. The element with data-poll names what to fetch, and each
// element with data-live takes the content of its namesake there. It ends with the first answer that has no data-poll.
const watched = document.querySelector("[data-poll]");

async function fetchNews() {
  // An address that was opened with a password in it cannot be fetched, but location leaves that out.
  const response = await fetch(new URL(watched.dataset.poll, location.href), { redirect: "manual" });
  if (response.status >= 500) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

function show(news) {
  const parts = new Map([...news.querySelectorAll("[data-live]")].map((part) => [part.dataset.live, part]));
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = parts.get(part.dataset.live);
    // What has not changed is left alone, and so keeps the focus.
    if (fresh && fresh.innerHTML !== part.innerHTML) part.replaceChildren(...fresh.childNodes);
  }
}

while (watched) {
  await new Promise((done) => setTimeout(done, watched.dataset.every));
  if (document.hidden) continue;
  const news = await fetchNews().catch(() => null);
  document.getElementById("offline").hidden = news !== null;
  if (!news) continue;
  const over = !news.querySelector("[data-poll]");
  if (over && watched.dataset.then === "reload") location.reload();
  else show(news);
  if (over) break;
}
