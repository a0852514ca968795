// The learner's files. JupyterLite shows the site's own copy of a file until the learner saves it, and from then on
// the copy in the browser's storage. So a new edition of the site overwrites nothing.

import { addressOf, config } from "./config.js";
import { folderOf, nameOf, pathIn } from "../tensorkit/files.js";

const WIDGET_REFERENCE = "application/vnd.jupyter.widget-view+json";
const KEPT_COPY = /-before-(restore|reset)(-\d+)?(\.[^./]*)?$/;
const editionOf = (notebook) => notebook?.metadata?.tensorkit?.edition;

export function lookAfterFiles(app) {
  const { contents } = app.serviceManager;
  const [get, save, rename] = [contents.get, contents.save, contents.rename].map((method) => method.bind(contents));
  const handedOut = handOutEditions(get, save).catch(console.warn);

  // Everything waits, so that the other extension finds a new edition there when it opens a lesson.
  contents.get = (...given) => handedOut.then(() => get(...given));

  contents.save = (path, file) => {
    if (file?.type === "notebook" && file.format === "json" && !file.chunk) dropWidgetReferences(file.content);
    return save(path, file);
  };

  contents.rename = async (from, to) => {
    // A restore moves a file aside and puts another in its place. An open tab would follow the move, so it is a copy.
    if (KEPT_COPY.test(to)) {
      const { type, format, content } = await get(from, { content: true });
      if (type !== "directory") return save(to, { type, format, content });
    }
    // Python writes a draft and renames it. JupyterLite chose a type by the draft's name, and would keep that.
    const file = await rename(from, to);
    if (!to.endsWith(".ipynb") || file.type !== "file") return file;
    const asNotebook = ({ content }) => save(to, { type: "notebook", format: "json", content });
    return get(to, { content: true, format: "json" }).then(asNotebook, () => file);
  };

  // Or the browser may clear its storage when the disk is full.
  contents.fileChanged.connect(function askToKeep() {
    contents.fileChanged.disconnect(askToKeep);
    navigator.storage?.persist?.();
  });
}

// As tensorkit/course/save_hook.py does on a server.
function dropWidgetReferences(notebook) {
  for (const { data } of notebook.cells?.flatMap((cell) => cell.outputs ?? []) ?? []) {
    if (String(data?.["text/html"]).includes('class="tensorkit-')) delete data[WIDGET_REFERENCE];
  }
}

// As `tensorkit copy` does: beside the learner's copy of an older edition goes NAME-new.ipynb.
async function handOutEditions(get, save) {
  const editions = Object.entries(config.tensorkitEditions);
  for (const folder of new Set(editions.map(([path]) => folderOf(path)))) {
    const listed = (await get(folder, { content: true })).content; // Only what the browser stores comes with content.
    const stored = new Map(listed.map((file) => [pathIn(folder, nameOf(file.path)), file.content]));
    for (const [path, edition] of editions.filter(([path]) => stored.get(path))) {
      const place = placeFor(path, edition, stored);
      if (!place) continue;
      const file = addressOf(`files/${path.split("/").map(encodeURIComponent).join("/")}`);
      const content = await (await fetch(file)).json();
      if (editionOf(content) === edition) await save(place, { type: "notebook", format: "json", content });
    }
  }
}

// Where the current edition goes, or null if the learner has it.
function placeFor(path, edition, stored) {
  for (let number = 0; ; number++) {
    const place = path.replace(/\.ipynb$/, `${["", "-new"][number] ?? `-new-${number}`}.ipynb`);
    if (!stored.has(place)) return place;
    if (editionOf(stored.get(place)) === edition) return null;
  }
}
