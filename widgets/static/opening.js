// Boxes that open, close and are chosen, with no kernel. tensorkit/drawing/opening.py writes the formulas.

import { element } from "./controls.js";
import { isShown } from "./pointing.js";

const FORMULAS = {
  sum: (a, b) => a + b,
  product: (a, b) => a * b,
  max: Math.max,
  either: (isOpen, whenOpen, whenClosed) => (isOpen ? whenOpen : whenClosed),
};
const PRESSABLE = "[data-opens], [data-chooses]";
const LONGEST_CLICK = 5; // Pixels. A pointer that moved further was dragging the picture.

// `scene` is what Sheet.for_browser gave, and may have `details`: for each thing that can be chosen, a list of <svg>s.
// `resize(width, height)` is told the drawing's new size, and `point(cell)` what is now in the pressed box's place.
export function opening(stage, scene, { resize, point }) {
  const opened = new Set(scene.opened);
  const details = element("div", { class: "tensorkit-details", role: "region", "aria-label": "Details", hidden: "" });
  const all = (selector) => [...stage.querySelectorAll(selector)];
  let chosen = null;
  let values = [];

  // An operand is a number, the name of a box, or [n] for the value of an earlier formula.
  function valueOf(operand) {
    if (typeof operand === "string") return opened.has(operand);
    return Array.isArray(operand) ? values[operand[0]] : operand;
  }

  function stretch(part) {
    for (const [attribute, template] of part.dataset.stretch.split(";").map((pair) => pair.split("="))) {
      part.setAttribute(attribute, template.replace(/\{(\d+)\}/g, (_, number) => values[number]));
    }
  }

  // Call this whenever the drawing is replaced.
  function arrange() {
    values = [];
    for (const [kind, ...operands] of scene.formulas) values.push(FORMULAS[kind](...operands.map(valueOf)));
    const show = (part, isWanted) => part.setAttribute("display", isWanted ? "inline" : "none");
    for (const part of all("[data-while-open]")) show(part, opened.has(part.dataset.whileOpen));
    for (const part of all("[data-while-closed]")) show(part, !opened.has(part.dataset.whileClosed));
    for (const part of all("[data-chooses]")) part.classList.toggle("chosen", part.dataset.chooses === chosen);
    all("[data-stretch]").forEach(stretch);
    if (scene.size) resize(...scene.size.map((length) => Math.ceil(valueOf(length))));
  }

  function choose(name) {
    chosen = name;
    details.innerHTML = (scene.details?.[name] ?? []).join(""); // svg.py has escaped every piece of text in these.
    details.hidden = !details.firstChild;
    arrange();
  }

  function press(cell) {
    const pressed = cell?.closest(PRESSABLE);
    if (!pressed) return;
    const { opens, chooses } = pressed.dataset;
    if (opens && !opened.delete(opens)) opened.add(opens);
    choose(chooses ?? chosen);
    const isInItsPlace = (other) => other.dataset.opens === opens && isShown(other);
    point(isShown(cell) ? cell : (all("[data-opens][data-say]").find(isInItsPlace) ?? null));
    if (chooses) stage.dispatchEvent(new CustomEvent("tensorkit-choose", { detail: chooses }));
  }

  function setOpen(names, isOpen) {
    for (const name of names) isOpen ? opened.add(name) : opened.delete(name);
    arrange();
  }

  // Not "click": a camera captures the pointer, and the click then has lost its target.
  let down = null;
  stage.addEventListener("pointerdown", (event) => (down = event.button === 0 ? event : null));
  stage.addEventListener("pointerup", ({ clientX, clientY }) => {
    const isClick = down && Math.hypot(clientX - down.clientX, clientY - down.clientY) <= LONGEST_CLICK;
    if (isClick) press(down.target.closest(PRESSABLE));
    down = null;
  });

  const boxes = () => all("[data-opens]").map((box) => box.dataset.opens);
  return { details, arrange, choose, press, setOpen, boxes, valueOf };
}

export function resizeDrawing(svg, width, height) {
  svg.setAttribute("width", width);
  svg.setAttribute("height", height);
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
}
