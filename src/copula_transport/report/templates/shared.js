// Users' text reaches the page only through textContent.
const byId = (id) => document.getElementById(id);
const { table, entries, colours } = JSON.parse(byId("content").textContent);
const thousands = (number) => number.toLocaleString("en-US");
const folded = (text) => text.trim().toLowerCase();

function add(parent, tag, text = "", className = "") {
  const child = parent.appendChild(document.createElement(tag));
  return Object.assign(child, { textContent: text, className });
}

function addBadge(parent, cluster) {
  add(parent, "span", cluster, "badge").style.background = colours[cluster % colours.length];
}

function unpacked({ size, bytes }) {
  const text = atob(bytes);
  const raw = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  return new (size === 2 ? Uint16Array : Uint32Array)(raw.buffer);
}

// What was typed belongs to this entry of the history, so that Back restores it with its effect.
const remembered = (key) => history.state?.[key] ?? "";
function remember(values) {
  try {
    history.replaceState({ ...history.state, ...values }, "");
  } catch {
    // Some previews, and very fast typing in Safari, refuse this.
  }
}

const pictureData = (picture) => (picture.data ??= JSON.parse(picture.dataset.hover));
const limitsOf = (area) => JSON.parse(area.dataset.limits ?? "[0,1,0,1]");

// Where a point of a chart lies, as shares of its plotting area from the top left.
function shares([left, right, top, bottom], x, y) {
  return [(x - left) / (right - left), (y - top) / (bottom - top)];
}
