// Shows the frames that Python drew. picture.py joins this file to the others in this folder.

function isShortcut(event) {
  return event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key === "Enter");
}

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
  const widget = element("div", { class: "tensorkit-widget" }, stage, sentences, controls);
  el.append(widget);

  // A scene with a canvas is explored through a camera, and each of its frames is a list of shared pieces.
  const { canvas, pieces } = model.get("_scene");
  const lens = canvas && camera(stage, canvas);
  if (lens) {
    widget.classList.add("tensorkit-explorable");
    widget.append(sentences); // They vary in length, so the buttons stay above them.
    toggles.push(...lens.buttons);
  }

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
    openEditor(stage, cell, (typed) => send(cell.dataset.edit, typed), () => point(cell));
  }

  function send(target, typed) {
    sentence.textContent = "Waiting for the kernel… If it has been restarted, run the cell again.";
    try {
      model.send({ target, typed });
    } catch {
      sentence.textContent = "The kernel that drew this picture is gone, so nothing was written. Run the cell again.";
    }
  }

  function showFrame(frame) {
    const target = pointed?.dataset.edit;
    if (isEditing()) stage.focus({ preventScroll: true });
    // svg.py has escaped every piece of text in these.
    if (lens) lens.svg.innerHTML = frame.pieces.map((number) => pieces[number]).join("");
    else stage.innerHTML = frame.svg;
    lens?.reveal(frame.focus);
    spacer.textContent = frame.sentence;
    const editable = [...stage.querySelectorAll("[data-edit]")];
    const advice = editable.length ? "Point at a number, or click it to change it." : "Point at any part of the picture.";
    help.textContent = lens ? "Point, or drag." : stage.querySelector(POINTABLE) ? advice : "";
    point(editable.find((cell) => cell.dataset.edit === target) ?? null);
  }

  function showScene() {
    const { frames, start, notice } = model.get("_scene");
    if (!frames) return;
    if (JSON.stringify(frames) !== framesShown) {
      framesShown = JSON.stringify(frames);
      const show = (step) => showFrame(frames[step]);
      const steps = frames.length > 1 ? stepper(frames.length, start, show, Boolean(lens)) : [];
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
    if (isShortcut(event)) return;
    if (event.key in DIRECTIONS) point(neighbour(stage, pointed, DIRECTIONS[event.key]));
    else if (event.key === "Enter") edit(pointed);
    else if (event.key === "Escape") point(null);
    else return;
    if (pointed) lens?.revealElement(pointed);
    event.preventDefault();
  });
  // To JupyterLab a bare key is a command: a stray "1" would turn the cell into a heading.
  widget.addEventListener("keydown", (event) => isShortcut(event) || event.stopPropagation());

  model.on("change:_scene", showScene);
  showScene();
}

export default { render };
