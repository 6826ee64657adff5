// Makes an element like its namesake in a fresh copy of the page, and touches only what differs. The focus, what is unfolded and
// the forms that the user has edited all stay. If such a form has no place in the copy, it changes nothing and returns false.
function merge(root, freshRoot) {
  const pins = new Map();
  const focused = document.activeElement;
  const edited = [...root.querySelectorAll("form")].filter(isEdited);
  if (!edited.every((form) => pin(pins, form, root, freshRoot))) return false;
  for (const element of [focused, ...root.querySelectorAll("details[open]")]) {
    if (root.contains(element)) pin(pins, element, root, freshRoot);
  }
  mergeNode(root, freshRoot, pins, new Set(edited));
  if (focused && focused !== document.activeElement) findTwin(focused, root)?.focus({ preventScroll: true });
  return true;
}

function isEdited(form) {
  return [...form.querySelectorAll("input, textarea, select")].some((field) => {
    if (field.options) return field.selectedIndex > -1 && field.selectedIndex !== defaultIndex(field);
    if (field.type === "checkbox" || field.type === "radio") return field.checked !== field.defaultChecked;
    return field.value !== field.defaultValue;
  });
}

function defaultIndex(select) {
  return Math.max(0, [...select.options].findIndex((option) => option.defaultSelected));
}

// Two nodes with the same identity do the same thing, so a link or a form never turns into another under the user's hand.
function identity(node) {
  if (!node.getAttribute) return node.nodeName;
  const names = ["id", "href", "action", "name", "aria-labelledby"].map((name) => node.getAttribute(name));
  if (node.matches("form")) names.push(...[...node.querySelectorAll("[type=hidden]")].map((field) => field.value));
  if (node.matches("button, input")) names.push(node.form?.getAttribute("action"));
  if (node.matches("button, [type=radio], [type=checkbox]")) names.push(node.value);
  if (node.matches("details:not([id]), summary")) names.push(node.closest("details").firstElementChild.textContent);
  return JSON.stringify([node.nodeName, ...names]);
}

// Of the elements under a root that have another's identity, returns the one that comes as early among its like.
function findTwin(element, root) {
  const like = (under) => [...under.querySelectorAll(element.localName)].filter((other) => identity(other) === identity(element));
  return like(root)[Math.max(0, like(document).indexOf(element))];
}

// Pairs an element and its ancestors with their twins, and reports whether it could.
function pin(pins, element, root, freshRoot) {
  const pairs = [];
  let [old, fresh] = [element, findTwin(element, freshRoot)];
  while (old !== root || fresh !== freshRoot) {
    if (!fresh || old === root || fresh === freshRoot || old.nodeName !== fresh.nodeName) return false;
    if ((pins.get(fresh) ?? old) !== old || (pins.get(old) ?? fresh) !== fresh) return false;
    pairs.push([old, fresh]);
    [old, fresh] = [old.parentNode, fresh.parentNode];
  }
  for (const [one, twin] of pairs) pins.set(one, twin).set(twin, one);
  return true;
}

function mergeNode(old, fresh, pins, kept) {
  if (kept.has(old) || old.isEqualNode(fresh)) return;
  if (!old.attributes) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open" || old.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  let rest = [...old.childNodes];
  for (const child of [...fresh.childNodes]) {
    const match = pins.get(child) ?? findMatch(child, rest, pins);
    const place = rest.indexOf(match);
    if (place < 0) old.insertBefore(match ?? child, rest[0] ?? null);
    for (const passed of rest.slice(0, Math.max(0, place))) old.removeChild(passed);
    rest = rest.slice(place + 1);
    if (match) mergeNode(match, child, pins, kept);
  }
  for (const gone of rest) old.removeChild(gone);
}

// Returns the first of some siblings that can become a fresh node. What lies before it is removed, so it passes no pinned one.
function findMatch(fresh, siblings, pins) {
  const wanted = identity(fresh);
  for (const sibling of fresh.attributes ? siblings : siblings.slice(0, 1)) {
    if (pins.has(sibling)) break;
    if (identity(sibling) === wanted) return sibling;
  }
}

