// Shows the frames that Python drew, for a live widget and for a saved one alike.

import { callStepper } from "./call_stepper.js";
import { camera } from "./camera.js";
import { element, stepper, toggle } from "./controls.js";
import { openEditor } from "./editing.js";
import { RUN_IT, kernelLine } from "./kernel.js";
import { guardKeys, isShortcut } from "./keys.js";
import { lightLinks } from "./links.js";
import { opening, resizeDrawing } from "./opening.js";
import { pager } from "./pages.js";
import { PANELS } from "./panels.js";
import { DIRECTIONS, POINTABLE, light, neighbor } from "./pointing.js";

const SAVED = "This picture was saved when its cell last ran.";

export function showPicture({ model, el, isSaved = false, isFile = false }) {
  const stage = element("div", {
    class: "tensorkit-stage",
    tabindex: 0,
    role: "application",
    "aria-label": "Picture. The arrow keys move between its cells.",
  });
  const drawing = element("div");
  const note = element("div", { class: "tensorkit-note", role: "note" }); // What became of the names or the kernel.
  const refusal = element("div", { class: "tensorkit-refusal", role: "alert" });
  const overflow = element("div", { class: "tensorkit-overflow", hidden: "" }, "Scroll sideways to see the rest.");
  const sentence = element("div", { class: "tensorkit-sentence", role: "status", "aria-live": "polite" });
  const spacer = element("div", { class: "tensorkit-spacer", "aria-hidden": "true" });
  const sentences = element("div", { class: "tensorkit-sentences" }, spacer, sentence);
  const help = element("span", { class: "tensorkit-help" });
  const toggles = Object.entries(model.get("_toggles") ?? {}).map(([trait, label]) => toggle(model, trait, label));
  const controls = element("div", { class: "tensorkit-controls" }, help, ...toggles);
  const widget = element("div", { class: "tensorkit-widget", tabindex: -1 }, note, stage, overflow, refusal);
  stage.append(drawing);
  widget.append(sentences, controls);
  el.append(widget);

  // A scene with a canvas is explored through a camera, and each of its frames is a list of shared pieces.
  const { canvas } = model.get("_scene");
  const lens = canvas && camera(stage, canvas);
  if (lens) {
    widget.classList.add("tensorkit-explorable");
    widget.append(sentences); // They vary in length, so the buttons stay above them.
    controls.append(...lens.buttons);
  }

  const resize = lens?.resize ?? ((width, height) => (resizeDrawing(drawing.firstChild, width, height), showAdvice()));
  const boxes = model.get("_scene").opening && opening(stage, () => model.get("_scene").opening, { resize, point });
  if (boxes) widget.append(boxes.details);

  const kernel = kernelLine(model, {
    absence: isSaved ? SAVED : "",
    onCut: showState,
    onSilence: (words) => (refusal.textContent = words),
  });
  const wayToKernel = isFile ? "make this picture in a notebook" : RUN_IT;
  const refuse = (words) => (refusal.textContent = words);
  const book = model.get("_scene").pages && pager(model, stage, lens, { kernel, wayToKernel, refuse, show: showScene });
  if (book) stage.before(book.trail), widget.append(book.reader);
  const shownScene = () => ({ ...model.get("_scene"), ...book?.page() });
  const panel = model.get("_panel") ?? {};
  let framesShown = null;
  let chosen = model.get("_scene").start; // By the panel, if there is one.
  let pointed = null;
  const isEditing = () => Boolean(stage.querySelector("input"));

  function point(cell) {
    pointed = cell;
    light(stage, cell);
    lightLinks(stage, cell);
    sentence.textContent = cell?.dataset.say ?? spacer.textContent;
  }

  function edit(cell) {
    if (!cell?.dataset.edit || isEditing()) return;
    if (kernel.absence) {
      refusal.textContent = `Nothing was written. To change a number, ${wayToKernel}.`;
      return;
    }
    point(cell);
    sentence.textContent = "Type a new value and press Enter. Escape leaves it as it is.";
    openEditor(stage, cell, (typed) => ask(cell.dataset.edit, typed), () => point(cell));
  }

  function ask(target, typed) {
    refusal.textContent = "";
    sentence.textContent = "Waiting for the kernel…";
    kernel.ask(target, typed);
  }

  function showFrame(frame) {
    const target = pointed?.dataset.edit;
    // svg.py has escaped every piece of text in these.
    const { pieces } = shownScene();
    if (lens) lens.svg.innerHTML = frame.pieces.map((number) => pieces[number]).join("");
    else drawing.innerHTML = frame.svg;
    book?.noteFrame(frame);
    boxes?.setOpen(frame.opens ?? [], true);
    if (frame.focus) lens?.reveal(frame.focus.map((length) => boxes?.valueOf(length) ?? length));
    spacer.textContent = frame.sentence;
    point([...stage.querySelectorAll("[data-edit]")].find((cell) => cell.dataset.edit === target) ?? null);
    showAdvice();
  }

  function showAdvice() {
    const canEdit = stage.querySelector("[data-edit]") && !kernel.absence;
    const advice = canEdit ? "Point at a number, or click it to change it." : "Point at any part of the picture.";
    help.textContent = lens ? "Point, or drag." : stage.querySelector(POINTABLE) ? advice : "";
    if (boxes) help.textContent = panel.help ?? "Click a box, or use the arrow keys and Enter.";
    if (book) help.textContent = "Point, or click.";
    overflow.hidden = stage.scrollWidth <= stage.clientWidth + 4; // Less than that is only the drawing's margin.
  }

  function showScene() {
    book?.takeAnswer();
    const { frames, start, callers, notice, is_refusal } = shownScene();
    if (!frames) return;
    if (JSON.stringify(frames) !== framesShown) {
      framesShown = JSON.stringify(frames);
      const hasStepper = frames.length > 1 && !panel.kind;
      while (controls.firstChild !== help) controls.firstChild.remove();
      const show = (step) => showFrame(frames[step]);
      if (callers) controls.prepend(...callStepper(callers, start, show));
      else if (hasStepper) controls.prepend(...stepper(frames.length, start, show, Boolean(lens)));
      else showFrame(frames[chosen] ?? frames[0]);
    }
    refusal.textContent = is_refusal ? notice : "";
    sentence.textContent = (!is_refusal && notice) || (pointed?.dataset.say ?? spacer.textContent);
    // Advice that is drawn inside the picture would otherwise be lost on a screen reader.
    stage.setAttribute("aria-description", model.get("_panel")?.description ?? "");
  }

  function showState() {
    const fields = widget.querySelectorAll("form :is(input, select, button)");
    const remedy = fields.length ? "use the controls" : stage.querySelector("[data-edit]") && "change a number";
    note.textContent = kernel.absence || model.get("_moved_on");
    if (kernel.absence && remedy) note.append(` To ${remedy}, ${wayToKernel}.`);
    if (isFile) {
      // A slide is better without controls that cannot work, and without an apology for them.
      note.textContent = "";
      for (const form of widget.querySelectorAll("form")) form.remove();
    }
    if (!kernel.absence) return;
    for (const control of [...fields, ...toggles]) control.disabled = true;
    widget.classList.add("tensorkit-read-only");
    refusal.textContent = "";
    point(pointed);
    showAdvice();
  }

  // A redrawn picture gets "pointerover" from a mouse at rest, which would wipe the answer to an edit.
  stage.addEventListener("pointermove", (event) => {
    const cell = event.target.closest(POINTABLE);
    if (cell !== pointed && !isEditing()) point(cell);
  });
  stage.addEventListener("pointerleave", () => isEditing() || point(null));
  stage.addEventListener("focusout", (event) => stage.contains(event.relatedTarget) || point(null));
  // Not "click": pressing the button ends an earlier edit, whose answer may replace the cell before it is released.
  stage.addEventListener("mouseup", (event) => event.button === 0 && edit(event.target.closest(POINTABLE)));
  stage.addEventListener("keydown", (event) => {
    if (isShortcut(event) || event.target !== stage) return;
    if (event.key in DIRECTIONS) point(neighbor(stage, pointed, DIRECTIONS[event.key]));
    else if (boxes && ["Enter", " "].includes(event.key)) boxes.press(pointed);
    else if (book && ["Enter", " ", "Backspace"].includes(event.key)) book.pressKey(event.key, pointed);
    else if (event.key === "Enter") edit(pointed);
    else if (event.key === "Escape") point(null);
    else return;
    if (pointed && lens) lens.revealElement(pointed);
    else pointed?.scrollIntoView({ block: "nearest", inline: "nearest" });
    event.preventDefault();
  });
  guardKeys(widget, () => kernel.wasAsked && !kernel.absence);
  new ResizeObserver(() => requestAnimationFrame(showAdvice)).observe(stage);

  if (panel.kind) {
    const choose = (frame) => showFrame(model.get("_scene").frames[(chosen = frame)]);
    const rows = PANELS[panel.kind]({ model, panel, start: chosen, choose, ask, stage, showFrame, point });
    note.after(element("div", { class: "tensorkit-panel" }, ...rows), refusal);
  }
  model.on("change:_scene", showScene);
  model.on("change:_moved_on", () => {
    point(null); // The answer to an edit spoke of the names as they were.
    showState();
  });
  showScene();
  showState();
  return kernel.hangUp;
}

export default { render: showPicture };
