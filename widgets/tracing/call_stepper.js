// A stepper that goes into calls and out of them. Its slider runs over one level: the cell, or the calls of one line.

import { element, pushButton } from "./controls.js";

// `callers` has, for each frame, the number of the frame whose line made its call, or null for a line of the cell.
export function callStepper(callers, start, show) {
  const framesUnder = (caller) => [...callers.keys()].filter((frame) => callers[frame] === caller);
  const slider = element("input", { type: "range", min: 0, "aria-label": "Step" });
  const position = element("span");
  let current = start;
  const level = () => framesUnder(callers[current]);

  // Past either end of a call lies the line that made it.
  const move = (change) => go(level()[level().indexOf(current) + change] ?? callers[current]);
  const back = pushButton("Previous step", "◀", () => move(-1));
  const next = pushButton("Next step", "▶", () => move(1));
  const into = pushButton("Step into", "↓ Step into", () => go(framesUnder(current)[0]));
  const out = pushButton("Step out", "↑ Step out", () => go(callers[current]));
  next.title = "The next line, stepping over its calls";
  into.title = "Into the functions that this line called";
  out.title = "Back to the line that made this call";

  function go(frame) {
    current = frame ?? current;
    slider.max = level().length - 1;
    slider.value = level().indexOf(current);
    position.textContent = `step ${slider.valueAsNumber + 1} of ${level().length}`;
    // A disabled button would drop the keyboard's focus.
    into.setAttribute("aria-disabled", !callers.includes(current));
    out.setAttribute("aria-disabled", callers[current] === null);
    show(current);
  }

  slider.addEventListener("input", () => go(level()[slider.valueAsNumber]));
  go(start);
  return [back, next, into, out, slider, position];
}
