const entryOf = new Map(entries.map((entry) => [entry.name, entry]));
const everyName = new Set([...entryOf.keys(), ...nameColumns.flatMap((column) => column.words.slice(0, -1))]);

function addLink(parent, name) {
  if (!everyName.has(name)) return add(parent, "b", name);
  add(parent, "button", name, "name").onclick = () => {
    byId("find").value = name;
    find();
    byId("found").focus();
    byId("finder").scrollIntoView();
  };
}

function addPicture(parent, kind, picture) {
  const copy = byId(`blank-${kind}`).content.firstElementChild.cloneNode(true);
  for (const part of copy.querySelectorAll("[data-field]")) {
    const value = picture[part.dataset.field];
    if (part.dataset.field === "src") Object.assign(part, { src: value, alt: `Copula of ${picture.title}` });
    else if (part.dataset.field === "path") part.setAttribute("d", value);
    else part.textContent = value;
  }
  parent.append(copy);
}

// Ring a series and its neighbours in every chart that shows series, and list those charts.
function mark(name, near) {
  for (const old of document.querySelectorAll(".mark")) old.remove();
  return [...document.querySelectorAll(".chart[data-hover]")].filter((chart) => {
    const { kind, names = [], x, y } = pictureData(chart);
    const own = names.indexOf(name);
    const spot = (i) => (kind === "matrix" ? [i + 0.5, own + 0.5] : [x[i], y[i]]);
    for (const area of own < 0 ? [] : chart.querySelectorAll(".area")) {
      for (const i of [...near.map((other) => names.indexOf(other)).filter((i) => i >= 0), own]) {
        const [left, top] = shares(limitsOf(area), ...spot(i)).map((share) => `${100 * share}%`);
        const ring = add(area, "i", "", i === own ? "mark own" : "mark");
        Object.assign(ring.style, { left, top });
        ring.dataset.name = names[i];
        if (i === own) add(ring, "span", name).style.translate = `-${left} 0`;
      }
    }
    return own >= 0;
  });
}

function portray(name) {
  const [card, entry, row] = [byId("found"), entryOf.get(name), rowOf(name)];
  const charts = mark(name, entry?.near.map(([other]) => other) ?? []);
  card.replaceChildren();
  Object.assign(card, { hidden: name === undefined, tabIndex: -1 });
  if (card.hidden) return;
  add(card, "h2", name);
  const facts = add(card, "p", "", "facts");
  for (const [column, text] of row < 0 ? [] : rowFacts(row).filter(([column]) => !column.names)) {
    const fact = add(facts, "span", `${column.title} `);
    column.style === "cluster" ? addBadge(fact, text) : add(fact, "b", text);
  }
  if (!entry) return add(card, "p", "The page has no room for this one's neighbours and pictures.", "note");
  const body = add(card, "div", "", "portrait");
  const [near, pictures] = [add(body, "div"), add(body, "div")];
  if (entry.near.length) add(near, "h3", "Closest");
  const list = add(near, "ol");
  for (const [other, remark] of entry.near) {
    const item = add(list, "li");
    addLink(item, other);
    item.append(" ");
    add(item, "small", remark);
  }
  addPicture(pictures, "trace", entry.trace);
  const gallery = add(pictures, "div", "", "gallery");
  for (const copula of entry.copulas) addPicture(gallery, "copula", copula);
  const links = add(card, "p", charts.length ? "Marked with its closest in: " : "", "facts note");
  for (const chart of charts) {
    const heading = chart.closest("section").querySelector("h2");
    add(links, "button", heading.textContent, "name").onclick = () => heading.scrollIntoView();
  }
  if (nameColumns.length > 1) {
    add(links, "button", "List all its pairs", "name").onclick = () => {
      filterTable(name);
      byId("search").focus();
    };
  }
}

function find() {
  const MOST = 8;
  const typed = byId("find").value;
  const query = folded(typed);
  const hits = query ? [...everyName].filter((name) => folded(name).includes(query)) : [];
  hits.sort((a, b) => folded(a).indexOf(query) - folded(b).indexOf(query) || a.length - b.length);
  const name = everyName.has(typed) ? typed : hits[0];
  const others = hits.filter((other) => other !== name);
  byId("matches").replaceChildren(query && !hits.length ? "No series has that name." : others.length ? "Also: " : "");
  for (const other of others.slice(0, MOST)) addLink(byId("matches"), other);
  if (others.length > MOST) byId("matches").append(`and ${thousands(others.length - MOST)} more`);
  remember({ find: typed });
  portray(name);
}

function restore() {
  filterTable(remembered("search"), remembered("only"));
  if (!entries.length) return;
  byId("finder").hidden = false;
  Object.assign(byId("find"), { value: remembered("find"), oninput: find });
  find();
}
restore();
addEventListener("pageshow", restore);
