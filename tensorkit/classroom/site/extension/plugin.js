// Does in JupyterLite what a Jupyter server does for the lessons. The extension in ../tensorkit runs here too.

import { addressOf, config } from "./config.js";
import { startKernelsWhenShown } from "./hidden_tabs.js";
import { replaceKernel } from "./kernel.js";
import { Loading } from "./loading.js";
import { lookAfterFiles } from "./storage.js";
import { nameOf } from "../tensorkit/files.js";
import { notify } from "../tensorkit/notify.js";

const WHERE_WORK_IS = "Your work is kept in this browser only";
const WHAT_THAT_MEANS =
  "Clearing the browser's data, or closing a private window, erases it. " +
  "“Save and download my work”, in each lesson, gives you a copy.";

export async function makePlugin(borrow) {
  const packages = ["@jupyterlite/services", "@jupyterlite/apputils", "@jupyterlab/apputils", "@lumino/widgets"];
  const [services, liteUtils, { Notification }, { Widget }] = await Promise.all(packages.map(borrow));

  async function activate(app, specs, client, serviceWorker) {
    lookAfterFiles(app);
    startKernelsWhenShown(app);
    sayWhereWorkIs(app, Widget);
    explainLinksToLessonsLeftOut(app);
    const loading = new Loading(Notification);
    await replaceKernel({ app, specs, client, serviceWorker, loading, Notification });
  }

  const requires = [services.IKernelSpecs, services.IKernelClient, liteUtils.IServiceWorkerManager];
  return { id: "tensorkit-site:plugin", autoStart: true, requires, activate };
}

function sayWhereWorkIs(app, Widget) {
  const node = Object.assign(document.createElement("div"), { id: "tensorkit-where", title: WHAT_THAT_MEANS });
  node.style.cssText = "margin-left: auto; padding: 0 12px; align-self: center; white-space: nowrap";
  const home = Object.assign(document.createElement("a"), { href: addressOf("index.html"), textContent: "Front page" });
  home.style.cssText = "margin-left: 16px; color: var(--jp-content-link-color)";
  node.append(WHERE_WORK_IS, home);
  app.shell.add(new Widget({ node }), "top", { rank: 1000 });
}

function explainLinksToLessonsLeftOut(app) {
  async function onClick(event) {
    const href = event.target.closest?.(".jp-RenderedHTMLCommon a")?.getAttribute("href") ?? "";
    const name = nameOf(href.split(/[?#]/)[0]);
    if (!config.tensorkitSite.leftOut.includes(name)) return;
    event.preventDefault();
    event.stopPropagation();
    const open = () => app.commands.execute("docmanager:open", { path: name }); // The learner may have restored it.
    const explain = () => notify(app, `${name} is not among the lessons of this site.`, { brief: true });
    await app.serviceManager.contents.get(name, { content: false }).then(open, explain);
  }
  document.addEventListener("click", onClick, { capture: true });
}
