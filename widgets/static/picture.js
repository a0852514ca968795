// Shows the frames that Python drew. picture.py joins this file to the others in this folder.

function render({ model, el }) {
  const stage = element("div", {
    class: "tensorkit-stage",
    tabindex: 0,
    role: "application",
    "aria-label": "Picture. The arrow keys move between its cells.",
  });
  const sentence = element("div", { class: "tensorkit-sentence", role: "status", "aria-live": "polite" });
  const spacer = element("div", { class: "tensorkit-spacer", "aria-hidden": "true" });
  const controls = element("div", { class: "tensorkit-controls" });
  const help = element("span", { class: "tensorkit-help" });
  const toggles = Object.entries(model.get("_toggles")).map(([trait, label]) => toggle(model, trait, label));
  const sentences = element("div", { class: "tensorkit-sentences" }, spacer, sentence);
  // Without this attribute JupyterLab would take the arrow keys and Enter for itself.
  const widget = element("div", { class: "tensorkit-widget", "data-lm-suppress-shortcuts": "true" });
  widget.append(stage, sentences, controls);
  el.append(widget);

  let framesShown = null;
  let pointed = null;
  const isEditing = () => document.activeElement?.parentElement === stage;

  function point(cell) {
    pointed = cell;
    light(stage, cell);
    sentence.textContent = cell?.dataset.say ?? spacer.textContent;
  }

  function edit(cell) {
    if (!cell?.dataset.edit) return;
    point(cell);
    sentence.textContent = "Type a new value and press Enter. Escape leaves it as it is.";
    openEditor(stage, cell, (typed) => {
      sentence.textContent = "Waiting for the kernel…";
      model.send({ target: cell.dataset.edit, typed });
    });
  }

  function showFrame(frame) {
    const target = pointed?.dataset.edit;
    if (isEditing()) stage.focus({ preventScroll: true });
    stage.innerHTML = frame.svg; // svg.py has escaped every piece of text in it.
    spacer.textContent = frame.sentence;
    const editable = [...stage.querySelectorAll("[data-edit]")];
    const advice = editable.length ? "Point at a cell, or click it to write to it." : "Point at a cell.";
    help.textContent = stage.querySelector(POINTABLE) ? advice : "";
    point(editable.find((cell) => cell.dataset.edit === target) ?? null);
  }

  function showScene() {
    const { frames, start, notice } = model.get("_scene");
    if (!frames) return;
    if (JSON.stringify(frames) !== framesShown) {
      framesShown = JSON.stringify(frames);
      const steps = frames.length > 1 ? stepper(frames.length, start, (step) => showFrame(frames[step])) : [];
      if (frames.length === 1) showFrame(frames[0]);
      if (!controls.contains(help)) controls.append(help, ...toggles);
      while (controls.firstChild !== help) controls.firstChild.remove();
      controls.prepend(...steps);
    }
    if (notice) sentence.textContent = notice;
  }

  // A redrawn picture gets "pointerover" from a mouse at rest, which would wipe the answer to an edit.
  stage.addEventListener("pointermove", (event) => {
    const cell = event.target.closest(POINTABLE);
    if (cell !== pointed && !isEditing()) point(cell);
  });
  stage.addEventListener("pointerleave", () => isEditing() || point(null));
  stage.addEventListener("focusout", (event) => stage.contains(event.relatedTarget) || point(null));
  stage.addEventListener("click", (event) => edit(event.target.closest(POINTABLE)));
  stage.addEventListener("keydown", (event) => {
    if (event.key in DIRECTIONS) point(neighbour(stage, pointed, DIRECTIONS[event.key]));
    else if (event.key === "Enter" && !event.shiftKey) edit(pointed);
    else if (event.key === "Escape") point(null);
    else return;
    event.preventDefault();
    event.stopPropagation();
  });

  model.on("change:_scene", showScene);
  showScene();
}

export default { render };
