// A graph's pages: pressing a group shows its inside, and pressing anything else shows its elements.
// widgets/graph/book.py sends the first few, and the kernel is asked for the others.

import { element, pushButton } from "./controls.js";
import { elementTable } from "./elements.js";
import { onPress } from "./opening.js";

export function pager(model, stage, lens, { kernel, wayToKernel, refuse, show }) {
  const scene = model.get("_scene");
  const pages = { "": scene, ...scene.pages };
  const numbers = { ...scene.numbers };
  const steps = { "": scene.start }; // Where the learner left each page.
  const trail = element("nav", { class: "tensorkit-trail", "aria-label": "Open groups" });
  const reader = element("div", { class: "tensorkit-details", role: "region", "aria-label": "Elements", hidden: "" });
  let key = "";
  let chosen = null;
  let awaited = null; // The page that the kernel was asked for.

  function page() {
    const { frames, pieces } = pages[key];
    return { frames, pieces, start: steps[key] ?? 0 };
  }

  function enter(newKey) {
    key = newKey;
    const path = pages[key].trail;
    const buttons = path.slice(0, -1).flatMap(([each, title]) => [pushButton(title, title, () => open(each)), "›"]);
    trail.replaceChildren(...buttons, element("strong", {}, path.at(-1)[1]));
    trail.hidden = key === "";
    lens.showWhole(...pages[key].size);
    choose(null);
  }

  function open(newKey) {
    if (!pages[newKey]) {
      if (kernel.absence) return refuse(`This group was not saved with the picture. To open it, ${wayToKernel}.`);
      awaited = newKey;
      return kernel.ask("page", newKey);
    }
    enter(newKey);
    show();
    stage.focus({ preventScroll: true });
    trail.scrollIntoView({ block: "nearest" });
  }

  function choose(part) {
    chosen = part;
    const tensors = pages[key].tensors[part] ?? [];
    const absence = kernel.absence && `Its elements were not saved with the picture. To read them, ${wayToKernel}.`;
    reader.replaceChildren(...tensors.map((each) => elementTable(each, numbers[each.key], absence)));
    reader.hidden = !tensors.length;
    markChosen();
    return tensors.map((each) => each.key).filter((each) => each && !numbers[each]);
  }

  function markChosen() {
    for (const part of stage.querySelectorAll("[data-chooses]")) {
      part.classList.toggle("chosen", part.dataset.chooses === chosen);
    }
  }

  function press(cell) {
    const { opens, chooses } = cell?.closest("[data-opens], [data-chooses]")?.dataset ?? {};
    if (opens) return open(opens);
    if (!chooses) return;
    const missing = choose(chooses === chosen ? null : chooses);
    if (missing.length && !kernel.absence) kernel.ask("numbers", missing.join(" "));
    reader.scrollIntoView({ block: "nearest" });
  }

  function takeAnswer() {
    const { answer } = model.get("_scene");
    const isNews = Object.keys(answer?.numbers ?? {}).some((each) => !numbers[each]);
    Object.assign(pages, answer?.pages);
    Object.assign(numbers, answer?.numbers);
    if (awaited && pages[awaited]) enter(awaited), (awaited = null);
    else if (isNews) choose(chosen);
  }

  function noteFrame(frame) {
    steps[key] = Math.max(0, pages[key].frames.indexOf(frame));
    markChosen();
  }

  const pressKey = (name, cell) => (name === "Backspace" ? open(key.replace(/\/\d+$/, "")) : press(cell));
  onPress(stage, press);
  enter("");
  return { trail, reader, page, pressKey, takeAnswer, noteFrame };
}
