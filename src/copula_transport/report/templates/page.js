"use strict";
// Users' text reaches the page only through textContent.
const byId = (id) => document.getElementById(id);
const { columns, order, colours } = JSON.parse(byId("rows").textContent);
const thousands = (number) => number.toLocaleString("en-US");

function cellText(column, row) {
  const value = column.values[row];
  if (column.style === "text") return column.words[value] ?? "";
  if (value === null) return "–";
  if (column.style === "fixed") return value.toFixed(3);
  if (column.style === "p") return value < 0.001 ? value.toExponential(1) : String(value);
  return thousands(value);
}

function add(parent, tag, text = "", className = "") {
  const child = parent.appendChild(document.createElement(tag));
  return Object.assign(child, { textContent: text, className });
}

// The table holds one page of rows at a time.
const PAGE = 20;
const everyRow = order ?? columns[0].values.map((_, row) => row);
const textColumns = columns.filter((column) => column.style === "text");
let sorted = everyRow;
let found = everyRow;
let start = 0;

function showPage(first) {
  start = first;
  const body = byId("table").tBodies[0];
  body.replaceChildren();
  for (const row of found.slice(start, start + PAGE)) {
    const line = add(body, "tr");
    for (const column of columns) {
      const cell = add(line, "td", "", column.style);
      const badge = column.style === "cluster";
      const content = add(cell, "span", cellText(column, row), badge ? "badge" : "");
      if (badge) content.style.background = colours[column.values[row]];
    }
  }
  const end = Math.min(start + PAGE, found.length);
  byId("count").textContent = found.length
    ? `${thousands(start + 1)}–${thousands(end)} of ${thousands(found.length)}`
    : "No match";
  byId("previous").disabled = start === 0;
  byId("next").disabled = end === found.length;
}

function search() {
  const query = byId("search").value.trim().toLowerCase();
  const matching = (accepts) => {
    const hits = textColumns.map((column) => column.words.map((w) => accepts(w.toLowerCase())));
    return (row) => textColumns.some((column, c) => hits[c][column.values[row]]);
  };
  const only = byId("only")?.value;
  found = only ? sorted.filter((row) => columns[1].values[row] === Number(only)) : sorted;
  if (query) {
    const terms = query.split(/\s+/);
    for (const term of terms) found = found.filter(matching((word) => word.includes(term)));
    // Whole names come first, or a ticker such as "C" could never be found.
    const whole = [query, ...terms].map((term) => matching((word) => word === term));
    const score = new Map(found.map((row) => [row, whole.filter((test) => test(row)).length]));
    found.sort((a, b) => score.get(b) - score.get(a));
  }
  showPage(0);
}

function sortBy(column, heading) {
  const descending = heading.getAttribute("aria-sort") === "ascending";
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  let keys = column.values;
  if (column.style === "text") {
    const { compare } = new Intl.Collator("en", { numeric: true });
    const ranks = new Map([...column.words].sort(compare).map((word, rank) => [word, rank]));
    keys = keys.map((code) => (column.words[code] ? ranks.get(column.words[code]) : null));
  }
  const sign = descending ? -1 : 1;
  const missing = (row) => Number(keys[row] === null);
  sorted = [...everyRow].sort((a, b) => missing(a) - missing(b) || sign * (keys[a] - keys[b]));
  search();
}

for (const column of columns) {
  const heading = add(byId("table").tHead.rows[0], "th", "", column.style);
  add(heading, "button", column.title).onclick = () => sortBy(column, heading);
}
byId("search").oninput = search;
byId("only")?.addEventListener("change", search);
byId("previous").onclick = () => showPage(start - PAGE);
byId("next").onclick = () => showPage(start + PAGE);
search();

// Each describer gets a picture's data, the pointer as shares of its size, and that size.
function cellAt(cells, x, y) {
  const [column, row] = [x, y].map((s) => Math.max(0, Math.min(cells.n - 1, Math.floor(s * cells.n))));
  const bytes = (cells.bytes ??= atob(cells.levels));
  const at = 2 * (row * cells.n + column);
  const level = bytes.charCodeAt(at) + 256 * bytes.charCodeAt(at + 1);
  return { row, column, value: level === 65535 ? null : cells.low + level * cells.step };
}

const leastAt = (values) => values.reduce((best, value, i) => (value < values[best] ? i : best), 0);

const describers = {
  matrix({ cells, names, clusters, quantity }, x, y) {
    const { row, column, value } = cellAt(cells, x, y);
    const name = (i) => (clusters ? `${names[i]} (cluster ${clusters[i]})` : names[i]);
    const decimals = Math.max(3, Math.floor(-Math.log10(cells.step)) - 1);
    return `${name(row)}\n${name(column)}\n${quantity}: ${value?.toFixed(decimals) ?? "none"}`;
  },
  copula({ cells, title }, x, y) {
    const { row, column, value } = cellAt(cells, x, y);
    const band = (i) => `${Math.round((100 * i) / cells.n)}–${Math.round((100 * (i + 1)) / cells.n)}%`;
    const ranks = `Ranks ${band(column)} with ${band(cells.n - 1 - row)}`;
    return `${title}\n${ranks}\n${value.toFixed(2)} times as often as by chance`;
  },
  trace(data, x) {
    const i = leastAt(data.x.map((place) => Math.abs(place - x)));
    return `${data.title}\n${data.times[i]}: ${data.values[i]}`;
  },
  points(data, x, y, box) {
    const gaps = data.x.map((px, i) => Math.hypot((px - x) * box.width, (data.y[i] - y) * box.height));
    const i = leastAt(gaps);
    if (!(gaps[i] < 30)) return "";
    if (data.texts) return data.texts[i];
    const filled = columns.filter((column) => cellText(column, data.rows[i]));
    return filled.map((column) => `${column.title}: ${cellText(column, data.rows[i])}`).join("\n");
  },
};

const tip = byId("tip");
for (const picture of document.querySelectorAll("[data-hover]")) {
  let data;
  picture.onpointermove = picture.onpointerdown = ({ clientX, clientY }) => {
    data ??= JSON.parse(picture.firstElementChild.textContent);
    const box = picture.getBoundingClientRect();
    const [x, y] = [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
    tip.textContent = describers[picture.dataset.hover](data, x, y, box);
    tip.hidden = !tip.textContent;
    tip.style.left = tip.style.top = 0;
    const beside = (at, size, room) => Math.max(0, at + size + 30 < room ? at + 14 : at - size - 14);
    const [width, height] = [tip.offsetWidth, tip.offsetHeight];
    tip.style.left = `${beside(clientX, width, innerWidth)}px`;
    tip.style.top = `${beside(clientY, height, innerHeight)}px`;
  };
  picture.onpointerleave = ({ pointerType }) => (tip.hidden ||= pointerType !== "touch");
}
addEventListener("scroll", () => (tip.hidden = true));
