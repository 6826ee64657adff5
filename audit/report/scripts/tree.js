// The site as a tree in which no node has more children than can be read at a glance.
// A node has a name, its pages and, unless it is a single page, children.

const MAX_CHILDREN = 14;

const bySize = (a, b) => b.pages.length - a.pages.length;
const byName = (a, b) => (a.name > b.name) - (a.name < b.name);
const parentOf = (name, children) => ({ name, children, pages: children.flatMap((child) => child.pages) });

// The part of an address up to its next slash. A query's slashes make no folders.
const firstFolder = (rest) => /^[^/?]*\//.exec(rest)?.[0] ?? "";

// folder makes the node for entries, each a page and the rest of its address below `name`.
function folder(name, entries) {
  // Folders that hold only another folder are passed through, as in /docs/en/latest/.
  for (let shared; (shared = firstFolder(entries[0].rest)) && entries.every(({ rest }) => rest.startsWith(shared));) {
    name += shared;
    entries = entries.map(({ page, rest }) => ({ page, rest: rest.slice(shared.length) }));
  }
  const children = [];
  for (const [part, members] of groupBy(entries, ({ rest }) => firstFolder(rest))) {
    if (part && members.length > 1) {
      children.push(folder(part, members.map(({ page, rest }) => ({ page, rest: rest.slice(part.length) }))));
    } else {
      for (const { page, rest } of members) children.push({ name: rest || "(index)", pages: [page] });
    }
  }
  return parentOf(name, thinned(children));
}

// byPrefix gathers pages whose names begin alike, such as sql-select and sql-insert. On a flat
// site those beginnings are the only structure that there is.
function byPrefix(nodes, from) {
  const prefixOf = ({ name, children }) => {
    const next = !children && /^[^-_.?&=/]*[-_.?&=](?!html?$|php$|aspx?$|$)/.exec(name.slice(from));
    return next ? name.slice(0, from) + next[0] : "";
  };
  return [...groupBy(nodes, prefixOf)].flatMap(([prefix, members]) => {
    if (!prefix || members.length < 3) return members;
    if (members.length === nodes.length) return byPrefix(members, prefix.length);
    return [parentOf(`${prefix}*`, thinned(members, prefix.length))];
  });
}

function thinned(nodes, from = 0) {
  if (nodes.length > MAX_CHILDREN) nodes = byPrefix(nodes, from);
  nodes.sort((a, b) => bySize(a, b) || byName(a, b));
  if (nodes.length <= MAX_CHILDREN) return nodes;
  // The largest keep their places, unless even they are a trifle beside the rest.
  const size = (some) => some.reduce((sum, node) => sum + node.pages.length, 0);
  const large = nodes.slice(0, MAX_CHILDREN - 1).filter((node) => node.children);
  if (size(large) < size(nodes) / 10) return alphabetical(nodes.sort(byName));
  return [...large, restOf(nodes.slice(large.length))];
}

const restOf = (nodes) => ({ ...parentOf("The rest", thinned(nodes, Infinity)), isFiller: true });

// namedIn returns what a node holds, less the nodes that are there only to keep lists short.
const namedIn = (nodes) => nodes.flatMap((node) => (node.isFiller ? namedIn(node.children) : node));

// alphabetical cuts siblings that have nothing in common into ranges, like volumes on a shelf.
function alphabetical(nodes) {
  if (nodes.length <= MAX_CHILDREN) return nodes;
  const size = Math.max(MAX_CHILDREN, Math.ceil(nodes.length / MAX_CHILDREN));
  const brief = ({ name }) => name.replace(/\.html?$/, "").replace(/^(.{21}).{2,}$/u, "$1…");
  const ranges = [];
  for (let i = 0; i < nodes.length; i += size) {
    const range = nodes.slice(i, i + size);
    const name = `${brief(range[0])} to ${brief(range.at(-1))}`;
    ranges.push(range.length === 1 ? range[0] : { ...parentOf(name, alphabetical(range)), isFiller: true });
  }
  return ranges;
}

function siteTree() {
  const entries = ownPages.filter((page) => page.isRead).map((page) => {
    // A site that is served on both schemes shows as two.
    const rest = addressOf(page).replace(/^(https?):\/\/([^/]*)/, (_, scheme, host) => (data.origin.startsWith(`${scheme}:`) ? host : `${host} (${scheme})`));
    return { page, rest };
  });
  const root = folder("", entries);
  root.name ||= "All hosts";
  return root;
}
