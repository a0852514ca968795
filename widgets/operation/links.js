// OperationView's links have a direction: a cell lists the cells that it lights. Its panel can point at each result in turn.

import { element } from "./controls.js";

const WALK_INTERVAL = 900; // Milliseconds.

// "0-3 8" is the cells 0, 1, 2, 3 and 8.
function isAmong(ranges) {
  const ends = ranges?.split(" ").map((range) => range.split("-").map(Number)) ?? [];
  return (number) => ends.some(([first, last = first]) => first <= number && number <= last);
}

export function lightLinks(stage, pointed) {
  const [isLit, isPale] = [isAmong(pointed?.dataset.lit), isAmong(pointed?.dataset.pale)];
  for (const cell of stage.querySelectorAll("[data-cell]")) {
    const number = Number(cell.dataset.cell);
    cell.classList.toggle("lit", cell === pointed || isLit(number));
    cell.classList.toggle("pale", isPale(number));
  }
}

// Points at one element of the result after another, which makes a convolution's window slide.
export function walkButton() {
  const button = element("button", { type: "button", class: "tensorkit-play" }, "Play");
  const stage = () => button.closest(".tensorkit-widget").querySelector(".tensorkit-stage");
  let timer = null;
  const pause = () => {
    clearInterval(timer);
    timer = null;
    button.textContent = "Play";
  };
  const results = () => [...stage().querySelectorAll("[data-result]")];
  const pointedAt = () => results().findIndex((cell) => cell.classList.contains("pointed"));
  const pointAt = (cell) => cell.dispatchEvent(new PointerEvent("pointermove", { bubbles: true }));
  const advance = () => {
    const next = button.isConnected && results()[pointedAt() + 1];
    if (next) pointAt(next);
    else pause();
  };
  const yieldToReader = (event) => event.isTrusted && pause();
  button.addEventListener("click", () => {
    if (timer) return pause();
    if (!results().length) return;
    timer = setInterval(advance, WALK_INTERVAL);
    button.textContent = "Pause";
    pointAt(results()[pointedAt() + 1] ?? results()[0]);
    for (const kind of ["pointermove", "keydown"]) stage().addEventListener(kind, yieldToReader);
  });
  return button;
}
