// The panel above a picture. Tabs and the slider choose among frames that are already here, with no kernel.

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

// Python owns the state. The fields show it again after each change, but keep a refused text so that it can be mended.
function stridesPanel({ model, ask }) {
  const input = (name, attributes) => element("input", { "aria-label": name, spellcheck: "false", ...attributes });
  const labelled = (words, field) => element("label", {}, words, field);
  const form = (send, ...children) => {
    const made = element("form", { novalidate: "" }, ...children);
    made.addEventListener("submit", (event) => (event.preventDefault(), send()));
    return made;
  };
  const fields = { shape: input("shape"), strides: input("strides"), offset: input("offset", { type: "number" }) };
  const view = input("shape to view as");
  const operation = input("operation", { class: "tensorkit-wide", placeholder: "or type one: [1:, ::2]" });
  const examples = element("select", { "aria-label": "operations" });
  const undo = element("button", { type: "button" }, "Undo");
  const geometry = () => JSON.stringify(Object.values(fields).map((field) => field.value));

  examples.addEventListener("change", () => (operation.value = examples.value));
  undo.addEventListener("click", () => ask("undo", ""));
  const update = () => {
    const panel = model.get("_panel");
    for (const [name, field] of Object.entries({ ...fields, view })) field.value = panel[name];
    const options = panel.examples.map((code) => element("option", {}, code));
    examples.replaceChildren(element("option", { value: "" }, "Choose an operation"), ...options);
    operation.value = "";
    undo.setAttribute("aria-disabled", !panel.can_undo); // A disabled button would drop the keyboard's focus.
  };
  model.on("change:_panel", update);
  update();

  const submit = (words) => element("button", {}, words);
  const geometryFields = Object.entries(fields).map(([name, field]) => labelled(name, field));
  return [
    form(() => ask("apply", operation.value), examples, operation, submit("Apply"), undo),
    form(() => ask("geometry", geometry()), ...geometryFields, submit("Set")),
    form(() => ask("view", view.value), labelled("Could it be viewed as", view), submit("Check")),
  ];
}

const PANELS = { tabs: tabsPanel, slider: sliderPanel, strides: stridesPanel };

function renderWithPanel({ model, el, ...rest }) {
  const { start } = model.get("_scene");
  const redraws = [];
  let chosen = start;
  let notice = null;

  // The plain picture is told of the chosen frame alone, so it adds no stepper.
  const scene = () => {
    const whole = model.get("_scene");
    return { ...whole, frames: [whole.frames[chosen]], start: 0, notice: notice ?? whole.notice };
  };
  const narrowed = {
    get: (name) => (name === "_scene" ? scene() : model.get(name)),
    on: (event, listener) => {
      if (event === "change:_scene") redraws.push(listener);
      model.on(event, listener);
    },
  };
  const redraw = () => redraws.forEach((listener) => listener());
  const choose = (frame) => {
    chosen = frame;
    redraw();
  };
  const ask = (target, typed) => {
    notice = "Waiting for the kernel… If it has been restarted, run the cell again.";
    try {
      model.send({ target, typed });
    } catch {
      notice = "The kernel that drew this picture is gone. Run the cell again.";
    }
    redraw();
    notice = null;
  };

  const cleanUp = plainPicture.render({ ...rest, model: narrowed, el });
  const panel = model.get("_panel");
  if (panel.kind) {
    const rows = PANELS[panel.kind]({ model, panel, start, choose, ask });
    el.querySelector(".tensorkit-widget").prepend(element("div", { class: "tensorkit-panel" }, ...rows));
  }
  // Advice that is drawn inside the picture would otherwise be lost on a screen reader.
  const stage = el.querySelector(".tensorkit-stage");
  const describe = () => stage.setAttribute("aria-description", model.get("_panel").description ?? "");
  model.on("change:_panel", describe);
  describe();
  return cleanUp;
}

export default { render: renderWithPanel };
