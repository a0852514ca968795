// The forms above a StrideExplorer. Python owns the state, and the fields show it again after each change.

import { element } from "./controls.js";

export function stridesPanel({ model, ask }) {
  const unsent = new Set(); // The fields that were typed in. No answer may overwrite them.

  function input(name, attributes) {
    const field = element("input", { "aria-label": name, spellcheck: "false", ...attributes });
    field.addEventListener("input", () => unsent.add(field));
    return field;
  }

  function form(target, typed, ...children) {
    const made = element("form", { novalidate: "" }, ...children);
    made.addEventListener("submit", (event) => {
      event.preventDefault();
      for (const field of made.elements) unsent.delete(field);
      ask(target, typed());
    });
    made.addEventListener("keydown", (event) => event.key === "Enter" && event.shiftKey && sendTyped(made));
    return made;
  }

  const sendTyped = (made) => [...made.elements].some((field) => unsent.has(field)) && made.requestSubmit();

  // Not on leaving each field: a new shape may make no sense until its strides are typed too.
  function sentOnLeaving(made) {
    made.addEventListener("focusout", ({ target, relatedTarget }) => {
      const isAnotherWindow = document.activeElement === target;
      if (!isAnotherWindow && !made.contains(relatedTarget)) sendTyped(made);
    });
    return made;
  }

  const geometry = { shape: input("shape"), strides: input("strides"), offset: input("offset", { type: "number" }) };
  const view = input("shape to view as");
  const verdict = element("b");
  const operation = input("operation", { class: "tensorkit-wide", placeholder: "or type one: [1:, ::2]" });
  const examples = element("select", { "aria-label": "operations" });
  const undo = element("button", { type: "button" }, "Undo");

  examples.addEventListener("change", () => {
    operation.value = examples.value;
    unsent.add(operation);
  });
  view.addEventListener("input", () => (verdict.textContent = "")); // It was about another shape.
  undo.addEventListener("click", () => ask("undo", ""));

  function update() {
    const panel = model.get("_panel");
    for (const [name, field] of Object.entries({ ...geometry, view, operation })) {
      if (!unsent.has(field)) field.value = panel[name];
    }
    const options = panel.examples.map((code) => element("option", {}, code));
    examples.replaceChildren(element("option", { value: "" }, "Choose an operation"), ...options);
    verdict.textContent = unsent.has(view) ? "" : panel.can_view ? "Yes" : "No";
    undo.setAttribute("aria-disabled", !panel.can_undo); // A disabled button would drop the keyboard's focus.
  }
  model.on("change:_panel", update);
  update();

  const submit = (words) => element("button", {}, words);
  const labeled = (words, field) => element("label", {}, words, field);
  const geometryFields = Object.entries(geometry).map(([name, field]) => labeled(name, field));
  const typedGeometry = () => JSON.stringify(Object.values(geometry).map((field) => field.value));
  return [
    form("apply", () => operation.value, examples, operation, submit("Apply"), undo),
    sentOnLeaving(form("geometry", typedGeometry, ...geometryFields, submit("Set"))),
    sentOnLeaving(form("view", () => view.value, labeled("Could it be viewed as", view), submit("Check"), verdict)),
  ];
}
