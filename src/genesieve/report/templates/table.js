// The searchable table. Only one page of rows is ever in the document; page_rows.py packs the columns.
"use strict";

const PAGE = 20;
const element = (id) => document.getElementById(id);
const columns = JSON.parse(element("columns").textContent).map(unpack);
const selected = element("only-selected") && columns.find((column) => column.name === "selected");
const collator = new Intl.Collator("en", { numeric: true });

let order = columns[0].values.map((_, row) => row);
let found = order;
let first = 0;

function unpack({ name, halves, levels, codes }) {
  if (halves === undefined) {
    const values = codes ? codes.map((code) => levels[code] ?? null) : levels;
    return { name, values, numeric: typeof levels[0] === "number", searched: typeof levels[0] !== "boolean" };
  }
  const bytes = atob(halves);
  const double = new DataView(new ArrayBuffer(8));
  const values = [];
  for (let at = 0; at < bytes.length; at += 4) {
    for (let byte = 0; byte < 4; byte++) double.setUint8(4 + byte, bytes.charCodeAt(at + byte));
    const value = double.getFloat64(0, true);
    values.push(Number.isNaN(value) ? null : value);
  }
  return { name, values, numeric: true, rounded: true };
}

function text(column, row) {
  const value = column.values[row];
  if (value === null) return "";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (!column.rounded || value === 0) return String(value);
  const size = Math.abs(value);
  if (size < 1e-4 || size >= 1e6) return value.toExponential(2);
  const digits = size > 0.99 && size < 1 ? 4 : Math.max(3, Math.ceil(Math.log10(size)));
  return String(Number(value.toPrecision(digits)));
}

function show() {
  const body = element("rows").tBodies[0];
  body.replaceChildren();
  for (const row of found.slice(first, first + PAGE)) {
    const line = body.insertRow();
    line.classList.toggle("selected", Boolean(selected?.values[row]));
    for (const column of columns) {
      const cell = line.insertCell();
      cell.textContent = text(column, row);
      cell.classList.toggle("number", column.numeric);
    }
  }
  const [from, to, all] = [first + 1, first + body.rows.length, found.length].map((n) => n.toLocaleString("en"));
  element("count").textContent = found.length ? `${from} to ${to} of ${all}` : "No match";
  element("previous").disabled = first === 0;
  element("next").disabled = first + PAGE >= found.length;
}

function filter() {
  const words = element("search").value.toLowerCase().split(",").map((word) => word.trim()).filter(Boolean);
  const searched = columns.filter((column) => column.searched);
  const matches = (row) =>
    searched.some((column) => {
      column.folded ??= column.values.map((value) => String(value ?? "").toLowerCase());
      return words.some((word) => column.folded[row].includes(word));
    });
  const onlySelected = element("only-selected")?.checked;
  found = order.filter((row) => (!onlySelected || selected.values[row]) && (!words.length || matches(row)));
  first = 0;
  show();
}

// Ascending, descending, then the first order again. Empty cells always come last.
function sort({ values }, heading) {
  const direction = { null: "ascending", ascending: "descending", descending: null }[heading.getAttribute("aria-sort")];
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  order = values.map((_, row) => row);
  if (direction) {
    heading.setAttribute("aria-sort", direction);
    const sign = direction === "ascending" ? 1 : -1;
    const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : (a > b) - (a < b));
    order.sort((one, other) => {
      const a = values[one], b = values[other];
      return a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b);
    });
  }
  filter();
}

for (const column of columns) {
  const heading = element("rows").tHead.rows[0].appendChild(document.createElement("th"));
  const button = heading.appendChild(document.createElement("button"));
  heading.classList.toggle("number", column.numeric);
  button.textContent = column.name;
  button.addEventListener("click", () => sort(column, heading));
}
element("search").addEventListener("input", filter);
element("only-selected")?.addEventListener("change", filter);
for (const [id, step] of [["previous", -PAGE], ["next", PAGE]]) {
  element(id).addEventListener("click", () => {
    first += step;
    show();
  });
}
filter();
