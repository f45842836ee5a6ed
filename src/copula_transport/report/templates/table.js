const columns = (table?.columns ?? []).map((column) => ({ ...column, codes: unpacked(column.codes) }));
const nameColumns = columns.filter((column) => column.names);
const cellText = (column, row) => column.words[column.codes[row]];
const rowFacts = (row) =>
  columns.filter((column) => cellText(column, row)).map((column) => [column, cellText(column, row)]);

// In a table with one row for each series, the row of a name; otherwise -1.
function rowOf(name) {
  return nameColumns.length === 1 ? nameColumns[0].codes.indexOf(nameColumns[0].words.indexOf(name)) : -1;
}

const filterTable = table ? startTable() : () => {};

function startTable() {
  const PAGE = 20;
  const everyRow = Array.from({ length: table.n }, (_, row) => row);
  const texts = columns.filter((column) => column.style === "text");
  const clusters = columns.find((column) => column.style === "cluster");
  const known = new Set(nameColumns.flatMap((column) => column.words.slice(0, -1).map(folded)));
  let [sorted, found, start] = [everyRow, everyRow, 0];

  function show(first, count = PAGE) {
    const body = byId("table").tBodies[0];
    const end = Math.min(first + count, found.length);
    start = first;
    body.replaceChildren();
    for (const row of found.slice(start, end)) {
      const line = add(body, "tr");
      for (const column of columns) {
        const [cell, text] = [add(line, "td", "", column.style), cellText(column, row)];
        if (column.style === "cluster") addBadge(cell, text);
        else if (column.names && entries.length) addLink(cell, text);
        else cell.textContent = text;
      }
    }
    byId("count").textContent = found.length
      ? `${thousands(start + 1)}–${thousands(end)} of ${thousands(found.length)}`
      : "No match";
    byId("previous").disabled = start === 0;
    byId("next").disabled = end === found.length;
  }

  // For each row, how many of these columns hold a word that is accepted.
  function counter(among, accepts) {
    const hits = among.map((column) => column.words.map((word) => accepts(folded(word))));
    return (row) => among.reduce((sum, column, c) => sum + hits[c][column.codes[row]], 0);
  }

  // A whole name means that series alone, or a ticker such as "C" could never be found.
  function search() {
    const [query, only] = [folded(byId("search").value), byId("only").value];
    const terms = (query.includes(",") && !known.has(query) ? query.split(",").map(folded) : [query])
      .flatMap((term) => (known.has(term) ? [term] : term.split(/\s+/)))
      .filter(Boolean);
    const names = new Set(terms.filter((term) => known.has(term)));
    const named = counter(nameColumns, (word) => names.has(word));
    found = sorted.filter((row) => named(row) >= Math.min(names.size, nameColumns.length));
    for (const term of terms.filter((term) => !names.has(term))) {
      found = found.filter(counter(texts, (word) => word.includes(term)));
    }
    if (only) found = found.filter((row) => cellText(clusters, row) === only);
    remember({ search: byId("search").value, only });
    show(0);
  }

  function sortBy(column, heading) {
    const descending = heading.getAttribute("aria-sort") === "ascending";
    for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const { compare } = new Intl.Collator("en", { numeric: true });
    const order = column.style === "text" ? [...column.words].sort(compare) : column.words;
    const ranks = new Map(order.map((word, rank) => [word, descending ? -rank : rank]));
    const keys = column.words.map((word) => (word ? ranks.get(word) : table.n + 1));
    sorted = [...everyRow].sort((a, b) => keys[column.codes[a]] - keys[column.codes[b]]);
    search();
  }

  columns.forEach((column, c) => {
    const heading = byId("table").tHead.rows[0].cells[c];
    heading.replaceChildren();
    heading.dataset.title = column.title;
    add(heading, "button", column.title).onclick = () => sortBy(column, heading);
  });
  for (const word of clusters?.words.slice(0, -1) ?? []) add(byId("only"), "option", `Cluster ${word}`).value = word;
  byId("only").hidden = byId("only").length < 3;
  byId("controls").hidden = false;
  byId("cut")?.remove();
  byId("search").oninput = byId("only").onchange = search;
  byId("previous").onclick = () => show(start - PAGE);
  byId("next").onclick = () => show(start + PAGE);
  addEventListener("beforeprint", () => show(0, table.listed));
  addEventListener("afterprint", () => show(0));
  return (query, only = "") => {
    [byId("search").value, byId("only").value] = [query, only];
    search();
  };
}
