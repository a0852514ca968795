// Which keys belong to a picture, and which to JupyterLab.

const isRunAndMoveOn = (event) => event.key === "Enter" && event.shiftKey;

export function isShortcut(event) {
  return event.ctrlKey || event.metaKey || event.altKey || isRunAndMoveOn(event);
}

export function guardKeys(widget, hasEdits) {
  widget.addEventListener("keydown", (event) => {
    // To JupyterLab a bare key is a command: a stray "1" would turn the cell into a heading.
    if (!isShortcut(event)) return event.stopPropagation();
    if (!isRunAndMoveOn(event) || !hasEdits()) return;
    // Running the cell again would undo the edits, so Shift+Enter only moves on.
    event.stopPropagation();
    event.preventDefault();
    const cells = [...(widget.closest(".jp-Notebook")?.querySelectorAll(".jp-Cell") ?? [])];
    const next = cells[cells.indexOf(widget.closest(".jp-Cell")) + 1];
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest" });
  });
}
