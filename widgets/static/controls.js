// The buttons under a picture.

export function element(name, attributes = {}, ...children) {
  const made = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

// A button that flips a Bool trait of the Python widget.
export function toggle(model, trait, label) {
  const button = element("button", { type: "button" }, label);
  const update = () => button.setAttribute("aria-pressed", model.get(trait));
  button.addEventListener("click", () => {
    model.set(trait, !model.get(trait));
    model.save_changes();
  });
  model.on(`change:${trait}`, update);
  update();
  return button;
}

export function pushButton(label, symbol, act) {
  const button = element("button", { type: "button", "aria-label": label }, symbol);
  button.addEventListener("click", act);
  return button;
}

const PLAY_INTERVAL = 1500; // Milliseconds.

// Steps forward by itself, from the start if it is at the end, until the end or until the learner takes a step.
function player(slider, go) {
  let timer = null;
  const isAtEnd = () => slider.value === slider.max;
  const pause = () => {
    clearInterval(timer);
    timer = null;
    button.textContent = "Play";
  };
  const advance = () => {
    go(isAtEnd() ? 0 : slider.valueAsNumber + 1);
    if (isAtEnd() || !button.isConnected) pause();
  };
  const button = element("button", { type: "button", class: "tensorkit-play" }, "Play");
  button.addEventListener("click", () => {
    if (timer) return pause();
    timer = setInterval(advance, PLAY_INTERVAL);
    button.textContent = "Pause";
    advance();
  });
  return { button, pause };
}

// Back, forward and a slider. The frames are all in the browser already, so stepping needs no kernel.
export function stepper(count, start, show, canPlay = false) {
  const slider = element("input", { type: "range", min: 0, max: count - 1, value: start, "aria-label": "Step" });
  const position = element("span");
  const go = (step) => {
    slider.value = step; // The slider keeps it within bounds.
    position.textContent = `step ${slider.valueAsNumber + 1} of ${count}`;
    show(slider.valueAsNumber);
  };
  const play = player(slider, go);
  const take = (change) => {
    play.pause();
    go(slider.valueAsNumber + change);
  };
  slider.addEventListener("input", () => take(0));
  go(start);
  const arrows = [pushButton("Previous step", "◀", () => take(-1)), pushButton("Next step", "▶", () => take(1))];
  return [...arrows, ...(canPlay ? [play.button] : []), slider, position];
}
