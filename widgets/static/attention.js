// AttentionView. Python has drawn each tab and written every number and sentence; this looks up the chosen ones.

import { element } from "./controls.js";

// The reverse of `_written` in attention/scene.py, and the same as `Sheets.fill` in explain/attention/sheets.py.
function sheetReader({ names, matrices, digits, texts }) {
  const allTexts = texts.split("\n");
  const parsed = matrices.map((matrix) => matrix.split(" "));

  function lookUp(head, name, row, column) {
    const [rows, columns, written] = parsed[head.fields[names.indexOf(name)]];
    const places = written.length / (rows * columns);
    const start = (Math.min(row, rows - 1) * columns + Math.min(column, columns - 1)) * places;
    let code = 0;
    for (const digit of written.slice(start, start + places)) code = code * digits.length + digits.indexOf(digit);
    return allTexts[code];
  }

  return function fill(text, head, row, column) {
    const lookedUp = (_, name) => (name ? fill(lookUp(head, name, row, column), head, row, column) : "{");
    return text.replace(/\{\{|\{([\w-]+)\}/g, lookedUp);
  };
}

function repeatRow(table) {
  const [count, height] = table.dataset.repeat.split(" ").map(Number);
  for (let number = 1; number < count; number++) {
    const row = table.appendChild(table.firstChild.cloneNode(true));
    row.dataset.column = number;
    row.setAttribute("transform", `translate(0 ${number * height})`);
  }
}

function fillSlots(stage, fill) {
  for (const part of stage.querySelectorAll("[data-text], [data-class], [data-bar], [data-path]")) {
    const { row, column } = part.closest("[data-column]")?.dataset ?? {};
    const filled = (text) => fill(text, row, column);
    const slots = part.dataset;
    if (slots.text) part.textContent = filled(slots.text);
    if (slots.class) part.setAttribute("class", filled(slots.class));
    if (slots.sentence) part.dataset.say = filled(slots.sentence);
    if (slots.path) part.setAttribute("d", filled(slots.path));
    if (slots.bar) part.setAttribute("width", Math.max(0, Math.min(1, Number(filled(slots.bar)) || 0)) * slots.longest);
  }
}

// The map is an image, so it gets an invisible square over each cell to point at.
function makeCellsPointable(map, head, fill) {
  const [rows, columns, side] = map.dataset.grid.split(" ").map(Number);
  for (let row = 0; row < rows; row++) {
    const query = Math.max(row * head.block, head.kept[0]);
    const canBeChosen = query < Math.min((row + 1) * head.block, head.kept[1]);
    for (let column = 0; column < columns; column++) {
      const cell = document.createElementNS(map.namespaceURI, "rect");
      const attributes = { class: "map-cell", x: column * side, y: row * side, width: side, height: side };
      for (const [name, value] of Object.entries(attributes)) cell.setAttribute(name, value);
      Object.assign(cell.dataset, { say: fill("{say-cell}", row, column), keys: `query${row} key${column}` });
      if (canBeChosen) cell.dataset.chooses = `query ${query} ${column}`;
      map.append(cell);
    }
  }
}

function labeledSelect(label, onChange) {
  const select = element("select", { "aria-label": label });
  select.addEventListener("change", () => onChange(Number(select.value)));
  const whole = element("label", {}, label, select);
  function show(options, chosen) {
    const option = ([value, words]) => element("option", { value }, words);
    if (select.dataset.options !== String(options)) select.replaceChildren(...options.map(option));
    select.dataset.options = options;
    select.value = chosen;
    whole.style.display = options.length > 1 ? "" : "none";
  }
  return { whole, show };
}

export function attentionPanel({ panel, stage, showFrame, point }, tabsPanel) {
  const read = sheetReader(panel);
  let { tab, query } = panel.start;
  let head = null;

  const headsOf = (layer) => panel.heads.filter(({ place }) => place[0] === layer);
  const shownQuery = () => Math.max(head.kept[0], Math.min(head.kept[1] - 1, query));
  const fill = (text, row = shownQuery() - head.kept[0], column = 0) => read(text, head, row, column);
  const chooser = (name) => stage.querySelector(`[data-chooses="${name}"]`);

  function chooseHead(layer, number) {
    head = headsOf(layer).find(({ place }) => place[1] === number) ?? headsOf(layer)[0];
  }

  function showMap(map, thumbnail) {
    if (thumbnail) map.querySelector("image").setAttribute("href", thumbnail.querySelector("image").getAttribute("href"));
    const outline = map.querySelector(".chosen-row");
    outline.setAttribute("y", Math.floor(shownQuery() / head.block) * outline.getAttribute("height"));
    makeCellsPointable(map, head, fill);
  }

  function show() {
    const drawings = head.tabs[tab].map((number) => panel.drawings[number]).join("");
    showFrame({ svg: `<div class="tensorkit-attention">${drawings}</div>`, sentence: fill(panel.sentences[tab]) });
    stage.querySelectorAll("[data-repeat]").forEach(repeatRow);
    fillSlots(stage, fill);
    const [map, thumbnail] = [stage.querySelector(".large-map"), chooser(`head ${head.place.join(" ")}`)];
    if (map) showMap(map, thumbnail);
    stage.querySelector(".current")?.classList.remove("current");
    (map ? thumbnail : chooser(`query ${shownQuery()}`))?.classList.add("current");

    const [layer, number] = head.place;
    const kept = Array.from({ length: head.kept[1] - head.kept[0] }, (_, row) => row);
    layers.show(Object.entries(panel.layers).map(([key, name]) => [key, name ? `${key} (${name})` : key]), layer);
    heads.show(headsOf(layer).map(({ place }) => [place[1], place[1]]), number);
    queries.show(kept.map((row) => [head.kept[0] + row, fill("{query}", row)]), shownQuery());
  }

  const thenShow = (change) => (value) => {
    change(value);
    show();
  };
  const layers = labeledSelect("layer", thenShow((layer) => chooseHead(layer, head.place[1])));
  const heads = labeledSelect("head", thenShow((number) => chooseHead(head.place[0], number)));
  const queries = labeledSelect("query", thenShow((position) => (query = position)));
  stage.addEventListener("tensorkit-choose", ({ detail }) => {
    const [kind, first, second] = detail.split(" ");
    if (kind === "head") chooseHead(Number(first), Number(second));
    else query = Number(first);
    show();
    point(chooser(detail)); // So that the keyboard stays where it was.
  });

  chooseHead(...panel.start.place);
  const tabs = tabsPanel({ panel, start: tab, choose: thenShow((chosen) => (tab = chosen)) });
  return [...tabs, element("div", { class: "tensorkit-choices" }, layers.whole, heads.whole, queries.whole)];
}
