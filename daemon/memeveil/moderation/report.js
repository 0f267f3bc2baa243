// Counts, sorts and unblurs the rows of a report.

const body = /** @type {HTMLTableSectionElement} */ (document.querySelector("tbody"));
const count = (/** @type {string} */ kind) => body.querySelectorAll(`tr.${kind}`).length;
const summary = /** @type {HTMLElement} */ (document.getElementById("summary"));
summary.textContent = `${count("flagged")} flagged, ${count("fine")} fine, ${count("unchecked")} not checked`;

const headings = [...document.querySelectorAll("th")];
const { compare } = new Intl.Collator(undefined, { numeric: true });

/** @param {HTMLTableCellElement} heading */
function sortBy(heading) {
  const column = heading.cellIndex;
  const isScore = column > 1 && column < headings.length - 2;
  const descending = heading.ariaSort ? heading.ariaSort === "ascending" : isScore;
  for (const other of headings) other.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";
  const rows = [...body.rows].map((row) => ({ row, text: row.cells[column].textContent ?? "" }));
  rows.sort((a, b) => (descending ? -1 : 1) * compare(a.text, b.text));
  for (const { row } of rows) body.append(row);
}

for (const heading of headings.slice(1)) heading.onclick = () => sortBy(heading);
body.onclick = (/** @type {Event} */ event) =>
  /** @type {Element} */ (event.target).closest("button")?.classList.toggle("turned");
sortBy(headings[2]);

export {};
