// Sorts, groups, uncovers and marks the rows of a report, and saves the marks as a label file.

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const body = /** @type {HTMLTableSectionElement} */ (document.querySelector("tbody"));
const headings = [...document.querySelectorAll("th")];
const rows = [...body.rows];
const [SCORE, FILE] = [2, headings.length - 2];
const { compare } = new Intl.Collator(undefined, { numeric: true });
const textOf = (/** @type {HTMLTableRowElement} */ row, /** @type {number} */ column) =>
  row.cells[column].textContent ?? "";

/** Each image with its reposts. The one with the highest score stands for them. */
const groups = [...Map.groupBy(rows, (row) => row.dataset.group ?? row).values()];
for (const group of groups) group.sort((a, b) => compare(textOf(b, SCORE), textOf(a, SCORE)));
const groupLedBy = new Map(groups.map((group) => [group[0], group]));
let hasUnsavedMarks = false;

/**
 * @param {string} tag
 * @param {object} properties
 */
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

/**
 * @param {HTMLTableRowElement} row
 * @param {number} index Its place among its reposts.
 * @param {HTMLTableRowElement[]} group
 */
function prepare(row, index, group) {
  row.tabIndex = 0;
  row.classList.toggle("repost", index > 0);
  for (const cell of [...row.cells].slice(SCORE, FILE))
    cell.dataset.name = headings[cell.cellIndex].textContent ?? "";
  if (!row.dataset.group) return;
  const marks = create("div", { className: "marks" });
  for (const name of ["fine", "harmful"])
    marks.append(create("button", { name, textContent: name, ariaPressed: "false" }));
  row.cells[0].append(marks);
  if (index === 0 && group.length > 1)
    row.cells[0].append(create("small", { textContent: `Posted ${group.length} times` }));
}

function summarize() {
  const count = (/** @type {string} */ selector) => rows.filter((row) => row.matches(selector)).length;
  byId("summary").textContent =
    `${count(".flagged")} flagged, ${count(".fine")} fine, ${count(".unchecked")} not checked. ` +
    `Reposts: ${count(".repost")}. Marked: ${count("[data-mark]")}.`;
}

/** @param {HTMLTableCellElement} heading */
function sortBy(heading) {
  const column = heading.cellIndex;
  const descending = heading.ariaSort ? heading.ariaSort === "ascending" : column >= SCORE && column < FILE;
  for (const other of headings) other.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";
  groups.sort(([a], [b]) => (descending ? -1 : 1) * compare(textOf(a, column), textOf(b, column)));
  for (const row of groups.flat()) body.append(row);
}

/**
 * @param {HTMLTableRowElement} row
 * @param {string} label Empty takes the mark back.
 */
function mark(row, label) {
  if (!row.dataset.group) return;
  for (const each of groupLedBy.get(row) ?? [row]) {
    if (label) each.dataset.mark = label;
    else delete each.dataset.mark;
    for (const button of each.querySelectorAll(".marks button"))
      button.ariaPressed = String(button.textContent === label);
  }
  hasUnsavedMarks = true;
  summarize();
}

/**
 * @param {HTMLTableRowElement} row
 * @param {"nextElementSibling" | "previousElementSibling"} way
 */
function move(row, way) {
  let next = row[way];
  while (next && !next.checkVisibility()) next = next[way];
  /** @type {HTMLElement | null} */ (next)?.focus();
}

function saveMarks() {
  // With ./ before it, a name is the same file, and no spreadsheet runs it as a formula.
  const cell = (/** @type {string} */ name) =>
    `"${name.replace(/^(?=[^\p{L}\p{N}])/u, "./").replaceAll('"', '""')}"`;
  const lines = rows
    .filter((row) => row.dataset.mark)
    .map((row) => `${cell(textOf(row, FILE))},${row.dataset.mark}\r\n`);
  const href = URL.createObjectURL(new Blob(["\ufefffile,label\r\n", ...lines], { type: "text/csv" }));
  create("a", { href, download: "labels.csv" }).click();
  hasUnsavedMarks = false;
}

/** @type {Record<string, (row: HTMLTableRowElement) => void>} */
const KEYS = {
  j: (row) => move(row, "nextElementSibling"),
  k: (row) => move(row, "previousElementSibling"),
  s: (row) => row.classList.toggle("turned"),
  f: (row) => (mark(row, "fine"), KEYS.j(row)),
  h: (row) => (mark(row, "harmful"), KEYS.j(row)),
  u: (row) => mark(row, ""),
};

document.onkeydown = (event) => {
  const action = KEYS[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  const row = /** @type {HTMLTableRowElement | null} */ (
    /** @type {Element} */ (event.target).closest("tbody tr")
  );
  if (row) action(row);
  else [...body.rows].find((each) => each.checkVisibility())?.focus();
  event.preventDefault();
};
body.onclick = (/** @type {Event} */ event) => {
  const button = /** @type {Element} */ (event.target).closest("button");
  const row = button?.closest("tr");
  if (!button || !row) return;
  if (button.name) mark(row, row.dataset.mark === button.name ? "" : button.name);
  else KEYS.s(row);
};
addEventListener("beforeunload", (event) => hasUnsavedMarks && event.preventDefault());
byId("save").onclick = saveMarks;
for (const heading of headings.slice(1)) heading.onclick = () => sortBy(heading);
for (const group of groups) group.forEach(prepare);
sortBy(headings[SCORE]);
summarize();

export {};
