// A text field over one cell. Enter hands its text to `submit`; Escape, or a click elsewhere, drops it.

function openEditor(stage, cell, submit, cancel) {
  const editor = element("input", { class: "tensorkit-editor", "aria-label": "New value", spellcheck: "false" });
  const frame = stage.getBoundingClientRect();
  const box = cell.getBoundingClientRect();
  editor.value = cell.dataset.value;
  const width = Math.max(box.width + 4, 8 * editor.value.length + 24);
  const left = Math.min(box.x - frame.x + (box.width - width) / 2, frame.width - width);
  Object.assign(editor.style, {
    left: `${Math.max(-8, left)}px`,
    top: `${box.y - frame.y - 2}px`,
    width: `${width}px`,
    height: `${box.height + 4}px`,
  });

  editor.addEventListener("blur", () => setTimeout(() => editor.remove()));
  editor.addEventListener("keydown", (event) => {
    event.stopPropagation();
    if (event.key !== "Enter" && event.key !== "Escape") return;
    event.preventDefault();
    stage.focus({ preventScroll: true });
    if (event.key === "Enter") submit(editor.value);
    else cancel();
  });
  stage.append(editor);
  editor.focus({ preventScroll: true });
  editor.select();
}
