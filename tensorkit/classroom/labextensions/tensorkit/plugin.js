// Looks after the course's open documents. Any other document is left to JupyterLab.

import { BrowserTabs } from "./browser_tabs.js";
import { announceEditions } from "./editions.js";
import { folderOf, isCourseFile, isWithin } from "./files.js";
import { notify } from "./notify.js";
import { OpenDocument } from "./open_document.js";

const PAUSE = 2000; // Milliseconds between looks at the open documents.
const LONGEST_HOLD = 60_000; // In case the kernel never answers.

function activate(app) {
  const documents = new Map(); // By JupyterLab's `context`, which all the views of one file share.
  let heldUntil = 0;
  const all = () => [...documents.values()];
  const guarded = () => all().filter((each) => each.isGuarded);
  const browserTabs = new BrowserTabs(app, { saveAll, refreshAll });
  const tellBrowserTabs = () => browserTabs.announce(all().filter((each) => each.isDirty).map((each) => each.path));

  async function track(context) {
    const opened = new OpenDocument(app, context);
    documents.set(context, opened);
    context.model.stateChanged.connect(tellBrowserTabs);
    context.disposed.connect(() => documents.delete(context) && tellBrowserTabs());
    if (await isCourseFile(app, context)) {
      opened.guard();
      await announceEditions(app, context);
    }
  }

  function findDocuments() {
    for (const { context } of app.shell.widgets("main")) {
      // With real-time collaboration the server does the saving, and no tab can fall behind.
      if (!context || documents.has(context) || context.model.collaborative) continue;
      context.ready.then(() => documents.has(context) || context.isDisposed || track(context)).catch(console.warn);
    }
  }

  // Gives the paths that could not be saved.
  async function saveAll(folder) {
    const inFolder = all().filter((each) => isWithin(each.path, folder));
    inFolder.forEach((each) => each.guard()); // A restore may be about to replace it.
    await Promise.allSettled(inFolder.filter((each) => each.isDirty).map((each) => each.save()));
    return inFolder.filter((each) => each.isEdited).map((each) => each.path);
  }

  async function refreshAll() {
    await Promise.allSettled(guarded().map((each) => each.refresh()));
  }

  async function keepUp() {
    findDocuments();
    if (Date.now() < heldUntil) return;
    const isAutosaving = app.commands.isToggled("docmanager:toggle-autosave");
    const toSave = guarded().filter((each) => isAutosaving && each.isEdited && !each.hasFailedToSave);
    await Promise.allSettled(toSave.map((each) => each.refresh().then(() => each.isEdited && each.save())));
    if (document.hidden) return; // Requests from a forgotten tab would keep an idle server running.
    const toWatch = guarded().filter((each) => !each.isFileMissing); // Each miss is a warning in the server's log.
    await Promise.allSettled(toWatch.map((each) => each.refresh()));
  }

  app.shell.currentChanged?.connect(findDocuments);
  app.shell.currentChanged?.connect(refreshAll);
  document.addEventListener("visibilitychange", keepUp);
  const repeat = () => keepUp().finally(() => setTimeout(repeat, PAUSE));
  app.restored.then(repeat);

  // For the buttons in widgets/work/work.js, since a widget cannot reach JupyterLab.
  window.tensorkitDocuments = {
    async saveAll(button) {
      const panel = [...app.shell.widgets("main")].find((widget) => widget.node.contains(button));
      const folder = folderOf(panel?.context?.path ?? "");
      return [...(await saveAll(folder)), ...(await browserTabs.saveAll(folder))];
    },
    // A slow restore may replace the button's own notebook. If that reloaded at once, the outcome would be lost.
    hold: () => (heldUntil = Date.now() + LONGEST_HOLD),
    refreshAll() {
      heldUntil = 0;
      return Promise.all([refreshAll(), browserTabs.refreshAll()]);
    },
    notify: (message, type) => notify(app, message, { type }),
  };
}

export default { id: "tensorkit:keep-work", description: "Keeps the answers in lessons.", autoStart: true, activate };
