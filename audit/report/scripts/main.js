// Starting each part, and the two that belong to the whole page.

// startContents marks the section that is being read.
function startContents() {
  const links = [...document.querySelectorAll(".contents a")];
  const mark = () => {
    const current = links.findLast((a) => byId(a.hash.slice(1)).getBoundingClientRect().top < innerHeight / 3) ?? links[0];
    for (const a of links) a.ariaCurrent = a === current ? "location" : null;
  };
  addEventListener("scroll", mark, { passive: true });
  mark();
}

// startPrinting opens the errors and warnings for paper, where nothing can be clicked.
function startPrinting() {
  let wereClosed = [];
  addEventListener("beforeprint", () => {
    wereClosed = [...document.querySelectorAll(".group:not(.notice):not([open])")];
    wereClosed.forEach(unfold);
  });
  addEventListener("afterprint", () => {
    for (const details of wereClosed) details.open = false;
  });
}

startCauses();
startDialog();
startTable();
startParts();
startStructure();
startDuplicates();
startChains();
startContents();
startPrinting();
