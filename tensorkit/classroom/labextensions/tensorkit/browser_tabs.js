// The same JupyterLab, open in the browser's other tabs and windows. Each has documents of its own.

import { isWithin } from "./files.js";

const PATIENCE = 10_000; // Milliseconds. A tab that has crashed never answers.

export class BrowserTabs {
  #id = Math.random();
  #channel;
  #ownDirtyPaths = [];
  #dirtyPaths = new Map(); // What each of the others has not saved.
  #onSaved = new Map();

  constructor(app, { saveAll, refreshAll }) {
    this.#channel = new BroadcastChannel(`tensorkit ${app.serviceManager.serverSettings.baseUrl}`);
    const answers = {
      hello: () => this.announce(this.#ownDirtyPaths),
      dirty: ({ from, paths }) => this.#dirtyPaths.set(from, paths),
      save: async ({ from, folder }) => this.#send("saved", { to: from, failed: await saveAll(folder) }),
      saved: ({ from, failed }) => this.#onSaved.get(from)?.(failed),
      refresh: refreshAll,
    };
    this.#channel.onmessage = ({ data }) => (data.to ?? this.#id) === this.#id && answers[data.kind]?.(data);
    addEventListener("pagehide", () => this.announce([]));
    this.#send("hello");
  }

  announce(paths) {
    this.#ownDirtyPaths = paths;
    this.#send("dirty", { paths });
  }

  // Gives the paths that could not be saved. The tabs take turns, since two may hold the same file.
  async saveAll(folder) {
    const failed = [];
    for (const [tab, paths] of [...this.#dirtyPaths]) {
      const dirty = paths.filter((path) => isWithin(path, folder));
      if (dirty.length) failed.push(...(await this.#askToSave(tab, folder, dirty)));
    }
    return failed.map((path) => `${path} (in another tab of the browser)`);
  }

  refreshAll() {
    this.#send("refresh");
  }

  #askToSave(tab, folder, dirty) {
    return new Promise((resolve) => {
      this.#onSaved.set(tab, resolve);
      setTimeout(resolve, PATIENCE, dirty);
      this.#send("save", { to: tab, folder });
    });
  }

  #send(kind, details) {
    this.#channel.postMessage({ kind, from: this.#id, ...details });
  }
}
