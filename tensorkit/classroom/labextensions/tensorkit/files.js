// Paths and folders on the Jupyter server. The top folder's path is "".

export const START_PAGE = "00-start-here.ipynb";

export const nameOf = (path) => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (path) => path.split("/").slice(0, -1).join("/");
export const pathIn = (folder, name) => (folder ? `${folder}/${name}` : name);
export const isWithin = (path, folder) => path.startsWith(pathIn(folder, ""));

export async function namesIn(app, folder) {
  const { content } = await app.serviceManager.contents.get(folder, { content: true });
  return content.map((file) => file.name);
}

// A lesson, wherever it lies, or any file in or below the folder that holds the start page.
export async function isCourseFile(app, context) {
  if (context.model.metadata?.tensorkit) return true;
  for (let folder = folderOf(context.path); ; folder = folderOf(folder)) {
    if ((await namesIn(app, folder)).includes(START_PAGE)) return true;
    if (!folder) return false;
  }
}

// NAME-label.ipynb, or NAME-label-2.ipynb if that is taken, and so on.
export async function freePath(app, path, label) {
  const taken = await namesIn(app, folderOf(path));
  const [, stem, suffix = ""] = nameOf(path).match(/^(.+?)(\.[^.]*)?$/);
  for (let number = 1; ; number++) {
    const name = `${stem}-${label}${number > 1 ? `-${number}` : ""}${suffix}`;
    if (!taken.includes(name)) return pathIn(folderOf(path), name);
  }
}
