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

// `currentScene()` is what Sheet.for_browser gave. It may also have `details`: for each box that can be chosen, some
// cards, each a list of numbers of `pieces`. Those of the `chosen` box show at first, or else of the `suggested` one.
// `resize(width, height)` is told the drawing's new size, and `point(cell)` what is now in the pressed box's place.
export function opening(stage, currentScene, { resize, point }) {
  const details = element("div", { class: "tensorkit-details", role: "region", "aria-label": "Details", hidden: "" });
  const all = (selector) => [...stage.querySelectorAll(selector)];
  let scene, opened, chosen, values;
  begin();

  function begin() {
    scene = currentScene();
    opened = new Set(scene.opened);
    showDetails(scene.chosen ?? null);
  }

  function showDetails(name) {
    chosen = name;
    const card = (numbers) => `<div>${numbers.map((number) => scene.pieces[number]).join("")}</div>`;
    // svg.py has escaped every piece of text in these.
    details.innerHTML = (scene.details?.[name ?? scene.suggested] ?? []).map(card).join("");
    details.hidden = !details.firstChild;
    details.classList.toggle("suggested", !name);
    details.scrollTop = 0;
  }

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
    showDetails(name);
    arrange();
  }

  function press(cell) {
    const pressed = cell?.closest(PRESSABLE);
    if (!pressed) return;
    const { opens, chooses } = pressed.dataset;
    if (opens && !opened.delete(opens)) opened.add(opens);
    choose(chooses ?? chosen);
    const isInItsPlace = (other) => other.dataset.opens === opens && isShown(other);
    const now = isShown(cell) ? cell : (all("[data-opens][data-say]").find(isInItsPlace) ?? null);
    if (stage.scrollHeight > stage.clientHeight + 8) now?.scrollIntoView({ block: "nearest", inline: "nearest" });
    point(now);
    if (chooses) stage.dispatchEvent(new CustomEvent("tensorkit-choose", { detail: chooses }));
  }

  function setOpen(names, isOpen) {
    if (scene !== currentScene()) begin(); // Python has drawn the picture anew.
    for (const name of names) isOpen ? opened.add(name) : opened.delete(name);
    arrange();
  }

  onPress(stage, press);

  const boxes = () => all("[data-opens]").map((box) => box.dataset.opens);
  return { details, arrange, choose, press, setOpen, boxes, valueOf };
}

export function onPress(stage, press) {
  // Not "click": a camera captures the pointer, and the click then has lost its target.
  let down = null;
  stage.addEventListener("pointerdown", (event) => (down = event.button === 0 ? event : null));
  stage.addEventListener("pointerup", ({ clientX, clientY }) => {
    const isClick = down && Math.hypot(clientX - down.clientX, clientY - down.clientY) <= LONGEST_CLICK;
    if (isClick) press(down.target.closest(PRESSABLE));
    down = null;
  });
}

export function resizeDrawing(svg, width, height) {
  svg.setAttribute("width", width);
  svg.setAttribute("height", height);
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
}
