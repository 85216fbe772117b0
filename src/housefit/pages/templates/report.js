const table = document.getElementById("students");
const search = document.getElementById("search");
const more = document.getElementById("more");
const rows = [...table.tBodies[0].rows];
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const words = new Map(rows.map((row) => [row, fold([...row.cells].map((cell) => cell.textContent).join(" "))]));
let most = 200; // laying out a thousand wide rows at every keystroke would lag

function show() {
  const wanted = fold(search.value).split(/\s+/);
  let found = 0;
  for (const row of rows) {
    const matches = wanted.every((word) => words.get(row).includes(word));
    found += matches;
    row.hidden = !matches || found > most;
  }
  more.hidden = found <= most;
  document.getElementById("count").textContent = `Showing ${Math.min(found, most)} of ${rows.length}`;
}

const collator = new Intl.Collator(undefined, { numeric: true });
for (const head of table.tHead.rows[0].cells) {
  head.addEventListener("click", () => {
    const direction = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of head.parentNode.cells) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    const texts = new Map(rows.map((row) => [row, row.cells[head.cellIndex].textContent.trim()]));
    const numeric = [...texts.values()].every((text) => !isNaN(text));
    const value = (row) => (texts.get(row) === "" ? -1 : Number(texts.get(row)));
    rows.sort((a, b) => direction * (numeric ? value(a) - value(b) : collator.compare(texts.get(a), texts.get(b))));
    table.tBodies[0].append(...rows);
    show();
  });
}
for (const link of document.querySelectorAll("[data-search]")) {
  link.addEventListener("click", () => {
    search.value = link.dataset.search;
    search.scrollIntoView();
    show();
  });
}
// JupyterLab refuses links from a page like this one, so they are made only where they work.
if (location.protocol === "file:" && /\/reports\/[^/]+\/index\.html$/.test(location.pathname)) {
  for (const link of document.querySelectorAll("[data-href]")) link.href = link.dataset.href;
}
for (const button of document.querySelectorAll("button")) button.disabled = false;
document.getElementById("no-script").hidden = true;
document.getElementById("tools").hidden = false;
more.addEventListener("click", () => {
  most = Infinity;
  show();
});
search.addEventListener("input", show);
show();
