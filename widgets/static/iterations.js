// TrainingView's slider. The charts stay, and each stop has an overlay and the numbers for the layers' sentences.

import { element } from "./controls.js";

export function iterationsPanel({ model, panel, stage, showFrame }) {
  const { stops, forms, last } = panel;
  const slider = element("input", { type: "range", min: 0, max: stops.length - 1, value: 0, "aria-label": "Iteration" });
  const position = element("b", { class: "tensorkit-stop", style: "width: 135px" });

  function label() {
    const iteration = stops[slider.value].iteration.toLocaleString("en");
    position.textContent = `Iteration ${iteration}`;
    slider.setAttribute("aria-valuetext", iteration);
  }

  function show() {
    const { overlay, sentence, numbers } = stops[slider.value];
    showFrame({ svg: model.get("_scene").frames[0].svg, sentence });
    stage.querySelector(".at-iteration").innerHTML = overlay; // svg.py has escaped its text.
    stage.querySelectorAll(".layer").forEach((layer, column) => {
      const values = numbers[column].split(" ");
      layer.dataset.say = forms[column].map((words, i) => words + (values[i] ?? "")).join("");
    });
    label();
  }

  stage.addEventListener("click", (event) => {
    const chart = event.target.closest(".over-time")?.getBoundingClientRect();
    if (!chart) return;
    const distances = stops.map((stop) => Math.abs(stop.iteration - (last * (event.clientX - chart.x)) / chart.width));
    slider.value = distances.indexOf(Math.min(...distances));
    show();
  });
  slider.addEventListener("input", show);
  label();
  return [element("div", {}, position, slider)];
}
