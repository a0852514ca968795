// A window onto a tensor's elements, as a table. Typing an index moves it, so any element can be read.

import { element } from "./controls.js";

const [MOST_ROWS, MOST_COLUMNS] = [8, 7];

function decoded([width, text]) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new (width === 4 ? Float32Array : Float64Array)(bytes.buffer);
}

function written(number, figures) {
  if (!Number.isFinite(number)) return Number.isNaN(number) ? "nan" : `${number < 0 ? "-" : ""}inf`;
  const rounded = Number(number.toPrecision(figures));
  return rounded && (Math.abs(rounded) < 1e-4 || Math.abs(rounded) >= 1e9) ? rounded.toExponential() : String(rounded);
}

// The fewest figures that tell it from every other number of its dtype.
function exactly(number, isSingle) {
  let figures = 1;
  const readBack = () => (isSingle ? Math.fround : Number)(Number(number.toPrecision(figures)));
  while (Number.isFinite(number) && readBack() !== number) figures++;
  return written(number, figures);
}

// Up to `most` positions along an axis, around `at`.
function around(at, size, most) {
  const first = Math.max(0, Math.min(size - most, at - Math.floor(most / 2)));
  return Array.from({ length: Math.min(size, most) }, (_, step) => first + step);
}

// An index as Python takes it, or null if it is none of this shape's.
function parsed(typed, shape) {
  const parts = typed.split(/[\s,[\]()]+/).filter(Boolean).map(Number);
  const fits = (at, axis) => Number.isInteger(at) && -shape[axis] <= at && at < shape[axis];
  return parts.length === shape.length && parts.every(fits) ? parts.map((at, axis) => (at + shape[axis]) % shape[axis]) : null;
}

export function elementTable({ title, shape, key, summary }, encoded, absence) {
  const shapeText = `(${shape.join(", ")}${shape.length === 1 ? "," : ""})`;
  const heading = element("div", {}, element("b", {}, title), shape.length ? `, shape ${shapeText}` : "");
  const whole = element("div", { class: "tensorkit-elements" }, heading);
  if (!encoded) {
    whole.append(key ? absence || "Waiting for the kernel…" : `${summary}. Its elements were not copied.`);
    return whole;
  }
  const numbers = decoded(encoded);
  const at = (index) => numbers[index.reduce((flat, each, axis) => flat * shape[axis] + each, 0)];
  const exact = (index) => exactly(at(index), encoded[0] === 4);
  if (!shape.length || !numbers.length) {
    whole.append(numbers.length ? exact([]) : "It has no elements.");
    return whole;
  }
  const largest = numbers.reduce((most, each) => (Number.isFinite(each) ? Math.max(most, Math.abs(each)) : most), 0);
  const [table, answer] = [element("table"), element("span", { role: "status" })];
  const field = element("input", { "aria-label": `Index into ${title}`, spellcheck: "false" });

  function cell(index, isChosen) {
    const number = at(index);
    const made = element("td", isChosen ? { class: "chosen" } : {}, written(number, Number.isInteger(number) ? 9 : 4));
    const color = !Number.isFinite(number) ? "224 53 43" : number < 0 ? "74 144 201" : "229 138 38";
    made.style.background = `rgb(${color} / ${Number.isFinite(number) ? (0.5 * Math.abs(number)) / (largest || 1) : 0.6})`;
    made.addEventListener("click", () => go(index));
    return made;
  }

  function show(index) {
    const columns = around(index.at(-1), shape.at(-1), MOST_COLUMNS);
    const rows = shape.length > 1 ? around(index.at(-2), shape.at(-2), MOST_ROWS).map((i) => [...index.slice(0, -2), i]) : [[]];
    const header = (words) => element("th", {}, words);
    const line = (start) => {
      const cells = columns.map((j) => cell([...start, j], `${[...start, j]}` === `${index}`));
      return element("tr", {}, header(start.join(", ")), ...cells);
    };
    table.replaceChildren(element("tr", {}, header(""), ...columns.map(header)), ...rows.map(line));
    answer.textContent = `is ${exact(index)}`;
  }

  function go(index) {
    field.value = index.join(", ");
    show(index);
  }

  field.addEventListener("input", () => {
    const index = parsed(field.value, shape);
    if (index) show(index);
    else answer.textContent = `is no index into shape ${shapeText}`;
  });
  go(shape.map(() => 0));
  whole.append(table, element("label", {}, "The element at", field, answer));
  return whole;
}
