"use strict";
// Names reach the page as text nodes only, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const [search, statusLine, results, drawing] = ["search", "status", "results", "drawing"].map(id => document.getElementById(id));
const explorer = results.parentElement, narrow = matchMedia("(max-width: 800px)");
const names = data.names, folded = names.map(fold);
const suggestions = data.rows.map(([source, target, score, chance, reason, paths, ways]) => ({ source, target, score, chance, reason, paths, ways }));
let chosen = null;

function fold(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

function make(tag, attributes, ...children) {
  const drawn = ["svg", "marker", "path", "line", "circle", "text", "title"].includes(tag);
  const element = document.createElementNS(drawn ? "http://www.w3.org/2000/svg" : "http://www.w3.org/1999/xhtml", tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function figureOf({ score, chance }) {
  if (chance === null) return String(Number(score.toPrecision(3)));
  return chance < 0.001 ? "<0.1%" : chance > 0.99 ? ">99%" : `${(100 * chance).toFixed(chance < 0.0995 ? 1 : 0)}%`;
}

// Best first, with a link that is offered from both of its ends listed once.
function likeliest(list) {
  const seen = new Set();
  return [...list].sort((a, b) => b.score - a.score).filter(({ source, target }) => {
    const key = data.mutual && target < source ? `${target} ${source}` : `${source} ${target}`;
    return !seen.has(key) && seen.add(key);
  });
}

// The suggestions to list, whether they come as nodes' own lists, and a sentence about them.
function find(typed) {
  const query = fold(typed);
  if (!query) return [likeliest(suggestions), false, suggestions.length ? "The likeliest links on this page." : "There is nothing to suggest."];
  const match = folded.map((name, node) => names[node] === typed ? 4 : name === query ? 3 : name.startsWith(query) ? 2 : +name.includes(query));
  const own = data.lists ? suggestions.filter(it => match[it.source]).sort((a, b) => match[b.source] - match[a.source]) : [];
  if (own.length) return [own, true, `Suggestions for ${counted(new Set(own.map(it => it.source)).size, "matching node")}.`];
  const others = likeliest(suggestions.filter(it => match[it.source] || match[it.target]));
  return [others, false, others.length ? `That name is in ${counted(others.length, "suggestion")}.` : "No suggestion on this page has that name."];
}

function update() {
  const [list, grouped, sentence] = find(search.value.trim());
  statusLine.textContent = sentence;
  results.replaceChildren();
  results.scrollTop = 0;
  chosen = null;
  drawing.hidden = true;
  extend(list, grouped, 0);
  results.querySelector(".suggestion")?.click();
}

function extend(list, grouped, start) {
  const stop = start + (narrow.matches ? 10 : 50);
  list.slice(start, stop).forEach((suggestion, place) => {
    const [source, target] = [suggestion.source, suggestion.target].map(node => make("bdi", {}, names[node]));
    if (grouped && suggestion.source !== list[start + place - 1]?.source) results.append(make("h3", {}, source));
    const ends = grouped ? [target] : [source, make("span", { class: "joint" }, data.mutual ? "–" : "→"), target];
    const button = make("button", { class: "suggestion", "aria-pressed": false },
      make("span", {}, ...ends), make("b", {}, figureOf(suggestion)), make("span", { class: "small" }, suggestion.reason));
    button.onclick = () => {
      chosen?.button.setAttribute("aria-pressed", false);
      button.setAttribute("aria-pressed", true);
      chosen = { button, suggestion };
      draw();
    };
    results.append(button);
  });
  if (stop < list.length) {
    const more = results.appendChild(make("button", { id: "more" }, "Show more"));
    more.onclick = () => { more.remove(); extend(list, grouped, stop); };
  }
}

function line([x1, y1], [x2, y2], way, kind = "") {
  const trim = 11 / Math.max(Math.hypot(x2 - x1, y2 - y1), 22), dx = (x2 - x1) * trim, dy = (y2 - y1) * trim;
  const head = ends => ends.includes(way) ? "url(#arrow)" : "none";
  return make("line", { class: kind, x1: x1 + dx, y1: y1 + dy, x2: x2 - dx, y2: y2 - dy, "marker-start": head("<="), "marker-end": head(">=") });
}

// The suggested link runs along the top, and each path takes a lane below it.
function draw() {
  if (!chosen) return;
  const { source, target, paths, ways } = chosen.suggestion, laneHeight = 62;
  if (narrow.matches) chosen.button.after(drawing); else explorer.append(drawing);
  const svg = make("svg", { height: 48 + laneHeight * paths.length, role: "img", "aria-label": "The paths between the two nodes" },
    make("marker", { id: "arrow", viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse", orient: "auto-start-reverse" },
      make("path", { d: "M0 0L10 5L0 10z" })));
  drawing.hidden = false;
  drawing.replaceChildren(make("div", { class: "ends" }, make("bdi", {}, names[source]), make("bdi", {}, names[target])), svg,
    make("figcaption", { class: "small" }, paths.length ? "Dashed: the suggested link. Solid: known links that connect its ends." : "No short path joins them."));
  const width = svg.clientWidth, ends = [[10, 18], [width - 10, 18]], labels = [];
  svg.append(line(...ends, data.directed ? ">" : "-", "new"));
  paths.forEach((path, lane) => {
    const crowded = path.length > 3, step = width / 2 / Math.max(path.length - 1, 1) * (crowded ? 1.5 : 0.92);
    const points = path.map((_, place) => [width / 2 + step * (place - (path.length - 1) / 2), 18 + laneHeight * (lane + 1)]);
    [ends[0], ...points].forEach((point, place) => svg.append(line(point, points[place] ?? ends[1], ways[lane]?.[place] ?? "-")));
    points.forEach(([x, y], place) => {
      const letters = [...names[path[place]]], room = Math.max(4, Math.floor(step * (crowded ? 2 : 1) / 7.2));
      const name = letters.length > room ? letters.slice(0, room - 1).join("") + "…" : letters.join("");
      labels.push(make("circle", { cx: x, cy: y, r: 6 }),
        make("text", { x, y: y + (crowded && place % 2 ? -12 : 22) }, name, make("title", {}, names[path[place]])));
    });
  });
  svg.append(...labels, ...ends.map(([cx, cy]) => make("circle", { class: "end", cx, cy, r: 9 })));
}

search.addEventListener("input", update);
addEventListener("resize", draw);
update();
