// A text field over one cell. Enter, Tab or a click elsewhere hands its text to `submit`, and Escape drops it.

import { element } from "./controls.js";

export function openEditor(stage, cell, submit, cancel) {
  const editor = element("input", { class: "tensorkit-editor", "aria-label": "New value", spellcheck: "false" });
  const frame = stage.getBoundingClientRect();
  const box = cell.getBoundingClientRect();
  editor.value = cell.dataset.value;
  const width = Math.max(box.width + 4, 8 * editor.value.length + 24);
  const left = Math.min(box.x - frame.x + (box.width - width) / 2, frame.width - width);
  Object.assign(editor.style, {
    left: `${Math.max(0, left) + stage.scrollLeft}px`,
    top: `${box.y - frame.y - 2}px`,
    width: `${width}px`,
    height: `${box.height + 4}px`,
  });

  let isOpen = true;
  function close(finish) {
    if (!isOpen) return;
    isOpen = false;
    if (document.activeElement === editor) stage.focus({ preventScroll: true });
    editor.remove();
    finish(editor.value);
  }
  // Looking into a cell is no write, which would raise the tensor's version.
  const leave = () => close(editor.value === cell.dataset.value ? cancel : submit);

  // A switch to another window also blurs the field, but the learner will come back to it.
  editor.addEventListener("blur", () => document.activeElement === editor || leave());
  editor.addEventListener("keydown", (event) => {
    const act = { Enter: () => close(submit), Escape: () => close(cancel), Tab: leave }[event.key];
    if (!act || event.isComposing) return;
    act();
    event.preventDefault();
    if (!(event.key === "Enter" && event.shiftKey)) event.stopPropagation(); // Shift+Enter also moves on.
  });
  stage.append(editor);
  editor.focus({ preventScroll: true });
  editor.select();
}
