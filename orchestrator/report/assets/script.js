"use strict";

function saveFigure(figure) {
  const drawing = figure.querySelector("svg").cloneNode(true);
  const box = drawing.dataset.saved;
  const [, , width, height] = box.split(" ");
  drawing.removeAttribute("data-saved");
  drawing.setAttribute("viewBox", box);
  drawing.setAttribute("width", width + "pt");
  drawing.setAttribute("height", height + "pt");
  const svg = new XMLSerializer().serializeToString(drawing);
  const title = drawing.querySelector("title").textContent;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  link.download = title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80).replace(/-$/, "") + ".svg";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("figcaption button")) saveFigure(target.closest("figure"));
});

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const collator = new Intl.Collator("en", { numeric: true });
const secondsIn = { s: 1, min: 60, h: 3600 };

// A cell sorts by its first number, and a time by its seconds. The best row's difference to itself is 0.
function numberIn(cell) {
  const found = cell.replaceAll(",", "").match(/^(?:1 pair in )?(<?)([-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?)(s$|min$|h$)?/);
  if (!found) return cell === "best" ? 0 : NaN;
  return Number(found[2]) * (secondsIn[found[3]] ?? 1) * (found[1] ? 0.5 : 1);
}

// Cells without a number come last in both directions.
function sorted(rows, column, isText, direction) {
  const keyed = rows.map((row) => ({ row, key: isText ? row.cells[column] : numberIn(row.cells[column]) }));
  keyed.sort((a, b) => isText
    ? direction * collator.compare(a.key, b.key)
    : Number.isNaN(a.key) - Number.isNaN(b.key) || direction * (a.key - b.key) || 0);
  return keyed.map(({ row }) => row);
}

// A click on a header sorts by its column, a second the other way round, and a third restores the order.
function addSorting(headers, rows, show) {
  headers.forEach((header, column) => {
    // A table across datasets sets its figures flush left.
    const isText = header.matches(".text:is(:first-child, :not(.wide *))");
    const turns = isText ? ["ascending", "descending"] : ["descending", "ascending"];
    const onclick = () => {
      const order = turns[turns.indexOf(header.ariaSort) + 1] ?? null;
      for (const other of headers) other.ariaSort = other === header ? order : null;
      show(order ? sorted(rows, column, isText, order === "ascending" ? 1 : -1) : rows);
    };
    header.replaceChildren(element("button", { type: "button", onclick }, ...header.childNodes));
  });
}

function menusOf(headers, rows) {
  return headers.flatMap((header, column) => {
    const values = "menu" in header.dataset ? [...new Set(rows.map((row) => row.cells[column]))] : [];
    if (values.length < 2) return [];
    const options = values.sort(collator.compare).map((value) => new Option(value, value));
    const select = element("select", {}, new Option("all", ""), ...options);
    return [{ column, select, label: element("label", {}, header.textContent, select) }];
  });
}

const pageLength = 25;
const filteredFrom = 8;

// A row stays if it has the value of each menu, and every word of the query in its names.
function enliven(table) {
  const headers = [...table.tHead.rows[0].cells];
  const rows = [...table.tBodies[0].rows].map((node) => {
    const cells = [...node.cells].map((cell) => cell.textContent);
    const names = cells.filter((_, column) => headers[column].classList.contains("text"));
    return { node, cells, names: names.join(" ").toLowerCase() };
  });
  const isPaged = "paged" in table.dataset;
  const search = element("input", { type: "search", placeholder: "words" });
  const menus = menusOf(headers, rows);
  const count = element("output");
  const more = element("button", { type: "button", className: "more" }, "Show more");
  let ordered = rows;

  function show(pages = 1) {
    const words = search.value.toLowerCase().split(/\s+/);
    const kept = ordered.filter((row) => words.every((word) => row.names.includes(word)) &&
      menus.every(({ column, select }) => !select.value || row.cells[column] === select.value));
    const shown = isPaged ? kept.slice(0, pages * pageLength) : kept;
    table.tBodies[0].replaceChildren(...shown.map((row) => row.node));
    const matching = kept.length < rows.length ? ` that match, of ${rows.length}` : "";
    count.value = shown.length < rows.length ? `${shown.length} of ${kept.length} rows${matching}` : "";
    more.hidden = shown.length === kept.length;
    more.onclick = () => show(4 * pages);
  }

  if (rows.length < 2) return;
  addSorting(headers, rows, (order) => {
    ordered = order;
    show();
  });
  if (!isPaged && rows.length < filteredFrom) return;
  const controls = [element("label", {}, "find", search), ...menus.map(({ label }) => label), count];
  table.parentElement.before(element("p", { className: "filter", oninput: () => show() }, ...controls));
  table.parentElement.after(more);
  show();
}

document.querySelectorAll("table").forEach(enliven);

// Paper cannot unfold, so all is opened for printing but the evidence of each prediction.
let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = document.querySelectorAll("details:not([open], .prediction)");
  for (const details of openedForPrint) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of openedForPrint) details.open = false;
});
