// An upgrade leaves an edited lesson as it is, and puts the current edition beside it. This says so.

import { START_PAGE, folderOf, nameOf, namesIn, pathIn } from "./files.js";
import { notify } from "./notify.js";

// The installed edition of each lesson, by its file name. lab_extension.py puts them in the page.
const CURRENT = JSON.parse(document.getElementById("jupyter-config-data").textContent).tensorkitEditions ?? {};
const lessonOf = (name) => name.replace(/-new(-\d+)?\.ipynb$/, ".ipynb");

export async function announceEditions(app, context) {
  const [folder, name] = [folderOf(context.path), nameOf(context.path)];
  if (!(lessonOf(name) in CURRENT)) return;
  const beside = (await namesIn(app, folder)).filter((each) => each !== lessonOf(each));

  async function isCurrent(file) {
    const { content } = await app.serviceManager.contents.get(pathIn(folder, file), { content: true });
    return content.metadata.tensorkit?.edition === CURRENT[lessonOf(file)];
  }

  // The file with the current edition, if `file` is not that itself.
  async function replacementOf(file) {
    const candidates = beside.filter((each) => lessonOf(each) === lessonOf(file));
    if (!candidates.length || (await isCurrent(file))) return null;
    for (const candidate of candidates) if (await isCurrent(candidate)) return candidate;
    return null;
  }

  const offer = (message, file) => notify(app, message, { path: pathIn(folder, file) });
  const own = await replacementOf(name);
  if (own) offer(`The course has changed. The current edition of this notebook is ${own}.`, own);
  if (lessonOf(name) !== START_PAGE) return;
  const lessons = [...new Set(beside.map(lessonOf))].filter((each) => each !== START_PAGE && each in CURRENT);
  const others = (await Promise.allSettled(lessons.map(replacementOf))).flatMap(({ value }) => value ?? []);
  if (!others.length) return;
  const [first, ...more] = others;
  const news = more.length
    ? `copies are new editions: ${first} and ${more.length} more`
    : `copy is a new edition: ${first}`;
  offer(`The course has changed. Beside your own ${news}.`, first);
}
