// Only some rows are in the document at a time, so that a table of 50,000 stays quick.
for (const section of document.querySelectorAll("section.rows")) {
  const part = (selector) => section.querySelector(selector);
  const rows = JSON.parse(part("script").textContent);
  const headings = [...section.querySelectorAll("th")];
  const [filter, order, more, step] = [part("input"), part("select"), part(".more"), +section.dataset.step];
  const words = new Map(rows.map((row) => [row, row.map((cell) => cell[1]).join(" ").normalize("NFKC").toLowerCase()]));
  const collator = new Intl.Collator(undefined, { numeric: true });
  let [sorted, limit] = [rows, step];

  function draw() {
    const wanted = filter.value.normalize("NFKC").toLowerCase().split(/\s+/);
    const found = sorted.filter((row) => wanted.every((word) => words.get(row).includes(word)));
    const cell = ([, , html], n) => `<td class="${headings[n].className}" data-label="${headings[n].dataset.label}">${html}</td>`;
    part("tbody").innerHTML = found.slice(0, limit).map((row) => `<tr>${row.map(cell).join("")}</tr>`).join("");
    part("output").textContent = `${found.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")}`;
    more.hidden = found.length <= limit;
  }

  // The order's value is a column's number from 1, and negative for a falling order.
  function sort() {
    const [column, sign] = [Math.abs(order.value) - 1, Math.sign(order.value)];
    const key = (row) => row[column][0] ?? (row[column][1] || null);
    const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
    const emptyLast = (a, b) => (a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b));
    sorted = sign ? [...rows].sort((a, b) => emptyLast(key(a), key(b))) : rows;
    headings.forEach((heading, n) => (heading.ariaSort = n !== column ? null : sign > 0 ? "ascending" : "descending"));
    draw();
  }

  headings.forEach((heading, n) => {
    heading.onclick = () => ((order.value = +order.value === n + 1 ? -n - 1 : n + 1), sort());
  });
  order.onchange = sort;
  filter.oninput = () => ((limit = step), draw());
  more.onclick = () => ((limit += step), draw());
  part(".tools").hidden = rows.length < 2;
  draw();
}
