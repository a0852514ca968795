// The buttons under a picture.

function element(name, attributes = {}, ...children) {
  const made = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

// A button that flips a Bool trait of the Python widget.
function toggle(model, trait, label) {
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

// Back, forward and a slider. The frames are all in the browser already, so stepping needs no kernel.
function stepper(count, start, show) {
  const slider = element("input", { type: "range", min: 0, max: count - 1, value: start, "aria-label": "Step" });
  const position = element("span");
  const go = (step) => {
    slider.value = step; // The slider keeps it within bounds.
    position.textContent = `step ${slider.valueAsNumber + 1} of ${count}`;
    show(slider.valueAsNumber);
  };
  const button = (label, symbol, change) => {
    const made = element("button", { type: "button", "aria-label": label }, symbol);
    made.addEventListener("click", () => go(slider.valueAsNumber + change));
    return made;
  };
  slider.addEventListener("input", () => go(slider.valueAsNumber));
  go(start);
  return [button("Previous step", "◀", -1), button("Next step", "▶", 1), slider, position];
}
