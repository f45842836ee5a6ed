// Each describer gets a picture's data, the pointer as shares of its area, and that area.
function cellAt(cells, x, y) {
  const [column, row] = [x, y].map((s) => Math.max(0, Math.min(cells.n - 1, Math.floor(s * cells.n))));
  const level = (cells.codes ??= unpacked(cells.levels))[row * cells.n + column];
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
    return value === null ? "" : `${title}\n${ranks}\n${value.toFixed(2)} times as often as by chance`;
  },
  trace: (data, x) => `${data.title}\n${data.texts[leastAt(data.x.map((place) => Math.abs(place - x)))]}`,
  points(data, x, y, area) {
    const limits = limitsOf(area);
    const gaps = data.x.map((_, i) => {
      const [left, top] = shares(limits, data.x[i], data.y[i]);
      return Math.hypot((left - x) * area.clientWidth, (top - y) * area.clientHeight);
    });
    const i = leastAt(gaps);
    if (!(gaps[i] < 30)) return "";
    const row = data.rows?.[i] ?? rowOf(data.names?.[i]);
    if (row < 0 || data.texts) return (data.texts ?? data.names)[i];
    return rowFacts(row).map(([column, text]) => `${column.title}: ${text}`).join("\n");
  },
};

const tip = byId("tip");
for (const area of document.querySelectorAll("[data-hover] .area")) {
  area.onpointermove = area.onpointerdown = ({ clientX, clientY }) => {
    const [data, box] = [pictureData(area.closest("[data-hover]")), area.getBoundingClientRect()];
    const [x, y] = [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
    tip.textContent = describers[data.kind](data, x, y, area);
    tip.hidden = !tip.textContent;
    tip.style.left = tip.style.top = 0;
    const beside = (at, size, room) => Math.max(0, at + size + 30 < room ? at + 14 : at - size - 14);
    const [width, height] = [tip.offsetWidth, tip.offsetHeight];
    tip.style.left = `${beside(clientX, width, innerWidth)}px`;
    tip.style.top = `${beside(clientY, height, innerHeight)}px`;
  };
  area.onpointerleave = ({ pointerType }) => (tip.hidden ||= pointerType !== "touch");
}
for (const event of ["scroll", "keydown"]) addEventListener(event, () => (tip.hidden = true));
