"use strict";

function saveFigure(figure) {
  const svg = new XMLSerializer().serializeToString(figure.querySelector("svg"));
  const title = figure.querySelector("figcaption span").textContent;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  link.download = title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80) + ".svg";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

// A row stays if its name has every word of the query.
function filterRows(section, query) {
  const words = query.toLowerCase().split(/\s+/);
  const rows = [...section.querySelectorAll("tbody tr")];
  for (const row of rows) {
    const name = row.cells[0].textContent.toLowerCase();
    row.hidden = !words.every((word) => name.includes(word));
  }
  for (const block of section.querySelectorAll("details")) {
    block.open ||= block.querySelector("tbody tr:not([hidden])") !== null;
  }
  section.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("figcaption button")) saveFigure(target.closest("figure"));
});

document.addEventListener("input", ({ target }) => filterRows(target.closest("section"), target.value));

// Paper cannot unfold, so all is opened for printing but the evidence of each prediction.
let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = document.querySelectorAll("details:not([open], .prediction)");
  for (const details of openedForPrint) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of openedForPrint) details.open = false;
});
