// Making elements. Text from the site only ever becomes a text node, never markup.

const byId = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en-GB");
const plural = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

// el passes over children that are false, null or empty, so that callers can write `x && el(...)`.
function el(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

const quoted = (text) => el("bdi", "", text);
const unseen = (text) => el("span", "unseen", text);

function button(className, onClick, ...children) {
  const element = el("button", className, ...children);
  element.type = "button";
  element.addEventListener("click", onClick);
  return element;
}

function link(href, text) {
  if (!/^https?:\/\//.test(href)) return el("span", "url", text);
  return Object.assign(el("a", "url", text), { href, target: "_blank", rel: "noreferrer" });
}

// marks shows counts by severity, each with its icon.
function marks(counts, describe = plural) {
  return el("span", "marks", ...Object.entries(counts).map(([severity, n]) => {
    if (!n) return null;
    const figure = el("span", "", number(n));
    figure.setAttribute("aria-hidden", "true");
    const mark = el("span", `mark ${severity}`, figure, unseen(describe(n, severity)));
    mark.title = describe(n, severity);
    return mark;
  }));
}

// onFirstOpen runs fill once, when a details element is first open.
function onFirstOpen(details, fill) {
  let filled = false;
  const check = () => {
    if (!details.open || filled) return;
    filled = true;
    fill();
  };
  details.addEventListener("toggle", check);
  // Printing does not wait for the toggle event.
  details.addEventListener("fill", check);
  check();
}

const hasThemAll = (command) => (command ? [" ", el("code", "", command), " has them all."] : []);

// serviceLink leads to what the service that shows the report has on something, if it has a kind of page.
function serviceLink(kind, about, text) {
  const start = byId("service")?.dataset[`${kind}Url`];
  return start && Object.assign(el("a", "", text), { href: start + encodeURIComponent(about) });
}

// inSteps adds items to a list a few at a time, and returns the line that offers more. The file
// holds `count` of the `total` that there are, and the command for what is `exported` has them all.
function inSteps(list, { count, total = count, first, step, noun, exported, draw }) {
  const status = el("span");
  status.setAttribute("role", "status");
  const more = button("button", () => {
    const next = list.children.length;
    show(next + step);
    // The button may be gone, and the new items are where the reader is going anyway.
    const item = list.children[next];
    (item.querySelector("summary, button, a") ?? Object.assign(item, { tabIndex: -1 })).focus();
  });
  const line = el("p", "more", more, status);
  function show(upTo) {
    for (let i = list.children.length; i < Math.min(upTo, count); i++) list.append(draw(i));
    const shown = list.children.length;
    more.hidden = shown >= count;
    more.textContent = `Show ${number(Math.min(step, count - shown))} more`;
    line.hidden = shown >= total;
    status.textContent = `Showing ${number(shown)} of ${plural(total, noun)}.`;
    if (shown >= count) status.append(" The rest are not in this file.", ...hasThemAll(data.commands[exported]));
  }
  show(first);
  return line;
}
