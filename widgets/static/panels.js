// The panel above a picture. Tabs and the slider choose among frames that are already here, with no kernel.

import { attentionPanel } from "./attention.js";
import { element } from "./controls.js";
import { walkButton } from "./links.js";
import { iterationsPanel } from "./iterations.js";
import { stridesPanel } from "./stride_forms.js";

function tabsPanel({ panel, start, choose }) {
  const tabs = panel.labels.map((label) => element("button", { type: "button", role: "tab" }, label));
  const select = (chosen) => {
    tabs.forEach((tab, i) => {
      tab.setAttribute("aria-selected", i === chosen);
      tab.tabIndex = i === chosen ? 0 : -1;
    });
    choose(chosen);
  };
  tabs.forEach((tab, i) => {
    tab.addEventListener("click", () => select(i));
    tab.addEventListener("keydown", ({ key }) => {
      const next = i + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0);
      if (next === i || !tabs[next]) return;
      select(next);
      tabs[next].focus();
    });
  });
  select(start);
  return [element("div", { role: "tablist" }, ...tabs)];
}

function operationPanel(options) {
  return [element("div", { class: "tensorkit-operation-panel" }, ...tabsPanel(options), walkButton())];
}

function sliderPanel({ panel, start, choose }) {
  const last = panel.labels.length - 1;
  const slider = element("input", { type: "range", min: 0, max: last, value: start, "aria-label": panel.title });
  const position = element("b", { class: "tensorkit-stop" });
  const update = () => {
    position.textContent = `${panel.title} ${panel.labels[slider.value]}`;
    slider.setAttribute("aria-valuetext", panel.labels[slider.value]);
    choose(slider.valueAsNumber);
  };
  slider.addEventListener("input", update);
  update();
  return [element("div", {}, position, panel.labels[0], slider, panel.labels[last])];
}

export const PANELS = { tabs: tabsPanel, slider: sliderPanel, strides: stridesPanel };
PANELS.iterations = iterationsPanel;
PANELS.attention = (options) => attentionPanel(options, tabsPanel);
PANELS.operation = operationPanel;
