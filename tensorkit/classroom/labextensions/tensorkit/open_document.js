// A document that is open in a tab, and whose file may be replaced: by a restore, a reset or another browser tab.
//
// JupyterLab would ask whether to overwrite the file or to revert the tab, and either answer loses one of the two.
// Here the tab always follows the file, and edits that were not saved are first written to a file of their own.

import { freePath, nameOf } from "./files.js";
import { notify } from "./notify.js";

const CLOCK_MARGIN = 500; // Milliseconds by which a network disk may misreport when a file was written.

export class OpenDocument {
  isGuarded = false;
  hasFailedToSave = false;
  isFileMissing = false;
  #app;
  #context;
  #jupyter; // JupyterLab's own ways to save and revert.
  #savedText;
  #savedAt;
  #queue = Promise.resolve();

  constructor(app, context) {
    this.#app = app;
    this.#context = context;
    this.#jupyter = {
      save: context.save.bind(context),
      revert: context.revert.bind(context),
      restoreCheckpoint: context.restoreCheckpoint.bind(context),
    };
    this.#remember(this.#text);
  }

  get path() {
    return this.#context.path;
  }

  // Running a cell makes a notebook dirty, but only typing makes it edited.
  get isDirty() {
    return this.#context.model.dirty || (this.isGuarded && this.isEdited);
  }

  get isEdited() {
    return this.#text !== this.#savedText;
  }

  // From now on Ctrl+S, autosave, "Reload from Disk" and "Revert to Checkpoint" all come through here.
  guard() {
    if (this.isGuarded) return;
    this.isGuarded = true;
    const isAsSaved = !this.#context.model.dirty;
    this.#remember(isAsSaved ? this.#text : this.#savedText);
    this.#context.save = () => this.save();
    this.#context.revert = () => this.#reload(); // Not in turn: the "File Changed" dialog calls it from within a save.
    this.#context.restoreCheckpoint = (id) => this.#inTurn(() => this.#restoreCheckpoint(id));
  }

  refresh() {
    return this.#inTurn(async () => {
      if (await this.#wasReplaced()) await this.#reload();
    });
  }

  save() {
    return this.#inTurn(async () => {
      // If the server is gone, JupyterLab's own attempt to save says so.
      if (await this.#wasReplaced().catch(() => false)) return this.#reload();
      const text = this.#text;
      this.hasFailedToSave = true;
      await this.#jupyter.save();
      this.#remember(text);
    });
  }

  // One job at a time, or a save of our own would look like somebody else's.
  #inTurn(job) {
    const done = this.#queue.then(() => this.#context.isDisposed || job());
    this.#queue = done.catch(() => {});
    return done;
  }

  get #isNotebook() {
    return "cells" in this.#context.model;
  }

  get #text() {
    const { model } = this.#context;
    if (!this.#isNotebook) return model.toString();
    return JSON.stringify(model.sharedModel.cells.map((cell) => cell.getSource()).filter(Boolean));
  }

  #remember(text) {
    this.#savedText = text;
    this.#savedAt = Date.parse(this.#context.contentsModel.last_modified);
    this.hasFailedToSave = this.isFileMissing = false;
  }

  async #wasReplaced() {
    const look = (hash) => this.#app.serviceManager.contents.get(this.path, { content: false, hash });
    try {
      const gap = Math.abs(Date.parse((await look(false)).last_modified) - this.#savedAt);
      // The time counts even if the bytes are the same, as they are after a reset of a lesson that was never saved.
      return gap > CLOCK_MARGIN || (gap > 0 && (await look(true)).hash !== this.#context.contentsModel.hash);
    } catch (error) {
      if (error.response?.status !== 404) throw error;
      this.isFileMissing = true;
      return false;
    }
  }

  // A checkpoint is as old as the last Ctrl+S, so it replaces saved answers too.
  async #restoreCheckpoint(id) {
    const copy = await this.#keepEdits(await freePath(this.#app, this.path, "before-revert"));
    notify(this.#app, `What you had before is kept in ${nameOf(copy)}.`, { path: copy });
    await this.#jupyter.restoreCheckpoint(id);
  }

  async #reload() {
    if (this.#context.isDisposed) return;
    let copy = null;
    // A loop, because the learner may type on while the copy is being written.
    while (this.isEdited) copy = await this.#keepEdits(copy ?? (await freePath(this.#app, this.path, "unsaved")));
    if (copy) notify(this.#app, `Your unsaved changes are kept in ${nameOf(copy)}.`, { path: copy });
    const before = this.#text;
    await this.#jupyter.revert();
    this.#remember(this.#text);
    if (this.#text !== before) notify(this.#app, `${nameOf(this.path)} was reloaded from its file.`, { brief: true });
  }

  async #keepEdits(path) {
    const { model } = this.#context;
    const text = this.#text;
    const file = this.#isNotebook
      ? { type: "notebook", format: "json", content: model.toJSON() }
      : { type: "file", format: "text", content: text };
    try {
      await this.#app.serviceManager.contents.save(path, file);
    } catch (error) {
      const advice = `Could not keep your changes to ${nameOf(this.path)}. Copy them before you close its tab.`;
      if (!this.hasFailedToSave) notify(this.#app, advice, { type: "error" });
      this.hasFailedToSave = true;
      throw error;
    }
    this.#savedText = text;
    return path;
  }
}
