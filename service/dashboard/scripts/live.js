// Keeps a page up to date, as the data attributes of its main element say: see live.go.
const main = document.querySelector("main");
// What the stamp does not cover, such as another user's fix or "5 minutes ago", is fetched this often.
const maxAge = 60_000;
let fetchedAt = Date.now();

// Returns null for an answer that is none of the dashboard's, such as a redirect to a login.
async function fetchPage(address) {
  // An address that was opened with a password in it cannot be fetched, but location leaves that out.
  const response = await fetch(new URL(address, location.href), { redirect: "manual" });
  if (response.status >= 500) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return page.querySelector("#offline, [data-stamp]") ? page : null;
}

async function catchUp() {
  if (main.dataset.poll && Date.now() - fetchedAt < maxAge) {
    const pulse = (await fetchPage(main.dataset.poll))?.querySelector("[data-stamp]");
    if (pulse?.dataset.stamp === main.dataset.stamp) {
      const activity = document.getElementById("activity");
      if (activity) merge(activity, pulse.firstElementChild);
      return;
    }
  }
  const page = await fetchPage(location.href);
  fetchedAt = Date.now();
  if (page && merge(document.body, page.body)) {
    document.title = page.title;
  } else {
    document.getElementById("outdated").hidden = false;
    delete main.dataset.every;
  }
}

while (main.dataset.every) {
  await new Promise((done) => setTimeout(done, main.dataset.every));
  if (document.hidden) continue;
  document.getElementById("offline").hidden = await catchUp().then(() => true, () => false);
}
